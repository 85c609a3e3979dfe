"""Exact control: a SAT solver finds the writes that reach a target, or proves that none do."""

from cellsteer.control.exact.answers import ControlAnswer, load_control, solve_control
from cellsteer.control.exact.predecessors import Predecessor, predecessor

__all__ = ["ControlAnswer", "Predecessor", "load_control", "predecessor", "solve_control"]
