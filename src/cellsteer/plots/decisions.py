"""Draw the solution of a Markov decision process."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from cellsteer.plots.curves import label_axes
from cellsteer.plots.figures import PALETTE, axes_or_new, legend

_CROWD = 2000  # More states than this are drawn as small dots, in an image.


def state_values(values: ArrayLike, policy: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw the value of each state of a decision process, in the colour of its action.

    Parameters
    ----------
    values : array_like, shape (states,)
        The values. Those that are not finite are left out.
    policy : array_like of int, shape (states,)
        The action in each state.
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
    >>> ax = plots.state_values([9.5, 7.0, 4.5], [0, 0, 1], ax)
    """
    values, policy, ax = np.asarray(values), np.asarray(policy), axes_or_new(ax)
    actions, crowded = np.unique(policy), len(values) > _CROWD
    size = 1 if crowded else 5
    for action in actions:
        states = np.flatnonzero(policy == action)
        ax.plot(states, values[states], "o", ms=size, rasterized=crowded, label=f"action {action}")
    if len(actions) <= len(PALETTE):  # Beyond that the colours repeat.
        legend(ax, markerscale=5 / size, loc=(1.01, 0))
    label_axes(ax, "state", "value")
    ax.margins(x=0.02)
    return ax
