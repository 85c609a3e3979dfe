"""Agents that learn to steer a world (Bagnoli, Sellami, Mouakher and El Yacoubi)."""

from cellsteer.control.agents import Move
from cellsteer.control.breeding import Bred, evolve_strategy
from cellsteer.control.comparison import ControllerComparison, compare_controllers
from cellsteer.control.controllers import PASS, Controller, Setting, Sight
from cellsteer.control.greedy import Greedy
from cellsteer.control.learning import learn
from cellsteer.control.lessons import Lesson
from cellsteer.control.lookahead import Lookahead
from cellsteer.control.optimum import Optimum, Shortfall, optimum
from cellsteer.control.reaching import Reach, reach
from cellsteer.control.steering import Outcome, steer
from cellsteer.control.stepping import Steering
from cellsteer.control.strategy import Strategy, load_strategy
from cellsteer.control.team import Team
from cellsteer.control.world import World

__all__ = [
    "PASS",
    "Bred",
    "Controller",
    "ControllerComparison",
    "Greedy",
    "Lesson",
    "Lookahead",
    "Move",
    "Optimum",
    "Outcome",
    "Reach",
    "Setting",
    "Shortfall",
    "Sight",
    "Steering",
    "Strategy",
    "Team",
    "World",
    "compare_controllers",
    "evolve_strategy",
    "learn",
    "load_strategy",
    "optimum",
    "reach",
    "steer",
]
