"""A run with its measurements: the density over time, and frames if they are wanted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells, Floats, flag
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.displays import Displayed
from cellsteer.engines.job import Boundary, Device, Job, Progress
from cellsteer.rules import Rule, RuleLike
from cellsteer.simulation.runs import PatternLike, run_arguments, run_recorded

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Trajectory(Displayed):
    """What a run did."""

    rule: Rule
    steps: int
    every: int
    seed: int
    """Pass it as `rng=` to repeat the run."""
    cells: Cells = field(repr=False)
    """The cells after the last step."""
    density: Floats = field(repr=False)
    """The share of live cells: the replica axes, then one entry for each of `times`."""
    frames: Cells | None = field(repr=False)
    """The cells at each of `times`, along the first axis, if `frames=True` was given."""

    @property
    def times(self) -> NDArray[np.int64]:
        """The steps that were recorded."""
        return np.arange(0, self.steps + 1, self.every)

    def to_frame(self) -> DataFrame:
        """Return a table with the columns replica, step and density."""
        return tidy({"step": self.times}, "density", self.density)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the density against time."""
        from cellsteer import plots

        return plots.density(self.times, self.density.reshape(-1, len(self.times)), ax)


def simulate(
    rule: RuleLike | PatternLike,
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
    """Do as `run` does, and measure the density at step 0 and every `every` steps after it.

    The cells at those steps are kept only if `frames` is true.
    """
    rule, cells, steps, job = run_arguments(rule, cells, steps, boundary, threads, device, progress)
    seed = resolve_seed(rng)
    return trajectory_of(rule, cells, steps, seed, job, every, flag("frames", frames))


def trajectory_of(
    rule: Rule, cells: Cells, steps: int, seed: int, job: Job, every: int, frames: bool = False
) -> Trajectory:
    final, record = run_recorded(
        rule, cells, steps, seed, job, every=every, density=True, frames=frames
    )
    density = record.density_of(final, rule.dimensions)
    kept = record.frames_of(final) if frames else None
    return Trajectory(rule, int(steps), record.every, seed, final, density, kept)


def tidy(axes: Mapping[str, NDArray[Any]], name: str, values: NDArray[Any]) -> DataFrame:
    """Return a row for each of `values`, whose last axes are `axes`, after any replicas."""
    import pandas as pd

    replicas = np.arange(np.prod(values.shape[: values.ndim - len(axes)], dtype=int))
    grids = np.meshgrid(replicas, *axes.values(), indexing="ij")
    columns = dict(zip(("replica", *axes), map(np.ravel, grids), strict=True))
    return pd.DataFrame(columns | {name: values.flatten()}, copy=False)
