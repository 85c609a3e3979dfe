"""Lookahead foresees what a slow simulation shows, and moves worlds toward their targets."""

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import cellsteer as cs
from cellsteer.control.lookahead.rollouts import SAMPLES_SHAPE, Rollouts, Samples
from examples import seeds, soup

LIFE = cs.World("life", (40, 40))
LOPSIDED = cs.Rule.from_table(soup(512, 1))
EMPTY_SAMPLES = Samples.of(np.zeros(SAMPLES_SHAPE, np.uint8))

rules = st.sampled_from([LIFE.rule, cs.Rule.parse("H0HGE1p"), LOPSIDED])


def foreseen(rollouts, view):
    growth = np.zeros((1, 1))
    views = np.asarray(view[None, None].copy().data.toreadonly())
    rollouts.predict(views, np.ones((1, 1), bool), 0, growth)
    return growth.item()


def slow_growth(cells, middle, weights, step):
    flipped, growth = cells.copy(), []
    flipped[middle, middle] ^= 1
    for _ in weights:
        cells, flipped = step(cells), step(flipped)
        growth.append(int(flipped.sum()) - int(cells.sum()))
    return np.average(growth, weights=weights)


@settings(max_examples=30)
@given(rules, seeds)
def test_without_guesses_the_rim_holds_still(rule, seed):
    def step_inside(cells):
        after = cells.copy()
        after[1:-1, 1:-1] = reference.step(rule, cells)[1:-1, 1:-1]
        return after

    view, weights = soup((7, 7), seed), (-1, 2, 0, 9)
    growth = foreseen(Rollouts(rule, weights, 0, EMPTY_SAMPLES), view)
    assert_allclose(growth, slow_growth(view, 3, weights, step_inside))


@settings(max_examples=30)
@given(rules, seeds)
def test_empty_samples_surround_a_view_with_dead_cells(rule, seed):
    view, weights = soup((7, 7), seed), (1, 0, 2, 3, 1)
    growth = foreseen(Rollouts(rule, weights, 8, EMPTY_SAMPLES), view)
    tile = np.pad(view, (4, 5))
    assert_allclose(
        growth, slow_growth(tile, 7, weights, lambda cells: reference.step(rule, cells))
    )


def test_samples_of_the_true_lattice_makes_the_guesses_exact():
    lattice, weights = soup((64, 64), 2), (1, 1, 1, 1, 1)
    rollouts = Rollouts(LOPSIDED, weights, 8, Samples.of(np.tile(lattice, (256, 1, 1))))
    for y, x in [(0, 0), (5, 48), (48, 17), (30, 31)]:
        tile = lattice[y : y + 16, x : x + 16]
        truth = slow_growth(tile, 7, weights, lambda cells: reference.step(LOPSIDED, cells))
        assert_allclose(foreseen(rollouts, tile[4:11, 4:11]), truth)


def held(world, target, **options):
    return cs.steer(world, cs.Lookahead(target), **{"steps": 2_000, "rng": 3, **options}).held


def test_life_is_emptied_or_kept_far_above_its_ash():
    assert held(LIFE, 0) == 0
    assert held(LIFE, 1, agents=4) > 0.11


def test_an_active_world_is_pushed_below_every_count_strategy():
    assert held(cs.World("H0HGE1p", (40, 40)), 0) < 0.21


def test_a_crew_too_thin_to_keep_a_world_going_leaves_it_alone():
    world = cs.World("B368/S245", (100, 100))
    alone = cs.steer(world, [0] * 10, agents=0, steps=2_000, rng=3).held
    assert held(world, 1) == alone > 0
    assert held(cs.World(world.rule, (40, 40)), 1, steps=500) > 0.3


@pytest.mark.parametrize(("agents", "writes"), [(20, 20), (3, 10), (20, 7)])
def test_a_target_between_the_extremes_is_held(agents, writes):
    runs = held(LIFE, 0.08, agents=agents, writes=writes, replicas=4)
    assert abs(runs - 0.08).mean() < 0.012


@pytest.mark.parametrize(
    ("world", "target", "slack"),
    [
        (LIFE, 0.03, 0.012),
        (cs.World("life", (40, 40), density=0), 0.03, 0.012),
        (cs.World("life", (20, 20)), 0.05, 0.012),
        (cs.World("B0123478/S01234678", (40, 40), density=1), 0.97, 0.015),  # Life, inverted.
        (cs.World("B3678/S34678", (40, 40)), 0.15, 0.05),
    ],
)
def test_a_target_near_a_state_that_the_rule_keeps_is_held_in_each_replica(world, target, slack):
    assert_allclose(held(world, target, replicas=4), target, atol=slack)


def test_a_dead_boundary_does_not_raise_the_density():
    assert held(cs.World("I", (12, 12), boundary="dead"), 0.4) == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize("target", [0, 1])
def test_a_world_that_keeps_every_write_reaches_either_end(target):
    assert held(cs.World("I", (5, 5)), target, steps=100) == target


def test_a_replica_does_not_depend_on_the_others_or_on_earlier_runs():
    controller = cs.Lookahead(0.1)
    one, three = (cs.steer(LIFE, controller, steps=200, replicas=n, rng=4) for n in (1, 3))
    assert_array_equal(one.cells[0], three.cells[0])
    assert (one.sees, one.move) == ("7x7 view", "jump")


def test_no_agents_leave_the_world_alone():
    outcome = cs.steer(LIFE, cs.Lookahead(0.1), steps=5, agents=0, frames=True, rng=5)
    assert_array_equal(outcome.cells, cs.run("life", outcome.frames[0], 5))


@pytest.mark.parametrize("target", [-0.1, 1.5, float("nan"), "0.1", None])
def test_a_target_must_be_a_density(target):
    with pytest.raises(cs.InputError, match="target_density"):
        cs.Lookahead(target)


def test_a_random_rule_is_refused():
    with pytest.raises(cs.InputError, match="draws no random numbers"):
        cs.steer(cs.World(LIFE.rule.with_update("serial"), (9, 9)), cs.Lookahead(), steps=1)
