"""Draw a space-time diagram whose domains have been filtered out."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from cellsteer.base.checks import Floats
from cellsteer.plots.figures import FRAME, INK, PALETTE, legend_below
from cellsteer.plots.lattices import as_cells, block_density, block_side, space_time

_TINT = 0.3
_BELOW_AXIS_LABEL = 3.5  # Lines of text.


def domain_colours(domains: int) -> Floats:
    """Return rows of RGBA: the colour of a wall, and then that of each domain."""
    tints = 1 - _TINT * (1 - to_rgba_array(PALETTE)[np.arange(domains) % len(PALETTE)])
    return np.vstack([to_rgba_array(INK), tints])


def filtered(labels: ArrayLike, names: Sequence[str], ax: Axes | None = None) -> Axes:
    """Draw a ring's history downward, with its regular regions pale and the walls between dark.

    Parameters
    ----------
    labels : array_like of int, shape (T, cells)
        The number of each cell's *domain*, or regular region, or -1 in a wall.
    names : sequence of str
        A name for each domain, for the legend.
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
    >>> ax = plots.filtered([[0, -1, 1, 1], [0, 0, -1, 1]], ["zeros", "ones"], ax)
    """
    labels = np.asarray(labels)
    walls = as_cells(labels < 0, "diagram", ("times", "cells"))
    ax = space_time(np.arange(len(walls)), walls, ax)

    colours = domain_colours(len(names))
    height, width = map(block_side, walls.shape)
    shares = [
        block_density((labels == label).view(np.uint8), height, width)
        for label in range(-1, len(names))
    ]
    ax.images[-1].set_data((np.stack(shares, axis=-1) @ colours).clip(0, 1))

    keys = [Patch(facecolor=tuple(rgba), edgecolor=FRAME) for rgba in colours[: len(PALETTE) + 1]]
    legend_below(ax, keys, ["wall", *names], borderaxespad=_BELOW_AXIS_LABEL)
    return ax
