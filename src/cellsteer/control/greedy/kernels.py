"""The loops of Greedy's search. A site is a cell's flat index, and a ring is a single row."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats, Integers, Mask
from cellsteer.jit.compiling import inline, kernel


class Tables(NamedTuple):
    """What ranks writes. A cell's **code** is the sum of the states that it reads, by `weights`."""

    sites: NDArray[np.uint32]
    """Those that may be written."""
    read: NDArray[np.uint32]
    """(sites, weights): the sites that each reads. One past the last stands for all outside."""
    readers: NDArray[np.uint32]
    """(sites, weights): the sites that read each."""
    weights: Integers
    chances: Cells
    """By code, of the counted state."""
    outcomes: NDArray[np.uint32]
    """By code. Codes with the same outcome have the same future."""
    region: Mask


@kernel
def screen(
    tables: Tables,
    cells: Cells,
    values: Integers,
    codes: NDArray[np.int32],
    writes: Integers,
    changes: NDArray[np.int16],
) -> int:
    """List the writes that change an outcome, and what each adds to the region's `chances`.

    A write is its site times the number of `values`, plus its index there. Return how many.
    """
    weights, chances, found = tables.weights, tables.chances, 0
    for site in range(len(codes)):
        code = 0
        for place in range(len(weights)):
            code += weights[place] * cells[tables.read[site, place]]
        codes[site] = code
    for site in tables.sites:
        for index in range(len(values)):
            if values[index] == cells[site]:
                continue
            shift, change, matters = values[index] - cells[site], 0, False
            for place in range(len(weights)):
                reader = tables.readers[site, place]
                if reader < len(codes):
                    old, new = (
                        np.uint32(codes[reader]),
                        np.uint32(codes[reader] + shift * weights[place]),
                    )
                    change += (np.int64(chances[new]) - np.int64(chances[old])) * tables.region[
                        reader
                    ]
                    matters |= tables.outcomes[new] != tables.outcomes[old]
            writes[found], changes[found] = site * len(values) + index, change
            found += matters
    return found


@kernel
def place(
    sites: Integers,
    values: Integers,
    reach: int,
    trials: Cells,
    owners: NDArray[np.int32],
    tried: Mask,
) -> None:
    """Make each write in the first trial where no other owns a cell within its `reach`."""
    for write in range(len(sites)):
        for trial in range(len(trials)):
            if _claim(owners[trial], sites[write], reach, write):
                trials[trial, sites[write]], tried[write] = values[write], True
                break


@kernel
def credit(
    frames: Cells,
    plain: Cells,
    counted: np.uint8,
    region: Mask,
    owners: NDArray[np.int32],
    gained: NDArray[np.int8],
    totals: Integers,
) -> None:
    """Add to (writes, times) `totals` what the cells that each owns count for more than `plain`."""
    times, trials, samples, size = frames.shape
    for time in range(times):
        for trial in range(trials):
            gained[:] = 0
            for sample in range(samples):
                after, before = frames[time, trial, sample], plain[time, sample]
                for site in range(size):
                    gain = np.int8(after[site] == counted) - np.int8(before[site] == counted)
                    gained[site] += gain * region[site]
            for site in range(size):
                # Where cells update in turn, a change can travel beyond every reach.
                if gained[site] and owners[trial, site] >= 0:
                    totals[owners[trial, site], time] += gained[site]


@kernel
def accept(
    sites: Integers,
    values: Integers,
    changes: Floats,
    lacking: Floats,
    radius: int,
    owners: NDArray[np.int32],
    cells: Cells,
    writes: Integers,
) -> int:
    """Make in turn the writes that lessen the squares of what is `lacking`, and return how many.

    Each was tried alone, so no two may be read by one cell.
    """
    made = 0
    for write in range(len(sites)):
        site, gain = sites[write], 0.0
        for time in range(len(lacking)):
            gain += changes[write, time] * (2 * lacking[time] - changes[write, time])
        if made < len(writes) and gain > 0 and _claim(owners, site, radius, write):
            for time in range(len(lacking)):
                lacking[time] -= changes[write, time]
            writes[made, 0], writes[made, 1] = divmod(site, owners.shape[1])
            cells[site] = writes[made, 2] = values[write]
            made += 1
    return made


@inline
def _claim(owners: NDArray[np.int32], site: int, reach: int, owner: int) -> bool:
    """Give `owner` the box within `reach` of a site, unless part of it is taken.

    All boxes have one size, so two overlap only if one holds a corner of the other.
    """
    height, width = owners.shape
    rows, columns = min(2 * reach + 1, height), min(2 * reach + 1, width)
    top, left = (site // width - reach) % height, (site % width - reach) % width
    for y in (top, top + rows - 1):
        for x in (left, left + columns - 1):
            if owners[_wrapped(y, height), _wrapped(x, width)] >= 0:
                return False
    for y in range(top, top + rows):
        for x in range(left, left + columns):
            owners[_wrapped(y, height), _wrapped(x, width)] = owner
    return True


@inline
def _wrapped(line: int, side: int) -> int:
    return line - side * (line >= side)
