"""Pictures of more than two states."""

from itertools import pairwise

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex, to_rgba_array
from numpy.testing import assert_array_equal
from PIL import Image, ImageSequence

import cellsteer as cs
from cellsteer import plots

INVERTED = cs.Rule.parse("life").with_legend(colours=["#000000", "#ffff00"])
RULES = ["forest_fire", "cyclic", "B2/S/C256", INVERTED]


def rgb(rule):
    return np.rint(255 * to_rgba_array(plots.state_colours(rule))[:, :3])


def drawn(ax, points):
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    x, y = ax.transData.transform(points).astype(int).T
    return np.asarray(canvas.buffer_rgba())[::-1][y, x, :3]


def every_state(rule):
    return np.arange(256).reshape(16, 16) % len(rgb(rule))


def frames_of(path):
    with Image.open(path) as gif:
        return np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(gif)])


def test_a_rules_own_colours_come_first():
    assert plots.state_colours(INVERTED) == ("#000000", "#ffff00")


@pytest.mark.parametrize("states", [3, 9, 10, 64])
def test_no_two_states_look_the_same(states):
    for rule in f"B2/S/C{states}", f"cyclic(states={states})":
        assert len(set(plots.state_colours(rule))) == states


def test_ageing_cells_fade():
    brightness = rgb("B2/S/C12") @ [0.3, 0.59, 0.11]
    assert all(younger < older for younger, older in pairwise([*brightness[1:], brightness[0]]))


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_each_cell_has_its_states_colour(rule):
    cells, points = every_state(rule), [(x, y) for y, x in np.ndindex(16, 16)]
    for ax in (
        plots.lattice(cells, plots.figure()[1], rule=rule),
        plots.space_time(range(16), cells, plots.figure()[1], rule=rule),
    ):
        assert_array_equal(drawn(ax, points), rgb(rule)[cells.ravel()])


def test_the_key_names_every_state_even_if_it_is_absent():
    key = plots.lattice([[0, 1]], plots.figure()[1], rule="sirs").get_legend()
    assert [text.get_text() for text in key.texts] == ["susceptible", "infected", "recovered"]
    colours = tuple(to_hex(patch.get_facecolor()) for patch in key.get_patches())
    assert colours == cs.Rule.parse("sirs").colours
    assert plots.lattice([[0, 1]], plots.figure()[1], rule="life").get_legend() is None


def test_each_tick_of_a_colour_bar_is_at_the_colour_of_the_state_that_it_names():
    (bar,) = plots.lattice([[0]], plots.figure()[1], rule="B2/S/C40").child_axes
    states = [int(label.get_text()) for label in bar.get_yticklabels()]
    assert (*states[:2], states[-1]) == (0, 1, 39)
    assert_array_equal(drawn(bar, [(0.5, y) for y in bar.get_yticks()]), rgb("B2/S/C40")[states])


def test_blocks_too_small_to_see_mix_colours_and_not_the_numbers_of_states(tmp_path):
    cells = np.zeros((2048, 2048), np.uint8)
    cells[::2] = 2
    mixed = rgb("sirs")[[0, 2]].mean(axis=0)
    ax = plots.lattice(cells, plots.figure()[1], rule="sirs")
    assert drawn(ax, [(900, 900)])[0] == pytest.approx(mixed, abs=2)
    plots.save_animation([cells], tmp_path / "a.gif", rule="sirs")
    assert frames_of(tmp_path / "a.gif")[0, 500, 500] == pytest.approx(mixed, abs=2)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_a_gif_has_the_exact_colours_and_a_key_beside_them(rule, tmp_path):
    cells = np.array([every_state(rule), every_state(rule)[:, ::-1]])
    plots.save_animation(cells, tmp_path / "a.gif", rule=rule)
    frames, scale = frames_of(tmp_path / "a.gif"), 600 // 16
    lattices, key = frames[:, :, : 16 * scale], frames[1, :, 16 * scale :]
    assert_array_equal(lattices[:, ::scale, ::scale], rgb(rule)[cells])
    assert (key == rgb(rule)[1]).all(axis=-1).sum() > 50


def test_a_state_that_the_rule_lacks_is_refused():
    with pytest.raises(cs.InputError, match="not among the rule's 3 states"):
        plots.lattice([[3]], rule="sirs")
    with pytest.raises(cs.InputError, match=r"ends in \(1, 3\)"):
        plots.shares([0], [[0.5, 0.5]], rule="sirs")


def test_a_trajectory_draws_the_share_of_each_state():
    cells = cs.random_cells((9, 9), shares=(0.5, 0.3, 0.2), replicas=2, rng=0)
    result = cs.simulate("sirs", cells, 4, frames=True, rng=0)
    lines = result.plot(plots.figure()[1]).lines
    assert tuple(line.get_color() for line in lines) == result.rule.colours
    for state, line in enumerate(lines):
        assert line.get_ydata() == pytest.approx((result.frames == state).mean(axis=(1, 2, 3)))


def test_a_notebook_shows_a_rule_by_its_name():
    html = cs.simulate("wireworld", [[0, 1, 3]], 1)._repr_html_()
    assert "WireWorld" in html
    assert "<img" in html
