"""Agents on rings, in many states, and within actuators and regions, against the obvious ones."""

import json
import pickle

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import cellsteer as cs
from examples import boundaries, seeds

# One for each way in which the engine stores cells: bits, planes of bits, and bytes.
RINGS = ["W150", "gkl@n0.05", "W777,R1,K3,T"]
LATTICES = ["life", "B2/S345/C5", "sirs", "wireworld"]
SLOW = ["W30@s", "R2,C0,M1,S5..9,B6..8,NM", "cyclic(states=14)", "sirs@r"]
moves = st.sampled_from(["jump", "walk"])


@st.composite
def worlds(draw, rules=RINGS + LATTICES):
    rule = cs.Rule.parse(draw(st.sampled_from(rules)))
    if rule.dimensions == 1:  # Long rings are folded into bands.
        shape = (draw(st.integers(1, 12) | st.integers(60, 140) | st.just(530)),)
    else:
        shape = draw(st.tuples(st.integers(1, 19), st.integers(1, 5)) | st.just((2, 66)))
    rng = np.random.default_rng(draw(seeds))

    def mask():
        marks = rng.random(shape) < draw(st.sampled_from([0.1, 0.7, 1]))
        marks.flat[rng.integers(marks.size)] = True
        return marks

    states = st.integers(0, rule.states - 1)
    return cs.World(
        rule,
        shape,
        boundary=draw(boundaries),
        actuators=mask(),
        region=mask(),
        counted=draw(states),
        written=draw(st.none() | st.lists(states, min_size=1, max_size=3)),
    )


def slow_agents(world, agents, move, seed):
    """Those of replica 1. The rule's outputs come from its transition, a cell at a time."""
    rule = world.rule

    def function(cell, neighbours):
        (outcome,) = rule.transition.outcomes_for(np.array([cell]), np.array(neighbours)[:, None])
        return rule.transition.chances[outcome] if rule.probabilistic else int(outcome)

    def stepper(cells, key, time):
        offsets, boundary = rule.neighbourhood.offsets, world.boundary
        if not rule.random:
            return cs.run(rule, cells, 1, boundary=boundary)
        return reference.step_by(function, offsets, rule.states, rule, cells, boundary, key, time)

    start = cs.random_cells(world.shape, shares=world.shares, replicas=2, rng=seed)[1]
    return reference.Agents(world, agents, move, reference.replica_key(seed, 1), start, stepper)


def assert_strategies_follow(world, entries, move, seed):
    table = np.random.default_rng(seed).uniform(-1, 2, entries).clip(0, 1)
    options = {"agents": 3, "writes": 25, "move": move, "replicas": 2, "rng": seed}
    outcome = cs.steer(world, table, steps=2, frames=True, **options)
    slow = slow_agents(world, 3, move, seed)
    frames = slow.steer([table] * 3, 25, 2)
    assert_array_equal(outcome.frames[:, 1], frames)
    inside = frames[:, slow.region]
    shares = np.stack([(inside == state).mean(axis=1) for state in range(world.rule.states)], 1)
    assert_array_equal(outcome.shares[1], shares)
    assert_array_equal(outcome.density[1], shares[:, world.counted])
    assert outcome.held[1] == world.density_of(frames[-1]) == shares[-1, world.counted]


@pytest.mark.slow
@settings(max_examples=120)
@given(worlds(), st.sampled_from([10, 512]), moves, seeds)
def test_strategies_follow_the_reference(world, entries, move, seed):
    assert_strategies_follow(world, entries, move, seed)


@pytest.mark.slow
@settings(max_examples=40)
@given(worlds(SLOW), st.sampled_from([10, 512]), moves, seeds)
def test_strategies_follow_the_reference_on_the_other_paths(world, entries, move, seed):
    assert_strategies_follow(world, entries, move, seed)


