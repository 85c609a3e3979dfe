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
    """Where each rover went and what it took. Tick 0 is the start."""

    _shown = ("terrain.shape", "ending", "moves", "seed")

    terrain: Terrain
    """As it was at the start."""
    paths: tuple[Integers, ...] = field(repr=False)
    """For each rover, its (row, column) at each tick until it stopped."""
    grabs: Integers = field(repr=False)
    """A row for each rock taken: tick, rover, row, column."""
    moves: int
    """The ticks that the mission took."""
    ending: Ending
    """No rock is left, none can be reached, those who could reach one fell, or time ran out."""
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
        """Draw the paths on the map."""
        from cellsteer import plots

        return plots.paths(self.terrain.kinds, self.paths, ax)
