"""The density task, and why the obvious rule fails at it."""

import pandas as pd

from cellsteer import plots
from cellsteer.simulation.runs import random_cells, run
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, always_claim, bounded_claim
from cellsteer.studies.drawing import WIDTH
from cellsteer.studies.evolution.drawing import ONES, draw_diagram, example_ring
from cellsteer.studies.evolution.scoring import SIZE, TEST_RINGS, measure
from cellsteer.studies.intervals import share_of
from cellsteer.studies.lab import Lab

_RULES = {"majority": "votes locally", "phi_exp": "expands blocks", "phi_par": "uses particles"}
_CHANCE = 0.5


def section(lab: Lab) -> Section:
    figure, axes = plots.figure(figsize=(WIDTH, 4.2), ncols=len(_RULES))
    ring = example_ring(lab, ["phi_exp", "phi_par"])
    rows = [
        draw_diagram(ax, f"{name} {habit}", name, ring)
        for ax, (name, habit) in zip(axes, _RULES.items(), strict=True)
    ]
    (majority,) = measure(lab, ["majority"])
    return Section(
        "The majority rule fails",
        f"A ring of {SIZE} cells must end all ones if most cells start as ones, and otherwise all "
        "zeros. Each cell sees itself and three neighbours on either side. A local vote freezes "
        "into stripes within a few steps, because nothing carries news along the ring.",
        [
            Exhibit(
                "majority",
                "Three rules on one ring",
                f"Time runs downward, and ones are dark. The ring starts with {ONES} ones, so the "
                "right answer is all dark. The second and third rules were evolved by the paper's "
                "authors, and the ring is chosen to show them succeed.",
                pd.concat(rows),
                figure,
            )
        ],
        [
            bounded_claim(
                "The majority rule does not classify density",
                "it fails",
                majority,
                test="It solves fewer unbiased rings than a constant answer, which solves half.",
                below=_CHANCE,
            ),
            _two_rules(lab),
        ],
    )


def _two_rules(lab: Lab) -> Claim:
    rings = random_cells(SIZE, replicas=lab.runs(TEST_RINGS), rng=lab.rng, threads=lab.threads)
    traffic, votes = (SIZE - 2) // 2, (SIZE - 1) // 2
    spread = run("W184", rings, steps=traffic, threads=lab.threads)
    final = run("W232", spread, steps=votes, threads=lab.threads)
    answers = 2 * rings.sum(axis=1, keepdims=True) > SIZE
    return always_claim(
        "Two rules in turn classify every ring (Fukś 1997)",
        "always",
        share_of((final == answers).all(axis=1)),
        test=f"W184 for {traffic} steps, then W232 for {votes}, solves every ring tried.",
    )
