"""The paper's learner beside the one that learns by feedback, over the same targets."""

import numpy as np
import pandas as pd

from cellsteer import plots
from cellsteer.control import World, learn, steer
from cellsteer.control.lessons import Method
from cellsteer.engines.agents import COUNTS
from cellsteer.studies.beyond.protocol import AGENTS, FRUSTRATED, TOLERANCE, protocol_of
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, Estimate, aim_claim, weakest
from cellsteer.studies.drawing import COLOURS, GREY, WIDTH, name_panel, shared_legend
from cellsteer.studies.intervals import fraction_of
from cellsteer.studies.lab import Lab

WORLDS = {
    "Passive": World("I", FRUSTRATED.shape),
    "H0HGE1p": FRUSTRATED,
    "H0HGE1p, noise 0.001": World("H0HGE1p@n0.001", FRUSTRATED.shape),
}
_METHODS: tuple[Method, ...] = ("flip", "feedback")
_TARGETS = 7


def section(lab: Lab) -> Section:
    table = pd.concat([_trials(part, name) for part, name in lab.each(list(WORLDS))])
    worst = table.groupby("method")["worst"].max()
    figure, axes = plots.figure(ncols=len(WORLDS), figsize=(WIDTH, 4.2))
    for ax, (name, rows) in zip(axes, table.groupby("world", sort=False), strict=True):
        ends = [rows["target"].min(), rows["target"].max()]
        ax.plot(ends, ends, color=GREY, linestyle="dashed", label="on target")
        for colour, method in zip(COLOURS, _METHODS, strict=False):
            own = rows[rows["method"] == method]
            ax.plot(own["target"], own["held"], "o", color=colour, label=f"learned by {method}")
        ax.set(xlabel="target", ylabel="density held")
        name_panel(ax, str(name))
    shared_legend(axes)
    return Section(
        "A learner that hits its target",
        "The paper's agents learn which write brings their own count nearer to the target. That "
        f"leaves a threshold, and their worst run missed by {worst['flip']:.3f}. With the same "
        "senses and budget, agents can instead follow their strategy while they learn, and shift "
        "it until their counts average to the target. "
        f"Their worst run missed by {worst['feedback']:.3f}.",
        [
            Exhibit(
                "learners",
                "Two ways to learn",
                f"{AGENTS} agents learn on 100² cells for {2 * protocol_of(lab).steps:,} epochs, "
                "and then steer fresh starts. The targets run from just above the density that "
                "always writing 0 holds to just below that of always writing 1.",
                table,
                figure,
            )
        ],
        [_claim(name, table) for name in WORLDS],
        finding=f"Agents that learn by feedback end within {worst['feedback']:.3f} of their "
        f"targets, and the paper's within {worst['flip']:.3f}.",
    )


def _trials(lab: Lab, name: str) -> pd.DataFrame:
    world, protocol, rows = WORLDS[name], protocol_of(lab), []
    steps, seeds = protocol.steps, lab.runs(protocol.seeds)
    ends = np.outer([0, 1], np.ones(COUNTS))
    low, high = steer(world, ends, steps=steps, rng=lab.rng, threads=lab.threads).held
    targets = np.linspace(low + TOLERANCE, high - TOLERANCE, _TARGETS).tolist()
    for part, (target, method) in lab.each([(x, method) for x in targets for method in _METHODS]):
        lesson = learn(
            world,
            target_density=target,
            method=method,
            agents=AGENTS,
            epochs=2 * steps,
            every=2 * steps,
            replicas=seeds,
            rng=part.rng,
            threads=lab.threads,
        )
        outcome = steer(
            world, lesson, steps=steps, agents=AGENTS, rng=part.rng, threads=lab.threads
        )
        misses = np.abs(outcome.held - target)
        row = {"world": name, "method": method, "sees": outcome.sees, "move": outcome.move}
        measured = {"held": outcome.held.mean(), "worst": misses.max(), "distance": misses.mean()}
        interval = fraction_of(misses)
        measured |= {"low": interval.low, "high": interval.high, "runs": seeds}
        rows.append(row | {"target": target} | measured)
    return pd.DataFrame(rows)


def _claim(name: str, table: pd.DataFrame) -> Claim:
    rows = table[table["world"] == name]
    flips, feedback = (rows[rows["method"] == method] for method in _METHODS)
    return weakest(
        aim_claim(
            f"agents that learn by feedback hold {_TARGETS} targets ({name})",
            "no figure",
            Estimate(row["distance"], row["low"], row["high"], row["runs"]),
            test=f"At every target, a run's mean distance from it is at most {TOLERANCE}.",
            at_most=TOLERANCE,
            of=f"distance from {row['target']:.2f}",
            note=f"By flips, the mean distance was up to {flips['distance'].max():.3f}.",
        )
        for row in feedback.sort_values("high", ascending=False).to_dict("records")
    )
