"""Figure 8: learning and steering in the Game of Life."""

from cellsteer.control import Lesson, Outcome
from cellsteer.studies.chapter import Section
from cellsteer.studies.claims import ALWAYS_RUNS, Claim, always_claim, explained, number_claim
from cellsteer.studies.control.agents import (
    EPOCHS,
    UNLEARNED,
    apply,
    final_density,
    strategy_claim,
    strategy_table,
    train,
)
from cellsteer.studies.control.curves import LATTICE
from cellsteer.studies.control.drawing import SteeringPanel, learning_figure
from cellsteer.studies.intervals import fraction_of, share_of
from cellsteer.studies.lab import Lab

LIFE = "H3H23p"
LOW_TARGET = 0.03
LIFE_STEPS = 10_000
ALWAYS_ONE = [1.0] * 10
_NO_DURATION = "The cause is unknown. The paper gives no duration, and more runs may die later."


def learning(lab: Lab) -> Section:
    low, one, nine = (train(lab, LIFE, target, agents=10) for target in (LOW_TARGET, 1, 9))
    applied_low, applied_one, applied_nine, filling = (
        apply(lab, LIFE, strategy, steps=LIFE_STEPS) for strategy in (low, one, nine, ALWAYS_ONE)
    )
    trickling = apply(lab, LIFE, ALWAYS_ONE, steps=LIFE_STEPS, writes=1)

    lessons = {"Target 0.03": low, "Target 1": one, "Target 9": nine}
    figure = learning_figure(
        8,
        "Above, ten agents' mean strategy while learning in Life on 13² cells; the paper shows the "
        "first panel. Below, the density when 20 agents apply a strategy on 100² cells, with 95% "
        "bands. The fall from 0.5 is cut off.",
        lessons,
        [
            _panel("Target 0.03, applied", {"learned strategy": applied_low}),
            _panel("Target 1, applied", {"learned strategy": applied_one}),
            _panel(
                "Target 9, applied",
                {
                    "learned strategy": applied_nine,
                    "every P = 1": filling,
                    "every P = 1, one write a step": trickling,
                },
                {"the paper": 0.06},
            ),
        ],
    )
    return Section(
        "Learning in the Game of Life",
        "Life answers a single flip with a cascade, and an isolated 1 dies at once. The paper "
        "finds that its agents either kill this world or barely raise its density.",
        [figure, strategy_table("life-strategies", lessons)],
        [
            _extinct(
                "One learning agent kills Life, on 13² cells",
                train(lab, LIFE, LOW_TARGET, agents=1, runs=ALWAYS_RUNS),
                f"{EPOCHS:,} epochs",
            ),
            explained(
                _extinct(
                    "One learning agent kills Life, on 100² cells",
                    train(lab, LIFE, LOW_TARGET, agents=1, shape=LATTICE),
                    f"{EPOCHS:,} epochs",
                ),
                "The cause is unknown. The paper gives no size here, so we also try 13² cells.",
            ),
            strategy_claim(
                "The strategy learned for target 0.03",
                "P(0) = 0.5, P(1) to P(3) = 0, P(4) = 1",
                {0: UNLEARNED, 1: 0, 2: 0, 3: 0, 4: 1},
                low.probabilities,
            ),
            explained(
                _extinct(
                    "Applied, the strategy for target 0.03 kills Life",
                    applied_low,
                    f"{LIFE_STEPS:,} steps",
                ),
                _NO_DURATION,
            ),
            strategy_claim("Target 1 teaches P(0)", "P(0) = 1", {0: 1}, one.probabilities),
            explained(
                _extinct(
                    "Applied, the strategy for target 1 kills Life",
                    applied_one,
                    f"{LIFE_STEPS:,} steps",
                ),
                _NO_DURATION,
            ),
            explained(
                strategy_claim(
                    "Target 9 takes every P to 1",
                    "every P = 1",
                    dict(enumerate(ALWAYS_ONE)),
                    nine.probabilities,
                ),
                "At m = 4, writing 1 tends to lower the next count, so P(4) goes to 0.",
            ),
            explained(
                number_claim(
                    "Density with every P = 1, if all 20 agents write in each step",
                    "0.06",
                    final_density(filling),
                ),
                "The paper does not say how often agents write, so we also try one write a step.",
            ),
            number_claim(
                "Density with every P = 1, if agents take turns, one write in each step",
                "0.06",
                final_density(trickling),
                note="A second reading, made after the first disagreed.",
            ),
        ],
    )


def _panel(
    title: str, curves: dict[str, Outcome], levels: dict[str, float] | None = None
) -> SteeringPanel:
    return SteeringPanel(title, curves, levels or {}, ceiling=0.15)


def _extinct(statement: str, result: Lesson | Outcome, duration: str) -> Claim:
    final = result.density[:, -1]
    return always_claim(
        statement,
        "always",
        share_of(final == 0),
        test=f"Every run has no live cell after {duration}.",
        note=f"Final density {fraction_of(final)}.",
    )
