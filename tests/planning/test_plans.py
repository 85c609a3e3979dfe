"""Plans against a textbook's table, graph distances, and the Bellman equation itself."""

import math

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import coo_array, csgraph

import cellsteer as cs

TEXTBOOK = cs.Terrain.parse("...R\n.#.X\nS...")
WAYS = [(-1, 0), (0, 1), (1, 0), (0, -1)]

terrains = arrays(
    "U1",
    array_shapes(min_dims=2, max_dims=2, max_side=5),
    elements=st.sampled_from("....#RX"),
    fill=st.nothing(),
).map(lambda symbols: cs.Terrain.parse("\n".join(map("".join, symbols))))
slips = st.sampled_from([0, 0.2, 2 / 3, 1])


def arrivals(terrain, patch, way, slip):
    """Yield where a move may end, with its probability."""
    for turn, chance in [(0, 1 - slip), (1, slip / 2), (-1, slip / 2)]:
        there = tuple(np.add(patch, WAYS[(way + turn) % 4]))
        inside = 0 <= there[0] < terrain.shape[0] and 0 <= there[1] < terrain.shape[1]
        if chance:
            yield (there if inside and not terrain.walls[there] else patch), chance


def worths(terrain, values, reward, discount, slip):
    """Return the right-hand side of the Bellman equation for each patch of ground and each move."""
    return {
        patch: [
            reward + discount * sum(p * values[s] for s, p in arrivals(terrain, patch, way, slip))
            for way in range(4)
        ]
        for patch in map(tuple, np.argwhere(terrain.kinds == 0))
    }


def assert_solves_the_equation(plan, within=1e-7):
    """Below discount 1, or with a negative reward, the equation has just one solution."""
    terrain = plan.terrain
    assert plan.converged
    assert_array_equal(np.isnan(plan.values), terrain.walls)
    assert (plan.values[terrain.rocks] == terrain.rock_value).all()
    assert (plan.values[terrain.pits] == terrain.pit_value).all()
    assert not plan.policy[terrain.kinds != 0].any()
    for patch, moves in worths(terrain, plan.values, plan.reward, plan.discount, plan.slip).items():
        assert plan.values[patch] == pytest.approx(max(moves), abs=within)
        for worth, chosen in zip(moves, plan.policy[patch], strict=True):
            assert worth >= max(moves) - within if chosen else worth < max(moves)


def distances(terrain):
    """Count the moves to the nearest rock, with SciPy."""
    numbers, is_open = np.arange(terrain.kinds.size).reshape(terrain.shape), ~terrain.walls.ravel()
    numbers = numbers.astype(np.int32)  # SciPy 1.13's graphs take no wider indices.
    near = np.r_[numbers[:-1].ravel(), numbers[:, :-1].ravel()]
    far = np.r_[numbers[1:].ravel(), numbers[:, 1:].ravel()]
    joined = is_open[near] & is_open[far]
    graph = coo_array(
        (np.ones(joined.sum()), (near[joined], far[joined])), shape=(numbers.size,) * 2
    )
    moves = csgraph.dijkstra(graph, False, numbers[terrain.rocks], min_only=True)
    return moves.reshape(terrain.shape)


def test_the_table_of_russell_and_norvig():
    plan = cs.plan(TEXTBOOK, reward=-0.04, discount=1.0, slip=0.2)
    table = [[0.812, 0.868, 0.918, 1], [0.762, np.nan, 0.660, -1], [0.705, 0.655, 0.611, 0.388]]
    assert_allclose(plan.values, table, atol=5e-4)
    assert "".join("NESW"[way] for way in np.argwhere(plan.policy)[:, 2]) == "EEENNNWWW"


@settings(max_examples=300)
@given(terrains, st.sampled_from([-2, -0.04, 0, 0.05, 1]), st.sampled_from([0, 0.5, 0.95]), slips)
def test_discounted_plans(terrain, reward, discount, slip):
    assert_solves_the_equation(cs.plan(terrain, reward=reward, discount=discount, slip=slip))


@settings(max_examples=200)
@given(terrains, st.sampled_from([-3, -1, -0.04]), slips)
def test_undiscounted_plans(terrain, reward, slip):
    plan = cs.plan(terrain, reward=reward, slip=slip)
    assert_solves_the_equation(plan)
    assert_array_equal(np.isneginf(plan.values), plan.stranded)


@pytest.mark.parametrize("options", [{"maze": True}, {"walls": 0.35}, {}])
@pytest.mark.parametrize(("discount", "slip"), [(1, 0.2), (0.99, 0.2), (0.9, 2 / 3)])
def test_larger_plans_are_within_their_stated_error(options, discount, slip):
    terrain = cs.Terrain.random((31, 45), rocks=2, pits=9, rng=1, **options)
    fine = cs.plan(terrain, discount=discount, slip=slip)
    assert_solves_the_equation(fine)
    rough = cs.plan(terrain, discount=discount, slip=slip, tolerance=0.01)
    assert rough.sweeps < fine.sweeps
    assert_allclose(rough.values, fine.values, rtol=0, atol=rough.error + fine.error)


@pytest.mark.parametrize("options", [{"maze": True}, {"walls": 0.4}])
def test_without_slip_values_count_moves(options):
    terrain = cs.Terrain.random((101, 150), rocks=3, rng=2, **options)
    plan, moves = cs.plan(terrain), distances(terrain)
    assert_allclose(plan.values[~terrain.walls], (1 - 0.04 * moves)[~terrain.walls], atol=1e-12)
    assert_array_equal(plan.stranded, np.isinf(moves) & ~terrain.walls)


