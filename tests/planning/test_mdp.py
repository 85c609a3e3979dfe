"""The general solver against QuantEcon, `plan`, Gymnasium, and every policy tried in turn."""

import itertools
import tracemalloc

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from quantecon.markov import DiscreteDP
from scipy import sparse

import cellsteer as cs
from cellsteer import plots

both_methods = pytest.mark.parametrize("method", ["policy", "value"])
WAYS = [(-1, 0), (0, 1), (1, 0), (0, -1)]


def random_transitions(rng, states, actions, successors):
    transitions = np.zeros((states, actions, states))
    for row in transitions.reshape(-1, states):
        np.add.at(row, rng.integers(states, size=successors), 1 / successors)
    return transitions


def worth_of(policy, transitions, rewards, terminals, discount):
    """Sum 2^40 steps of a policy. Rewards that have not died out by then never will."""
    states = np.arange(len(policy))
    chain, values = discount * transitions[states, policy], rewards[states, policy]
    chain[terminals] = 0
    for _ in range(40):
        values, chain = values + chain @ values, chain @ chain
    return np.where(values < -1e6, -np.inf, values)


@both_methods
@pytest.mark.parametrize("successors", [1, 2, 30])
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_quantecon(method, successors, seed):
    rng = np.random.default_rng(seed)
    transitions, rewards = random_transitions(rng, 60, 4, successors), rng.normal(size=(60, 4))
    rewards[:, 1:][rng.random((60, 3)) < 0.3] = -np.inf
    truth = DiscreteDP(rewards, transitions, 0.95).solve("policy_iteration")
    transitions[rewards == -np.inf] = 0
    solution = cs.solve_mdp(transitions, rewards, discount=0.95, method=method)
    assert solution.converged
    assert_allclose(solution.values, truth.v, rtol=0, atol=solution.error + 1e-11)
    assert_array_equal(solution.policy, truth.sigma)


@both_methods
@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    discount=st.sampled_from([0, 0.9, 1, 1]),
    tolerance=st.sampled_from([0.3, 1e-8]),
    max_sweeps=st.sampled_from([1, 3, 12, 10_000, 10_000]),
)
def test_no_policy_does_better_and_the_error_is_a_bound(
    method, seed, discount, tolerance, max_sweeps
):
    rng = np.random.default_rng(seed)
    transitions = random_transitions(rng, 5, 2, rng.integers(1, 3))
    rewards, terminals = rng.choice([0.0, 0, -1, -2], (5, 2)), rng.random(5) < 0.2
    rewards[terminals] += 1
    problem = transitions, rewards, terminals, discount
    policies = map(np.array, itertools.product(range(2), repeat=5))
    best = np.max([worth_of(policy, *problem) for policy in policies], axis=0)
    options = {"method": method, "tolerance": tolerance, "max_sweeps": max_sweeps}
    solution = cs.solve_mdp(transitions, rewards, discount=discount, terminals=terminals, **options)
    assert solution.sweeps <= max_sweeps
    assert solution.converged or max_sweeps < 10_000
    assert_allclose(solution.values, best, rtol=0, atol=min(solution.error, 1e9) + 1e-11)
    if solution.error < 1e-7:
        assert_allclose(worth_of(solution.policy, *problem), best, rtol=0, atol=1e-6)


@both_methods
@pytest.mark.parametrize("discount", [0.9, 1])
@pytest.mark.parametrize("slip", [0, 0.2])
def test_agrees_with_plan(method, discount, slip):
    terrain = cs.Terrain.parse("...R.#..\n.#.X.#..\nS....###\n.#.#...R")
    patches = [tuple(patch) for patch in np.argwhere(~terrain.walls)]
    numbers = {patch: state for state, patch in enumerate(patches)}
    transitions = np.zeros((len(patches), 4, len(patches)))
    for (patch, state), way in itertools.product(numbers.items(), range(4)):
        for turn, chance in (0, 1 - slip), (1, slip / 2), (-1, slip / 2):
            there = tuple(np.add(patch, WAYS[(way + turn) % 4]))
            transitions[state, way, numbers.get(there, state)] += chance
    rewards = np.select([terrain.rocks, terrain.pits], [1, -1], -0.04)[~terrain.walls]
    solution = cs.solve_mdp(
        transitions, rewards, discount=discount, terminals=abs(rewards) == 1, method=method
    )
    plan = cs.plan(terrain, discount=discount, slip=slip)
    assert solution.converged
    assert plan.stranded.any()
    assert_allclose(solution.values, plan.values[~terrain.walls], rtol=0, atol=2e-8)
    chosen = plan.policy[~terrain.walls][np.arange(len(patches)), solution.policy]
    assert chosen[(rewards == -0.04) & ~plan.stranded[~terrain.walls]].all()


