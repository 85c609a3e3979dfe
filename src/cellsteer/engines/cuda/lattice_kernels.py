"""Kernels that make, pack, step and count cells. A thread has one item, or a column of them."""

from typing import Any

from cupyx import jit
from numpy import int64, uint8, uint32, uint64

from cellsteer.base.streams import START, stream
from cellsteer.engines.cuda.strips import (
    HALO,
    HEIGHT,
    STARTS,
    STRIPS,
    count_bits,
    edges,
    existing,
    joined,
    lowest,
    next_strip,
    share_rule,
    size_of,
    stepped,
    thread_number,
    wrapped,
)
from cellsteer.engines.cuda.variants import variant
from cellsteer.engines.logic import coins, row_key

MARCH_ROWS = 64
COUNTED_ITEMS = 32


def toss_cells(cells: Any, height: Any, width: Any, densities: Any, keys: Any) -> None:
    columns = (width + 63) // 64
    row = thread_number() // columns
    column = thread_number() - row * columns
    replica = row // height
    if replica < keys.size:
        origin = stream(row_key(keys[replica], row - replica * height), START, 0)
        lane = coins(origin, column, densities[replica])
        for bit in range(uint32(min(width - 64 * column, 64))):
            cells[row * width + 64 * column + bit] = uint8(lane >> bit & 1)


def pack(packed: Any, cells: Any, shape: Any) -> None:
    item = thread_number()
    if item < packed.size:
        row = item // shape[STRIPS]
        strip = item - row * shape[STRIPS]
        first = row * shape[STARTS + shape[STRIPS]] + shape[STARTS + strip]
        lane = uint64(0)
        for bit in range(size_of(shape, strip)):
            lane = lane | uint64(cells[first + bit]) << bit
        packed[item] = lane


def unpack(cells: Any, packed: Any, shape: Any) -> None:
    """A thread has one cell, so that neighbouring threads write neighbouring bytes."""
    cell = thread_number()
    if cell < cells.size:
        width = shape[STARTS + shape[STRIPS]]
        row = cell // width
        x = cell - row * width
        strip = x * shape[STRIPS] // width
        cells[cell] = uint8(
            packed[row * shape[STRIPS] + strip] >> uint32(x - shape[STARTS + strip]) & 1
        )


def count(populations: Any, times: Any, time: Any, packed: Any, items: Any) -> None:
    """Add up each replica's `items` into its entry for `time`."""
    threads = (items + COUNTED_ITEMS - 1) // COUNTED_ITEMS
    replica = thread_number() // threads
    if replica * items < packed.size:
        total = uint64(0)
        for item in range(thread_number() - replica * threads, items, threads):
            total += count_bits(packed[replica * items + item])
        jit.atomic_add(populations, replica * times + time, total)


def step_once(
    target: Any, source: Any, shape: Any, rule: Any, turn: Any, keys: Any, step: Any
) -> None:
    data = jit.shared_memory(uint64, variant.digits * variant.items)
    share_rule(data, rule)
    item = thread_number()
    if item < source.size:
        items = shape[HEIGHT] * shape[STRIPS]
        replica = item // items
        first = replica * items
        target[item] = next_strip(
            data, turn, source, first, shape, item - first, keys[replica], step
        )


def step_eight_times(target: Any, source: Any, shape: Any, rule: Any) -> None:
    """March down a strip. Each row read passes through eight steps, which each keep two rows.

    So the cells cross the memory bus once in eight steps. The lattice needs 80 rows and 8 columns.
    """
    data = jit.shared_memory(uint64, variant.items)
    share_rule(data, rule)
    height, strips = shape[HEIGHT], shape[STRIPS]
    marches = (height + MARCH_ROWS - 1) // MARCH_ROWS
    march = thread_number() // strips
    strip = thread_number() - march * strips
    replica = march // marches
    first = replica * height * strips
    if first >= source.size:
        return
    top = (march - replica * marches) * MARCH_ROWS
    west, east, west_shift, east_shift, inside = edges(shape, strip)
    own = lowest(size_of(shape, strip))
    zero = uint64(0)
    a1, a2, a3, a4, a5, a6, a7, a8 = zero, zero, zero, zero, zero, zero, zero, zero  # Above.
    h1, h2, h3, h4, h5, h6, h7, h8 = zero, zero, zero, zero, zero, zero, zero, zero  # Here.
    for offset in jit.range(-HALO, MARCH_ROWS + HALO, unroll=4):
        y = top + int64(offset)
        row = first + wrapped(y, height) * strips
        fresh = joined(
            source[row + west], source[row + strip], source[row + east], west_shift, east_shift
        )
        fresh = existing(fresh & inside, y, height)
        a1, h1, fresh = h1, fresh, existing(stepped(data, a1, h1, fresh) & inside, y - 1, height)
        a2, h2, fresh = h2, fresh, existing(stepped(data, a2, h2, fresh) & inside, y - 2, height)
        a3, h3, fresh = h3, fresh, existing(stepped(data, a3, h3, fresh) & inside, y - 3, height)
        a4, h4, fresh = h4, fresh, existing(stepped(data, a4, h4, fresh) & inside, y - 4, height)
        a5, h5, fresh = h5, fresh, existing(stepped(data, a5, h5, fresh) & inside, y - 5, height)
        a6, h6, fresh = h6, fresh, existing(stepped(data, a6, h6, fresh) & inside, y - 6, height)
        a7, h7, fresh = h7, fresh, existing(stepped(data, a7, h7, fresh) & inside, y - 7, height)
        a8, h8, fresh = h8, fresh, stepped(data, a8, h8, fresh)
        if offset >= HALO and y - HALO < height:
            target[first + (y - HALO) * strips + strip] = fresh >> HALO & own
