"""Draw cells in the colours of their states, and blocks too small to see in their mean colour."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, Floats, checked_cells
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STATES
from cellsteer.plots.figures import INK, axes_or_new, frame_as_grid
from cellsteer.plots.keys import StateKey
from cellsteer.rules import RuleLike, as_rule

SHADES = LinearSegmentedColormap.from_list("cells", ["white", INK])
MAX_PIXELS_A_SIDE = 1024
_MAX_ELONGATION = 6  # Past this, square cells would leave only a sliver of a picture.


def lattice(cells: ArrayLike, ax: Axes | None = None, *, rule: RuleLike | None = None) -> Axes:
    """Draw a lattice, with row 0 at the top. Live cells are dark, and more states have a key.

    Parameters
    ----------
    cells : array_like of states, shape (rows, columns)
        Where there are too many to see, blocks of them have their mean colour.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    rule : Rule or str, optional
        It names and colours the states. By default they are numbered, up to the highest there.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.lattice([[0, 1, 0], [0, 0, 1], [1, 1, 1]], ax)
    >>> ax = plots.lattice([[0, 1, 1], [1, 2, 0]], ax, rule="forest_fire")
    """
    cells, key = keyed_cells(cells, "cells", ("rows", "columns"), rule)
    return _draw(cells, key, ax, first_row=0, row_height=1)


def space_time(
    times: ArrayLike, rows: ArrayLike, ax: Axes | None = None, *, rule: RuleLike | None = None
) -> Axes:
    """Draw the history of a ring of cells, with time running downward.

    Parameters
    ----------
    times : array_like, shape (T,)
        The evenly spaced steps at which the rows were recorded.
    rows : array_like of states, shape (T, cells)
        The ring at each of those steps.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    rule : Rule or str, optional
        It names and colours the states. By default they are numbered, up to the highest there.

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
    rows, key = keyed_cells(rows, "rows", ("times", "cells"), rule)
    times = np.asarray(times)
    if times.shape != rows.shape[:1]:
        raise InputError(f"times has shape {times.shape}; give one for each of {len(rows)} rows")
    stride = times[1] - times[0] if len(times) > 1 else 1
    ax = _draw(rows, key, ax, first_row=times[0], row_height=stride)
    ax.set(xlabel="cell", ylabel="step")
    return ax


def keyed_cells(
    cells: ArrayLike, name: str, axes: tuple[str, ...], rule: RuleLike | None
) -> tuple[Cells, StateKey]:
    array = as_cells(cells, name, axes, MAX_STATES if rule is None else as_rule(rule).states)
    return array, StateKey.of(rule, max(2, int(array.max()) + 1))


def as_cells(cells: ArrayLike, name: str, axes: tuple[str, ...], states: int = 2) -> Cells:
    """Return an array of states that has the named axes, copying it only if it must."""
    array = checked_cells(name, cells, states)
    if array.ndim != len(axes):
        raise InputError(
            f"{name} has shape {array.shape}; give one replica, of shape ({', '.join(axes)})"
        )
    return array


def block_side(length: int) -> int:
    """Return how many cells of a side of this length must share a pixel."""
    return -(-length // MAX_PIXELS_A_SIDE)


def block_colours(cells: Cells, key: StateKey, height: int, width: int) -> Cells:
    """Return the mean red, green and blue of each block."""
    means = [block_density(cells, height, width, channel) for channel in key.rgb.T]
    return np.rint(np.stack(means, axis=-1)).astype(np.uint8)


def block_density(cells: Cells, height: int, width: int, weights: Cells | None = None) -> Floats:
    """Return the mean of each block, or of its states' `weights`.

    Skipping cells instead would turn stripes solid.
    """
    lefts = np.arange(0, cells.shape[1], width)
    widths = np.diff(lefts, append=cells.shape[1])
    # One band of rows at a time, so that the lattice is never copied to a wider type.
    bands = (cells[top : top + height] for top in range(0, len(cells), height))
    if weights is not None:
        bands = (weights[band] for band in bands)
    return np.array(
        [
            np.add.reduceat(band.sum(axis=0, dtype=np.uint32), lefts) / (widths * len(band))
            for band in bands
        ]
    )


def _draw(cells: Cells, key: StateKey, ax: Axes | None, first_row: int, row_height: int) -> Axes:
    rows, columns = cells.shape
    height, width = block_side(rows), block_side(columns)
    image = (
        block_density(cells, height, width)
        if key.is_plain
        else block_colours(cells, key, height, width)
    )
    left, top = -0.5, first_row - row_height / 2
    square = max(rows, columns) <= _MAX_ELONGATION * min(rows, columns)
    shading: dict[str, Any] = {"cmap": SHADES, "vmin": 0, "vmax": 1} if key.is_plain else {}

    ax = axes_or_new(ax)
    ax.imshow(
        image,
        **shading,
        origin="upper",
        interpolation="antialiased",
        aspect=1 / row_height if square else "auto",
        extent=(left, left + image.shape[1] * width, top + len(image) * height * row_height, top),
    )
    # The last blocks may be partial, so the limits crop the image to the lattice.
    ax.set(xlim=(left, left + columns), ylim=(top + rows * row_height, top))
    frame_as_grid(ax)
    if not key.is_plain:
        key.draw(ax)
    return ax
