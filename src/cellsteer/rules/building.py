"""Build a rule's form from a user's function, which is called only to tabulate it."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from cellsteer.base.checks import Integers, integers
from cellsteer.base.errors import InputError
from cellsteer.rules import forms
from cellsteer.rules.forms import Form
from cellsteer.rules.functions import Case, Function, tabulate
from cellsteer.rules.neighbourhoods import Neighbourhood
from cellsteer.rules.transitions import distinct

States: TypeAlias = int | Sequence[int]
Counted: TypeAlias = States | Callable[[int], States] | None


def of_function(function: Function, states: int, neighbourhood: Neighbourhood) -> Form:
    seen = neighbourhood.block().copy()
    seen.flat[seen.size // 2] = True
    blocks = forms.arrangements(states, len(neighbourhood) + 1)

    def cases() -> Iterator[Case]:
        for cells in blocks.T:
            block = np.zeros(seen.shape, np.int64)
            block[seen] = cells
            yield (block,)

    return forms.of_table(neighbourhood, states, tabulate(function, cases, states))


def of_counts(
    function: Function, states: int, neighbourhood: Neighbourhood, counted: Counted
) -> Form:
    size = len(neighbourhood)
    classes = [
        _classes(states, counted(cell) if callable(counted) else counted) for cell in range(states)
    ]
    forms.require_countable(size, [int(each.max()) for each in classes])
    lengths = [math.comb(size + int(each.max()), size) for each in classes]

    def cases() -> Iterator[Case]:
        for cell, each in enumerate(classes):
            firsts = np.unique(each, return_index=True)[1]
            for composition in forms.compositions(size, len(firsts)):
                counts = np.zeros(states, np.int64)
                counts[firsts] = composition
                yield cell, counts

    outcomes, chances = distinct(tabulate(function, cases, states))
    rows = np.split(outcomes, np.cumsum(lengths)[:-1])
    return forms.of_counts(neighbourhood, list(zip(classes, rows, strict=True)), chances)


def _classes(states: int, counted: Any) -> Integers:
    """Give each counted state a class of its own, and all the others one more."""
    everyone = np.arange(states)
    chosen = everyone if counted is None else integers("counted", counted).ravel()
    if not np.isin(chosen, everyone).all():
        raise InputError(
            f"counted={counted!r} is not among the states; give some from 0 to {states - 1}"
        )
    return np.unique(np.where(np.isin(everyone, chosen), everyone, -1), return_inverse=True)[1]
