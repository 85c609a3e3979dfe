"""The fast path for cells that are bytes: find a row's outcomes with vectors, then their states."""

from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.base.streams import CERTAIN, INCREMENT, Thresholds, draw
from cellsteer.circuits.families import is_tossed
from cellsteer.engines.cpu import row_sums, row_tables
from cellsteer.engines.cpu.chances import (
    FINE_BITS,
    Chances,
    Origins,
    number_at,
    origins_of,
    state_for,
)
from cellsteer.engines.cpu.grids import Grid, Layout, swapped
from cellsteer.engines.logic import coins
from cellsteer.jit.compiling import inline, inline_by_class
from cellsteer.jit.lookups import CHOICES, at_most, choose, minus
from cellsteer.jit.pointers import read_byte, start_of, write_byte
from cellsteer.jit.threads import stopped
from cellsteer.jit.words import (
    LANES,
    LINE_BYTES,
    any_bits,
    bits_as_bytes,
    count_bits,
    fill_line,
    lane_numbers,
    read_line,
    select,
    write_line,
)
from cellsteer.rules import Rule

_LIKELY_STATES = 4  # Of an outcome, that a first byte may settle.
_FIRST, _SPAN, _STATE, _VALID = range(0, 4 * CHOICES, CHOICES)
_SECONDS_A_CELL = 3e-10


class ByRows(NamedTuple):
    source: row_tables.Source | row_sums.Sums
    chances: Chances
    ranges: Cells
    """(ranges, 4, outcomes): the first bytes that surely give a state, and if there are any."""


def supports(rule: Rule) -> bool:
    suitable = (
        not rule.order.in_turn and not is_tossed(rule) and rule.transition.outcome_count <= 256
    )
    return suitable and (row_sums.supports(rule) or row_tables.supports(rule))


def prepare(rule: Rule, layout: Layout, size: int) -> tuple[ByRows, float]:
    summed = row_sums.supports(rule) and not (row_tables.is_small(rule) and rule.radius == 1)
    source = (row_sums if summed else row_tables).source_of(rule, layout)
    chances = Chances.of(rule)
    return ByRows(
        source, chances, _sure_ranges(chances.at_least)
    ), size * _SECONDS_A_CELL * source.cost


def extra_bytes(layout: Layout) -> int:
    return max(row_sums.extra_bytes(layout), row_tables.extra_bytes(layout))


def _sure_ranges(at_least: Thresholds) -> Cells:
    """Return the widest ranges of each outcome, if a vector can choose among all the outcomes."""
    if not 0 < len(at_least) <= CHOICES:
        return np.zeros((0, 4, CHOICES), np.uint8)
    bounds = np.pad(at_least.astype(np.int64), ((0, 0), (1, 1)))
    bounds[:, 0] = CERTAIN
    first, end = -(-bounds[:, 1:] >> FINE_BITS), bounds[:, :-1] >> FINE_BITS
    count = min((end > first).sum(axis=1).max(), _LIKELY_STATES)
    states = np.argsort(first - end, axis=1)[:, :count]
    first, end = (np.take_along_axis(each, states, axis=1) for each in (first, end))
    ranges = np.zeros((count, 4, CHOICES), np.uint8)
    ranges[..., : len(at_least)] = np.transpose(
        [first, end - first - 1, states, 255 * (end > first)], (2, 0, 1)
    )
    return ranges


def advance_by_rows(update: ByRows, grid: Grid, step: int) -> Grid:
    layout, chances = grid.layout, update.chances
    for y in range(layout.rows):
        if stopped(grid.counters):
            break
        _find_outcomes(update.source, grid, y)
        if chances.at_least.size or chances.flip or chances.turn < CERTAIN:
            origins, row = origins_of(grid.keys[LANES * y], step), y * layout.pitch
            if chances.at_least.size:
                _settle(update, origins, grid.spare + row, layout.columns)
            if chances.flip or chances.turn < CERTAIN:
                _toss(chances, origins, grid.cells + row, grid.spare + row, layout.columns)
    return swapped(grid)


_find_outcomes = inline_by_class(row_tables.FINDERS | {row_sums.Sums: row_sums.find_outcomes})
"""Write the outcomes of a row to the spare plane. Rows are asked for in order."""


@inline
def _settle(update: ByRows, origins: Origins, row: int, columns: int) -> None:
    """Turn outcomes into states. A cell draws its further bits only if its first byte is a tie."""
    for x in range(0, columns, LINE_BYTES):
        outcomes = states = read_line(row + x)
        numbers, sure = draw(lane_numbers() * INCREMENT + origins.outcome, x >> 3), fill_line(0)
        for likely in range(len(update.ranges)):
            tables = start_of(update.ranges) + 4 * CHOICES * likely
            beyond = minus(numbers, choose(tables + _FIRST, outcomes))
            inside = at_most(beyond, choose(tables + _SPAN, outcomes)) & choose(
                tables + _VALID, outcomes
            )
            states, sure = select(inside, choose(tables + _STATE, outcomes), states), sure | inside
        write_line(row + x, states)
        unsure = ~any_bits(sure) & ~np.uint64(0) >> np.uint64(max(x + LINE_BYTES - columns, 0))
        while unsure:
            at = x + count_bits(~unsure & unsure - np.uint64(1))
            number = number_at(origins, at)
            write_byte(row + at, state_for(update.chances.at_least, read_byte(row + at), number))
            unsure &= unsure - np.uint64(1)


@inline
def _toss(chances: Chances, origins: Origins, before: int, after: int, columns: int) -> None:
    for x in range(0, columns, LINE_BYTES):
        states = read_line(after + x) ^ bits_as_bytes(coins(origins.noise, x >> 6, chances.flip))
        turns = bits_as_bytes(coins(origins.turn, x >> 6, chances.turn))
        write_line(after + x, select((turns << 8) - turns, states, read_line(before + x)))
