"""Easy and hard training rings: the same algorithm, taught on each and on a mix."""

import numpy as np
import pandas as pd

from cellsteer import plots
from cellsteer.base.checks import Floats
from cellsteer.evolution import Found
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Estimate, bounded_claim, explained
from cellsteer.studies.drawing import WIDTH, draw_curves, shared_legend
from cellsteer.studies.evolution.drawing import draw_strips
from cellsteer.studies.evolution.scoring import SIZE, TEST_RINGS, scores_at, search
from cellsteer.studies.intervals import curve_of, fraction_of, mean_of
from cellsteer.studies.lab import Lab

RUNS = 50
QUICK_RUNS = 8
_RINGS = {"uniform": "uniform (easy)", "mixed": "mixed", "unbiased": "unbiased (hard)"}


def section(lab: Lab) -> Section:
    found = {
        rings: search(
            part,
            "density",
            method="classic",
            rings=rings,
            runs=lab.runs(lab.setting(quick=QUICK_RUNS, full=RUNS)),
            test_samples=lab.runs(TEST_RINGS),
            test_sizes=[SIZE],
        )
        for part, rings in lab.each(list(_RINGS))
    }
    scores = {rings: scores_at(each) for rings, each in found.items()}
    rival = max(("uniform", "unbiased"), key=lambda rings: scores[rings].mean())
    return Section(
        "Easy and hard training rings",
        "Coin flips make unbiased rings, which nearly all lie close to a tie. Rings whose density "
        "is drawn uniformly are mostly easy. The paper trains on easy rings and tests on hard "
        "ones, and calls for a compromise. We try the simplest: half of each.",
        [_figure(found)],
        [
            bounded_claim(
                "Training needs easy rings",
                "unbiased rings are too hard",
                _lead(scores["uniform"], scores["unbiased"]),
                test="Winners trained on uniform rings lead those trained on unbiased ones.",
                above=0,
                note="; ".join(f"{rings} {fraction_of(each)}" for rings, each in scores.items()),
            ),
            explained(
                bounded_claim(
                    "A compromise between easy and hard rings does better",
                    "a compromise is needed",
                    _lead(scores["mixed"], scores[rival]),
                    test="Winners trained on the mix lead both other kinds.",
                    above=0,
                    of=f"lead over {rival}",
                    note="The source gives no recipe, so this judges our mix.",
                ),
                "Half of each is only one compromise. A schedule from easy rings to hard, as in "
                "the island search, is another.",
            ),
        ],
    )


def _lead(first: Floats, second: Floats) -> Estimate:
    # The runs are independent, so differences of any pairing are too.
    return mean_of(first - second, within=(-1, 1))


def _figure(found: dict[str, Found]) -> Exhibit:
    figure, (training, testing) = plots.figure(figsize=(WIDTH, 4.0), ncols=2)
    curves = [
        curve_of("Training", _RINGS[rings], np.arange(each.history.shape[1]) + 1, each.history)
        for rings, each in found.items()
    ]
    draw_curves(training, "Training", curves, marker="")
    training.set(xlabel="generation", ylabel="best fitness in training", xmargin=0)
    shared_legend([training])
    scores = {_RINGS[rings]: scores_at(each) for rings, each in found.items()}
    draw_strips(testing, "The winners", scores)
    testing.set_xlabel("training rings")
    winners = [
        pd.DataFrame({"panel": "The winners", "curve": name, "x": range(len(each)), "mean": each})
        for name, each in scores.items()
    ]
    return Exhibit(
        "training-rings",
        "Three kinds of training ring",
        f"Left, the mean of {len(found['mixed'].rules)} runs of each kind, with 95% bands. Right, "
        "a dot for each run and a bar at the median. A constant answer scores 0.5.",
        pd.concat(curves + winners),
        figure,
    )
