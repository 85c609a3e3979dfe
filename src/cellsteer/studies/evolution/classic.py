"""The paper's genetic algorithm, run many times: what its winners score, and how they work."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cellsteer import plots
from cellsteer.evolution import Found
from cellsteer.rules import PUBLISHED
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, bounded_claim, number_claim
from cellsteer.studies.drawing import COLOURS, RED, WIDTH, name_panel
from cellsteer.studies.evolution.scoring import SIZE, SIZES, TEST_RINGS, scores_at, search
from cellsteer.studies.intervals import mean_of, share_of
from cellsteer.studies.lab import Lab

RUNS = 300
QUICK_RUNS = 20
QUICK_RINGS = 2_000
_PUBLISHED_PARTICLE_RUNS = 7
_LARGE = SIZES[-1]
_COLOURS = {"default": COLOURS[1], "block-expanding": COLOURS[0], "particle": COLOURS[2]}
_BIN = 0.01


def section(lab: Lab) -> Section:
    found = search(
        lab,
        "density",
        method="classic",
        runs=lab.runs(lab.setting(quick=QUICK_RUNS, full=RUNS)),
        test_samples=lab.runs(lab.setting(quick=QUICK_RINGS, full=TEST_RINGS)),
        test_sizes=SIZES,
    )
    return Section(
        "What the genetic algorithm finds",
        "A run breeds 100 rules for 100 generations. Each generation is tried on 100 new rings, "
        "spread evenly over the densities; the best 20 rules survive, and crossover and two "
        "mutations make the rest. A default strategy always gives the same answer. A "
        "block-expanding one does so unless it sees a long block of the other state. A particle "
        "strategy sends signals across the ring, and so still works when the ring grows.",
        [_figure(found), _strategies(found)],
        _claims(found),
    )


def _figure(found: Found) -> Exhibit:
    figure, (training, spread, scaling) = plots.figure(figsize=(WIDTH, 4.0), ncols=3)
    plots.fitness(found.history, ax=training)
    training.set_ylim(0.38, 1.02)  # Room for the legend below the runs that stay at chance.
    name_panel(training, "Training")
    _draw_winners(spread, scaling, found)
    return Exhibit(
        "classic-runs",
        f"{len(found.rules)} runs of the classic algorithm",
        f"Each winner is scored on {found.scores[SIZE].samples:,} unbiased rings of each size, "
        "with twice as many steps as cells. Red marks the paper's own two rules, at their "
        "published scores.",
        found.summary(),
        figure,
    )


def _draw_winners(spread: Axes, scaling: Axes, found: Found) -> None:
    small, large = scores_at(found), scores_at(found, _LARGE)
    kinds = [np.asarray(found.strategies) == strategy for strategy in _COLOURS]
    spread.hist(
        [small[kind] for kind in kinds],
        bins=(np.arange(small.min() // _BIN, small.max() // _BIN + 2) * _BIN).tolist(),
        stacked=True,
        color=list(_COLOURS.values()),
        rwidth=0.9,
    )
    spread.set(xlabel=f"score on {SIZE} cells", ylabel="runs")
    spread.locator_params(axis="y", integer=True)
    name_panel(spread, "The winners")
    for kind, (strategy, colour) in zip(kinds, _COLOURS.items(), strict=True):
        label = f"{strategy} ({kind.sum()})"
        scaling.scatter(small[kind], large[kind], s=18, color=colour, linewidths=0, label=label)
    for name, offset in {"phi_exp": (36, 10), "phi_par": (-4, -34)}.items():
        printed = {score.size: score.value for score in PUBLISHED[name].scores}
        point = printed[SIZE], printed[_LARGE]
        scaling.scatter(*point, marker="+", s=90, color=RED)
        scaling.annotate(
            name,
            point,
            offset,
            textcoords="offset points",
            color=RED,
            fontsize=9,
            arrowprops={"arrowstyle": "-", "color": RED, "linewidth": 0.5},
        )
    scaling.set(xlabel=f"score on {SIZE} cells", ylabel=f"score on {_LARGE} cells")
    scaling.margins(x=0.14, y=0.1)
    scaling.legend(frameon=False, fontsize=9, loc="upper left")
    name_panel(scaling, "The winners on a larger ring")
    spread.sharex(scaling)


def _strategies(found: Found) -> Exhibit:
    rows = []
    for strategy in _COLOURS:
        (runs,) = np.nonzero(np.asarray(found.strategies) == strategy)
        if runs.size:
            medians = {f"Median, {n} cells": np.median(scores_at(found, n)[runs]) for n in SIZES}
            best = found.rules[runs[scores_at(found)[runs].argmax()]]
            rows.append({"Strategy": strategy, "Runs": runs.size, **medians, "Best": str(best)})
    caption = (
        f"The median over all runs is {np.median(scores_at(found)):.3f} on {SIZE} cells. A default "
        "rule is near chance even on easy rings. A particle rule is well above it even on "
        f"unbiased rings of {_LARGE} cells. The rest count as expanding blocks."
    )
    return Exhibit("classic-strategies", "The winners by strategy", caption, pd.DataFrame(rows))


def _claims(found: Found) -> list[Claim]:
    strategies = np.asarray(found.strategies)
    particles = strategies == "particle"
    share = f"{_PUBLISHED_PARTICLE_RUNS / RUNS:.3f}"
    rare = number_claim(
        "Share of runs that find a particle strategy",
        share,
        share_of(particles),
        sampled=share_of(np.arange(RUNS) < _PUBLISHED_PARTICLE_RUNS),
        note=f"{particles.sum()} of {particles.size} runs.",
    )
    return [
        bounded_claim(
            "Many runs evolve a strategy that expands blocks",
            "many",
            share_of(strategies == "block-expanding"),
            test="Over half of the runs do.",
            above=0.5,
        ),
        replace(rare, published=f"{share} ({_PUBLISHED_PARTICLE_RUNS} of {RUNS})"),
        bounded_claim(
            f"The winners overfit to {SIZE} cells",
            "a problem",
            mean_of(scores_at(found) - scores_at(found, _LARGE)),
            test=f"Their score on {SIZE} cells, less that on {_LARGE}, is above 0.",
            above=0,
        ),
        bounded_claim(
            "The winners overfit to easy rings",
            "a problem",
            mean_of(found.history[:, -1] - scores_at(found)),
            test="Their last fitness in training, less their score on unbiased rings, is above 0.",
            above=0,
        ),
    ]
