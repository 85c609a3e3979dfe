"""Run a grid of experiments into a folder."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from cellsteer.base.checks import flag, whole_number
from cellsteer.base.files import PathLike
from cellsteer.base.limits import MAX_ROWS
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.engines.job import Job, Progress
from cellsteer.sweeps.batches import Batch, BatchResult
from cellsteer.sweeps.catalogue import as_experiment
from cellsteer.sweeps.changes import REVISION
from cellsteer.sweeps.cluster import on_cluster
from cellsteer.sweeps.controllers import (
    named_apart,
    parameters_for,
    with_controllers,
    with_usual_agents,
)
from cellsteer.sweeps.functions import fingerprint_of
from cellsteer.sweeps.grid import ParameterGrid
from cellsteer.sweeps.interrupts import deferring_interrupts
from cellsteer.sweeps.results import Sweep
from cellsteer.sweeps.rounding import aligned
from cellsteer.sweeps.rule_parameters import with_rules_read
from cellsteer.sweeps.scheduling import Schedule
from cellsteer.sweeps.workers import Workers, on_threads

if TYPE_CHECKING:
    from cellsteer.sweeps.folders import Digests, Folder, Manifest

_SECONDS_A_PART = (1.0, 60.0)  # Between these, a part holds a hundredth of the time so far.
_ROWS_A_PART = 2**14


def sweep(
    experiment: str | Callable[..., Any],
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    fixed: Mapping[str, Any] | None = None,
    repetitions: int = 1,
    out: PathLike,
    retry_failed: bool = False,
    scheduler: Any = None,
    rng: RngLike = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Run an experiment at every combination of some values, and store a row for each run.

    Runs that are stored already are not repeated, so the same call resumes a sweep, and more
    values or repetitions extend it. A folder is refused if the user's function or controller,
    or a value that it reaches, has changed. Stored runs that this release would give other results
    are made again, and keep the old ones in other columns.

    Parameters
    ----------
    experiment : str or callable
        "run", "learn", "steer", "score", "evolve", "rover", or a function that takes the
        parameters by name and returns a number or a dict of them. If it has a parameter `rng` or
        `seed`, that gets each run's seed.
    vary : dict of str to iterable, optional
        The values of each parameter that varies. Each combination is a *point*. Beside a `rule`,
        `noise` and the parameters of a named model are parameters like any other. A `controller`
        is a name, a controller, or a class or a function that makes one, whose parameters are then
        the sweep's too. Several may be a dict, which names them.
    fixed : dict, optional
        The value of each parameter that is the same in every run.
    repetitions : int, default 1
        The runs at each point, each with a seed of its own.
    out : str or os.PathLike
        The folder that holds the runs.
    retry_failed : bool, default False
        Whether stored runs that raised an exception are tried again.
    scheduler : str or distributed.Client, optional
        A Dask cluster, or its address. By default the runs share this process's threads.
    rng : int or numpy.random.Generator, optional
        The seed. By default the folder's, or else a fresh one, which the result records.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    Sweep
        The folder, which gives its table, a summary and a plot.

    Examples
    --------
    >>> import cellsteer as cs
    >>> vary, fixed = {"density": [0.2, 0.4]}, {"rule": "life", "shape": 16, "steps": 10}
    >>> cs.sweep("run", vary, fixed=fixed, repetitions=3, out="soups", rng=1).rows
    6
    >>> cs.sweep("run", vary, fixed=fixed, repetitions=4, out="soups").computed
    2
    >>> vary, fixed = {"p1": [0.5, 1.0]}, {"rule": "domany_kinzel"}
    >>> cs.sweep("run", vary, fixed=fixed, out="sites", rng=1).to_frame().mean_density.tolist()
    [0.0, 1.0]
    """
    from cellsteer.sweeps.folders import Folder, Manifest
    from cellsteer.sweeps.upgrading import upgrade

    chosen, job = as_experiment(experiment), Job.checked("periodic", threads, "cpu", progress)
    own: dict[str, Any] = {}
    if chosen.name == "steer":
        fixed, vary, own = named_apart(fixed, vary)
        fixed = with_usual_agents(fixed, vary)
    grid = ParameterGrid.checked(fixed, vary, whole_number("repetitions", repetitions, 1, MAX_ROWS))
    grid = grid if callable(experiment) else with_rules_read(grid)
    retry_failed, folder = flag("retry_failed", retry_failed), Folder(out)
    stored = folder.manifest()
    seed = resolve_seed(stored.seed if stored and rng is None else rng)
    stored = stored or Manifest(chosen.name, seed, {}, {})
    grid = aligned(grid, stored.fixed, stored.vary)
    taken = {*parameters_for(own, chosen, grid), *stored.controller_parameters}
    chosen = with_controllers(chosen, own, taken) if chosen.name == "steer" else chosen
    has_code = callable(experiment) or own or stored.controllers
    python = sys.implementation.cache_tag if has_code else None

    def now() -> tuple[Manifest, bool]:
        """Return the manifest of this call, with what the user's code reaches at this moment."""
        reached, uses_cellsteer = fingerprint_of(experiment)
        prints: dict[str, Digests] = {n: {**fingerprint_of(c).digests} for n, c in own.items()}
        settings = chosen.name, seed, grid.fixed, grid.vary, REVISION, python
        return Manifest(*settings, {**reached}, prints, sorted(taken)), uses_cellsteer

    wanted, uses_cellsteer = now()
    chosen.check(grid)
    _extended(folder, wanted, experiment)  # Refuse another sweep's folder before locking it.

    pool = on_threads(job.threads) if scheduler is None else on_cluster(scheduler, chosen)
    with pool as workers, folder.claimed():
        manifest = _extended(folder, wanted, experiment)
        manifest = upgrade(folder, manifest, wanted, chosen, workers, uses_cellsteer=uses_cellsteer)
        folder.save(manifest)
        succeeded, failed, outdated = folder.identities()
        done = np.sort(np.concatenate([succeeded, outdated, *([] if retry_failed else [failed])]))
        old = Schedule.of_rows(chosen, manifest.grid, seed, folder.rows(manifest, outdated))
        new = Schedule(chosen, grid, seed, done)
        revised, missing = old.count_missing(), new.count_missing()
        total, before = grid.rows + revised, grid.rows - missing
        try:
            if revised:
                _store(old, revised, workers, folder, job.watcher(before, total))
            _store(new, missing, workers, folder, job.watcher(before + revised, total))
        finally:
            folder.save(manifest.after_runs(wanted, now()[0]))
        succeeded, failed, _ = folder.identities()
    counts = len(succeeded) + len(failed), missing + revised, len(failed), revised
    return Sweep(folder.path, chosen.name, tuple(grid.vary), seed, *counts)


