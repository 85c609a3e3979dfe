"""What the engines know of scoring: rules are tried on random starts, and must reach an ending."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Integers, Mask
from cellsteer.rules import Rule, Schedule
from cellsteer.rules.neighbourhoods import MOORE, line
from cellsteer.rules.spaces import RuleSpace

MAX_TABLE_STATES = 4
MAX_TABLE_PLACES = 256  # A byte numbers the arrangements of all the cells read but the last.
RADIUS_3, RADIUS_4, BLOCK = (RuleSpace(each) for each in (line(3), line(4), MOORE))

_GLANCE = 8  # Cells that rule out most patterned endings, at little cost.

OwnStarts: TypeAlias = Callable[[np.uint64, range], Cells]
"""Gives the (cells, count) starts with these numbers, in the stream at an origin."""


class Trials(NamedTuple):
    shape: tuple[int, ...]
    steps: int
    starts: NDArray[np.uint64] | OwnStarts
    """An array is (2, cells) limits, for even and odd starts: each that a start's first draw
    reaches gives it a live cell."""
    endings: Callable[[Cells], Cells]
    """Gives the (endings, 2, cells or 1, count) table of (cells, count) starts."""
    ignores_order: bool
    """Whether endings depend only on the number of ones."""
    constant_answers: Sequence[Cells] = ()
    """Endings, each (2, cells or 1), to give for every start."""

    @property
    def cells(self) -> int:
        return math.prod(self.shape)


class Tables(NamedTuple):
    """Rules as data. Cells that update in turn take the same turns in a batch of starts."""

    entries: Cells  # (groups, rules, entries)
    space: RuleSpace

    @property
    def shape(self) -> tuple[int, ...]:
        return self.entries.shape[:2]


class Runs(NamedTuple):
    """One group of any rules, for the engine to run one by one."""

    schedules: Sequence[Schedule]

    @property
    def shape(self) -> tuple[int, ...]:
        return 1, len(self.schedules)


Entrants: TypeAlias = Tables | Runs


class Tally(NamedTuple):
    """Counts of starts, in one bin or in one for each number of live cells."""

    solved: Integers  # (groups, rules, bins)
    tried: Integers  # (bins,), if there are several.
    constants: Integers  # The starts that each constant answer solves, if there are several bins.

    @classmethod
    def zeros(cls, trials: Trials, entrants: Entrants, by_ones: bool) -> "Tally":
        bins = trials.cells + 1 if by_ones else 1
        shapes = (*entrants.shape, bins), bins, len(trials.constant_answers)
        return cls(*(np.zeros(shape, np.int64) for shape in shapes))


def noisy_steps(steps: int) -> int:
    """Noise stops for the last tenth of the steps, or no ending could be reached exactly."""
    return steps * 9 // 10


def is_tabled(space: RuleSpace) -> bool:
    """Whether the rules of a space can be tried as `Tables`."""
    return space.states <= MAX_TABLE_STATES and space.entries <= MAX_TABLE_PLACES * space.states


def space_for(rule: Rule) -> RuleSpace | None:
    """Return the space in which a rule is scored fastest, each start with draws of its own."""
    own = RuleSpace(rule.neighbourhood, rule.states)
    spaces = (each for each in (RADIUS_3, RADIUS_4, BLOCK, own) if is_tabled(each))
    space = next((each for each in spaces if each.holds(rule)), None)
    if space is None or rule.order.in_turn:
        return None
    return space._replace(order=rule.order, noise=rule.noise)


def are_right(answers: Sequence[Cells], endings: Cells) -> Mask:
    """Mark, as (answers, starts), the starts of an ending table that each answer solves."""
    right = np.zeros((len(answers), endings.shape[-1]), np.bool_)
    for row, answer in zip(right, answers, strict=True):
        for ending in endings:
            same = (ending[:, :_GLANCE] == answer[:, :_GLANCE, None]).all(axis=(0, 1))
            if answer.shape[1] > _GLANCE and same.any():
                same = (ending == answer[..., None]).all(axis=(0, 1))
            row |= same
    return right
