"""Rules left to themselves: the final density against the initial one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellsteer.base.checks import Cells, Floats
from cellsteer.simulation.runs import random_cells, run
from cellsteer.studies.claims import Estimate
from cellsteer.studies.control.choices import reading_of
from cellsteer.studies.intervals import fraction_of, mean_of
from cellsteer.studies.lab import Lab

LATTICE = (100, 100)
STEPS = 100
# Empty and full lattices are left out: they stay uniform under every parallel rule.
STARTS = np.arange(1, 20) / 20
CURVE_RUNS = 8
POINT_RUNS = 16


def density_of(cells: Cells) -> Floats:
    return np.asarray(cells.mean(axis=(-2, -1)))


def settle(
    lab: Lab, rule: str, starts: Sequence[float] | Floats, runs: int, steps: int = STEPS
) -> Cells:
    """Return the lattices after `steps` from each initial density: (runs, len(starts), y, x)."""
    densities = np.tile(starts, lab.runs(runs))
    reading = reading_of(lab)
    shape = reading.shape or LATTICE
    cells = random_cells(shape, density=densities, replicas=len(densities), rng=lab.rng)
    return advance(lab, rule, cells.reshape(-1, len(starts), *shape), reading.lasting(steps))


def advance(lab: Lab, rule: str, cells: Cells, steps: int) -> Cells:
    return run(rule, cells, steps=steps, rng=lab.rng, threads=lab.threads)


def changing(before: Cells, after: Cells) -> Estimate:
    """Return the fraction of cells that differ, with each run averaged over its starts."""
    return fraction_of(density_of(before ^ after).mean(axis=1))


@dataclass(frozen=True)
class DensityCurve:
    """A rule's final densities, (runs, len(STARTS)), and one final lattice from each start."""

    rule: str
    steps: int
    density: Floats
    examples: Cells

    @classmethod
    def of(cls, rule: str, steps: int, cells: Cells) -> "DensityCurve":
        return cls(rule, steps, density_of(cells), cells[0].copy())

    @classmethod
    def measure(
        cls, lab: Lab, rule: str, steps: int = STEPS, runs: int = CURVE_RUNS
    ) -> "DensityCurve":
        return cls.of(rule, steps, settle(lab, rule, STARTS, runs, steps))

    @property
    def extreme_starts(self) -> tuple[float, float]:
        """The initial densities that gave the lowest and the highest mean."""
        means = self.density.mean(axis=0)
        return float(STARTS[means.argmin()]), float(STARTS[means.argmax()])

    @property
    def undecided_start(self) -> float:
        """The initial density whose example ended nearest to half ones."""
        return float(STARTS[np.abs(density_of(self.examples) - 0.5).argmin()])

    def extremes(self, lab: Lab) -> Floats:
        """Return final densities from the extreme starts: (runs, 2), lowest then highest.

        The runs are new, because those that chose the extremes are biased outward.
        """
        return density_of(settle(lab, self.rule, self.extreme_starts, POINT_RUNS, self.steps))

    def spread(self, lab: Lab) -> Estimate:
        """Return how much the initial density matters: the highest mean less the lowest."""
        lowest, highest = self.extremes(lab).T
        return mean_of(highest - lowest, within=(-1, 1))
