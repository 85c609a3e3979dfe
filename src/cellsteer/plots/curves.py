"""Draw series over time. Long ones are thinned in a way that keeps every peak."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Floats
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STATES
from cellsteer.plots.figures import FRAME, PALETTE, axes_or_new, legend, literal, whole_ticks
from cellsteer.plots.keys import StateKey
from cellsteer.rules import RuleLike

_BUCKETS = 1500  # About one for each column of pixels.
_PALE = 215  # The mean of red, green and blue past which a curve needs an outline.


def density(
    times: ArrayLike, density: ArrayLike, ax: Axes | None = None, label: str | None = None
) -> Axes:
    """Draw a density, such as the share of live cells, against time.

    Parameters
    ----------
    times : array_like, shape (T,)
        The steps at which it was recorded.
    density : array_like, shape (T,) or (replicas, T)
        Several replicas are drawn as their mean, in a band that holds them all.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    label : str, optional
        The curve's name, for a legend.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.density([0, 1, 2], [0.5, 0.27, 0.25], ax, label="Life")
    """
    times, series = _as_series(times, density, "density", ())
    ax = axes_or_new(ax)
    _draw_replicas(ax, times, series, label=None if label is None else literal(label))
    if label is not None:
        legend(ax)
    label_axes(ax, "step", "density")
    return ax


def shares(
    times: ArrayLike, shares: ArrayLike, ax: Axes | None = None, *, rule: RuleLike | None = None
) -> Axes:
    """Draw each state's share of the cells against time, in the colour that lattices give it.

    Parameters
    ----------
    times : array_like, shape (T,)
        The steps at which they were recorded.
    shares : array_like, shape (T, states) or (replicas, T, states)
        Several replicas are drawn as their mean, in a band that holds them all.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    rule : Rule or str, optional
        It names and colours the states. By default they are numbered.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.shares([0, 1], [[0.9, 0.1, 0], [0.8, 0.15, 0.05]], ax, rule="sirs")
    """
    key = StateKey.of(rule, min(max((2, *np.shape(shares)[-1:])), MAX_STATES))
    times, series = _as_series(times, shares, "shares", (len(key.names),))
    ax = axes_or_new(ax)
    for state, (colour, rgb) in enumerate(zip(key.colours, key.rgb, strict=True)):
        style: dict[str, Any] = {"color": colour, "label": literal(key.names[state])}
        if rgb.mean() > _PALE:
            style |= {"path_effects": [withStroke(linewidth=2.8, foreground=FRAME)], "band": FRAME}
        _draw_replicas(ax, times, series[..., state], **style)
    key.draw(ax)
    label_axes(ax, "step", "share of cells")
    return ax


def probabilities(times: ArrayLike, trace: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw a strategy as it is learned: ten curves P(m), for m from 0 to 9.

    P(m) is the chance that an agent writes 1 when it sees m live cells. `Lesson.plot` names the
    states of other worlds.

    Parameters
    ----------
    times : array_like, shape (T,)
        The epochs at which the strategy was recorded.
    trace : array_like, shape (T, 10) or (n, T, 10)
        The strategy at each. Several are drawn as their mean.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import numpy as np
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.probabilities([0, 100], [[0.5] * 10, np.linspace(1, 0, 10)], ax)
    """
    times, series = _as_series(times, trace, "trace", (len(PALETTE),))
    curves = series.mean(axis=0).T
    ax = axes_or_new(ax)
    # Curves pile up at 0 and 1 and hide each other, so the key says where each one ends.
    for m, (curve, colour) in enumerate(zip(curves, PALETTE, strict=True)):
        ax.plot(*_thinned(times, curve), color=colour, linewidth=1.5, label=f"P({m})")
    names = [f"P({m}) {curve[-1]:.2f}" for m, curve in enumerate(curves)]
    place = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "handlelength": 1}
    legend(ax, ax.lines[-len(curves) :], names, title="at the end", title_fontsize=9, **place)
    ax.set_ylim(-0.03, 1.03)
    label_axes(ax, "epoch", "probability of writing 1")
    return ax


def _draw_replicas(
    ax: Axes, times: NDArray[np.generic], series: Floats, band: str | None = None, **style: Any
) -> None:
    """Draw the mean of (replicas, times) values, in a band that holds them all."""
    marker = "o" if len(times) == 1 else ""
    (line,) = ax.plot(*_thinned(times, series.mean(axis=0)), linewidth=1.4, marker=marker, **style)
    if len(series) > 1:
        starts = _bucket_starts(len(times))
        low = np.append(np.minimum.reduceat(series.min(axis=0), starts), series[:, -1].min())
        high = np.append(np.maximum.reduceat(series.max(axis=0), starts), series[:, -1].max())
        edges = np.append(times[starts], times[-1])
        ax.fill_between(edges, low, high, color=band or line.get_color(), alpha=0.18, linewidth=0)


def _as_series(
    times: ArrayLike, values: ArrayLike, name: str, entry: tuple[int, ...]
) -> tuple[NDArray[np.generic], Floats]:
    """Return the times, and the values with all their leading axes merged into one."""
    times, values = np.asarray(times), np.asarray(values)
    shape = (times.size, *entry)
    if times.ndim != 1 or values.shape[-len(shape) :] != shape or values.size == 0:
        raise InputError(
            f"{name} has shape {values.shape} and times has shape {times.shape}; "
            f"give a list of times, and a {name} whose shape ends in {shape}"
        )
    return times, values.reshape(-1, *shape)


def _bucket_starts(length: int) -> NDArray[np.intp]:
    return np.arange(0, length, -(-length // _BUCKETS))


def _thinned(times: NDArray[np.generic], values: Floats) -> tuple[NDArray[np.generic], Floats]:
    """Keep both ends and each bucket's extremes, which cover the same pixels as all the points."""
    starts = _bucket_starts(len(values))
    kept = {0, len(values) - 1}
    for start, bucket in zip(starts, np.split(values, starts[1:]), strict=True):
        kept |= {start + bucket.argmin(), start + bucket.argmax()}
    order = sorted(kept)
    return times[order], values[order]


def draw_in_band(
    ax: Axes, x: ArrayLike, mean: ArrayLike, low: ArrayLike, high: ArrayLike, **style: Any
) -> Line2D:
    """Draw a curve over a band of its own colour, from `low` to `high`."""
    (line,) = ax.plot(x, mean, **style)
    ax.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    return line


def label_axes(ax: Axes, time: str, quantity: str) -> None:
    """Name the axes, and put the ticks of time at whole numbers."""
    ax.set(xlabel=time, ylabel=quantity, xmargin=0)
    if ax.get_xscale() == "linear":
        whole_ticks(ax.xaxis)
