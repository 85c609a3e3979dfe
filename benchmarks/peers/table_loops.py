"""Tables of 512 entries as a researcher would run them: a window slides, and noise is a coin."""

import numpy as np
from numpy.random import Generator

from benchmarks.harness import Cells
from benchmarks.peers.loops import compiled, inlined

RADIUS = 4


@inlined
def _add_noise(cells: Cells, noise: float, rng: Generator) -> None:
    for x in range(len(cells) if noise else 0):
        cells[x] ^= rng.random() < noise


@compiled
def rings(table: Cells, starts: Cells, steps: int, noise: float, rng: Generator) -> Cells:
    last, size = starts.copy(), starts.shape[1]
    padded = np.empty(size + 2 * RADIUS, np.uint8)
    entering = padded[2 * RADIUS :]
    for ring in last:
        for _ in range(steps):
            for x in range(size):
                padded[RADIUS + x] = ring[x]
            for x in range(RADIUS):
                padded[x], padded[size + RADIUS + x] = ring[size - RADIUS + x], ring[x]
            window = 0
            for x in range(2 * RADIUS):
                window = 2 * window + padded[x]
            for x in range(size):
                window = 2 * window + entering[x]
                ring[x] = table[window & 511]
            _add_noise(ring, noise, rng)
    return last


@compiled
def lattices(table: Cells, starts: Cells, steps: int, noise: float, rng: Generator) -> Cells:
    last, (_, height, width) = starts.copy(), starts.shape
    padded = np.empty((height, width + 2), np.uint8)
    for cells in last:
        for _ in range(steps):
            for y in range(height):
                row, wrapped = cells[y], padded[y]
                for x in range(width):
                    wrapped[x + 1] = row[x]
                wrapped[0], wrapped[width + 1] = row[width - 1], row[0]
            for y in range(height):
                above, level, below = padded[y - 1], padded[y], padded[(y + 1) % height]
                row, code = cells[y], 0
                for x in range(2):
                    code = code << 1 | above[x] << 6 | level[x] << 3 | below[x]
                for x in range(width):
                    column = above[x + 2] << 6 | level[x + 2] << 3 | below[x + 2]
                    code = code << 1 & 0o666 | column
                    row[x] = table[code]
                _add_noise(row, noise, rng)
    return last
