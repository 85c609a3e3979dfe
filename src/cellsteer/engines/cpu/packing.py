"""Move cells between the caller's bytes and a grid, and count them there."""

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.engines.cpu.grids import Grid, Layout, cell_bits, locate
from cellsteer.jit.compiling import inline
from cellsteer.jit.pointers import copy_bytes, opaque, read_byte, start_of, write_byte
from cellsteer.jit.threads import stopped
from cellsteer.jit.words import (
    LOW_BITS,
    WORD_BYTES,
    Word,
    bytes_equal,
    count_bits,
    count_each_lane,
    fill_word,
    read_word,
    select,
    sum_of_lanes,
    top_bits,
    write_word,
)

# A word read from here, `count` bytes before the middle, has that many bytes set.
_LEADING_BYTES = np.repeat(np.array([0xFF, 0], np.uint8), WORD_BYTES)


@inline
def pack(grid: Grid, cells: Cells, first: int, count: int) -> None:
    """Fill a grid with `count` of the flat `cells` from `first`, going round at their ends."""
    layout, source, size = grid.layout, start_of(cells), len(cells)
    for plane in range(layout.planes):
        for y in range(layout.rows):
            if stopped(grid.counters):
                return
            row = grid.cells + plane * layout.plane + y * layout.pitch
            for band in range(layout.bands):
                offset = (band * layout.rows + y) * layout.columns
                at = first + offset
                at += size if at < 0 else -size if at >= size else 0
                length, x = min(layout.columns, count - offset), 0
                kept = np.uint64(LOW_BITS) * np.uint64((1 << band) - 1)
                while x < length and at + x + WORD_BYTES <= size:
                    fresh = read_word(source + at + x) >> plane & cell_bits(layout)
                    write_word(row + x, read_word(row + x) & kept | fresh << band)
                    x = opaque(x + WORD_BYTES)
                while x < length:
                    cell = read_byte(source + at + x) >> np.uint64(plane) & cell_bits(layout)
                    write_byte(row + x, read_byte(row + x) & kept | cell << np.uint64(band))
                    x = opaque(x + 1)


@inline
def unpack(grid: Grid, top: int, cells: Cells) -> None:
    """Fill the flat `cells` from a grid's row `top` on."""
    layout, target, size = grid.layout, start_of(cells), len(cells)
    (row, band), at = locate(layout, top), 0
    while at < size and not stopped(grid.counters):
        source, end = grid.cells + row - at, min(at + layout.columns, size)
        while at < end:
            word, plane = read_word(source + at) >> band & cell_bits(layout), 1
            while plane < layout.planes:
                bits = read_word(source + at + plane * layout.plane) >> band & LOW_BITS
                word, plane = word | bits << plane, opaque(plane + 1)
            if at + WORD_BYTES <= size:
                write_word(target + at, word)  # The next rows overwrite what spills into them.
            else:
                write_word(grid.spare, word)
                copy_bytes(target + at, grid.spare, size - at)
            at = opaque(at + WORD_BYTES)
        at, (row, band) = end, _next_row(layout, row, band)


@inline
def copy_row(layout: Layout, target: int, y: int, source: int, source_y: int) -> None:
    """Copy a lattice's row between two grids of one layout, given their first cells."""
    (row, band), (source_row, source_band) = locate(layout, y), locate(layout, source_y)
    bits = fill_word(cell_bits(layout)) << band
    for plane in range(layout.planes):
        for x in range(plane * layout.plane, plane * layout.plane + layout.columns, WORD_BYTES):
            fresh = read_word(source + source_row + x) >> source_band << band
            write_word(target + row + x, select(bits, fresh, read_word(target + row + x)))


