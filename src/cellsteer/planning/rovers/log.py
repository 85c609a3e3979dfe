"""The record of a mission."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from cellsteer.base.checks import Integers
from cellsteer.displays import Displayed
from cellsteer.planning.terrain import Terrain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

Ending: TypeAlias = Literal["collected", "unreachable", "fallen", "max_moves"]


@dataclass(frozen=True, eq=False)
class MissionLog(Displayed):
    """Where each rover went and what it took. `Mission.run` returns one. Tick 0 is the start.

    Attributes
    ----------
    terrain : Terrain
        The map as it was at the start.
    paths : tuple of numpy.ndarray of int, each of shape (ticks, 2)
        For each rover, its row and column at each tick until it stopped.
    grabs : numpy.ndarray of int, shape (rocks, 4)
        A row for each rock taken: tick, rover, row, column.
    moves : int
        The ticks that the mission took.
    ending : {"collected", "unreachable", "fallen", "max_moves"}
        In that order: no rock is left, or there was none; those left cannot be reached from any
        rover's start; every rover that could reach them fell; time ran out.
    seed : int
        As `rng`, it repeats the mission.

    Examples
    --------
    >>> import cellsteer as cs
    >>> log = cs.Mission(cs.Terrain.parse("S..R.R"), cs.Planner(), rng=1).run()
    >>> log.ending, log.rocks.tolist()
    ('collected', [0, 0, 1, 1, 2])
    """

    _shown = ("terrain.shape", "ending", "moves", "seed")

    terrain: Terrain
    paths: tuple[Integers, ...] = field(repr=False)
    grabs: Integers = field(repr=False)
    moves: int
    ending: Ending
    seed: int

    @property
    def rocks(self) -> Integers:
        """The rocks taken by each tick, from 0 to `moves`."""
        return np.bincount(self.grabs[:, 0], minlength=self.moves + 1).cumsum()

    def to_frame(self) -> DataFrame:
        """Return a row for each rover and tick: row, column, and the rocks it has taken so far."""
        import pandas as pd

        frames = []
        for rover, path in enumerate(self.paths):
            ticks = np.arange(len(path))
            rocks = np.searchsorted(self.grabs[self.grabs[:, 1] == rover, 0], ticks, "right")
            places = {"row": path[:, 0], "column": path[:, 1]}
            frames.append(pd.DataFrame({"rover": rover, "tick": ticks, **places, "rocks": rocks}))
        return pd.concat(frames, ignore_index=True)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the paths on the map.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        from cellsteer import plots

        return plots.paths(self.terrain.kinds, self.paths, ax)
