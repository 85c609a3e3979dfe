"""`reproduce`, on the control study at its least effort."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from cellsteer.base.errors import InputError
from cellsteer.studies import reproduce


@pytest.fixture(scope="module")
def fractions():
    return []


@pytest.fixture(scope="module")
def report(tmp_path_factory, fractions):
    out = tmp_path_factory.mktemp("report") / "new"
    return reproduce(["control"], out, effort=0, rng=1, progress=fractions.append)


def claim_about(report, words):
    (claim,) = [claim for claim in report.claims if words in claim.statement]
    return claim


def test_figures_2_to_8_come_with_their_data(report):
    page = report.path.read_text(encoding="utf-8")
    assert page.count("<img ") == 7
    for number in range(2, 9):
        assert f"<b>Figure {number}.</b>" in page
        data = pd.read_csv(report.path.with_name(f"control-figure-{number}.csv"))
        assert data.eval("0 <= low <= mean <= high <= 1").all()
        assert not data.duplicated(["panel", "curve", "x"]).any()


def test_the_file_of_claims_matches_the_result(report):
    table = pd.read_csv(report.path.with_name("claims.csv"), dtype=str)
    fields = ["study", "statement", "published", "measured", "verdict"]
    assert table[fields].to_numpy().tolist() == [
        [getattr(claim, field) for field in fields] for claim in report.claims
    ]
    assert table["statement"].is_unique
    assert set(table["study"]) == {"control"}


def test_progress_rises_to_one(report, fractions):
    assert fractions[0] == 0
    assert np.all(np.diff(fractions) >= 0)
    assert fractions[-1] == 1


def test_swapping_colours_mirrors_the_serial_densities(report):
    for x in range(5):
        pair = [claim_about(report, f"Density of MLE{k}s").estimate.value for k in (x, 8 - x)]
        assert sum(pair) == pytest.approx(1, abs=0.01)


def test_a_lone_agent_cannot_learn_what_the_world_undoes(report):
    claim = claim_about(report, "H0HGE1p leaves P(0) unlearned, with one agent")
    assert (claim.estimate.value, claim.verdict) == (1, "inconclusive")  # Two runs are too few.


def test_other_agents_targets_cannot_change_what_an_agent_sees(report):
    claim = claim_about(report, "mixed targets")
    assert (claim.estimate.low, claim.estimate.high, claim.verdict) == (0, 0, "not reproduced")


def test_the_seed_repeats_every_byte_on_any_number_of_threads(report, tmp_path):
    reproduce("control", tmp_path, effort=0, rng=report.seed, threads=3)
    for path in report.path.parent.iterdir():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes(), path.name


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["contrl"], {}, "'contrl' is unknown; use 'control'"),
        ([], {}, "no study was named"),
        ("control", {"effort": -1}, "effort"),
        ("control", {"effort": float("nan")}, "effort"),
        ("control", {"threads": 0}, "threads"),
        ("control", {"rng": -1}, "rng"),
    ],
)
def test_bad_arguments_leave_no_folder(tmp_path, names, options, message):
    with pytest.raises(InputError, match=message):
        reproduce(names, tmp_path / "report", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("out", ["file", "file/below", "taken"])
def test_a_bad_folder_is_refused_before_computing(tmp_path, out):
    (tmp_path / "file").touch()
    (tmp_path / "taken" / "index.html").mkdir(parents=True)
    with pytest.raises(InputError, match="choose another folder"):
        reproduce("control", tmp_path / out, progress=lambda _: pytest.fail("it computed"))


def test_importing_the_package_is_light():
    code = "import sys, cellsteer.studies; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "cellsteer.studies" in loaded
    assert not {"numba", "pandas", "scipy", "matplotlib", "jinja2"} & set(loaded)
