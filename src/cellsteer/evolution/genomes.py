"""A ring rule as a genome: its table, at some radius, with a task as its fitness."""

from dataclasses import dataclass

import numpy as np

from cellsteer.base.checks import Cells, Floats
from cellsteer.base.streams import Keys
from cellsteer.engines.job import Job
from cellsteer.evolution.islands import Stage, Symmetry, TrialSet
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.rings import Mix, assorted, graded, staircase
from cellsteer.evolution.tasks import ending_table

_WIDEST = 3

# Easy rings first, on which even a crude rule scores something.
RING_STAGES = (
    Stage(islands=256, parents=8, children=24, generations=40, race=(64, 64), difficulty=0.4),
    Stage(
        islands=128, parents=8, children=32, generations=100, race=(64, 128, 256), difficulty=0.8
    ),
    Stage(
        islands=32, parents=12, children=48, generations=100, race=(64, 256, 768), difficulty=0.92
    ),
    Stage(
        islands=8, parents=16, children=96, generations=60, race=(128, 512, 2048), difficulty=1.0
    ),
)


@dataclass(frozen=True)
class RingRules:
    """The rules of one radius, for one problem."""

    problem: Problem
    radius: int
    job: Job
    critical_density: float
    """Of the training rings."""

    @property
    def bits(self) -> int:
        return 2 << 2 * self.radius

    def shares(self, genomes: Cells, origins: Keys, samples: int, mix: Mix) -> Floats:
        """Return the share of its group's rings that each of (groups, rules, bits) solves."""
        inner = np.arange(2 << 2 * _WIDEST) >> _WIDEST - self.radius & self.bits - 1
        tables = genomes if self.radius == _WIDEST else genomes.take(inner, axis=-1)
        return self.problem.successes(tables, origins, samples, mix, self.job) / samples

    def fitness(self, genomes: Cells, trials: TrialSet) -> Floats:
        mix = graded(self.problem.size, trials.difficulty, self.critical_density)
        shares: Floats = self.shares(genomes[None], np.array([trials.key]), trials.count, mix)[0]
        return shares

    def symmetry(self) -> Symmetry | None:
        """Return the rules that mirroring and swapping colours leave alone, if the task is such."""
        rings = np.hstack([assorted(self.problem.size), staircase(self.problem.size)])
        mirrored = ending_table(self.problem.task, 1 - rings[::-1])
        expected = 1 - ending_table(self.problem.task, rings)[:, :, ::-1]
        if not (mirrored[:, None] == expected).all(axis=(2, 3)).any(axis=1).all():
            return None
        codes = np.arange(self.bits)
        reverse = codes.reshape((2,) * (2 * self.radius + 1)).T.ravel()
        partners = self.bits - 1 - reverse
        return Symmetry(np.minimum(codes, partners), (codes > partners).view(np.uint8))