def frozen_lake(name):
    lake = gymnasium.make("FrozenLake-v1", map_name=name).unwrapped
    states = len(lake.P)
    transitions, rewards = np.zeros((states, 4, states)), np.zeros((states, 4))
    for state, action in itertools.product(range(states), range(4)):
        for chance, there, reward, _ in lake.P[state][action]:
            transitions[state, action, there] += chance
            rewards[state, action] += chance * reward
    return lake, transitions, rewards


@both_methods
def test_frozen_lake_table_agrees_with_plan(method):
    lake, transitions, rewards = frozen_lake("8x8")
    terrain = cs.Terrain.frozen_lake(lake)
    plan = cs.plan(terrain, reward=0, discount=0.99, slip=2 / 3)
    values = cs.solve_mdp(transitions, rewards, discount=0.99, method=method).values
    ground = terrain.kinds.ravel() == 0
    # Gymnasium pays on the way to the goal, a step sooner than a terrain does.
    assert_allclose(0.99 * values[ground], plan.values.ravel()[ground], rtol=0, atol=2e-8)


@both_methods
@pytest.mark.parametrize(("name", "chance"), [("4x4", 14 / 17), ("8x8", 1)])
def test_frozen_lake_without_discount_gives_the_chance_of_arriving(method, name, chance):
    _, transitions, rewards = frozen_lake(name)
    solution = cs.solve_mdp(transitions, rewards, discount=1, method=method)
    assert solution.converged
    assert solution.values[0] == pytest.approx(chance, abs=1e-8)
    assert worth_of(solution.policy, transitions, rewards, [], 1)[0] == pytest.approx(chance)


def test_fair_gambler_plays_for_the_product_of_the_fortunes():
    steps = sparse.diags_array([0.5, 0.5], offsets=[-1, 1], shape=(21, 21))
    rewards = np.pad(np.ones(19), 1)
    solution = cs.solve_mdp([steps], rewards, discount=1, terminals=[0, 20])
    assert_allclose(solution.values, np.arange(21) * np.arange(21)[::-1], rtol=0, atol=1e-8)


def test_every_layout_gives_one_answer_and_is_left_unchanged():
    rng = np.random.default_rng(0)
    dense, rewards = random_transitions(rng, 7, 3, 3), rng.normal(size=(7, 3))
    by_action, flat = list(dense.swapaxes(0, 1)), sparse.csr_array(dense.reshape(21, 7))
    layouts = [dense.tolist(), dense.astype(np.float32), flat, sparse.coo_matrix(flat)]
    expected = cs.solve_mdp(dense, rewards, discount=0.9, terminals=[2]).values
    for layout in *layouts, by_action, [sparse.csc_array(matrix) for matrix in by_action]:
        assert_allclose(cs.solve_mdp(layout, rewards, discount=0.9, terminals=[2]).values, expected)
    cs.solve_mdp(flat, rewards, discount=0.9)
    assert_array_equal(flat.toarray(), dense.reshape(21, 7))


@pytest.mark.parametrize("discount", [0.9, 1])
@pytest.mark.parametrize("sweeps", [1, 2, 9])
def test_capped_value_iteration_gives_the_plain_iterate(discount, sweeps):
    _, transitions, rewards = frozen_lake("4x4")
    values = np.zeros(16)
    for _ in range(sweeps):
        values = (rewards + discount * transitions @ values).max(axis=1)
    found = cs.solve_mdp(transitions, rewards, discount=discount, method="value", max_sweeps=sweeps)
    assert (found.sweeps, found.converged) == (sweeps, False)
    assert_allclose(found.values, values, atol=1e-15)


