"""An outcome says whether it reached its target, and tells only what is known of a miss."""

import numpy as np
import pytest

import cellsteer as cs

PASSIVE, LIFE = cs.World("I", (30, 30)), cs.World("life", (40, 40))
BLOCK = np.ones((2, 2), int)


def aimed(probability, target):
    return cs.Strategy([probability] * 10, origin={"target_density": target})


def test_without_a_target_there_is_no_verdict():
    mixed = cs.learn(PASSIVE, target_count=[1, 8], agents=2, epochs=1, rng=0)
    odd = cs.Strategy([0] * 10, origin={"target_density": "low", "targets": [[]]})
    for guide in ([0] * 10, mixed, odd):
        outcome = cs.steer(PASSIVE, guide, steps=1, rng=0)
        assert (outcome.target_density, outcome.reached, outcome.verdict) == (None, None, None)


@pytest.mark.parametrize(
    ("guide", "options", "words"),
    [
        (aimed(1, 1), {"steps": 600}, "target reached: held 1"),
        (aimed(1, 1), {"steps": 40}, "still rising"),
        (aimed(0, 0), {"steps": 40}, "still falling"),
        (aimed(0, 0.005), {"steps": 600}, "the world died out"),
        (aimed(1, 0.7), {"steps": 600, "replicas": 3}, "3 filled up"),
        (aimed(1, 0.9), {"steps": 40, "agents": 0}, "no agent wrote; the density stayed within"),
        (aimed(1, 0.9), {"steps": 0}, "not within 0.017 of 0.9"),
    ],
)
def test_a_verdict_tells_what_the_density_did(guide, options, words):
    outcome = cs.steer(PASSIVE, guide, rng=0, **options)
    assert words in outcome.verdict
    assert outcome.verdict in repr(outcome)
    assert outcome.verdict.startswith("target reached") == outcome.reached.all()


def test_too_few_readings_give_no_trend():
    assert ";" not in cs.steer(PASSIVE, aimed(1, 1), steps=40, every=20, rng=0).verdict


def test_each_replica_is_judged_alone():
    start = np.zeros((3, 30, 30), int)
    start[1, :15] = start[2] = 1
    outcome = cs.steer(PASSIVE, aimed(0, 0.5), steps=1, agents=0, start=start, rng=0)
    assert outcome.reached.tolist() == [False, True, False]
    assert "not reached in 2 of 3 runs: held 0 or 1" in outcome._repr_html_()


def test_a_lesson_keeps_its_target():
    lesson = cs.learn(PASSIVE, target_density=0.3, epochs=1, rng=0)
    assert cs.steer(PASSIVE, lesson, steps=1, rng=0).target_density == pytest.approx(0.3)


def test_a_team_tells_how_far_its_picture_is():
    team = cs.Team(0.3)
    short, picture = cs.steer(LIFE, team, steps=10, every=7, rng=0), team.picture(LIFE)
    assert f"{(short.cells != picture).sum():,} cells wrong" in short.verdict
    assert f"{picture.sum():,} live cells, and 10 steps allow only 200 writes" in short.verdict
    assert cs.steer(LIFE, team, steps=300, rng=0).reached


@pytest.mark.parametrize(("steps", "reached"), [(1, False), (100, True)])
def test_a_pattern_is_reached_when_it_stands(steps, reached):
    outcome = cs.steer(LIFE, cs.Team(target_pattern=BLOCK), steps=steps, rng=0)
    assert outcome.reached == (outcome.cells.sum() == 4) == reached
    assert ("unfinished" in outcome.verdict) != reached


def test_lookahead_tells_of_a_push_that_it_ruled_out():
    outcome = cs.steer(cs.World("B368/S245", (100, 100)), cs.Lookahead(1), steps=9, rng=0)
    assert "never push up" in outcome.verdict


FLASHING = cs.World("B012345678/S", (12, 12), density=0)


@pytest.mark.parametrize("every", [1, 2, 7])
def test_a_world_that_flashes_around_a_target_has_not_reached_it(every):
    outcome = cs.steer(FLASHING, aimed(0, 0.5), agents=0, steps=100, every=every, rng=0)
    assert outcome.held == 0.5
    assert not outcome.reached
    assert "swings, so 0.5 is only its mean, and it ended at 0" in outcome.verdict
    assert every == 2 or "stayed within" not in outcome.verdict


def test_searches_do_not_take_flashing_for_holding():
    settings = {"agents": 0, "steps": 20, "rng": 0}
    bred = cs.evolve_strategy(FLASHING, target_density=0.5, generations=1, **settings)
    assert bred.distance == 0.5
    assert "not reached in 16 of 16" in bred.verdict
    assert "swings" in cs.reach(FLASHING, **settings).caution
