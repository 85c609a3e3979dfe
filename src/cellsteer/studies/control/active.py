"""Figures 6 and 7: worlds with a dynamics of their own."""

import numpy as np

from cellsteer.control import Lesson
from cellsteer.studies.chapter import Section
from cellsteer.studies.claims import ALWAYS_RUNS, Claim, always_claim, explained, number_claim
from cellsteer.studies.control.agents import (
    UNLEARNED,
    apply,
    final_density,
    minority_rule,
    strategy_claim,
    strategy_table,
    train,
)
from cellsteer.studies.control.curves import STEPS, DensityCurve
from cellsteer.studies.control.drawing import (
    CurvePanel,
    SteeringPanel,
    curve_figure,
    learning_figure,
)
from cellsteer.studies.control.life import LIFE
from cellsteer.studies.control.passive import HIGH_TARGET, SHORT_OF_TARGET
from cellsteer.studies.intervals import fraction_of, share_of
from cellsteer.studies.lab import Lab

FRUSTRATED = "H0HGE1p"
DOUBLY_FRUSTRATED = "H08H1234567p"
LONG_LIFE = 5_000
_LOWEST, _HIGHEST = 0, 1
_NO_AGENTS = "The cause is unknown. No agent takes part, so it is not our reading of the agents."
_CROWDED = "Among ten agents, one's flip changes what another senses."


def natural_densities(lab: Lab) -> Section:
    frustrated, doubly, life = (
        DensityCurve.measure(lab, rule) for rule in (FRUSTRATED, DOUBLY_FRUSTRATED, LIFE)
    )
    old_life = DensityCurve.measure(lab, LIFE, steps=LONG_LIFE)

    def extreme(statement: str, published: str, curve: DensityCurve, end: int) -> Claim:
        estimate = fraction_of(curve.extremes(lab)[:, end])
        drawn = np.sort(curve.density.mean(axis=0))[-end]
        note = (
            f"New runs from initial density {curve.extreme_starts[end]}. The figure's runs, which "
            f"picked that start and so are biased outward, give {drawn:.3f}."
        )
        return number_claim(statement, published, estimate, note=note)

    def panel(
        title: str, published: float, end: int, *curves: DensityCurve, ceiling: float = 1.0
    ) -> CurvePanel:
        labelled = {f"step {curve.steps:,}": curve for curve in curves}
        return CurvePanel(title, labelled, curves[0].extreme_starts[end], published, ceiling)

    figure = curve_figure(
        6,
        "The three active worlds on 100² cells, with 95% bands. Dashed lines are the limits that "
        f"the paper gives. Each snapshot is of step {STEPS}, from the start that tests "
        "that limit. Life has a finer scale.",
        [
            panel(f"Frustrated, {FRUSTRATED}", 0.38, _LOWEST, frustrated),
            panel(f"Doubly frustrated, {DOUBLY_FRUSTRATED}", 0.62, _HIGHEST, doubly),
            panel(f"Life, {LIFE}", 0.03, _HIGHEST, life, old_life, ceiling=0.125),
        ],
    )
    return Section(
        "What active worlds do unaided",
        "The frustrated identity flips any cell whose eight neighbours are all 0. The doubly "
        "frustrated one also flips a cell whose neighbours are all 1. A density is natural if "
        "some random start leads to it.",
        [figure],
        [
            explained(
                extreme(f"Lowest natural density of {FRUSTRATED}", "0.38", frustrated, _LOWEST),
                _NO_AGENTS,
            ),
            explained(
                extreme(
                    f"Highest natural density of {DOUBLY_FRUSTRATED}", "0.62", doubly, _HIGHEST
                ),
                _NO_AGENTS,
            ),
            explained(
                extreme(
                    f"Highest natural density of Life, at the paper's {STEPS} steps",
                    "0.03",
                    life,
                    _HIGHEST,
                ),
                "A random start is still active so soon. Life settles over thousands of steps.",
            ),
            extreme(
                f"Highest natural density of Life, after {LONG_LIFE:,} steps",
                "0.03",
                old_life,
                _HIGHEST,
            ),
        ],
    )


