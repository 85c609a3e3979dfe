"""What a sweep left in its folder: the table, its summary, and any one run again."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cellsteer.base.checks import whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.estimates import student_margin
from cellsteer.base.files import PathLike
from cellsteer.displays import Displayed
from cellsteer.engines.job import thread_count
from cellsteer.sweeps.catalogue import as_experiment
from cellsteer.sweeps.changes import reason_to_repeat
from cellsteer.sweeps.controllers import with_controllers
from cellsteer.sweeps.experiments import Call, require_known
from cellsteer.sweeps.grid import Parameters, plain, result_name
from cellsteer.sweeps.rule_parameters import main_result_of_run

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame, Index, Series

    from cellsteer.sweeps.folders import Manifest

_MAIN_RESULTS = ("held", "value", "moves", "final_density")
_SIZE = re.compile(r"\d{1,9}|\[\d{1,9}, \d{1,9}\]")


@dataclass(frozen=True)
class Sweep(Displayed):
    """A folder of runs. `sweep` returns one. Its table is read only when it is asked for.

    Attributes
    ----------
    folder : pathlib.Path
        Where the runs are stored.
    experiment : str
        The experiment's name.
    varied : tuple of str
        The names of the parameters that vary.
    seed : int
        The seed from which each run's own is derived.
    rows : int
        The runs in the folder.
    computed : int
        The runs that this call made.
    failed : int
        The runs in the folder that raised an exception.
    revised : int
        The runs made again, because this release gives them other results than the stored ones.

    Examples
    --------
    >>> import cellsteer as cs
    >>> def square(side):
    ...     return {"area": side**2}
    >>> swept = cs.sweep(square, {"side": [2, 3]}, repetitions=2, out="squares")
    >>> swept.summary("area")
       side  runs  mean  low  high
    0     2     2   4.0  4.0   4.0
    1     3     2   9.0  9.0   9.0
    """

    folder: Path
    experiment: str
    varied: tuple[str, ...]
    seed: int
    rows: int
    computed: int
    failed: int
    revised: int = 0

    def to_frame(self) -> DataFrame:
        """Return a row for each run, as `load_sweep` does."""
        return load_sweep(self.folder)

    def to_csv(self, path: PathLike) -> None:
        """Write the table. Text that a spreadsheet would take for a formula gets an apostrophe.

        Parameters
        ----------
        path : str or os.PathLike
            The file to write.
        """
        from cellsteer.sweeps.spreadsheets import write_csv

        write_csv(self.to_frame(), path)

    def summary(self, result: str | None = None) -> DataFrame:
        """Average a result over the runs at each point, or combination of varied values.

        Parameters
        ----------
        result : str, optional
            A numeric column of results. By default, the experiment's main one.

        Returns
        -------
        pandas.DataFrame
            A row for each point: its values, `runs`, `mean`, and the `low` and `high` ends of
            Student's 95% interval.
        """
        return self.summarise(result)[1]

    def plot(self, ax: Axes | None = None, result: str | None = None) -> Axes:
        """Draw a result against the first varied parameter, with a curve for each of the rest.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        result : str, optional
            A numeric column of results. By default, the experiment's main one.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        from cellsteer import plots

        result, summary = self.summarise(result)
        return plots.sweep(summary, self.varied, result, ax)

    def summarise(self, result: str | None) -> tuple[str, DataFrame]:
        """Do as `summary` does, and also say which result was averaged.

        Parameters
        ----------
        result : str or None
            A numeric column of results, or None for the experiment's main one.

        Returns
        -------
        name : str
            The result's name.
        summary : pandas.DataFrame
            What `summary` returns.
        """
        from cellsteer.sweeps.tables import result_names

        table = self.to_frame()
        results = table[
            [name for name in result_names([*table.columns]) if _is_numeric(table[name])]
        ]
        if results.columns.empty:
            raise InputError(f"no run in {self.folder} gave a number; see the table's column error")
        main: tuple[str, ...] = _MAIN_RESULTS
        if not result and self.experiment == "run":
            main = (main_result_of_run(_manifest(self.folder).grid), *main)
        result = result or next((name for name in main if name in results), results.columns[0])
        require_known([result], list(results.columns), "numeric result")
        points = [table[name] for name in self.varied] or [table.seed * 0]
        summary = results[result].astype(float).groupby(points).agg(["count", "mean", "std"])
        summary = summary.sort_index(key=_by_cells, kind="stable")
        margin = student_margin(summary.pop("std"), summary["count"])
        summary = summary.rename(columns={"count": "runs"})
        summary["low"], summary["high"] = summary["mean"] - margin, summary["mean"] + margin
        summary.columns = [result_name(name, self.varied) for name in summary.columns]
        return result, summary.reset_index(drop=not self.varied)


