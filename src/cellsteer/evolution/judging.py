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
from cellsteer.evolution.arena import Arena
from cellsteer.evolution.found import LONG_RING, Kind, Method, kinds
from cellsteer.evolution.scoring import Score, score
from cellsteer.evolution.work import require_scores, require_work
from cellsteer.rules import Rule


def arenas_to_judge(
    home: Arena, method: Method, sizes: Iterable[int] | None, rules: int, samples: int
) -> list[Arena]:
    """Return the search's own arena and one for each size, with step limits in proportion."""
    if sizes is None:
        sizes = getattr(home.task, "published_sizes", ()) if method == "classic" else ()
    if isinstance(sizes, str | bytes) or not np.iterable(sizes):
        raise InputError(f"test_sizes={sizes!r} is not a list; give one, as in [599, 999]")
    checked = sorted(
        {home.size, *(whole_number("test_sizes", size, 1, MAX_RING) for size in sizes)}
    )
    steps = sum(home.steps * size**2 // home.size for size in checked) // sum(checked)  # A cell's.
    causes = ("runs", "test_samples", "test_sizes")
    require_work(rules, samples, sum(checked), steps, "testing the winners", *causes)
    require_scores(rules, sum(checked), "runs or test_sizes")
    return [Arena.checked(home.task, size, home.steps * size // home.size) for size in checked]


@dataclass(frozen=True)
class Judge:
    samples: int
    seed: int
    job: Job

    def score(self, rules: Rule | Iterable[Rule], arena: Arena, use: str, **options: Any) -> Score:
        """Score on rings that serve this `use` and size alone."""
        return score(
            rules,
            arena.task,
            size=arena.size,
            steps=arena.steps,
            samples=self.samples,
            rng=[self.seed, arena.size, *use.encode()],
            threads=self.job.threads,
            device=self.job.device,
            **options,
        )

    def scores(
        self, rules: tuple[Rule, ...], arenas: list[Arena], progress: Progress | None
    ) -> dict[int, Score]:
        work = np.cumsum([0, *(arena.size**2 for arena in arenas)])
        return {
            arena.size: self.score(rules, arena, "winners", progress=within(progress, *span))
            for arena, span in zip(arenas, pairwise(work / work[-1]), strict=True)
        }

    def strategies(self, home: Arena, scores: dict[int, Score]) -> tuple[Kind, ...] | None:
        """Return how each rule classifies density, if these scores can tell."""
        longest = scores[max(scores)]
        if not getattr(home.task, "has_strategies", False) or longest.size < LONG_RING:
            return None
        return kinds(self.score(longest.rules, home, "easy", rings="uniform").value, longest.value)
