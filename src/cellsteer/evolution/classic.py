"""The genetic algorithm of Mitchell, Crutchfield and Das, on strings of genes, for many runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells, Floats
from cellsteer.base.streams import BREEDING, FOUNDING, SELECTION, TRAINING, Keys, origins, uniforms
from cellsteer.evolution.genes import random_genomes


class Populations(NamedTuple):
    """Every run after some generations. Once there has been one, the fittest come first."""

    generation: int
    genomes: Cells  # (runs, population or elites, genes)
    fitness: Floats  # (runs,), of the fittest.


@dataclass(frozen=True)
class Classic:
    """Each generation scores a population on new trials, keeps the elites, and breeds the rest."""

    fitness: Callable[[Cells, Keys], Floats]
    """Scores (runs, population, genes) genomes, each run on the trials of its own stream."""
    genes: int
    keys: Keys
    """One for each run."""
    population: int
    elites: int
    mutations: int
    states: int = 2
    founders: Cells | None = None
    """Genomes for the first population. The rest of it are their children."""

    def begin(self) -> Populations:
        if self.founders is None:
            draws = uniforms(self.keys, FOUNDING, 0, (self.population, 1 + self.genes))
            genomes = random_genomes(draws, self.states)
        else:
            elites = np.resize(self.founders, (self.elites, self.genes))
            genomes = np.tile(elites, (len(self.keys), 1, 1))
            genomes = np.concatenate([genomes, self._children(genomes, 0)], axis=1)
        return Populations(0, genomes, np.full(len(self.keys), np.nan))

    def breed(self, state: Populations) -> Populations:
        generation, genomes, _ = state
        if generation:
            genomes = np.concatenate([genomes, self._children(genomes, generation)], axis=1)
        fitness = self.fitness(genomes, origins(self.keys, TRAINING, generation))
        tie_breaks = uniforms(self.keys, SELECTION, generation, (self.population,))
        ranking = np.lexsort((tie_breaks, -fitness))[:, : self.elites]
        runs = np.arange(len(genomes))[:, None]
        return Populations(generation + 1, genomes[runs, ranking], fitness.max(axis=1))

    def winners(self, state: Populations) -> tuple[Cells, Floats]:
        """Return each run's fittest genome, and its fitness."""
        return state.genomes[:, 0], state.fitness

    def _children(self, elites: Cells, generation: int) -> Cells:
        """Cross pairs of elites at one point, and change `mutations` genes of each child."""
        count, runs = self.population - self.elites, np.arange(len(elites))[:, None]
        draws = uniforms(self.keys, BREEDING, generation, (3 + self.mutations, count)).swapaxes(
            0, 1
        )
        mothers, fathers = (elites[runs, (picks * self.elites).astype(int)] for picks in draws[:2])
        cuts = 1 + (draws[2] * (self.genes - 1)).astype(int)
        children: Cells = mothers ^ (mothers ^ fathers) * (np.arange(self.genes) >= cuts[..., None])
        steps, rows = np.zeros_like(children), np.arange(count)
        # Floyd's way to sample without replacement.
        for top, picks in zip(
            range(self.genes - self.mutations, self.genes), draws[3:], strict=True
        ):
            fraction, whole = np.modf(picks * (top + 1))
            spots = whole.astype(int)
            spots[steps[runs, rows, spots] > 0] = top
            steps[runs, rows, spots] = 1 + fraction * (self.states - 1)
        children += steps
        np.minimum(children, children - np.uint8(self.states), out=children)  # A fast remainder.
        return children
