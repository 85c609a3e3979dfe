"""Lookahead foresees what a slow simulation shows, and moves worlds toward their targets."""

import pickle

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import cellsteer as cs
from cellsteer.control.lookahead.agents import Push
from cellsteer.control.lookahead.pilot import _Pilot
from cellsteer.control.lookahead.rollouts import SAMPLES_SHAPE, Rollouts, Samples
from cellsteer.control.lookahead.strips import Strips, Trials
from examples import seeds, soup

LIFE = cs.World("life", (40, 40))
EPIDEMIC = cs.World("sirs", (40, 40), counted=1, written=(0, 2))
TRIPLES = ((0, 1, 2), (3, 1, 4))
LOPSIDED = cs.Rule.from_table(soup(512, 1))
EMPTY_SAMPLES = Samples.of(np.zeros(SAMPLES_SHAPE, np.uint8))

rules = st.sampled_from([LIFE.rule, cs.Rule.parse("H0HGE1p"), LOPSIDED])


def foreseen(rollouts, view, inside=None):
    views = np.asarray(view[None, None].copy().data.toreadonly())
    inside = None if inside is None else inside[None, None]
    return rollouts.growth(views, inside, np.ones((1, 1), bool), 0).item()


def slow_growth(cells, middle, weights, step, inside=1):
    flipped, growth = cells.copy(), []
    flipped[middle, middle] ^= 1
    for _ in weights:
        cells, flipped = step(cells), step(flipped)
        growth.append(int((flipped * inside).sum()) - int((cells * inside).sum()))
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
@given(seeds)
def test_pairs_that_touch_at_the_end_add_their_worth(seed):
    def pairs(view):
        view = view.copy()
        view[1:-1, 1:-1] = reference.step(LOPSIDED, view)[1:-1, 1:-1]
        live = np.argwhere(view)
        return (np.abs(live[:, None] - live).max(axis=-1) == 1).sum() / 2

    view = soup((7, 7), seed)
    plain, paired = (foreseen(Rollouts(LOPSIDED, (3,), 0, EMPTY_SAMPLES, w), view) for w in (0, 2))
    assert paired - plain == 2 * (pairs(view ^ np.pad(np.ones((1, 1), np.uint8), 3)) - pairs(view))


@settings(max_examples=30)
@given(rules, seeds)
def test_empty_samples_surround_a_view_with_dead_cells(rule, seed):
    view, weights = soup((7, 7), seed), (1, 0, 2, 3, 1)
    inside = soup((7, 7), seed + 1) == 1
    growth = foreseen(Rollouts(rule, weights, 8, EMPTY_SAMPLES), view, inside)
    tile, region = np.pad(view, (4, 5)), np.pad(inside, (4, 5), "edge")
    truth = slow_growth(tile, 7, weights, lambda cells: reference.step(rule, cells), region)
    assert_allclose(growth, truth)


def test_samples_of_the_true_lattice_makes_the_guesses_exact():
    lattice, weights = soup((64, 64), 2), (1, 1, 1, 1, 1)
    rollouts = Rollouts(LOPSIDED, weights, 8, Samples.of(np.tile(lattice, (256, 1, 1))))
    for y, x in [(0, 0), (5, 48), (48, 17), (30, 31)]:
        tile = lattice[y : y + 16, x : x + 16]
        truth = slow_growth(tile, 7, weights, lambda cells: reference.step(LOPSIDED, cells))
        assert_allclose(foreseen(rollouts, tile[4:11, 4:11]), truth)


@settings(max_examples=25, deadline=None)
@given(
    st.sampled_from(["life", "brians_brain", "cyclic(states=4)", "W110", "W777,R1,K3,T"]),
    st.integers(0, 1),
    st.integers(0, 1),
    seeds,
)
def test_strips_are_exact_while_nothing_outside_the_view_matters(rule, radius, counted, seed):
    rule, rng = cs.Rule.parse(rule), np.random.default_rng(seed)
    shape = (7,) * rule.dimensions
    views = rng.integers(rule.states, size=(3, *shape), dtype=np.uint8)
    inside = rng.random(views.shape) < 0.7
    strips = Strips(Push(cs.World(rule, shape, counted=counted), 1, radius), steps=1)
    assert len(strips.writes) == (2 * radius + 1) ** rule.dimensions * rule.states
    for view, region, growths in zip(views, inside, strips.growth(views, inside, 0), strict=True):
        for (*offset, state), growth in zip(strips.writes, growths, strict=True):
            written = view.copy()
            written[tuple(np.add(offset, 3))] = state
            before, after = (cs.run(rule, each, 1)[region] == counted for each in (view, written))
            assert growth == after.sum() - before.sum()


def test_strips_foresee_the_expected_gain_of_a_cure():
    # The cell would stay infected with chance 0.8, and infect each of four others with chance 0.3.
    views = np.tile(np.pad(np.ones((1, 1), np.uint8), 3), (500, 1, 1))
    growth = Strips(Push(EPIDEMIC, -1, 0), steps=1).growth(views, None, 1)
    assert_allclose(growth.mean(axis=0), -2, atol=0.07)


