"""Bring a folder up to this release, so that no column holds two meanings and no number is lost.

The results of a run that would now come out otherwise move to columns such as `held_v1`. The run
is marked as outdated, and the sweep makes it again from its seed.
"""

import ast
import hashlib
import inspect
import re
import sys
import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Number
from types import CodeType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cellsteer.base.errors import InputError
from cellsteer.sweeps.changes import reason_to_repeat
from cellsteer.sweeps.experiments import Experiment
from cellsteer.sweeps.folders import Folder, Manifest
from cellsteer.sweeps.frames import as_frame
from cellsteer.sweeps.functions import beneath
from cellsteer.sweeps.grid import Parameters, result_name
from cellsteer.sweeps.rounding import alike
from cellsteer.sweeps.scheduling import Schedule
from cellsteer.sweeps.tables import (
    IDENTITY,
    OUTDATED,
    Tabulator,
    is_outdated,
    result_names,
    rows_in,
)
from cellsteer.sweeps.workers import Workers

_RUNS_SAMPLED = 8
_TRIES = 4  # So that a function that ignores its seed is not taken for one that has changed.


def upgrade(
    folder: Folder,
    stored: Manifest,
    wanted: Manifest,
    experiment: Experiment,
    workers: Workers,
    *,
    uses_cellsteer: bool,
) -> Manifest:
    """Set aside the results that are out of date, and return the manifest that then holds."""
    older, comparable = stored.revision < wanted.revision, stored.python == wanted.python
    reason: Callable[[Parameters], str | None] | None = None
    if older and not wanted.reaches:
        reason = partial(reason_to_repeat, stored.experiment, stored.revision)
    if (wanted.reaches or stored.controllers) and (not comparable or (older and uses_cellsteer)):
        if absent := stored.controllers.keys() - wanted.controllers.keys():
            raise InputError(
                f"{folder.path} is from another release or Python, so its runs of {min(absent)} "
                "must be checked; list that controller too, or choose another folder"
            )
        changed = _changed_result(folder, stored, experiment, workers)
        if changed and not (older and uses_cellsteer):
            raise InputError(
                f"{folder.path} holds a different sweep: {stored.experiment} no longer gives the "
                f"stored {changed}; restore what it uses, or choose another folder"
            )
        code = "function" if wanted.reaches else "controller"
        reason = (lambda _: f"the {code} gives another {changed}") if changed else reason
    if reason:
        folder.save(stored, always=True)  # In this format, which an earlier release refuses.
        folder.rewrite(partial(_set_aside, stored, reason))
    merged = replace(wanted, fixed=stored.fixed, vary=stored.vary)
    controllers = wanted.controllers | stored.controllers
    return (
        replace(merged, reaches=stored.reaches, controllers=controllers) if comparable else merged
    )


def _set_aside(
    manifest: Manifest, reason: Callable[[Parameters], str | None], part: pa.Table
) -> pa.Table | None:
    """Return a part with its outdated runs marked, or None if it needs no change."""
    grid = manifest.grid
    points, which = np.unique(rows_in(part, grid, manifest.seed) % grid.points, return_inverse=True)
    reasons = [reason(grid.parameters(point)) for point in points]
    marks = pa.array([why and OUTDATED + why for why in reasons], pa.string()).take(which)
    moving = pc.and_not(marks.is_valid(), is_outdated(part))
    if not pc.any(moving).as_py():
        return None
    kept, moved = part.filter(pc.invert(moving)), part.filter(moving)
    names = moved.column_names
    for name in result_names(names):
        if moved[name].null_count < len(moved):
            taken = {*names, *manifest.vary, *manifest.fixed}
            names[names.index(name)] = result_name(f"{name}_v{manifest.revision}", taken)
    moved = moved.rename_columns(names)
    moved = moved.set_column(names.index("error"), "error", marks.filter(moving.combine_chunks()))
    whole = pa.concat_tables([kept, moved], promote_options="default")
    last = ["error", "version", IDENTITY]
    return whole.select([name for name in whole.column_names if name not in last] + last)


def _changed_result(
    folder: Folder, manifest: Manifest, experiment: Experiment, workers: Workers
) -> str | None:
    """Make a few stored runs again, and name a result that steadily comes out otherwise."""
    grid, seed = manifest.grid, manifest.seed
    rows = folder.rows(manifest, folder.identities()[0])
    if not len(rows):
        return None
    rows = rows[np.argsort(rows % grid.points, kind="stable")]
    rows = np.unique(rows[np.linspace(0, len(rows) - 1, _RUNS_SAMPLED).astype(int)])
    sampled = pa.array(grid.identities(rows, seed))
    parts = [part.filter(pc.is_in(part[IDENTITY], sampled)) for part in folder.parts()]
    stored = as_frame(parts, grid, seed)

    def again() -> Any:
        ticks = Schedule.of_rows(experiment, grid, seed, rows).work(workers, len(rows))
        table = Tabulator(grid).table([ended for tick in ticks for ended in tick])
        return as_frame([table], grid, seed)

    first = again()
    if first.error.notna().any():
        raise InputError(
            f"{manifest.experiment} now fails at a run that {folder.path} holds "
            f"({first.error.dropna().iloc[0]}); mend it, or choose another folder"
        )
    changed = [n for n in result_names(list(first)) if not _same_column(first[n], stored.get(n))]
    for _ in range(_TRIES - 1):
        if changed:
            later = again()
            changed = [name for name in changed if _same_column(first[name], later.get(name))]
    return changed[0] if changed else None


def _same_column(first: Any, second: Any) -> bool:
    if second is None or not first.isna().equals(second.isna()):
        return False
    return all(map(alike, first.dropna(), second.dropna()))


def version_1_name(function: Callable[..., Any]) -> str:
    """Return the name under which a folder of version 1 knows a function."""
    inner = beneath(function)
    given = (function.args, function.keywords) if isinstance(function, partial) else ()
    enclosed = inspect.getclosurevars(inner).nonlocals if inspect.isfunction(inner) else {}
    constants = {name: v for name, v in enclosed.items() if isinstance(v, Number | str)}
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        content = re.sub(r" at 0x\w+", "", repr((_source(inner), given, constants)))
    return f"{inner.__name__} (code {hashlib.sha256(content.encode()).hexdigest()[:8]})"


def _source(function: Any) -> object:
    if function.__name__ != "<lambda>":
        with suppress(OSError, TypeError, SyntaxError):
            return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
    return _bytecode(getattr(function, "__code__", None))


def _bytecode(code: object) -> object:
    if isinstance(code, CodeType):
        return code.co_code, code.co_names, [*map(_bytecode, code.co_consts)]
    return sorted(map(repr, code)) if isinstance(code, frozenset) else code