def in_objects(matrices):
    objects = np.empty(len(matrices), object)
    objects[:] = [sparse.csr_matrix(matrix) for matrix in matrices]
    return objects


@pytest.mark.parametrize("actions", [1, 3, 4])
def test_the_action_may_come_first_and_each_transition_may_have_a_reward(actions):
    rng = np.random.default_rng(0)
    chances, gains = random_transitions(rng, 4, actions, 3), rng.normal(size=(4, actions, 4))
    means = (chances * gains).sum(axis=2)
    truth = DiscreteDP(means, chances, 0.9).solve("policy_iteration").v
    by_action, gains_by_action = chances.swapaxes(0, 1), gains.swapaxes(0, 1)
    for transitions, rewards, layout in [
        (chances, gains, "state_first"),
        (list(chances), means, "state_first"),
        (by_action.tolist(), means, "action_first"),
        (by_action, gains_by_action, "action_first" if actions == 4 else None),
        (by_action.reshape(-1, 4), means, "action_first"),
        (in_objects(by_action), in_objects(gains_by_action), None),
        (in_objects(by_action), sparse.csr_matrix(means), None),
        (chances.reshape(-1, 4), sparse.coo_array(gains.reshape(-1, 4)), None),
    ]:
        found = cs.solve_mdp(transitions, rewards, discount=0.9, layout=layout)
        assert_allclose(found.values, truth, atol=1e-8)


def test_a_cube_is_refused_only_if_its_readings_differ():
    cube, even = np.array([np.eye(2), [[1, 0], [1, 0]]]), np.full((2, 2, 2), 0.5)
    for transitions, rewards in (cube, [1, 0]), (cube.tolist(), [1, 0]), (list(cube), cube):
        with pytest.raises(cs.InputError, match=r"readings differ.*layout='action_first'"):
            cs.solve_mdp(transitions, rewards, discount=0.5)
    assert_allclose(cs.solve_mdp(even, 2 * even, discount=0.5).values, [2, 2])


@pytest.mark.parametrize(
    ("name", "start", "discount", "value"),
    [
        ("CliffWalking-v1", 36, 1, -13),
        ("CliffWalking-v1", 36, 0.9, -(1 - 0.9**13) / 0.1),
        ("FrozenLake-v1", 0, 1, 14 / 17),
    ],
)
def test_gymnasiums_tables_end_where_they_say(name, start, discount, value):
    env = gymnasium.make(name)
    for table in env.unwrapped.P, env:
        solution = cs.solve_mdp(table, discount=discount)
        assert len(solution.to_frame()) == env.observation_space.n
        assert solution.values[start] == pytest.approx(value, abs=1e-8)


def test_an_action_that_a_table_leaves_out_is_forbidden():
    table = {0: {1: [(1, 1, -2, False)]}, 1: [[(1, 1, -1, True)]]}
    solution = cs.solve_mdp(table, discount=1)
    assert (solution.values.tolist(), solution.policy.tolist()) == ([-3, -1], [1, 0])


def test_a_stored_zero_is_no_way_out():
    stay = sparse.csr_array(([1.0, 0.0, 1.0], [0, 1, 1], [0, 2, 3]))
    assert cs.solve_mdp(stay, [-1, 0], discount=1).values.tolist() == [-np.inf, 0]


def test_sparse_stays_sparse():
    states = 50_000
    ring = sparse.eye_array(states, k=1) + sparse.eye_array(states, k=1 - states)
    rewards = np.arange(states) == 100
    tracemalloc.start()
    solution = cs.solve_mdp([ring, ring], rewards, discount=0.99)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert solution.values[0] == pytest.approx(0.99**100)
    assert peak < 400 * states


@both_methods
@pytest.mark.parametrize("discount", [0.99, 1])
def test_a_tolerance_of_zero_stops_at_rounding(method, discount):
    _, transitions, rewards = frozen_lake("4x4")
    solution = cs.solve_mdp(transitions, rewards, discount=discount, method=method, tolerance=0)
    assert solution.sweeps < 10_000
    assert solution.error < 1e-11


