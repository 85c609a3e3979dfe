"""The chapter on steering active worlds, under a protocol far shorter than the quick one."""

import base64
import io
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import cellsteer as cs
from cellsteer.studies import reproduce
from cellsteer.studies.beyond import controllers, protocol
from cellsteer.studies.beyond.controllers import Aim
from cellsteer.studies.claims import Estimate
from cellsteer.studies.lab import Lab

BRIEF = protocol.Protocol(
    20, slow_steps=20, seeds=2, agent_counts=(20,), generations=1, small_side=3, small_runs=20
)


@pytest.fixture(scope="module")
def fractions():
    return []


@pytest.fixture(scope="module")
def report(tmp_path_factory, fractions):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(protocol, "QUICK", BRIEF)
        folder = tmp_path_factory.mktemp("report")
        return reproduce("beyond", folder, rng=1, progress=fractions.append)


def table(report, name):
    return pd.read_csv(report.path.with_name(f"beyond-{name}.csv"))


@pytest.mark.slow
def test_every_table_says_what_agents_see_and_how_they_move(report):
    files = list(report.path.parent.glob("beyond-*.csv"))
    assert len(files) == 10
    for path in files:
        assert pd.read_csv(path)[["sees", "move"]].notna().all(axis=None), path.name


@pytest.mark.slow
def test_the_page_is_labelled_quick_and_embeds_the_film(report):
    page = report.path.read_text(encoding="utf-8")
    assert "<b>Quick setting.</b> Most runs last 20 steps" in page
    (encoded,) = set(re.findall(r'src="data:image/gif;base64,([^"]*)"', page))
    film = base64.b64decode(encoded)
    assert film == report.path.with_name("beyond-taming.gif").read_bytes()
    assert Image.open(io.BytesIO(film)).n_frames > 10


@pytest.mark.slow
def test_evolved_targets_divide_the_reach_evenly(report):
    evolved = table(report, "evolved")
    targets = evolved.loc[evolved["world"] == "Life", "target"].to_numpy()
    step, highest = targets[1] - targets[0], report.claims[0].estimate.value
    assert targets == pytest.approx(highest - step * np.arange(5, 0, -1), abs=1e-5)


@pytest.mark.slow
def test_aims_that_twenty_steps_cannot_meet_are_shown_as_missed(report):
    # This world almost stands still, so 400 writes cannot remove 3,000 of its 5,000 live cells.
    emptying = table(report, "targets").query("world == 'H0HGE1p'")
    assert emptying["verdict"].tolist() == ["missed", "missed"]


@pytest.mark.slow
def test_every_aim_is_a_claim_that_is_met_or_missed(report):
    claims = pd.read_csv(report.path.with_name("claims.csv"))
    ours = claims[claims["statement"].str.startswith("Our aim")]
    verdicts = pd.concat(
        [table(report, name)["verdict"] for name in ("evolved", "targets", "elsewhere")]
    )
    assert ours["verdict"].tolist()[: len(verdicts)] == verdicts.tolist()
    assert len(claims) - len(ours) == 4  # No success of ours counts against the paper's claims.
    page = report.path.read_text(encoding="utf-8")
    for verdict in ("met", "missed"):
        assert f"<b>{(ours['verdict'] == verdict).sum()}</b> {verdict}" in page


@pytest.mark.slow
def test_twenty_steps_end_no_epidemic(report):
    assert not table(report, "epidemic")["ended"].any()
    late = [claim for claim in report.claims if re.search("epidemic|feedback", claim.statement)]
    assert [claim.verdict for claim in late[-2:]] == ["missed", "missed"]
    assert len(late) == 5


@pytest.mark.slow
def test_no_controller_is_clearly_better_than_the_optimum(report):
    gaps = table(report, "optimum")
    assert {"Lookahead", "Team", "evolved"} < set(gaps["controller"])
    assert gaps["gap"].min() > -0.02


@pytest.mark.slow
def test_progress_rises_to_one(report, fractions):
    assert np.all(np.diff(fractions) >= -1e-12)
    assert fractions[-1] == 1


@pytest.mark.parametrize(
    ("bound", "met", "missed"),
    [({"at_least": 0.14}, 0.14, 0.139), ({"at_most": 0.19}, 0.19, 0.191), ({}, 0.291, 0.311)],
)
def test_an_aim_is_judged_by_its_interval(bound, met, missed):
    aim = Aim("Life", protocol.LIFE, cs.Lookahead, 0.3, **bound)
    held = [Estimate(met, met, met, 2), Estimate(missed, missed, missed, 2), Estimate(met, 0, 1, 2)]
    verdicts = [controllers.row(aim, each)["verdict"] for each in held]
    assert verdicts == ["met", "missed", "inconclusive"]


def test_a_team_with_no_way_is_a_row_and_no_error():
    aim = Aim("Life", cs.World("B/S", (12, 12)), cs.Team, 0.5)
    held = controllers.hold(Lab(np.random.default_rng(0), 1, 1.0), aim, seeds=2)
    assert controllers.row(aim, held)["verdict"] == "missed"
    claim = controllers.claim(aim, held)
    assert (claim.measured, claim.verdict) == ("found no way", "missed")


def test_another_refusal_is_an_error_whatever_its_words():
    def refuse():
        raise cs.InputError("found no way")

    with pytest.raises(cs.InputError):
        protocol.unless_no_way(refuse)
