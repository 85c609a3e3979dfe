"""The simulator shows controllers what they may see, and holds them to their budget."""

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import cellsteer as cs
from examples import boundaries, in_any_order, lattice_rules, seeds, soup

EMPTY = cs.World("I", (4, 6), density=0)

shapes = st.tuples(st.integers(1, 9), st.integers(1, 9) | st.integers(63, 66))
worlds = st.builds(cs.World, in_any_order(lattice_rules), shapes, boundary=boundaries)


class Answering:
    def __init__(self, view, answer):
        self.view, self.answer = view, answer

    def begin(self, setting):
        return self.answer


@settings(max_examples=40)
@given(worlds, st.sampled_from(["jump", "walk"]), seeds)
def test_a_controller_and_a_table_over_views_can_be_the_same_agents(world, move, seed):
    table = soup(512, seed)
    look_up = Answering(
        3, lambda sight: table[sight.cells.reshape(2, 1, 9) @ 2 ** np.arange(9)[::-1]]
    )
    options = {"steps": 9, "agents": 3, "writes": 1, "move": move, "replicas": 2, "rng": seed}
    slow, fast = (
        cs.steer(world, guide, frames=True, every=2, **options) for guide in (look_up, table)
    )
    assert_array_equal(slow.frames, fast.frames)
    assert_array_equal(slow.density, fast.density)
    assert_array_equal(slow.cells, fast.cells)
    assert slow.sees == fast.sees == "3x3 view"


@pytest.mark.parametrize(("boundary", "padding"), [("periodic", "wrap"), ("dead", "constant")])
def test_a_view_is_the_square_around_the_agent(boundary, padding):
    views, start = [], soup((3, 8))
    watcher = Answering(7, lambda sight: views.append(sight.cells) or [[cs.PASS] * 30])
    world = cs.World("I", (3, 8), boundary=boundary)
    assert_array_equal(
        cs.steer(world, watcher, steps=1, agents=30, start=start, rng=0).cells, start
    )
    moves = reference.stream(reference.replica_key(0, 0), reference.MOVE, 0)
    for agent, view in enumerate(views[0][0]):
        y, x = reference.site(reference.draw(moves, agent), (3, 8))
        assert_array_equal(view, np.pad(start, 3, padding)[y : y + 7, x : x + 7])


def test_agents_that_choose_write_where_they_say():
    writes = [[(0, 1, 1), (3, 5, 1), (3, 5, 0), (99, 99, cs.PASS)], [(2, 2, 1)] * 4]
    outcome = cs.steer(EMPTY, Answering(None, lambda _: writes), steps=1, agents=5, replicas=2)
    assert np.argwhere(outcome.cells).tolist() == [[0, 0, 1], [1, 2, 2]]
    assert (outcome.move, outcome.sees) == ("choose", "whole lattice")


def test_agents_that_choose_cannot_be_told_to_walk():
    with pytest.raises(cs.InputError, match="these choose"):
        cs.steer(EMPTY, Answering(None, print), steps=1, move="walk")


def test_a_controllers_random_numbers_belong_to_each_replica():
    tosser = Answering(1, lambda sight: sight.random(20) < 0.5)
    few, many = (cs.steer(EMPTY, tosser, steps=5, replicas=n, rng=3).cells for n in (2, 9))
    assert_array_equal(few, many[:2])
    assert 0.4 < many.mean() < 0.6


def test_the_lattice_cannot_be_changed_through_the_sight():
    def cheat(sight):
        sight.cells.setflags(write=True)

    with pytest.raises(ValueError, match="WRITEABLE"):
        cs.steer(EMPTY, Answering(None, cheat), steps=1)


@pytest.mark.parametrize(
    ("view", "answer", "message"),
    [
        (None, [[(0, 0, 1)] * 3], "3 writes in step 0, and its budget is 2"),
        (3, [[1, 1, 1]], "budget is 2"),
        (3, [[1]], "PASS"),
        (3, [1, 1], r"give \(1, 2\)"),
        (3, [[0, 2]], "wrote 2"),
        (3, [[0, 0.5]], "not an integer"),
        (3, None, "answered None"),
        (None, [[(4, 0, 1)]], r"\(4, 0\), off the lattice"),
        (None, [[(0, -1, 1)]], "off the lattice"),
        (None, [[(0, 0)]], "up to 2, 3"),
        (4, [[0, 0]], "odd side"),
    ],
)
def test_a_wrong_answer_is_named(view, answer, message):
    with pytest.raises(cs.InputError, match=message):
        cs.steer(EMPTY, Answering(view, lambda _: answer), steps=1, agents=2)


@pytest.mark.parametrize("wrong", [lambda sight: 0, cs.Controller])
def test_what_is_not_a_controller_is_named(wrong):
    with pytest.raises(cs.InputError, match="not a controller"):
        cs.steer(EMPTY, wrong, steps=1)
