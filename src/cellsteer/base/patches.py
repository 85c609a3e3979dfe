"""What the planning kernels know of a terrain."""

from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells

GROUND, WALL, ROCK, PIT = range(4)


class Prices(NamedTuple):
    reward: float
    discount: float
    rock: float
    pit: float
    forever: float  # The worth of never arriving anywhere.


def with_rim(kinds: Cells) -> Cells:
    """Surround a map with walls, so that a move is an offset and needs no check of bounds."""
    rimmed = np.full((len(kinds) + 2, kinds.shape[1] + 2), WALL, np.uint8)
    rimmed[1:-1, 1:-1] = kinds
    return rimmed
