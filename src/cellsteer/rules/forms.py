"""Bring a transition to its smallest form, so that it is fast, and equal to its other spellings."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells, Floats, Integers
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_TABLE
from cellsteer.rules.neighbourhoods import (
    HEXAGONAL,
    MOORE,
    VON_NEUMANN,
    Neighbourhood,
    line,
    shaped,
)
from cellsteer.rules.tables import LINE_SIZES, Partition, Table
from cellsteer.rules.transitions import (
    CELL,
    Arrangements,
    Counts,
    Lookup,
    Outcomes,
    Transition,
    Tree,
    as_chances,
    distinct,
)

SMALL_RADIUS = {1: max(LINE_SIZES), 2: 1}
"""By dimensions. Two-state rules this small have one form each, and circuits."""

_TREES_WORTH_LISTING = 2**19
# The forms of small rules that are tried, in order, by dimensions.
_SMALL_FORMS: dict[int, list[tuple[Neighbourhood, type[Lookup]]]] = {
    1: [(line(radius), Arrangements) for radius in LINE_SIZES],
    2: [
        *((neighbours, Counts) for neighbours in (MOORE, VON_NEUMANN, HEXAGONAL)),
        *((neighbours, Arrangements) for neighbours in (VON_NEUMANN, HEXAGONAL, MOORE)),
    ],
}


class Form(NamedTuple):
    neighbourhood: Neighbourhood
    transition: Transition

    @property
    def is_small(self) -> bool:
        radius, dimensions = self.neighbourhood.radius, self.neighbourhood.dimensions
        return self.transition.states == 2 and radius <= SMALL_RADIUS[dimensions]

    def by_block(self, radius: int) -> Table:
        """Return the output for each code of the blocks of `radius`."""
        return self.transition.outputs(self.outcomes_by_block(radius))

    def outcomes_by_block(self, radius: int) -> Outcomes:
        seen, states = self.neighbourhood.block(radius).ravel(), self.transition.states
        blocks = arrangements(states, len(seen), "the table of this rule")
        return self.transition.outcomes_for(blocks[len(seen) // 2], blocks[seen])


def require_entries(entries: int, what: str, fix: str) -> None:
    if entries > MAX_TABLE:
        size = f"{entries:,}" if entries < 10**15 else "over 10^15"
        raise InputError(
            f"{what} would have {size} entries, past the limit of {MAX_TABLE:,}; {fix}"
        )


def arrangements(states: int, cells: int, what: str = "the table") -> Cells:
    """Return the (cells, codes) states of every arrangement, the first cell most significant."""
    fix = "use fewer states or neighbours, or a function of counts with Rule.from_counts"
    require_entries(states ** min(cells, 10_000), what, fix)
    return np.indices((states,) * cells, np.uint8).reshape(cells, -1)


def of_block_table(table: Table, dimensions: int, radius: int) -> Form:
    """Take a two-state table by the code of a whole row or square."""
    if radius > SMALL_RADIUS[dimensions]:
        return of_table(line(radius), 2, as_chances(table))
    for neighbourhood, kind in _SMALL_FORMS[dimensions]:
        if (outputs := _small_entries(neighbourhood, kind, radius).condense(table)) is not None:
            break
    assert outputs is not None  # The last form has every table.
    outcomes, chances = distinct(as_chances(outputs))
    return Form(neighbourhood, kind.of_two_states(outcomes, chances))


@cache
def _small_entries(neighbourhood: Neighbourhood, kind: type[Lookup], radius: int) -> Partition:
    """Class the codes of blocks by their place in the outcomes of a transition of this kind."""
    size = 2 ** len(neighbourhood) if kind is Arrangements else len(neighbourhood) + 1
    places = kind.of_two_states(np.arange(2 * size))
    return Partition(Form(neighbourhood, places).by_block(radius))


def settled(neighbourhood: Neighbourhood, transition: Transition) -> Form:
    form, radius = Form(neighbourhood, transition), neighbourhood.radius
    if not form.is_small:
        return form
    return of_block_table(form.by_block(radius), neighbourhood.dimensions, radius)


def of_tree(neighbourhood: Neighbourhood, tree: Tree) -> Form:
    cells = len(neighbourhood) + 1
    if tree.states**cells > _TREES_WORTH_LISTING:
        return Form(neighbourhood, tree)
    blocks, middle = arrangements(tree.states, cells), neighbourhood.before_cell
    outcomes = tree.outcomes_for(blocks[middle], np.delete(blocks, middle, axis=0))
    return of_table(
        neighbourhood, tree.states, outcomes if tree.chances is None else tree.chances[outcomes]
    )


def of_table(neighbourhood: Neighbourhood, states: int, outputs: Table) -> Form:
    """Take the outputs for the `arrangements` of a cell and its neighbours in reading order."""
    outcomes, chances = distinct(outputs)
    cube = outcomes.reshape((states,) * (len(neighbourhood) + 1))
    cube = np.moveaxis(cube, neighbourhood.before_cell, 0)
    return of_cube(neighbourhood, cube, np.arange(states), chances)


def of_cube(
    neighbourhood: Neighbourhood, cube: Outcomes, classes: Integers, chances: Floats | None = None
) -> Form:
    """Take outcomes by the cell's state, and by the class of each neighbour's state."""
    axes = range(1, cube.ndim)
    matters = [bool(np.diff(cube, axis=axis).any()) for axis in axes]
    if any(matters):
        cube = cube[(slice(None), *(slice(None) if each else 0 for each in matters))]
        block = neighbourhood.block().copy()
        block[block.copy()] = matters
        neighbourhood, axes = Neighbourhood.of(block), range(1, cube.ndim)
    if all(np.array_equal(cube, cube.swapaxes(1, axis)) for axis in axes):
        cases = np.array(list(combinations_with_replacement(range(cube.shape[1]), len(axes))))
        return of_counts(neighbourhood, [(classes, row[tuple(cases.T)]) for row in cube], chances)
    slices = np.hstack([np.moveaxis(cube, axis, 0).reshape(cube.shape[1], -1) for axis in axes])
    alike, kept = _alike(slices)
    cube, states = cube[np.ix_(np.arange(len(cube)), *[kept] * len(axes))], len(cube)
    values, starts = np.tile(alike[classes], (states, 1)), np.arange(states) * cube[0].size
    return settled(neighbourhood, Arrangements(values, starts, cube.ravel(), chances=chances))


def compositions(neighbours: int, classes: int) -> Integers:
    """Return the (cases, classes) ways to count so many neighbours, from all in class 0 on."""
    counts = np.zeros((1, 0), np.int64)
    for _ in range(classes - 1):
        left = neighbours - counts.sum(axis=1)
        descending = np.repeat(np.cumsum(left + 1), left + 1) - 1 - np.arange((left + 1).sum())
        counts = np.c_[np.repeat(counts, left + 1, axis=0), descending]
    return np.column_stack([counts, neighbours - counts.sum(axis=1)])


def of_counts(
    neighbourhood: Neighbourhood,
    rows: Sequence[tuple[Integers, Outcomes]],
    chances: Floats | None = None,
) -> Form:
    """Take, for each state of the cell, a class for each state and outcomes by `compositions`."""
    size = len(neighbourhood)
    rows = [_merged(size, classes, outcomes) for classes, outcomes in rows]
    counted = [int(classes.max()) for classes, _ in rows]
    if not any(counted):  # No neighbour matters, so any neighbourhood is the same rule.
        neighbourhood = shaped("moore", 1, neighbourhood.dimensions)
    require_countable(size, counted)
    lengths = _count_lengths(size, counted)
    if sum(lengths) > MAX_TABLE:
        return Form(neighbourhood, _counting_tree(size, rows, chances))
    values, parts = [], []
    for (classes, outcomes), length in zip(rows, lengths, strict=True):
        strides = np.r_[0, (size + 1) ** np.arange(classes.max())]
        parts.append(np.full(length, outcomes[0]))
        parts[-1][compositions(size, len(strides)) @ strides] = outcomes
        values.append(strides[classes])
    starts = np.cumsum([0, *lengths[:-1]])
    return settled(
        neighbourhood, Counts(np.array(values), starts, np.concatenate(parts), chances=chances)
    )


def require_countable(size: int, counted: Sequence[int]) -> None:
    """Refuse counts that fit neither a list nor a tree. Each state counts so many classes."""
    nodes = sum(math.comb(size + each, each + 1) for each in counted)
    entries = min(sum(_count_lengths(size, counted)), nodes * len(counted))
    cases = sum(math.comb(size + each, each) for each in counted)
    fix = "use fewer states or neighbours, or say with counted= which states matter"
    require_entries(max(entries, cases), "the table of counts", fix)


def _count_lengths(size: int, counted: Sequence[int]) -> list[int]:
    return [size * (size + 1) ** (each - 1) + 1 if each else 1 for each in counted]


def _merged(size: int, classes: Integers, outcomes: Outcomes) -> tuple[Integers, Outcomes]:
    """Merge the classes that give the same outcome in place of each other."""
    if (outcomes == outcomes[0]).all():
        return 0 * classes, outcomes[:1]
    count = int(classes.max()) + 1
    alike, kept = _alike(outcomes[_with_one_more(size - 1, count)].T[classes])
    wider = np.zeros((math.comb(size + len(kept) - 1, size), count), np.int64)
    wider[:, classes[kept]] = compositions(size, len(kept))
    return alike, outcomes[_places(wider)]


def _alike(rows: Outcomes) -> tuple[Integers, Integers]:
    """Number the distinct rows as they come. Return each row's number, and each number's first."""
    numbers: dict[bytes, int] = {}
    classes = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in rows])
    return classes, np.unique(classes, return_index=True)[1]


def _with_one_more(neighbours: int, classes: int) -> Integers:
    """For each composition and class, return the place of the composition with one more of it."""
    counts = compositions(neighbours, classes)
    return np.stack([_places(counts + one) for one in np.eye(classes, dtype=np.int64)], axis=1)


def _places(counts: Integers) -> Integers:
    """Return where each row stands among its `compositions`: after all that count more earlier."""
    later = counts[:, :0:-1].cumsum(axis=1)
    places, ways = np.zeros(len(counts), np.int64), np.arange(later.max(initial=0) + 1)
    for total in later.T:
        places += ways[total]
        ways = ways.cumsum()  # The ways to count fewer than each total, in one class more.
    return places


def _counting_tree(
    size: int, rows: Sequence[tuple[Integers, Outcomes]], chances: Floats | None
) -> Tree:
    """Count one neighbour at a time. That has no entries for counts that cannot occur."""
    levels, first = [np.zeros((1, len(rows)), np.int64)], 1
    for state, (classes, outcomes) in enumerate(rows):
        levels[0][0, state] = first
        for seen in range(size):
            following = _with_one_more(seen, int(classes.max()) + 1)[:, classes]
            first += len(following)
            levels.append(following + first if seen + 1 < size else outcomes[following])
    return Tree(np.arange(CELL, size), np.concatenate(levels), chances=chances)
