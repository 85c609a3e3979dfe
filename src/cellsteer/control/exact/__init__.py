"""Exact control: a SAT solver finds the writes that reach a target, or proves that none do."""

from cellsteer.control.exact.answers import ControlAnswer
from cellsteer.control.exact.loading import load_control
from cellsteer.control.exact.predecessors import Predecessor, predecessor
from cellsteer.control.exact.solving import solve_control

__all__ = ["ControlAnswer", "Predecessor", "load_control", "predecessor", "solve_control"]
