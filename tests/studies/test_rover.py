"""The rover chapter, and its rendering of the text's loop."""

import math
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from cellsteer.studies import reproduce
from cellsteer.studies.rover.grids import with_rocks
from cellsteer.studies.rover.printed import printed_sweeps, sweeps_needed

MOVES_FROM_CORNER = np.indices((17, 17)).sum(axis=0)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return reproduce("rover", tmp_path_factory.mktemp("report"), effort=0.5, rng=1)


def table(report, name):
    return pd.read_csv(report.path.with_name(f"rover-{name}.csv"))


def settled(**edge):
    sweeps = printed_sweeps(with_rocks(17, [(0, 0)]), np.random.default_rng(0), **edge)
    return next(islice(sweeps, 40, None))


def test_the_printed_loop_treats_the_edge_as_a_goal_worth_nothing():
    rows, columns = np.indices((17, 17))
    moves_off = 1 + np.min([rows, columns, 16 - rows, 16 - columns], axis=0)
    assert settled() == pytest.approx(np.maximum(1 - 0.04 * MOVES_FROM_CORNER, -0.04 * moves_off))


def test_with_its_edge_mended_the_loop_counts_moves():
    assert settled(beyond_edge=-math.inf) == pytest.approx(1 - 0.04 * MOVES_FROM_CORNER)


def test_a_patch_sees_values_from_the_same_sweep():
    terrain, rng = with_rocks(2, [(0, 0)]), np.random.default_rng(0)
    needed = [sweeps_needed(terrain, rng) for _ in range(300)]
    # A second sweep is needed only if the far corner is the first of the three to be asked.
    assert set(needed) == {1, 2}
    assert np.mean(needed) == pytest.approx(4 / 3, abs=0.1)


def test_only_the_claims_about_the_printed_values_fail(report):
    assert [claim.statement for claim in report.claims if claim.verdict == "not reproduced"] == [
        "A patch is worth more for having many rocks near it",
        "The loop gives the values of the Bellman equation",
        "The values take about 17 sweeps to fill the grid",
    ]


def test_both_faults_show_in_the_far_corner(report):
    corners = table(report, "faults").groupby("panel")["value"].last()
    assert corners[["printed", "right", "larger, right"]].tolist() == [-0.04, -0.28, -1.56]
    assert corners["larger, repaired"] > -1.5


def test_news_of_a_rock_travels_one_patch_a_sweep(report):
    reached = table(report, "spreading").query("value > 0").groupby("panel").size()
    assert reached[["Sweep 1", "Sweep 3"]].tolist() == [3 * 5, 3 * 25]


def test_a_longer_camera_has_more_rocks_after_fifty_moves(report):
    rocks = table(report, "exploring").query("panel == 'mean' and tick == 50")
    assert rocks["rover"].tolist() == ["camera 1", "camera 2", "camera 4", "camera 8"]
    assert rocks["rocks"].is_monotonic_increasing


def test_the_learners_error_falls_with_practice(report):
    curves = table(report, "learning").query("panel == 'Error'").groupby("curve")["mean"]
    assert curves.is_monotonic_decreasing.to_dict() == {"slip 0": True, "slip 0.2": True}
