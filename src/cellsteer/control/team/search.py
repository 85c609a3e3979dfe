"""Choose the writes that bring a lattice to a picture, by trying them on a forecast."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Mask
from cellsteer.base.streams import draw
from cellsteer.jit.compiling import inline, kernel


class Tables(NamedTuple):
    """What is fixed in a run. A site is a cell's flat index; one more stands for all outside."""

    table: Cells
    rows: NDArray[np.int64]
    """The first site of each row, with `margin` more rows on both sides; negative if outside."""
    columns: NDArray[np.int64]
    margin: int
    around: NDArray[np.uint32]
    """(sites, 9): each site's neighbourhood in reading order."""
    spiral: NDArray[np.int64]
    """Offsets of a row and a column up to the margin, nearest first."""
    prices: NDArray[np.int64]
    """The cost of each value of `Forecast.states`."""
    rivals: int
    """The places that compete for each move."""
    flippable: Cells
    """For each site: bit s is set if the team may flip it from state s."""
    tended: Mask
    """For each site: whether an actuator lies in its neighbourhood."""


class Forecast(NamedTuple):
    """One lattice and its next steps, which `_flip` keeps consistent."""

    states: Cells
    """For each site: bit t is its state t steps on, and the bit after the last is the picture."""
    codes: NDArray[np.uint16]
    """(steps, sites + 1): the neighbourhood codes of those states, but for the last."""


class Scratch(NamedTuple):
    log: NDArray[np.uint32]
    """(entries, 2): the time and site of each change to the forecast, so that it can be undone."""
    queue: NDArray[np.uint32]
    """Sites that need work."""
    move: NDArray[np.uint32]
    best: NDArray[np.uint32]


@kernel
def choose_writes(
    tables: Tables,
    forecast: Forecast,
    scratch: Scratch,
    cells: Cells,
    key: np.uint64,
    least_rate: float,
    writes: NDArray[np.int64],
) -> None:
    """Fill the first rows of (budget, 3) `writes` with moves that save more than `least_rate` each.

    Places that will not keep still come first, and then those that differ from the picture.
    """
    states, queue, steps, used = forecast.states, scratch.queue, len(forecast.codes), 0
    for site in range(len(cells)):
        if cells[site] != states[site] & 1:
            _flip(tables, forecast, scratch.log, 0, site)
    for against in (steps - 1, steps + 1):
        taken = waiting = 0
        for site in range(len(cells)):
            queue[waiting] = site
            waiting += _differs(states[site], steps, against) & tables.tended[site]
        for _ in range(len(writes)):
            rate, size, rivals = least_rate, 0, 0
            while rivals < tables.rivals and taken < waiting and used < len(writes):
                # Reading order makes a front. Every other rival comes from anywhere else,
                # so that a stubborn place blocks nothing.
                if rivals % 2:
                    other = taken + np.int64(draw(key, taken) >> np.uint64(1)) % (waiting - taken)
                    queue[taken], queue[other] = queue[other], queue[taken]
                site, taken = _site(queue[taken]), taken + 1
                if _differs(states[site], steps, against):
                    left, rivals = len(writes) - used, rivals + 1
                    rate, size = _improve(tables, forecast, scratch, site, left, rate, size)
            for index in range(size):
                site = _site(scratch.best[index])
                _flip(tables, forecast, scratch.log, 0, site)
                writes[used, 0], writes[used, 1] = divmod(site, _width(tables))
                writes[used, 2] = states[site] & 1
                used += 1


@inline
def _differs(state: int, bit: int, other: int) -> int:
    return ((state >> bit) ^ (state >> other)) & 1


@inline
def _may_flip(tables: Tables, states: Cells, site: int) -> Any:
    return (tables.flippable[site] >> (states[site] & 1)) & 1


@inline
def _site(stored: Any) -> Any:
    """Sites are stored unsigned, which indexes faster, and mixed with signed numbers as signed."""
    return np.int64(stored)


@inline
def _width(tables: Tables) -> int:
    return len(tables.columns) - 2 * tables.margin


@inline
def _improve(
    tables: Tables,
    forecast: Forecast,
    scratch: Scratch,
    site: int,
    budget: int,
    best_rate: float,
    best_size: int,
) -> tuple[float, int]:
    """Put a move near `site` in `scratch.best` if it saves more for each write than `best_rate`.

    A move flips one neighbour, or copies the picture to the nearest few cells that differ.
    """
    states, log, picture_bit = forecast.states, scratch.log, len(forecast.codes) + 1
    for neighbour in tables.around[site]:
        if neighbour < len(states) and _may_flip(tables, states, neighbour):
            saving, logged = _flip(tables, forecast, log, 0, _site(neighbour))
            _undo(tables, forecast, log, logged)
            if saving > best_rate:
                best_rate, best_size, scratch.best[0] = float(saving), 1, neighbour
    y, x = divmod(site, _width(tables))
    size = logged = total = 0
    for index in range(len(tables.spiral)):
        row = tables.rows[tables.margin + y + tables.spiral[index, 0]]
        column = tables.columns[tables.margin + x + tables.spiral[index, 1]]
        near = row + column
        if row < 0 or column < 0 or not _differs(states[near], 0, picture_bit):
            continue
        if not _may_flip(tables, states, near):
            continue
        saving, logged = _flip(tables, forecast, log, logged, near)
        scratch.move[size], size, total = near, size + 1, total + saving
        if total > best_rate * size:
            best_rate, best_size = total / size, size
            for copied in range(size):
                scratch.best[copied] = scratch.move[copied]
        if size == min(budget, len(scratch.move)):
            break
    _undo(tables, forecast, log, logged)
    return best_rate, best_size


@inline
def _flip(
    tables: Tables, forecast: Forecast, log: NDArray[np.uint32], logged: int, site: int
) -> tuple[int, int]:
    """Flip a cell and all that follows from it. Return the cost saved, and the log's new length."""
    states, codes, prices = forecast.states, forecast.codes, tables.prices
    saving = prices[states[site]] - prices[states[site] ^ 1]
    states[site] ^= 1
    log[logged, 0], log[logged, 1] = 0, site
    first, logged = logged, logged + 1
    for time in range(len(codes)):
        last, bit = logged, 2 << time
        for entry in range(first, last):
            _tell_neighbours(tables, codes, time, log[entry, 1])
        for entry in range(first, last):
            for place in range(9):
                near = tables.around[log[entry, 1], place]
                if near < len(states):
                    state = states[near]
                    # Without a branch, which could not be predicted.
                    changed = tables.table[codes[time, near]] ^ ((state >> (time + 1)) & 1)
                    states[near] = state ^ (bit * changed)
                    saving += prices[state] - prices[states[near]]
                    log[logged, 0], log[logged, 1] = time + 1, near
                    logged += changed
        first = last
    return saving, logged


@inline
def _undo(tables: Tables, forecast: Forecast, log: NDArray[np.uint32], logged: int) -> None:
    for entry in range(logged):
        time, site = log[entry, 0], log[entry, 1]
        forecast.states[site] ^= 1 << time
        if time < len(forecast.codes):
            _tell_neighbours(tables, forecast.codes, time, site)


@inline
def _tell_neighbours(tables: Tables, codes: NDArray[np.uint16], time: int, site: int) -> None:
    # A cell is the last in the code of its first neighbour, and so the least significant.
    for place in range(9):
        codes[time, tables.around[site, place]] ^= 1 << place
