"""How cells lie in memory while they are stepped.

A **plane** is rows of bytes inside a **halo**, which holds what lies beyond their edges. For the
general stepper a byte is a cell. For circuits, each bit of the bytes is a **band** of cells with
no tie to the others: one of eight replicas, or an eighth of one replica that is **folded**, a
lattice into bands of rows and a ring into bands of columns. Plane p holds bit p of each state.

Either way the bands are consecutive stretches of the caller's cells. What lies past the last cell,
in a band or in a row, is arbitrary.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.limits import MAX_RADIUS
from cellsteer.jit.compiling import inline
from cellsteer.jit.pointers import (
    Pointer,
    address_of,
    aligned,
    copy_bytes,
    opaque,
    pointer_to,
    read_byte,
    start_of,
    write_byte,
)
from cellsteer.jit.threads import Counters
from cellsteer.jit.words import LINE_BYTES, LOW_BITS, WORD_BYTES, read_word, write_word

BANDS = 8

_NARROW_HALO = 3  # Up to this, single bytes are quicker to copy than runs.
_DEAD = np.zeros(MAX_RADIUS, np.uint8)
_RECIPROCAL_BITS = 59  # Enough for an exact quotient by any number of rows, and no overflow.


class Layout(NamedTuple):
    """What all the grids of a job have in common."""

    height: int  # Of a replica, or of a slab of one; 1 for a ring.
    width: int
    rows: int  # Of a band.
    columns: int
    halo_rows: int
    halo_columns: int
    pitch: int  # Bytes from a row to the next.
    origin: int  # Bytes from the start of a plane to its first cell.
    plane: int  # Bytes from a plane to the next.
    planes: int
    bands: int
    last_band: int  # Of a folded replica; otherwise 0.
    reciprocal: int  # Of the rows.
    ring_reciprocal: int  # Of the columns of a folded ring; otherwise 0.
    periodic: bool

    @classmethod
    @lru_cache(maxsize=256)
    def of(
        cls,
        shape: tuple[int, ...],
        halo: int,
        periodic: bool,
        planes: int = 0,
        fold: bool = False,
        rings: int = 1,
    ) -> "Layout":
        """Lay out replicas of `shape` in `planes` of bits, or with none as bytes.

        A band may hold several `rings`, a row each, so that no step waits for the one before.
        """
        height, width = rows, columns = (1, *shape)[-2:]
        band = -(-shape[0] // BANDS)
        if len(shape) == 1:
            band = _whole_lines(band)  # Random draws serve 64 columns each.
        last_band = (shape[0] - 1) // band
        if not (fold and planes and shape[0] - last_band * band >= halo and last_band):
            last_band, rows = 0, rows * rings
        elif len(shape) == 1:
            columns = band
        else:
            rows = band
        halo_rows, pitch = halo * (len(shape) == 2), _whole_lines(columns + 2 * halo)
        if pitch > 4 * LINE_BYTES:
            pitch |= LINE_BYTES  # An odd number of lines spreads a column over the cache.
        origin = _whole_lines(halo) + halo_rows * pitch
        plane = origin + (rows + halo_rows) * pitch
        sizes = (height, width, rows, columns, halo_rows, halo, pitch, origin, plane)
        by_rows, by_columns = (-(-(1 << _RECIPROCAL_BITS) // each) for each in (rows, columns))
        reciprocals = by_rows, by_columns * (columns < width)
        return cls(*sizes, planes or 1, BANDS if planes else 1, last_band, *reciprocals, periodic)

    def scratch_items(self, extra_bytes: int) -> int:
        """Return the 64-bit items that one thread's grid needs."""
        return (LINE_BYTES * (self.rows + 3) + 2 * self.planes * self.plane + extra_bytes) // 8


