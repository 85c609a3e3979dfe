"""Rules of many states and with chances, as a researcher would write them, on a torus."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Cells
from benchmarks.peers.loops import compiled, inlined

EMPTY, TREE, FIRE = range(3)


@inlined
def pad(cells: Cells, padded: Cells) -> None:
    height, width = cells.shape
    for y in range(height + 2):
        source, target = cells[(y - 1) % height], padded[y]
        for x in range(width):
            target[x + 1] = source[x]
        target[0], target[width + 1] = source[width - 1], source[0]


@inlined
def fraction(state: np.uint64) -> np.uint64:
    """Return 53 bits of SplitMix64, which a compiler can vectorise where a Generator's cannot."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    return (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB) >> np.uint64(11)


def _loop(next_state: Callable[..., int]) -> Callable[..., Cells]:
    """Compile a loop around `next_state(north, here, south, x, luck, data)`."""
    next_state = inlined(next_state)

    @compiled
    def run(start: Cells, data: object, steps: int) -> Cells:
        cells, state = start.copy(), np.uint64(0)
        padded = np.empty((start.shape[0] + 2, start.shape[1] + 2), np.uint8)
        for _ in range(steps):
            pad(cells, padded)
            for y in range(len(cells)):
                north, here, south, out = padded[y], padded[y + 1], padded[y + 2], cells[y]
                for x in range(len(out)):
                    state += np.uint64(0x9E3779B97F4A7C15)
                    out[x] = next_state(north, here, south, x, fraction(state), data)
        return cells

    return run


def limits(*chances: float) -> tuple[np.uint64, ...]:
    return tuple(np.uint64(chance * 2**53) for chance in chances)


@_loop
def counting(north, here, south, x, luck, table):
    """By the cell, and its eight neighbours in state 1."""
    above = (north[x] == 1) + (north[x + 1] == 1) + (north[x + 2] == 1)
    below = (south[x] == 1) + (south[x + 1] == 1) + (south[x + 2] == 1)
    return table[here[x + 1], np.uint8(above + (here[x] == 1) + (here[x + 2] == 1) + below)]


@_loop
def eight_states(north, here, south, x, luck, table):
    """By north, west, the cell, east and south."""
    code = ((north[x + 1] * 8 + here[x]) * 8 + here[x + 1]) * 8 + here[x + 2]
    return table[np.uint32(code * 8 + south[x + 1])]


@_loop
def forest_fire(north, here, south, x, luck, data):
    growth, lightning = data
    beside = (north[x + 1] == FIRE) | (south[x + 1] == FIRE) | (here[x] == FIRE)
    lit = beside | (here[x + 2] == FIRE) | (luck < lightning)
    return (here[x + 1] == EMPTY) * (luck < growth) + (here[x + 1] == TREE) * (1 + lit)


@_loop
def sirs(north, here, south, x, luck, chances):
    """`chances` are by the cell and its infected neighbours."""
    infected = (north[x + 1] == 1) + (south[x + 1] == 1) + (here[x] == 1) + (here[x + 2] == 1)
    state = here[x + 1] + (luck < chances[here[x + 1], np.uint8(infected)])
    return state * (state < 3)


@_loop
def domany_kinzel(north, here, south, x, luck, data):
    """Each row is a ring of its own."""
    (p1, p2), beside = data, here[x] + here[x + 2]
    return (beside == 1) & (luck < p1) | (beside == 2) & (luck < p2)


@_loop
def toom(north, here, south, x, luck, data):
    return (north[x + 1] + here[x + 1] + here[x + 2] >= 2) ^ (luck < data[0])


def numpy_fire(start: Cells, growth: float, lightning: float, steps: int) -> Cells:
    cells, rng = start, np.random.default_rng(0)
    for _ in range(steps):
        burning, luck = cells == FIRE, rng.random(cells.shape, np.float32)
        lit: NDArray[np.bool_] = luck < lightning
        for shift, axis in (1, 0), (-1, 0), (1, 1), (-1, 1):
            lit |= np.roll(burning, shift, axis)
        trees = (cells == TREE).view(np.uint8)
        cells = ((cells == EMPTY) & (luck < growth)) + trees + (trees & lit)
    return cells
