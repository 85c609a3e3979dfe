"""Random starts."""

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.base.streams import START, THRESHOLD_BITS, Keys, Thresholds, draw, stream
from cellsteer.engines.cpu.chances import state_for
from cellsteer.engines.logic import coins, row_key, skipping
from cellsteer.jit.compiling import inline, kernel
from cellsteer.jit.pointers import pointer_to, start_of
from cellsteer.jit.threads import NO_PART, Counters, claim, share
from cellsteer.jit.words import LANE_BITS, LANES, bits_as_bytes, load, store, write_line

_SECONDS_A_CELL = 2e-10
_LANES_A_PART = 1 << 10
_ORIGINS, _THRESHOLDS = 0, _LANES_A_PART  # In the scratch.


def random_cells(shape: tuple[int, ...], at_least: Thresholds, keys: Keys, threads: int) -> Cells:
    cells = np.empty((len(keys), *shape), np.uint8)
    rows = cells.reshape(-1, shape[-1])

    def work(counters: Counters) -> None:
        if at_least.shape[1] > 1:
            _draw_states(rows, at_least, keys, counters)
        else:
            _toss_cells(
                rows, at_least.ravel(), keys, np.empty(2 * _LANES_A_PART, np.uint64), counters
            )

    share(work, seconds=cells.size * _SECONDS_A_CELL, threads=threads)
    return cells


@kernel
def _draw_states(rows: Cells, at_least: Thresholds, keys: Keys, counters: Counters) -> None:
    height, width = len(rows) // len(keys), rows.shape[1]
    batch = -(-_LANES_A_PART * LANE_BITS // width)
    while True:
        part = claim(pointer_to(counters), -(-len(rows) // batch))
        if part == NO_PART:
            return
        for row in range(part * batch, min((part + 1) * batch, len(rows))):
            replica, y = divmod(row, height)
            origin = stream(row_key(keys[replica], y), START, 0)
            for x in range(width):
                number = draw(origin, x) >> np.uint64(64 - THRESHOLD_BITS)
                rows[row, x] = state_for(at_least, np.uint64(replica), number)


@kernel
def _toss_cells(
    rows: Cells, densities: Thresholds, keys: Keys, scratch: NDArray[np.uint64], counters: Counters
) -> None:
    """A lane is 64 cells of a row, and a part is lanes in reading order, tossed eight at a time."""
    width, height, table = rows.shape[1], len(rows) // len(keys), pointer_to(scratch)
    columns = -(-width // LANE_BITS)
    while True:
        part = claim(pointer_to(counters), -(-len(rows) * columns // _LANES_A_PART))
        if part == NO_PART:
            return
        row, first_column = divmod(part * _LANES_A_PART, columns)
        lanes = min(_LANES_A_PART, len(rows) * columns - part * _LANES_A_PART)
        (replica, y), column, origin = divmod(row, height), first_column, np.uint64(0)
        for lane in range(lanes):
            if lane == 0 or column == 0:
                origin = stream(row_key(keys[replica], y), START, 0)
            table[_ORIGINS + lane] = skipping(origin, np.uint64(column))
            table[_THRESHOLDS + lane] = densities[replica]
            column += 1
            if column == columns:
                replica, y, column = (replica, y + 1, 0) if y + 1 < height else (replica + 1, 0, 0)
        for lane in range(0, lanes, LANES):
            tossed = coins(load(table, _ORIGINS + lane), 0, load(table, _THRESHOLDS + lane))
            store(table, _ORIGINS + lane, tossed)
        _write_lanes(rows, row, first_column, scratch[_ORIGINS : _ORIGINS + lanes])


@inline
def _write_lanes(rows: Cells, row: int, column: int, lanes: NDArray[np.uint64]) -> None:
    """Each lane covers what the one before spilt, so only the last few must take care."""
    width, x = rows.shape[1], column * LANE_BITS
    end_row, end_column = divmod(column + len(lanes), -(-width // LANE_BITS))
    end = (row + end_row) * width + end_column * LANE_BITS
    for lane in lanes:
        if row * width + x + LANE_BITS <= end:
            write_line(start_of(rows) + row * width + x, bits_as_bytes(lane))
        else:
            for bit in range(min(width - x, LANE_BITS)):
                rows[row, x + bit] = lane >> np.uint64(bit) & np.uint64(1)
        row, x = (row, x + LANE_BITS) if x + LANE_BITS < width else (row + 1, 0)
