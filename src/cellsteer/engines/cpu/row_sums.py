"""A row's outcomes from the count of one state over a wide neighbourhood, whatever its shape.

A summed-area table gives the count in any rectangle from four entries, and a neighbourhood is a
few rectangles. Only the rows in reach are kept, in integers that may wrap around.
"""

from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Integers
from cellsteer.engines.cpu.grids import Grid, Layout
from cellsteer.engines.cpu.sum_vectors import add_running_count, within
from cellsteer.jit.compiling import inline
from cellsteer.jit.pointers import bytes_at, opaque, pointer_like
from cellsteer.jit.words import (
    LINE_BYTES,
    LOW_BITS,
    WORD_BYTES,
    bytes_equal,
    fill_word,
    read_word,
    select,
    write_word,
)
from cellsteer.rules import Rule
from cellsteer.rules.generations import lives_of
from cellsteer.rules.larger_than_life import runs_of
from cellsteer.rules.neighbourhoods import Neighbourhood
from cellsteer.rules.transitions import Counts

_MOST_RANGES = 6


class Sums(NamedTuple):
    rectangles: Integers  # (any, 4): top, bottom, left and right in the block, with the cell.
    counted: np.uint8
    ranges: NDArray[Any]
    """(any, 4): for Generations, the first sum and the length of a range of births, then of
    survivals. Its type holds any sum."""
    last_state: np.uint8
    outcomes: Cells  # For any other rule, a `Lookup`'s.
    starts: Integers
    masks: Integers  # For each state: all bits set if the count matters to it.
    cost: float


def supports(rule: Rule) -> bool:
    transition = rule.transition
    values = transition.shared_values if isinstance(transition, Counts) else None
    return values is not None and values.sum() == 1


def extra_bytes(rule: Rule, layout: Layout) -> int:
    return (2 * layout.halo_rows + 3) * _sum_type(rule).itemsize * (layout.pitch + 2 * LINE_BYTES)


@lru_cache(maxsize=16)
def source_of(rule: Rule, layout: Layout) -> Sums:
    transition, rectangles = rule.transition, _rectangles(rule.neighbourhood)
    assert isinstance(transition, Counts)
    assert transition.shared_values is not None
    kind = _sum_type(rule)
    ranges = np.zeros((0, 4), kind)
    if lives := lives_of(rule.form):
        births, survivals = runs_of(lives.born), runs_of(lives.survives) + 1  # The cell counts too.
        if (count := max(len(births), len(survivals), 1)) <= _MOST_RANGES:
            ranges = np.zeros((count, 4), kind)
            for column, (first, last) in ((0, births.T), (2, survivals.T)):
                ranges[: len(first), column], ranges[: len(first), column + 1] = (
                    first,
                    last + 1 - first,
                )
    counted, last_state = np.uint8(transition.shared_values.argmax()), np.uint8(rule.states - 1)
    lookup = transition.outcomes, transition.starts, -transition.values.max(axis=1)
    return Sums(rectangles, counted, ranges, last_state, *lookup, 0.4 + len(rectangles) / 5)


def _sum_type(rule: Rule) -> np.dtype[Any]:
    return np.min_scalar_type(len(rule.neighbourhood) + 2)


def _rectangles(neighbourhood: Neighbourhood) -> Integers:
    block = np.atleast_2d(neighbourhood.block()).copy()
    block.flat[block.size // 2] = True
    rectangles, top = [], 0
    for runs, rows in groupby(runs_of(row).tolist() for row in block):
        bottom = top + len(list(rows))
        rectangles += [(top, bottom, first, last + 1) for first, last in runs]
        top = bottom
    return np.array(rectangles)


def find_outcomes(sums: Sums, grid: Grid, room: int, y: int) -> None:
    layout, reach = grid.layout, 2 * grid.layout.halo_rows
    for row in range(y + reach if y else -1, y + reach + 1):
        _extend_table(sums, grid, room, row)
    totals, row = _table_row(sums, grid, room, -1), y * layout.pitch
    for number in range(len(sums.rectangles)):
        top, bottom, left, right = sums.rectangles[number]
        above, below = (
            _table_row(sums, grid, room, y + top),
            _table_row(sums, grid, room, y + bottom),
        )
        if number:
            for x in range(layout.columns):
                totals[x] += below[x + right] - below[x + left] - above[x + right] + above[x + left]
        else:
            for x in range(layout.columns):
                totals[x] = below[x + right] - below[x + left] - above[x + right] + above[x + left]
    if len(sums.ranges):
        _age(sums, grid.cells + row, totals, grid.spare + row, layout.columns)
        return
    cells, outcomes = bytes_at(grid.cells + row), bytes_at(grid.spare + row)
    for x in range(layout.columns):
        count = np.int64(totals[x]) - (cells[x] == sums.counted) & sums.masks[cells[x]]
        outcomes[x] = sums.outcomes[np.uint64(sums.starts[cells[x]] + count)]


@inline
def _table_row(sums: Sums, grid: Grid, room: int, row: int) -> Any:
    """Entry x of a row counts the cells above and left of it, from the halo's corner.

    Row -1 is spare.
    """
    layout, size = grid.layout, sums.ranges.itemsize
    place = row % (2 * layout.halo_rows + 2) + 1 if row >= 0 else 0
    start = room + place * size * (layout.pitch + 2 * LINE_BYTES)
    return pointer_like(start + LINE_BYTES - size * (row >= 0), sums.ranges)


@inline
def _extend_table(sums: Sums, grid: Grid, room: int, row: int) -> None:
    """Make the table's row after `row`, which takes in that row of the cells and their halo."""
    layout, below = grid.layout, _table_row(sums, grid, room, row + 1)
    width, below[0] = layout.columns + 2 * layout.halo_columns, 0
    if row < 0:
        for x in range(width + 1):
            below[x] = 0
        return
    cells = grid.cells + (row - layout.halo_rows) * layout.pitch - layout.halo_columns
    above, count = _table_row(sums, grid, room, row), 0
    for x in range(0, width, WORD_BYTES):
        marks = bytes_equal(read_word(cells + x), sums.counted)
        count = add_running_count(below, above, x + 1, marks, count)


@inline
def _age(sums: Sums, cells: int, totals: Any, outcomes: int, columns: int) -> None:
    """A cell is 1 if its sum is in a range for its state. Otherwise it ages, unless it is dead."""
    ones = fill_word(LOW_BITS)
    for number in range(len(sums.ranges)):
        birth, births, survival, survivals = sums.ranges[number]
        x = 0
        while x < columns:
            states = read_word(cells + x)
            dead = bytes_equal(states, 0)
            born = dead & within(totals, x, birth, births)
            survives = bytes_equal(states, 1) & within(totals, x, survival, survivals)
            if number:
                aged = read_word(outcomes + x)
            elif sums.last_state == 1:
                aged = fill_word(0)
            else:  # Bytes past the row's end may overflow, but only into others such.
                ageing = ~(dead | bytes_equal(states, sums.last_state))
                aged = (states & ageing) + (ones & ageing)
            write_word(outcomes + x, select(born | survives, ones, aged))
            x = opaque(x + WORD_BYTES)
