"""Single cells of a lattice's grid: what agents read and write. None of it relies on the halo."""

from typing import Any

import numpy as np

from cellsteer.base.checks import Cells, Integers
from cellsteer.engines.cpu.grids import Grid, Layout, locate
from cellsteer.jit.compiling import inline
from cellsteer.jit.pointers import Pointer, read_byte, read_bytes, start_of, write_byte, write_bytes
from cellsteer.jit.words import LOW_BITS, high_product

CENTRE = 8 + 3  # The place of the middle cell in a block.
_NO_BAND = 32  # A shift that leaves nothing, for a row beyond a dead boundary.
_WIDE = 64  # In a narrower lattice, a branch for the edges would be mispredicted too often.


@inline
def random_site(layout: Layout, bits: Any) -> tuple[int, int]:
    """Do as `logic.random_site` does, with the wide multiplication that processors have."""
    rest = bits * np.uint64(layout.height)
    return high_product(bits, layout.height), high_product(rest, layout.width)


@inline
def write(grid: Grid, y: int, x: int, alive: Any) -> None:
    row, band = locate(grid.layout, y)
    address, bit = grid.cells + row + x, np.uint64(1 << band)
    write_byte(address, read_byte(address) & ~bit | np.uint64(alive) * bit)


@inline
def locate_rows(layout: Layout, rows: Integers) -> None:
    """For each row from -1 to the height, note its place, with its band in the lowest byte."""
    for y in range(-1, layout.height + 1):
        row, band = locate(layout, y + layout.height * ((y < 0) - (y == layout.height)))
        rows[y + 1] = row << 8 | (band if layout.periodic or 0 <= y < layout.height else _NO_BAND)


@inline
def block_at(grid: Grid, rows: Pointer, y: int, x: int) -> Any:
    """Return the nine cells around (y, x): a byte for each column, and a bit in three for a row."""
    layout, block = grid.layout, np.uint64(0)
    # Masks, since LLVM would turn a choice into a branch that cannot be predicted.
    west, east = x - 1 + (layout.width & x - 1 >> 63), x + 1 & x + 1 - layout.width >> 63
    for place in rows[y], rows[y + 1], rows[y + 2]:
        row = grid.cells + np.int64(place >> 8)
        if (layout.width >= _WIDE) & (west + 2 == east):
            three = read_bytes(row + west) & np.uint64(0xFF_FFFF)
        else:
            three = read_byte(row + west) | read_byte(row + x) << 8 | read_byte(row + east) << 16
        block = block << 3 | three >> (place & np.uint64(63)) & np.uint64(0x01_0101)
    if not layout.periodic:
        block &= np.uint64(0xFF * ((x > 0) | 1 << 8 | (x < layout.width - 1) << 16))
    return block


@inline
def code_of(block: Any) -> Any:
    """Number a block as a rule's table does. One multiplication moves all the bits into place."""
    return block * np.uint64(1 << 18 | 1 << 9 | 1) >> np.uint64(16) & np.uint64(511)


@inline
def copy_view(grid: Grid, y: int, x: int, views: Cells, number: int) -> None:
    """Copy the square around (y, x) to `views[number]`, eight cells at a time."""
    layout, side = grid.layout, views.shape[1]
    target, end = start_of(views[number]), start_of(views) + views.size
    for line in range(y - side // 2, y + side // 2 + 1):
        done = 0
        while done < side:
            at_y, at_x, bits = line, x - side // 2 + done, np.uint64(LOW_BITS)
            if not (0 <= at_y < layout.height and 0 <= at_x < layout.width):
                at_y, at_x = at_y % layout.height, at_x % layout.width
                bits *= np.uint64(layout.periodic)
            row, band = locate(layout, at_y)
            eight = read_bytes(grid.cells + row + at_x) >> np.uint64(band) & bits
            if target + done + 8 <= end:
                write_bytes(target + done, eight)  # Later writes cover what spills.
                done += min(8, layout.width - at_x)
            else:
                write_byte(target + done, eight)
                done += 1
        target += side
