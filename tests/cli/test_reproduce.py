"""The command's own part: which studies it asks for, and how it shows their claims."""

from dataclasses import replace
from pathlib import Path

import pytest

from cellsteer import studies
from cellsteer.studies.claims import Estimate, number_claim


@pytest.fixture
def calls(monkeypatch):
    """Stand in for the studies, which take long, with three claims of known verdicts."""
    made = []
    ours = Estimate(0.5, 0.49, 0.51, runs=8)
    claims = tuple(
        replace(number_claim(f"It is {value}", value, ours), study="control")
        for value in ("0.50", "0.90", "0.51")
    )

    def reproduce(names, out, *, full, rng, threads, progress):
        made.append((list(names), out, full, rng, threads))
        for done in (0, 0.01, 0.5, 0.55, 1):
            progress(done)
        return studies.Report(out / "index.html", 7, claims)

    monkeypatch.setattr(studies, "reproduce", reproduce)
    return made


def test_no_study_means_all_and_the_verdicts_are_counted(cellsteer, calls):
    status, out, err = cellsteer("reproduce")
    assert status == 0
    assert err.splitlines() == [
        "Reproducing, which should take about 3 minutes on two cores",
        "50% done",
        "100% done",
    ]
    assert out.splitlines() == [
        "control     3 claims: 2 reproduced, 1 not reproduced",
        "seed        7",
        f"wrote       {Path('report/index.html')}",
    ]
    assert calls == [(list(studies.STUDIES), Path("report"), False, None, None)]


def test_json_lists_every_claim(cellsteer, calls):
    result = cellsteer.json("reproduce control --full --out [b]pages --seed 7 --threads 1")
    assert calls == [(["control"], Path("[b]pages"), True, 7, 1)]
    assert [(claim["published"], claim["verdict"]) for claim in result["claims"]] == [
        ("0.50", "reproduced"),
        ("0.90", "not reproduced"),
        ("0.51", "reproduced"),
    ]
