"""Agents act on any two-state rule of the 3x3 block, whatever draws it makes."""

import numpy as np
import pytest
import reference
from numpy.testing import assert_array_equal

import cellsteer as cs

MOORE = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]
BESIDE = [(-1, 0), (0, -1), (0, 1), (1, 0)]


def life(cell, seen):
    return int(sum(seen) == 3 or (cell and sum(seen) == 2))


def vote(cell, seen):
    alive = (0, 0, 0.5, 1, 1)[sum(seen)]
    return [1 - alive, alive]


class Agents(reference.Agents):
    def step_world(self, time):
        world = self.world
        function, offsets = (vote, BESIDE) if world.rule.probabilistic else (life, MOORE)
        self.cells = reference.step_by(
            function, np.array(offsets), 2, world.rule, self.cells, world.boundary, self.key, time
        ).astype(np.uint8)


@pytest.mark.parametrize(("shape", "boundary"), [((17, 5), "periodic"), ((2, 66), "dead")])
@pytest.mark.parametrize(
    "rule", ["life@n0.125", "life@m0.6@n0.125", "life@r", "majority_vote@p", "majority_vote@n0.125"]
)
def test_steering_and_learning_follow_the_reference(rule, shape, boundary):
    world, key = cs.World(rule, shape, boundary=boundary), reference.replica_key(3, 1)
    strategy = np.linspace(1, 0, 10)
    frames = Agents(world, 4, "jump", key).steer([strategy] * 4, 4, 3)
    outcome = cs.steer(world, strategy, steps=3, agents=4, replicas=2, frames=True, rng=3)
    assert_array_equal(outcome.frames[:, 1], frames)
    assert_array_equal(outcome.density[1], frames.mean(axis=(1, 2)))

    slow = Agents(world, 4, "jump", key)
    trace, _ = slow.learn([4] * 4, 3, 0.15, shared=True)
    lesson = cs.learn(world, target_count=4, agents=4, epochs=3, rate=0.15, replicas=2, rng=3)
    assert_array_equal(lesson.probabilities[1], trace[-1, 0])
    assert_array_equal(lesson.cells[1], slow.cells)


class Idle:
    view = 3

    def begin(self, setting):
        return lambda sight: np.full(sight.cells.shape[:2], cs.PASS)


@pytest.mark.parametrize("rule", ["life@n0.125", "life@r", "majority_vote@p"])
def test_a_controller_that_passes_leaves_a_random_world_to_its_own_course(rule):
    start = cs.random_cells((20, 70), replicas=3, rng=0)
    outcome = cs.steer(cs.World(rule, (20, 70)), Idle(), start=start, steps=5, rng=1)
    assert_array_equal(outcome.cells, cs.run(rule, start, 5, rng=1))
