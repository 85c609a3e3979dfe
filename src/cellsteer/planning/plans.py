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
    """What each patch is worth, and where to go from it. `plan` returns one.

    Attributes
    ----------
    terrain : Terrain
        The map.
    reward, discount, slip, tolerance : float
        As they were given to `plan`.
    values : numpy.ndarray of float, shape (height, width)
        The expected sum of discounted rewards on the best walk from each patch. Walls are NaN.
    policy : numpy.ndarray of bool, shape (height, width, 4)
        Every best move, as north, east, south and west. Walls, rocks and pits have none. With
        slip, moves within `tolerance` of the best count as best.
    error : float
        No value is further than this from the exact one, rounding apart.
    sweeps : int
        The work done, in passes over the patches.
    stranded : numpy.ndarray of bool, shape (height, width)
        The ground from which no rock or pit can be reached. It is worth
        `reward / (1 - discount)`, or -inf at discount 1.

    Examples
    --------
    >>> import cellsteer as cs
    >>> plan = cs.plan(cs.Terrain.parse("S.R"), reward=-0.25)
    >>> plan.values.tolist()
    [[0.5, 0.75, 1.0]]
    >>> plan.policy[0, 0].tolist()  # East.
    [False, True, False, False]
    """

    _shown = ("terrain.shape", "reward", "discount", "slip", "sweeps", "converged", "error")

    terrain: Terrain
    reward: float
    discount: float
    slip: float
    tolerance: float
    values: Floats = field(repr=False)
    policy: Mask = field(repr=False)
    error: float
    sweeps: int
    stranded: Mask = field(repr=False)

    @property
    def converged(self) -> bool:
        """Whether `error` is within `tolerance`, or within the last digits of the values.

        It is False only if `max_sweeps` or `sweeps` ran out.
        """
        return is_converged(self.error, self.tolerance, self.values)

    def to_frame(self) -> DataFrame:
        """Return a row for each patch: row, column, value, stranded, and a column for each move."""
        import pandas as pd

        rows, columns = np.indices(self.values.shape).reshape(2, -1)
        patches = {"row": rows, "column": columns, "value": self.values.ravel()}
        moves = dict(zip(WAY_NAMES, self.policy.reshape(-1, 4).T, strict=True))
        return pd.DataFrame({**patches, "stranded": self.stranded.ravel(), **moves})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the values, with an arrow for each best move.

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
    r"""Find what each patch of a terrain is worth, and the best moves from it.

    The values solve the Bellman equation, U(s) = reward + discount * max over moves of the
    expected U(s'), where a move leads from the patch s to s'. Rocks and pits end a walk, and keep
    their own values. A move into a wall or off the map stays put.

    Parameters
    ----------
    terrain : Terrain
        The map.
    reward : float, default -0.04
        What each move earns. A negative reward is a cost.
    discount : float, default 1
        From 0 to 1: the factor by which each move's delay shrinks a reward. A discount of 1
        needs a negative reward.
    slip : float, default 0
        The chance that a move goes to one side instead, left or right alike.
    tolerance : float, default 1e-8
        How far a value may be from the exact one.
    max_sweeps : int, optional
        Stop after this many sweeps, or passes over the map, converged or not. By default there
        is no limit.
    sweeps : int, optional
        For teaching: make exactly this many plain sweeps, all patches at once, from values of 0.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    Plan
        The values, and every best move.

    Examples
    --------
    >>> import cellsteer as cs
    >>> terrain = cs.Terrain.parse("...R\n.#.X\nS...")
    >>> cs.plan(terrain, slip=0.2).values[2].round(3).tolist()
    [0.705, 0.655, 0.611, 0.388]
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
