"""What the engines know of agents: how many act in a step, and what each does in its turn."""

from typing import NamedTuple, TypeAlias

import numpy as np

from cellsteer.base.checks import Cells, Floats, Integers
from cellsteer.base.streams import Keys, Thresholds

COUNTS = 10  # An agent senses from none to nine live cells.
Y, X, COUNT, WAS_ALIVE, SLOTS = range(5)  # What is kept for each agent.


class Turns(NamedTuple):
    agents: int
    actions: int  # In each step, taken in rotation.
    walking: bool
    keys: Keys
    places: Integers = np.empty((0, 0, SLOTS), np.int64)
    """(replicas, agents, SLOTS) after the last step, if that is wanted."""


class Learners(NamedTuple):
    """Agents that flip their cells, and learn. They share a strategy if `learners` is 1."""

    turns: Turns
    targets: Floats  # (agents,)
    rate: float
    probabilities: Floats  # (replicas, learners, 10)
    visits: Integers  # (replicas, learners, 10)
    trace: Floats  # (replicas, times, learners, 10)
    every: int


class Followers(NamedTuple):
    """Agents that write as a strategy says."""

    turns: Turns
    strategies: Thresholds  # (replicas, 1 or agents, 10 or 512)
    written: Integers = np.empty((0, 0, 3), np.int64)
    """(replicas, actions, 3): the last step's rows, columns and values, if they are wanted."""


class Directed(NamedTuple):
    """Agents that make given writes before a step, and after it move on and show what they see."""

    turns: Turns
    writes: Integers  # (replicas, any, 3): rows, columns and values, of which negative ones pass.
    sites: Integers  # (replicas, actions, 2)
    views: Cells  # (replicas, actions, side, side)


Agents: TypeAlias = Learners | Followers | Directed
