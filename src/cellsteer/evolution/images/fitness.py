"""A genome's fitness: Cohen's kappa between its rule's pixels and the wanted ones.

By the share of right pixels, a blank picture would beat any thin line that is a pixel out.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats, Integers, Mask
from cellsteer.evolution.images.layers import mirrored
from cellsteer.evolution.images.measures import DISTANCES, kappa, kappas_by_threshold
from cellsteer.evolution.images.pictures import WHITE, Example, Shades
from cellsteer.evolution.images.symmetry import BITS, GENES, SYMMETRIC, UNCHANGING
from cellsteer.evolution.islands import TrialSet
from cellsteer.rules import Rule
from cellsteer.rules.tables import PLANE_SIZE
from cellsteer.simulation.runs import stepped

MOST_TILES = 1024

_TILE = 32
_SAMPLED = 1 << 14  # Pixels in a sample.
_PIXELS_A_BAND = 1 << 16
# Less than one pixel of any training set, so it only settles ties: a neighbourhood about which
# the examples say nothing keeps its pixel.
_COST_OF_A_CHANGE = 1e-14


class LayerFitness:
    """The exact fitness of all layers after one step, from a count of their neighbourhoods."""

    def __init__(self, examples: Sequence[Example]) -> None:
        counts = sum(map(_count_codes, examples), np.zeros(2 * PLANE_SIZE))
        self._black, self._white = (
            np.bincount(SYMMETRIC.labels, half / counts.sum(), GENES)
            for half in np.split(counts, 2)
        )
        self._wanted_white = counts[PLANE_SIZE:].sum() / counts.sum()

    def __call__(self, genomes: Cells, trials: TrialSet) -> Floats:
        wrong = np.where(genomes, self._black, self._white).sum(axis=1)
        white = (genomes * (self._black + self._white)).sum(axis=1)
        return kappa(wrong, white, self._wanted_white) - _changes(genomes)


class ThresholdFitness:
    """The fitness after one step and the best threshold, on random pixels of each wanted colour.

    A pixel's shade is the sum of the genes, each weighted by the layers in which it is read there.
    """

    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        rng, self._samples = np.random.default_rng(seed), []
        for white in (False, True):
            masks = [(wanted > WHITE // 2) == white for _, wanted in examples]
            count = max(1, sum(map(np.count_nonzero, masks)))
            reads, wanted = _sample(examples, masks, rng)
            self._samples.append((reads, count / max(1, len(wanted))))

    def __call__(self, genomes: Cells, trials: TrialSet) -> Floats:
        blacks, whites = (
            [
                weight * np.bincount(row, minlength=WHITE + 1)
                for row in (genomes @ reads).astype(int)
            ]
            for reads, weight in self._samples
        )
        best: Floats = np.max(list(map(kappas_by_threshold, blacks, whites)), axis=1)
        return best - _changes(genomes)


class ShadeFitness:
    """The fitness of the shades after one step, on random pixels.

    The layers of a slope are not those of the wanted shade, though they may add up to it.
    """

    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        masks = [np.ones(wanted.shape, np.bool_) for _, wanted in examples]
        self._reads, self._wanted = _sample(examples, masks, np.random.default_rng(seed))
        self._by_chance = DISTANCES @ np.bincount(self._wanted, minlength=WHITE + 1)

    def __call__(self, genomes: Cells, trials: TrialSet) -> Floats:
        shades = (genomes @ self._reads).astype(np.int16)
        errors = np.abs(shades - self._wanted).sum(axis=1)
        by_chance = self._by_chance[shades].mean(axis=1)
        kappas: Floats = 1 - errors / np.maximum(by_chance, 1)
        return kappas - _changes(genomes)


class TileFitness:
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
        self._wanted_white = float(np.count_nonzero(self._wanted) / self._pixels)

    def __call__(self, genomes: Cells, trials: TrialSet) -> Floats:
        # One row of tiles is too little work to share among threads.
        finals = (stepped(rule_of(genome), self._given, self._steps) for genome in genomes)
        judged = (final & self._judged for final in finals)
        counts = [
            (np.count_nonzero(each ^ self._wanted), np.count_nonzero(each)) for each in judged
        ]
        wrong, white = np.divide(counts, self._pixels).T
        return kappa(wrong, white, self._wanted_white) - _changes(genomes)


def rule_of(genome: Cells) -> Rule:
    return Rule(SYMMETRIC.expand(genome))


def _changes(genomes: Cells) -> Floats:
    costs: Floats = _COST_OF_A_CHANGE * np.count_nonzero(genomes != UNCHANGING, axis=1)
    return costs


def _sample(
    examples: Sequence[Example], masks: Sequence[Mask], rng: np.random.Generator
) -> tuple[NDArray[np.float32], Shades]:
    """Draw marked pixels. Return in how many layers each gene is read at each, and its goal."""
    share = _SAMPLED / max(1, sum(map(np.count_nonzero, masks)))
    drawn = [
        (example, mask & (rng.random(mask.shape, np.float32) < share))
        for example, mask in zip(examples, masks, strict=True)
    ]
    blocks = np.concatenate([_blocks(example.given)[mask] for example, mask in drawn])
    codes, layers = _codes(blocks.reshape(-1, 9), BITS.ravel())
    reads = np.zeros((GENES, len(blocks)), np.float32)  # Small whole numbers stay exact.
    np.add.at(reads, (SYMMETRIC.labels[codes], np.arange(len(blocks))[:, None]), layers)
    return reads, np.concatenate([example.wanted[mask] for example, mask in drawn])


def _count_codes(example: Example) -> Floats:
    """Count the codes of all 255 layers, with the wanted pixel as a tenth and highest bit."""
    blocks, bits = _blocks(example.given), np.append(BITS, PLANE_SIZE)
    rows = max(1, _PIXELS_A_BAND // blocks.shape[1])
    counts = np.zeros(2 * PLANE_SIZE)
    for top in range(0, len(blocks), rows):
        band = slice(top, top + rows)
        shades = np.column_stack([blocks[band].reshape(-1, 9), example.wanted[band].ravel()])
        codes, layers = _codes(shades, bits)
        counts += np.bincount(codes.ravel(), layers.ravel(), len(counts))
    return counts


def _blocks(shades: Shades) -> Shades:
    return sliding_window_view(mirrored(shades, 1), (3, 3))


def _codes(shades: Shades, bits: Integers) -> tuple[Integers, Shades]:
    """Return the codes that each row of shades takes in the 255 layers, and in how many each.

    As the level falls, the bits come on in the order of their shades.
    """
    order = np.argsort(shades, axis=1)[:, ::-1]
    falling = np.take_along_axis(shades, order, axis=1)
    layers = -np.diff(falling, axis=1, prepend=np.uint8(WHITE), append=np.uint8(0))
    return np.pad(bits[order].cumsum(axis=1), ((0, 0), (1, 0))), layers


def _tiles(example: Example, margin: int) -> Iterator[Example]:
    """Cut an example into tiles. The given ones have a margin, which their neighbours may spoil."""
    padded, side = mirrored(example.given, margin), _TILE + 2 * margin
    for top, left in product(*(range(0, length, _TILE) for length in example.given.shape)):
        yield Example(
            padded[top:, left:][:side, :side], example.wanted[top:, left:][:_TILE, :_TILE]
        )
