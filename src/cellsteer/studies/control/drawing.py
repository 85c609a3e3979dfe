"""The chapter's two kinds of figure. Each comes with the rows that it draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cellsteer import plots
from cellsteer.control import Lesson, Outcome
from cellsteer.studies.chapter import Exhibit
from cellsteer.studies.control.curves import STARTS, DensityCurve
from cellsteer.studies.drawing import (
    GREY,
    RED,
    WIDTH,
    draw_curves,
    keep_sharp,
    name_panel,
    shared_legend,
)
from cellsteer.studies.intervals import curve_of

_COLUMNS = 3
_POINTS = 100


@dataclass(frozen=True)
class CurvePanel:
    """Curves by label. The snapshot is of the first curve, from the initial density `shown`."""

    title: str
    curves: Mapping[str, DensityCurve]
    shown: float = 0.5
    published: float | None = None
    ceiling: float = 1.0


@dataclass(frozen=True)
class SteeringPanel:
    """Density over time by label, and labelled levels to compare it with."""

    title: str
    curves: Mapping[str, Outcome]
    levels: Mapping[str, float] = field(default_factory=dict)
    ceiling: float = 0.7


def curve_figure(number: int, caption: str, panels: Sequence[CurvePanel]) -> Exhibit:
    """Draw three panels with their snapshots below them, or nine with them alongside."""
    if len(panels) == _COLUMNS:
        figure, axes = plots.figure(figsize=(WIDTH, 6.2), nrows=2, ncols=_COLUMNS)
        pairs = axes.T
    else:
        figure, axes = plots.figure(figsize=(WIDTH, 6.6), nrows=_COLUMNS, ncols=2 * _COLUMNS)
        pairs = axes.reshape(-1, 2)
    rows = []
    for index, (panel, (curves, snapshot)) in enumerate(zip(panels, pairs, strict=True)):
        rows.append(_draw_curves(curves, panel))
        _draw_snapshot(snapshot, panel)
        if index % _COLUMNS == 0:
            curves.set_ylabel("final density")
        if index >= len(panels) - _COLUMNS:
            curves.set_xlabel("initial density")
    shared_legend(pairs[:, 0])
    return Exhibit(f"figure-{number}", f"Figure {number}", caption, pd.concat(rows), figure)


def learning_figure(
    number: int, caption: str, lessons: Mapping[str, Lesson], steering: Sequence[SteeringPanel]
) -> Exhibit:
    """Draw each lesson's probabilities, then what applying them does, three panels to a row."""
    height = -(-(len(lessons) + len(steering)) // _COLUMNS)
    figure, axes = plots.figure(figsize=(WIDTH, 3.6 * height), nrows=height, ncols=_COLUMNS)
    free = iter(axes.flat)
    rows = [_draw_lesson(next(free), title, lesson) for title, lesson in lessons.items()]
    rows += [_draw_steering(ax, panel) for ax, panel in zip(free, steering, strict=True)]
    return Exhibit(f"figure-{number}", f"Figure {number}", caption, pd.concat(rows), figure)


def _draw_curves(ax: Axes, panel: CurvePanel) -> pd.DataFrame:
    curves = [
        curve_of(panel.title, label, STARTS, curve.density) for label, curve in panel.curves.items()
    ]
    draw_curves(ax, panel.title, curves, marker="o")
    ax.axvline(panel.shown, color=GREY, linestyle=":", linewidth=1.2, label="start of the snapshot")
    if panel.published is not None:
        ax.axhline(panel.published, color=RED, linestyle="--", linewidth=1, label="the paper")
    ax.set(xlim=(0, 1), xticks=(0, 0.5, 1))
    ax.set_ylim(-0.04 * panel.ceiling, 1.04 * panel.ceiling)
    ax.locator_params(axis="y", nbins=5, steps=[1, 2.5, 5, 10])
    return pd.concat(curves)


def _draw_snapshot(ax: Axes, panel: CurvePanel) -> None:
    curve = next(iter(panel.curves.values()))
    plots.lattice(curve.examples[np.abs(STARTS - panel.shown).argmin()], ax=ax)
    ax.set(xticks=[], yticks=[])
    keep_sharp(ax)


def _draw_lesson(ax: Axes, title: str, lesson: Lesson) -> pd.DataFrame:
    # Common counts take tens of epochs to learn and rare ones thousands, so time is logarithmic.
    records = np.unique(np.geomspace(1, len(lesson.times), _POINTS).round().astype(int)) - 1
    times, trace = lesson.times[records], lesson.trace[:, records]
    ax.set_xscale("symlog", linthresh=times[1], linscale=0.5)
    plots.probabilities(times, trace, ax=ax)
    name_panel(ax, title)
    return pd.concat(curve_of(title, f"P({m})", times, trace[..., m]) for m in range(10))


def _draw_steering(ax: Axes, panel: SteeringPanel) -> pd.DataFrame:
    curves = [
        curve_of(panel.title, label, outcome.times, outcome.density)
        for label, outcome in panel.curves.items()
    ]
    draw_curves(ax, panel.title, curves, marker="")
    for label, level in panel.levels.items():
        ax.axhline(level, color=RED, linestyle="--", linewidth=1)
        ax.annotate(
            label,
            xy=(1, level),
            xycoords=("axes fraction", "data"),
            xytext=(4, 0),
            textcoords="offset points",
            verticalalignment="center",
            color=RED,
            fontsize=9,
        )
    ax.set(xlabel="step", ylabel="density", xmargin=0, ylim=(0, panel.ceiling))
    ax.locator_params(axis="x", nbins=4)
    ax.legend(frameon=False, fontsize=9)
    return pd.concat(curves)
