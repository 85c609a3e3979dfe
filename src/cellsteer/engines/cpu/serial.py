"""Cells that update one at a time: at sites drawn with replacement, or each once, shuffled.

It works on a byte a cell. Packed cells share their bytes, so the processor would have to finish
each update before it began the next.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.errors import InputError
from cellsteer.base.streams import (
    OUTCOME,
    SITE,
    THRESHOLD_BITS,
    Thresholds,
    draw,
    stream,
)
from cellsteer.engines.cpu import general
from cellsteer.engines.cpu.chances import at_least, eight_draws, state_for
from cellsteer.engines.cpu.general import Branching, Listed
from cellsteer.engines.cpu.grids import Grid, Layout
from cellsteer.engines.cpu.sites import code_of
from cellsteer.engines.logic import random_site
from cellsteer.jit.compiling import inline, inline_by_class
from cellsteer.jit.pointers import (
    address_of,
    pointer_at,
    pointer_like,
    read_bytes,
    shifted,
    write_byte,
)
from cellsteer.jit.threads import stopped
from cellsteer.jit.words import LANES, Line, high_product, load, store
from cellsteer.rules import Rule
from cellsteer.rules.forms import SMALL_RADIUS, Form

_BATCH = 128  # Sites and tosses are drawn ahead, eight at a time.
_SECONDS_AN_UPDATE = 3e-9
_CELL_NUMBERS = np.zeros(1, np.uint32)


class BlockLookup(NamedTuple):
    """A two-state rule by the code of a 3x3 block, which three loads gather."""

    outcomes: NDArray[np.uint32]
    pitch: int


class RowLookup(NamedTuple):
    """A two-state rule by the code of seven cells, which one load gathers."""

    outcomes: NDArray[np.uint32]


class Serial(NamedTuple):
    transition: Listed | Branching | BlockLookup | RowLookup
    at_least: Thresholds  # As in `Chances`.
    shuffled: bool


def supports(rule: Rule) -> bool:
    return rule.order.in_turn


def extra_bytes(rule: Rule, layout: Layout) -> int:
    """For a batch, and for a shuffled order."""
    return 16 * _BATCH + 4 * layout.height * layout.width * (rule.update == "shuffled")


def prepare(rule: Rule, layout: Layout, size: int) -> tuple[Serial, float]:
    seconds = size * (_SECONDS_AN_UPDATE + len(rule.neighbourhood) * general.SECONDS_A_NEIGHBOUR)
    return _serial(rule, layout, general.transition_of(rule, layout)), seconds


def supports_by_code(rule: Rule) -> bool:
    return supports(rule) and rule.form.is_small


def prepare_by_code(rule: Rule, layout: Layout, size: int) -> tuple[Serial, float]:
    outcomes = _by_code(rule.form)
    lookup = BlockLookup(outcomes, layout.pitch) if layout.halo_rows else RowLookup(outcomes)
    return _serial(rule, layout, lookup), size * _SECONDS_AN_UPDATE


@lru_cache(maxsize=256)
def _by_code(form: Form) -> NDArray[np.uint32]:
    return form.outcomes_by_block(SMALL_RADIUS[form.neighbourhood.dimensions]).astype(np.uint32)


def _serial(
    rule: Rule, layout: Layout, transition: Listed | Branching | BlockLookup | RowLookup
) -> Serial:
    if rule.update == "shuffled" and layout.height * layout.width > 2**32:
        raise InputError("a shuffled order takes at most 2^32 cells; use fewer, or serial update")
    return Serial(transition, at_least(rule), rule.update == "shuffled")


def advance_serial(update: Serial, grid: Grid, step: int) -> Grid:
    layout, key = grid.layout, grid.keys[0]
    site_stream, toss_stream = stream(key, SITE, step), stream(key, OUTCOME, step)
    sites = pointer_at(grid.extra - layout.origin)
    tosses, size = shifted(sites, _BATCH), layout.height * layout.width
    order, random = (
        pointer_like(address_of(tosses) + 8 * _BATCH, _CELL_NUMBERS),
        update.at_least.size > 0,
    )
    for cell in range(size if update.shuffled else 0):
        order[cell] = cell
    for first in range(0, size, _BATCH):
        if stopped(grid.counters):
            break
        count = min(_BATCH, size - first)
        for at in range(first, first + count if update.shuffled else 0):  # Fisher and Yates.
            other = at + high_product(draw(site_stream, at), size - at)
            y, x = divmod(np.int64(order[other]), layout.width)
            sites[at - first], order[other] = y << 32 | x, order[at]
        for at in range(0, count, LANES):
            if update.shuffled:
                rows, columns = load(sites, at) >> 32, load(sites, at) & 0xFFFF_FFFF
            else:
                rows, columns = random_site(
                    layout.height, layout.width, eight_draws(site_stream, first + at)
                )
            store(sites, at, _sites(layout, rows, columns))
        for at in range(0, count if random else 0, LANES):
            store(tosses, at, eight_draws(toss_stream, first + at) >> 64 - THRESHOLD_BITS)
        for at in range(count):
            site = np.int64(sites[at])
            state = _look_up(update.transition, grid.cells + (site >> 1))
            if random:
                state = state_for(update.at_least, state, tosses[at])
            write_byte(grid.cells + (site >> 1), state)
            if site & 1:
                _write_images(grid, site >> 1, state)
    return grid


@inline
def _sites(layout: Layout, y: Line, x: Line) -> Line:
    """Return twice the bytes from the first cell to each site, plus one if it shows in the halo."""
    north, west = y - layout.halo_rows, x - layout.halo_columns
    south = ~(y - (layout.height - layout.halo_rows))
    east = ~(x - (layout.width - layout.halo_columns))
    shows = (north | west | south | east) >> 63 & layout.periodic
    return (y & 0xFFFF_FFFF) * np.uint32(layout.pitch) + x << 1 | shows


def _look_up_block(lookup: BlockLookup, cell: int) -> Any:
    north, south = read_bytes(cell - lookup.pitch - 1), read_bytes(cell + lookup.pitch - 1)
    bits = np.uint64(0x01_0101)
    block = ((north & bits) << 3 | read_bytes(cell - 1) & bits) << 3 | south & bits
    return np.uint64(lookup.outcomes[code_of(block)])


def _look_up_row(lookup: RowLookup, cell: int) -> Any:
    seven = read_bytes(cell - 3) & np.uint64(0x0001_0101_0101_0101)
    return np.uint64(lookup.outcomes[seven * np.uint64(0x4020_1008_0402_0100) >> np.uint64(56)])


_look_up = inline_by_class(
    {
        Listed: general.look_up,
        Branching: general.descend,
        BlockLookup: _look_up_block,
        RowLookup: _look_up_row,
    }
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
