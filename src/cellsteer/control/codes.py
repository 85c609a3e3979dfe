"""Small lattices as codes: their cells in reading order, the first most significant."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats
from cellsteer.control.world import World
from cellsteer.simulation.runs import stepped

Codes: TypeAlias = NDArray[np.int64]


def successor_codes(world: World, threads: int | None, *, mirrors: bool) -> Codes:
    """Return each lattice's successor. One lattice stands for all that are symmetric to it."""
    size = math.prod(world.shape)
    octets = np.arange(2**size, dtype=">u4").view(np.uint8).reshape(-1, 4)
    lattices = np.unpackbits(octets, axis=1)[:, -size:].reshape(-1, *world.shape)
    after = stepped(world.rule, lattices, 1, boundary=world.boundary, threads=threads)
    successors, least = codes_of(after), np.arange(2**size)
    bits = cell_bits(size).reshape(world.shape)
    if world.boundary == "periodic":
        for shift in np.ndindex(world.shape):
            np.minimum(least, _images(np.roll(bits, shift, axis=(0, 1))), out=least)
    for axes in (0, 1, (0, 1)) if mirrors else ():
        mirrored = _images(np.flip(bits, axes))
        if np.array_equal(successors[mirrored], mirrored[successors]):
            least = np.minimum(least, least[mirrored])
    return least[successors]


def _images(bits: Codes) -> Codes:
    """Return the code that each lattice gets when its cells are given these bits."""
    codes = np.zeros(1, np.int64)
    for bit in bits.ravel()[::-1]:
        codes = np.concatenate([codes, codes | bit])
    return codes


def cell_bits(size: int) -> Codes:
    """Return the bit of each cell, in reading order."""
    return 1 << np.arange(size, dtype=np.int64)[::-1]


def codes_of(lattices: Cells) -> Codes:
    cells = lattices.reshape(*lattices.shape[:-2], -1)
    return np.asarray(np.einsum("...i,i", cells, cell_bits(cells.shape[-1])))


def densities_by_code(world: World) -> Floats:
    size = math.prod(world.shape)
    return np.asarray(np.bitwise_count(np.arange(2**size)) / size)
