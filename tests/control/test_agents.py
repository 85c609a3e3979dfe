"""Learning and steering, against the paper's Table 1 and an obvious simulation."""

from itertools import product

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.engines.logic import reinforcement
from examples import boundaries, in_any_order, lattice_rules, probabilistic_rules, seeds, soup

LIFE = cs.World("life", (20, 20))
HALVES = [0.5] * 10

moves = st.sampled_from(["jump", "walk"])
shapes = st.tuples(st.integers(1, 9), st.integers(1, 9)) | st.tuples(
    st.just(2), st.integers(63, 67)
)
worlds = st.builds(
    cs.World,
    lattice_rules | in_any_order(lattice_rules | probabilistic_rules),
    shapes,
    st.floats(0, 1),
    boundaries,
)


def test_every_row_of_table_1():
    for target, m, after in product(np.arange(0, 9.5, 0.5).tolist(), range(10), range(10)):
        assert reinforcement(target, m, after, False) == reference.table_1(target, m, after)
        assert reinforcement(target, m, after, True) == -reference.table_1(target, m, after)


@settings(max_examples=60)
@given(worlds, st.lists(st.integers(0, 18), min_size=1, max_size=5), st.booleans(), moves, seeds)
def test_learning_follows_the_reference(world, doubled_targets, shared, move, seed):
    targets, agents = np.divide(doubled_targets, 2), len(doubled_targets)
    options = {"agents": agents, "shared": shared, "move": move, "replicas": 2, "rng": seed}
    lesson = cs.learn(world, target_count=targets, epochs=7, every=2, rate=0.15, **options)
    slow = reference.Agents(world, agents, move, reference.replica_key(seed, 1))
    trace, visits = slow.learn(targets, 7, 0.15, shared)
    assert_array_equal(lesson.trace[1].reshape(4, -1, 10), trace[::2])
    assert_array_equal(lesson.probabilities[1].reshape(-1, 10), trace[-1])
    assert_array_equal(lesson.visits[1].reshape(-1, 10), visits)
    assert_array_equal(lesson.cells[1], slow.cells)


@settings(max_examples=60)
@given(worlds, st.integers(1, 4), st.integers(0, 30), st.booleans(), moves, seeds)
def test_steering_follows_the_reference(world, agents, writes, shared, move, seed):
    tables = np.random.default_rng(seed).uniform(-1, 2, (2, 1 if shared else agents, 10)).clip(0, 1)
    strategy = tables[:, 0] if shared else cs.Strategy(tables, shared=False)
    outcome = cs.steer(
        world, strategy, steps=4, agents=agents, writes=writes, move=move, frames=True, rng=seed
    )
    slow = reference.Agents(world, agents, move, reference.replica_key(seed, 1))
    frames = slow.steer(np.broadcast_to(tables[1], (agents, 10)), writes, 4)
    assert_array_equal(outcome.frames[:, 1], frames)
    assert_array_equal(outcome.cells[1], frames[-1])
    assert_array_equal(outcome.density[1], frames.mean(axis=(1, 2)))


def test_a_passive_world_teaches_a_minority_rule():
    lesson = cs.learn(cs.World("I", (13, 13)), target_count=4.5, agents=1, epochs=100_000, rng=0)
    assert lesson.probabilities.tolist() == [1] * 5 + [0] * 5


def test_writing_ones_fills_a_passive_world_as_coupon_collecting_says():
    empty = cs.World("I", (30, 70), density=0)
    outcome = cs.steer(empty, [1] * 10, steps=100, agents=21, replicas=200, rng=0)
    expected = 1 - (1 - 1 / 2100) ** (21 * np.arange(101))
    assert outcome.density.mean(axis=0) == pytest.approx(expected, abs=0.002)


def test_without_agents_a_world_runs_as_it_would_alone():
    world = cs.World("life@m0.8", (20, 30), density=0.4)
    start = cs.random_cells((20, 30), 0.4, replicas=3, rng=7)
    outcome = cs.steer(world, HALVES, steps=9, agents=0, replicas=3, rng=7)
    assert_array_equal(outcome.cells, cs.run(world.rule, start, 9, rng=7))


def test_a_target_density_meets_its_count_exactly():
    lesson = cs.learn(LIFE, target_density=np.linspace(0, 1, 10), epochs=0)
    assert lesson.targets.tolist() == list(range(10))


def test_threads_and_later_replicas_change_no_bit():
    few = cs.learn(LIFE, target_count=3, epochs=2000, replicas=3, threads=1, rng=2)
    many = cs.learn(LIFE, target_count=3, epochs=2000, replicas=8, threads=4, rng=2)
    assert_array_equal(few.trace, many.trace[:3])
    steered = cs.steer(LIFE, few, steps=2000, threads=1, rng=4)
    assert_array_equal(
        steered.density, cs.steer(LIFE, many, steps=2000, threads=4, rng=4).density[:3]
    )


