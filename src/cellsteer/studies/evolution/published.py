"""The catalogue's density rules, scored afresh on rings of several sizes."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from cellsteer import plots
from cellsteer.base.estimates import wilson
from cellsteer.evolution import score
from cellsteer.rules import PUBLISHED, PublishedRule, PublishedScore
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, Estimate, bounded_claim, number_claim, weakest
from cellsteer.studies.drawing import RED, WIDTH, draw_curves, shared_legend
from cellsteer.studies.evolution.drawing import SCORE_LABEL
from cellsteer.studies.evolution.scoring import SIZE, SIZES, TEST_RINGS, measure
from cellsteer.studies.intervals import curve_through
from cellsteer.studies.lab import Lab

_RULES = [
    entry for entry in PUBLISHED.values() if entry.task == "density" and entry.rule.dimensions == 1
]
_SHOWN = ("phi_exp", "phi_par", "gkl", "coevolution_2", "wolz_de_oliveira_4")
_SCALING_SIZES = (29, 49, 99, 149, 299, 599, 999)
_LONGER_STEPS = 600
# Small rings are cheap, and the best rules differ there by thousandths.
_RINGS = dict.fromkeys(SIZES, TEST_RINGS) | {SIZE: 10 * TEST_RINGS}
_BARELY_ABOVE_CHANCE = 0.55
_ACCURACY_RINGS = 60_000
_STATING_THEIR_SAMPLE = ("Mitchell",)  # Of TEST_RINGS.


def table(lab: Lab) -> Section:
    names = [entry.name for entry in _RULES]
    by_size = {n: measure(part, names, size=n, rings=_RINGS[n]) for part, n in lab.each(SIZES)}
    longer = measure(lab, names, steps=_LONGER_STEPS, rings=_RINGS[SIZE])
    rows, claims = [], []
    for index, entry in enumerate(_RULES):
        ours = {size: scores[index] for size, scores in by_size.items()}
        row = {"Rule": entry.name} | {f"{n} cells": _beside(ours[n], entry, n) for n in SIZES}
        slow = _beside(longer[index], entry, SIZE, _LONGER_STEPS)
        rows.append(row | {f"{SIZE} cells, {_LONGER_STEPS} steps": slow})
        if entry.scores:
            if entry.scores[0].steps == _LONGER_STEPS:
                ours[SIZE] = longer[index]
            claims.append(scores_claim(entry, ours))
    return Section(
        "The published rules",
        "Rules written by hand or found by later searches, scored with twice as many steps as "
        "cells. A slow rule gains from more steps, so a score holds only at its limit. The "
        "published figures are samples too, and the test allows for their error where we know "
        "the size of the sample.",
        [
            Exhibit(
                "published-rules",
                "Our scores, with the published ones in brackets",
                f"Each is the share solved of {lab.runs(_RINGS[SIZE]):,} unbiased rings of {SIZE} "
                f"cells, or of {lab.runs(TEST_RINGS):,} larger ones. The two "
                "numbered rules of Wolz and de Oliveira have no published score that we have "
                "seen, and their attribution is inferred.",
                pd.DataFrame(rows),
            )
        ],
        claims,
    )


def _beside(ours: Estimate, entry: PublishedRule, size: int, steps: int | None = None) -> str:
    printed = next((s for s in entry.scores if (s.size, s.steps) == (size, steps)), None)
    return f"{ours.value:.3f}" + (f" ({printed.value:.3f})" if printed else "")


def scores_claim(entry: PublishedRule, ours: Mapping[int, Estimate]) -> Claim:
    """Judge a rule's published scores by the size at which they agree least with ours."""
    scores = [printed for size in ours if (printed := entry.score_at(size))]

    def judged(printed: PublishedScore) -> Claim:
        statement = f"Score of {entry.name} ({printed.source})"
        claim = number_claim(
            statement, f"{printed.value:.3f}", ours[printed.size], sampled=_interval(printed)
        )
        where = f"{printed.size} cells" + (f", {printed.steps} steps" if printed.steps else "")
        return replace(claim, measured=f"{where}: {claim.measured}")

    scores.sort(key=lambda printed: -abs(printed.value - ours[printed.size].value))
    notes = [f"The weakest of {len(scores)} sizes."] if len(scores) > 1 else []
    return replace(weakest(map(judged, scores)), note=" ".join([*notes, entry.caveat]).strip())


