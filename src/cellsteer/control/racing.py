"""Find the strategies with the lowest and the highest mean, from runs that may be very noisy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Floats
from cellsteer.control.holding import Holding
from cellsteer.control.verdicts import TOLERANCE, swings
from cellsteer.engines.agents import COUNTS
from cellsteer.engines.job import Job

STRATEGIES: Floats = (np.arange(2**COUNTS)[:, None] >> np.arange(COUNTS) & 1).astype(np.float64)
"""Strategy i has bit m of i as its P(m)."""
STRATEGIES.setflags(write=False)


class _Heat(NamedTuple):
    """At each extreme, the best strategies still in doubt get three times as many runs again."""

    fewest: int  # Strategies that run, in doubt or not.
    budget: int  # Runs.


_PILOT = _Heat(fewest=48, budget=144)  # Also measures the noise at each extreme.
_HEATS = (_Heat(8, 3072), _Heat(0, 3072), _Heat(0, 3072), _Heat(0, 3072))
_GROWTH = 3
_ERRORS = 3  # Standard errors of doubt: more than an interval's two, as so many strategies race.
_SLACK = 2 * TOLERANCE
_PRIOR_RUNS = 4  # The weight of the pilot's noise in that of one strategy.
_MOST_FRESH_RUNS = 4096
_SIGNS = np.array([[1.0], [-1.0]])  # One row races for the lowest mean, and one for the highest.
_PROGRESS = np.array([0, 0.4, 0.5, 0.65, 0.8, 0.87, 0.94, 1])  # The work is not known beforehand.


class Survey(NamedTuple):
    densities: Floats
    """Each strategy's first run."""
    winners: NDArray[np.intp]
    extremes: Floats
    """The (2, runs) fresh runs of the winners, the lower first."""
    limits: Floats
    """The lowest and the highest mean that any strategy might still have."""
    runs: int
    swinging: bool
    """Whether the density swings in most fresh runs of a winner."""


class _Standings:
    """The runs so far. Arrays of two rows are signed, so that in both the least is the best."""

    def __init__(self) -> None:
        self.counts = np.zeros(len(STRATEGIES), np.int64)
        self._sums, self._squares = np.zeros((2, len(STRATEGIES)))
        self._noise = np.zeros((2, 1))
        self._records = np.full(2, np.inf)

    def add(self, numbers: NDArray[np.intp], held: Floats) -> None:
        for total, term in ((self.counts, 1), (self._sums, held), (self._squares, held**2)):
            np.add.at(total, numbers, term)
        self._records = np.minimum(self._records, (_SIGNS * held).min(axis=1))

    def pool_noise(self, entrants: list[NDArray[np.intp]]) -> None:
        for noise, numbers in zip(self._noise, entrants, strict=True):
            noise[:] = self._scatter[numbers].sum() / (self.counts[numbers] - 1).sum()

    @property
    def means(self) -> Floats:
        return np.asarray(_SIGNS * self._sums / self.counts)

    @property
    def variances(self) -> Floats:
        """A few runs can agree by luck, so each strategy's noise starts from the pooled one."""
        return (_PRIOR_RUNS * self._noise + self._scatter) / (_PRIOR_RUNS + self.counts - 1)

    @property
    def doubts(self) -> Floats:
        return _ERRORS * np.sqrt(self.variances / self.counts)

    @property
    def leaders(self) -> NDArray[np.intp]:
        return np.asarray((self.forecasts + self.doubts).argmin(axis=1))

    @property
    def limits(self) -> Floats:
        """The least and the most that a mean might be, which is not beyond every single run."""
        least = np.maximum((self.means - self.doubts).min(axis=1), self._records)
        return np.asarray(least * _SIGNS[:, 0])

    @property
    def forecasts(self) -> Floats:
        """The means, drawn toward a sum of one effect for each P(m) as far as noise explains them.

        Each effect is measured by all the runs, so it shows long before one strategy's mean does.
        """
        means, sides = self.means, 2 * STRATEGIES - 1
        effects = (means[..., None] * sides).mean(axis=1, keepdims=True)
        fits = means.mean(axis=1, keepdims=True) + (effects * sides).sum(axis=-1)
        noise = self._noise / self.counts
        misfit = ((means - fits) ** 2 - noise).mean(axis=1, keepdims=True).clip(TOLERANCE**2)
        return np.asarray(fits + (means - fits) * misfit / (misfit + noise))

    def entrants(self, heat: _Heat) -> list[NDArray[np.intp]]:
        """A strategy is in doubt while it might beat the leader by more than the slack."""
        chosen = []
        rankings = self.forecasts.argsort(axis=1, kind="stable")
        for ranked, means, doubts, leader in zip(
            rankings, self.means, self.doubts, self.leaders, strict=True
        ):
            racing = (means - doubts < means[leader] - _SLACK)[ranked]
            racing[: heat.fewest] = True
            field = ranked[racing]
            chosen.append(field[_GROWTH * self.counts[field].cumsum() <= heat.budget])
        return chosen

    @property
    def _scatter(self) -> Floats:
        return np.maximum(self._squares - self._sums**2 / self.counts, 0)


def race(holding: Holding, repetitions: int, seed: int, job: Job) -> Survey:
    """Race until no strategy is in doubt or the heats are over, then measure the winners afresh."""
    standings = _Standings()

    def run(stage: int, numbers: NDArray[np.intp], runs: int) -> Floats:
        part = job.within(*_PROGRESS[stage : stage + 2])
        return holding.densities(
            STRATEGIES[numbers], runs, [seed, holding.options.agents, stage], part
        )

    everyone = np.arange(len(STRATEGIES))
    densities = run(0, everyone, 1)[0, :, 0]
    standings.add(everyone, densities)
    for stage, heat in enumerate((_PILOT, *_HEATS), 1):
        entrants = standings.entrants(heat)
        field = np.union1d(*entrants)
        numbers = np.repeat(field, _GROWTH * standings.counts[field])
        if len(numbers):
            standings.add(numbers, run(stage, numbers, 1)[0, :, 0])
        if heat is _PILOT:
            standings.pool_noise(entrants)

    winners = standings.leaders
    # An interval reaches about two standard errors each way, and should reach the tolerance.
    needed = 4 * standings.variances[[0, 1], winners].max() / TOLERANCE**2
    runs = max(repetitions, int(np.clip(needed, 2, _MOST_FRESH_RUNS)))
    fresh, last = run(len(_HEATS) + 2, winners, runs)
    order = fresh.mean(axis=1).argsort(kind="stable")  # Where agents change little, noise decides.
    total = int(standings.counts.sum()) + fresh.size
    swinging = bool(swings(holding.world, fresh, last).mean(axis=1).max() > 0.5)
    return Survey(densities, winners[order], fresh[order], standings.limits, total, swinging)
