"""Judge the winners of a search, on rings that it never saw."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from cellsteer.base.checks import whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_RING
from cellsteer.engines.job import Job, Progress, within
from cellsteer.evolution.found import LONG_RING, Kind, Method, kinds
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.scoring import Score, score
from cellsteer.evolution.work import require_scores, require_work
from cellsteer.rules import Rule


def problems_to_judge(
    trained: Problem, method: Method, sizes: Iterable[int] | None, rules: int, samples: int
) -> list[Problem]:
    """Return the search's own problem and one for each size, with step limits in proportion."""
    if sizes is None:
        sizes = getattr(trained.task, "published_sizes", ()) if method == "classic" else ()
    if isinstance(sizes, str | bytes) or not np.iterable(sizes):
        raise InputError(f"test_sizes={sizes!r} is not a list; give one, as in [599, 999]")
    checked = sorted(
        {trained.size, *(whole_number("test_sizes", size, 1, MAX_RING) for size in sizes)}
    )
    cells, updates = sum(checked), sum(trained.steps * size**2 // trained.size for size in checked)
    causes = ("runs", "test_samples", "test_sizes")
    require_work(rules, samples, cells, updates // cells, "testing the winners", *causes)
    require_scores(rules, cells, "runs or test_sizes")
    return [
        Problem.checked(trained.task, size, trained.steps * size // trained.size)
        for size in checked
    ]


@dataclass(frozen=True)
class Judge:
    samples: int
    seed: int
    job: Job

    def score(
        self, rules: Rule | Iterable[Rule], problem: Problem, use: str, **options: Any
    ) -> Score:
        """Score on rings that serve this `use` and size alone."""
        return score(
            rules,
            problem.task,
            size=problem.size,
            steps=problem.steps,
            samples=self.samples,
            rng=[self.seed, problem.size, *use.encode()],
            threads=self.job.threads,
            device=self.job.device,
            **options,
        )

    def scores(
        self, rules: tuple[Rule, ...], problems: list[Problem], progress: Progress | None
    ) -> dict[int, Score]:
        work = np.cumsum([0, *(problem.size**2 for problem in problems)])
        return {
            problem.size: self.score(rules, problem, "winners", progress=within(progress, *span))
            for problem, span in zip(problems, pairwise(work / work[-1]), strict=True)
        }

    def strategies(self, trained: Problem, scores: dict[int, Score]) -> tuple[Kind, ...] | None:
        """Return how each rule classifies density, if these scores can tell."""
        longest = scores[max(scores)]
        if not getattr(trained.task, "has_strategies", False) or longest.size < LONG_RING:
            return None
        return kinds(
            self.score(longest.rules, trained, "easy", rings="uniform").value, longest.value
        )