def _extended(folder: Folder, wanted: Manifest, experiment: str | Callable[..., Any]) -> Manifest:
    """Return the folder's manifest with the wanted values, if it is of the same sweep."""
    from cellsteer.sweeps.upgrading import version_1_name

    if (stored := folder.manifest()) is None:
        return wanted
    if callable(experiment) and not stored.python and stored.experiment != wanted.experiment:
        name = version_1_name(experiment)
        return replace(
            stored.extended(replace(wanted, experiment=name), folder.path),
            experiment=wanted.experiment,
        )
    return stored.extended(wanted, folder.path)


def _store(
    schedule: Schedule,
    missing: int,
    workers: Workers,
    folder: Folder,
    watch: Callable[[int], None] | None,
) -> None:
    """Write runs as they end, in parts that grow rarer as the sweep grows old."""
    from cellsteer.sweeps.tables import Tabulator

    tabulator, held = Tabulator(schedule.grid), list[tuple[Batch, BatchResult]]()

    def write() -> None:
        if held:  # A second Ctrl-C may make this a repeat, which loading drops.
            folder.add(tabulator.table(held))
            held.clear()

    began = written = time.monotonic()
    total = total_written = 0
    try:
        with deferring_interrupts() as check_interrupt:
            for ended in schedule.work(workers, missing):
                held += ended
                total += sum(len(batch.rows) for batch, _ in ended)
                now = time.monotonic()
                due = now - written > np.clip((now - began) / 100, *_SECONDS_A_PART)
                if held and (due or total - total_written >= _ROWS_A_PART):
                    write()
                    written, total_written = now, total
                if watch:
                    watch(total)
                check_interrupt()
    except KeyboardInterrupt:
        workers.stop()
        write()  # Before a wait that the user may cut short.
        workers.join()
        held += schedule.salvage()
        raise
    finally:
        write()
    if watch:
        watch(total)
