"""Draw the densities that strategies hold, against the number of agents."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from cellsteer.base.errors import InputError
from cellsteer.plots.figures import PALETTE, axes_or_new, legend

_SPREAD = 0.5  # Of the distance between two columns.
_GOLDEN = (5**0.5 - 1) / 2  # Its multiples scatter evenly, and show no order among strategies.


def reach(
    agents: ArrayLike,
    densities: ArrayLike,
    lowest: ArrayLike,
    highest: ArrayLike,
    ax: Axes | None = None,
    *,
    intervals: ArrayLike | None = None,
    limits: ArrayLike | None = None,
) -> Axes:
    """Draw the densities that strategies hold, in a column for each number of agents.

    Parameters
    ----------
    agents : array_like of int, shape (n,)
        The numbers of agents. Their columns are evenly spaced, from the fewest to the most.
    densities : array_like, shape (n, strategies)
        The density that each strategy held.
    lowest, highest : array_like, shape (n,)
        The extreme means, which are joined by lines.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    intervals : array_like, shape (n, 2, 2), optional
        The intervals of the lowest and of the highest, which are drawn as bars.
    limits : array_like, shape (n, 2), optional
        The bounds on every mean, which are dotted.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.reach([1, 5], [[0.1, 0.2], [0.1, 0.4]], [0.1, 0.1], [0.2, 0.4], ax)
    """
    agents, densities, lowest, highest = map(np.asarray, (agents, densities, lowest, highest))
    shapes = (agents.shape, densities.shape[:-1], lowest.shape, highest.shape)
    if agents.ndim != 1 or len(set(shapes)) > 1 or not densities.size:
        raise InputError(
            f"agents has shape {agents.shape} and densities has shape {densities.shape}; for each "
            "number of agents, give a row of densities, a lowest and a highest"
        )
    ax = axes_or_new(ax)
    order, columns = agents.argsort(kind="stable"), np.arange(len(agents))
    offsets = _SPREAD * (np.arange(densities.shape[1]) * _GOLDEN % 1 - 0.5)
    ax.fill_between(columns, lowest[order], highest[order], color=PALETTE[3], alpha=0.2, lw=0)
    ax.scatter(
        columns[:, None] + offsets,
        densities[order],
        s=4,
        color=PALETTE[9],
        alpha=0.45,
        linewidths=0,
        label="one run of a strategy",
        rasterized=True,
    )
    ax.plot(columns, highest[order], "^-", color=PALETTE[2], linewidth=1.4, label="highest mean")
    ax.plot(columns, lowest[order], "v-", color=PALETTE[0], linewidth=1.4, label="lowest mean")
    if intervals is not None:
        for ends, colour in zip(np.asarray(intervals)[order].swapaxes(0, 1), (0, 2), strict=True):
            middle, half = ends.mean(axis=1), np.ptp(ends, axis=1) / 2
            ax.errorbar(columns, middle, half, fmt="none", color=PALETTE[colour], capsize=6)
    if limits is not None:
        left, right = (np.repeat(columns, 2) + way * _SPREAD * 0.6 for way in (-1, 1))
        bounds = np.asarray(limits)[order].ravel()
        ax.hlines(bounds, left, right, color="black", lw=0.8, ls=":", label="no mean beyond")
    ax.set_xticks(columns, [f"{count:,}" for count in agents[order]])
    ax.set(xlabel="agents", ylabel="density held", xlim=(-0.5, len(agents) - 0.5))
    legend(ax)
    return ax