def test_frame_and_plot_show_every_state():
    solution = cs.solve_mdp([np.eye(2), np.eye(2)], [[1, 0], [0, 2]], discount=0.5)
    assert_allclose(solution.to_frame()[["state", "value", "action"]], [[0, 2, 0], [1, 4, 1]])
    lines = solution.plot(plots.figure()[1]).lines
    assert_allclose([line.get_xydata()[0] for line in lines], [[0, 2], [1, 4]])


def with_row(row):
    transitions = np.full((3, 2, 3), 1 / 3)
    transitions[2, 1] = row
    return transitions


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"transitions": with_row([0.5, 0.4, 0])}, "state 2, action 1 sum to 0.9"),
        ({"transitions": with_row([0, 0, 0])}, "state 2, action 1 sum to 0;"),
        ({"transitions": with_row([0, np.inf, 0])}, "state 2, action 1 sum to inf"),
        ({"transitions": with_row([1.5, -0.5, 0])}, "state 2, action 1 leads to state 1 .* -0.5"),
        ({"transitions": with_row([np.nan, 1, 0])}, "state 2, action 1 leads to state 0 .* nan"),
        ({"transitions": np.ones((2, 3, 3))}, r"shape \(2, 3, 3\)"),
        ({"transitions": sparse.eye_array(4, 3)}, r"shape \(4, 3\)"),
        ({"transitions": np.broadcast_to(1e-6, (10**6, 2, 10**6))}, "transitions .* memory"),
        ({"transitions": [np.broadcast_to(1e-6, (10**6, 10**6))]}, "transitions .* memory"),
        ({"transitions": sparse.coo_array((10**12, 10**12))}, "transitions .* memory"),
        ({"rewards": np.broadcast_to(0, (10**6, 10**6))}, "rewards .* memory"),
        ({"rewards": None}, "rewards is missing"),
        ({"rewards": np.zeros((3, 4, 3))}, "rewards has 3 states and 4 actions"),
        ({"layout": "action_first"}, r"shape \(3, 2, 3\)"),
        ({"layout": "sas"}, "layout='sas'"),
        ({"transitions": {0: {0: [(1, 0, 0, True)]}}}, "leave out rewards"),
        ({"transitions": {0: {0: [(1, 1, 0, True)]}}, "rewards": None}, "next state=1"),
        ({"transitions": {0: {0: [(1, 0)]}}, "rewards": None}, "reward, terminated"),
        ({"transitions": {0: {0: [(0.5, 0, 0, True)]}}, "rewards": None}, "sum to 0.5"),
        ({"transitions": []}, r"shape \(0,\)"),
        ({"transitions": [np.eye(3), np.eye(2)]}, r"transitions\[1\] has shape \(2, 2\)"),
        ({"transitions": [[[1]], [[1, 0]]]}, "ragged"),
        ({"transitions": sparse.eye_array(3, dtype=complex)}, "other than real numbers"),
        ({"rewards": np.zeros((2, 3))}, r"the shape \(3, 2\) or \(3,\)"),
        ({"rewards": [[0, 0], [0, np.nan], [0, 0]]}, r"rewards\[1, 1\]=nan"),
        ({"rewards": [0, np.inf, 0]}, r"rewards\[1\]=inf"),
        ({"rewards": [0, -np.inf, 0]}, "every action of state 1 is forbidden"),
        ({"terminals": [0, 3]}, r"terminals\[1\]=3 is not a state"),
        ({"terminals": [True]}, "3 Booleans"),
        ({"discount": 1.5}, "discount=1.5"),
        ({"method": "linear"}, "method='linear'"),
        ({"discount": 1, "rewards": [0, 2, 0]}, "state 1, action 0 earns 2.0 .* no finite answer"),
    ],
)
def test_mistakes_are_named(mistake, message):
    sound = {"transitions": with_row([1, 0, 0]), "rewards": [0, 0, 0], "discount": 0.9}
    with pytest.raises(cs.InputError, match=message):
        cs.solve_mdp(**sound | mistake)
