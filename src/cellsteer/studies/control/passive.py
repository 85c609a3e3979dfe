"""Figure 5: learning in a world that keeps every change."""

import numpy as np
from numpy.typing import NDArray

from cellsteer.control import Lesson
from cellsteer.studies.chapter import Section
from cellsteer.studies.claims import Claim, bounded_claim, explained, number_claim
from cellsteer.studies.control.agents import (
    TOLERANCE,
    apply,
    final_density,
    minority_rule,
    strategy_claim,
    strategy_table,
    train,
)
from cellsteer.studies.control.drawing import SteeringPanel, learning_figure
from cellsteer.studies.intervals import fraction_of, mean_of
from cellsteer.studies.lab import Lab

IDENTITY = "I"
TARGET = 2
HIGH_TARGET = 5.4
OTHER_RATES = (0.002, 0.05)
SHORT_OF_TARGET = (
    "They learn to write 1 up to a count of 5, to which the paper's Figure 4 gives 0.5."
)
_MINORITY = "P = 1 below m = 2, and 0 above"


def learning(lab: Lab) -> Section:
    alone = train(lab, IDENTITY, TARGET, agents=1)
    together = train(lab, IDENTITY, TARGET, agents=10)
    rates = {rate: train(lab, IDENTITY, TARGET, agents=10, rate=rate) for rate in OTHER_RATES}
    high = train(lab, IDENTITY, HIGH_TARGET, agents=10)
    applied, applied_high = apply(lab, IDENTITY, together), apply(lab, IDENTITY, high)

    lessons = {"Target 2, one agent": alone, "Target 2, ten agents": together}
    figure = learning_figure(
        5,
        "Mean strategies while learning on 13² cells at rate 0.01, and the density when 20 agents "
        "on 100² cells apply what ten learned. P(0) and P(9) come last because empty and full "
        "neighbourhoods are rare.",
        lessons,
        [
            SteeringPanel(
                "Applied",
                {"target 2": applied, "target 5.4": applied_high},
                {"2/9": TARGET / 9, "5.4/9": HIGH_TARGET / 9},
            )
        ],
    )
    table = strategy_table(
        "passive-strategies",
        lessons
        | {f"Target 2, ten agents, rate {rate}": lesson for rate, lesson in rates.items()}
        | {"Target 5.4, ten agents": high},
    )
    expected = minority_rule(TARGET)
    return Section(
        "Learning in a passive world",
        "In each epoch every agent flips a cell, the world takes a step, and the agent "
        "reinforces the flip if its count moved toward the target count. Here the world follows "
        "the identity rule, so every flip stays.",
        [figure, table],
        [
            strategy_claim(
                "One agent learns a minority rule", _MINORITY, expected, alone.probabilities
            ),
            strategy_claim(
                "Ten agents learn a minority rule", _MINORITY, expected, together.probabilities
            ),
            strategy_claim(
                "The rate barely matters: a fifth of ours, or five times ours, gives that rule",
                _MINORITY,
                expected,
                *(lesson.probabilities for lesson in rates.values()),
            ),
            _pull_toward_half(lab),
            _sooner(
                "Ten agents learn P(0) and P(9) sooner than one",
                epochs_to_learn_ends(alone.times, alone.trace)
                - epochs_to_learn_ends(together.times, together.trace),
            ),
            _mixed_targets(lab),
            number_claim(
                "Applied, the strategy for target 2 gives the density of MLE1s",
                "0.25",
                final_density(applied),
            ),
            explained(
                number_claim(
                    "Applied, the strategy for target 5.4 gives the target density",
                    "0.6",
                    final_density(applied_high),
                ),
                SHORT_OF_TARGET,
            ),
        ],
    )


def epochs_to_learn_ends(times: NDArray[np.int64], trace: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return when each run first had P(0) near 1 and P(9) near 0, or the last epoch if never."""
    learned = (trace[..., 0] > 1 - TOLERANCE) & (trace[..., 9] < TOLERANCE)
    return np.asarray(np.where(learned, times, times[-1]).min(axis=-1))


def _sooner(statement: str, epochs_saved: NDArray[np.int64]) -> Claim:
    return bounded_claim(
        statement,
        "yes",
        mean_of(epochs_saved),
        test=f"It takes fewer epochs to bring both within {TOLERANCE} of their predicted values.",
        above=0,
        of="epochs saved",
    )


def _pull_toward_half(lab: Lab) -> Claim:
    lesson = train(lab, IDENTITY, TARGET, agents=1, density=TARGET / 9)
    second_half = lesson.density[:, len(lesson.times) // 2 :].mean(axis=1)
    return number_claim(
        "Learning pulls the density toward a half, even from the target density",
        "0.5",
        fraction_of(second_half),
    )


def _mixed_targets(lab: Lab) -> Claim:
    def first_agent(lesson: Lesson) -> NDArray[np.int64]:
        return epochs_to_learn_ends(lesson.times, lesson.trace[:, :, 0])

    # Both classes draw the same random numbers, so only the other agents' targets differ.
    alike, mixed = (
        train(twin, IDENTITY, [TARGET, *others], agents=10, shared=False, every=100)
        for twin, others in ((lab.twin(), [TARGET] * 9), (lab, range(1, 10)))
    )
    return explained(
        _sooner(
            "An agent learns P(0) and P(9) sooner among nine others with mixed targets",
            first_agent(alike) - first_agent(mixed),
        ),
        "As we read the paper, a learning agent flips its cell whatever its target, so "
        "the others' targets change nothing that it sees.",
    )
