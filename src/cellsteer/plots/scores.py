"""Draw how well rules do a task: against the density of the start, and as they evolve."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from cellsteer.base.errors import InputError
from cellsteer.plots.curves import draw_in_band, label_axes
from cellsteer.plots.figures import FRAME, PALETTE, axes_or_new, legend, literal

_LONGEST_LABEL = 24  # A table in hexadecimal would otherwise squeeze the axes.


def accuracy(
    densities: ArrayLike,
    values: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    ax: Axes | None = None,
    labels: Sequence[str] | None = None,
    baseline: float | None = None,
) -> Axes:
    """Draw the share of starts that each rule solves, against the density of the start.

    Parameters
    ----------
    densities : array_like, shape (points,)
        The shares of cells other than 0 at which the rules were tested.
    values, low, high : array_like, shape (points,) or (rules, points)
        The share solved, and the ends of its interval.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    labels : sequence of str, optional
        A name for each rule, for a legend.
    baseline : float, optional
        The score of the best answer without computing, which is drawn as a level line.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.accuracy([0.4, 0.5], [0.9, 0.6], [0.85, 0.5], [0.95, 0.7], ax)
    """
    densities = np.asarray(densities)
    values, low, high = np.atleast_2d(values, low, high)
    if not values.shape == low.shape == high.shape == (len(values), *densities.shape):
        raise InputError(
            f"values, low and high have shapes {values.shape}, {low.shape} and {high.shape}; "
            f"give each a row for every rule, with one entry for each of {densities.size} densities"
        )
    if labels is not None and len(labels) != len(values):
        raise InputError(
            f"there are {len(labels)} labels; give one for each of {len(values)} rules"
        )
    ax = axes_or_new(ax)
    curves = zip(values, low, high, strict=True)
    lines = [draw_in_band(ax, densities, *rows, lw=1.4, marker="o", ms=2.5) for rows in curves]
    names = [literal(_shortened(label)) for label in (() if labels is None else labels)]
    lines = lines[: len(names)]
    if baseline is not None:
        lines.append(ax.axhline(baseline, color=FRAME, linewidth=1, linestyle="--", zorder=1))
        names.append(f"best answer without\ncomputing, over all starts: {baseline:.3f}")
    if names:
        legend(ax, lines, names, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set(xlabel="density at the start", ylabel="share of starts solved", ylim=(-0.03, 1.03))
    return ax


def fitness(
    history: ArrayLike,
    ax: Axes | None = None,
    *,
    score: float | None = None,
    baseline: float | None = None,
) -> Axes:
    """Draw the best fitness in each generation of a search: every run, and their median.

    Parameters
    ----------
    history : array_like, shape (generations,) or (runs, generations)
        The best fitness on the training starts.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    score : float, optional
        The best rule's score on test starts, which may be harder. It is drawn as a level line.
    baseline : float, optional
        The same for the best answer without computing.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.fitness([[0.5, 0.7, 0.9], [0.5, 0.6, 0.8]], ax, baseline=0.5)
    """
    history = np.atleast_2d(history)
    if history.ndim != 2:
        raise InputError(f"history has shape {history.shape}; give (runs, generations)")
    ax = axes_or_new(ax)
    key = {}
    if history.size:
        generations = np.arange(1, history.shape[1] + 1)
        middle, marker = np.median(history, axis=0), "o" if len(generations) == 1 else ""
        (median,) = ax.plot(generations, middle, color=PALETTE[0], lw=1.6, marker=marker, zorder=3)
        if len(history) > 1:
            faint = max(0.12, len(history) ** -0.4)
            runs = ax.plot(generations, history.T, color=FRAME, linewidth=0.7, alpha=faint)
            key = {f"each of {len(history):,} runs": runs[0], "median": median}
    levels = (("best rule", score, PALETTE[1]), ("without computing", baseline, FRAME))
    for name, level, colour in levels:
        if level is not None:
            line = ax.axhline(level, color=colour, linewidth=1, linestyle="--")
            key[f"{name}, on test starts: {level:.3f}"] = line
    if key:
        corner = (1, 0 if baseline is None else 0.06)  # Above a baseline at the foot.
        legend(ax, key.values(), key, loc="lower right", bbox_to_anchor=corner)
    label_axes(ax, "generation", "best fitness in training")
    return ax


def _shortened(label: str) -> str:
    if len(label) <= _LONGEST_LABEL:
        return label
    return f"{label[: _LONGEST_LABEL - 9]}\N{HORIZONTAL ELLIPSIS}{label[-8:]}"
