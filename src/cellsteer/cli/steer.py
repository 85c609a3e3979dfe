"""`cellsteer steer`: where does a strategy, or a controller, take a world?"""

import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import cellsteer as cs
from cellsteer.base.checks import one_of
from cellsteer.base.errors import InputError
from cellsteer.base.streams import resolve_seed
from cellsteer.cli import options
from cellsteer.cli.options import AGENTS
from cellsteer.cli.outputs import check_outputs, format_of
from cellsteer.cli.parsing import parse_numbers
from cellsteer.cli.recording import FORMATS, check_pattern_outputs, present, record
from cellsteer.cli.starts import choose_boundary, choose_start, read_subject, read_target
from cellsteer.control.names import CONTROLLERS
from cellsteer.control.world import Replicas
from cellsteer.engines.job import Progress

_NUMBERS = re.compile(r"([-+\d.,\s\[\]e]|nan|inf)*", re.IGNORECASE)
_CONTROLLER = "Controller"
_READINGS = 200  # Of the density, from which a verdict tells its trend.

Writes = Annotated[
    int | None,
    Option(
        help="How many cells they write in a step, all together.",
        show_default="one each",
        rich_help_panel=AGENTS,
    ),
]


def steer(
    rule: options.RuleOrPattern,
    strategy: Annotated[
        str | None,
        Option(
            metavar="FILE|P0,...,P9",
            help="A file from learn or reach, or the ten chances of writing 1.",
            rich_help_panel=AGENTS,
        ),
    ] = None,
    controller: Annotated[
        str | None,
        Option(
            metavar="|".join(CONTROLLERS),
            help="In place of a strategy. lookahead sees 7x7 cells where it lands; "
            "a team sees the lattice and chooses its cells.",
            rich_help_panel=_CONTROLLER,
        ),
    ] = None,
    target_density: Annotated[
        float | None, Option(help="The density to hold.", rich_help_panel=_CONTROLLER)
    ] = None,
    target_pattern: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            readable=False,
            help="A stable picture to build: a pattern's file or code, a .npy array or a PNG.",
            rich_help_panel=_CONTROLLER,
        ),
    ] = None,
    at: Annotated[
        tuple[int, int] | None,
        Option(
            metavar="ROW COLUMN",
            help="Where the picture's top left corner goes.",
            show_default="centred",
            rich_help_panel=_CONTROLLER,
        ),
    ] = None,
    agents: Annotated[
        int | None,
        Option(
            help="How many agents write.",
            show_default="20, or one for each unshared strategy",
            rich_help_panel=AGENTS,
        ),
    ] = None,
    writes: Writes = None,
    move: options.Move = "jump",
    shape: options.Shape = None,
    density: options.Density = None,
    start: options.Start = None,
    boundary: options.OwnBoundary = None,
    steps: options.Steps = 10_000,
    replicas: options.Replicas = None,
    out: options.Out = None,
    every: options.Every = 1,
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Let agents apply a strategy to a world, or follow a controller.

    Each side has 100 cells by default.
    --out takes png, svg, pdf, gif, csv (density by step), npy, rle, cells (last cells) and json.
    """
    paths = check_outputs(out, FORMATS)
    parsed, source = read_subject(rule, start)
    check_pattern_outputs(paths, parsed)
    boundary = choose_boundary(boundary, source)
    targets = {"target_density": target_density, "target_pattern": target_pattern, "at": at}
    targets = {name: target for name, target in targets.items() if target is not None}
    chosen: cs.Strategy | cs.Controller
    if controller is not None and strategy is None:
        chosen = _make_controller(controller, targets, move)
    elif controller is not None or strategy is None:
        raise InputError("give either --strategy, or --controller with a target")
    elif targets:
        raise InputError(
            "a strategy takes no target; use --controller, or evolve one with reach --evolve"
        )
    else:
        chosen = _read_strategy(strategy)
    sides, density, cells = choose_start(
        parsed, start=source, shape=shape, density=density, replicas=replicas, default_side=100
    )
    world = cs.World(parsed, sides, density=density, boundary=boundary)
    simulate = partial(
        cs.steer,
        world,
        steps=steps,
        agents=agents,
        writes=writes,
        move=move,
        rng=resolve_seed(seed),
        threads=threads,
        device=device,
    )
    first, strategies = chosen, None
    if isinstance(chosen, cs.Strategy) and chosen.replicas is not None:
        first, strategies = cs.Strategy(chosen.probabilities[0], chosen.shared), chosen.replicas
    aimed = getattr(chosen, "target_density", None) is not None

    def simulate_all(*, every: int, frames: bool, progress: Progress | None) -> cs.Outcome:
        if aimed and not frames and "csv" not in map(format_of, paths):
            every = min(every, steps // _READINGS | 1)  # Odd, so that blinking averages out.
        return simulate(
            chosen, start=cells, replicas=replicas, every=every, frames=frames, progress=progress
        )

    recording = record(
        simulate_all,
        partial(simulate, first, start=None if cells is None else cells.reshape(-1, *sides)[0]),
        paths,
        shape=sides,
        replicas=len(Replicas.checked(world, replicas, cells, strategies)),
        steps=steps,
        every=every,
    )
    outcome = recording.result
    settings = {name: getattr(outcome, name) for name in ("agents", "writes", "sees", "move")}
    if controller is not None:
        target = target_density if target_pattern is None else str(target_pattern)
        settings = {"controller": controller, "target": target} | settings
    if outcome.verdict is not None:
        settings |= {"reached": bool(outcome.reached.all()), "verdict": outcome.verdict}
    present("steer", recording, paths, boundary=boundary, settings=settings, as_json=as_json)


def _read_strategy(text: str) -> cs.Strategy:
    if _NUMBERS.fullmatch(text):
        return cs.Strategy(parse_numbers("--strategy", text))
    return cs.load_strategy(text)


def _make_controller(name: str, targets: dict[str, Any], move: str) -> cs.Controller:
    make = CONTROLLERS[one_of("--controller", name, list(CONTROLLERS))]
    if make is not cs.Team:
        if set(targets) != {"target_density"}:
            raise InputError(f"{name} needs --target-density; only a team builds a pattern")
        return make(**targets)
    if set(targets) not in ({"target_density"}, {"target_pattern"}, {"target_pattern", "at"}):
        raise InputError("a team needs either --target-density, or --target-pattern and any --at")
    if move == "walk":
        raise InputError("a team chooses its cells, and does not walk; leave out --move")
    if path := targets.get("target_pattern"):
        targets = targets | {"target_pattern": read_target(path)}
    return make(**targets)
