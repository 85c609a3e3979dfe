"""A rule as a genome: its table, with a task as its fitness."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from cellsteer.base.checks import Cells, Floats, Integers
from cellsteer.base.errors import InputError
from cellsteer.base.streams import Keys
from cellsteer.engines.job import Job
from cellsteer.engines.trials import RADIUS_3, Tables
from cellsteer.evolution.genes import Genes
from cellsteer.evolution.islands import TrialSet
from cellsteer.evolution.problems import Problem, Starts
from cellsteer.evolution.stages import Stage
from cellsteer.evolution.symmetries import Group, subgroups, symmetries_of, tie_of
from cellsteer.rules.spaces import RuleSpace

_SIDES_TRIED = 3  # A smaller size may allow a tie.
_LEAST_BLOCKS = 3  # Side by side, in a smaller problem.


@dataclass(frozen=True)
class RuleGenomes:
    """The rules of one space, for one problem."""

    problem: Problem
    space: RuleSpace
    job: Job
    critical_density: float
    """Of the training starts."""
    _practice: dict[tuple[float, float], Problem] = field(default_factory=dict)

    def shares(self, genomes: Cells, origins: Keys, samples: int, starts: Starts) -> Floats:
        """Return the share of its group's starts that each of (groups, rules, genes) solves."""
        tables = Tables(genomes, self.space)
        return self.problem.successes(tables, origins, samples, starts, self.job) / samples

    def require_device(self) -> None:
        """A search may begin with narrower rules, so ask now for what it would be refused later."""
        if self.job.device != "cpu":
            one = np.zeros((1, 1, self.space.entries), np.uint8)
            self.shares(one, np.zeros(1, np.uint64), 1, self.problem.graded_starts(1, 0.5))

    def fitness(self, genomes: Cells, trials: TrialSet) -> Floats:
        count, stage, key = trials
        problem = self._problem_of(stage)
        density = self.critical_density if problem is self.problem else problem.critical_density
        space = self._narrow if stage.narrow and self._narrow else self.space
        tables = Tables(genomes[None], space)
        starts = problem.graded_starts(stage.difficulty, density)
        solved = problem.successes(tables, np.array([key]), count, starts, self.job)
        return solved.ravel() / count

    @cached_property
    def symmetries(self) -> Group:
        """Those of the task that the rules can have. With four states, a swap moves state 2."""
        swaps = (self.problem.posed.states, self.space.states) != (3, 4)
        return frozenset(
            each
            for each in symmetries_of(self.problem.posed)
            if each.fits(self.space) and (swaps or not each.swap)
        )

    def kinds(self) -> list[Group]:
        """Return each kind of symmetry that a rule may have, from none to all."""
        return list(subgroups(self.symmetries, len(self.problem.posed.shape)).values())

    def symmetries_in(self, table: Cells) -> Group:
        return frozenset(each for each in self.symmetries if each.keeps(table, self.space))

    def genes(self, groups: Sequence[Group]) -> Genes:
        def of(space: RuleSpace, narrow: tuple[Genes, Integers] | None = None) -> Genes:
            return Genes([tie_of(group, space) for group in groups], space.states, narrow)

        narrow = self._narrow and (of(self._narrow), self._narrow.places(self.space.cells))
        return of(self.space, narrow)

    @cached_property
    def _narrow(self) -> RuleSpace | None:
        """Radius 4 is best reached from a good rule of radius 3."""
        wider = self.space.states == 2 and set(self.space.cells) > set(RADIUS_3.cells)
        return self.space._replace(neighbourhood=RADIUS_3.neighbourhood) if wider else None

    def _problem_of(self, stage: Stage) -> Problem:
        shares = stage.sides, stage.steps
        if shares not in self._practice:
            self._practice[shares] = self._smaller(*shares) or self.problem
        return self._practice[shares]

    def _smaller(self, sides: float, steps: float) -> Problem | None:
        """Odd sides stay odd, and even ones even."""
        posed = self.problem.posed
        if not getattr(posed.task, "scalable", False):
            return None
        least = _LEAST_BLOCKS * (2 * self.space.neighbourhood.radius + 1)
        cuts = [round(min(side * (1 - sides), max(side - least, 0)) / 2) for side in posed.shape]
        for less in range(min(_SIDES_TRIED, max(cuts))):
            shape = [
                side - 2 * max(cut - less, 0) for side, cut in zip(posed.shape, cuts, strict=True)
            ]
            with suppress(InputError):
                smaller = self.problem.resized(tuple(shape))
                return replace(smaller, steps=round(smaller.steps * steps))
        return None
