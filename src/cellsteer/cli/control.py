"""`cellsteer control`: which writes reach a target, if any do?"""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from typer import Option

import cellsteer as cs
from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.base.streams import resolve_seed
from cellsteer.cli import options, outputs
from cellsteer.cli.display import progress_bar, show_facts, show_table
from cellsteer.cli.recording import check_pattern_outputs
from cellsteer.cli.starts import Source, choose_start, opened_source, read_subject
from cellsteer.cli.worlds import WorldOptions, taking_world, world_facts, world_fields
from cellsteer.control.cell_files import holds_array, read_array
from cellsteer.control.exact.problem import FREE, Fewest, checked_target, solvable
from cellsteer.control.exact.solving import InterruptedWithPlan
from cellsteer.patterns.pattern import FORMATS as PATTERN_FORMATS

FORMATS = outputs.RESULT_FORMATS | {"npy"}

_PROBLEM = "Problem"
_SIDE = 16
_STEPS = 50
_SHOWN_WRITES = 20
_DRAWN = re.compile(r"[01?]+(/[01?]+)*")
_FILLED = {"empty": 0, "full": 1}

Value = TypeVar("Value")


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
        float, Option(help="When to give up; inf for never.", rich_help_panel=options.COMPUTING)
    ] = 60,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
) -> None:
    """Find the writes that take a start to a target, or prove that there are none.

    Each side has 16 cells by default. It needs the extra sat. --out takes png, svg, pdf,
    csv (the writes), npy (the history, or the predecessor) and json (a plan for steer --strategy).
    A predecessor may also be written as rle or cells.
    """
    paths = outputs.check_outputs(out, FORMATS | {*PATTERN_FORMATS} if predecessor else FORMATS)
    parsed, source = read_subject(rule, setting.start, setting.rules)
    solvable(parsed)
    check_pattern_outputs(paths, parsed)
    answer: cs.ControlAnswer | cs.Predecessor
    if predecessor:
        unused = {name: getattr(setting, name) for name in ("density", "actuators", "written")}
        _refuse_for_predecessor(unused | {"writes": writes, "fewest": fewest}, source, target)
    elif target is None:
        raise InputError("give a --target, such as --target empty")
    world, start, wanted = _read_problem(parsed, source, target, setting)

    drawn: dict[str, int] = {}
    try:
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
    except InterruptedWithPlan as stop:
        print("stopped: this is the best plan so far", file=sys.stderr)
        _present(stop.answer, world, drawn, paths, as_json)
        raise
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
    if target is None or target in _FILLED:
        world, start = _settled(rule, setting, {"the start": source}).world_of(rule, source)
        cells = start if target is None else np.full(world.shape, _FILLED[target])
        assert cells is not None
        return world, start, cells.astype(np.int8)
    array, is_drawn = _read_array(target, rule), _DRAWN.fullmatch(target)
    given = opened_source(target, rule, setting.rules) if array is None else array
    # Rows have no grid to insist on, so they give the shape only where there is no start.
    parts = {"the start": source, "--target": None if is_drawn and source is not None else given}
    setting = _settled(rule, setting, parts)
    world, start = setting.world_of(rule, source)
    if array is None:
        array = WorldOptions(shape=setting.shape).world_of(rule, given)[1]
    elif is_drawn and np.less_equal(array.shape, world.shape).all():
        array = _centred(array, world.shape)
    assert array is not None
    if array.shape != world.shape:
        raise InputError(
            f"--target {target} has shape {array.shape}, but the world's is {world.shape}; "
            "give a target of that shape, or change --shape"
        )
    return world, start, array.astype(np.int8)


def _settled(rule: cs.Rule, setting: WorldOptions, parts: dict[str, Source]) -> WorldOptions:
    """Fill in the shape and the boundary that the options leave to the start and the target."""
    given = {name: part for name, part in parts.items() if part is not None}
    boundaries = {
        name: part.surface.boundary
        for name, part in given.items()
        if isinstance(part, cs.Pattern) and any(part.shape)
    }
    setting = replace(setting, boundary=setting.boundary or _agreed("boundary", boundaries))
    if setting.shape is not None:
        return setting
    sides = {name: _sides(rule, part) for name, part in given.items()}
    shape = [
        _agreed("shape", {name: n for name, (own, _) in sides.items() if (n := own[axis])})
        or max((room[axis] for _, room in sides.values()), default=_SIDE)
        for axis in range(rule.dimensions)
    ]
    return replace(setting, shape="x".join(map(str, shape)))


def _sides(rule: cs.Rule, part: Source) -> tuple[Sequence[int | None], Sequence[int]]:
    """Return the sides of a part's own grid or canvas, None where open, and those of a start."""
    room = choose_start(
        rule, start=part, shape=None, density=None, replicas=None, default_side=_SIDE
    ).shape
    if not isinstance(part, cs.Pattern):
        return [None] * len(room) if isinstance(part, str) and part == "single" else room, room
    if part.canvas is None or any(part.shape):
        return part.shape, room
    height, width = part.canvas.height, part.canvas.width
    return (height, width) if rule.dimensions == 2 else (width if width > 1 else height,), room


def _agreed(option: str, values: dict[str, Value]) -> Value | None:
    if len({*values.values()}) > 1:
        what = "a side of" if option == "shape" else f"the {option}"
        both = " but ".join(f"{name} has {what} {value}" for name, value in values.items())
        raise InputError(f"{both}; make them agree, or choose with --{option}")
    return next(iter(values.values()), None)


def _centred(rows: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """Put dead cells around the rows, so that they lie where a pattern of their size would."""
    before = np.floor_divide(shape, 2) - np.floor_divide(rows.shape, 2)
    return np.pad(rows, np.column_stack([before, np.subtract(shape, rows.shape) - before]))


def _read_array(target: str, rule: cs.Rule) -> NDArray[Any] | None:
    """Read a target that is drawn, or an array. Only those can have free cells."""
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
        elif kind in PATTERN_FORMATS:
            cs.Pattern.from_cells(np.asarray(array), world.rule, boundary=world.boundary).save(path)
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
