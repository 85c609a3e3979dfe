"""Small periodic tiles that a rule keeps, found by trying them all."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats
from cellsteer.rules import Rule
from cellsteer.simulation.runs import random_cells, stepped

LARGEST_TILE = 16  # Cells.
_LONGEST_SIDE = 5
_TRIED_OF_A_KIND = 24  # Tiles of one shape and population whose fragility is measured.
_KEPT_OF_A_KIND = 2
_FIELD, _DAMAGE = 20, 4  # Sides: of the field that is damaged, and of the noise put into it.
_DAMAGES, _SPREADING = 4, 16  # Trials, and the steps of each.


@dataclass(frozen=True, eq=False)
class Tile:
    cells: Cells
    fragility: float
    """The share of a field of this tile that is wrong some steps after a little damage."""

    @property
    def density(self) -> float:
        return float(self.cells.mean())


@lru_cache(maxsize=64)
def still_tiles(rule: Rule) -> tuple[Tile, ...]:
    """Return the sturdiest tiles of each shape and population, the least fragile first."""
    tiles = []
    for shape in product(range(1, _LONGEST_SIDE + 1), repeat=2):
        if shape[0] * shape[1] <= LARGEST_TILE and len(found := _kept(rule, *shape)):
            populations = found.sum(axis=(1, 2))
            for population in np.unique(populations):
                kind = found[populations == population]
                kind = kind[:: -(-len(kind) // _TRIED_OF_A_KIND)]
                fragility = _fragility(rule, kind)
                sturdiest = np.argsort(fragility, kind="stable")[:_KEPT_OF_A_KIND]
                tiles += [Tile(kind[index], float(fragility[index])) for index in sturdiest]
    return tuple(sorted(tiles, key=lambda tile: (tile.fragility, tile.cells.size)))


def _kept(rule: Rule, height: int, width: int) -> Cells:
    """Return one of each still torus of this shape, but no shifts or repeats of another."""
    powers = 1 << np.arange(height * width)
    numbers = np.arange(2 ** (height * width), dtype="<u2")
    sites = np.arange(height * width).reshape(height, width)
    for shift in list(np.ndindex(height, width))[1:]:
        moved = powers[np.roll(sites, shift, (0, 1)).ravel()].astype(np.float32)
        numbers = numbers[numbers < _bits(numbers, height * width) @ moved]
    tori = _bits(numbers, height * width).reshape(-1, height, width)
    kept: Cells = tori[(stepped(rule, tori, 1) == tori).all(axis=(1, 2))]
    return kept


def _bits(numbers: NDArray[np.uint16], count: int) -> Cells:
    return np.unpackbits(numbers.view(np.uint8).reshape(-1, 2), 1, count, "little")


def _fragility(rule: Rule, tiles: Cells) -> Floats:
    repeats = [-(-_FIELD // side) for side in tiles.shape[1:]]
    fields = np.tile(tiles[:, None], (1, _DAMAGES, *repeats))
    damaged = fields.copy()
    damaged[..., :_DAMAGE, :_DAMAGE] = random_cells((_DAMAGE, _DAMAGE), replicas=_DAMAGES, rng=0)
    wrong = stepped(rule, damaged, _SPREADING) != fields
    return np.asarray(wrong.mean(axis=(1, 2, 3)))