@pytest.mark.slow
@settings(max_examples=30)
@given(worlds(["W150", "sirs"]), moves, st.booleans(), st.booleans(), seeds)
def test_flipping_follows_the_reference(world, move, undo, acting, seed):
    flips = {"undo": undo and world.rule.states == len(world.choices) == 2, "acting": acting}
    options = {"agents": 4, "move": move, "replicas": 2, "rng": seed}
    lesson = cs.learn(world, target_count=3.5, epochs=3, rate=0.15, **options, **flips)
    slow = slow_agents(world, 4, move, seed)
    trace, visits = slow.learn([3.5] * 4, 3, 0.15, True, **flips)
    assert_array_equal(lesson.trace[1], trace[:, 0])
    assert_array_equal(lesson.visits[1], visits[0])
    assert_array_equal(lesson.cells[1], slow.cells)
    assert_array_equal(lesson.sites[1], slow.places)
    assert lesson.density[1, -1] == (slow.cells[slow.region] == world.counted).mean()


@pytest.mark.slow
@settings(max_examples=25)
@given(worlds(["W150", "W51", "life"]), moves, seeds)
def test_feedback_follows_the_reference(world, move, seed):
    if world.actuators is not None and world.region is not None:
        world = world.with_changes(region=world.region | world.actuators)
    options = {"agents": 10, "move": move, "replicas": 2, "rng": seed, "method": "feedback"}
    lesson = cs.learn(world, target_density=0.4, epochs=25, rate=0.003, **options)
    slow = slow_agents(world, 10, move, seed)
    trace = slow.regulate(0.4, 25, 0.003)
    assert lesson.trace[1] == pytest.approx(trace)
    assert lesson.probabilities[1] == pytest.approx(trace[13:].mean(axis=0))
    assert lesson.held[1] == pytest.approx(lesson.density[1, 13:].mean())
    assert_array_equal(lesson.cells[1], slow.cells)


class Recorder:
    def __init__(self, view, answer):
        self.view, self.answer, self.sights = view, answer, []

    def begin(self, setting):
        def policy(sight):
            self.sights.append(sight)
            return self.answer

        return policy


@settings(max_examples=80)
@given(worlds(), st.sampled_from([1, 3, 7, 11]), moves, seeds)
def test_a_controller_sees_and_writes_where_the_reference_does(world, view, move, seed):
    values = np.random.default_rng(seed).choice([cs.PASS, *world.written], (2, 6))
    recorder = Recorder(view, values)
    outcome = cs.steer(world, recorder, steps=2, agents=6, move=move, replicas=2, rng=seed)
    slow = slow_agents(world, 6, move, seed)
    for time, sight in enumerate(recorder.sights):
        origin = reference.stream(slow.key, reference.MOVE, time)
        places = [slow.go(agent, reference.draw(origin, agent)) for agent in range(6)]
        assert_array_equal(sight.cells[1], [slow.view(place, view) for place in places])
        assert_array_equal(sight.in_region[1], [slow.view(at, view, slow.region) for at in places])
        for place, value in zip(places, values[1], strict=True):
            slow.cells[place] = slow.cells[place] if value == cs.PASS else value
        slow.step_world(time)
    assert_array_equal(outcome.cells[1], slow.cells)
    assert outcome.held[1] == (slow.cells[slow.region] == world.counted).mean()


ENDS = np.isin(np.arange(12), [0, 11])
PASSIVE_RING = cs.World("W204", 12, density=0, actuators=ENDS, written=1)


def test_a_ring_has_no_rows():
    steering = cs.Steering(PASSIVE_RING, Recorder(None, [[[11, 1], [5, cs.PASS]]]))
    assert steering.advance().tolist() == [0] * 11 + [1]
    assert steering.written.tolist() == [[11, 1]]
    assert steering.sees == "whole ring"
    following = cs.Steering(PASSIVE_RING, [1] * 10, rng=0)
    assert_array_equal(following.advance(), ENDS)
    assert {tuple(write) for write in following.written.tolist()} == {(0, 1), (11, 1)}


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([[[5, 1]]], r"wrote at \(5,\), which is no actuator"),
        ([[[12, 1]]], "off the"),
        ([[[0, 0]]], "wrote 0; write 1 or PASS"),
        ([[[0, 999]]], "wrote 999"),
        ([[[0, -7]]], "wrote -7"),
        ([[[0, 0, 1]]], r"give \(1, up to 20, 2\)"),
    ],
)
def test_the_simulator_enforces_the_world(answer, message):
    with pytest.raises(cs.InputError, match=message):
        cs.steer(PASSIVE_RING, Recorder(None, answer), steps=1)


