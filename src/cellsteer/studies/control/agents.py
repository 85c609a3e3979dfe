"""Learning and steering at the paper's sizes, and the claims made of their results."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from cellsteer.base.checks import Floats
from cellsteer.control import Lesson, Outcome, World, learn, steer
from cellsteer.studies.chapter import Exhibit
from cellsteer.studies.claims import Claim, Estimate, bounded_claim, weakest
from cellsteer.studies.control.choices import reading_of
from cellsteer.studies.control.curves import LATTICE
from cellsteer.studies.intervals import fraction_of
from cellsteer.studies.lab import Lab

CLASSROOM = (13, 13)
EPOCHS = 20_000
AGENT_RUNS = 32
STEERING_AGENTS = 20
STEERING_STEPS = 50_000  # Twenty agents then write to each cell about a hundred times.
RECORDS = 200
UNLEARNED = 0.5
TOLERANCE = 0.05  # Half the last digit of the paper's only fractional probability, 0.5.


def train(
    lab: Lab,
    rule: str,
    target: float | Sequence[float],
    *,
    agents: int,
    shape: tuple[int, int] = CLASSROOM,
    density: float = 0.5,
    every: int = 10,
    runs: int = AGENT_RUNS,
    **options: Any,
) -> Lesson:
    reading = reading_of(lab)
    return learn(
        World(rule, reading.shape or shape, density=density),
        target_count=target,
        agents=agents,
        epochs=reading.lasting(EPOCHS),
        every=reading.lasting(every),
        move=reading.move,
        undo=reading.undo,
        acting=reading.acting,
        replicas=lab.runs(runs),
        rng=lab.rng,
        threads=lab.threads,
        **options,
    )


def apply(
    lab: Lab,
    rule: str,
    strategy: Lesson | Sequence[float],
    *,
    steps: int = STEERING_STEPS,
    writes: int = STEERING_AGENTS,
) -> Outcome:
    reading = reading_of(lab)
    steps = reading.lasting(steps)
    return steer(
        World(rule, reading.shape or LATTICE),
        strategy,
        agents=STEERING_AGENTS,
        writes=reading.writes or writes,
        move=reading.move,
        steps=steps,
        every=steps // RECORDS,
        replicas=lab.runs(AGENT_RUNS),
        rng=lab.rng,
        threads=lab.threads,
    )


def final_density(outcome: Outcome) -> Estimate:
    return fraction_of(outcome.density[:, -1])


def minority_rule(target: float) -> dict[int, float]:
    """Return the P(m) that the paper predicts. It predicts none for m equal to the target."""
    return {m: float(m < target) for m in range(10) if m != target}


def strategy_claim(
    statement: str,
    published: str,
    expected: Mapping[int, float],
    *strategies: Floats,
) -> Claim:
    """Judge learned strategies, each (runs, 10), by the entry furthest from what is `expected`."""
    entries = [(m, fraction_of(learned[:, m])) for learned in strategies for m in expected]

    def miss(entry: tuple[int, Estimate]) -> float:
        m, estimate = entry
        return max(expected[m] - estimate.low, estimate.high - expected[m])

    return weakest(
        bounded_claim(
            statement,
            published,
            estimate,
            test=f"Each P(m) that the paper gives is matched within {TOLERANCE}.",
            above=expected[m] - TOLERANCE,
            below=expected[m] + TOLERANCE,
            of=f"worst entry, P({m})",
            note="; ".join(_spell(learned) for learned in strategies),
        )
        for m, estimate in sorted(entries, key=miss, reverse=True)
    )


def _spell(learned: Floats) -> str:
    return "P = " + " ".join(f"{p:g}" for p in learned.mean(axis=0).round(2))


def strategy_table(name: str, lessons: Mapping[str, Lesson]) -> Exhibit:
    data = pd.DataFrame(
        [lesson.probabilities.mean(axis=0) for lesson in lessons.values()],
        columns=[f"P({m})" for m in range(10)],
    )
    data.insert(0, "Setting", list(lessons))
    return Exhibit(name, "Learned strategies", f"Means over runs, after {EPOCHS:,} epochs.", data)
