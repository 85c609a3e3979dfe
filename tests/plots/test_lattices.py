import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.backends.backend_agg import FigureCanvasAgg

from cellsteer import plots
from cellsteer.base.errors import InputError
from cellsteer.plots.lattices import block_density


def darkness(ax, points):
    """Render the axes, and return how dark each (x, y) is: 0 for white, 1 for a live cell."""
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    red = np.asarray(canvas.buffer_rgba())[::-1, :, 0]
    x, y = ax.transData.transform(points).astype(int).T
    return (255 - red[y, x]) / (255 - 0x1C)


@pytest.mark.parametrize("shape", [(1, 1), (7, 12), (2, 40)])
@pytest.mark.parametrize("dtype", [np.uint8, bool, float])
def test_each_cell_is_drawn_at_its_column_and_row(shape, dtype):
    cells = np.random.default_rng(0).integers(0, 2, shape).astype(dtype)
    ax = plots.lattice(cells, plots.figure()[1])
    drawn = darkness(ax, [(column, row) for row, column in np.ndindex(shape)])
    assert drawn == pytest.approx(cells.ravel().astype(float), abs=0.02)
    assert ax.yaxis_inverted()


def test_stripes_too_fine_to_see_are_grey_and_the_rest_stays_in_place():
    cells = np.zeros((4096, 4099), np.uint8)
    cells[::2, :2000] = 1
    cells[3000:, 3000:] = 1
    ax = plots.lattice(cells, plots.figure()[1])
    drawn = darkness(ax, [(1000, 1000), (2950, 3500), (3050, 3500), (3500, 2950)])
    assert drawn == pytest.approx([0.5, 0, 1, 0], abs=0.02)
    assert ax.get_xlim() == (-0.5, 4098.5)
    assert max(ax.images[0].get_array().shape) <= 1024


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9)), elements=st.integers(0, 1)),
    st.integers(1, 5),
    st.integers(1, 5),
)
def test_blocks_hold_the_mean_of_their_cells(cells, height, width):
    means = [
        [cells[y : y + height, x : x + width].mean() for x in range(0, cells.shape[1], width)]
        for y in range(0, cells.shape[0], height)
    ]
    np.testing.assert_allclose(block_density(cells, height, width), means)


def test_a_space_time_diagram_puts_each_row_at_its_step():
    ax = plots.space_time([0, 50, 100], np.eye(3), plots.figure()[1])
    drawn = darkness(ax, [(0, 0), (1, 50), (2, 100), (0, 50), (1, 100)])
    assert drawn == pytest.approx([1, 1, 1, 0, 0], abs=0.02)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (np.zeros((2, 3, 3)), "one replica"),
        (np.zeros((0, 3)), r"shape \(0, 3\)"),
        (np.full((2, 2), 256), "whole numbers from 0 to 255"),
        ([[0, np.nan]], "whole numbers from 0 to 255"),
    ],
)
def test_what_is_no_lattice_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        plots.lattice(cells)


def test_a_diagram_needs_a_time_for_each_row():
    with pytest.raises(InputError, match="each of 3 rows"):
        plots.space_time([0, 1], np.eye(3))
