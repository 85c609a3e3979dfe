"""A genome's fitness: the share of pixels that its rule gets right, over all layers."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cellsteer.checks import Cells, Floats
from cellsteer.evolution.images.layers import mirrored
from cellsteer.evolution.images.pictures import WHITE, Shades
from cellsteer.evolution.images.symmetry import BITS, GENES, SYMMETRIC, UNCHANGING
from cellsteer.evolution.islands import Trials
from cellsteer.rules import Rule
from cellsteer.rules.tables import PLANE_SIZE
from cellsteer.simulation import stepped

MOST_TILES = 1024

_TILE = 32
_PIXELS_A_BAND = 1 << 16
# Less than one pixel of any training set, so it only settles ties: a neighbourhood about which
# the examples say nothing keeps its pixel.
_COST_OF_A_CHANGE = 1e-14


class Example(NamedTuple):
    given: Shades
    wanted: Shades


class Census:
    """The exact fitness after one step, from a count of each neighbourhood and its wanted pixel."""

    def __init__(self, examples: Sequence[Example]) -> None:
        counts = sum(map(_count_codes, examples), np.zeros(2 * PLANE_SIZE))
        self._black, self._white = (
            np.bincount(SYMMETRIC.labels, half / counts.sum(), GENES)
            for half in np.split(counts, 2)
        )

    def __call__(self, genomes: Cells, trials: Trials) -> Floats:
        right: Floats = np.where(genomes, self._white, self._black).sum(axis=1)
        return right - _changes(genomes)


class Mosaic:
    """The fitness after several steps, on tiles of random layers laid side by side.

    Tiles differ far more than good rules do, so every genome meets the same ones.
    """

    def __init__(self, examples: Sequence[Example], steps: int, seed: int) -> None:
        tiles = [tile for example in examples for tile in _tiles(example, steps)]
        two_tone = not any((shades % WHITE).any() for example in examples for shades in example)
        layers = len(tiles) * (1 if two_tone else WHITE)
        chosen = np.random.default_rng(seed).choice(layers, min(MOST_TILES, layers), replace=False)
        self._steps = steps
        self._given, self._wanted, self._judged = planes = np.zeros(
            (3, _TILE + 2 * steps, len(chosen) * (_TILE + 2 * steps)), np.uint8
        )
        for place, layer in zip(np.split(planes, len(chosen), axis=2), chosen, strict=True):
            below, index = divmod(layer, len(tiles))
            given, wanted = tiles[index]
            height, width = given.shape
            place[0, :height, :width] = given > below
            inside = np.s_[steps : height - steps, steps : width - steps]
            place[1][inside], place[2][inside] = wanted > below, 1
        self._pixels = np.count_nonzero(self._judged)

    def __call__(self, genomes: Cells, trials: Trials) -> Floats:
        # One mosaic is too little work to share among threads.
        finals = (stepped(rule_of(genome), self._given, self._steps) for genome in genomes)
        wrong = [np.count_nonzero((final ^ self._wanted) & self._judged) for final in finals]
        right: Floats = 1 - np.divide(wrong, self._pixels)
        return right - _changes(genomes)


def rule_of(genome: Cells) -> Rule:
    return Rule(SYMMETRIC.expand(genome))


def _changes(genomes: Cells) -> Floats:
    costs: Floats = _COST_OF_A_CHANGE * np.count_nonzero(genomes != UNCHANGING, axis=1)
    return costs


def _count_codes(example: Example) -> Floats:
    """Count the codes of all 255 layers, with the wanted pixel as a tenth and highest bit.

    As the level falls, a pixel's ten bits come on in the order of their shades, so sorting them
    gives each code that it takes and for how many levels.
    """
    blocks = sliding_window_view(mirrored(example.given, 1), (3, 3))
    bits = np.append(BITS, PLANE_SIZE)
    rows = max(1, _PIXELS_A_BAND // blocks.shape[1])
    counts = np.zeros(2 * PLANE_SIZE)
    for top in range(0, len(blocks), rows):
        band = slice(top, top + rows)
        shades = np.column_stack([blocks[band].reshape(-1, 9), example.wanted[band].ravel()])
        order = np.argsort(shades, axis=1)[:, ::-1]
        falling = np.take_along_axis(shades, order, axis=1)
        levels = -np.diff(falling, axis=1, append=0)
        counts += np.bincount(bits[order].cumsum(axis=1).ravel(), levels.ravel(), len(counts))
        counts[0] += (WHITE - falling[:, 0]).sum()
    return counts


def _tiles(example: Example, margin: int) -> Iterator[Example]:
    """Cut an example into tiles. The given ones have a margin, which their neighbours may spoil."""
    padded, side = mirrored(example.given, margin), _TILE + 2 * margin
    for top, left in product(*(range(0, length, _TILE) for length in example.given.shape)):
        yield Example(
            padded[top:, left:][:side, :side], example.wanted[top:, left:][:_TILE, :_TILE]
        )
