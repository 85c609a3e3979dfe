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
from cellsteer.evolution.problems import Counts, Problem
from cellsteer.evolution.rings import RingsLike, checked_rings, mixture
from cellsteer.evolution.tasks import Task, TaskLike
from cellsteer.evolution.work import MAX_TEST_RINGS, require_scores, require_work
from cellsteer.rules import PUBLISHED, Rule, RuleLike, as_rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_MOST_RULES_DISPLAYED = 10  # Then colours repeat, and the legend crowds out the curves.


@dataclass(frozen=True, eq=False)
class Score(Displayed):
    """The share of rings that a rule solved, and its 95% interval (Wilson's).

    `value`, `low` and `high` are numbers for one rule, and arrays for a list of them.
    """

    value: Any
    low: Any
    high: Any
    baseline: float
    """The share of the same rings that the best constant answer solves."""
    task: Task
    size: int
    steps: int
    samples: int
    rings: RingsLike
    critical_density: float | None
    """The chance that a cell began alive, if the rings are critical."""
    seed: int
    """Pass it as `rng=` to meet the same rings."""
    rules: tuple[Rule, ...] = field(repr=False)
    tried: Counts = field(repr=False)
    """How many rings had 0, 1, ... `size` ones."""
    solved: Counts = field(repr=False)
    """How many of those were solved, after an axis of rules if there is a list."""

    def to_frame(self) -> DataFrame:
        """Return accuracy by initial density: rule, density, samples, value, low and high.

        The last column repeats the `baseline`, which is over all the rings.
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
        """Draw accuracy against initial density."""
        from cellsteer import plots

        densities, _, estimates = self._by_density()
        names = {entry.rule: name for name, entry in PUBLISHED.items()}
        labels = [names.get(rule, str(rule)) for rule in self.rules]
        return plots.accuracy(densities, *estimates, ax, labels=labels, baseline=self.baseline)

    def _too_much_to_draw(self) -> bool:
        return len(self.rules) > _MOST_RULES_DISPLAYED

    def _by_density(self) -> tuple[Floats, Counts, tuple[Floats, Floats, Floats]]:
        seen = np.flatnonzero(self.tried)
        solved, tried = np.atleast_2d(self.solved)[:, seen], self.tried[seen]
        return seen / self.size, tried, wilson(solved, tried)


def score(
    rule: RuleLike | Iterable[RuleLike],
    task: TaskLike = "density",
    *,
    size: int = 149,
    steps: int | None = None,
    samples: int = 10_000,
    rings: RingsLike = "critical",
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Score:
    """Try a one-dimensional rule, or a list of them, on `samples` random rings.

    A ring counts only if it has ended as the task demands after `steps`, by default twice `size`.
    `rings` is "critical" (the task's hard ones: each cell alive with its critical density),
    "unbiased" (each cell a fair coin), "uniform" (in density), "mixed" (half of the last two), or
    the share that are unbiased. Every rule meets the same rings, and so does the best constant
    answer, whose score is the `baseline`.
    """
    single = isinstance(rule, str) or not isinstance(rule, Iterable)
    rules = tuple(map(_ring_rule, [rule] if single else rule))  # type: ignore[arg-type]
    if not rules:
        raise InputError("the list of rules is empty; give one or more")
    problem = Problem.checked(task, size, steps)
    job = Job.checked("periodic", threads, device, progress)
    samples, seed = whole_number("samples", samples, 1, MAX_TEST_RINGS), resolve_seed(rng)
    require_work(len(rules), samples, problem.size, problem.steps, "this score", "samples")
    require_scores(len(rules), problem.size, "rules at once")
    density = problem.critical_density if checked_rings(rings) == "critical" else None
    mix = mixture(problem.size, rings, 0.5 if density is None else density)

    tables = np.array([rule.table_at(3) for rule in rules], np.uint8)
    origin = origins(replica_keys(seed, 1), TEST)
    tried, solved, baseline = problem.results(tables, origin, samples, mix, job)
    estimates = wilson(solved.sum(axis=1), samples)
    value, low, high = (array.item() if single else array for array in estimates)
    settings = (baseline, problem.task, problem.size, problem.steps, samples, rings, density, seed)
    return Score(value, low, high, *settings, rules, tried, solved[0] if single else solved)


def _ring_rule(text: RuleLike) -> Rule:
    rule = as_rule(text)
    if rule.dimensions != 1:
        raise InputError(f"{rule} is two-dimensional; a ring task needs a rule such as gkl or W184")
    if rule.random:
        plain = rule.with_update("parallel")
        raise InputError(f"{rule} updates at random, and tasks need parallel update; use {plain}")
    return rule
