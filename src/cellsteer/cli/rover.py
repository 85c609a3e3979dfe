"""`cellsteer rover`: send rovers after rocks, on one map or on many."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_REPLICAS
from cellsteer.base.streams import resolve_seed
from cellsteer.cli import display, options, outputs, rover_results
from cellsteer.cli.options import ROVER
from cellsteer.cli.parameters import given_values, maker, settings_of
from cellsteer.cli.parsing import parse_shape
from cellsteer.planning.rovers.mission import MAX_MOVES
from cellsteer.planning.rovers.names import ROVERS

_MAP = "A generated map"
_VALUES = "Values"


def _map_option(text: str, default: str) -> Any:
    return Option(help=text, show_default=default, rich_help_panel=_MAP)


def rover(
    file: Annotated[
        Path | None,
        Argument(
            metavar="MAP",
            readable=False,
            help="Rows of . ground, # wall, R rock, X pit and S start.",
            show_default="a generated one",
        ),
    ] = None,
    rover: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Repeat it to put several on the map, or with --maps to compare them.",
            show_default="planner; with --maps, all",
            rich_help_panel=ROVER,
        ),
    ] = None,
    maps: Annotated[
        int | None,
        Option(
            min=2,
            max=MAX_REPLICAS,
            help="Compare the rovers, each alone, on this many maps, or this many times on MAP.",
            rich_help_panel=ROVER,
        ),
    ] = None,
    slip: Annotated[
        float, Option(help="The chance that a move goes to one side.", rich_help_panel=ROVER)
    ] = 0.0,
    max_moves: Annotated[
        int, Option(help="Stop a mission after this many.", rich_help_panel=ROVER)
    ] = MAX_MOVES,
    shape: Annotated[str | None, _map_option("Rows by columns, such as 20x30.", "17")] = None,
    rocks: Annotated[int | None, _map_option("How many rocks.", "10")] = None,
    clusters: Annotated[int | None, _map_option("Gather them in this many groups.", "none")] = None,
    walls: Annotated[float | None, _map_option("The share of patches that are walls.", "0")] = None,
    maze: Annotated[bool, Option("--maze", help="Make a maze.", rich_help_panel=_MAP)] = False,
    pits: Annotated[int | None, _map_option("How many pits.", "0")] = None,
    starts: Annotated[int | None, _map_option("Rovers take them in rotation.", "1")] = None,
    reward: Annotated[float, Option(help="What each move earns.", rich_help_panel=_VALUES)] = -0.04,
    discount: Annotated[
        float, Option(help="How much the next patch's value counts.", rich_help_panel=_VALUES)
    ] = 1.0,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    **given: Any,
) -> None:
    """Send Mars rovers after rocks, or compare them over many maps.

    --reward and --discount set the value map and the learner's values.
    The planners take the shortest safe route whatever they are.
    --out takes png, svg, pdf, csv, json, and for one mission gif.
    """
    paths = outputs.check_outputs(out, outputs.RESULT_FORMATS | (set() if maps else {"gif"}))
    asked: dict[str, Any] = {
        "shape": None if shape is None else parse_shape(shape, 2),
        "rocks": rocks,
        "clusters": clusters,
        "walls": walls,
        "maze": maze or None,
        "pits": pits,
        "starts": starts,
    }
    landscape = given_values(asked)
    drawn = None if file is None else _read(file, landscape)
    given |= {"reward": reward, "discount": discount}
    settings = {"slip": slip, **settings_of(ROVERS, given), "max_moves": max_moves}
    names = [ROVERS.first_name(name) for name in rover or (ROVERS.names if maps else ["planner"])]
    # A bad value is refused even if no chosen rover takes it.
    others = (name for key in given_values(given) for name in ROVERS.owners(key))
    makers = {name: maker(ROVERS, name, given) for name in (*names, *others)}
    seed = resolve_seed(seed)

    if maps:
        with display.progress_bar("Comparing") as progress:
            comparison = cs.compare_rovers(
                {name: makers[name] for name in names},
                [drawn] * maps if drawn else None,
                maps=None if drawn else maps,
                slip=slip,
                max_moves=max_moves,
                rng=seed,
                progress=progress,
                **landscape,
            )
        source = {"map": str(drawn).splitlines()} if drawn else {"landscape": landscape}
        rover_results.report_comparison(comparison, source, settings, paths, as_json=as_json)
        return

    terrain = drawn or cs.Terrain.random(**landscape, rng=seed)
    team = [makers[name]() for name in names]
    mission = cs.Mission(terrain, team, slip=slip, max_moves=max_moves, rng=seed)
    with display.progress_bar("Planning") as progress:
        plan = cs.plan(terrain, reward=reward, discount=discount, slip=slip, progress=progress)
    rover_results.report_mission(_drive(mission), plan, names, settings, paths, as_json=as_json)


def _read(file: Path, landscape: dict[str, Any]) -> cs.Terrain:
    if landscape:
        raise InputError(
            f"--{next(iter(landscape))} is for a generated map, and {file} is already one; "
            "leave out the option or the file"
        )
    terrain = cs.Terrain.read(file)
    if not terrain.starts:
        raise InputError(f"{file} has no start; mark one with S")
    return terrain


def _drive(mission: cs.Mission) -> cs.MissionLog:
    total, taken = int(mission.terrain.rocks.sum()), 0
    with display.progress_bar("Driving") as progress:
        while not mission.done:
            taken += mission.tick()
            if progress:
                progress(taken / total)
    return mission.run()
