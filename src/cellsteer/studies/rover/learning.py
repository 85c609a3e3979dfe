"""A rover that learns the values from its own moves."""

import numpy as np
import pandas as pd

from cellsteer import plots
from cellsteer.base.checks import Floats
from cellsteer.planning.plans import plan
from cellsteer.planning.rovers import QLearner
from cellsteer.planning.terrain import Terrain
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import bounded_claim
from cellsteer.studies.drawing import WIDTH, draw_curves
from cellsteer.studies.intervals import curve_of, fraction_of
from cellsteer.studies.lab import Lab
from cellsteer.studies.rover.drawing import finish_map, value_rows
from cellsteer.studies.rover.grids import EXAMPLE

_LEARNERS = 6
_MOVES = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, 24]) * 1000
_SHOWN = 4  # Of `_MOVES`.
_SLIPS = (0.0, 0.2)
_NEAR = 0.004  # A tenth of a move's cost.


def section(lab: Lab) -> Section:
    terrain = EXAMPLE
    right = {slip: plan(terrain, slip=slip).values for slip in _SLIPS}
    learned = {
        slip: np.array([_lesson(terrain, slip, lab.rng) for _ in range(lab.runs(_LEARNERS))])
        for slip in _SLIPS
    }
    errors = {
        slip: np.abs(learned[slip] - right[slip])[..., ~terrain.rocks].mean(axis=-1)
        for slip in _SLIPS
    }
    curves = [curve_of("Error", f"slip {slip:g}", _MOVES, errors[slip]) for slip in _SLIPS]

    figure, (*maps, chart) = plots.figure(figsize=(WIDTH, 3.7), ncols=3, width_ratios=(2, 2, 3.2))
    panels = {f"After {_MOVES[_SHOWN]:,} moves": learned[0][0, _SHOWN], "Planned": right[0]}
    for ax, (title, values) in zip(maps, panels.items(), strict=True):
        finish_map(plots.value_map(terrain.kinds, values, ax=ax, limits=(right[0].min(), 1)), title)
    draw_curves(chart, "Distance from the planner's values", curves, marker="o")
    chart.set(xlabel="moves of practice", ylabel="mean error", ylim=(0, None), xmargin=0)
    chart.xaxis.set_major_formatter("{x:,.0f}")
    chart.legend(frameon=False, fontsize=9)
    return Section(
        "Learning from experience",
        "The planner is given the map and the laws of motion. A Q-learner has neither: it tries "
        "moves, and corrects its estimates by what follows. It starts by hoping that a rock is "
        "one move away everywhere, and practises on walks from random patches of one map.",
        [
            Exhibit(
                "learning",
                "The learner approaches the planner",
                "One learner without slip, beside the planner's values on the same scale; darker "
                f"is worth more. The curves are means of {len(errors[0])} learners.",
                pd.concat([*curves, value_rows(panels)]),
                figure,
            )
        ],
        [
            bounded_claim(
                "A rover can find the values from its own history",
                "it could",
                fraction_of(errors[0][:, -1]),
                test=f"Without slip, the mean error after {_MOVES[-1]:,} moves is below {_NEAR}, "
                "a tenth of a move's cost.",
                below=_NEAR,
                note=f"It starts at {errors[0][:, 0].mean():.3f}. With slip {_SLIPS[-1]}, the same "
                f"practice leaves {fraction_of(errors[_SLIPS[-1]][:, -1])}.",
            )
        ],
    )


def _lesson(terrain: Terrain, slip: float, rng: np.random.Generator) -> list[Floats]:
    """Return one learner's values at each stage of its practice."""
    learner, stages = QLearner(), []
    for moves in np.diff(_MOVES, prepend=0):
        learner.practise(terrain, moves, slip=slip, rng=rng)
        stages.append(learner.values(terrain))
    return stages
