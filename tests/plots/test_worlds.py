"""Results name the state and the cells that they measure."""

import pytest

import cellsteer as cs
from cellsteer import plots
from cellsteer.control.words import choice_label, density_label

RING = cs.World("W232", 12, actuators="edges", region="2:8", counted=0, written=0)
EPIDEMIC = cs.World("sirs", (4, 4), region=":2x:", written=(0, 2))
LIFE = cs.World("life", (4, 4))


def label(result):
    return result.plot(plots.figure()[1]).get_ylabel().replace("\n", " ")


@pytest.mark.parametrize(
    ("world", "steered", "written", "held"),
    [
        (LIFE, "density", "1", "density held"),
        (RING, "share dead in the region", "dead, else nothing", "share dead in the region"),
        (EPIDEMIC, "share of the region", "recovered, else susceptible", "share infected in the"),
    ],
)
def test_labels_say_what_is_counted_and_written(world, steered, written, held):
    assert label(cs.steer(world, [0.5] * 10, steps=2, rng=0)) == steered
    assert written in label(cs.learn(world, target_count=3, epochs=2, rng=0))
    assert label(cs.reach(world, steps=1, repetitions=2, rng=0, threads=1)).startswith(held)


def test_a_state_without_a_name_is_called_a_state():
    world = cs.World("B2/S/C4", (4, 4), counted=2)
    assert (density_label(world), choice_label(world)) == (
        "share in state 2",
        "state 2, else state 0",
    )


def test_an_outcomes_curve_table_and_summary_are_of_the_region():
    outcome = cs.steer(RING, [0.5] * 10, steps=5, frames=True, rng=0)
    expected = (outcome.frames[:, 2:8] == 0).mean(axis=1).tolist()
    assert outcome.plot(plots.figure()[1]).lines[0].get_ydata().tolist() == expected
    assert outcome.to_frame().density.tolist() == expected
    page = outcome._repr_html_()
    assert all(words in page for words in ("2 of 12 cells", "6 of 12 cells", "counted", "dead"))
