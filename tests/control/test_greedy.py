"""Greedy: its ranking, its forecasts, and what it makes of a world."""

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsteer as cs
from cellsteer.control.greedy.forecasts import Forecasts
from cellsteer.control.greedy.ranking import Ranking

EPIDEMIC = cs.World(
    "sirs(infection=0.3, recovery=0.2, waning=0.05)", (100, 100), counted=1, written=(0, 2)
)
SITES = np.arange(100)
ROAD = cs.World("W184", 100, actuators=SITES < 2, region=(SITES >= 30) & (SITES < 50))
TREE = cs.Rule.from_counts(lambda cell, counts: counts.argmax(), states=10)
SEEDS = st.integers(0, 2**32)
KEY = np.array([7], np.uint64)


@st.composite
def worlds(draw, *rules):
    rule, rng = cs.Rule.parse(draw(st.sampled_from(rules))), np.random.default_rng(draw(SEEDS))
    shape = [draw(st.integers(3, 22)) for _ in range(rule.dimensions)]
    masks = {}
    for name in draw(st.sets(st.sampled_from(["actuators", "region"]))):
        masks[name] = rng.random(shape) < 0.3
        masks[name].flat[rng.integers(masks[name].size)] = True
    states = st.integers(0, rule.states - 1)
    return cs.World(
        rule,
        shape,
        boundary=draw(st.sampled_from(["periodic", "dead"])),
        counted=draw(states),
        written=draw(st.sets(states, min_size=1)),
        **masks,
    )


def counts(world, cells, steps):
    """Return the counted cells of the region after each step."""
    frames = cs.history(world.rule, cells, steps, boundary=world.boundary)[1:]
    return np.rint(world.density_of(frames) * world.measured)


def with_write(cells, site, value):
    written = cells.copy()
    written.flat[site] = value
    return written


def test_twenty_agents_end_the_epidemic():
    outcome = cs.steer(EPIDEMIC, cs.Greedy(), steps=80, replicas=16, rng=0)
    assert outcome.reached.all()
    assert not (outcome.cells == 1).any()


@pytest.mark.parametrize(
    ("world", "target", "agents"),
    [
        (cs.World("sirs", (50, 50)), 0.06, 20),
        (cs.World("life", (40, 40)), 0.2, 20),
        (cs.World("ising@p", (40, 40), density=0), 0.5, 20),
        (ROAD, 0.3, 2),
    ],
)
def test_a_target_in_between_is_held_without_ringing(world, target, agents):
    late = cs.steer(world, cs.Greedy(target), steps=300, agents=agents, rng=1).density[200:]
    assert late.mean() == pytest.approx(target, abs=0.004)
    assert late.std() < 0.025  # Half a cell of the road.


@pytest.mark.parametrize(
    ("world", "target", "gain"),
    [
        (cs.World("forest_fire", (40, 40)), 1, 0.2),
        (cs.World("contact_process", (30, 30)), 0, 0.25),
        (cs.World("ising", (20, 20), density=0), 1, 0.8),
        (cs.World("life@r@n0.01", (20, 20), counted=0), 1, 0.2),
        (cs.World("bosco", (40, 40)), 1, 0.05),
        (cs.World(TREE, (12, 12), counted=7), 1, 0.5),
        (ROAD, 0, 0.3),
    ],
)
def test_agents_do_better_than_none(world, target, gain):
    steered, alone = (
        cs.steer(world, cs.Greedy(target), steps=120, writes=writes, rng=2).held
        for writes in (10, 0)
    )
    assert abs(alone - target) - abs(steered - target) > gain


