"""`cellsteer control`: which writes reach a target, if any do?"""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from typer import Option

import cellsteer as cs
from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.base.streams import resolve_seed
from cellsteer.cli import options, outputs
from cellsteer.cli.display import progress_bar, show_facts, show_table
from cellsteer.cli.starts import Source, read_subject
from cellsteer.cli.worlds import WorldOptions, taking_world, world_facts, world_fields
from cellsteer.control.cell_files import holds_array, read_array
from cellsteer.control.exact.problem import FREE, Fewest, checked_target, solvable

FORMATS = outputs.RESULT_FORMATS | {"npy"}

_PROBLEM = "Problem"
_SIDE = 16
_STEPS = 50
_SHOWN_WRITES = 20
_DRAWN = re.compile(r"[01?]+(/[01?]+)*")
_FILLED = {"empty": 0, "full": 1}


@taking_world(without=("shares", "counted", "replicas"))
def control(
    rule: options.RuleOrPattern,
    setting: WorldOptions,
    target: Annotated[
        str | None,
        Option(
            metavar="CELLS",
            help="empty, full, rows such as 01?/110 where ? is a free cell, a .npy array where -1 "
            "is, or anything that --start takes.",
            rich_help_panel=_PROBLEM,
        ),
    ] = None,
    steps: Annotated[
        int | None,
        Option(
            help="The step at which the target must hold; with --fewest steps, the latest.",
            show_default=f"{_STEPS}, or 1 for a predecessor",
            rich_help_panel=_PROBLEM,
        ),
    ] = None,
    writes: Annotated[
        int | None,
        Option(help="The most writes in one step.", show_default="any", rich_help_panel=_PROBLEM),
    ] = None,
    fewest: Annotated[
        Fewest | None, Option(help="What to minimise.", rich_help_panel=_PROBLEM)
    ] = None,
    predecessor: Annotated[
        bool,
        Option(
            "--predecessor",
            help="Find a start that becomes the target, or the pattern FILE, with no writes.",
            rich_help_panel=_PROBLEM,
        ),
    ] = False,
    seconds: Annotated[
        float, Option(help="When to give up.", rich_help_panel=options.COMPUTING)
    ] = 60,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
) -> None:
    """Find the writes that take a start to a target, or prove that there are none.

    Each side has 16 cells by default. It needs the extra sat. --out takes png, svg, pdf,
    csv (the writes), npy (the history, or the predecessor) and json (a plan for steer --strategy).
    """
    paths = outputs.check_outputs(out, FORMATS)
    parsed, source = read_subject(rule, setting.start, setting.rules)
    solvable(parsed)
    answer: cs.ControlAnswer | cs.Predecessor
    if predecessor:
        unused = {name: getattr(setting, name) for name in ("density", "actuators", "written")}
        _refuse_for_predecessor(unused | {"writes": writes, "fewest": fewest}, source, target)
    elif target is None:
        raise InputError("give a --target, such as --target empty")
    world, start, wanted = _read_problem(parsed, source, target, setting)

    drawn: dict[str, int] = {}
    with progress_bar("solving") as progress:
        if predecessor:
            cells = wanted if world.region is None else np.where(world.region, wanted, FREE)
            steps = 1 if steps is None else steps
            answer = cs.predecessor(
                parsed, cells, steps, world.boundary, seconds, progress=progress
            )
        else:
            if start is None:
                drawn["seed"] = resolve_seed(seed)
                start = cs.random_cells(world.shape, world.density, rng=drawn["seed"])
            steps = _STEPS if steps is None else steps
            answer = cs.solve_control(
                world, start, wanted, steps, writes, fewest, seconds, progress=progress
            )
    _present(answer, world, drawn, paths, as_json)


def _refuse_for_predecessor(unused: dict[str, Any], source: Source, target: str | None) -> None:
    for name, value in unused.items():
        if value is not None:
            raise InputError(f"a predecessor is a start, with no writes; leave out --{name}")
    if (source is None) == (target is None):
        raise InputError("give the cells to go back from once: as --target, or as a pattern FILE")


def _read_problem(
    rule: cs.Rule, source: Source, target: str | None, setting: WorldOptions
) -> tuple[cs.World, Cells | None, NDArray[Any]]:
    """Return the world, its start unless that is random, and the target: by default, the start."""
    wanted: NDArray[Any] | None = None if target is None else _with_own_shape(target, rule)
    if wanted is not None and source is None and setting.shape is None:
        setting = replace(setting, shape="x".join(map(str, wanted.shape)))
    world, start = setting.world_of(rule, source, _SIDE)
    if target is None:
        assert start is not None
        return world, start, start.astype(np.int8)
    if target in _FILLED:
        wanted = np.full(world.shape, _FILLED[target])
    elif wanted is None:
        wanted = WorldOptions(shape="x".join(map(str, world.shape))).world_of(rule, target)[1]
    assert wanted is not None
    if wanted.shape != world.shape:
        raise InputError(
            f"--target {target} has shape {wanted.shape}, but the world's is {world.shape}; "
            "give a target of that shape"
        )
    return world, start, wanted.astype(np.int8)


def _with_own_shape(target: str, rule: cs.Rule) -> NDArray[np.int8] | None:
    """Read a target that is drawn, or an array. Any other takes the world's shape."""
    if _DRAWN.fullmatch(target):
        values: Any = [["?01".index(cell) + FREE for cell in row] for row in target.split("/")]
    elif holds_array(target):
        values = read_array(target)
    else:
        return None
    cells = checked_target("--target", values)
    if rule.dimensions == 1 and cells.shape[:-1] == (1,):
        cells = cells[0]
    if cells.ndim != rule.dimensions:
        kind = "ring" if rule.dimensions == 1 else "lattice"
        raise InputError(f"--target {target} has shape {cells.shape}; give {rule.name} one {kind}")
    return cells


def _present(
    answer: cs.ControlAnswer | cs.Predecessor,
    world: cs.World,
    drawn: dict[str, int],
    paths: Sequence[Path],
    as_json: bool,
) -> None:
    if isinstance(answer, cs.ControlAnswer):
        document, array = outputs.as_json("control", answer.description() | drawn), answer.history
    else:
        fields = outputs.attributes(answer, "status", "verdict", "steps", "cells")
        document, array = outputs.as_json("predecessor", world_fields(world) | fields), answer.cells
    written, skipped = [], []
    for path in paths:
        kind = outputs.format_of(path)
        if array is None and kind != "json":
            skipped.append(path)
            continue
        written.append(path)
        if kind == "json":
            outputs.write_json(document, path)
        elif kind == "csv":
            outputs.write_csv(answer.to_frame(), path)
        elif kind == "npy":
            outputs.write_npy(np.asarray(array), path)
        else:
            from cellsteer import plots

            figure = outputs.chart(answer.plot, figsize=(8, 6))
            figure.suptitle(
                plots.literal(f"{world.rule.name}\n{answer.verdict}"), wrap=True, size=10
            )
            plots.save_figure(figure, path)
    for path in skipped:
        print(f"{path} was not written, since nothing was found", file=sys.stderr)
    if as_json:
        print(document)
        return
    facts = world_facts(world) | {"answer": answer.verdict}
    if isinstance(answer, cs.Predecessor):
        if answer.cells is not None:
            facts["cells"] = "/".join("".join(map(str, row)) for row in np.atleast_2d(answer.cells))
    elif len(table := answer.to_frame()) > _SHOWN_WRITES:
        facts["writes"] = "too many to show; --out plan.csv lists them"
    elif len(table):
        show_table(table.columns.tolist(), table.astype(str).to_numpy().tolist())
    show_facts(facts | drawn, written)
