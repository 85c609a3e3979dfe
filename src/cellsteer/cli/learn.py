"""`cellsteer learn`: which strategy do agents find for a target?"""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from rich.table import Column
from typer import Option

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.base.parameters import parameters_of
from cellsteer.cli import display, options, outputs
from cellsteer.cli.options import AGENTS
from cellsteer.cli.outputs import FIGURES, format_of
from cellsteer.cli.parameters import given_values
from cellsteer.cli.parsing import parse_numbers
from cellsteer.cli.strides import series_stride
from cellsteer.cli.worlds import (
    WorldOptions,
    strategy_facts,
    taking_world,
    world_facts,
    world_fields,
)
from cellsteer.control.steering import powers
from cellsteer.control.world import Replicas

_FORMATS = FIGURES | {"csv", "npy", "json"}
_NUMBERS_A_RECORD = 11  # P(0) to P(9), and the density.


@taking_world()
def learn(
    rule: options.RuleOrPattern,
    setting: WorldOptions,
    target_count: Annotated[
        str | None,
        Option(
            metavar="0..9",
            help="The count wanted of the nine cells in view: one number, or one for each agent.",
            rich_help_panel=AGENTS,
        ),
    ] = None,
    target_density: Annotated[
        str | None,
        Option(metavar="0..1", help="The same target, as a density.", rich_help_panel=AGENTS),
    ] = None,
    out: options.Out = None,
    every: options.Every = 1,
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    **given: Any,
) -> None:
    """Let agents learn a strategy for a target.

    Each side has 13 cells by default.
    --out takes json (the strategy), png, svg, pdf, csv (P(m) over time) and npy (last P(m)).
    """
    paths = outputs.check_outputs(out, _FORMATS)
    (world, cells), replicas = setting.read(rule, default_side=13), setting.replicas
    if bool(target_count) == bool(target_density):
        raise InputError("give one target: --target-count (0 to 9) or --target-density (0 to 1)")
    copies = len(Replicas.checked(world, replicas, cells))
    own = {name: parameter.default for name, parameter in OPTIONS.items()} | given_values(given)
    numbers = _NUMBERS_A_RECORD * copies * (1 if own["shared"] else own["agents"])
    stride = series_stride(set(map(format_of, paths)), own["epochs"], every, numbers_each=numbers)

    with display.progress_bar("Learning") as progress:
        lesson = cs.learn(
            world,
            target_count=parse_numbers("--target-count", target_count) if target_count else None,
            target_density=parse_numbers("--target-density", target_density)
            if target_density
            else None,
            **own,
            start=cells,
            every=stride,
            replicas=replicas,
            rng=seed,
            threads=threads,
            device=device,
            progress=progress,
        )
    for path in paths:
        _write(lesson, path)
    _show(lesson, setting, paths, as_json=as_json)


OPTIONS = {
    name: parameter
    for name, parameter in parameters_of(cs.learn).items()
    if name not in (*parameters_of(learn), "world", "prior", "rng", "progress")
}
"""The parameters of the library's `learn` that become options as they are."""


def _write(lesson: cs.Lesson, path: Path) -> None:
    match format_of(path):
        case "json":
            lesson.save(path)
        case "csv":
            outputs.write_csv(lesson.to_frame(), path)
        case "npy":
            outputs.write_npy(lesson.probabilities, path)
        case _:
            from cellsteer.cli import pictures

            pictures.write_lesson(lesson, path)


def _show(
    lesson: cs.Lesson, setting: WorldOptions, paths: Sequence[Path], *, as_json: bool
) -> None:
    world = lesson.world
    setup = {
        **outputs.attributes(lesson, "method", "epochs", "agents"),
        "sees": powers(lesson.strategy, dimensions=len(world.shape))[1],
        **outputs.attributes(lesson, "move", "rate", "shared", "undo", "acting", "seed"),
    }
    replicas = len(lesson.cells) if lesson.cells.ndim > len(world.shape) else None
    if as_json:
        learned = outputs.attributes(lesson, "targets", "probabilities", "visits")
        print(outputs.as_json("learn", world_fields(world, replicas) | setup | learned))
        return
    _show_strategy(lesson)
    targets = ", ".join(f"{target:g}" for target in dict.fromkeys(lesson.targets))
    aim = {"target": f"{targets} of 9 cells"}
    display.show_facts(world_facts(world, replicas) | strategy_facts(world) | aim | setup, paths)
    print("\nIf the strategy misses its target, see what any could hold:")
    print(f"  {_reach_line(lesson, setting)}")


def _reach_line(lesson: cs.Lesson, setting: WorldOptions) -> str:
    """Return the command that surveys the lesson's world, with as many agents."""
    world, targets = lesson.world, set(lesson.targets)
    words = ["cellsteer", "reach", str(world.rule), *setting.words(world)]
    words += ["--agents", str(lesson.agents)]
    if lesson.move != "jump":
        words += ["--move", lesson.move]
    if len(targets) == 1:
        words += ["--target-density", f"{targets.pop() / 9:.4g}"]
    return shlex.join(words)


def _show_strategy(lesson: cs.Lesson) -> None:
    """Show P(m) beside its visits: one that kept its first value says nothing of the world."""
    first = lesson.trace[:, 0] if lesson.cells.ndim > len(lesson.world.shape) else lesson.trace[0]
    rows = []
    for m in range(lesson.visits.shape[-1]):
        visits, last = lesson.visits[..., m], lesson.probabilities[..., m]
        unmoved = np.count_nonzero(last == first[..., m])
        share = "" if unmoved == last.size else f" in {unmoved:,} of {last.size:,}"
        note = f"not learned{share}" if unmoved else ""
        rows.append((str(m), display.describe_spread(last, ".3f"), f"{visits.sum():,}", note))
    display.show_table(("m", "P(m)", Column("visits", justify="right"), ""), rows)
