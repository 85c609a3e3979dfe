"""The Bellman equation: how values spread, and what slip does to them."""

import numpy as np
import pandas as pd

from cellsteer import plots
from cellsteer.planning.plans import plan
from cellsteer.planning.terrain import Terrain
from cellsteer.plots.terrains import value_scale
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, Estimate, bounded_claim, explained, number_claim
from cellsteer.studies.drawing import WIDTH
from cellsteer.studies.intervals import mean_of
from cellsteer.studies.lab import Lab
from cellsteer.studies.rover.drawing import finish_map, value_rows
from cellsteer.studies.rover.grids import EXAMPLE, SIDE, with_rocks

_MAPS = 30
_SHOWN_SWEEPS = (1, 3, 6)
_RICH_ROCKS, _RICH_RADIUS = 6, 5

_TEXTBOOK_MAP = "...R\n.#.X\nS..."
_TEXTBOOK_SLIP = 0.2
_TEXTBOOK_VALUES = {
    (0, 0): "0.812",
    (0, 1): "0.868",
    (0, 2): "0.918",
    (1, 0): "0.762",
    (1, 2): "0.660",
    (2, 0): "0.705",
    (2, 1): "0.655",
    (2, 2): "0.611",
    (2, 3): "0.388",
}


def spreading(lab: Lab) -> Section:
    plans = {f"Sweep {count}": plan(EXAMPLE, sweeps=count) for count in _SHOWN_SWEEPS}
    plans["Settled"] = settled = plan(EXAMPLE)
    limits = min(result.values.min() for result in plans.values()), EXAMPLE.rock_value
    figure, axes = plots.figure(figsize=(WIDTH, 3.3), ncols=len(plans))
    for ax, (title, result) in zip(axes, plans.items(), strict=True):
        policy = result.policy if result is settled else None
        finish_map(plots.value_map(EXAMPLE.kinds, result.values, policy, ax, limits=limits), title)
    figure.colorbar(value_scale(limits), ax=axes, label="value", shrink=0.75, pad=0.01)
    return Section(
        "Values spread from the rocks",
        "A rock is worth 1 and a move costs 0.04. Each sweep sets each patch of ground to its best "
        "neighbour's value, less that cost. In the end a patch is worth 1 less 0.04 for each move "
        "to the nearest rock, and a rover only has to climb.",
        [
            Exhibit(
                "spreading",
                "Sweep by sweep",
                "All patches are updated at once, so news of a rock travels one patch a sweep. "
                "Diamonds are rocks, and arrowheads show every best move.",
                value_rows({title: result.values for title, result in plans.items()}),
                figure,
            )
        ],
        [_richness(lab)],
    )


def textbook(lab: Lab) -> Section:
    terrain = Terrain.parse(_TEXTBOOK_MAP)
    slips = (0, _TEXTBOOK_SLIP, 2 / 3)
    plans = {slip: plan(terrain, slip=slip) for slip in slips}
    figure, axes = plots.figure(figsize=(WIDTH, 3.1), ncols=len(slips))
    limits = 0, terrain.rock_value
    for ax, (slip, result) in zip(axes, plans.items(), strict=True):
        plots.value_map(terrain.kinds, result.values, result.policy, ax, limits=limits)
        finish_map(ax, f"Slip {slip:.2g}")
    figure.colorbar(value_scale(limits), ax=axes, label="value", shrink=0.75, pad=0.01)
    table = pd.concat(result.to_frame().assign(slip=slip) for slip, result in plans.items())
    values = plans[_TEXTBOOK_SLIP].values
    return Section(
        "When moves slip",
        "The text states the equation with chance in it, but solves it only without. Its reward "
        "and discount are also those of the 4x3 world in Russell and Norvig's Artificial "
        "Intelligence: A Modern Approach, where a move goes to each side one time in ten. Their "
        "table checks our solver.",
        [
            Exhibit(
                "textbook",
                "The 4x3 world",
                "The middle panel is the textbook's. Slip makes the pit, worth -1, dangerous to "
                "pass, so the best route from the bottom row goes the long way round the wall. "
                "Orange is the rock, purple the pit and grey the wall. Arrowheads show every best "
                "move, and the panels share one scale.",
                table,
                figure,
            )
        ],
        [
            number_claim(
                f"The value at row {row}, column {column}", text, _exactly(values[row, column])
            )
            for (row, column), text in _TEXTBOOK_VALUES.items()
        ],
    )


def _richness(lab: Lab) -> Claim:
    middle = SIDE // 2
    moves = np.abs(np.indices((SIDE, SIDE)) - middle).sum(axis=0)
    near = np.argwhere((moves > 0) & (moves <= _RICH_RADIUS))
    gains = []
    for _ in range(lab.runs(_MAPS)):
        places = lab.rng.choice(near, _RICH_ROCKS, replace=False)
        nearest = places[moves[*places.T].argmin()]
        rich, poor = plan(with_rocks(SIDE, places)), plan(with_rocks(SIDE, [nearest]))
        gains.append(rich.values[middle, middle] - poor.values[middle, middle])
    return explained(
        bounded_claim(
            "A patch is worth more for having many rocks near it",
            "it is",
            mean_of(gains),
            test=f"With {_RICH_ROCKS} rocks within {_RICH_RADIUS} moves, it is worth more than "
            "with the nearest of them alone.",
            above=0,
            note="A later section has a rover that does count them.",
        ),
        "The first rock ends a walk, so the others add nothing.",
    )


def _exactly(value: float) -> Estimate:
    return Estimate(value, value, value, runs=1)
