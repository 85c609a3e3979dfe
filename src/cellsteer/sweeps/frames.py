"""A folder's parts as one DataFrame: a row for each run, and each value of the type that it had."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cellsteer.sweeps.grid import ParameterGrid
from cellsteer.sweeps.tables import (
    IDENTITY,
    MIXED,
    OUTDATED,
    as_text,
    is_ambiguous,
    parameter_column,
    result_names,
    rows_in,
    values_in,
)

_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def as_frame(parts: Sequence[pa.Table], grid: ParameterGrid, seed: int) -> pd.DataFrame:
    """Return the runs, sorted by their parameters and repetition."""
    leading, trailing = [*grid.vary, *grid.fixed, "repetition", "seed"], ["error", "version"]
    if not parts:
        return pd.DataFrame(columns=leading + trailing)
    results = sorted({name for part in parts for name in result_names(part.column_names)})
    columns = {name: _joined(parts, name) for name in [*leading, *results, *trailing, IDENTITY]}
    if ambiguous := [name for name, values in grid.vary.items() if is_ambiguous(values)]:
        places = grid.places(np.concatenate([rows_in(part, grid, seed) for part in parts]))
        for name in ambiguous:
            columns[name] = parameter_column(grid.vary[name]).take(places[name]).to_pandas()
    table = _one_row_a_run(pd.DataFrame(columns, copy=False), results)
    for name in table.columns:
        if table[name].dtype in _NULLABLE.values() and not table[name].hasnans:
            table[name] = table[name].to_numpy()
    return table.sort_values([*grid.vary, "repetition"], ignore_index=True).drop(columns=IDENTITY)


def _one_row_a_run(table: pd.DataFrame, results: list[str]) -> pd.DataFrame:
    """Prefer success to failure, and that to an outdated row, whose results are carried over."""
    outdated = table["error"].str.startswith(OUTDATED, na=False).to_numpy(bool)
    order = np.argsort(table["error"].notna().to_numpy(int) + outdated, kind="stable")
    chosen = table.iloc[order].drop_duplicates(IDENTITY)
    for name in results:
        earlier = table.loc[outdated, [IDENTITY, name]].dropna().drop_duplicates(IDENTITY)
        if len(earlier):
            kept = earlier.set_index(IDENTITY)[name].reindex(chosen[IDENTITY])
            chosen = chosen.assign(**{name: kept.set_axis(chosen.index)})
    return chosen.copy(deep=False)


def _joined(parts: Sequence[pa.Table], name: str) -> "pd.Series[Any]":
    """Numbers that share no exact type stay Python's; numbers among text become text."""
    pieces = [
        part.select([name]) if name in part.column_names else pa.table({name: pa.nulls(len(part))})
        for part in parts
    ]
    if not any(piece.field(0).metadata == MIXED for piece in pieces):
        with suppress(pa.ArrowException):
            table = pa.concat_tables(pieces, promote_options="permissive")
            mapper = _NULLABLE.get if table[0].type in _NULLABLE else None
            column: pd.Series[Any] = table.to_pandas(types_mapper=mapper)[name]
            return column
    values = [value for piece in pieces for value in values_in(piece, name)]
    if all(isinstance(value, int | float | None) for value in values):
        return pd.Series(values, dtype=object)
    return pd.Series(as_text(values).to_pandas())
