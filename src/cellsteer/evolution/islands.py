"""The island search, on bit strings, for a fitness that may be noisy and dear.

Many small populations start from random genomes and never mix, so that each can find a hill of its
own. Stage by stage the worse islands are dropped, and the rest meet harder trials in larger
numbers. Children race: all get a few trials, and only the promising get more. After the last stage
the search starts over, and keeps its champion.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats
from cellsteer.base.streams import (
    BREEDING,
    FOUNDING,
    TRAINING,
    draw,
    origins,
    replica_keys,
    uniforms,
)

_CROSSOVER_CHANCE = 0.4
_MOST_FLIPS = 3
_CHAMPION_EVERY = 8  # Generations.
_CHAMPION_RIVALS = 4
_CHAMPION_TRIALS = 4  # Times those of a stage's longest heat.


class TrialSet(NamedTuple):
    """What a fitness is asked to try genomes on."""

    count: int  # type: ignore[assignment]
    difficulty: float  # From 0 to 1, which is the real problem.
    key: np.uint64  # For the trials' random streams.


Fitness: TypeAlias = Callable[[Cells, TrialSet], Floats]


class Stage(NamedTuple):
    islands: int
    parents: int
    children: int
    generations: int
    race: tuple[int, ...] = (64, 192)
    """The trials in each heat. The field shrinks from all the children to the parents' number."""
    difficulty: float = 1.0


class Archipelago(NamedTuple):
    """The islands after some generations; on each, the fittest come first."""

    generation: int
    genomes: Cells  # (islands, parents, bits)
    totals: Floats  # (islands, parents): the sum of scores in this stage.
    trials: Floats  # (islands, parents): their number.
    tied: NDArray[np.bool_]  # (islands,)
    champion: Cells
    champion_fitness: float


class Symmetry(NamedTuple):
    """A symmetry: bit i equals bit `sources[i]`, flipped where `flips[i]`."""

    sources: NDArray[np.intp]
    flips: Cells


