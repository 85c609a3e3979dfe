"""What users send to another process goes on there as it would have here."""

import pickle
import subprocess
import sys

import numpy as np
from numpy.testing import assert_equal

import cellsteer as cs

LIFE = cs.World("life", (24, 24))
GO_ON = """
import pickle, sys
runs = pickle.load(sys.stdin.buffer)
pickle.dump([run.advance(30) for run in runs], sys.stdout.buffer)
"""


def copied(value):
    return pickle.loads(pickle.dumps(value))


def test_a_steering_goes_on_in_a_new_process():
    runs = [
        cs.Steering(LIFE, cs.Team(0.2), agents=7, rng=0),
        cs.Steering(LIFE, cs.Team(target_pattern=np.ones((2, 2), int)), agents=7, rng=0),
        cs.Steering(LIFE, cs.Lookahead(0.1), move="walk", rng=0),
        cs.Steering(cs.World("sirs", (24, 24)), cs.Greedy(0.1), agents=3, rng=0),
        cs.Steering(cs.World("MGE5s", (24, 24)), [0.5] * 10, move="walk", rng=0),
    ]
    for run in runs:
        run.advance(3)
    sent = pickle.dumps(runs)
    assert len(sent) < 1_000_000
    there = subprocess.run([sys.executable, "-c", GO_ON], input=sent, capture_output=True)
    assert there.returncode == 0, there.stderr.decode()
    assert_equal(pickle.loads(there.stdout), [run.advance(30) for run in runs])


def test_controllers_and_results_survive():
    small = cs.World("I", (5, 5))
    lesson = cs.learn(small, target_count=2, epochs=9, rng=0)
    bred = cs.evolve_strategy(small, target_density=0.3, steps=9, generations=1, rng=0)
    outcomes = []
    for guide in (cs.Team(0.2), cs.Lookahead(0.1), lesson, lesson.strategy, bred):
        here, there = (cs.steer(LIFE, one, steps=9, rng=0) for one in (guide, copied(guide)))
        assert_equal(here.cells, there.cells)
        outcomes.append(here)
    for result in (*outcomes, lesson, bred, cs.reach(small, steps=9, rng=0)):
        assert repr(copied(result)) == repr(result)
        assert copied(result).to_frame().equals(result.to_frame())
