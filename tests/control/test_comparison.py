"""Comparisons of controllers, against separate runs and SciPy's paired test."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import cellsteer as cs

NOISY = cs.World("I@n0.01", (12, 12))


class Idle:
    view = None

    def begin(self, setting):
        return lambda sight: np.zeros((setting.replicas, 0, 3), int)


def test_intervals_are_those_of_a_paired_test():
    strategies = {"low": [0.3] * 10, "high": [0.35] * 10}
    options = {"steps": 60, "agents": 4, "move": "walk", "replicas": 12, "rng": 3}
    result = cs.compare_controllers(NOISY, strategies, target_density=0.2, **options)
    low, high = (cs.steer(NOISY, strategy, **options) for strategy in strategies.values())
    overall = [abs(each.density[:, 1:] - 0.2).mean(axis=1) for each in (low, high)]
    table = result.differences().set_index("measure")
    for measure, runs in {"held": (low.held, high.held), "overall": overall}.items():
        test = stats.ttest_rel(*runs)
        assert table.loc[measure, ["low", "high"]].tolist() == pytest.approx(
            test.confidence_interval()
        )
        assert table.loc[measure, "clear"] == (test.pvalue < 0.05)
    # So small a difference shows only because the runs are paired.
    assert table.loc["held", "clear"]
    assert stats.ttest_ind(low.held, high.held).pvalue > 0.05
    assert_array_equal(result.to_frame().query("controller == 'high'").held, high.held)
    assert result.summary().distance[0] == pytest.approx(abs(low.held - 0.2).mean())


def test_all_meet_the_same_starts_and_noise():
    result = cs.compare_controllers(NOISY, {"alone": None, "idle": Idle()}, steps=20, move="walk")
    assert_array_equal(*(outcome.cells for outcome in result.outcomes.values()))
    assert result.replicas == 16
    assert not result.differences().clear.any()


def test_a_team_that_finds_no_way_loses_nobody_else_their_result():
    rivals = {"<b>team</b>": cs.Team(target_density=0.5), "alone": None}
    result = cs.compare_controllers(cs.World("B/S", (8, 8)), rivals, steps=5)
    assert (result.target_density, list(result.outcomes)) == (0.5, ["alone"])
    assert result.differences().empty
    assert "&lt;b&gt;team&lt;/b&gt;: Team found no way" in result._repr_html_()


def test_all_have_as_many_agents_as_one_was_made_for():
    own = cs.Strategy(np.zeros((3, 10)), shared=False)
    result = cs.compare_controllers(NOISY, {"own": own, "shared": [0] * 10}, steps=5)
    assert result.summary().agents.tolist() == [3, 3]
    other = cs.Strategy(np.zeros((4, 10)), shared=False)
    with pytest.raises(cs.InputError, match="unequal agents: own for 3, other for 4"):
        cs.compare_controllers(NOISY, {"own": own, "other": other}, steps=5)


@pytest.mark.parametrize(
    ("controllers", "options", "message"),
    [
        ([None, None], {}, "not a dict of names"),
        ({"alone": None}, {}, "two controllers or more"),
        ({"alone": None, "class": Idle}, {}, "is not a controller"),
        ({"a": None, "b": None}, {"replicas": 1}, "no interval"),
        ({"a": None, "b": None}, {"steps": 10**12}, "would take"),
    ],
)
def test_mistakes_are_named(controllers, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.compare_controllers(NOISY, controllers, **{"steps": 5} | options)
