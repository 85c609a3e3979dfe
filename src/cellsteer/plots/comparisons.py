"""Draw what several controllers did to one world."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from cellsteer.base.checks import Floats
from cellsteer.plots.curves import density
from cellsteer.plots.figures import INK, axes_or_new, legend


def densities(curves: Mapping[str, Floats], target: float | None, ax: Axes | None = None) -> Axes:
    """Take (replicas, steps + 1) densities by name."""
    ax = axes_or_new(ax)
    if target is not None:
        ax.axhline(target, color=INK, linestyle="dashed", linewidth=1, label="target")
    for name, runs in curves.items():
        density(np.arange(runs.shape[1]), runs, ax, label=name)
    legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
    return ax
