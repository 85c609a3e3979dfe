"""Score rules on a task."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from cellsteer.base.checks import Floats, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.estimates import wilson
from cellsteer.base.streams import TEST, RngLike, origins, replica_keys, resolve_seed
from cellsteer.displays import Displayed
from cellsteer.engines.job import Device, Job, Progress
from cellsteer.evolution.posing import SizeLike
from cellsteer.evolution.problems import Counts, Problem
from cellsteer.evolution.starts import RingsLike, checked_rings
from cellsteer.evolution.tasks import Task, TaskLike
from cellsteer.evolution.work import MAX_TEST_RINGS, require_scores, require_work
from cellsteer.rules import Rule, RuleLike, Schedule
from cellsteer.rules.schedules import as_rule_or_schedule

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_STARTS_A_POINT, _LEAST_POINTS = 50, 20
_MOST_RULES_DISPLAYED = 10  # Then colours repeat, and the legend crowds out the curves.


@dataclass(frozen=True, eq=False)
class Score(Displayed):
    """The share of starts that a rule solved, as `score` returns it.

    Attributes
    ----------
    value, low, high : float or array of shape (rules,)
        The share solved, and its 95% interval (Wilson's). They are arrays for a list of rules.
    baseline : float
        The share of the same starts that the best answer without computing solves: one ending for
        every start, or each start left as it is. A rule computes only if it scores above this.
    task, size, steps, samples, rings
        As given to `score`.
    critical_density : float or None
        The chance that a cell began alive, if the starts are critical and not the task's own.
    seed : int
        Pass it as `rng=` to meet the same starts.
    rules : tuple of Rule or Schedule
        The rules that were tried.
    tried : array of shape (cells + 1,)
        How many starts had 0, 1, 2, ... cells that were not 0.
    solved : array of shape (cells + 1,) or (rules, cells + 1)
        How many of those were solved.

    Examples
    --------
    >>> import cellsteer as cs
    >>> result = cs.score("gkl", samples=1000, rng=0)
    >>> result.baseline < result.low < result.value < result.high
    True
    >>> int(result.tried.sum())
    1000
    """

    value: Any
    low: Any
    high: Any
    baseline: float
    task: Task
    size: Any
    steps: int
    samples: int
    rings: RingsLike
    critical_density: float | None
    seed: int
    rules: tuple[Rule | Schedule, ...] = field(repr=False)
    tried: Counts = field(repr=False)
    solved: Counts = field(repr=False)

    def to_frame(self) -> DataFrame:
        """Return accuracy by initial density: rule, density, samples, value, low and high.

        The last column repeats the `baseline`, which is over all the starts.
        """
        import pandas as pd

        densities, tried, estimates = self._by_density()
        return pd.DataFrame(
            {
                "rule": np.repeat([str(rule) for rule in self.rules], len(tried)),
                "density": np.tile(densities, len(self.rules)),
                "samples": np.tile(tried, len(self.rules)),
                **dict(zip(("value", "low", "high"), map(np.ravel, estimates), strict=True)),
                "baseline": self.baseline,
            }
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw accuracy against initial density. Rare densities are pooled.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.
        """
        from cellsteer import plots

        densities, _, estimates = self._by_density(
            min(_STARTS_A_POINT, 1 + self.samples // _LEAST_POINTS)
        )
        labels = [rule.name for rule in self.rules]
        return plots.accuracy(densities, *estimates, ax, labels=labels, baseline=self.baseline)

    def _too_much_to_draw(self) -> bool:
        return len(self.rules) > _MOST_RULES_DISPLAYED

    def _by_density(self, pooled: int = 1) -> tuple[Floats, Counts, tuple[Floats, Floats, Floats]]:
        """Return the densities that were seen, joined into points of about `pooled` starts."""
        seen = np.flatnonzero(self.tried)
        solved, tried = np.atleast_2d(self.solved)[:, seen], self.tried[seen]
        points = np.minimum(tried.cumsum() - tried, self.samples - pooled) // pooled
        firsts = np.unique(points, return_index=True)[1]
        ones, solved, tried = (
            np.add.reduceat(each, firsts, axis=-1) for each in (seen * tried, solved, tried)
        )
        return ones / tried / (len(self.tried) - 1), tried, wilson(solved, tried)


def score(
    rule: RuleLike | Schedule | Iterable[RuleLike | Schedule],
    task: TaskLike = "density",
    *,
    size: SizeLike | None = None,
    steps: int | None = None,
    samples: int = 10_000,
    rings: RingsLike = "critical",
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Score:
    """Measure how often a rule does a task, on random rings or lattices.

    A start counts only if it has ended exactly as the task demands after `steps`. A rule's noise
    stops for the last tenth of them, so its answer must survive the noise, and then be cleaned up.
    The one further step, which tests that the ending holds, updates every cell at once.

    Parameters
    ----------
    rule : str, Rule or Schedule, or a list of them
        Any rule, such as "gkl", "gkl@n0.001" or "toom@s". Those of a list meet the same starts.
    task : str or Task, default "density"
        "density" (rest at the state that most cells began in), "synchronisation" (blink between
        all zeros and all ones), "parity", "checkerboard", "plurality", or a `Task`, such as
        `Density(0.3)`.
    size : int or (int, int), optional
        The cells in a ring, or a lattice's height and width. By default the task's own: 149, but
        21 for "parity" and (20, 20) for "checkerboard".
    steps : int, optional
        The steps that a rule has for its answer. By default twice a ring's size, or ten times a
        lattice's longer side, unless the task has its own, as "parity" does.
    samples : int, default 10000
        The number of starts.
    rings : {"critical", "unbiased", "uniform", "mixed"} or float, default "critical"
        How starts are drawn. "critical": each cell is alive with the chance at which the task is
        hardest, such as the threshold of a density task. "unbiased": each cell is a fair coin.
        "uniform": every number of ones is equally likely. A number is the share of starts that are
        unbiased, the rest being uniform, and "mixed" is 0.5. A task with starts of its own is
        given that share as their difficulty.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    device : {"cpu", "cuda"}, default "cpu"
        Where to compute. It never changes a result.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    Score
        The share solved, with its interval and the baseline to beat.

    Examples
    --------
    >>> import cellsteer as cs
    >>> result = cs.score("gkl", "density", samples=1000, rng=0)
    >>> round(result.value, 1), round(result.baseline, 1)
    (0.8, 0.5)
    """
    single = isinstance(rule, str) or not isinstance(rule, Iterable)
    given: Iterable[Any] = [rule] if single else rule  # type: ignore[assignment]
    rules = tuple(map(as_rule_or_schedule, given))
    if not rules:
        raise InputError("the list of rules is empty; give one or more")
    problem = Problem.checked(task, size, steps)
    for each in rules:
        problem.require_fit(each)
    posed, job = problem.posed, Job.checked("periodic", threads, device, progress)
    samples, seed = whole_number("samples", samples, 1, MAX_TEST_RINGS), resolve_seed(rng)
    require_work(len(rules), samples, posed.cells, problem.steps, "this score", "samples")
    require_scores(len(rules), posed.cells, "rules at once")
    critical = checked_rings(rings) == "critical" and not posed.has_starts
    density = problem.critical_density if critical else None
    starts = problem.mixed_starts(rings, 0.5 if density is None else density)

    origin = origins(replica_keys(seed, 1), TEST)
    tried, solved, baseline = problem.results(rules, origin, samples, starts, job)
    estimates = wilson(solved.sum(axis=1), samples)
    value, low, high = (array.item() if single else array for array in estimates)
    settings = (baseline, posed.task, posed.size, problem.steps, samples, rings, density, seed)
    return Score(value, low, high, *settings, rules, tried, solved[0] if single else solved)
