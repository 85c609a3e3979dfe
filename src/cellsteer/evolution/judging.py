"""Judge the winners of a search, on starts that it never saw."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.engines.job import Job, Progress, within
from cellsteer.evolution.found import LONG_RING, Kind, Method, kinds
from cellsteer.evolution.posing import Posed, SizeLike, checked_shape
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.scoring import Score, score
from cellsteer.evolution.tasks import Shape
from cellsteer.evolution.work import require_scores, require_work
from cellsteer.rules import Rule, Schedule


def problems_to_judge(
    trained: Problem, method: Method, sizes: Iterable[SizeLike] | None, rules: int, samples: int
) -> list[Problem]:
    """Return the search's own problem and one for each size, with step limits in proportion."""
    task, own = trained.posed.task, trained.posed.shape
    if sizes is None:
        sizes = (
            getattr(task, "published_sizes", ()) if method == "classic" and len(own) == 1 else ()
        )
    if isinstance(sizes, str | bytes) or not np.iterable(sizes):
        raise InputError(f"test_sizes={sizes!r} is not a list; give one, as in [599, 999]")
    shapes = sorted({own, *(_test_shape(size, len(own)) for size in sizes)}, key=math.prod)
    cells = sum(map(math.prod, shapes))
    updates = sum(trained.steps_at(Posed(task, shape)) * math.prod(shape) for shape in shapes)
    causes = ("runs", "test_samples", "test_sizes")
    require_work(rules, samples, cells, updates // cells, "testing the winners", *causes)
    require_scores(rules, cells, "runs or test_sizes")
    return list(map(trained.resized, shapes))


def _test_shape(size: SizeLike, dimensions: int) -> Shape:
    """One number serves for both sides of a lattice."""
    if len(shape := checked_shape("test_sizes", size)) > dimensions:
        raise InputError(
            f"test_sizes has the lattice {shape}, but the search is on rings; give numbers"
        )
    return checked_shape("test_sizes", shape * (dimensions // len(shape)))


@dataclass(frozen=True)
class Judge:
    samples: int
    seed: int
    job: Job

    def score(
        self, rules: Rule | Iterable[Rule | Schedule], problem: Problem, use: str, **options: Any
    ) -> Score:
        """Score on starts that serve this `use` and size alone."""
        return score(
            rules,
            problem.posed.task,
            size=problem.posed.shape,
            steps=problem.steps,
            samples=self.samples,
            rng=[self.seed, *problem.posed.shape, *use.encode()],
            threads=self.job.threads,
            device=self.job.device,
            **options,
        )

    def scores(
        self, rules: tuple[Rule, ...], problems: list[Problem], progress: Progress | None
    ) -> dict[Any, Score]:
        work = np.cumsum([0, *(each.posed.cells * (each.steps + 1.0) for each in problems)])
        return {
            each.posed.size: self.score(rules, each, "winners", progress=within(progress, *span))
            for each, span in zip(problems, pairwise(work / work[-1]), strict=True)
        }

    def strategies(self, trained: Problem, scores: dict[Any, Score]) -> tuple[Kind, ...] | None:
        """Return how each rule classifies density, if these scores can tell."""
        longest, posed = scores[max(scores)], trained.posed
        applies = getattr(posed.task, "has_strategies", False) and len(posed.shape) == 1
        if not applies or longest.size < LONG_RING:
            return None
        easy = self.score(longest.rules, trained, "easy", rings="uniform")
        return kinds(easy.value, longest.value)
