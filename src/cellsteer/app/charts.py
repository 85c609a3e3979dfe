"""Small live charts, which are cheap to update. Downloads are drawn by `plots` instead."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, Range1d
from bokeh.plotting import figure
from numpy.typing import ArrayLike

from cellsteer.base.checks import Floats, Integers
from cellsteer.plots import PALETTE
from cellsteer.plots.figures import INK

_MOST_POINTS = 400
_DASHES = ("solid", "dashed", "dotted")  # So that colour is never the only difference.


def _axes(across: str, up: str) -> Any:
    # A range that the browser works out comes back as a fixed one, once the page has been left.
    ranges: dict[str, Any] = {"x_range": Range1d(), "y_range": Range1d()}
    axes = figure(
        height=230, sizing_mode="stretch_width", tools="", toolbar_location=None, **ranges
    )
    axes.xaxis.axis_label, axes.yaxis.axis_label = across, up
    axes.axis.axis_label_text_font_style, axes.axis.minor_tick_line_color = "normal", None
    axes.axis.major_label_text_font_size = axes.axis.axis_label_text_font_size = "13px"
    axes.xgrid.visible, axes.outline_line_color = False, None
    return axes


def _fit(axes: Any, x: ArrayLike, y: ArrayLike) -> None:
    heights = np.asarray(y, float)[np.isfinite(y)]
    low, high = (heights.min(), heights.max()) if heights.size else (0.5, 0.5)
    margin = 0.05 * (high - low) or 0.1 * abs(high) or 0.1
    axes.x_range.update(start=0, end=float(np.max(x, initial=1)))
    axes.y_range.update(start=float(low - margin), end=float(high + margin))


def _thinned(length: int) -> Integers:
    """A lone point comes twice, so that a line with round ends shows it."""
    return np.linspace(0, length - 1, min(length + (length == 1), _MOST_POINTS), dtype=np.int64)


class Curves:
    """Named series against one axis."""

    def __init__(self, across: str, up: str, names: Sequence[str] = ("",)) -> None:
        axes, self._names = _axes(across, up), [f"y{at}" for at in range(len(names))]
        self._source = ColumnDataSource({name: [] for name in ("x", *self._names)})
        for at, name in enumerate(names):
            look = {"color": PALETTE[at], "line_dash": _DASHES[at], "line_width": 2.5}
            axes.line(
                "x",
                f"y{at}",
                source=self._source,
                line_cap="round",
                **look,
                **({"legend_label": name} if name else {}),
            )
        self._axes = axes
        if len(names) > 1:
            axes.legend.update(
                orientation="horizontal", border_line_color=None, padding=0, margin=4
            )
            axes.add_layout(axes.legend[0], "above")
        self.view = pn.pane.Bokeh(axes, sizing_mode="stretch_width")

    def show(self, x: ArrayLike, *series: ArrayLike) -> None:
        columns = np.broadcast_arrays(x, *series)
        kept = _thinned(len(columns[0]))
        _fit(self._axes, columns[0], np.array(columns[1:])[:, kept])
        self._source.data = dict(
            zip(("x", *self._names), (column[kept] for column in columns), strict=True)
        )


class Shares:
    """Each state's share against time, in the state's colour. Of two states, only the density."""

    def __init__(self) -> None:
        self._axes = axes = _axes("step", "density")
        self._source = ColumnDataSource({"x": [], "y": [], "colour": []})
        # A dark edge shows the curve of a state as pale as the page.
        for colour, width in (INK, 3), ("colour", 2):
            axes.multi_line(
                "x",
                "y",
                source=self._source,
                color=colour,
                line_width=width,
                line_join="round",
                line_cap="round",
            )
        self.view = pn.pane.Bokeh(axes, sizing_mode="stretch_width")

    def show(self, times: Sequence[int], shares: Sequence[Floats], colours: Sequence[str]) -> None:
        kept, first = _thinned(len(times)), int(len(colours) == 2)
        curves = np.array([shares[at] for at in kept], np.float32).T[first:]
        self._axes.yaxis.axis_label = "density" if first else "share of each state"
        _fit(self._axes, times[-1], curves)
        self._source.data = {
            "x": [np.array([times[at] for at in kept], float)] * len(curves),
            "y": list(curves),
            "colour": list(colours[first:]),
        }


class Bars:
    """Shares from 0 to 1, at 0, 1, 2 and so on."""

    def __init__(self, across: str, up: str, count: int) -> None:
        axes, self._places = _axes(across, up), np.arange(count)
        axes.x_range.update(start=-0.6, end=count - 0.4)
        axes.y_range.update(start=0, end=1.02)
        axes.xaxis.ticker = list(range(count))
        self._source = ColumnDataSource({"x": self._places, "top": np.zeros(count)})
        axes.vbar("x", 0.7, "top", source=self._source, color=PALETTE[0])
        self.view = pn.pane.Bokeh(axes, sizing_mode="stretch_width")

    def show(self, shares: ArrayLike) -> None:
        self._source.data = {"x": self._places, "top": np.asarray(shares)}
