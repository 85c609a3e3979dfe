"""Team: its tiles, its pictures, and what it makes of a lattice."""

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsteer as cs
from cellsteer.control.team.fitting import fit_tile
from cellsteer.control.team.goal import Goal
from cellsteer.control.team.repair import Repairer
from cellsteer.control.team.tiles import still_tiles

LIFE = cs.World("life", (100, 100))
SMALL = cs.World("life", (20, 24))
BEEHIVE = np.array([[0, 1, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0]])
RULES = st.sampled_from(["life", "H0HGE1p", "MGE5", "B3678/S34678", "B2-a/S12"]).map(cs.Rule.parse)
BOUNDARIES = st.sampled_from(["periodic", "dead"])
BOX = np.pad(np.ones((10, 12), bool), ((2, 8), (9, 3)))  # Of the small world.
SHAPES = st.tuples(st.integers(1, 23), st.integers(1, 23))


def is_still(world, cells):
    return np.array_equal(reference.step(world.rule, cells, world.boundary), cells)


@pytest.mark.parametrize("target", [0, 0.03, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3])
def test_life_is_held_at_any_density_up_to_three_tenths(target):
    outcome = cs.steer(LIFE, cs.Team(target), steps=400, replicas=2, rng=1)
    assert outcome.held == pytest.approx(target, abs=0.01)
    assert all(is_still(LIFE, cells) for cells in outcome.cells)


def test_a_target_of_zero_means_as_empty_as_the_rule_allows():
    world = cs.World("H0HGE1p", (100, 100))
    held = cs.steer(world, cs.Team(0), steps=500, rng=2).held
    assert 1 / 8 <= held <= 0.18  # Every cell needs a live neighbour, and each serves eight.


@pytest.mark.parametrize(
    ("rule", "target", "boundary"),
    [("B36/S23", 0.2, "dead"), ("B3678/S34678", 0.4, "periodic"), ("B3/S12345", 0.5, "dead")],
)
def test_other_rules_reach_their_picture_on_an_awkward_lattice(rule, target, boundary):
    world, team = cs.World(rule, (37, 53), boundary=boundary), cs.Team(target)
    cells = cs.steer(world, team, steps=400, rng=3).cells
    assert np.array_equal(cells, team.picture(world))
    assert cells.mean() == pytest.approx(target, abs=0.01)


def test_the_team_repairs_a_lattice_that_is_disturbed_in_mid_run():
    team = cs.Team(0.3)
    policy, picture = team.begin(cs.Setting(LIFE, 1, 20, 20, 1)), team.picture(LIFE)
    cells = picture.copy()
    for step in range(900):
        if step % 300 == 0:
            cells[20:70, 30:80] = cs.random_cells((50, 50), rng=step)
        for row, column, value in policy(cs.Sight(step, cells[None], None, LIFE, None))[0]:
            if value != cs.PASS:
                cells[row, column] = value
        cells = cs.run("life", cells, 1)
        if step % 300 == 299:
            assert np.array_equal(cells, picture)


@pytest.mark.parametrize(
    ("rule", "start"), [("life@n0.001", 0.5), ("life@m0.9", 0.5), ("life@s", 0), ("life@r", 0)]
)
def test_life_is_held_under_noise_and_in_any_order(rule, start):
    outcome = cs.steer(cs.World(rule, LIFE.shape, start), cs.Team(0.2), steps=400, rng=1)
    assert outcome.held == pytest.approx(0.2, abs=0.01)


def test_a_pattern_stands_under_noise():
    world, team = cs.World("life@n0.003", (40, 40)), cs.Team(target_pattern=BEEHIVE, at=(3, 3))
    outcome = cs.steer(world, team, steps=60, replicas=16, rng=9)
    whole = outcome.cells[:, 3:6, 3:7][:, BEEHIVE == 1].all(axis=1)
    assert (outcome.cells != team.picture(world)).any(axis=(1, 2)).sum() >= 14
    assert outcome.reached.sum() >= 14
    assert whole[outcome.reached].all()


