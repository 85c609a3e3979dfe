"""Choose the writes that bring a lattice to a picture, by trying them on a forecast."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.base.streams import draw
from cellsteer.jit.compiling import inline, kernel


class Blueprint(NamedTuple):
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
    """The cost of each fate."""
    rivals: int
    """The places that compete for each move."""


class Forecast(NamedTuple):
    """One lattice and its next steps, which `_flip` keeps consistent."""

    fates: Cells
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
def mend(
    blueprint: Blueprint,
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
    fates, queue, steps, used = forecast.fates, scratch.queue, len(forecast.codes), 0
    for site in range(len(cells)):
        if cells[site] != fates[site] & 1:
            _flip(blueprint, forecast, scratch.log, 0, site)
    for against in (steps - 1, steps + 1):
        taken = waiting = 0
        for site in range(len(cells)):
            queue[waiting] = site
            waiting += _differs(fates[site], steps, against)
        for _ in range(len(writes)):
            rate, size, rivals = least_rate, 0, 0
            while rivals < blueprint.rivals and taken < waiting and used < len(writes):
                # Reading order makes a front. Every other rival comes from anywhere else,
                # so that a stubborn place blocks nothing.
                if rivals % 2:
                    other = taken + np.int64(draw(key, taken) >> np.uint64(1)) % (waiting - taken)
                    queue[taken], queue[other] = queue[other], queue[taken]
                site, taken = _site(queue[taken]), taken + 1
                if _differs(fates[site], steps, against):
                    left, rivals = len(writes) - used, rivals + 1
                    rate, size = _improve(blueprint, forecast, scratch, site, left, rate, size)
            for index in range(size):
                site = _site(scratch.best[index])
                _flip(blueprint, forecast, scratch.log, 0, site)
                writes[used, 0], writes[used, 1] = divmod(site, _width(blueprint))
                writes[used, 2] = fates[site] & 1
                used += 1


@inline
def _differs(fate: int, bit: int, other: int) -> int:
    return ((fate >> bit) ^ (fate >> other)) & 1


@inline
def _site(stored: Any) -> Any:
    """Sites are stored unsigned, which indexes faster, and mixed with signed numbers as signed."""
    return np.int64(stored)


@inline
def _width(blueprint: Blueprint) -> int:
    return len(blueprint.columns) - 2 * blueprint.margin


@inline
def _improve(
    blueprint: Blueprint,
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
    fates, log, picture_bit = forecast.fates, scratch.log, len(forecast.codes) + 1
    for neighbour in blueprint.around[site]:
        if neighbour < len(fates):
            saving, logged = _flip(blueprint, forecast, log, 0, _site(neighbour))
            _undo(blueprint, forecast, log, logged)
            if saving > best_rate:
                best_rate, best_size, scratch.best[0] = float(saving), 1, neighbour
    y, x = divmod(site, _width(blueprint))
    size = logged = total = 0
    for index in range(len(blueprint.spiral)):
        row = blueprint.rows[blueprint.margin + y + blueprint.spiral[index, 0]]
        column = blueprint.columns[blueprint.margin + x + blueprint.spiral[index, 1]]
        near = row + column
        if row < 0 or column < 0 or not _differs(fates[near], 0, picture_bit):
            continue
        saving, logged = _flip(blueprint, forecast, log, logged, near)
        scratch.move[size], size, total = near, size + 1, total + saving
        if total > best_rate * size:
            best_rate, best_size = total / size, size
            for copied in range(size):
                scratch.best[copied] = scratch.move[copied]
        if size == min(budget, len(scratch.move)):
            break
    _undo(blueprint, forecast, log, logged)
    return best_rate, best_size


@inline
def _flip(
    blueprint: Blueprint, forecast: Forecast, log: NDArray[np.uint32], logged: int, site: int
) -> tuple[int, int]:
    """Flip a cell and all that follows from it. Return the cost saved, and the log's new length."""
    fates, codes, prices = forecast.fates, forecast.codes, blueprint.prices
    saving = prices[fates[site]] - prices[fates[site] ^ 1]
    fates[site] ^= 1
    log[logged, 0], log[logged, 1] = 0, site
    first, logged = logged, logged + 1
    for time in range(len(codes)):
        last, bit = logged, 2 << time
        for entry in range(first, last):
            _tell_neighbours(blueprint, codes, time, log[entry, 1])
        for entry in range(first, last):
            for place in range(9):
                near = blueprint.around[log[entry, 1], place]
                if near < len(fates):
                    fate = fates[near]
                    # Without a branch, which could not be predicted.
                    changed = blueprint.table[codes[time, near]] ^ ((fate >> (time + 1)) & 1)
                    fates[near] = fate ^ (bit * changed)
                    saving += prices[fate] - prices[fates[near]]
                    log[logged, 0], log[logged, 1] = time + 1, near
                    logged += changed
        first = last
    return saving, logged


@inline
def _undo(blueprint: Blueprint, forecast: Forecast, log: NDArray[np.uint32], logged: int) -> None:
    for entry in range(logged):
        time, site = log[entry, 0], log[entry, 1]
        forecast.fates[site] ^= 1 << time
        if time < len(forecast.codes):
            _tell_neighbours(blueprint, forecast.codes, time, site)


@inline
def _tell_neighbours(blueprint: Blueprint, codes: NDArray[np.uint16], time: int, site: int) -> None:
    # A cell is the last in the code of its first neighbour, and so the least significant.
    for place in range(9):
        codes[time, blueprint.around[site, place]] ^= 1 << place
