import numpy as np
import pytest

from cellsteer import plots
from cellsteer.base.errors import InputError


@pytest.fixture
def ax():
    return plots.figure()[1]


def test_replicas_are_drawn_as_their_mean_in_their_range(ax):
    plots.density([0, 5, 10], [[0.1, 0.2, 0.3], [0.3, 0.6, 0.9]], ax)
    np.testing.assert_allclose(ax.lines[0].get_xydata(), [[0, 0.2], [5, 0.4], [10, 0.6]])
    corners = set(map(tuple, ax.collections[0].get_paths()[0].vertices))
    assert corners == {(0, 0.1), (5, 0.2), (10, 0.3), (0, 0.3), (5, 0.6), (10, 0.9)}


def test_a_long_series_is_thinned_but_keeps_its_ends_and_peaks(ax):
    series = np.random.default_rng(0).uniform(0.4, 0.6, 1_000_003)
    series[[123_457, 876_543]] = 1, 0
    times, drawn = plots.density(np.arange(len(series)), series, ax).lines[0].get_data()
    assert len(times) < 4000
    assert {0, 123_457, 876_543, 1_000_002} <= set(times)
    assert np.array_equal(drawn, series[times])
    assert (np.diff(times) > 0).all()


def test_a_label_is_never_read_as_mathematics(ax):
    plots.density([0, 1], [0.5, 0.5], ax, label=r"$\nosuchsymbol$")
    ax.figure.draw_without_rendering()
    assert "nosuchsymbol" in ax.get_legend().get_texts()[0].get_text()


def test_each_probability_has_its_own_colour_and_its_last_value_in_the_key(ax):
    final = np.array([5, 9, 0, 3, 8, 1, 7, 2, 6, 4]) / 10
    trace = np.linspace(0.5, final, 4)
    plots.probabilities(range(4), [trace - 0.01, trace + 0.01], ax)
    np.testing.assert_allclose([line.get_ydata() for line in ax.lines], trace.T, atol=1e-12)
    assert len({line.get_color() for line in ax.lines}) == 10
    key = ax.get_legend()
    assert [text.get_text() for text in key.texts][:3] == ["P(0) 0.50", "P(1) 0.90", "P(2) 0.00"]
    assert [line.get_color() for line in key.get_lines()] == [line.get_color() for line in ax.lines]


@pytest.mark.parametrize(
    ("draw", "times", "values"),
    [
        (plots.density, [0, 1], [0.5, 0.5, 0.5]),
        (plots.density, [], []),
        (plots.probabilities, [0, 1], np.zeros((2, 9))),
    ],
)
def test_series_that_do_not_match_their_times_are_refused(draw, times, values):
    with pytest.raises(InputError, match="has shape"):
        draw(times, values)
