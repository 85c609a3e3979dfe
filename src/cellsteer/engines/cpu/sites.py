"""Single cells of a grid: what agents read and write. None of it relies on the halo.

An agent counts nine cells: a square, or on a ring a row. Their **code** has a bit for each, the
first most significant, as in a rule's table.
"""

from typing import Any

import numpy as np

from cellsteer.base.checks import Cells, Integers
from cellsteer.engines.cpu.grids import Grid, Layout, cell_bits, locate, locate_cell
from cellsteer.jit.compiling import inline
from cellsteer.jit.pointers import (
    Pointer,
    opaque,
    read_byte,
    read_bytes,
    start_of,
    write_byte,
    write_bytes,
)
from cellsteer.jit.words import LOW_BITS, high_product

CENTRE = 4  # The place of the middle cell in a code.
_GATHER = np.uint64(0x8040_2010_0804_0201)  # Moves eight bytes' low bits to the top, reversed.
_NO_BAND = 32  # A shift that leaves nothing, for a row beyond a dead boundary.
_WIDE = 64  # In a narrower lattice, a branch for the edges would be mispredicted too often.


@inline
def random_site(layout: Layout, bits: Any) -> tuple[int, int]:
    """Do as `logic.random_site` does, with the wide multiplication that processors have."""
    rest = bits * np.uint64(layout.height)
    return high_product(bits, layout.height), high_product(rest, layout.width)


@inline
def locate_bit(grid: Grid, bit: int) -> tuple[int, int]:
    """Return the plane that holds a bit of the states, and how far above its band it lies."""
    return (grid.cells + bit * grid.layout.plane, 0) if grid.layout.bands > 1 else (grid.cells, bit)


@inline
def write_bit(address: int, place: int, value: Any) -> None:
    bit = np.uint64(1 << place)
    write_byte(address, read_byte(address) & ~bit | np.uint64(value) * bit)


@inline
def locate_rows(layout: Layout, rows: Integers) -> None:
    """For each row from -1 to the height, note its place, with its band in the lowest byte."""
    for y in range(-1, layout.height + 1):
        row, band = locate(layout, y + layout.height * ((y < 0) - (y == layout.height)))
        rows[y + 1] = row << 8 | (band if layout.periodic or 0 <= y < layout.height else _NO_BAND)


@inline
def ones_at(layout: Layout, cells: int, shift: int, rows: Pointer, y: int, x: int) -> Any:
    """Return the code of one plane's bits, which lie `shift` places above their bands."""
    if layout.halo_rows:
        return square_at(layout, cells, shift, rows, y, x)
    return _row_at(layout, cells, shift, x)


@inline
def square_at(layout: Layout, cells: int, shift: int, rows: Pointer, y: int, x: int) -> Any:
    block = np.uint64(0)
    # Masks, since LLVM would turn a choice into a branch that cannot be predicted.
    west, east = x - 1 + (layout.width & x - 1 >> 63), x + 1 & x + 1 - layout.width >> 63
    for place in rows[y], rows[y + 1], rows[y + 2]:
        row = cells + np.int64(place >> 8)
        if (layout.width >= _WIDE) & (west + 2 == east):
            three = read_bytes(row + west) & np.uint64(0xFF_FFFF)
        else:
            three = read_byte(row + west) | read_byte(row + x) << 8 | read_byte(row + east) << 16
        block = block << 3 | three >> (place + np.uint64(shift) & np.uint64(63)) & np.uint64(
            0x01_0101
        )
    if not layout.periodic:
        block &= np.uint64(0xFF * ((x > 0) | 1 << 8 | (x < layout.width - 1) << 16))
    return code_of(block)


@inline
def _row_at(layout: Layout, cells: int, shift: int, x: int) -> Any:
    at, band = locate_cell(layout, 0, x)
    if (at >= 4) & (at + 4 < layout.columns) & (x + 4 < layout.width):
        place = np.uint64(band + shift)
        eight = (read_bytes(cells + at - 4) >> place & np.uint64(LOW_BITS)) * _GATHER
        return eight >> np.uint64(56) << np.uint64(1) | read_byte(
            cells + at + 4
        ) >> place & np.uint64(1)
    code, left = np.uint64(0), 9
    while left:
        near, bits = x + 5 - left, np.uint64(LOW_BITS)
        if not 0 <= near < layout.width:
            near, bits = near % layout.width, bits * np.uint64(layout.periodic)
        at, band = locate_cell(layout, 0, near)
        run = min(left, 8, layout.columns - at, layout.width - near)
        eight = (read_bytes(cells + at) >> np.uint64(band + shift) & bits) * _GATHER
        code, left = code << np.uint64(run) | eight >> np.uint64(64 - run), opaque(left - run)
    return code


@inline
def code_of(block: Any) -> Any:
    """Take a byte for each column and a bit in three for a row, and multiply them into place."""
    return block * np.uint64(1 << 18 | 1 << 9 | 1) >> np.uint64(16) & np.uint64(511)


@inline
def copy_view(grid: Grid, y: int, x: int, views: Cells, number: int) -> None:
    """Copy the cells around (y, x) to `views[number]`, eight at a time."""
    layout, (_, height, side) = grid.layout, views.shape
    target, end = start_of(views[number]), start_of(views) + views.size
    for line in range(y - height // 2, y + height // 2 + 1):
        done = 0
        while done < side:
            at_y, at_x, bits = line, x - side // 2 + done, cell_bits(layout)
            if not (0 <= at_y < layout.height and 0 <= at_x < layout.width):
                at_y, at_x = at_y % layout.height, at_x % layout.width
                bits *= np.uint64(layout.periodic)
            (at, band), plane = locate_cell(layout, at_y, at_x), 1
            eight = read_bytes(grid.cells + at) >> np.uint64(band) & bits
            while plane < layout.planes:
                higher = read_bytes(grid.cells + plane * layout.plane + at) >> np.uint64(band)
                eight, plane = eight | (higher & bits) << np.uint64(plane), opaque(plane + 1)
            if target + done + 8 <= end:
                write_bytes(target + done, eight)  # Later writes cover what spills.
                folded = layout.columns < layout.width
                done += min(8, layout.width - at_x, layout.columns - at if folded else 8)
            else:
                write_byte(target + done, eight)
                done += 1
        target += side
