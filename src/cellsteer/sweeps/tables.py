"""Runs as Arrow tables: parameters, repetition and seed, results, and then error and version."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cellsteer.base.errors import InputError
from cellsteer.sweeps.batches import Batch, BatchResult
from cellsteer.sweeps.grid import (
    BOOKKEEPING,
    Numbers,
    ParameterGrid,
    canonical,
    result_name,
    seeds_of,
)

IDENTITY = "_identity"
OUTDATED = "outdated, until the sweep is repeated: "
"""How the error starts, for a run whose results have been set aside."""
MIXED = {b"encoding": b"json"}
"""Marks a column of numbers that no one type holds exactly."""


def is_outdated(part: pa.Table) -> pa.ChunkedArray:
    return pc.starts_with(part["error"], OUTDATED).fill_null(False)


def as_cell(value: Any) -> str:
    """Spell a value for a column of text."""
    return value if isinstance(value, str) else canonical(value)


def is_ambiguous(values: list[Any]) -> bool:
    """Whether two values would make the same cell, as 1 and "1" would."""
    texts = {value for value in values if isinstance(value, str)}
    return bool(texts) and any(canonical(v) in texts for v in values if not isinstance(v, str))


def cells_of(values: list[Any]) -> list[str]:
    """Spell a parameter's values, each in its own way."""
    return list(map(canonical if is_ambiguous(values) else as_cell, values))


def parameter_column(values: list[Any]) -> pa.Array:
    """Numbers stay numbers if one type holds all the values; anything else is text."""
    kinds = set(map(type, values))
    if kinds <= {int, float} or kinds == {bool}:
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(values)
    return pa.array(cells_of(values))


def result_names(columns: list[str]) -> list[str]:
    return columns[columns.index("seed") + 1 : columns.index("error")]


class Tabulator:
    """Turns the batch results of one grid into tables."""

    def __init__(self, grid: ParameterGrid) -> None:
        self._grid = grid
        self._fixed = {name: parameter_column([value]) for name, value in grid.fixed.items()}
        self._axes = {name: parameter_column(values) for name, values in grid.vary.items()}

    def table(self, ended: Sequence[tuple[Batch, BatchResult]]) -> pa.Table:
        rows = np.concatenate([batch.rows for batch, _ in ended])
        identities = np.concatenate([batch.identities for batch, _ in ended])
        places = self._grid.places(rows)
        results = [run for _, report in ended for run in report.results]
        columns = {name: axis.take(places[name]) for name, axis in self._axes.items()}
        columns |= {name: pa.repeat(value[0], len(rows)) for name, value in self._fixed.items()}
        columns |= {"repetition": rows // self._grid.points, "seed": seeds_of(identities)}
        notes = {}
        for name in sorted({name for run in results for name in run}):
            label = result_name(name, {*columns, *BOOKKEEPING, IDENTITY})
            columns[label], notes[label] = _result_column([run.get(name) for run in results])
        columns["error"] = pa.array([e for _, report in ended for e in report.errors], pa.string())
        columns["version"] = [report.version for _, report in ended for _ in report.errors]
        table = pa.table(columns | {IDENTITY: identities})
        fields = [field.with_metadata(notes.get(field.name) or {}) for field in table.schema]
        return pa.table(table.columns, schema=pa.schema(fields))


def _result_column(values: list[Any]) -> tuple[pa.Array, dict[bytes, bytes] | None]:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {bool} or bool not in kinds:  # Arrow would turn True into 1.0.
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.array(values), None
    if kinds <= {bool, int, float}:
        return as_text([None if value is None else json.dumps(value) for value in values]), MIXED
    return as_text(values), None


def as_text(values: list[Any]) -> pa.Array:
    cells = [None if value is None else as_cell(value).encode(errors="replace") for value in values]
    return pa.array(cells, pa.string())


def values_in(table: pa.Table, name: str) -> list[Any]:
    cells: list[Any] = table[name].to_pylist()
    mixed = table.field(name).metadata == MIXED
    return [cell and json.loads(cell) for cell in cells] if mixed else cells


def rows_in(table: pa.Table, grid: ParameterGrid, seed: int) -> Numbers:
    """Return the number of each stored run, in a grid that has all its values."""
    identities, rows = table[IDENTITY].to_numpy(), np.full(len(table), -1)
    readings = [_readings(table[name], values) for name, values in grid.vary.items()]
    for places in product(*readings):  # Where a cell can be read two ways, the identity decides.
        guess = table["repetition"].to_numpy()
        for place, values in zip(places, grid.vary.values(), strict=True):
            guess = guess * len(values) + place
        rows = np.where(grid.identities(guess, seed) == identities, guess, rows)
    if (rows < 0).any():
        raise InputError("a part holds runs of another sweep; take it out of the folder")
    return rows


def _readings(column: pa.ChunkedArray, values: list[Any]) -> Numbers:
    """Return the places in `values` that each cell may stand for: (readings, cells)."""
    places = defaultdict(list)
    for place, value in enumerate(values):
        for cell in {as_cell(value), canonical(value)}:
            places[cell].append(place)
    encoded = column.combine_chunks().dictionary_encode()
    options = [places.get(as_cell(cell), [0]) for cell in encoded.dictionary.to_pylist()]
    most = max(map(len, options), default=1)
    padded = np.array([(own * most)[:most] for own in options], np.int64).reshape(-1, most)
    readings: Numbers = padded[encoded.indices.to_numpy()].T
    return readings
