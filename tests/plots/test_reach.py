import numpy as np
import pytest

from cellsteer import plots
from cellsteer.base.errors import InputError


def test_each_crew_gets_a_column_in_rising_order():
    _, ax = plots.figure()
    plots.reach([80, 5], [[0.1, 0.9, 0.5], [0.3, 0.4, 0.35]], [0.15, 0.31], [0.85, 0.39], ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["5", "80"]
    assert [line.get_ydata().tolist() for line in ax.lines] == [[0.39, 0.85], [0.31, 0.15]]
    columns, densities = ax.collections[-1].get_offsets().T
    assert np.rint(columns).tolist() == [0, 0, 0, 1, 1, 1]
    assert densities.tolist() == [0.3, 0.4, 0.35, 0.1, 0.9, 0.5]


def test_rows_must_match_the_crews():
    with pytest.raises(InputError, match="for each number of agents"):
        plots.reach([5, 20], [[0.1, 0.2]], [0.1, 0.1], [0.2, 0.2])
