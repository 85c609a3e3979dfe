"""What the paper's kind of agent can hold: the reach, and strategies evolved for targets in it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cellsteer import plots
from cellsteer.control import Reach, Strategy, evolve_strategy, reach
from cellsteer.control.steering import powers
from cellsteer.studies.beyond.protocol import (
    ACTIVE,
    AGENTS,
    LIMITS,
    PAPER,
    TOLERANCE,
    protocol_of,
    tally,
)
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, Estimate, aim_claim, bounded_claim, explained
from cellsteer.studies.drawing import RED, WIDTH, name_panel
from cellsteer.studies.intervals import fraction_of
from cellsteer.studies.lab import Lab

TARGETS = 5


class _Evolved(NamedTuple):
    row: dict[str, object]
    claim: Claim


def sections(lab: Lab) -> list[Section]:
    reaches, evolved = {}, []
    for part, name in lab.each(list(ACTIVE)):
        # The first job is the survey, which the targets of the others depend on.
        for job, index in part.each(range(1 + TARGETS), [TARGETS] + [1] * TARGETS):
            if index == 0:
                reaches[name] = _survey(job, name)
            else:
                evolved.append(_evolve(job, name, reaches[name], index / (TARGETS + 1)))
    return [_reach_section(reaches), _evolved_section(evolved)]


def _survey(lab: Lab, name: str) -> Reach:
    protocol = protocol_of(lab)
    return reach(
        ACTIVE[name],
        agents=protocol.agent_counts,
        steps=protocol.steps,
        repetitions=lab.runs(16),
        rng=lab.rng,
        threads=lab.threads,
        progress=lab.advance,
    )


def _extremes(found: Reach) -> tuple[Estimate, Estimate]:
    lowest, highest = found.extremes[found.agents.tolist().index(AGENTS)]
    return fraction_of(lowest), fraction_of(highest)


def _evolve(lab: Lab, name: str, found: Reach, share: float) -> _Evolved:
    """Evolve a strategy for the target that lies this share of the way up the reach."""
    target = float(np.interp(share, (0, 1), [end.value for end in _extremes(found)]))
    bred = evolve_strategy(
        found.world,
        target_density=target,
        agents=AGENTS,
        steps=found.steps,
        generations=protocol_of(lab).generations,
        rng=lab.rng,
        threads=lab.threads,
    )
    move, sees = powers(bred.strategy)
    held, wanted = fraction_of(bred.densities), f"within {TOLERANCE} of {target:.3f}"
    distance = fraction_of(np.abs(bred.densities - target))
    statement = f"an evolved strategy ({sees}, {move}) keeps the density of {name} {wanted}"
    claim = aim_claim(
        statement,
        LIMITS[name],
        distance,
        test=f"The mean distance of a run from the target is at most {TOLERANCE}.",
        at_most=TOLERANCE,
        of="distance",
    )
    row: dict[str, object] = {
        "world": name,
        "sees": sees,
        "move": move,
        "P(0) to P(9)": " ".join(f"{chance:.2f}" for chance in bred.strategy.probabilities),
        "target": target,
        "held [95% interval]": str(held),
        "distance of a run": str(distance),
        "verdict": claim.verdict,
    }
    return _Evolved(row, claim)


def _reach_section(reaches: dict[str, Reach]) -> Section:
    figure, axes = plots.figure(ncols=len(reaches), figsize=(WIDTH, 4.6))
    tables = []
    for ax, (name, found) in zip(axes, reaches.items(), strict=True):
        ax.axhline(PAPER[name], color=RED, linestyle="--", lw=1.2, label="the paper, 20 agents")
        name_panel(found.plot(ax), name)
        move, sees = powers(Strategy(found.lowest_strategy))
        tables.append(found.to_frame().assign(world=name, sees=sees, move=move))
    figure.legend(
        *ax.get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False
    )
    for ax in axes:
        ax.get_legend().remove()
    who = f"Count strategies ({sees}, {move})"
    return Section(
        "The reach of ten numbers",
        "The paper's agents land at random and know only how many of the nine cells around them "
        "are alive. That leaves 1,024 deterministic strategies, so we try them all. A run starts "
        f"at density 0.5 on 100² cells and lasts {found.steps:,} steps; what it holds is its mean "
        "density over the last tenth.",
        [
            Exhibit(
                "reach",
                "The reach diagram",
                f"Agents see the {sees} and {move}. A dot is one run, so luck puts some outside "
                "the band. Each extreme is the mean of runs that played no part in choosing it, "
                "with its 95% interval.",
                pd.concat(tables),
                figure,
            )
        ],
        [
            explained(
                bounded_claim(
                    f"{who} cannot raise Life above the paper's best",
                    LIMITS["Life"],
                    _extremes(reaches["Life"])[1],
                    test="The highest density held is below 0.065.",
                    below=0.065,
                ),
                "We passed this limit: the paper tried the strategies that it learned, and we "
                "try all 1,024, with every agent writing in each step.",
            ),
            bounded_claim(
                f"{who} cannot lower H0HGE1p below the paper's best",
                LIMITS["H0HGE1p"],
                _extremes(reaches["H0HGE1p"])[0],
                test="The lowest density held is above 0.25.",
                above=0.25,
            ),
        ],
    )


def _evolved_section(evolved: list[_Evolved]) -> Section:
    table = pd.DataFrame([result.row for result in evolved])
    return Section(
        "Evolved strategies",
        "The island search that breeds density classifiers can breed the ten probabilities too, "
        f"with the distance from a target as the fitness. We ask for {TARGETS} evenly spaced "
        f"targets inside each reach, to be held within {TOLERANCE} by {AGENTS} agents: "
        f"{tally([result.claim for result in evolved])}.",
        [
            Exhibit(
                "evolved",
                "Evolved strategies",
                "Measured in runs that the search never saw.",
                table,
            )
        ],
        [result.claim for result in evolved],
    )
