"""The island search, on strings of genes, for a fitness that may be noisy and dear.

Many small populations start from random genomes and never mix, so that each can find a hill of its
own. Stage by stage the worse islands are dropped, and the rest meet harder trials in larger
numbers. Children race: all get a few trials, and only the promising get more. A stage with more
islands than the one before begins a new pass, from new founders. The champion is kept throughout.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from cellsteer.base.checks import Cells, Floats, Integers
from cellsteer.base.streams import (
    BREEDING,
    FOUNDING,
    TRAINING,
    Keys,
    draw,
    origins,
    replica_keys,
    uniforms,
)
from cellsteer.evolution.genes import Genes, random_genomes
from cellsteer.evolution.stages import Stage

_RIVALS = 4  # Of the champion.
_PARENTS_A_LEADER = 6  # An island is promoted by the best of its leaders.
_PROMOTION_TRIALS = 4  # Times those of a whole race.
_DOUBT = 0.1  # The share of founders that take no notice of which ties have paid.


class TrialSet(NamedTuple):
    """What a fitness is asked to try genomes on."""

    count: int  # type: ignore[assignment]
    stage: Stage
    key: np.uint64  # For the trials' random streams.


Fitness: TypeAlias = Callable[[Cells, TrialSet], Floats]


class Archipelago(NamedTuple):
    """The islands after some generations; on each, the fittest come first."""

    generation: int
    genomes: Cells  # (islands, parents, genes)
    totals: Floats  # (islands, parents): the sum of scores in this stage.
    trials: Floats  # (islands, parents): their number.
    ties: Integers  # (islands,): which of the ties each one keeps.
    credit: Floats  # (ties,): their shares of the islands that were promoted, summed.
    champion: Cells
    champion_tie: int
    champion_fitness: float


@dataclass(frozen=True)
class Islands:
    fitness: Fitness
    """Returns the mean score of each of (count, genes) genomes. Higher is better."""
    genes: Genes
    stages: Sequence[Stage]
    seed: int
    founders: tuple[Cells, Integers] | None = None
    """Genomes and their ties, to begin from in place of random ones."""

    def begin(self) -> Archipelago:
        none, credit = np.empty(0), np.zeros(len(self.genes.ties))
        champion = np.zeros(self.genes.count, np.uint8)
        empty = Archipelago(0, champion, none, none, none.astype(int), credit, champion, 0, -np.inf)
        return self._founded(empty, self.stages[0])

    def breed(self, state: Archipelago) -> Archipelago:
        number, age = self._stage_at(state.generation)
        stage, before = self.stages[number], self.stages[number - 1]
        if age == 0 and number and stage.islands <= before.islands:
            state = self._promoted(state, before, stage)
        elif age == 0 and state.generation:
            state = self._founded(state, stage)
        state = self._selected(state, self._children(state, stage), stage)
        if age % stage.finals_every == 0 or age == stage.generations - 1:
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

    def _founded(self, state: Archipelago, stage: Stage) -> Archipelago:
        """Share the islands among the ties by their credit, or among the founders evenly."""
        genes, shape = self.genes.at(stage), (stage.islands, stage.parents)
        if self.founders:
            chosen = np.arange(stage.islands) % len(self.founders[0])
            genomes = self.founders[0][chosen, None].repeat(stage.parents, axis=1)
            ties = self.founders[1][chosen]
        else:
            merits = state.credit**2
            shares = (merits + _DOUBT * (merits.mean() or 1)).cumsum()
            ties = shares.searchsorted(
                (np.arange(stage.islands) + 0.5) / stage.islands * shares[-1]
            )
            draws = self._uniforms(FOUNDING, state.generation, (*shape, 1 + genes.count))
            genomes = genes.tied(random_genomes(draws, genes.states), ties)
        return state._replace(
            genomes=genomes, totals=np.zeros(shape), trials=np.zeros(shape), ties=ties
        )

    def _promoted(self, state: Archipelago, before: Stage, stage: Stage) -> Archipelago:
        """Keep the islands whose leaders do best on the new stage's trials."""
        genomes, ties = state.genomes[_surest_first(state, before)], state.ties
        if before.narrow and not stage.narrow:
            genomes = self.genes.widened(genomes)
        if stage.open_to_champion and not (genomes == state.champion).all(axis=-1).any():
            genomes = np.concatenate([genomes, np.broadcast_to(state.champion, genomes[:1].shape)])
            ties = np.append(ties, state.champion_tie)
        count = _PROMOTION_TRIALS * sum(stage.race)
        leaders = self._try(
            genomes[:, : max(2, before.parents // _PARENTS_A_LEADER)], state, -1, count, stage
        )
        kept = np.argsort(-leaders.max(axis=1), kind="stable")[: stage.islands]
        genomes = genomes[kept][:, np.arange(stage.parents) % genomes.shape[1]]
        credit = state.credit + np.bincount(ties[kept], minlength=len(state.credit)) / len(kept)
        none = np.zeros(genomes.shape[:2])
        return state._replace(
            genomes=genomes, totals=none, trials=none, ties=ties[kept], credit=credit
        )

    def _children(self, state: Archipelago, stage: Stage) -> Cells:
        """Cross two parents gene by gene, or copy one, and change a few genes."""
        genes, (fewest, most) = self.genes.at(stage), stage.mutations
        islands, parents, _ = state.genomes.shape
        shape, rows = (islands, stage.children), np.arange(islands)[:, None]
        draws = self._uniforms(BREEDING, state.generation, (5 + most, *shape))
        first, second, crossing, amounts, mask_keys, *spots = draws
        mothers, fathers = (state.genomes[rows, (d * parents).astype(int)] for d in (first, second))
        masks = _random_bits((mask_keys * 2**53).astype(np.uint64), genes.count)
        masks *= (crossing < stage.crossover)[..., None]
        children = mothers ^ (mothers ^ fathers) * masks
        for number, spot in enumerate(spots):
            made = amounts * (most - fewest + 1) >= number + 1 - fewest
            genes.mutate(children, state.ties, spot, made)
        return genes.tied(children, state.ties)

    def _selected(self, state: Archipelago, children: Cells, stage: Stage) -> Archipelago:
        """Race the children, let the parents join the last heat, and keep the best of both."""
        rows = np.arange(len(children))[:, None]
        repeats = self.genes.repeats(np.concatenate([state.genomes, children], axis=1))
        totals = np.where(repeats[:, -stage.children :], -np.inf, 0.0)
        field = np.geomspace(stage.children, stage.parents, len(stage.race)).round().astype(int)
        for heat, count in enumerate(stage.race[:-1]):
            totals += count * self._try(children, state, heat, count, stage, totals)
            ahead = np.argsort(-totals, axis=1, kind="stable")[:, : field[heat + 1]]
            children, totals = children[rows, ahead], totals[rows, ahead]
        trials = np.concatenate([np.full(totals.shape, sum(stage.race[:-1])), state.trials], axis=1)
        totals = np.concatenate([totals, state.totals], axis=1)
        genomes, last = np.concatenate([children, state.genomes], axis=1), stage.race[-1]
        totals += last * self._try(genomes, state, len(stage.race), last, stage, totals)
        trials += last
        best = np.argsort(-totals / trials, axis=1, kind="stable")[:, : stage.parents]
        return state._replace(
            genomes=genomes[rows, best], totals=totals[rows, best], trials=trials[rows, best]
        )

    def _challenged(self, state: Archipelago, stage: Stage) -> Archipelago:
        """Let the best islands' leaders meet the champion on the real problem.

        A rival must win every one of the finals, so that luck seldom loses a good champion.
        """
        rows, order = _surest_first(state, stage)
        means = (state.totals / state.trials)[rows, order[:, :1]].ravel()
        best = np.argsort(-means, kind="stable")[:_RIVALS]
        field, ties = state.genomes[best, order[best, 0]], state.ties[best]
        field = self.genes.widened(field) if stage.narrow else field
        if self.founders and not state.generation:
            field, ties = np.vstack([self.founders[0], field]), np.r_[self.founders[1], ties]
        if reigning := np.isfinite(state.champion_fitness):
            field, ties = np.vstack([state.champion, field]), np.append(state.champion_tie, ties)
        for heat, count in enumerate(stage.finals):
            fitness = self._try(field, state, -2 - heat, count, stage.on_the_real_problem())
            winner = int(fitness.argmax())
            state = state._replace(
                champion=field[winner],
                champion_tie=int(ties[winner]),
                champion_fitness=fitness.max(),
            )
            if not (winner and reigning):
                break
            field, ties = field[[0, winner]], ties[[0, winner]]
        return state

    def _try(
        self,
        genomes: Cells,
        state: Archipelago,
        heat: int,
        count: int,
        stage: Stage,
        totals: Floats | None = None,
    ) -> Floats:
        """Score genomes on trials of their own; any whose total is -inf sit out."""
        origin = origins(replica_keys(self.seed, 1), TRAINING, state.generation)
        (key,) = draw(origin, np.array([heat + 2]))
        scores = np.zeros(genomes.shape[:-1])
        running = np.ones(scores.shape, bool) if totals is None else totals > -np.inf
        if running.any():
            scores[running] = self.fitness(genomes[running], TrialSet(count, stage, key))
        return scores

    def _uniforms(self, purpose: np.uint64, generation: int, shape: tuple[int, ...]) -> Floats:
        draws: Floats = uniforms(replica_keys(self.seed, 1), purpose, generation, shape)[0]
        return draws


def _surest_first(state: Archipelago, stage: Stage) -> tuple[Integers, Integers]:
    """Index each island's genomes by a low estimate: the first in a race is often only lucky."""
    low = state.totals / state.trials - stage.caution / np.sqrt(state.trials)
    return np.arange(len(low))[:, None], np.argsort(-low, axis=1, kind="stable")


def _random_bits(keys: Keys, count: int) -> Cells:
    words = draw(keys[..., None], np.arange(-(-count // 64)))
    return np.unpackbits(words.view(np.uint8), axis=-1, count=count)