@pytest.mark.parametrize("noise", [0, 0.001, 0.05, 0.5])
def test_no_noise_lets_a_bare_ground_or_a_soup_pass_for_a_pattern(noise):
    picture = np.pad(BEEHIVE, 40).astype(np.uint8)
    goal = Goal(cs.World(LIFE.rule.with_noise(noise), picture.shape), picture)
    soup = cs.random_cells(picture.shape, 0.15, rng=0) | picture
    assert goal.wrong(np.array([picture, 0 * picture, soup])).tolist() == [0, 6, soup.sum() - 6]


@pytest.mark.parametrize(
    ("limits", "target"),
    [
        ({"counted": 0}, 0.8),
        ({"written": 0}, 0),
        ({"region": BOX}, 0.25),
        ({"region": BOX, "actuators": BOX}, 0),
        ({"actuators": np.indices(SMALL.shape).sum(axis=0) % 7 > 0}, 0),
    ],
)
def test_the_team_keeps_to_the_limits_of_its_world(limits, target):
    """The simulator refuses a write that the world does not allow."""
    world = SMALL.with_changes(**limits)
    cells = cs.steer(world, cs.Team(target), steps=150, rng=10).cells
    assert np.mean(cells[limits.get("region", ...)] == world.counted) == pytest.approx(
        target, abs=0.005
    )


def test_a_pattern_is_judged_in_the_region():
    world, start = SMALL.with_changes(region=BOX, actuators=BOX), np.zeros(SMALL.shape, int)
    start[16:18, 2:4] = 1
    team = cs.Team(target_pattern=BEEHIVE, at=(5, 13))
    outcome = cs.steer(world, team, steps=20, start=start)
    assert outcome.reached
    assert outcome.cells.sum() == BEEHIVE.sum() + 4
    with pytest.raises(cs.InputError, match="not all in the region"):
        cs.Team(target_pattern=BEEHIVE, at=(0, 0)).picture(world)


@pytest.mark.parametrize(
    ("limits", "cause"), [({"written": 0}, "written=0"), ({"actuators": BOX}, "120 actuators")]
)
def test_limits_that_leave_no_way_are_named(limits, cause):
    with pytest.raises(cs.NoWayError, match=f"{cause}; .* Greedy"):
        cs.Team(0.2).picture(SMALL.with_changes(**limits))


def test_a_replica_does_not_depend_on_the_others():
    def frames(replicas):
        return cs.steer(SMALL, cs.Team(0.2), steps=9, replicas=replicas, rng=4, frames=True).frames

    assert np.array_equal(frames(1)[:, 0], frames(3)[:, 0])


@pytest.mark.parametrize(("at", "corner"), [((0, 20), (0, 20)), (None, (8, 10))])
def test_a_pattern_is_built_where_it_is_wanted(at, corner):
    wanted = np.zeros(SMALL.shape, int)
    wanted[corner[0] : corner[0] + 3, corner[1] : corner[1] + 4] = BEEHIVE
    cells = cs.steer(SMALL, cs.Team(target_pattern=BEEHIVE, at=at), steps=100, rng=5).cells
    assert np.array_equal(cells, wanted)


def test_a_pattern_stands_on_a_full_ground_where_an_empty_one_is_not_kept():
    team = cs.Team(target_pattern=np.zeros((2, 5)), at=(1, 1))
    cells = cs.steer(cs.World("H0HGE1p", (9, 9)), team, steps=50, rng=6).cells
    assert np.argwhere(cells == 0).tolist() == [[y, x] for y in (1, 2) for x in range(1, 6)]


def test_the_tiles_of_life_reach_the_proven_limit_of_one_half():
    assert max(tile.density for tile in still_tiles(LIFE.rule)) == 0.5


@settings(max_examples=60)
@given(RULES, SHAPES, BOUNDARIES, st.floats(0, 1), st.integers(0, 999))
def test_tiles_and_whatever_is_woven_of_them_are_still(rule, shape, boundary, density, choice):
    tiles, world = still_tiles(rule), cs.World(rule, shape, boundary=boundary)
    tile = tiles[choice % len(tiles)].cells
    assert is_still(cs.World(rule, tile.shape), tile)
    if (picture := fit_tile(world, tile, density)) is not None:
        assert picture.shape == shape
        assert is_still(world, picture)