@settings(max_examples=25)
@given(worlds("life", "brians_brain", "B2-a/S12", "W110", "gkl"), SEEDS, st.sampled_from([-1, 1]))
def test_the_ranking_lists_every_write_that_matters_by_its_next_step(world, seed, way):
    cells = cs.random_cells(world.shape, shares=world.shares, rng=seed)
    forecasts = Forecasts(world, 1)
    ranking = Ranking(world, forecasts.sites, forecasts.region)
    sites, values, changes = ranking.best(cells.ravel(), way, 3 * cells.size, KEY)
    assert (np.diff(way * changes) <= 0).all()
    if min(world.shape) <= 2 * world.rule.radius:  # A cell is then two of another's neighbours.
        return
    after, truth = cs.run(world.rule, cells, 1, boundary=world.boundary), {}
    for site in forecasts.sites:
        for value in world.written:
            other = cs.run(world.rule, with_write(cells, site, value), 1, boundary=world.boundary)
            if (other != after).any():
                gain = world.density_of(other) - world.density_of(after)
                truth[site, value] = round(gain * world.measured)
    assert dict(zip(zip(sites, values, strict=True), changes, strict=True)) == truth


def test_the_ranking_expects_what_the_chances_give():
    world, cells = EPIDEMIC.with_changes(shape=(5, 5)), np.zeros(25, np.uint8)
    cells[12] = 1
    ranking = Ranking(world, np.arange(25), np.ones(25, bool))
    sites, _, changes = ranking.best(cells, -1, 100, KEY)
    # A cure spares the cell and four neighbours, and an immunisation one neighbour.
    assert sites[:6].tolist() == [12, 12, 7, 11, 13, 17]
    assert changes[:7] == pytest.approx([-0.8 - 4 * 0.3] * 2 + [-0.3] * 4 + [0], abs=0.01)


@settings(max_examples=25)
@given(worlds("life", "brians_brain", "W30", "gkl", "R2,C0,M1,S5..9,B6..8,NM"), SEEDS)
def test_writes_that_share_a_trial_are_credited_as_if_each_were_alone(world, seed):
    cells, rng = (
        cs.random_cells(world.shape, shares=world.shares, rng=seed),
        np.random.default_rng(seed),
    )
    forecasts = Forecasts(world, 1)
    sites, values = rng.integers(cells.size, size=30), rng.choice(world.written, 30)
    plain = forecasts.frames(cells.reshape(1, -1), KEY)[:, 0]
    tried, changes = forecasts.changes(cells.ravel(), sites, values, plain, KEY)
    assert tried[0]
    for site, value, change in zip(sites[tried], values[tried], changes, strict=True):
        written = counts(world, with_write(cells, site, value), forecasts.horizon)
        truth = written - counts(world, cells, forecasts.horizon)
        assert change.tolist() == truth[-len(change) :].tolist()


def test_a_trial_draws_the_numbers_of_the_forecast_without_writes():
    world = cs.World("life@m0.5", (8, 8))
    cells = cs.random_cells(world.shape, rng=3)
    frames = Forecasts(world, 1).frames(np.tile(cells.ravel(), (3, 1)), KEY)
    assert (frames[0] == reference.step(world.rule, cells, key=7).ravel()).all()


@settings(max_examples=25)
@given(
    worlds("sirs", "ising", "life@r", "cyclic", "W150@m", "domany_kinzel@n0.1", "bosco"),
    st.sampled_from([0, 0.3, 1]),
    SEEDS,
)
def test_any_world_is_taken_and_a_replica_depends_only_on_its_seed(world, target, seed):
    """The simulator refuses a write that the world does not allow."""
    one, three = (
        cs.steer(world, cs.Greedy(target), steps=3, agents=4, replicas=count, rng=seed).cells
        for count in (1, 3)
    )
    assert np.array_equal(one[0], three[0])


def test_a_miss_is_explained_where_no_single_write_helps():
    outcome = cs.steer(cs.World("life", (9, 9), density=0), cs.Greedy(0.2), steps=5)
    assert "no single write that helps within 4 steps" in outcome.verdict


def test_a_bad_target_is_refused():
    with pytest.raises(cs.InputError, match="target_density=2"):
        cs.Greedy(2)
