"""Serial update: one cell at a time, at sites drawn with replacement.

It works on a byte a cell. Packed cells share their bytes, so the processor would have to finish
each update before it began the next.
"""

from typing import Any, NamedTuple

import numpy as np

from cellsteer.base.streams import INCREMENT, OUTCOME, SITE, Thresholds, draw, stream, thresholds
from cellsteer.circuits.families import has_circuit
from cellsteer.engines.cpu import general
from cellsteer.engines.cpu.general import Lookup
from cellsteer.engines.cpu.grids import WORKING_BYTES, Grid, Layout
from cellsteer.engines.cpu.sites import code_of
from cellsteer.engines.logic import chance, random_site
from cellsteer.jit.compiling import inline, inline_by_class
from cellsteer.jit.pointers import pointer_at, read_bytes, shifted, write_byte
from cellsteer.jit.threads import stopped
from cellsteer.jit.words import LANES, Line, lane_numbers, store
from cellsteer.rules import Rule

_BATCH = WORKING_BYTES // 16  # Sites and tosses are drawn ahead, eight at a time.
_SECONDS_AN_UPDATE = 3e-9


class BlockLookup(NamedTuple):
    """A two-state rule by the code of a 3x3 block, which three loads gather."""

    outputs: Thresholds
    pitch: int


class RowLookup(NamedTuple):
    """A two-state rule by the code of seven cells, which one load gathers."""

    outputs: Thresholds


class Serial(NamedTuple):
    lookup: Lookup | BlockLookup | RowLookup
    probabilistic: bool


def supports(rule: Rule) -> bool:
    return rule.update == "serial"


def prepare(rule: Rule, layout: Layout, size: int) -> tuple[Serial, float]:
    update, seconds = general.prepare(rule, layout, size)
    return Serial(update.lookup, rule.probabilistic), seconds + size * _SECONDS_AN_UPDATE


def supports_by_code(rule: Rule) -> bool:
    return supports(rule) and has_circuit(rule)


def prepare_by_code(rule: Rule, layout: Layout, size: int) -> tuple[Serial, float]:
    table = rule.table if layout.halo_rows else rule.table_at(3)
    outputs = thresholds(table) if rule.probabilistic else table.astype(np.uint64)
    lookup = BlockLookup(outputs, layout.pitch) if layout.halo_rows else RowLookup(outputs)
    return Serial(lookup, rule.probabilistic), size * _SECONDS_AN_UPDATE


def advance_serial(update: Serial, grid: Grid, step: int) -> Grid:
    layout, key = grid.layout, grid.keys[0]
    site_stream, toss_stream = stream(key, SITE, step), stream(key, OUTCOME, step)
    sites = pointer_at(grid.extra - layout.origin)
    tosses, size = shifted(sites, _BATCH), layout.height * layout.width
    for first in range(0, size, _BATCH):
        if stopped(grid.counters):
            break
        count = min(_BATCH, size - first)
        for at in range(0, count, LANES):
            store(sites, at, _sites(layout, _eight_draws(site_stream, first + at)))
        for at in range(0, count if update.probabilistic else 0, LANES):
            store(tosses, at, _eight_draws(toss_stream, first + at))
        for at in range(count):
            site = np.int64(sites[at])
            state = _look_up(update.lookup, grid.cells + (site >> 1))
            if update.probabilistic:
                state = np.uint64(chance(tosses[at], state))
            write_byte(grid.cells + (site >> 1), state)
            if site & 1:
                _write_images(grid, site >> 1, state)
    return grid


@inline
def _eight_draws(origin: np.uint64, first: int) -> Line:
    """Return the draws from `first` on: to skip a draw is to move the origin by the increment."""
    return draw(lane_numbers() * INCREMENT + origin, first)


@inline
def _sites(layout: Layout, bits: Line) -> Line:
    """Return twice the bytes from the first cell to each site, plus one if it shows in the halo."""
    y, x = random_site(layout.height, layout.width, bits)
    north, west = y - layout.halo_rows, x - layout.halo_columns
    south = ~(y - (layout.height - layout.halo_rows))
    east = ~(x - (layout.width - layout.halo_columns))
    shows = (north | west | south | east) >> 63 & layout.periodic
    return (y & 0xFFFF_FFFF) * np.uint32(layout.pitch) + x << 1 | shows


def _look_up_block(lookup: BlockLookup, cell: int) -> Any:
    north, south = read_bytes(cell - lookup.pitch - 1), read_bytes(cell + lookup.pitch - 1)
    bits = np.uint64(0x01_0101)
    block = ((north & bits) << 3 | read_bytes(cell - 1) & bits) << 3 | south & bits
    return lookup.outputs[code_of(block)]


def _look_up_row(lookup: RowLookup, cell: int) -> Any:
    seven = read_bytes(cell - 3) & np.uint64(0x0001_0101_0101_0101)
    return lookup.outputs[seven * np.uint64(0x4020_1008_0402_0100) >> np.uint64(56)]


_look_up = inline_by_class(
    {Lookup: general.look_up, BlockLookup: _look_up_block, RowLookup: _look_up_row}
)


@inline
def _write_images(grid: Grid, site: Any, state: Any) -> None:
    """Set every image of a cell in the halo, of which a tiny torus has many."""
    layout = grid.layout
    y, x = divmod(site, layout.pitch)
    while y - layout.height >= -layout.halo_rows:
        y -= layout.height
    while x - layout.width >= -layout.halo_columns:
        x -= layout.width
    while y < layout.height + layout.halo_rows:
        column = x
        while column < layout.width + layout.halo_columns:
            write_byte(grid.cells + y * layout.pitch + column, state)
            column += layout.width
        y += layout.height
