"""A run with its measurements: the density over time, and frames if they are wanted."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells, Floats, flag
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.displays import Displayed
from cellsteer.engines.job import Boundary, Device, Job, Progress
from cellsteer.rules import Rule, RuleLike, Schedule
from cellsteer.rules.schedules import last_rule
from cellsteer.simulation.runs import PatternLike, run_arguments, run_recorded

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Trajectory(Displayed):
    """What a run did, as `simulate` returns it.

    Attributes
    ----------
    rule : Rule or Schedule
    steps : int
    every : int
        The steps from one record to the next.
    seed : int
        Pass it as `rng=` to repeat the run.
    cells : uint8 array
        The cells after the last step.
    density : float array, shape (..., times)
        The share of cells other than 0 in each replica, at each of `times`.
    populations : int array, shape (..., times, states - 1)
        The cells in each state from 1 up. `shares` has them as fractions, with state 0.
    frames : uint8 array, shape (times, *cells.shape), or None
        The cells at each of `times`, if `frames=True` was given.

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.simulate("W90", [0, 0, 1, 0, 0], steps=2).to_frame()
       replica  step  density
    0        0     0      0.2
    1        0     1      0.4
    2        0     2      0.4
    """

    rule: Rule | Schedule
    steps: int
    every: int
    seed: int
    cells: Cells = field(repr=False)
    density: Floats = field(repr=False)
    frames: Cells | None = field(repr=False)
    populations: NDArray[np.int64] = field(repr=False)

    @property
    def times(self) -> NDArray[np.int64]:
        """The steps that were recorded."""
        return np.arange(0, self.steps + 1, self.every)[-self.density.shape[-1] :]

    @cached_property
    def shares(self) -> Floats:
        """The share of each state: the replica axes, then `times`, then the states."""
        empty = self._measured - self.populations.sum(axis=-1, keepdims=True)
        return np.concatenate([empty, self.populations], axis=-1) / self._measured

    @property
    def _measured(self) -> int:
        return math.prod(self.cells.shape[-self.rule.dimensions :])

    def to_frame(self) -> DataFrame:
        """Return a table of replica, step and density, and with more states share_0 and on."""
        table = tidy({"step": self.times}, "density", self.density)
        states = range(self.rule.states if self.rule.states > 2 else 0)
        return table.join(type(table)({f"share_{s}": self.shares[..., s].ravel() for s in states}))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the density against time, or with more than two states the share of each.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, those of a new figure.
        """
        from cellsteer import plots

        if self.rule.states > 2:
            return plots.shares(self.times, self.shares, ax, rule=last_rule(self.rule))
        return plots.density(self.times, self.density.reshape(-1, len(self.times)), ax)


def simulate(
    rule: RuleLike | Schedule | PatternLike,
    cells: ArrayLike | None = None,
    steps: int | None = None,
    *,
    every: int = 1,
    frames: bool = False,
    boundary: Boundary | None = None,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Trajectory:
    """Do as `run` does, and measure each state's share at step 0 and every `every` steps on.

    Parameters
    ----------
    rule : Rule, Schedule, str or Pattern
        A rule, rules in turn, or the text of either. A pattern brings its own cells and boundary,
        so give it only `steps`.
    cells : array of states, shape (..., size) or (..., height, width)
        A ring or a lattice, as the rule demands. Axes before those are replicas: independent
        copies. The array is never changed.
    steps : int
        How many times the whole lattice is updated.
    every : int, default 1
        The steps from one record to the next. The first is the start.
    frames : bool, default False
        Whether to keep the cells at those steps too.
    boundary : {"periodic", "dead"}, default "periodic"
        Whether each edge joins the opposite one, or every cell outside is 0 for ever.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    device : {"cpu", "cuda"}, default "cpu"
        Where to compute. It never changes a result.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    Trajectory

    Examples
    --------
    >>> import cellsteer as cs
    >>> cells = cs.random_cells((100, 100), replicas=4, rng=0)
    >>> result = cs.simulate("life", cells, steps=100, every=50)
    >>> print(result.times, result.density.mean(axis=0).round(1))
    [  0  50 100] [0.5 0.1 0.1]
    """
    rule, cells, steps, job = run_arguments(rule, cells, steps, boundary, threads, device, progress)
    seed = resolve_seed(rng)
    return trajectory_of(rule, cells, steps, seed, job, every, flag("frames", frames))


def trajectory_of(
    rule: Rule | Schedule,
    cells: Cells,
    steps: int,
    seed: int,
    job: Job,
    every: int,
    frames: bool = False,
    first: int = 0,
) -> Trajectory:
    """Record from step `first` on, which is a multiple of `every`."""
    final, record = run_recorded(
        rule, cells, steps, seed, job, first=first, every=every, density=True, frames=frames
    )
    density = record.density_of(final, rule.dimensions)
    counts = record.counts_of(final, rule.dimensions)
    kept = record.frames_of(final) if frames else None
    return Trajectory(rule, int(steps), record.every, seed, final, density, kept, counts)


def last_populations(result: Trajectory) -> NDArray[np.int64]:
    """Return the cells in each state from 1 up after the last step, which may have no record."""
    if result.steps % result.every:
        if result.rule.states == 2:
            lattice = tuple(range(-result.rule.dimensions, 0))
            return np.expand_dims(result.cells.sum(axis=lattice, dtype=np.int64), -1)
        result = trajectory_of(
            last_rule(result.rule), result.cells, 0, 0, Job(True, 1, None), every=1
        )
    return result.populations[..., -1, :]


def tidy(axes: Mapping[str, NDArray[Any]], name: str, values: NDArray[Any]) -> DataFrame:
    """Return a row for each of `values`, whose last axes are `axes`, after any replicas."""
    import pandas as pd

    replicas = np.arange(np.prod(values.shape[: values.ndim - len(axes)], dtype=int))
    grids = np.meshgrid(replicas, *axes.values(), indexing="ij")
    columns = dict(zip(("replica", *axes), map(np.ravel, grids), strict=True))
    return pd.DataFrame(columns | {name: values.flatten()}, copy=False)