def test_a_given_start_is_used_and_left_alone():
    start = soup((20, 20), density=0.2)
    outcome = cs.steer(LIFE, HALVES, steps=3, start=start, replicas=2, frames=True)
    assert_array_equal(outcome.frames[0], [start, start])
    assert cs.learn(LIFE, target_count=1, epochs=3, start=start).density[0] == start.mean()
    assert_array_equal(start, soup((20, 20), density=0.2))


@pytest.mark.parametrize("replicas", [None, 2])
@pytest.mark.parametrize("shared", [True, False])
def test_results_have_their_shapes_tables_and_plots(shared, replicas):
    lesson = cs.learn(
        LIFE, target_count=2, agents=3, epochs=40, every=10, shared=shared, replicas=replicas
    )
    leading, strategy = (2,) if replicas else (), (10,) if shared else (3, 10)
    assert lesson.probabilities.shape == lesson.visits.shape == (*leading, *strategy)
    assert lesson.trace.shape == (*leading, 5, *strategy)
    last = lesson.to_frame().query("epoch == 40")
    assert_array_equal(last.probability, lesson.probabilities.ravel())
    assert len(lesson.plot().lines) >= 10
    outcome = cs.steer(LIFE, lesson, steps=6)
    assert (outcome.density.shape, outcome.cells.shape) == ((*leading, 7), (*leading, 20, 20))
    assert outcome.agents == (20 if shared else 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.World("W110", (9, 9)), "runs on a ring"),
        (lambda: cs.World("life", 9), r"\(9, 9\)"),
        (lambda: cs.World("life", (9, 9), density=2), "density=2"),
        (lambda: cs.World("life", (9, 9), density=10**400), "out of range"),
        (lambda: cs.Strategy(HALVES, origin={"seed": np.int64(3)}), "origin"),
        (lambda: cs.learn("life", target_count=1), "not a World"),
        (lambda: cs.learn(LIFE), "exactly one"),
        (lambda: cs.learn(LIFE, target_count=1, target_density=0.1), "exactly one"),
        (lambda: cs.learn(LIFE, target_count=10), "target_count=10"),
        (lambda: cs.learn(LIFE, target_density=2), "target_density=2"),
        (lambda: cs.learn(LIFE, target_count=np.nan), "target_count=nan"),
        (lambda: cs.learn(LIFE, target_count=[1, 2]), "one for each agent"),
        (lambda: cs.learn(LIFE, target_count=1, agents=0), "agents=0"),
        (lambda: cs.learn(LIFE, target_count=1, rate=-1), "rate=-1"),
        (lambda: cs.learn(LIFE, target_count=1, move="fly"), "'jump' or 'walk'"),
        (lambda: cs.learn(LIFE, target_count=1, epochs=10**12), "GiB.*every="),
        (lambda: cs.steer(LIFE, [0.5] * 9, steps=1), r"shape \(9,\)"),
        (lambda: cs.steer(LIFE, [0.5] * 9 + [2], steps=1), r"strategy\[9\]=2"),
        (lambda: cs.steer(LIFE, np.ones((2, 3, 10)), steps=1), "shared=False"),
        (lambda: cs.steer(LIFE, "strategy.json", steps=1), "load_strategy"),
        (lambda: cs.steer(LIFE, [HALVES] * 2, steps=1, replicas=3), "3 by replicas, 2 by strategy"),
        (lambda: cs.steer(LIFE, cs.Strategy([HALVES] * 2, False), steps=1, agents=3), "agents=2"),
        (lambda: cs.steer(LIFE, HALVES, steps=1, agents=0, writes=1), "writes=1"),
        (lambda: cs.steer(LIFE, HALVES, steps=1, start=soup((5, 5))), "start has shape"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(cs.InputError, match=message):
        call()


@pytest.mark.parametrize("steps", [0, 5, 99, 250])
@pytest.mark.parametrize("guide", [[0.5] * 10, cs.Team(target_density=0.3)], ids=["table", "team"])
def test_held_comes_from_every_step_whatever_is_recorded(guide, steps):
    def steer(every):
        world = cs.World("life", (20, 20))
        return cs.steer(world, guide, steps=steps, every=every, frames=True, replicas=2, rng=0)

    last_tenth = steer(1).frames[-max(1, (steps + 1) // 10) :]
    for every in (1, 2, 50, 1000):
        assert steer(every).held == pytest.approx(last_tenth.mean(axis=(0, 2, 3)), abs=1e-15)
