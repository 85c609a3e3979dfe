"""Draw what the best agent can do from each start."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from cellsteer.plots.figures import PALETTE, axes_or_new, legend


def least_distances(densities: ArrayLike, distances: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw how near the best agent gets to its target, against the density of the start.

    Parameters
    ----------
    densities : array_like, shape (starts,)
        Each start's share of live cells.
    distances : array_like, shape (starts,)
        The least distance from each. Those of one density are drawn as their mean and range.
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
    >>> ax = plots.least_distances([0, 0.5, 0.5, 1], [0, 0.1, 0.3, 0.4], ax)
    """
    densities, distances, ax = np.asarray(densities), np.asarray(distances), axes_or_new(ax)
    levels = np.unique(densities)
    groups = [distances[densities == level] for level in levels]
    low, mean, high = np.transpose([(group.min(), group.mean(), group.max()) for group in groups])
    ax.fill_between(levels, low, high, color=PALETTE[0], alpha=0.15, linewidth=0, label="range")
    ax.plot(levels, mean, color=PALETTE[0], marker="o", markersize=4, label="mean")
    ax.set(xlabel="density of the start", ylabel="least distance from the target")
    legend(ax)
    return ax
