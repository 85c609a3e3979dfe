import numpy as np
import pytest

from cellsteer import plots
from cellsteer.base.errors import InputError

DENSITIES = [0.4, 0.6]
VALUES = np.array([[0.5, 0.75], [0.25, 0.5]])


@pytest.fixture
def ax():
    return plots.figure()[1]


def test_each_rule_is_a_line_in_its_interval(ax):
    plots.accuracy(DENSITIES, VALUES, VALUES - 0.25, VALUES + 0.125, ax)
    assert [line.get_ydata().tolist() for line in ax.lines] == VALUES.tolist()
    corners = set(map(tuple, ax.collections[1].get_paths()[0].vertices))
    assert corners == {(0.4, 0), (0.6, 0.25), (0.4, 0.375), (0.6, 0.625)}


def test_labels_stay_text_and_a_long_one_keeps_its_ends(ax):
    plots.accuracy(DENSITIES, VALUES, VALUES, VALUES, ax, [r"$\oops$", "hex:" + "0" * 31 + "f"])
    ax.figure.draw_without_rendering()
    odd, long = (text.get_text() for text in ax.get_legend().texts)
    assert odd == r"\$\oops\$"
    assert (long[:4], long[-1], len(long)) == ("hex:", "f", 24)


def test_runs_are_drawn_with_their_median(ax):
    history = [[0.5, 0.5], [0.5, 0.9], [0.8, 1.0]]
    median, *runs = plots.fitness(history, ax).lines
    assert median.get_xydata().tolist() == [[1, 0.5], [2, 0.9]]
    assert [run.get_ydata().tolist() for run in runs] == history


@pytest.mark.parametrize("shape", [(0,), (1, 0), (3, 0), (0, 0)])
def test_an_empty_history_gives_empty_axes(ax, shape):
    assert not plots.fitness(np.zeros(shape), ax).lines


def test_shapes_that_do_not_fit_are_refused(ax):
    with pytest.raises(InputError, match="3 densities"):
        plots.accuracy([0, 0.5, 1], VALUES, VALUES, VALUES, ax)
    with pytest.raises(InputError, match="2 rules"):
        plots.accuracy(DENSITIES, VALUES, VALUES, VALUES, ax, ["gkl"])
    with pytest.raises(InputError, match="runs, generations"):
        plots.fitness(np.zeros((2, 2, 2)), ax)
