"""Agents that learn by feedback hold their target, as they learn and afterwards."""

import numpy as np
import pytest

import cellsteer as cs

SQUARE = np.pad(np.ones((20, 20), bool), 15)


def lesson_in(world, target, **options):
    options = {"agents": 20, "every": 1000, "replicas": 2, "rng": 1} | options
    return cs.learn(world, target_density=target, method="feedback", **options)


@pytest.mark.parametrize(
    ("world", "target", "options"),
    [
        (cs.World("I", (100, 100)), 0.3, {}),
        (cs.World("I", (100, 100)), 0.6, {"shared": False}),
        (cs.World("I", (50, 50), counted=0), 0.9, {}),
        (cs.World("I", (13, 13), boundary="dead"), 0.6, {}),
        (cs.World("H0HGE1p", (100, 100)), 0.35, {"agents": 30}),
        (cs.World("H0HGE1p", (50, 50), region=SQUARE), 0.6, {}),
        (cs.World("H0HGE1p@n0.001", (100, 100)), 0.7, {}),
        (cs.World("W204", 500), 0.3, {}),
    ],
)
def test_the_target_is_held(world, target, options):
    lesson = lesson_in(world, target, **options)
    outcome = cs.steer(world, lesson, steps=20_000, every=1000, rng=2)
    assert outcome.agents == lesson.agents
    assert np.abs([lesson.held - target, outcome.held - target]).max() < 0.01
    assert lesson.verdict.startswith("target reached")


def test_agents_learn_that_a_rule_inverts_their_writes():
    lesson = lesson_in(cs.World("W51@n0.01", 1000), 0.51, agents=100, epochs=2000)
    assert (lesson.probabilities[:, 4] < lesson.probabilities[:, 7]).all()


def test_a_target_out_of_reach_is_reported():
    lesson = lesson_in(cs.World("life", (40, 40)), 0.5, epochs=1000)
    assert lesson.verdict.startswith("target not reached")


def test_a_saved_strategy_remembers_its_agents(tmp_path):
    world = cs.World("I", (8, 8))
    lesson_in(world, 0.3, agents=3, epochs=10).save(tmp_path / "lesson.json")
    assert cs.steer(world, cs.load_strategy(tmp_path / "lesson.json"), steps=1).agents == 3


def test_mistakes_are_named():
    with pytest.raises(cs.InputError, match="cannot go on from a strategy"):
        lesson_in(cs.World("I", (8, 8)), 0.3, prior=[0.5] * 10)
    cells = np.arange(30)
    with pytest.raises(cs.InputError, match="no actuator has a cell of the region in view"):
        lesson_in(cs.World("W30", 30, actuators=cells == 0, region=cells == 5), 0.3)
    with pytest.raises(cs.InputError, match="method='pid' is unknown"):
        cs.learn(cs.World("I", (8, 8)), target_density=0.3, method="pid")
