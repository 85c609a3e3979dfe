"""The simulator lets an agent write near where it landed, and no farther."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cellsteer as cs

ODD = np.arange(9) % 2 == 1


class Reaching:
    def __init__(self, answer, write_radius=2, view=5):
        self.answer, self.write_radius, self.view = answer, write_radius, view

    def begin(self, setting):
        return lambda sight: [[self.answer] * setting.writes]


def test_an_offset_counts_from_the_landing_and_wraps():
    world = cs.World("I", (4, 5), density=0)
    plain, reaching = (
        cs.Steering(world, controller, agents=6, rng=0)
        for controller in (Reaching(1, write_radius=0), Reaching((-2, 1, 1)))
    )
    assert_array_equal(reaching.advance(), np.roll(plain.advance(), (-2, 1), (0, 1)))
    assert_array_equal(reaching.written[:, :2], (plain.written[:, :2] + (-2, 1)) % (4, 5))
    assert (plain.sees, reaching.sees) == ("5x5 view", "5x5 view, writes within 2")


def test_a_sight_shows_the_actuators():
    class Careful:
        view, write_radius = 5, 2

        def begin(self, setting):
            return lambda sight: np.where(sight.writable[..., 4:], (2, 1), (9, cs.PASS))

    world = cs.World("W204", 9, 0, "dead", actuators=ODD)
    assert cs.steer(world, Careful(), steps=9, rng=0).cells.nonzero()[0].tolist() == [3, 5, 7]


@pytest.mark.parametrize(
    ("options", "controller", "message"),
    [
        ({}, Reaching((3, 1)), "keep within its write_radius of 2"),
        ({}, Reaching((-(2**63), 1)), "keep within its write_radius of 2"),
        ({}, Reaching(1), r"give \(1, 20, 2\)"),
        ({}, Reaching((0, 1), write_radius=0), r"give \(1, 20\)"),
        ({}, Reaching((0, 1), write_radius=3), "reaches past a view of 5"),
        ({}, Reaching((0, 1), write_radius=-1), "write_radius=-1"),
        ({}, Reaching((0, 1), view=None), "is for agents that land"),
        ({"boundary": "dead"}, Reaching((2, 1)), "off the lattice"),
        ({"actuators": ODD}, Reaching((1, 1)), "no actuator"),
    ],
)
def test_any_other_write_is_refused(options, controller, message):
    with pytest.raises(cs.InputError, match=message):
        cs.steer(cs.World("W204", 9, **options), controller, steps=9, rng=0)