@dataclass(frozen=True)
class Islands:
    fitness: Fitness
    """Returns the mean score of each of (count, bits) genomes. Higher is better."""
    bits: int
    stages: Sequence[Stage]
    seed: int
    tie: Symmetry | None = None
    """If given, most islands search only the genomes with this symmetry."""
    tied_share: float = 0.875

    def begin(self) -> Archipelago:
        return self._founded(0, np.zeros(self.bits, np.uint8), -np.inf)

    def breed(self, state: Archipelago) -> Archipelago:
        number, age = self._stage_at(state.generation)
        stage = self.stages[number]
        if age == 0 and number:
            state = self._promoted(state, stage)
        elif age == 0 and state.generation:
            state = self._founded(state.generation, state.champion, state.champion_fitness)
        state = self._selected(state, self._children(state, stage), stage)
        if age % _CHAMPION_EVERY == 0 or age == stage.generations - 1:
            state = self._challenged(state, stage)
        return state._replace(generation=state.generation + 1)

    def winners(self, state: Archipelago) -> tuple[Cells, Floats]:
        """Return the champion as the winner of the only run."""
        return state.champion[None], np.array([state.champion_fitness])

    def _stage_at(self, generation: int) -> tuple[int, int]:
        """Return the number of a generation's stage, and how many of that stage's came before."""
        starts = np.cumsum([0, *(stage.generations for stage in self.stages)])
        ages = generation % starts[-1] - starts
        number = np.count_nonzero(ages >= 0) - 1
        return int(number), int(ages[number])

    def _founded(self, generation: int, champion: Cells, fitness: float) -> Archipelago:
        islands, parents, *_ = self.stages[0]
        draws = self._uniforms(FOUNDING, generation, (islands, parents, 1 + self.bits))
        tied = np.arange(islands) < self.tied_share * islands * (self.tie is not None)
        genomes = self._symmetric((draws[..., 1:] < draws[..., :1]).view(np.uint8), tied)
        none = np.zeros((islands, parents))
        return Archipelago(generation, genomes, none, none, tied, champion, fitness)

    def _promoted(self, state: Archipelago, stage: Stage) -> Archipelago:
        """Keep the islands whose leaders do best on the new stage's trials."""
        leaders = self._try(state.genomes[:, :2], state, -1, 4 * sum(stage.race), stage.difficulty)
        kept = np.argsort(-leaders.max(axis=1), kind="stable")[: stage.islands]
        genomes = state.genomes[kept, : stage.parents]
        none = np.zeros(genomes.shape[:2])
        return state._replace(genomes=genomes, totals=none, trials=none, tied=state.tied[kept])

    def _children(self, state: Archipelago, stage: Stage) -> Cells:
        islands, parents, bits = state.genomes.shape
        shape, rows = (islands, stage.children), np.arange(islands)[:, None]
        draws = self._uniforms(BREEDING, state.generation, (5 + _MOST_FLIPS, *shape))
        first, second, crossing, flips, mask_keys, *spots = draws
        mothers, fathers = (state.genomes[rows, (d * parents).astype(int)] for d in (first, second))
        masks = _random_bits((mask_keys * 2**53).astype(np.uint64), bits)
        children = mothers ^ (mothers ^ fathers) & masks & (crossing < _CROSSOVER_CHANCE)[..., None]
        for flip, spot in enumerate(spots):
            places = (spot * bits).astype(int)
            if self.tie is not None:
                places = np.where(state.tied[:, None], self.tie.sources[places], places)
            children[rows, np.arange(stage.children), places] ^= flips * _MOST_FLIPS >= flip
        return self._symmetric(children, state.tied)

    def _selected(self, state: Archipelago, children: Cells, stage: Stage) -> Archipelago:
        """Race the children, let the parents join the last heat, and keep the best of both."""
        rows = np.arange(len(children))[:, None]
        repeats = _repeats(np.concatenate([state.genomes, children], axis=1))
        totals = np.where(repeats[:, -stage.children :], -np.inf, 0.0)
        field = np.geomspace(stage.children, stage.parents, len(stage.race)).round().astype(int)
        for heat, count in enumerate(stage.race[:-1]):
            totals += count * self._try(children, state, heat, count, stage.difficulty, totals)
            ahead = np.argsort(-totals, axis=1, kind="stable")[:, : field[heat + 1]]
            children, totals = children[rows, ahead], totals[rows, ahead]
        trials = np.concatenate([np.full(totals.shape, sum(stage.race[:-1])), state.trials], axis=1)
        totals = np.concatenate([totals, state.totals], axis=1)
        genomes, last = np.concatenate([children, state.genomes], axis=1), stage.race[-1]
        totals += last * self._try(genomes, state, len(stage.race), last, stage.difficulty, totals)
        trials += last
        best = np.argsort(-totals / trials, axis=1, kind="stable")[:, : stage.parents]
        return state._replace(
            genomes=genomes[rows, best], totals=totals[rows, best], trials=trials[rows, best]
        )

    def _challenged(self, state: Archipelago, stage: Stage) -> Archipelago:
        """Let the best islands' leaders meet the champion on the real problem."""
        means = state.totals[:, 0] / state.trials[:, 0]
        rivals = state.genomes[np.argsort(-means, kind="stable")[:_CHAMPION_RIVALS], 0]
        if np.isfinite(state.champion_fitness):
            rivals = np.concatenate([state.champion[None], rivals])
        count = _CHAMPION_TRIALS * max(max(stage.race) for stage in self.stages)
        fitness = self._try(rivals, state, -2, count, 1.0)
        return state._replace(champion=rivals[fitness.argmax()], champion_fitness=fitness.max())

    def _try(
        self,
        genomes: Cells,
        state: Archipelago,
        heat: int,
        count: int,
        difficulty: float,
        totals: Floats | None = None,
    ) -> Floats:
        """Score genomes on trials of their own; any whose total is -inf sit out."""
        origin = origins(replica_keys(self.seed, 1), TRAINING, state.generation)
        (key,) = draw(origin, np.array([heat + 2]))
        scores = np.zeros(genomes.shape[:-1])
        running = np.ones(scores.shape, bool) if totals is None else totals > -np.inf
        if running.any():
            scores[running] = self.fitness(genomes[running], TrialSet(count, difficulty, key))
        return scores

    def _symmetric(self, genomes: Cells, tied: NDArray[np.bool_]) -> Cells:
        if self.tie is None:
            return genomes
        return np.where(
            tied[:, None, None], genomes[..., self.tie.sources] ^ self.tie.flips, genomes
        )

    def _uniforms(self, purpose: np.uint64, generation: int, shape: tuple[int, ...]) -> Floats:
        draws: Floats = uniforms(replica_keys(self.seed, 1), purpose, generation, shape)[0]
        return draws


def _random_bits(keys: NDArray[np.uint64], bits: int) -> Cells:
    words = draw(keys[..., None], np.arange(-(-bits // 64)))
    return np.unpackbits(words.view(np.uint8), axis=-1, count=bits)


def _repeats(genomes: Cells) -> NDArray[np.bool_]:
    """Mark each of (islands, count, bits) genomes that an earlier one of its island equals."""
    packed = np.ascontiguousarray(np.packbits(genomes, axis=-1))
    names = packed.view(f"S{packed.shape[-1]}")[..., 0]
    order, rows = np.argsort(names, axis=1, kind="stable"), np.arange(len(names))[:, None]
    repeats = np.zeros(names.shape, bool)
    repeats[rows, order[:, 1:]] = names[rows, order[:, 1:]] == names[rows, order[:, :-1]]
    return repeats
