"""The exact optimum, against slow solvers that share nothing with it, and against simulation."""

import itertools
import tracemalloc

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsteer as cs

AGENTS = ["lands", "chooses"]
BOUNDARIES = ["periodic", "dead"]


def random_rule(seed):
    return cs.Rule.from_table(np.random.default_rng(seed).integers(2, size=512))


def spelled_out(world, target):
    """Return the successors by [lattice, cell, value written], the misses, and the chances."""
    lattices = list(itertools.product((0, 1), repeat=np.prod(world.shape)))
    successors = np.empty((len(lattices), len(lattices[0]), 2), int)
    for number, cell, value in np.ndindex(successors.shape):
        cells = np.reshape(lattices[number], world.shape)
        cells.flat[cell] = value
        stepped = world.rule.table[reference.codes(cells, 1, world.boundary)]
        successors[number, cell, value] = lattices.index(tuple(stepped.flat))
    chances = np.where(lattices, world.density, 1 - world.density).prod(axis=1)
    return successors, np.abs(np.mean(lattices, axis=1) - target), chances


@settings(max_examples=25)
@given(
    seed=st.integers(0, 999),
    shape=st.sampled_from([(1, 1), (1, 4), (2, 2), (2, 3), (3, 2)]),
    boundary=st.sampled_from(BOUNDARIES),
    agent=st.sampled_from(AGENTS),
    target=st.floats(0, 1),
    density=st.sampled_from([0, 0.3, 1]),
    discount=st.sampled_from([0, 0.6, 0.99]),
)
def test_values_are_those_of_plain_value_iteration(
    seed, shape, boundary, agent, target, density, discount
):
    world = cs.World(random_rule(seed), shape, density, boundary)
    successors, misses, chances = spelled_out(world, target)
    values, over_cells = np.zeros(len(misses)), np.mean if agent == "lands" else np.min
    for _ in range(2500):
        worths = ((1 - discount) * misses + discount * values)[successors]
        values = over_cells(worths.min(axis=2), axis=1)
    best = cs.optimum(world, target_density=target, agent=agent, discount=discount)
    np.testing.assert_allclose(best.values, values, atol=1e-8)
    assert best.distance == pytest.approx(chances @ values, abs=1e-8)


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("seed", range(3))
def test_the_optimum_is_the_best_of_all_256_policies_on_two_cells(seed, boundary, agent):
    world = cs.World(random_rule(seed), (1, 2), 0.3, boundary)
    successors, misses, chances = spelled_out(world, 0.4)
    steps, distances = np.eye(4)[successors], []
    for policy in itertools.product(np.ndindex(2, 2), repeat=4):
        if agent == "lands":  # A value for each cell.
            chain = [(steps[s, 0, a] + steps[s, 1, b]) / 2 for s, (a, b) in enumerate(policy)]
        else:  # A cell and a value.
            chain = [steps[s, cell, value] for s, (cell, value) in enumerate(policy)]
        chain = np.array(chain)
        distances.append(chances @ np.linalg.solve(np.eye(4) - 0.99 * chain, 0.01 * chain @ misses))
    best = cs.optimum(world, target_density=0.4, agent=agent)
    assert best.distance == pytest.approx(min(distances), abs=1e-8)


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize(
    ("rule", "shape", "boundary"),
    [("life", (4, 4), "periodic"), (random_rule(1), (2, 5), "periodic"), ("life", (3, 4), "dead")],
    ids=["life", "asymmetric", "dead"],
)
def test_steering_by_the_best_policy_keeps_the_least_distance(rule, shape, boundary, agent):
    world = cs.World(rule, shape, boundary=boundary)
    best = cs.optimum(world, target_density=0.4, agent=agent, discount=0.9)
    measured = best.evaluate(best.controller, rng=0)
    margin = measured.high - measured.low
    assert margin < (1e-6 if agent == "chooses" else 0.015)
    assert abs(measured.gap) < margin + 1e-6
    assert best.evaluate([0.5] * 10, rng=0).low > best.distance + 0.02


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("rule", ["life", random_rule(0)])
def test_mirror_images_change_no_value(rule, boundary, monkeypatch):
    world = cs.World(rule, (3, 4), boundary=boundary)
    plain = cs.optimum(world, target_density=0.25, discount=0.9)
    monkeypatch.setitem(cs.optimum.__globals__, "_FEW_CELLS", 0)
    mirrored = cs.optimum(world, target_density=0.25, discount=0.9)
    np.testing.assert_allclose(mirrored.values, plain.values, atol=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_a_far_horizon_solves_the_equation(seed):
    world = cs.World(random_rule(seed), (2, 3), boundary="dead")
    successors, misses, _ = spelled_out(world, 0.3)
    best = cs.optimum(world, target_density=0.3, discount=0.9999)
    worths = ((1 - 0.9999) * misses + 0.9999 * best.values)[successors]
    assert best.error <= 1e-9
    np.testing.assert_allclose(worths.min(axis=2).mean(axis=1), best.values, rtol=0, atol=3e-13)


def test_a_strategy_is_measured_at_its_exact_distance():
    world = cs.World("life", (2, 3), 0.3, "dead")
    successors, misses, chances = spelled_out(world, 0.5)
    chain = np.eye(64)[successors].transpose(0, 1, 3, 2).mean(axis=1) @ [0.75, 0.25]
    exact = chances @ np.linalg.solve(np.eye(64) - 0.99 * chain, 0.01 * chain @ misses)
    measured = cs.optimum(world, target_density=0.5).evaluate([0.25] * 10, samples=4000, rng=0)
    assert measured.low < exact < measured.high < measured.low + 0.01
    assert (measured.move, measured.sees) == ("jump", "3x3 count")


def test_the_table_and_the_plot_show_every_start():
    best = cs.optimum(cs.World("life", (3, 3)), target_density=0.3)
    frame = best.to_frame()
    assert frame.distance.mean() == pytest.approx(best.distance)
    means = frame.groupby("density").distance.mean()
    np.testing.assert_allclose(best.plot().lines[0].get_xydata(), means.reset_index())


def test_a_large_world_is_refused_before_allocating():
    tracemalloc.start()
    with pytest.raises(cs.InputError, match=r"2\*\*25 lattices.*at most 20 cells"):
        cs.optimum(cs.World("life", (5, 5)), target_density=0.3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**22


@pytest.mark.parametrize(
    ("world", "options", "message"),
    [
        ("life", {}, "not a World"),
        (cs.World("life@s", (3, 3)), {}, "has serial update"),
        (cs.World("life", (3, 3)), {"agent": "walks"}, "'lands' or 'chooses'"),
        (cs.World("life", (3, 3)), {"discount": 1}, "discount=1"),
        (cs.World("life", (3, 3)), {"target_density": 2}, "target_density=2"),
    ],
)
def test_mistakes_are_named(world, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.optimum(world, **{"target_density": 0.3, **options})


@pytest.mark.parametrize(("shape", "agents"), [((3, 4), 1), ((3, 3), 2)])
def test_the_best_policy_refuses_another_setting(shape, agents):
    best = cs.optimum(cs.World("life", (3, 3)), target_density=0.3)
    with pytest.raises(cs.InputError, match="agents=1"):
        cs.steer(cs.World("life", shape), best.controller, agents=agents, steps=1)