@pytest.mark.parametrize("boundary", ["periodic", "dead"])
@pytest.mark.parametrize("side", range(30, 36))
def test_a_tile_fits_sides_that_it_does_not_divide(side, boundary):
    world = cs.World("life", (side, side + 7), boundary=boundary)
    block = np.pad(np.ones((2, 2), np.uint8), (0, 1))
    assert fit_tile(world, block, 0.25).mean() == pytest.approx(0.25, abs=0.02)


@settings(max_examples=40)
@given(st.integers(0, 2**32), SHAPES, BOUNDARIES)
def test_the_forecast_is_the_future_of_the_lattice_as_written(seed, shape, boundary):
    rng = np.random.default_rng(seed)
    rule = cs.Rule.from_table([0, *rng.integers(0, 2, 511)])
    repairer = Repairer(cs.World(rule, shape, boundary=boundary), np.zeros(shape, np.uint8), 1, 5)
    for step in range(3):
        cells = rng.integers(0, 2, shape, np.uint8)
        cells[0, 0] = 1  # A finished lattice is not forecast.
        for row, column, value in repairer.writes(cells[None], step)[0]:
            if value != cs.PASS:
                cells[row, column] = value
    for time in range(4):
        assert np.array_equal(repairer._forecasts[0].states >> time & 1, cells.ravel())
        cells = reference.step(rule, cells, boundary)


@pytest.mark.parametrize(
    ("rule", "team", "agents", "message"),
    [
        ("life", cs.Team(0.7), 20, r"no way to hold B3/S23 .* from 0 to 0\.5"),
        ("life", cs.Team(0.2), 1, "no way to hold B3/S23 .* a budget of 1"),
        ("B012345678/S", cs.Team(0.5), 20, "no way .* keeps no tile"),
        ("ising", cs.Team(0.1), 20, "has chances; use Greedy"),
        ("sirs", cs.Team(0.1), 20, "has 3 states.* or use Greedy"),
        ("life@n0.1", cs.Team(0.2), 20, r"no way .* noise of 0\.1 \(about 48 flips .* less noise"),
        ("life@n0.3", cs.Team(target_pattern=BEEHIVE), 20, r"no way .* noise of 0\.3"),
        ("life", cs.Team(target_pattern=np.ones((21, 2))), 20, "larger than the lattice"),
        ("life", cs.Team(target_pattern=BEEHIVE, at=(18, 0)), 20, r"at most \(17, 20\)"),
        ("life", cs.Team(target_pattern=[[1, 1, 1]]), 20, r"does not keep .* \(-1, 1\)"),
        ("life", cs.Team(target_pattern=BEEHIVE), 0, "no way to build target_pattern"),
    ],
)
def test_the_team_says_why_it_finds_no_way(rule, team, agents, message):
    with pytest.raises(cs.InputError, match=message) as refusal:
        cs.steer(cs.World(rule, SMALL.shape), team, steps=1, agents=agents)
    assert isinstance(refusal.value, cs.NoWayError) == ("no way" in message)


def test_the_team_says_so_when_a_lattice_too_large_to_rehearse_defeats_it(monkeypatch):
    monkeypatch.setattr("cellsteer.control.team.pictures._LARGEST_REHEARSAL", 16)
    world, team = cs.World("B1357/S1357", (64, 64)), cs.Team(0)
    assert not team.picture(world, 80).any()
    with pytest.raises(cs.NoWayError, match="stopped making progress"):
        cs.steer(world, team, steps=3000, agents=80, rng=7)


def test_a_large_lattice_is_held_for_longer_than_the_team_would_wait():
    outcome = cs.steer(cs.World("life", (12, 260)), cs.Team(0.1), steps=1200, replicas=2, rng=8)
    assert outcome.held == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "one target"),
        ({"target_density": 0.1, "target_pattern": BEEHIVE}, "one target"),
        ({"target_density": 1.5}, "target_density=1.5"),
        ({"target_density": 0.1, "at": (0, 0)}, "places a pattern"),
        ({"target_pattern": [1, 1]}, "rows and columns"),
        ({"target_pattern": [[2]]}, "neither 0 nor 1"),
        ({"target_pattern": BEEHIVE, "at": (-1, 0)}, "not a cell"),
        ({"target_pattern": BEEHIVE, "at": 3}, "not a cell"),
    ],
)
def test_bad_targets_are_refused(arguments, message):
    with pytest.raises(cs.InputError, match=message):
        cs.Team(**arguments)
