"""What strategies can hold, in a passive world where mathematics knows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cellsteer as cs

PASSIVE = cs.World("I", (20, 20))
BISTABLE = cs.World("P:.05,.05,.05,.05,.05,.95,.95,.95,.95,.95", (6, 6))


def test_the_extremes_are_those_of_coupon_collecting():
    found = cs.reach(PASSIVE, agents=[0, 2, 8], steps=100, repetitions=64, rng=0)
    untouched = (1 - 1 / 400) ** np.outer([0, 2, 8], np.arange(91, 101))
    assert_allclose(found.lowest, untouched.mean(axis=1) / 2, atol=0.012)
    assert_allclose(found.highest, 1 - untouched.mean(axis=1) / 2, atol=0.012)
    assert found.lowest_strategy[2, :7].tolist() == [0] * 7
    assert found.highest_strategy[2, 3:].tolist() == [1] * 7
    assert found.includes(0.8).tolist() == [False, False, True]
    row = found.to_frame().query("agents == 8 and strategy == '1111111111'")
    assert row.density.item() == pytest.approx(found.highest[2], abs=0.05)


def test_noisy_runs_do_not_hide_the_extremes():
    found = cs.reach(BISTABLE, agents=1, steps=20, rng=0)
    for strategy, (low, high), limit, way in zip(
        ([0] * 10, [1] * 10),
        (found.lowest_interval, found.highest_interval),
        found.limits,
        (-1, 1),
        strict=True,
    ):
        constant = cs.steer(BISTABLE, strategy, agents=1, steps=20, replicas=4000, rng=1).held
        assert low - 0.04 < constant.mean() < high + 0.04
        assert way * constant.mean() < way * limit
    assert found.verdict(0.5) == "within reach"
    assert found.verdict(found.lowest) == "undecided"
    assert not found.includes(found.lowest)
    assert "need not be held by any run" in found._repr_html_()


def test_quiet_runs_settle_the_race_early():
    found = cs.reach(cs.World("I", (60, 60)), steps=100, rng=0)
    assert found.runs < 3_000
    assert (found.verdict(0.2), found.caution) == ("out of reach", "")


def test_runs_on_both_sides_of_a_target_do_not_hold_it():
    bred = cs.evolve_strategy(BISTABLE, target_density=0.5, agents=1, steps=20, rng=0)
    assert bred.distance == pytest.approx(np.abs(bred.densities - 0.5).mean())
    assert bred.distance > 0.25 > abs(bred.density - 0.5)
    assert f"not reached in {(abs(bred.densities - 0.5) > 1 / 12).sum()} of 16" in repr(bred)


def test_the_extremes_are_in_order_even_where_agents_change_nothing():
    for seed in range(6):
        found = cs.reach(cs.World("life", (5, 5)), agents=0, steps=5, rng=seed)
        assert found.lowest <= found.highest


def test_threads_and_other_crews_change_nothing():
    alone = cs.reach(PASSIVE, agents=5, steps=50, threads=1, rng=1)
    listed = cs.reach(PASSIVE, agents=[2, 5], steps=50, threads=3, rng=1)
    assert (alone.lowest, alone.highest) == (listed.lowest[1], listed.highest[1])
    assert_array_equal(alone.densities, listed.densities[1])
    assert_array_equal(alone.highest_strategy, listed.highest_strategy[1])


@pytest.mark.parametrize(("senses", "entries"), [("count", 10), ("view", 512)])
def test_an_evolved_strategy_holds_its_target(senses, entries, tmp_path):
    bred = cs.evolve_strategy(PASSIVE, target_density=0.7, senses=senses, steps=500, rng=0)
    assert bred.density == pytest.approx(0.7, abs=0.01)
    assert bred.strategy.probabilities.shape == (entries,)
    bred.strategy.save(tmp_path / "bred.json")
    for strategy in (bred, cs.load_strategy(tmp_path / "bred.json")):
        held = cs.steer(PASSIVE, strategy, steps=500, replicas=32, rng=1).held
        assert held.mean() == pytest.approx(0.7, abs=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.reach("life"), "not a World"),
        (lambda: cs.reach(PASSIVE, agents=[]), "empty"),
        (lambda: cs.reach(PASSIVE, agents=[1, -1]), "agents=-1"),
        (lambda: cs.reach(PASSIVE, steps=0), "steps=0"),
        (lambda: cs.evolve_strategy(PASSIVE, target_density=2), "target_density=2"),
        (lambda: cs.evolve_strategy(PASSIVE, target_density=0, senses="all"), "'count' or 'view'"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(cs.InputError, match=message):
        call()