@pytest.mark.parametrize("gap", [1e-6, 1e-9, 1e-12, 1e-15])
@pytest.mark.parametrize("slip", [0, 0.2])
@pytest.mark.parametrize("terrain", [TEXTBOOK, cs.Terrain.parse("X" + "." * 80 + "R")])
def test_discounts_next_to_one(terrain, slip, gap):
    assert_solves_the_equation(cs.plan(terrain, discount=1 - gap, slip=slip))


@pytest.mark.parametrize("slip", [0.2, 2 / 3, 1])
@pytest.mark.parametrize(("reward", "discount"), [(0.04, 0.999999), (0, 1 - 1e-12), (-1e-12, 1)])
def test_long_walks_converge(reward, discount, slip):
    terrain = cs.Terrain.random(12, rocks=2, pits=30, rng=1)
    plan = cs.plan(terrain, reward=reward, discount=discount, slip=slip)
    assert plan.error <= 1e-8
    assert_solves_the_equation(plan)


def test_a_rover_that_always_slips_walks_a_corridor_at_random():
    plan, away = cs.plan(cs.Terrain.parse("R" + "." * 1000), reward=-1, slip=1), np.arange(1001)
    assert plan.converged
    assert_allclose(plan.values[0], 1 - away * (2001 - away), rtol=0, atol=1e-8)


def test_the_edge_does_not_attract():
    rocks = np.zeros((17, 17), bool)
    rocks[0, 0] = True
    plan = cs.plan(cs.Terrain.from_arrays(rocks=rocks))
    assert plan.values[16, 16] == pytest.approx(-0.28)
    assert plan.policy[16, 16].tolist() == [True, False, False, True]


def test_a_near_pit_beats_a_rock_fifty_moves_further():
    def best_moves(further):
        return cs.plan(cs.Terrain.parse("X." + "." * further + "R")).policy[0, 1].tolist()

    assert [best_moves(further)[1::2] for further in (49, 50, 51)] == [[1, 0], [1, 1], [0, 1]]


def test_the_way_is_clear_even_where_discounted_values_round_alike():
    plan = cs.plan(cs.Terrain.parse("R" + "." * 5000), discount=0.5)
    assert plan.values[0, -1] == plan.values[0, -2]
    assert plan.policy[0, -1].tolist() == [False, False, False, True]


@pytest.mark.parametrize("slip", [0, 0.2])
def test_stranded_patches_are_reported_and_have_a_defined_value(slip):
    terrain = cs.Terrain.parse("R.#..")
    assert cs.plan(terrain, slip=slip).values[0, 3] == -math.inf
    plan = cs.plan(terrain, discount=0.9, slip=slip)
    assert plan.values[0, 3] == pytest.approx(-0.4)
    assert plan.to_frame().query("stranded").column.tolist() == [3, 4]


@pytest.mark.parametrize("slip", [0, 0.2])
def test_fixed_sweeps_are_those_of_the_textbook(slip):
    terrain = cs.Terrain.parse("...R#.\n.#.X##\nS.....")
    values = np.where(terrain.walls, np.nan, 1.0 * terrain.rocks - terrain.pits)
    for sweeps in range(5):
        plan = cs.plan(terrain, slip=slip, sweeps=sweeps)
        assert_allclose(plan.values, values)
        assert (plan.sweeps, plan.converged) == (sweeps, False)
        for patch, moves in worths(terrain, values, -0.04, 1, slip).items():
            values[patch] = max(moves)
    assert cs.plan(TEXTBOOK, slip=slip, sweeps=200).converged


def test_running_out_of_sweeps_is_reported():
    plan = cs.plan(TEXTBOOK, slip=0.2, max_sweeps=2)
    assert (plan.converged, plan.sweeps) == (False, 2)
    assert np.nanmax(abs(plan.values - cs.plan(TEXTBOOK, slip=0.2).values)) <= plan.error


@pytest.mark.parametrize("name", ["4x4", "8x8"])
@pytest.mark.parametrize("slippery", [True, False])
def test_gymnasiums_own_table_gives_the_same_values(name, slippery):
    lake = gymnasium.make("FrozenLake-v1", map_name=name, is_slippery=slippery)
    table, values = lake.unwrapped.P, np.zeros(lake.observation_space.n)
    for _ in range(400):
        values = [
            max(sum(p * (r + 0.95 * values[s]) for p, s, r, _ in move) for move in moves.values())
            for moves in table.values()
        ]
    terrain = cs.Terrain.frozen_lake(lake)
    plan, ice = cs.plan(terrain, reward=0, discount=0.95, slip=2 / 3 * slippery), terrain.kinds == 0
    # Gymnasium pays on arrival, one discount earlier than a terminal's own value.
    assert_allclose(plan.values[ice], 0.95 * np.reshape(values, ice.shape)[ice], atol=1e-7)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reward": 0.1}, "no finite answer"),
        ({"reward": 0}, "negative reward"),
        ({"reward": math.nan}, "reward=nan"),
        ({"discount": 1.1}, "discount=1.1"),
        ({"slip": -0.1}, "slip=-0.1"),
        ({"sweeps": -1}, "sweeps=-1"),
        ({"terrain": "S.R"}, "Terrain.parse"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(cs.InputError, match=message):
        cs.plan(**{"terrain": TEXTBOOK, **changes})
