"""Tables of 512 entries as a researcher would run them: a lookup and a coin for each cell."""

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
    """Flat arrays and unsigned indices spare the checks that would halve its speed."""
    last, (count, height, width) = starts.copy(), starts.shape
    pitch, at = width + 2, np.uint64
    padded = np.empty((height + 2) * pitch, np.uint8)
    columns = np.empty(height * pitch, np.uint8)
    for cells in last.reshape(count, -1):
        for _ in range(steps):
            for y in range(height):
                row, into = y * width, (y + 1) * pitch
                for x in range(width):
                    padded[at(into + 1 + x)] = cells[at(row + x)]
                padded[at(into)] = cells[at(row + width - 1)]
                padded[at(into + width + 1)] = cells[at(row)]
            for x in range(pitch):
                padded[x] = padded[at(height * pitch + x)]
                padded[at((height + 1) * pitch + x)] = padded[at(pitch + x)]
            for x in range(height * pitch):
                columns[x] = padded[x] << 6 | padded[at(x + pitch)] << 3 | padded[at(x + 2 * pitch)]
            for y in range(height):
                for x in range(width):
                    west = y * pitch + x
                    code = (
                        columns[at(west)] << 2 | columns[at(west + 1)] << 1 | columns[at(west + 2)]
                    )
                    cells[at(y * width + x)] = table[code]
            _add_noise(cells, noise, rng)
    return last