def _interval(printed: PublishedScore) -> Estimate | None:
    """Return the source's own interval, if we know the size of its sample."""
    if not printed.source.startswith(_STATING_THEIR_SAMPLE):
        return None
    _, low, high = wilson(printed.value * TEST_RINGS, TEST_RINGS)
    return Estimate(printed.value, float(low), float(high), TEST_RINGS)


def scaling(lab: Lab) -> Section:
    by_size = {n: measure(part, _SHOWN, size=n) for part, n in lab.each(_SCALING_SIZES)}
    ours = {name: {n: row[i] for n, row in by_size.items()} for i, name in enumerate(_SHOWN)}
    largest = _SCALING_SIZES[-1]
    return Section(
        "Larger rings, and closer votes",
        "The larger an unbiased ring, the closer it starts to a tie, and the likelier it is to "
        "hold a long block of either state by chance. Expanding blocks then decays to a guess, "
        "while rules that compare regions lose ground slowly.",
        [_scaling_figure(lab, ours)],
        [
            bounded_claim(
                "Expanding blocks does not scale",
                "poor on large rings",
                ours["phi_exp"][largest],
                test=f"phi_exp scores below {_BARELY_ABOVE_CHANCE} on {largest} cells.",
                below=_BARELY_ABOVE_CHANCE,
            ),
            bounded_claim(
                "The particle strategy scales",
                "good on large rings",
                ours["phi_par"][largest],
                test=f"phi_par scores more on {largest} cells than phi_exp does on {SIZE}.",
                above=ours["phi_exp"][SIZE].high,
            ),
        ],
    )


def _scaling_figure(lab: Lab, ours: Mapping[str, dict[int, Estimate]]) -> Exhibit:
    figure, (sizes, densities) = plots.figure(figsize=(WIDTH, 4.2), ncols=2)
    by_size = [curve_through("By size", name, points) for name, points in ours.items()]
    draw_curves(sizes, "By size", by_size, marker="o")
    printed = [s for name in ours for n in SIZES if (s := PUBLISHED[name].score_at(n))]
    points = [s.size for s in printed], [s.value for s in printed]
    sizes.plot(*points, "+", color=RED, markersize=7, label="published")
    sizes.set(xscale="log", xlabel="cells", ylabel=SCORE_LABEL)
    sizes.set_xticks(_SCALING_SIZES, map(str, _SCALING_SIZES))
    sizes.minorticks_off()

    title = f"By density, on {SIZE} cells"
    samples = lab.runs(_ACCURACY_RINGS)
    scored = score(
        list(ours), size=SIZE, samples=samples, rings="uniform", rng=lab.rng, threads=lab.threads
    )
    rows = scored.to_frame().rename(columns={"density": "x", "value": "mean", "samples": "runs"})
    groups = rows.groupby("rule", sort=False)
    by_density = [
        group.drop(columns="rule").assign(panel=title, curve=name)
        for name, (_, group) in zip(ours, groups, strict=True)
    ]
    draw_curves(densities, title, by_density, marker="")
    densities.set(xlabel="density at the start", ylabel="share of rings solved", xlim=(0.3, 0.7))
    shared_legend([sizes])
    return Exhibit(
        "scaling",
        "Five rules, by the ring's size and by its density",
        "Bands are 95% intervals. Nearly all mistakes are made close to a tie. A rule tuned to one "
        "size, like wolz_de_oliveira_4, can do worse on smaller rings. These rings are new, so "
        "scores differ from the table of published rules by sampling error.",
        pd.concat(by_size + by_density),
        figure,
    )
