"""Space-time diagrams and dot plots."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cellsteer import plots
from cellsteer.base.checks import Cells, Floats
from cellsteer.rules import RuleLike
from cellsteer.simulation.runs import history
from cellsteer.studies.drawing import COLOURS, GREY, keep_sharp, name_panel
from cellsteer.studies.evolution.scoring import SIZE
from cellsteer.studies.lab import Lab

SCORE_LABEL = "score on unbiased rings"
ONES = 78
_CANDIDATES = 24


def example_ring(lab: Lab, rules: Sequence[RuleLike]) -> Cells:
    """Return, of some rings with a slim majority of ones, one that all `rules` solve slowly."""
    ordered = np.tile(np.arange(SIZE) < ONES, (_CANDIDATES, 1)).astype(np.uint8)
    rings = lab.rng.permuted(ordered, axis=1)
    durations = []
    for rule in rules:
        ones = history(rule, rings, SIZE, threads=1).sum(axis=-1)
        # For either task, a solved ring is all ones in one of any two steps.
        solved = (ones[-2:] == SIZE).any(axis=0)
        durations.append(solved * np.count_nonzero(ones % SIZE, axis=0))
    return np.asarray(rings[np.min(durations, axis=0).argmax()])


def draw_diagram(ax: Axes, title: str, rule: RuleLike, ring: Cells) -> pd.DataFrame:
    rows = history(rule, ring, SIZE, threads=1)
    times = np.arange(len(rows))
    plots.space_time(times, rows, ax=ax)
    keep_sharp(ax)
    name_panel(ax, title)
    return pd.DataFrame({"panel": title, "step": times, "density": rows.mean(axis=1)})


def draw_strips(ax: Axes, title: str, groups: Mapping[str, Floats]) -> None:
    """Draw a dot for each run's score, in a column for each group, with a bar at the median."""
    for place, (scores, colour) in enumerate(zip(groups.values(), COLOURS, strict=False)):
        offsets = np.linspace(-0.25, 0.25, len(scores))
        ax.scatter(place + offsets, scores, s=14, color=colour, alpha=0.75, linewidths=0)
        ax.hlines(np.median(scores), place - 0.33, place + 0.33, color=GREY, linewidth=1.2)
    ax.set_xticks(range(len(groups)), list(groups))
    ax.set(ylabel=SCORE_LABEL, xlim=(-0.6, len(groups) - 0.4))
    name_panel(ax, title)
