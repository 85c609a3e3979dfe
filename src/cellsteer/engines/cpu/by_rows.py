"""The fast path for cells that are bytes: find a row's outcomes with vectors, then their states."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.base.streams import CERTAIN, Thresholds
from cellsteer.circuits.families import is_tossed
from cellsteer.engines.cpu import row_sums, row_tables
from cellsteer.engines.cpu.chances import (
    FINE_BITS,
    Chances,
    Origins,
    eight_draws,
    number_at,
    origins_of,
    state_for,
)
from cellsteer.engines.cpu.grids import Grid, Layout, swapped
from cellsteer.engines.logic import coins
from cellsteer.jit.compiling import inline, inline_by_class
from cellsteer.jit.lookups import CHOICES, at_most, choose, equal
from cellsteer.jit.pointers import opaque, pointer_at, read_byte, start_of, write_byte
from cellsteer.jit.threads import stopped
from cellsteer.jit.words import (
    LANES,
    LINE_BYTES,
    any_bits,
    bits_as_bytes,
    fill_line,
    lowest_bit,
    read_line,
    select,
    write_line,
)
from cellsteer.rules import Rule

_COLUMNS_AT_ONCE = 4096
_TIE_ITEMS = 2 * _COLUMNS_AT_ONCE // LINE_BYTES  # That one stretch of a row can list.
_TIES_BYTES = 16 * _TIE_ITEMS + LINE_BYTES
_SECONDS_A_CELL = 3e-10


class ByRows(NamedTuple):
    source: row_tables.Source | row_sums.Sums
    chances: Chances
    cuts: Cells
    """(any, 2, CHOICES), by outcome: below this first byte, a cell is at least in this state.

    The first cut holds the lowest state. There is none if a vector cannot hold all the outcomes.
    """


def supports(rule: Rule) -> bool:
    suitable = (
        not rule.order.in_turn and not is_tossed(rule) and rule.transition.outcome_count <= 256
    )
    return suitable and (row_sums.supports(rule) or row_tables.supports(rule))


def prepare(rule: Rule, layout: Layout, size: int) -> tuple[ByRows, float]:
    update = _update(rule, layout)
    return update, size * _SECONDS_A_CELL * update.source.cost


@lru_cache(maxsize=16)
def _update(rule: Rule, layout: Layout) -> ByRows:
    """A controller asks for it in every step."""
    source = (row_sums if _is_summed(rule) else row_tables).source_of(rule, layout)
    chances = Chances.of(rule)
    return ByRows(source, chances, _cuts(chances.at_least))


def extra_bytes(rule: Rule, layout: Layout) -> int:
    room = row_sums.extra_bytes if _is_summed(rule) else row_tables.extra_bytes
    return _TIES_BYTES + room(rule, layout)


def _is_summed(rule: Rule) -> bool:
    return row_sums.supports(rule) and not (row_tables.is_small(rule) and rule.radius == 1)


def _cuts(at_least: Thresholds) -> Cells:
    if not 0 < len(at_least) <= CHOICES:
        return np.zeros((0, 2, CHOICES), np.uint8)
    bounds = np.pad(at_least.astype(np.int64), ((0, 0), (1, 1)))
    bounds[:, 0] = CERTAIN
    possible = [np.flatnonzero(np.diff(row)) for row in bounds]
    cuts = np.zeros((max(map(len, possible)), 2, CHOICES), np.uint8)
    for outcome, states in enumerate(possible):
        cuts[:, 1, outcome] = states[-1]  # Spare cuts change nothing.
        cuts[: len(states), 1, outcome] = states
        cuts[1 : len(states), 0, outcome] = bounds[outcome, states[1:]] >> FINE_BITS
    return cuts


def advance_by_rows(update: ByRows, grid: Grid, step: int) -> Grid:
    layout, chances, listed = grid.layout, update.chances, 0
    for y in range(layout.rows):
        if stopped(grid.counters):
            break
        _find_outcomes(update.source, grid, grid.extra - layout.origin + _TIES_BYTES, y)
        for left in range(0, layout.columns if chances.at_least.size else 0, _COLUMNS_AT_ONCE):
            listed = _settle(update, grid, step, y, left, listed)
            if listed > _TIE_ITEMS or y + 1 == layout.rows:
                listed = _break_ties(chances, grid, step, listed)
    for y in range(layout.rows if chances.flip or chances.turn < CERTAIN else 0):
        origins, row = origins_of(grid.keys[LANES * y], step), y * layout.pitch
        _toss(chances, origins, grid.cells + row, grid.spare + row, layout.columns)
    return swapped(grid)


_find_outcomes = inline_by_class(row_tables.FINDERS | {row_sums.Sums: row_sums.find_outcomes})
"""Write the outcomes of a row to the spare plane, given some room. Rows are asked for in order."""


@inline
def _settle(update: ByRows, grid: Grid, step: int, y: int, left: int, listed: int) -> int:
    """Turn outcomes into states. A cell draws its further bits only if its first byte is a tie.

    Ties are listed over many rows and broken together, which spares branches that cannot be
    predicted. Return the length of the list: the flags of each line, then its place.
    """
    columns, cuts = min(grid.layout.columns, left + _COLUMNS_AT_ONCE), start_of(update.cuts)
    origins, row = origins_of(grid.keys[LANES * y], step), grid.spare + y * grid.layout.pitch
    ties = pointer_at(grid.extra - grid.layout.origin)
    for x in range(left, columns, LINE_BYTES):
        outcomes = read_line(row + x)
        numbers = eight_draws(origins.outcome, x >> 3)
        states, tied, cut = outcomes, ~fill_line(0), 1
        if len(update.cuts):
            states, tied = choose(cuts + CHOICES, outcomes), fill_line(0)
        while cut < len(update.cuts):
            bound = choose(cuts + 2 * CHOICES * cut, outcomes)
            higher = choose(cuts + 2 * CHOICES * cut + CHOICES, outcomes)
            tied = tied | equal(numbers, bound) & (higher ^ states)
            states, cut = select(at_most(bound, numbers), states, higher), opaque(cut + 1)
        write_line(row + x, select(equal(tied, fill_line(0)), states, outcomes))
        flags = any_bits(tied) & ~np.uint64(0) >> np.uint64(max(x + LINE_BYTES - columns, 0))
        ties[listed], ties[listed + 1] = flags, y << 32 | x
        listed += 2 * (flags != 0)
    return listed


@inline
def _break_ties(chances: Chances, grid: Grid, step: int, listed: int) -> int:
    ties = pointer_at(grid.extra - grid.layout.origin)
    for tie in range(0, listed, 2):
        flags, (y, left) = ties[tie], divmod(np.int64(ties[tie + 1]), 1 << 32)
        origins, row = origins_of(grid.keys[LANES * y], step), grid.spare + y * grid.layout.pitch
        while flags:
            x = left + lowest_bit(flags)
            number = number_at(origins, x)
            write_byte(row + x, state_for(chances.at_least, read_byte(row + x), number))
            flags &= flags - np.uint64(1)
    return 0


@inline
def _toss(chances: Chances, origins: Origins, before: int, after: int, columns: int) -> None:
    for x in range(0, columns, LINE_BYTES):
        states = read_line(after + x) ^ bits_as_bytes(coins(origins.noise, x >> 6, chances.flip))
        turns = bits_as_bytes(coins(origins.turn, x >> 6, chances.turn))
        write_line(after + x, select((turns << 8) - turns, states, read_line(before + x)))
