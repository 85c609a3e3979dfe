"""What the engines know of agents: how many act in a step, and what each does in its turn."""

from typing import NamedTuple, TypeAlias

import numpy as np

from cellsteer.base.checks import Cells, Floats, Integers
from cellsteer.base.streams import Keys, Thresholds

COUNTS = 10  # An agent senses from none to nine counted cells.
PASS = -1
"""The value with which an agent declines to write."""

Y, X, COUNT, WAS_HIGH, SLOTS = range(5)  # What is kept for each agent.
WROTE_HIGH = WAS_HIGH  # No agent needs both.
NO_FLIP = -1  # As WAS_HIGH, of a learner that left its cell as it was.


class FullAccess(NamedTuple):
    """Agents on a two-state lattice, who count 1s and may write either state anywhere.

    This usual case has a class, and so a kernel, of its own: `Access` takes a third longer.
    """

    counted: int = 1
    high: int = 1


class Access(NamedTuple):
    """What agents count in any other world, and what they may write."""

    state_bits: int
    counted: int
    low: int  # Or PASS.
    high: int  # What a strategy writes with the chance P(m).
    actuators: Integers
    """Sorted, each as its row times 2**32 plus its column. Empty if every cell is one."""


class Turns(NamedTuple):
    agents: int
    actions: int  # In each step, taken in rotation.
    walking: bool
    keys: Keys
    access: FullAccess | Access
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


class VariantLearners(NamedTuple):
    """`Learners` with options. In the usual kernel they would slow a lone agent by a quarter."""

    turns: Turns
    targets: Floats  # As in `Learners`, down to `every`.
    rate: float
    probabilities: Floats
    visits: Integers
    trace: Floats
    every: int
    undoing: bool  # They take back each epoch's flips at the start of the next.
    acting: bool  # They write as their strategy says, and so flip only sometimes.


class Regulators(NamedTuple):
    """Agents that write as their strategy says, and shift it against the error that they sense."""

    turns: Turns
    targets: Floats  # As in `Learners`, down to `every`.
    rate: float
    probabilities: Floats
    visits: Integers
    trace: Floats
    every: int
    weights: Floats
    """Of each cell in an agent's error, with a rim as wide as its view. Empty if all are 1."""
    slope: float  # How much less an agent pushes up for each further cell that it counts.
    pushes: Floats  # (replicas, learners): the chance of pushing up where it counts none.
    effects: Floats
    """(replicas, learners, 10, 2): the evidence that `high` raises the count, and its variance."""
    tail: int
    sums: Floats  # (replicas, learners, 10): of the probabilities after each epoch from `tail` on.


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
    views: Cells  # (replicas, actions, rows, columns)


Agents: TypeAlias = Learners | VariantLearners | Regulators | Followers | Directed
