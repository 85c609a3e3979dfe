"""Learners that undo their flips, or act on their strategy."""

import numpy as np
import pytest
import reference
from numpy.testing import assert_array_equal

import cellsteer as cs

PASSIVE = cs.World("I", (5, 5))


@pytest.mark.parametrize(("undo", "acting"), [(True, False), (False, True), (True, True)])
@pytest.mark.parametrize(("move", "shared"), [("jump", True), ("walk", False)])
def test_they_follow_the_reference(undo, acting, move, shared):
    world, targets = cs.World("H0HGE1p", (4, 5)), [1, 2.5, 4, 6, 9]
    options = {"rate": 0.15, "shared": shared, "undo": undo, "acting": acting}
    lesson = cs.learn(world, target_count=targets, agents=5, epochs=30, move=move, rng=3, **options)
    slow = reference.Agents(world, 5, move, reference.replica_key(3, 0))
    trace, visits = slow.learn(targets, 30, **options)
    assert_array_equal(lesson.trace.reshape(trace.shape), trace)
    assert_array_equal(lesson.visits.reshape(visits.shape), visits)
    assert_array_equal(lesson.cells, slow.cells)


def test_undoing_leaves_a_passive_world_only_the_last_flips():
    start = np.zeros(PASSIVE.shape, np.uint8)
    options = {"target_count": 2, "epochs": 300_000, "every": 1000, "start": start, "rng": 0}
    lesson = cs.learn(PASSIVE, undo=True, progress=lambda _: None, **options)
    np.bitwise_xor.at(start, tuple(lesson.sites.T), 1)
    assert_array_equal(lesson.cells, start)
    assert lesson.strategy.origin["undo"]


def test_acting_agents_learn_nothing_from_a_write_that_changes_nothing():
    full = np.ones((5, 5), np.uint8)  # Life empties it, which is where the target lies.
    options = {"target_count": 0, "epochs": 1, "prior": 1, "start": full, "rng": 0}
    lesson = cs.learn(cs.World("life", (5, 5)), acting=True, **options)
    assert (lesson.probabilities == 1).all()
    assert lesson.visits[9] == 10


@pytest.mark.parametrize(
    ("world", "options", "message"),
    [
        (PASSIVE, {"undo": True, "method": "feedback"}, "undo is an option of method='flip'"),
        (PASSIVE, {"acting": True, "method": "feedback"}, "acting is an option of method='flip'"),
        (PASSIVE, {"undo": "no"}, "undo"),
        (PASSIVE.with_changes(written=[1]), {"undo": True}, "two states"),
        (cs.World("sirs", (5, 5)), {"undo": True}, "two states"),
    ],
)
def test_what_has_no_meaning_is_refused(world, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.learn(world, target_count=2, **options)