def frustrated_worlds(lab: Lab) -> Section:
    alone = train(lab, FRUSTRATED, HIGH_TARGET, agents=1)
    together = train(lab, FRUSTRATED, HIGH_TARGET, agents=10)
    doubly_alone = train(lab, DOUBLY_FRUSTRATED, HIGH_TARGET, agents=1)
    doubly_together = train(lab, DOUBLY_FRUSTRATED, HIGH_TARGET, agents=10)
    emptying = train(lab, FRUSTRATED, 0, agents=1)
    applied, emptied = apply(lab, FRUSTRATED, alone), apply(lab, FRUSTRATED, emptying)
    many, doubly_many = (
        train(lab, rule, HIGH_TARGET, agents=1, runs=ALWAYS_RUNS)
        for rule in (FRUSTRATED, DOUBLY_FRUSTRATED)
    )

    figure = learning_figure(
        7,
        f"One agent's mean strategy while learning in {FRUSTRATED} on 13² cells, and the density "
        "when 20 agents apply it on 100² cells.",
        {"Target 5.4": alone, "Target 0": emptying},
        [
            SteeringPanel(
                "Applied",
                {"target 0": emptied, "target 5.4": applied},
                {"the paper": 0.3, "5.4/9": HIGH_TARGET / 9},
            )
        ],
    )
    table = strategy_table(
        "frustrated-strategies",
        {
            "Frustrated, target 5.4, one agent": alone,
            "Frustrated, target 5.4, ten agents": together,
            "Doubly frustrated, target 5.4, one agent": doubly_alone,
            "Doubly frustrated, target 5.4, ten agents": doubly_together,
            "Frustrated, target 0, one agent": emptying,
        },
    )
    return Section(
        "Learning in frustrated worlds",
        "These worlds undo a lone flip in an empty neighbourhood, so it teaches nothing. The "
        "paper does not say how many agents learn here; we try one and ten.",
        [figure, table],
        [
            _untouched(f"{FRUSTRATED} leaves P(0) unlearned, with one agent", many, [0]),
            explained(
                _untouched(f"{FRUSTRATED} leaves P(0) unlearned, with ten agents", together, [0]),
                _CROWDED,
            ),
            _untouched(
                f"{DOUBLY_FRUSTRATED} leaves P(0) and P(9) unlearned, with one agent",
                doubly_many,
                [0, 9],
            ),
            explained(
                _untouched(
                    f"{DOUBLY_FRUSTRATED} leaves P(0) and P(9) unlearned, with ten agents",
                    doubly_together,
                    [0, 9],
                ),
                _CROWDED,
            ),
            strategy_claim(
                f"Target 5.4 in {FRUSTRATED} otherwise teaches what the passive world does",
                "P = 1 up to m = 5, and 0 above",
                minority_rule(HIGH_TARGET) | {0: UNLEARNED},
                alone.probabilities,
            ),
            explained(
                number_claim(
                    f"Applied in {FRUSTRATED}, the strategy for target 5.4 gives that density",
                    "0.6",
                    final_density(applied),
                ),
                SHORT_OF_TARGET,
            ),
            strategy_claim(
                f"Target 0 in {FRUSTRATED} takes every P but P(0) to 0",
                "P(0) = 0.5, the rest 0",
                minority_rule(0) | {0: UNLEARNED},
                emptying.probabilities,
            ),
            number_claim(
                "Density when the strategy for target 0 is applied", "0.3", final_density(emptied)
            ),
        ],
    )


def _untouched(statement: str, lesson: Lesson, counts: list[int]) -> Claim:
    visits = " and ".join(
        f"m = {m} came up {lesson.visits[:, m].mean():,.0f} times" for m in counts
    )
    return always_claim(
        statement,
        f"always {UNLEARNED}",
        share_of(np.all(lesson.trace[..., counts] == UNLEARNED, axis=(1, 2))),
        test=f"In every run, each record of it is exactly {UNLEARNED}.",
        note=f"In an average run, {visits}.",
    )