@pytest.mark.parametrize("rule", ["sirs", "ising", "life@m0.5", "life@r", "gkl@n0.1", "bosco"])
def test_a_write_that_changes_nothing_meets_the_same_luck(rule):
    world = cs.World(rule, (7,) * cs.Rule.parse(rule).dimensions)
    views = np.stack([soup(world.shape, seed) for seed in range(20)])
    strips = Strips(Push(world, 1, 0), steps=5)
    growth = np.concatenate([strips.growth(view[None], None, 1) for view in views])
    middles = views.reshape(20, -1)[:, views[0].size // 2]
    assert growth.any()
    assert not growth[range(20), middles].any()


@pytest.mark.parametrize("rule", ["life@n0.1", "gkl"])
def test_a_forecast_owes_nothing_to_the_views_of_others(rule):
    world = cs.World(rule, (7,) * cs.Rule.parse(rule).dimensions)
    strips = Strips(Push(world, 1, 2), steps=5)
    for seed in range(10):
        views, others = (np.stack([soup(world.shape, seed + n) for n in ns]) for ns in TRIPLES)
        assert_array_equal(strips.growth(views, None, 1)[1], strips.growth(others, None, 1)[1])


def held(world, target, **options):
    return cs.steer(world, cs.Lookahead(target), **{"steps": 2_000, "rng": 3, **options}).held


def test_life_is_emptied_or_kept_far_above_its_ash():
    assert held(LIFE, 0) == 0
    assert held(LIFE, 1, agents=4) > 0.11


def test_an_active_world_is_pushed_below_every_count_strategy():
    assert held(cs.World("H0HGE1p", (40, 40)), 0) < 0.19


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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "shape", "target"),
    [("forest_fire", (40, 40), 0), ("brians_brain", (40, 40), 1), ("life@n0.001", (40, 40), 0)],
)
def test_other_kinds_of_world_move_the_right_way(rule, shape, target):
    world, options = cs.World(rule, shape), {"steps": 400, "rng": 3, "replicas": 4}
    alone = cs.steer(world, [0] * 10, agents=0, **options).held.mean()
    assert (held(world, target, agents=5, **options).mean() - alone) * (2 * target - 1) > 0.02


@pytest.mark.parametrize(("rule", "shape", "counted"), [("I", (24, 24), 0), ("W184", 200, 1)])
def test_a_target_is_held_in_a_region(rule, shape, counted):
    region = np.indices(np.atleast_1d(shape))[0] < np.max(shape) // 3
    world = cs.World(rule, shape, region=region, counted=counted)
    assert_allclose(held(world, 0.3, agents=5, replicas=2, steps=1_500), 0.3, atol=0.04)


def test_only_the_written_states_are_written():
    world = cs.World("I", (8, 8), written=1)
    outcome = cs.steer(world, cs.Lookahead(0), steps=20, agents=2, rng=0)
    assert np.ptp(outcome.density) == 0


def test_a_write_radius_keeps_to_the_actuators():
    actuators = np.arange(30) % 2 == 0
    world = cs.World("W204", 30, 1, "dead", actuators=actuators)
    outcome = cs.steer(world, cs.Lookahead(0, write_radius=2), steps=60, agents=2, rng=0)
    assert_array_equal(outcome.cells, ~actuators)
    assert outcome.sees == "7-cell view, writes within 2"


@pytest.mark.slow
def test_a_write_radius_ends_an_epidemic_that_immunising_cannot():
    options = {"steps": 1_000, "agents": 14, "replicas": 2, "rng": 1}
    assert cs.steer(EPIDEMIC, [1] * 10, **options).held.min() > 0
    assert cs.steer(EPIDEMIC, cs.Lookahead(0, write_radius=2), **options).held.max() == 0


def test_forecasts_on_the_engine_survive_pickling_and_ignore_other_replicas():
    world, controller = cs.World("W110@n0.01", 60), _Pilot(-1, 1, Trials(2, None))
    three = cs.steer(world, controller, steps=40, agents=3, replicas=3, rng=4)
    steering = cs.Steering(world, controller, agents=3, rng=4)
    steering.advance(20)
    assert_array_equal(pickle.loads(pickle.dumps(steering)).advance(20), three.cells[0])


@pytest.mark.parametrize("radius", [-1, 4, 1.5, None])
def test_a_write_radius_must_lie_within_the_view(radius):
    with pytest.raises(cs.InputError, match="write_radius"):
        cs.Lookahead(write_radius=radius)


def test_too_much_work_is_refused():
    world = cs.World("R200,C0,M1,S34..58,B34..45,NM", (9, 9))
    with pytest.raises(cs.InputError, match="its limit is 1,048,576; use a rule of smaller radius"):
        cs.steer(world, cs.Lookahead(), steps=1)
