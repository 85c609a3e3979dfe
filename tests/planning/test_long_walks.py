"""Processes on which sweeps alone are slow, against closed forms and exact arithmetic."""

import _thread
import threading
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import cellsteer as cs
from cellsteer.planning.mdp import evaluation, iteration

both_methods = pytest.mark.parametrize("method", ["policy", "value"])


def solved(*arrays, **options):
    solution = cs.solve_mdp(*arrays, **options)
    assert solution.converged
    assert solution.sweeps < 300
    return solution


def line(states):
    return sparse.diags_array([0.5, 0.5], offsets=[-1, 1], shape=(states, states))


def scattered(states, seed):
    """Each state leads to four at random, so a factorisation would fill in."""
    targets = np.random.default_rng(seed).integers(states, size=4 * states)
    return sparse.csr_array((np.full(4 * states, 0.25), (np.arange(states).repeat(4), targets)))


@pytest.fixture
def no_factorisation(monkeypatch):
    monkeypatch.setattr(evaluation, "_factorised", lambda *_: pytest.fail("it would fill in"))


@both_methods
@pytest.mark.parametrize("chance", [1e-5, 1e-12])
def test_a_rare_exit(method, chance):
    chain = np.array([[1 - chance, chance], [0, 1]])
    values = solved([chain], [-1, 0], discount=1, method=method).values
    assert_allclose(values, [-1 / chance, 0], rtol=1e-15, atol=1e-8)


@both_methods
@pytest.mark.parametrize("discount", [0.999999, 1 - 1e-13])
def test_separate_groups_of_states(method, discount):
    chain = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]])
    values = solved([chain], [1, 0, 0], discount=discount, method=method).values
    assert_allclose(values, np.divide([1, 0, discount / 2], 1 - discount), rtol=1e-15, atol=1e-8)


@pytest.mark.parametrize("coins", [200, 20_000])
def test_a_rich_gambler(coins):
    fortunes, rewards = np.arange(coins + 1), np.pad(np.ones(coins - 1), 1)
    values = solved([line(coins + 1)], rewards, discount=1, terminals=[0, coins]).values
    assert_allclose(values, fortunes * fortunes[::-1], rtol=1e-15, atol=1e-8)


def test_a_cheap_loop_is_no_way_to_wait_for_ever():
    stay, leave = np.eye(2), np.array([[0, 1], [0, 1]])
    solution = solved([stay, leave], [[-1e-10, -1], [0, 0]], discount=1)
    assert (solution.values[0], solution.policy[0]) == (pytest.approx(-1, abs=1e-8), 1)


def test_a_tiny_gain_counts_if_it_lasts():
    leave, stay = np.array([[0, 1], [0, 1]]), np.array([[1 - 1e-10, 1e-10], [0, 1]])
    solution = solved([leave, stay], [[0, 1e-10], [0, 0]], discount=1)
    assert (solution.values[0], solution.policy[0]) == (pytest.approx(1, abs=1e-8), 1)


@pytest.mark.usefixtures("no_factorisation")
def test_large_random_graphs_are_not_factorised():
    chain = sparse.block_diag([scattered(5000, 0), scattered(5000, 1)], format="csr")
    truth = np.repeat([1e6, 2e6], 5000) + np.random.default_rng(0).random(10_000)
    values = solved([chain], truth - 0.999999 * (chain @ truth), discount=0.999999).values
    assert_allclose(values, truth, rtol=1e-9)


@pytest.mark.usefixtures("no_factorisation")
def test_a_random_graph_with_a_long_corridor():
    chain = sparse.block_diag([scattered(8000, 0), line(1001)], format="lil")
    chain[8000, 0], chain[0] = 0.5, np.arange(9001) == 8000
    truth = -(np.append(np.full(8000, 1000.0), np.arange(1000.0, -1, -1)) ** 2)
    rewards = np.append((truth - chain @ truth)[:-1], 0)
    assert_allclose(solved([chain], rewards, discount=1, terminals=[9000]).values, truth, atol=1e-7)


def exact_values(chain, rewards):
    rows = np.column_stack([np.eye(len(chain), dtype=int) - chain, rewards])
    for pivot in range(len(rows)):
        row = rows[pivot] / rows[pivot, pivot]
        rows -= np.outer(rows[:, pivot], row)
        rows[pivot] = row
    return rows[:, -1]


@both_methods
@pytest.mark.parametrize("discount", [1 - 2**-20, 1 - 2**-35, 1])
@pytest.mark.parametrize("seed", range(10))
def test_the_policy_is_best_in_exact_arithmetic(method, discount, seed):
    rng, states = np.random.default_rng(seed), np.arange(6)
    transitions, rewards = np.zeros((6, 3, 6)), -rng.choice([1e-6, 0.5, 1, 1e3], (6, 3))
    for row in transitions.reshape(-1, 6):
        rare = 0.5 ** rng.integers(1, 30)
        np.add.at(row, rng.integers(6, size=2), [1 - rare, rare])
    transitions[:, 0] = (1 - 2**-25) * np.eye(6) + 2**-25 * np.eye(6)[0]
    transitions[0] = 0
    solution = solved(transitions, rewards, discount=discount, terminals=[0], method=method)
    exactly = np.vectorize(Fraction)
    steps, rewards = Fraction(discount) * exactly(transitions), exactly(rewards)
    values = exact_values(steps[states, solution.policy], rewards[states, solution.policy])
    assert_allclose(solution.values, values.astype(float), rtol=1e-13, atol=solution.error)
    assert ((rewards + steps @ values).max(axis=1) - values).max() < 1e-12


def test_an_answer_that_did_not_converge_is_not_returned(monkeypatch):
    monkeypatch.setattr(iteration, "_SPARE_ROUNDS", 0)
    with pytest.raises(cs.InputError, match="may be off by"):
        cs.solve_mdp([np.array([[1 - 1e-12, 1e-12], [0, 1]])], [-1, 0], discount=1)


def test_ctrl_c_does_not_wait_for_a_factorisation(monkeypatch):
    released, ended = threading.Event(), threading.Event()

    def factorise(*_):
        _thread.interrupt_main()
        released.wait(10)
        ended.set()

    monkeypatch.setattr(evaluation, "_factorised", factorise)
    with pytest.raises(KeyboardInterrupt):
        cs.solve_mdp([line(2001)], -np.ones(2001), discount=1, terminals=[0, 2000])
    assert not ended.is_set()
    released.set()


@pytest.mark.parametrize(
    "call",
    [
        lambda **o: cs.solve_mdp([line(201)], [1] * 201, discount=1, terminals=[0, 200], **o),
        lambda **o: cs.plan(cs.Terrain.random(30, rng=0), slip=0.5, reward=-1e-12, **o),
        lambda **o: cs.plan(cs.Terrain.random(30, rng=0), sweeps=5, **o),
        lambda **o: cs.optimum(cs.World("life", (3, 4)), target_density=0.25, **o),
    ],
    ids=["solve_mdp", "plan", "sweeps", "optimum"],
)
def test_progress_rises_to_one(call):
    shares = []
    call(progress=shares.append)
    assert shares == pytest.approx(sorted(shares))
    assert 0 <= shares[0] < shares[-2] < shares[-1] == 1
    with pytest.raises(cs.InputError, match="progress=True"):
        call(progress=True)
