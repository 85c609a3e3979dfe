"""What the genomes of a search are made of: genes of a few states, some of them tied to others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells, Floats, Integers, Mask
from cellsteer.evolution.stages import Stage


class Tie(NamedTuple):
    """Gene i copies gene `sources[i]`, with 0 and 1 (and 2 and 3) exchanged where `swaps[i]`."""

    sources: Integers
    swaps: Cells
    least: Cells
    """The lowest state of each gene. One that is its own exchanged copy must be 2."""

    @classmethod
    def none(cls, count: int) -> "Tie":
        return cls(np.arange(count), *np.zeros((2, count), np.uint8))


@dataclass(frozen=True)
class Genes:
    ties: Sequence[Tie]
    states: int = 2
    narrow: "tuple[Genes, Integers] | None" = None
    """Fewer genes for the narrow stages, with as many ties, and the one that each gene copies."""

    @classmethod
    def bits(cls, count: int) -> "Genes":
        return cls([Tie.none(count)])

    @property
    def count(self) -> int:
        return len(self.ties[0].sources)

    def at(self, stage: Stage) -> "Genes":
        return self.narrow[0] if self.narrow and stage.narrow else self

    def widened(self, genomes: Cells) -> Cells:
        return genomes.take(self.narrow[1], axis=-1) if self.narrow else genomes

    def tied(self, genomes: Cells, ties: Integers) -> Cells:
        """Make each of (islands, count, genes) genomes keep the tie of its island, in place."""
        for number in np.unique(ties):
            tie, islands = self.ties[number], ties == number
            copies = genomes[islands].take(tie.sources, axis=-1) ^ tie.swaps
            genomes[islands] = (
                copies if self.states % 2 == 0 else copies.clip(tie.least, self.states - 1)
            )
        return genomes

    def mutate(self, genomes: Cells, ties: Integers, draws: Floats, made: Mask) -> None:
        """Where a mutation is `made`, let a uniform draw pick a gene and another state for it."""
        fraction, spots = np.modf(draws * self.count)
        places = (
            *np.indices(draws.shape, sparse=True),
            self._sources[ties[:, None], spots.astype(int)],
        )
        steps = made * (1 + fraction * (self.states - 1)).astype(np.uint8)
        genomes[places] = (genomes[places] + steps) % self.states

    def repeats(self, genomes: Cells) -> Mask:
        """Mark each of (islands, count, genes) genomes that an earlier one of its island equals."""
        packed = np.ascontiguousarray(
            np.packbits(genomes, axis=-1) if self.states == 2 else genomes
        )
        names = packed.view(f"S{packed.shape[-1]}")[..., 0]
        order, rows = np.argsort(names, axis=1, kind="stable"), np.arange(len(names))[:, None]
        repeats = np.zeros(names.shape, bool)
        repeats[rows, order[:, 1:]] = names[rows, order[:, 1:]] == names[rows, order[:, :-1]]
        return repeats

    @cached_property
    def _sources(self) -> Integers:
        return np.array([tie.sources for tie in self.ties])


def random_genomes(draws: Floats, states: int) -> Cells:
    """Turn (..., 1 + genes) uniform draws into genomes whose share of zeros is uniform too."""
    shares, draws = draws[..., :1], draws[..., 1:]
    genomes: Cells = (draws < shares).view(np.uint8)
    if states > 2:
        genomes *= (1 + np.minimum(draws, shares) / shares * (states - 1)).astype(np.uint8)
    return genomes
