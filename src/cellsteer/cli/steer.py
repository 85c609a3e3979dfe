"""`cellsteer steer`: where does a strategy, or a controller, take a world?"""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from typer import Option

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.base.streams import resolve_seed
from cellsteer.cli import options
from cellsteer.cli.controllers import HELP, read_controllers, read_strategy
from cellsteer.cli.options import AGENTS, CONTROLLER, WORLD
from cellsteer.cli.outputs import attributes, check_outputs, format_of
from cellsteer.cli.parameters import given_values
from cellsteer.cli.recording import FORMATS, check_pattern_outputs, present, record
from cellsteer.cli.worlds import WorldOptions, strategy_facts, taking_world
from cellsteer.control.names import CONTROLLERS
from cellsteer.control.world import Replicas
from cellsteer.engines.job import Progress

_STEPS = 10_000
_READINGS = 200  # Of the density, from which a verdict tells its trend.


@taking_world()
def steer(
    rule: options.RuleOrPattern,
    setting: WorldOptions,
    strategy: Annotated[
        str | None,
        Option(
            metavar="FILE|P0,...,P9",
            help="A file from learn or reach, an exact plan, or the ten chances P(m).",
            rich_help_panel=AGENTS,
        ),
    ] = None,
    controller: Annotated[
        str | None,
        Option(metavar="NAME", help=f"In place of a strategy. {HELP}", rich_help_panel=CONTROLLER),
    ] = None,
    steps: Annotated[
        int | None,
        Option(
            help="How many times the lattice is updated.",
            show_default=f"{_STEPS}, or a plan's",
            rich_help_panel=WORLD,
        ),
    ] = None,
    out: options.Out = None,
    every: options.Every = 1,
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    **given: Any,
) -> None:
    """Let agents apply a strategy to a world, or follow a controller.

    Each side has 100 cells by default. An exact plan brings its own world, start and steps.
    --out takes png, svg, pdf, gif, csv (density by step), npy, rle, cells (last cells) and json.
    """
    paths = check_outputs(out, FORMATS)
    own = {name: given.pop(name, None) for name in CONTROLLERS.parameters()}
    guide, agents = _guide(strategy, controller, own), given_values(given)
    if isinstance(guide, cs.ControlAnswer):
        (world, cells), usual = setting.read_like(rule, guide.world, guide.start), guide.steps
    else:
        (world, cells), usual = setting.read(rule), _STEPS
    steps, replicas = usual if steps is None else steps, setting.replicas
    check_pattern_outputs(paths, world.rule)
    simulate: Callable[..., cs.Outcome] = partial(
        cs.steer,
        world,
        steps=steps,
        **agents,
        rng=resolve_seed(seed),
        threads=threads,
        device=device,
    )
    first, strategies = guide, None
    if isinstance(guide, cs.Strategy) and guide.replicas is not None:
        first, strategies = cs.Strategy(guide.probabilities[0], guide.shared), guide.replicas
    aimed = getattr(guide, "target_density", None) is not None

    def simulate_all(*, every: int, frames: bool, progress: Progress | None) -> cs.Outcome:
        if aimed and not frames and "csv" not in map(format_of, paths):
            every = min(every, steps // _READINGS | 1)  # Odd, so that blinking averages out.
        return simulate(
            guide, start=cells, replicas=replicas, every=every, frames=frames, progress=progress
        )

    recording = record(
        simulate_all,
        partial(
            simulate, first, start=None if cells is None else cells.reshape(-1, *world.shape)[0]
        ),
        paths,
        shape=world.shape,
        replicas=len(Replicas.checked(world, replicas, cells, strategies)),
        steps=steps,
        every=every,
        states=world.rule.states,
    )
    outcome = recording.result
    settings = attributes(outcome, "agents", "writes", "sees", "move")
    settings |= {name: value for name, value in agents.items() if name not in settings}
    if controller is not None:
        own = given_values(own)
        target = own.pop("target_pattern", None) or own.pop("target_density", None)
        aim = {"target": outcome.target_density if target is None else target}
        settings = {"controller": controller} | given_values(aim) | own | settings
    if outcome.verdict is not None:
        settings |= {"reached": bool(outcome.reached.all()), "verdict": outcome.verdict}
    remarks = strategy_facts(world) if isinstance(guide, cs.Strategy) else {}
    present(
        "steer",
        recording,
        paths,
        boundary=world.boundary,
        settings=settings,
        as_json=as_json,
        remarks=remarks,
    )


def _guide(
    strategy: str | None, controller: str | None, own: dict[str, Any]
) -> cs.Strategy | cs.Controller:
    if controller is not None and strategy is None:
        return read_controllers([controller], own)[0]
    if controller is not None or strategy is None:
        raise InputError("give either --strategy, or --controller with a target")
    if given_values(own):
        raise InputError(
            "a strategy takes no target, nor any other option of a controller; "
            "use --controller, or evolve one with reach --evolve"
        )
    return read_strategy(strategy)
