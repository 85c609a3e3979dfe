"""Build a rule's form from a user's function, which is called only to tabulate it."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from typing import Any, TypeAlias

import numpy as np

from cellsteer.base.checks import Integers, integers
from cellsteer.base.errors import InputError
from cellsteer.rules import forms
from cellsteer.rules.forms import Form
from cellsteer.rules.functions import Case, Function, needs_checking, require_alike, tabulate
from cellsteer.rules.neighbourhoods import Neighbourhood
from cellsteer.rules.transitions import distinct

States: TypeAlias = int | Sequence[int]
Counted: TypeAlias = States | Callable[[int], States] | None

_PROBES = 2048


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
    if needs_checking(function):
        _require_only_counted(function, classes, size)
    rows = np.split(outcomes, np.cumsum(lengths)[:-1])
    return forms.of_counts(neighbourhood, list(zip(classes, rows, strict=True)), chances)


def _require_only_counted(function: Function, classes: list[Integers], size: int) -> None:
    """Try neighbourhoods as they are, and with each class of states under its first."""
    states, rng = len(classes), np.random.default_rng(0)
    merging = [cell for cell, each in enumerate(classes) if each.max() < states - 1]
    for cell in islice(cycle(merging), _PROBES):
        # Sparse weights give large counts of a few states, as well as even mixtures.
        weights = rng.dirichlet(np.full(states, rng.choice([0.5, 2, states]) / states))
        counts, merged = rng.multinomial(size, weights), np.zeros(states, np.int64)
        merged[np.unique(classes[cell], return_index=True)[1]] = np.bincount(classes[cell], counts)
        fix = "counted= must list every state whose count matters"
        require_alike(function, (cell, counts), (cell, merged), states, fix)


def _classes(states: int, counted: Any) -> Integers:
    """Give each counted state a class of its own, and all the others one more."""
    everyone = np.arange(states)
    chosen = everyone if counted is None else integers("counted", counted).ravel()
    if not np.isin(chosen, everyone).all():
        raise InputError(
            f"counted={counted!r} is not among the states; give some from 0 to {states - 1}"
        )
    return np.unique(np.where(np.isin(everyone, chosen), everyone, -1), return_inverse=True)[1]
