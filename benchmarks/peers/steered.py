"""A strategy's agents in an epidemic and on a ring, as a researcher would write them in Numba."""

import numpy as np
from numpy.random import Generator

from benchmarks.harness import Cells
from benchmarks.peers.loops import Probabilities, compiled
from benchmarks.peers.many_states import fraction, pad

_RECOVERED = 2


@compiled
def epidemic(
    start: Cells, strategy: Probabilities, agents: int, steps: int, rng: Generator
) -> Cells:
    """On a square, count the infected, and write recovered with P(m), else susceptible."""
    cells, side, state = start.copy(), len(start), np.uint64(0)
    padded, chances = np.empty((side + 2, side + 2), np.uint8), np.empty((3, 5), np.uint64)
    chances[0], chances[1], chances[2] = (
        (1 - 0.7 ** np.arange(5)) * 2**53,
        0.2 * 2**53,
        0.05 * 2**53,
    )
    for _ in range(steps):
        for _ in range(agents):
            y, x, m = int(rng.random() * side), int(rng.random() * side), 0
            for row in (y - 1, y, y + 1 - side):
                for column in (x - 1, x, x + 1 - side):
                    m += cells[row, column] == 1
            cells[y, x] = _RECOVERED * (rng.random() < strategy[m])
        pad(cells, padded)
        for y in range(side):
            north, here, south, out = padded[y], padded[y + 1], padded[y + 2], cells[y]
            for x in range(side):
                state += np.uint64(0x9E3779B97F4A7C15)
                near = (
                    (north[x + 1] == 1) + (south[x + 1] == 1) + (here[x] == 1) + (here[x + 2] == 1)
                )
                after = here[x + 1] + (fraction(state) < chances[here[x + 1], np.uint8(near)])
                out[x] = after * (after < 3)
    return cells


@compiled
def ring(
    table: Cells, start: Cells, strategy: Probabilities, agents: int, steps: int, rng: Generator
) -> Cells:
    cells, size = start.copy(), len(start)
    padded = np.empty(size + 2, np.uint8)
    for _ in range(steps):
        for _ in range(agents):
            x, m = int(rng.random() * size), 0
            for near in range(x - 4, x + 5):
                m += cells[near if near < size else near - size]
            cells[x] = rng.random() < strategy[m]
        for x in range(size):
            padded[x + 1] = cells[x]
        padded[0], padded[size + 1] = cells[size - 1], cells[0]
        for x in range(size):
            cells[x] = table[np.uint8(4 * padded[x] + 2 * padded[x + 1] + padded[x + 2])]
    return cells