@inline
def population(grid: Grid, top: int, rows: int, state: int) -> int:
    """Count the cells of one state in some rows. Those of eight replicas are numbered in turn."""
    layout, total = grid.layout, 0
    if layout.bands == 1:
        return _byte_population(grid, top, rows, state)
    if layout.rows < layout.height:
        return _folded_population(grid, top, rows, state)
    (row, band), size = locate(layout, top), rows * layout.width
    while size > 0:
        length, at = min(layout.columns, size), grid.cells + row
        last = at + (length - 1 & -WORD_BYTES)
        while at < last:
            total += count_bits(top_bits(_holding(layout, at, state) << 7 - band))
            at = opaque(at + WORD_BYTES)
        marks = top_bits(_holding(layout, last, state) << 7 - band)
        total += count_bits(marks << np.uint64(63 - (length - 1) % WORD_BYTES))
        size -= length
        row, band = _next_row(layout, row, band)
    return total


@inline
def _byte_population(grid: Grid, top: int, rows: int, state: int) -> int:
    layout, total = grid.layout, 0
    last = (layout.columns - 1) // WORD_BYTES * WORD_BYTES
    inside = ~np.uint64(0) >> np.uint64(64 - layout.columns + last)
    for y in range(top, top + rows):
        row, x = grid.cells + y * layout.pitch, 0
        while x < last:
            total += count_bits(top_bits(bytes_equal(read_word(row + x), state)))
            x = opaque(x + WORD_BYTES)
        total += count_bits(top_bits(bytes_equal(read_word(row + last), state)) & inside)
    return total


@inline
def _folded_population(grid: Grid, top: int, rows: int, state: int) -> int:
    """Count all the bands of a row at once."""
    layout, totals = grid.layout, fill_word(0)
    (first_row, first_band), (end_row, end_band) = locate(layout, top), locate(layout, top + rows)
    last = (layout.columns - 1) // WORD_BYTES * WORD_BYTES
    inside: Word = read_word(start_of(_LEADING_BYTES) + WORD_BYTES - layout.columns + last)
    row = 0
    while row < layout.rows * layout.pitch:
        bands = (1 << end_band + (row < end_row)) - (1 << first_band + (row < first_row))
        wanted, at = fill_word(np.uint64(LOW_BITS) * np.uint64(bands)), grid.cells + row
        while at < grid.cells + row + last:
            totals, at = (
                totals + count_each_lane(_holding(layout, at, state) & wanted),
                opaque(at + WORD_BYTES),
            )
        totals, row = (
            totals + count_each_lane(_holding(layout, at, state) & wanted & inside),
            row + layout.pitch,
        )
    return int(sum_of_lanes(totals))


def packed_region(layout: Layout, region: Cells) -> Cells:
    """Lay a replica's flat region out as the rows of a plane, with nothing else set."""
    if not region.size:
        return region
    bands = np.zeros((layout.bands, layout.rows, layout.columns), np.uint8)
    bands.flat[: region.size] = region
    plane = np.zeros((layout.rows + 1, layout.pitch), np.uint8)  # Reads may spill past a row.
    plane[:-1, : layout.columns] = np.packbits(bands, axis=0, bitorder="little")[0]
    return plane.ravel()


@inline
def population_within(grid: Grid, region: Cells, state: int) -> int:
    """Count the cells of one state in a `packed_region`."""
    layout, totals, at = grid.layout, fill_word(0), 0
    while at < layout.rows * layout.pitch:
        marks = _holding(layout, grid.cells + at, state) & read_word(start_of(region) + at)
        totals, at = totals + count_each_lane(marks), opaque(at + WORD_BYTES)
    return int(sum_of_lanes(totals))


@inline
def _holding(layout: Layout, address: int, state: int) -> Word:
    """Mark the cells of a word that are in a state other than 0."""
    word, plane = read_word(address), 1
    if layout.bands == 1:
        return bytes_equal(word, state)
    if layout.planes > 1:
        word = word ^ (state & 1) - 1
    while plane < layout.planes:
        word = word & (read_word(address + plane * layout.plane) ^ (state >> plane & 1) - 1)
        plane = opaque(plane + 1)
    return word


@inline
def _next_row(layout: Layout, row: int, band: int) -> tuple[int, int]:
    row += layout.pitch
    return (0, band + 1) if row == layout.rows * layout.pitch else (row, band)
