"""Plan on a terrain, by the Bellman equation."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from cellsteer.base.checks import Floats, Mask, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STEPS, MAX_VALUE
from cellsteer.base.patches import Prices, with_rim
from cellsteer.displays import Displayed
from cellsteer.engines.job import Job, Progress
from cellsteer.planning.accuracy import checked_cap, is_converged
from cellsteer.planning.bellman import Solution, settle, sweep
from cellsteer.planning.terrain import Terrain, require_terrain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

WAY_NAMES = ("north", "east", "south", "west")


@dataclass(frozen=True, eq=False)
class Plan(Displayed):
    """What each patch is worth, and where to go from it."""

    _shown = (
        "terrain.shape",
        "reward",
        "discount",
        "slip",
        "sweeps",
        "converged",
        "error",
    )

    terrain: Terrain
    reward: float
    discount: float
    slip: float
    tolerance: float
    values: Floats = field(repr=False)
    """Of the map's shape. Walls are NaN."""
    policy: Mask = field(repr=False)
    """(height, width, 4): every best move, as N, E, S, W. Walls and terminals have none."""
    error: float
    """No value is further than this from the exact one, rounding apart."""
    sweeps: int
    """The work done, in passes over the patches."""
    stranded: Mask = field(repr=False)
    """The ground from which no rock or pit can be reached."""

    @property
    def converged(self) -> bool:
        """False only if `max_sweeps` or `sweeps` ran out."""
        return is_converged(self.error, self.tolerance, self.values)

    def to_frame(self) -> DataFrame:
        """Return a row for each patch: row, column, value, stranded, and a column for each move."""
        import pandas as pd

        rows, columns = np.indices(self.values.shape).reshape(2, -1)
        patches = {"row": rows, "column": columns, "value": self.values.ravel()}
        moves = dict(zip(WAY_NAMES, self.policy.reshape(-1, 4).T, strict=True))
        return pd.DataFrame({**patches, "stranded": self.stranded.ravel(), **moves})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the values, with an arrow for each best move."""
        from cellsteer import plots

        return plots.value_map(self.terrain.kinds, self.values, self.policy, ax)


def plan(
    terrain: Terrain,
    *,
    reward: float = -0.04,
    discount: float = 1.0,
    slip: float = 0.0,
    tolerance: float = 1e-8,
    max_sweeps: int | None = None,
    sweeps: int | None = None,
    progress: Progress | None = None,
) -> Plan:
    """Solve U(s) = reward + discount * max over moves of the expected U(s').

    Rocks and pits end a walk, and keep their own values. A move goes as meant with probability
    1 - `slip`, and to each side with half the rest; into a wall or off the map, it stays put.

    Values are found to within `tolerance`, unless `max_sweeps` is given and runs out. For teaching,
    `sweeps` instead makes exactly that many plain sweeps, all patches at once, from values of 0.
    """
    require_terrain(terrain)
    reward = real_number("reward", reward, -MAX_VALUE, MAX_VALUE)
    discount = real_number("discount", discount, 0, 1)
    slip, tolerance = real_number("slip", slip, 0, 1), real_number("tolerance", tolerance, 0)
    cap = checked_cap(max_sweeps)
    Job.checked("periodic", 1, "cpu", progress)
    if discount == 1 and reward >= 0:
        fault = "no finite answer" if reward else "no reason ever to arrive"
        raise InputError(
            f"reward={reward} with discount=1 has {fault}; "
            "use a negative reward or a discount below 1"
        )
    forever = -math.inf if discount == 1 else reward / (1 - discount)
    prices = Prices(reward, discount, terrain.rock_value, terrain.pit_value, forever)

    from cellsteer.planning import shortest_paths

    kinds = with_rim(terrain.kinds)
    values, policy, stranded = shortest_paths.solve(kinds, prices)
    solution = Solution(values, policy, error=0.0, sweeps=1)
    if sweeps is not None:
        sweeps = whole_number("sweeps", sweeps, 0, MAX_STEPS)
        solution = sweep(kinds, solution, prices, slip, sweeps, progress)
    elif slip:
        solution = settle(kinds, solution, stranded, prices, slip, tolerance, cap, progress)
    if progress:
        progress(1.0)
    return Plan(terrain, reward, discount, slip, tolerance, *solution, stranded)