def test_reach_and_evolution_measure_the_region():
    half = np.arange(16) < 8
    world = cs.World("W204", 16, density=0, actuators=half, region=np.roll(half, 4))
    found = cs.reach(world, steps=30, rng=0)
    assert (found.lowest, found.highest) == (0, 0.5)
    options = {"senses": "view", "steps": 30, "generations": 8, "rng": 0}
    assert cs.evolve_strategy(world, target_density=0.5, **options).distance == 0


def test_reach_rules_nothing_out_for_writes_that_it_did_not_try():
    world = cs.World("sirs", (12, 12))
    found = cs.reach(world, agents=40, steps=20, rng=0)
    assert found.limits[0] > 0
    assert (found.verdict(0), "write infected, else susceptible" in found.caution) == (
        "undecided",
        True,
    )
    assert cs.reach(world.with_changes(written=(0, 2)), agents=40, steps=20, rng=0).lowest < 0.001


def test_a_strategy_keeps_its_meaning_and_its_agents(tmp_path):
    world = cs.World("sirs", (6, 6), written=(0, 2))
    bred = cs.evolve_strategy(world, target_density=0.1, agents=3, steps=5, generations=1, rng=0)
    bred.strategy.save(tmp_path / "bred.json")
    strategy = cs.load_strategy(tmp_path / "bred.json")
    assert cs.steer(world.with_changes(shape=(9, 9)), strategy, steps=1).agents == 3
    for other in world.with_changes(written=None), cs.World("W777,R1,K3,T", 9, written=(0, 2)):
        with pytest.raises(
            cs.InputError, match="counts state 1 in a square and writes 2, else 0, but"
        ):
            cs.Steering(other, strategy)


@given(worlds())
def test_a_world_is_a_value_that_its_description_rebuilds(world):
    copies = (
        cs.World(**json.loads(json.dumps(world.description()))),
        pickle.loads(pickle.dumps(world)),
    )
    assert {world, *copies, world.with_changes()} == {world}
    assert world.with_changes(counted=0 if world.counted else 1) != world


def test_a_world_keeps_its_own_masks():
    mask = ENDS.copy()
    world = cs.World("W30", 12, actuators=mask, region=np.ones(12))
    mask[:] = True
    assert_array_equal(world.actuators, ENDS)
    assert world.region is None
    assert "actuators=<2 cells>" in repr(world)


@pytest.mark.parametrize(
    ("arguments", "choices"),
    [
        ({"rule": "life"}, (0, 1)),
        ({"rule": "sirs"}, (0, 1)),
        ({"rule": "sirs", "counted": 0}, (1, 0)),
        ({"rule": "sirs", "written": (2, 0)}, (0, 2)),
        ({"rule": "sirs", "written": 2}, (2,)),
        ({"rule": "sirs", "counted": "Recovered", "written": ("recovered", 1, 0)}, (0, 2)),
        ({"rule": "B2/S/C5", "written": (2, 3, 4)}, (2, 4)),
    ],
)
def test_what_a_strategy_writes(arguments, choices):
    assert cs.World(shape=(4, 4), **arguments).choices == choices


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"actuators": [0, 11]}, r"actuators has shape \(2,\); give a mask of the world's \(12,\)"),
        ({"actuators": np.zeros(12)}, "actuators marks no cell"),
        ({"region": np.zeros(12, bool)}, "region marks no cell"),
        ({"region": np.full(12, 0.5)}, "neither 0 nor 1"),
        ({"counted": 2}, "counted=2 is out of range"),
        ({"written": []}, "not a list of states"),
        ({"written": (0, 2)}, "not a list of states"),
        ({"shape": (3, 4)}, "runs on a ring"),
        ({"density": 0.5, "shares": (0.5, 0.5)}, "either density or shares"),
        ({"shares": (0.5, 0.4)}, "sum to 0.9"),
        ({"rule": "sirs", "shape": (4, 4), "density": 0.1}, "does not say which"),
    ],
)
def test_a_bad_world_is_refused(arguments, message):
    with pytest.raises(cs.InputError, match=message):
        cs.World(**{"rule": "W30", "shape": 12} | arguments)
