"""The evolution chapter, with few runs and short searches."""

import numpy as np
import pandas as pd
import pytest

from cellsteer import PUBLISHED, run
from cellsteer.studies import reproduce
from cellsteer.studies.claims import Estimate
from cellsteer.studies.evolution import images, islands, majority, particles
from cellsteer.studies.evolution.drawing import example_ring
from cellsteer.studies.evolution.published import scores_claim
from cellsteer.studies.lab import Lab


def new_lab(effort):
    return Lab(np.random.default_rng(0), None, effort)


@pytest.fixture(scope="module")
def fractions():
    return []


@pytest.fixture(scope="module")
def report(tmp_path_factory, fractions):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(islands, "QUICK_GENERATIONS", {"density": 2, "synchronisation": 1})
        patch.setattr(images, "NOISES", (0.05,))
        out = tmp_path_factory.mktemp("report")
        return reproduce("evolution", out, effort=0.05, rng=1, progress=fractions.append)


def table(report, name):
    return pd.read_csv(report.path.with_name(f"evolution-{name}.csv"))


def test_the_page_says_that_it_is_quick_and_how_to_get_the_rest(report):
    page = report.path.read_text(encoding="utf-8")
    runs = len(table(report, "classic-runs"))
    assert f"<b>Quick setting.</b> The main experiment has {runs} runs" in page
    assert "cellsteer reproduce evolution --full" in page


def test_progress_rises_to_one(report, fractions):
    assert np.all(np.diff(fractions) >= -1e-12)
    assert fractions[-1] == 1


def test_every_published_score_is_judged_and_is_near_ours(report):
    claims = [claim for claim in report.claims if claim.statement.startswith("Score of ")]
    scored = [name for name, entry in PUBLISHED.items() if entry.scores]
    assert [claim.statement.split()[2] for claim in claims] == scored
    for claim in claims:
        # Four standard errors of 500 rings.
        assert claim.estimate.value == pytest.approx(float(claim.published), abs=0.09)


def test_the_table_of_strategies_counts_the_runs(report):
    counts = table(report, "classic-strategies").set_index("Strategy")["Runs"]
    assert counts.to_dict() == table(report, "classic-runs")["strategy"].value_counts().to_dict()


def test_curves_lie_inside_their_intervals(report):
    data = table(report, "scaling")
    assert data.eval("0 <= low <= mean <= high <= 1").all()
    assert not data.duplicated(["panel", "curve", "x"]).any()
    easy = data.query("panel != 'By size' and curve == 'gkl' and abs(x - 0.5) > 0.2")
    assert set(easy["mean"]) == {1}


def test_the_majority_rule_fails_and_two_rules_succeed():
    fails, succeed = majority.section(new_lab(0.05)).claims
    assert (fails.estimate.value, succeed.estimate.value) == (0, 1)


def test_the_published_domains_and_particles_are_found():
    claims = particles.section(new_lab(1)).claims
    assert [claim.verdict for claim in claims] == ["reproduced"] * 8


def test_a_rule_is_judged_by_its_weakest_size():
    def near(value, margin):
        return Estimate(value, value - margin, value + margin, 100)

    # Published: 0.769, 0.725 and 0.714. The furthest figure is not the one that disagrees.
    ours = {149: near(0.755, 0.012), 599: near(0.713, 0.001), 999: near(0.714, 0.001)}
    claim = scores_claim(PUBLISHED["phi_par"], ours)
    assert (claim.published, claim.verdict) == ("0.725", "close")
    assert claim.measured.startswith("599 cells: 0.713")


def test_an_example_ring_is_one_that_its_rules_solve():
    ring = example_ring(new_lab(1), ["phi_exp", "phi_par"])
    assert ring.mean() > 0.5
    assert run("phi_exp", ring, steps=149).all()
    assert run("phi_par", ring, steps=149).all()
