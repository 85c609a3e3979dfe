"""Rovers on the same maps: wandering, planning, seeking rich areas, and exploring."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cellsteer import plots
from cellsteer.planning.rovers import (
    Comparison,
    Explorer,
    Mission,
    Planner,
    RandomRover,
    RichPlanner,
    Rover,
    compare_rovers,
)
from cellsteer.planning.terrain import Terrain
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import ALWAYS_RUNS, always_claim, bounded_claim
from cellsteer.studies.drawing import WIDTH, name_panel
from cellsteer.studies.intervals import mean_of, share_of
from cellsteer.studies.lab import Lab
from cellsteer.studies.rover.drawing import finish_map
from cellsteer.studies.rover.grids import SIDE

Rovers = Mapping[str, Callable[[], Rover]]

_MAPS = 60
_RICH_MAPS = 150  # The difference is small beside that between maps.
_ROCKS = 10
_CLUSTERED, _CLUSTERS, _SCATTERED = 12, 2, 8
_BUDGET = 20  # Moves.
_CAMERAS = (1, 2, 4, 8)


def planning(lab: Lab) -> Section:
    rovers: Rovers = {"planner": Planner, "random rover": RandomRover}
    terrains = _scattered(lab)
    result = compare_rovers(rovers, terrains, rng=lab.rng)
    planned, wandered = result.moves
    alone = compare_rovers({"planner": Planner}, _scattered(lab, ALWAYS_RUNS), rng=lab.rng)
    return Section(
        "Planning against wandering",
        "The random rover goes straight on, left or right with equal chance. The planner climbs "
        "the values, breaks ties at random, and plans again after each grab. Both grab any rock "
        f"next to them. The text gives no number of rocks; we scatter {_ROCKS}.",
        [
            Exhibit(
                "planning",
                "Two rovers on the same maps",
                f"The first of {len(terrains)} maps, and the mean of them all in its 95% interval. "
                "A path runs from the ring to the dot.",
                *_show(lab, rovers, terrains[0], result),
            )
        ],
        [
            always_claim(
                "Climbing the values collects the rocks",
                "it does",
                share_of(alone.endings[0] == "collected"),
                test="The planner grabs every rock on every map.",
            ),
            bounded_claim(
                "Planning saves time over wandering",
                "it does",
                mean_of(wandered - planned),
                test="The planner needs fewer moves than the random rover to clear the same map.",
                above=0,
                of="moves saved",
                note=f"{planned.mean():,.0f} moves against {wandered.mean():,.0f}, on average.",
            ),
        ],
    )


def rich_areas(lab: Lab) -> Section:
    rovers: Rovers = {"planner": Planner, "rich-area planner": RichPlanner}
    terrains = [_clustered(lab.rng) for _ in range(lab.runs(_RICH_MAPS))]
    result = compare_rovers(rovers, terrains, rng=lab.rng)
    nearest, richest = result.rocks[..., : _BUDGET + 1][..., -1]
    extra_moves = mean_of(result.moves[1] - result.moves[0])
    shown = terrains[np.argmax(richest - nearest)]
    return Section(
        "Heading for rich areas",
        "The text wants a rover that prefers many rocks close together, but its values lead only "
        "to the nearest. Our rich-area planner heads for the rock that promises most rocks a "
        f"move. Each map has {_CLUSTERED} rocks in {_CLUSTERS} clusters, and up to {_SCATTERED} "
        "scattered ones.",
        [
            Exhibit(
                "rich-areas",
                "The nearest rock, or the richest area",
                f"The first {_BUDGET} moves on the map where richness paid best, and the mean of "
                f"all {len(terrains)} maps.",
                *_show(lab, rovers, shown, result, max_moves=_BUDGET),
            )
        ],
        [
            bounded_claim(
                "Knowing the rich areas gathers rocks sooner",
                "it would",
                mean_of(richest - nearest),
                test=f"After {_BUDGET} moves, it has more rocks than the planner on the same map.",
                above=0,
                of="rocks ahead",
                note=f"To clear a whole map, the moves that it needs beyond the planner's are "
                f"{extra_moves}.",
            )
        ],
    )


def exploring(lab: Lab) -> Section:
    explorers: Rovers = {f"camera {reach}": partial(Explorer, reach) for reach in _CAMERAS}
    terrains = _scattered(lab)
    result = compare_rovers(explorers, terrains, rng=lab.rng)
    wandered = compare_rovers({"random rover": RandomRover}, terrains, rng=lab.rng).moves[0]
    shortest, *_, longest = result.moves
    shown = dict(list(explorers.items())[::2])
    return Section(
        "Exploring with a camera",
        "The text's planner knows every rock from the start, though its rover has only a camera. "
        "Our explorer sees a few patches each way and remembers them. It goes to the nearest rock "
        "that it knows of, or else to the nearest patch that it has not seen. From the middle, a "
        f"range of {_CAMERAS[-1]} shows the whole map.",
        [
            Exhibit(
                "exploring",
                "The farther it sees, the less it drives",
                f"Two ranges on the first of {len(terrains)} maps, and the mean of each range.",
                *_show(lab, shown, terrains[0], result),
            )
        ],
        [
            bounded_claim(
                "Remembering where it has been saves time",
                "it would",
                mean_of(wandered - shortest),
                test=f"With a range of {_CAMERAS[0]}, the explorer clears a map in fewer moves "
                "than the random rover.",
                above=0,
                of="moves saved",
                note=f"It needs {shortest.mean():,.0f} moves on average, and {longest.mean():,.0f} "
                "if it sees the whole map.",
            )
        ],
    )


def _scattered(lab: Lab, maps: int = _MAPS) -> list[Terrain]:
    return [Terrain.random(SIDE, rocks=_ROCKS, rng=lab.rng) for _ in range(lab.runs(maps))]


def _clustered(rng: np.random.Generator) -> Terrain:
    groups = Terrain.random(SIDE, rocks=_CLUSTERED, clusters=_CLUSTERS, rng=rng)
    strays = Terrain.random(SIDE, rocks=_SCATTERED, rng=rng)
    return Terrain.from_arrays(rocks=groups.rocks | strays.rocks, starts=groups.starts)


def _show(
    lab: Lab, rovers: Rovers, terrain: Terrain, result: Comparison, **mission: Any
) -> tuple[pd.DataFrame, Figure]:
    """Draw each rover's path on one map, in its colour, beside the comparison's curves."""
    figure, (*maps, curves) = plots.figure(
        figsize=(WIDTH, 3.7), ncols=len(rovers) + 1, width_ratios=[2] * len(rovers) + [3.2]
    )
    tables = []
    for ax, (name, make) in zip(maps, rovers.items(), strict=True):
        log = Mission(terrain, make(), rng=lab.rng, **mission).run()
        log.plot(ax).lines[0].set_color(plots.PALETTE[result.names.index(name)])
        finish_map(ax, name.capitalize())
        ax.set_xlabel(f"{len(log.grabs)} rocks in {log.moves:,} moves")
        tables.append(log.to_frame().assign(panel="path", rover=name))
    name_panel(result.plot(curves), "All maps")
    for name, mean, low, high in zip(result.names, *result.harvest(), strict=True):
        curve = {"tick": range(len(mean)), "rocks": mean, "low": low, "high": high}
        tables.append(pd.DataFrame({"panel": "mean", "rover": name, **curve}))
    return pd.concat(tables), figure
