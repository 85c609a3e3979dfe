"""Comparisons of rovers over many maps."""

import numpy as np
import pytest
from scipy import stats

import cellsteer as cs

PLANNER = {"planner": cs.Planner}
CORRIDORS = [cs.Terrain.parse(text) for text in ("S.R", "S..R.R", "S.......R")]


def test_figures_on_corridors_are_the_obvious_ones():
    shares = []
    found = cs.compare_rovers(PLANNER, CORRIDORS, max_moves=5, progress=shares.append)
    assert found.rocks[0].tolist() == [[0, 1, 1, 1, 1, 1], [0, 0, 1, 1, 2, 2], [0] * 6]
    assert found.to_frame().ending.tolist() == ["collected", "collected", "max_moves"]
    row = found.summary().iloc[0]
    assert (row.rocks, row.finished) == pytest.approx((1, 2 / 3))
    assert shares == [1 / 3, 2 / 3, 1]


def test_intervals_are_students():
    row = cs.compare_rovers(PLANNER, CORRIDORS * 3).summary().iloc[0]
    interval = stats.ttest_1samp([1, 4, 7] * 3, 0).confidence_interval()
    assert (row.moves_low, row.moves_high) == pytest.approx(interval)


def test_intervals_over_few_maps_hold_only_what_is_possible():
    found = cs.compare_rovers(PLANNER, CORRIDORS, max_moves=5)
    row, (_, low, high) = found.summary().iloc[0], found.harvest()
    assert (row.moves_low, row.moves_high, row.rocks_low, row.rocks_high) == (0, 5, 0, 2)
    assert (low.min(), high.max()) == (0, 2)


def test_a_result_depends_on_neither_other_rovers_nor_later_maps():
    many = cs.compare_rovers({"team": lambda: [cs.Explorer()] * 2, **PLANNER}, maps=6, rng=3)
    few = cs.compare_rovers(PLANNER, maps=3, rng=many.seed)
    assert np.array_equal(many.moves[1, :3], few.moves[0])
    assert len(set(many.moves[1])) > 1


def test_a_rover_does_not_look_quick_for_falling():
    class Lemming:
        def act(self, percept):
            return 3

    terrains = [cs.Terrain.parse("XS...R")]
    found = cs.compare_rovers({"lemming": Lemming, **PLANNER}, terrains, max_moves=50)
    assert (found.moves.tolist(), found.summary().moves.tolist()) == ([[1], [3]], [50, 3])


def test_one_map_has_no_interval():
    assert np.isnan(cs.compare_rovers(PLANNER, maps=1).summary().moves_low[0])


@pytest.mark.parametrize(
    ("rovers", "options", "message"),
    [
        ({}, {}, "makers"),
        ({"planner": cs.Planner()}, {}, "makers"),
        (PLANNER, {"maps": 0}, "maps"),
        (PLANNER, {"maps": 10**9}, "memory"),
        (PLANNER, {"rock": 3}, "not an option"),
        (PLANNER, {"terrains": []}, "no maps"),
        (PLANNER, {"terrains": ["SR"]}, "Terrain.parse"),
        (PLANNER, {"terrains": CORRIDORS, "rocks": 3}, "drop"),
    ],
)
def test_bad_comparisons(rovers, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.compare_rovers(rovers, **options)