def _by_cells(values: Index[Any]) -> Index[Any]:
    """Sizes of lattices are stored as text, in which [11, 11] comes before [9, 9]."""
    if all(isinstance(value, str) and _SIZE.fullmatch(value) for value in values):
        return values.map(lambda size: np.prod(json.loads(size)))
    return values


def _is_numeric(column: Series[Any]) -> bool:
    if column.dtype != object:
        return column.dtype.kind in "biuf"
    kinds = set(map(type, column.dropna()))
    return bool(kinds) and kinds <= {bool, int, float}


def load_sweep(folder: PathLike) -> DataFrame:
    """Read the table of a sweep, finished or not.

    Parameters
    ----------
    folder : str or os.PathLike
        What was given to `sweep` as `out`.

    Returns
    -------
    pandas.DataFrame
        A row for each run, sorted by its parameters: those parameters, `repetition`, `seed`, the
        results, `error` and `version`.

    Examples
    --------
    >>> import cellsteer as cs
    >>> def square(side):
    ...     return {"area": side**2}
    >>> swept = cs.sweep(square, {"side": [2, 3]}, out="squares")
    >>> cs.load_sweep("squares").area.tolist()
    [4, 9]
    """
    from cellsteer.sweeps.folders import Folder
    from cellsteer.sweeps.frames import as_frame

    manifest = _manifest(folder)
    return as_frame(list(Folder(folder).parts()), manifest.grid, manifest.seed)


def replay(
    folder: PathLike,
    row: int | Series[Any] | Mapping[str, Any],
    function: Callable[..., Any] | None = None,
    *,
    controller: Any = None,
) -> Any:
    """Make one run of a sweep again, alone. A run that failed raises its exception.

    Parameters
    ----------
    folder : str or os.PathLike
        What was given to `sweep` as `out`.
    row : int, pandas.Series or dict
        A row of the folder's table, or its number.
    function : callable, optional
        The experiment, if it was a function of your own.
    controller : Controller or callable, optional
        The row's controller as it was given to `sweep`, if it was one of your own.

    Returns
    -------
    object
        The run's whole result, such as an `Outcome`, of which the table keeps only some numbers.

    Examples
    --------
    >>> import cellsteer as cs
    >>> def square(side):
    ...     return {"area": side**2}
    >>> swept = cs.sweep(square, {"side": [2, 3]}, out="squares")
    >>> cs.replay("squares", 1, square)
    {'area': 9}
    """
    manifest = _manifest(folder)
    if function is None and not manifest.experiment.isidentifier():
        raise InputError(
            f"{folder} holds a sweep of {manifest.experiment}; pass it to replay as function="
        )
    row = stored_row(folder, row) if isinstance(row, int | np.integer) else row
    if not hasattr(row, "keys") or "seed" not in row:
        raise InputError(f"row={row!r} has no seed; give a row of the table, or its number")
    call = Call(rng=int(row["seed"]), threads=thread_count(None), progress=None)
    experiment, given = as_experiment(function or manifest.experiment), _parameters(manifest, row)
    name = str(given.get("controller"))
    if name in manifest.controllers and controller is None:
        raise InputError(f"this run is of your controller {name}; give it as the controller")
    own = {name: controller} if name in manifest.controllers else {}
    return with_controllers(experiment, own, manifest.controller_parameters).perform(call, **given)


def _parameters(manifest: Manifest, row: Series[Any] | Mapping[str, Any]) -> Parameters:
    from cellsteer.sweeps.tables import as_cell, cells_of

    point = {}
    for name, values in manifest.vary.items():
        cells = dict(zip(cells_of(values), values, strict=True))
        cell = as_cell(plain(name, row.get(name)))
        require_known([cell], cells, f"value of {name} in this sweep")
        point[name] = cells[cell]
    return manifest.fixed | point


def change_since(folder: PathLike, row: Series[Any]) -> str | None:
    """Return why this release gives a stored row other results, if it does."""
    manifest = _manifest(folder)
    return reason_to_repeat(manifest.experiment, manifest.revision, _parameters(manifest, row))


def stored_row(folder: PathLike, number: int) -> Series[Any]:
    table = load_sweep(folder)
    if table.empty:
        raise InputError(f"{folder} holds no run yet; let the sweep go on first")
    return table.iloc[whole_number("row", number, 0, len(table) - 1)]


def remeasure(folder: PathLike, row: Series[Any], controller: Any = None) -> dict[str, Any]:
    """Replay a row of a built-in experiment, and return its columns of results."""
    result = replay(folder, row, controller=controller)
    return as_experiment(_manifest(folder).experiment).columns(result)


def _manifest(folder: PathLike) -> Manifest:
    from cellsteer.sweeps.folders import Folder

    if (manifest := Folder(folder).manifest()) is None:
        raise InputError(f"{folder} holds no sweep; name the folder that was given as out")
    return manifest
