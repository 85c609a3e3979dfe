"""What the engines know of scoring: rules are tried on random rings, and must reach an ending."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Integers, Mask

_GLANCE = 8  # Cells that rule out most patterned endings, at little cost.


class Trials(NamedTuple):
    size: int
    steps: int
    limits: NDArray[np.uint64]
    """(2, size), for even and odd rings: a ring has a one for each that its first draw reaches."""
    endings: Callable[[Cells], Cells]
    """Gives the (endings, 2, size or 1, rings) table of (size, rings) starts."""
    ignores_order: bool
    """Whether endings depend only on the number of ones."""
    constant_answers: Sequence[Cells] = ()
    """Endings, each (2, size or 1), to give for every ring."""


class Tally(NamedTuple):
    """Counts of rings, in one bin or in one for each number of ones."""

    solved: Integers  # (groups, rules, bins)
    tried: Integers  # (bins,), if there are several.
    constants: Integers  # The rings that each constant answer solves, if there are several bins.

    @classmethod
    def zeros(cls, trials: Trials, tables: Cells, by_ones: bool) -> "Tally":
        bins = trials.size + 1 if by_ones else 1
        shapes = (*tables.shape[:2], bins), bins, len(trials.constant_answers)
        return cls(*(np.zeros(shape, np.int64) for shape in shapes))


def are_right(answers: Sequence[Cells], endings: Cells) -> Mask:
    """Mark, as (answers, rings), the rings of an ending table that each answer solves."""
    right = np.zeros((len(answers), endings.shape[-1]), np.bool_)
    for row, answer in zip(right, answers, strict=True):
        for ending in endings:
            same = (ending[:, :_GLANCE] == answer[:, :_GLANCE, None]).all(axis=(0, 1))
            if answer.shape[1] > _GLANCE and same.any():
                same = (ending == answer[..., None]).all(axis=(0, 1))
            row |= same
    return right