def _whole_lines(size: int) -> int:
    return -(-size // LINE_BYTES) * LINE_BYTES


class Grid(NamedTuple):
    """The cells that one thread works on. Each address is that of a first cell."""

    layout: Layout
    cells: int
    spare: int
    extra: int  # Further planes or other room, for a path's own use.
    keys: Pointer  # The random key of each row of each band: (rows, 8).
    counters: Pointer


@inline
def open_grid(layout: Layout, scratch: NDArray[np.uint64], counters: Counters) -> Grid:
    keys, size = aligned(scratch), layout.planes * layout.plane
    cells = address_of(keys) + LINE_BYTES * layout.rows + layout.origin
    return Grid(layout, cells, cells + size, cells + 2 * size, keys, pointer_to(counters))


@inline
def swapped(grid: Grid) -> Grid:
    """Return the grid whose cells are those just written to the spare planes."""
    layout, cells, spare, extra, keys, counters = grid
    return Grid(layout, spare, cells, extra, keys, counters)


@inline
def locate(layout: Layout, y: int) -> tuple[int, int]:
    """Return where a lattice's row lies: its bytes from the first cell, and its band."""
    band = y * layout.reciprocal >> _RECIPROCAL_BITS
    return (y - band * layout.rows) * layout.pitch, band


@inline
def locate_cell(layout: Layout, y: int, x: int) -> tuple[int, int]:
    """Return where a cell lies: its bytes from the first cell, and its band."""
    (row, band), folds = locate(layout, y), x * layout.ring_reciprocal >> _RECIPROCAL_BITS
    return row + x - folds * layout.columns, band + folds


@inline
def cell_bits(layout: Layout) -> np.uint64:
    """Return the bits of each byte that hold a cell of the first band."""
    return np.uint64(LOW_BITS) if layout.bands > 1 else ~np.uint64(0)


@inline
def fill_halo(grid: Grid) -> None:
    """Bring the halo up to date, from the inside out: a tiny torus is its own neighbour often."""
    layout, plane = grid.layout, 0
    while plane < layout.planes:
        cells, out = grid.cells + plane * layout.plane, 0
        while out < layout.halo_rows:
            _wrap_rows(layout, cells, out * layout.pitch)
            out = opaque(out + 1)
        wide = _NARROW_HALO < layout.halo_columns <= layout.columns == layout.width
        if wide:
            _copy_columns(layout, cells)
        out = layout.halo_columns * wide
        while out < layout.halo_columns:
            if layout.columns < layout.width:
                _wrap_folded_ring(layout, cells, out)
            else:
                _wrap_columns(layout, cells, out)
            out = opaque(out + 1)
        plane = opaque(plane + 1)


@inline
def _wrap_rows(layout: Layout, cells: int, out: int) -> None:
    end = layout.rows * layout.pitch
    edge, last = layout.height * layout.pitch - layout.last_band * end, cells + layout.columns
    while cells < last:
        back, forth = cells - layout.pitch - out, cells + out
        write_word(back, _before(layout, read_word(back + end), read_word(back + edge)))
        first = read_word(forth)
        write_word(forth + end, first >> 1)
        write_word(forth + edge, _beyond(layout, read_word(forth + edge), first))
        cells = opaque(cells + WORD_BYTES)


@inline
def _wrap_columns(layout: Layout, cells: int, out: int) -> None:
    row, wrapping = cells - layout.halo_rows * layout.pitch, np.uint64(0xFF * layout.periodic)
    end = cells + (layout.rows + layout.halo_rows) * layout.pitch
    while row < end:
        write_byte(row - 1 - out, read_byte(row + layout.columns - 1 - out) & wrapping)
        write_byte(row + layout.columns + out, read_byte(row + out) & wrapping)
        row = opaque(row + layout.pitch)


@inline
def _copy_columns(layout: Layout, cells: int) -> None:
    count, row = layout.halo_columns, cells - layout.halo_rows * layout.pitch
    while row < cells + (layout.rows + layout.halo_rows) * layout.pitch:
        west = row + layout.columns - count if layout.periodic else start_of(_DEAD)
        copy_bytes(row - count, west, count)
        copy_bytes(row + layout.columns, row if layout.periodic else west, count)
        row = opaque(row + layout.pitch)


@inline
def _wrap_folded_ring(layout: Layout, cells: int, out: int) -> None:
    end, edge = layout.columns, layout.width - layout.last_band * layout.columns
    back, forth = cells - 1 - out, cells + out
    write_byte(back, _before(layout, read_byte(back + end), read_byte(back + edge)))
    first = read_byte(forth)
    write_byte(forth + end, first >> np.uint64(1))
    write_byte(forth + edge, _beyond(layout, read_byte(forth + edge), first))


# A band goes on in the next one, and the last, which may be short, in the first. Without a fold,
# every band is both the first and the last.


@inline
def _before(layout: Layout, end: Any, edge: Any) -> Any:
    first, wrapping = _first_band(layout)
    return end << np.uint64(1) & ~first | edge >> np.uint64(layout.last_band) & wrapping


@inline
def _beyond(layout: Layout, edge: Any, start: Any) -> Any:
    (first, wrapping), last = _first_band(layout), np.uint64(layout.last_band)
    return edge & ~(first << last) | (start & wrapping) << last


@inline
def _first_band(layout: Layout) -> tuple[np.uint64, np.uint64]:
    """Return its bits, and those of them that the boundary lets through."""
    bits = np.uint64(LOW_BITS) if layout.last_band else ~np.uint64(0)
    return bits, bits * np.uint64(layout.periodic)
