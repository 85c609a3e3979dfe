"""Draw a sweep's summary."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from cellsteer.plots.curves import draw_in_band
from cellsteer.plots.figures import PALETTE, axes_or_new, legend, literal
from cellsteer.rules.rule import shortened

_MOST_CURVES = 200
_MOST_TICKS = 12
_LONGEST_LABEL = 32
_LETTERS_ACROSS = 60  # Past these, the labels under an axis slant.


def sweep(
    summary: pd.DataFrame, varied: Sequence[str], result: str, ax: Axes | None = None
) -> Axes:
    """Draw the summary of a sweep: a mean in its interval, against a parameter.

    Parameters
    ----------
    summary : pandas.DataFrame
        As from `Sweep.summary`: the varied parameters, and last the mean, low and high.
    varied : sequence of str
        The parameters' names. The first goes across, and each combination of the rest is a curve.
    result : str
        The name of what was averaged, for the label.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import pandas as pd
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> summary = pd.DataFrame({"agents": [1, 2], "mean": [3, 5], "low": [2, 4], "high": [4, 6]})
    >>> ax = plots.sweep(summary, ["agents"], "population", ax)
    """
    ax = axes_or_new(ax)
    across, *others = varied or [""]
    x = summary[across] if varied else pd.Series("", summary.index)
    numeric = x.dtype.kind in "iuf" and x.nunique() > 1
    places = x.to_numpy() if numeric else _place_categories(x, ax)
    curves = list(summary.groupby(others).indices.values()) if others else [np.arange(len(x))]
    if len(curves) > _MOST_CURVES:
        ax.set_title(f"the first {_MOST_CURVES} of {len(curves):,} curves")
        curves = curves[:_MOST_CURVES]
    labels = [", ".join(_short(summary[name].iloc[rows[0]]) for name in others) for rows in curves]
    few = len(curves) <= len(PALETTE)
    colours: Any = PALETTE if few else colormaps["viridis"](np.linspace(0, 0.9, len(curves)))
    for number, rows in enumerate(curves):
        mean, low, high = summary.iloc[rows, -3:].to_numpy(float).T
        style = {"color": colours[number], "label": labels[number], "markersize": 4}
        if numeric:
            draw_in_band(ax, places[rows], mean, low, high, marker="o", linewidth=1.4, **style)
        else:
            dodge = 0.5 * ((number + 0.5) / len(curves) - 0.5)
            ax.errorbar(places[rows] + dodge, mean, [mean - low, high - mean], fmt="o", **style)
    if numeric and x.dtype.kind != "f":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    key = literal(", ".join(others))
    if not few:
        _colour_scale(ax, colours, labels, key)
    elif others:
        drawn = (ax.lines if numeric else ax.containers)[-len(curves) :]
        legend(ax, drawn, labels, title=key, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set(xlabel=literal(across), ylabel=f"{literal(result)} (mean and 95% interval)")
    return ax


def _place_categories(values: "pd.Series[Any]", ax: Axes) -> Any:
    codes, names = values.factorize()
    ticks = _some(len(names))
    labels = [_short(names[at]) for at in ticks]
    slant = len(labels) * max(map(len, labels)) > _LETTERS_ACROSS
    ax.set_xticks(ticks, labels, rotation=30 if slant else 0, ha="right" if slant else "center")
    ax.set_xlim(-0.6, len(names) - 0.4)
    return codes


def _colour_scale(ax: Axes, colours: Any, labels: Sequence[str], key: str) -> None:
    shades = ScalarMappable(Normalize(-0.5, len(labels) - 0.5), ListedColormap(colours))
    ticks = _some(len(labels))
    scale = ax.figure.colorbar(shades, ax=ax, label=key)
    scale.set_ticks(ticks, labels=[labels[at] for at in ticks])


def _some(count: int) -> range:
    """Return evenly spaced places, few enough to label."""
    return range(0, count, -(-count // _MOST_TICKS))


def _short(value: object) -> str:
    text = " ".join(str(shortened(value)).split())
    if len(text) > _LONGEST_LABEL:  # Most likely a strategy, which rounding shows more of.
        text = re.sub(r"\d\.\d{3,}", lambda number: f"{float(number[0]):.2f}", text)
        text = text.replace(", ", ",")
    return literal(text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…")
