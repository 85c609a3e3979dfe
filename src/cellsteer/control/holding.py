"""The density that strategies hold a world at: the mean over the last tenth of a run."""

import math
from dataclasses import dataclass

import numpy as np

from cellsteer.base.checks import Floats, whole_number
from cellsteer.base.limits import MAX_STEPS
from cellsteer.control.agents import AgentOptions
from cellsteer.control.steering import steer
from cellsteer.control.strategy import Strategy
from cellsteer.control.world import Replicas, World
from cellsteer.engines.job import Job, within

_CELLS_A_BATCH = 2**25


@dataclass(frozen=True)
class Holding:
    """A world, its agents and a duration, in which to try many strategies."""

    world: World
    options: AgentOptions
    steps: int

    @classmethod
    def checked(cls, world: World, options: AgentOptions, steps: int) -> "Holding":
        Replicas.checked(world, None, None)
        return cls(world, options, whole_number("steps", steps, 1, MAX_STEPS))

    def densities(self, strategies: Floats, repetitions: int, seed: list[int], job: Job) -> Floats:
        """Return the held and the last densities, each (strategies, repetitions), of new runs."""
        runs = np.repeat(strategies, repetitions, axis=0)
        batch, held = max(1, _CELLS_A_BATCH // math.prod(self.world.shape)), []
        for first in range(0, len(runs), batch):
            last = min(first + batch, len(runs))
            outcome = steer(
                self.world,
                Strategy(runs[first:last]),
                steps=self.steps,
                **vars(self.options),
                every=self.steps,
                rng=[*seed, first],
                threads=job.threads,
                device=job.device,
                progress=within(job.progress, first / len(runs), last / len(runs)),
            )
            held.append([outcome.held, self.world.density_of(outcome.cells)])
        return np.concatenate(held, axis=1).reshape(2, -1, repetitions)
