"""The call's arguments, and the result's tables and pictures."""

import numpy as np
import pytest

import cellsteer as cs
from cellsteer import plots


@pytest.fixture(scope="module")
def found():
    return cs.find_particles("phi_par", samples=10, steps=200, threads=1, rng=4)


def test_the_recorded_seed_replays_on_any_threads():
    first = cs.find_particles("gkl", samples=6, steps=100, threads=1)
    again = cs.find_particles("gkl", samples=6, steps=100, threads=2, rng=first.seed)
    assert repr(first) == repr(again)
    assert repr(first.reactions) == repr(again.reactions)
    assert np.array_equal(first.diagram, again.diagram)


def test_the_diagram_is_a_history_of_the_rule(found):
    assert np.array_equal(found.diagram, cs.history("phi_par", found.diagram[0], 200))


def test_the_frame_has_a_row_for_each_particle(found):
    frame = found.to_frame().set_index(["left", "right"])
    assert len(frame) == 6
    assert frame.loc[("(01)*", "0*"), "velocity"] == -3
    assert frame.loc[("0*", "1*"), ["velocity", "period"]].isna().all()


def test_any_history_can_be_filtered(found):
    diagram = cs.history("phi_par", [[0] * 80 + [1] * 80] * 2, 30)
    labels = found.filter(diagram)
    assert labels.shape == diagram.shape
    # Checks spread at speed 1 both ways from where the zeros meet the ones.
    names = [found.domains[label].name for label in labels[30, 1, [40, 60, 100, 120]]]
    assert names == ["0*", "(01)*", "(01)*", "1*"]


def test_the_figure_shows_the_raw_cells_beside_a_colour_for_each_label(found):
    raw, filtered = found.figure().axes
    assert np.array_equal(raw.images[0].get_array(), found.diagram)
    image, labels = np.asarray(filtered.images[0].get_array()), found.filter()
    legend = filtered.get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["wall", "0*", "1*", "(01)*"]
    for label, patch in enumerate(legend.get_patches(), start=-1):
        assert np.allclose(image[labels == label], patch.get_facecolor())


def test_a_large_diagram_is_drawn_in_blocks_on_the_given_axes(found):
    _, ax = plots.figure()
    assert found.plot(ax, diagram=np.zeros((4, 3000), np.uint8)) is ax
    assert ax.images[0].get_array().shape == (4, 1000, 4)


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        ("life", {}, "two-dimensional"),
        ("W54@s", {}, "has serial update"),
        ("W54", {"size": 20}, "size=20"),
        ("W54", {"steps": 0}, "steps=0"),
        ("W54", {"samples": 2.5}, "samples=2.5"),
        ("W54", {"density": 2}, "density=2"),
        ("W54", {"size": 10**7, "steps": 10**7}, "GiB"),
    ],
)
def test_mistakes_are_named(rule, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.find_particles(rule, **options)


@pytest.mark.parametrize("diagram", [1, [], [[0, 2]], np.zeros((2, 2, 9))])
def test_what_is_no_diagram_is_refused(found, diagram):
    with pytest.raises(cs.InputError, match="diagram"):
        found.figure(diagram)
