"""What `method="islands"` reaches, on every core. On two with AVX2 it takes about four hours."""

import statistics
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import cellsteer as cs
from benchmarks import machine
from benchmarks.table import Row, verdict

SEEDS = (0, 1, 2)
FRESH_STARTS, FRESH_SEED = 2**20, 1000
LATTICE = {"size": (21, 21), "steps": 200}
BEST_PUBLISHED = ["wolz_de_oliveira_4", "wolz_de_oliveira", "wolz_de_oliveira_2"]


class Aim(NamedTuple):
    generations: int  # To the end of a pass.
    score: float
    minutes: int


SEARCHES: list[tuple[str, dict[str, Any], list[Aim]]] = [
    ("synchronisation", LATTICE, [Aim(400, 0.99, 5)]),
    ("density", LATTICE, [Aim(1960, 0.85, 5), Aim(6560, 0.88, 30)]),
    ("density", {"radius": 3}, [Aim(3500, 0.885, 15)]),
    ("density", {"radius": 4}, [Aim(3560, 0.89, 15)]),
    ("density", {"radius": 4, "start": BEST_PUBLISHED}, [Aim(3500, 0.91, 15)]),
]


def rows() -> Iterator[Row]:
    with machine.pinned(machine.ALL_CORES):
        for task, options, aims in SEARCHES:
            by_seed = [list(_passes(task, options, aims, seed)) for seed in SEEDS]
            for aim, results in zip(aims, zip(*by_seed, strict=True), strict=True):
                scores, minutes = zip(*results, strict=True)
                score, took = statistics.median(scores), statistics.median(minutes)
                yield Row(
                    f"{task}, {options}, {aim.generations:,} generations",
                    f"{', '.join(f'{each:.4f}' for each in scores)} in {took:.1f} min",
                    target=f"a median of {aim.score:g} in {aim.minutes} min",
                    verdict=verdict(score >= aim.score and took <= aim.minutes),
                )


def _passes(
    task: str, options: dict[str, Any], aims: list[Aim], seed: int
) -> Iterator[tuple[float, float]]:
    """Yield the champion's score on fresh starts, and the minutes of searching so far."""
    search, seconds = cs.Evolution(task, method="islands", rng=seed, **options), 0.0
    problem = {name: options.get(name) for name in ("size", "steps")}
    for aim in aims:
        began = time.perf_counter()
        search.advance(aim.generations - search.generation)
        seconds += time.perf_counter() - began
        fresh = cs.score(search.leader, task, **problem, samples=FRESH_STARTS, rng=FRESH_SEED)
        yield fresh.value, seconds / 60
