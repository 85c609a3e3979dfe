"""Where agents may go, what they count and what they write. Each takes their access first."""

from typing import Any

import numpy as np

from cellsteer.engines.agents import Access, FullAccess
from cellsteer.engines.cpu.grids import Grid, Layout, locate, locate_cell
from cellsteer.engines.cpu.sites import (
    locate_bit,
    ones_at,
    random_site,
    square_at,
    write_bit,
)
from cellsteer.engines.logic import walked
from cellsteer.jit.compiling import inline_by_class
from cellsteer.jit.pointers import Pointer, opaque
from cellsteer.jit.words import high_product


def _land_anywhere(access: FullAccess, layout: Layout, bits: Any) -> tuple[int, int]:
    return random_site(layout, bits)


def _land(access: Access, layout: Layout, bits: Any) -> tuple[int, int]:
    if not access.actuators.size:
        return random_site(layout, bits)
    site = access.actuators[np.uint64(high_product(bits, access.actuators.size))]
    return site >> 32, site & 0xFFFF_FFFF


def _walk_anywhere(access: FullAccess, layout: Layout, y: int, x: int, bits: Any) -> Any:
    return walked(y, x, layout.height, layout.width, layout.periodic, bits)


def _walk(access: Access, layout: Layout, y: int, x: int, bits: Any) -> Any:
    if not layout.halo_rows:
        bits |= np.uint64(1 << 62)  # East or west.
    row, column = walked(y, x, layout.height, layout.width, layout.periodic, bits)
    sites, site = access.actuators, row << 32 | column
    blocked = sites.size and sites[min(np.searchsorted(sites, site), len(sites) - 1)] != site
    return (y, x) if blocked else (row, column)


def _live_code(access: FullAccess, grid: Grid, rows: Pointer, y: int, x: int, state: int) -> Any:
    return square_at(grid.layout, grid.cells, 0, rows, y, x)


def _code(access: Access, grid: Grid, rows: Pointer, y: int, x: int, state: int) -> Any:
    code, bit = np.uint64(0x1FF), 0
    while bit < access.state_bits:
        cells, shift = locate_bit(grid, bit)
        code &= ones_at(grid.layout, cells, shift, rows, y, x) ^ np.uint64((state >> bit & 1) - 1)
        bit = opaque(bit + 1)
    return code


def _choose_life(access: FullAccess, high: Any) -> Any:
    return np.int64(high)


def _choose(access: Access, high: Any) -> Any:
    return access.low + np.int64(high) * (access.high - access.low)


def _write_life(access: FullAccess, grid: Grid, y: int, x: int, state: int) -> None:
    row, band = locate(grid.layout, y)
    write_bit(grid.cells + row + x, band, state)


def _write(access: Access, grid: Grid, y: int, x: int, state: int) -> None:
    (at, band), bit = locate_cell(grid.layout, y, x), 0
    while bit < access.state_bits and state >= 0:
        cells, shift = locate_bit(grid, bit)
        write_bit(cells + at, band + shift, state >> bit & 1)
        bit = opaque(bit + 1)


land = inline_by_class({FullAccess: _land_anywhere, Access: _land})
"""Return a random actuator."""

walk = inline_by_class({FullAccess: _walk_anywhere, Access: _walk})
"""Return a nearest cell at random, or this one if that is no actuator."""

code_at = inline_by_class({FullAccess: _live_code, Access: _code})
"""Return the code of the cells around (y, x) that are in a state. Past a dead boundary is 0."""

choice = inline_by_class({FullAccess: _choose_life, Access: _choose})
"""Return the `high` state, or else the `low` one."""

write = inline_by_class({FullAccess: _write_life, Access: _write})
"""Write a state, or a `choice`."""
