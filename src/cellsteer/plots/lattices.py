"""Draw cells: live ones dark, and blocks too small to see in the shade of their density."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, Floats, binary_cells
from cellsteer.base.errors import InputError
from cellsteer.plots.figures import INK, axes_or_new, frame_as_grid

SHADES = LinearSegmentedColormap.from_list("cells", ["white", INK])
MAX_PIXELS_A_SIDE = 1024
_MAX_ELONGATION = 6  # Past this, square cells would leave only a sliver of a picture.


def lattice(cells: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw a lattice, with live cells dark and row 0 at the top.

    Parameters
    ----------
    cells : array_like of 0 and 1, shape (rows, columns)
        Where there are too many to see, blocks of them are shaded by their share of live cells.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.lattice([[0, 1, 0], [0, 0, 1], [1, 1, 1]], ax)
    """
    return _draw(as_cells(cells, "cells", ("rows", "columns")), ax, first_row=0, row_height=1)


def space_time(times: ArrayLike, rows: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw the history of a ring of cells, with time running downward.

    Parameters
    ----------
    times : array_like, shape (T,)
        The evenly spaced steps at which the rows were recorded.
    rows : array_like of 0 and 1, shape (T, cells)
        The ring at each of those steps.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.space_time([0, 1], [[0, 1, 0], [1, 0, 1]], ax)
    """
    rows = as_cells(rows, "rows", ("times", "cells"))
    times = np.asarray(times)
    if times.shape != rows.shape[:1]:
        raise InputError(f"times has shape {times.shape}; give one for each of {len(rows)} rows")
    stride = times[1] - times[0] if len(times) > 1 else 1
    ax = _draw(rows, ax, first_row=times[0], row_height=stride)
    ax.set(xlabel="cell", ylabel="step")
    return ax


def as_cells(cells: ArrayLike, name: str, axes: tuple[str, ...]) -> Cells:
    """Return an array of 0 and 1 that has the named axes, copying it only if it must."""
    array = binary_cells(name, cells)
    if array.ndim != len(axes):
        raise InputError(
            f"{name} has shape {array.shape}; give one replica, of shape ({', '.join(axes)})"
        )
    return array


def block_side(length: int) -> int:
    """Return how many cells of a side of this length must share a pixel."""
    return -(-length // MAX_PIXELS_A_SIDE)


def block_density(cells: Cells, height: int, width: int) -> Floats:
    """Return the density of each block. Skipping cells instead would turn stripes solid."""
    lefts = np.arange(0, cells.shape[1], width)
    widths = np.diff(lefts, append=cells.shape[1])
    # One band of rows at a time, so that the lattice is never copied to a wider type.
    bands = (cells[top : top + height] for top in range(0, len(cells), height))
    return np.array(
        [
            np.add.reduceat(band.sum(axis=0, dtype=np.uint32), lefts) / (widths * len(band))
            for band in bands
        ]
    )


def _draw(cells: Cells, ax: Axes | None, first_row: int, row_height: int) -> Axes:
    rows, columns = cells.shape
    height, width = block_side(rows), block_side(columns)
    image = block_density(cells, height, width)
    left, top = -0.5, first_row - row_height / 2
    square = max(rows, columns) <= _MAX_ELONGATION * min(rows, columns)

    ax = axes_or_new(ax)
    ax.imshow(
        image,
        cmap=SHADES,
        vmin=0,
        vmax=1,
        origin="upper",
        interpolation="antialiased",
        aspect=1 / row_height if square else "auto",
        extent=(left, left + image.shape[1] * width, top + len(image) * height * row_height, top),
    )
    # The last blocks may be partial, so the limits crop the image to the lattice.
    ax.set(xlim=(left, left + columns), ylim=(top + rows * row_height, top))
    frame_as_grid(ax)
    return ax
