"""Scores and searches as the chapter takes them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cellsteer.base.checks import Floats
from cellsteer.evolution import Found, evolve, score
from cellsteer.rules import PUBLISHED_SIZES, RuleLike
from cellsteer.studies.claims import Estimate
from cellsteer.studies.lab import Lab

SIZES = PUBLISHED_SIZES
SIZE = SIZES[0]
TEST_RINGS = 10_000


def measure(
    lab: Lab,
    rules: Sequence[RuleLike],
    task: str = "density",
    *,
    size: int | tuple[int, ...] = SIZE,
    steps: int | None = None,
    rings: int = TEST_RINGS,
) -> list[Estimate]:
    """Score each rule on the same fresh unbiased starts."""
    samples = lab.runs(rings)
    scored = score(
        rules, task, size=size, steps=steps, samples=samples, rng=lab.rng, threads=lab.threads
    )
    rows = np.transpose([scored.value, scored.low, scored.high]).tolist()
    return [Estimate(value, low, high, samples) for value, low, high in rows]


def search(lab: Lab, task: str, **options: Any) -> Found:
    return evolve(
        task, size=SIZE, rng=lab.rng, threads=lab.threads, progress=lab.advance, **options
    )


def scores_at(found: Found, size: int = SIZE) -> Floats:
    """Return the score of each run's winner."""
    return np.asarray(found.scores[size].value)
