"""The loop as the text prints it, faults included, beside the right values."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from matplotlib.axes import Axes

from cellsteer import plots
from cellsteer.base.checks import Floats
from cellsteer.planning.plans import plan
from cellsteer.planning.terrain import WAYS, Terrain
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import ALWAYS_RUNS, always_claim, bounded_claim, explained
from cellsteer.studies.drawing import COLOURS, GREY, RED, WIDTH, name_panel
from cellsteer.studies.intervals import mean_of, share_of
from cellsteer.studies.lab import Lab
from cellsteer.studies.rover.drawing import finish_map, value_rows
from cellsteer.studies.rover.grids import SIDE, with_rocks

REWARD = -0.04
SWEEPS = 20
_LARGER_SIDE = 33
_ABOUT_SEVENTEEN = (14, 20)


def printed_sweeps(
    terrain: Terrain, rng: np.random.Generator, *, beyond_edge: float = 0.0
) -> Iterator[Floats]:
    """Yield the values of open ground and rocks after each sweep, without end.

    NetLogo's `ask patches` visits them in a fresh random order, and each sees the newest values.
    """
    values = {place: float(rock) for place, rock in np.ndenumerate(terrain.rocks)}
    ground = np.argwhere(~terrain.rocks)
    while True:
        for row, column in rng.permutation(ground).tolist():
            around = [values.get((row + down, column + right), beyond_edge) for down, right in WAYS]
            values[row, column] = REWARD + max(around)
        yield np.reshape(list(values.values()), terrain.shape)


def section(lab: Lab) -> Section:
    small, large = with_rocks(SIDE, [(0, 0)]), with_rocks(_LARGER_SIDE, [(0, 0)])
    printed, right = _after_the_loop(small, lab), plan(small).values
    cut_short, exact = _after_the_loop(large, lab, beyond_edge=-math.inf), plan(large).values
    figure, axes = plots.figure(figsize=(WIDTH, 3.1), ncols=4, width_ratios=(1, 1.2, 1, 1.2))
    _draw_fault(axes[:2], small, printed, "As printed")
    _draw_fault(axes[2:], large, cut_short, f"{_LARGER_SIDE}x{_LARGER_SIDE}, edge repaired")
    grids = {
        "printed": printed,
        "right": right,
        "larger, repaired": cut_short,
        "larger, right": exact,
    }
    maps = [Terrain.random(SIDE, rocks=1, rng=lab.rng) for _ in range(lab.runs(ALWAYS_RUNS))]
    correct = [np.allclose(_after_the_loop(each, lab), plan(each).values) for each in maps]
    needed = np.array([sweeps_needed(each, lab.rng) for each in maps])
    fewest, most = _ABOUT_SEVENTEEN
    return Section(
        "Two faults in the printed loop",
        "The text's loop counts a neighbour beyond the edge as worth 0. Far from any rock that "
        "beats the real neighbours, so the edge draws the rover to it. The loop also stops after "
        f"{SWEEPS} sweeps, whatever the size of the map. Our planner has neither fault; the loop "
        "is run here in NetLogo's way, one patch at a time in a random order.",
        [
            Exhibit(
                "faults",
                "A false edge, and an early stop",
                "The only rock is at the top left, and red dots mark wrong values. "
                "In the first pair, the far corner gets "
                f"{printed[-1, -1]:.2f} where {right[-1, -1]:.2f} is right. In the second the "
                f"edge is repaired, and the far corner still gets {cut_short[-1, -1]:.2f} where "
                f"{exact[-1, -1]:.2f} is right.",
                value_rows(grids),
                figure,
            )
        ],
        [
            explained(
                always_claim(
                    "The loop gives the values of the Bellman equation",
                    "it does",
                    share_of(correct),
                    test="Every value is right, on random maps with one rock.",
                    note="The edge matters only where it is over 26 moves from any rock.",
                ),
                "The loop counts a neighbour beyond the edge as worth 0, which makes the edge a"
                " false goal.",
            ),
            explained(
                bounded_claim(
                    "The values take about 17 sweeps to fill the grid",
                    "17 or so",
                    mean_of(needed),
                    test=f"With one rock and the edge repaired, they take {fewest} to {most}.",
                    above=fewest,
                    below=most,
                    note=f"All at once, they would take {SIDE - 1} sweeps from the middle and "
                    f"{2 * (SIDE - 1)} from a corner. The text does not say where its rocks lie.",
                ),
                "A patch sees values set earlier in the same sweep, which speeds them up.",
            ),
            always_claim(
                f"{SWEEPS} sweeps are enough for the text's grid",
                "they are",
                share_of(needed <= SWEEPS),
                test=f"With one rock and the edge repaired, all is right by sweep {SWEEPS}.",
                note=f"The larger map shown takes {sweeps_needed(large, lab.rng)}.",
            ),
        ],
    )


def sweeps_needed(terrain: Terrain, rng: np.random.Generator) -> int:
    """Count the sweeps that the printed loop, with its edge repaired, takes to be right."""
    right = plan(terrain).values
    sweeps = enumerate(printed_sweeps(terrain, rng, beyond_edge=-math.inf), 1)
    return next(count for count, values in sweeps if np.allclose(values, right))


def _after_the_loop(terrain: Terrain, lab: Lab, beyond_edge: float = 0.0) -> Floats:
    sweeps = printed_sweeps(terrain, lab.rng, beyond_edge=beyond_edge)
    return next(islice(sweeps, SWEEPS - 1, None))


def _draw_fault(axes: Sequence[Axes], terrain: Terrain, values: Floats, title: str) -> None:
    left, chart = axes
    right = plan(terrain).values
    plots.value_map(terrain.kinds, values, ax=left, limits=(right.min(), right.max()))
    rows, columns = np.nonzero(~np.isclose(values, right))
    left.plot(columns, rows, "o", color=RED, markersize=70 / len(values))
    finish_map(left, title)
    moves = 2 * np.arange(len(values))
    chart.plot(moves, right.diagonal(), color=COLOURS[0], label="right")
    chart.plot(moves, values.diagonal(), "o", color=GREY, markersize=3, label="the loop")
    chart.set(xlabel="moves from the rock", ylabel="value")
    chart.legend(frameon=False, fontsize=9)
    name_panel(chart, "Along the diagonal")
