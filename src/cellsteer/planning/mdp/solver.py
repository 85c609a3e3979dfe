"""Solve any finite Markov decision process."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Floats, one_of, real_number
from cellsteer.displays import Displayed
from cellsteer.engines.job import Job, Progress
from cellsteer.planning.accuracy import checked_cap, is_converged

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class MdpSolution(Displayed):
    """What each state is worth, and what to do in it. `solve_mdp` returns one.

    Attributes
    ----------
    method : str
        As it was given to `solve_mdp`.
    discount, tolerance : float
        As they were given to `solve_mdp`.
    values : numpy.ndarray of float, shape (S,)
        The expected sum of discounted rewards under the best actions. At discount 1, a state
        that cannot avoid the risk of paying for ever is worth -inf.
    policy : numpy.ndarray of int, shape (S,)
        One best action for each state.
    error : float
        No value is further than this from the exact one, rounding apart.
    sweeps : int
        The passes made over every action of every state.

    Examples
    --------
    One state, whose two actions earn 1 and 3 and lead back to it:

    >>> import cellsteer as cs
    >>> solution = cs.solve_mdp([[[1], [1]]], [[1, 3]], discount=0.5)
    >>> solution.values.round(6).tolist(), solution.policy.tolist()
    ([6.0], [1])
    """

    _shown = ("method", "discount", "sweeps", "converged", "error", "values")

    method: str
    discount: float
    tolerance: float
    values: Floats = field(repr=False)
    policy: NDArray[np.intp] = field(repr=False)
    error: float
    sweeps: int

    @property
    def converged(self) -> bool:
        """Whether `error` is within `tolerance`, or within the last digits of the values.

        It is False only if `max_sweeps` ran out.
        """
        return is_converged(self.error, self.tolerance, self.values)

    def to_frame(self) -> DataFrame:
        """Return a row for each state: state, value and action."""
        import pandas as pd

        states = np.arange(len(self.values))
        return pd.DataFrame({"state": states, "value": self.values, "action": self.policy})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each state's value, in the colour of its best action.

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

        return plots.state_values(self.values, self.policy, ax)


def solve_mdp(
    transitions: Any,
    rewards: Any = None,
    *,
    discount: float,
    terminals: ArrayLike = (),
    layout: Literal["state_first", "action_first"] | None = None,
    method: Literal["policy", "value"] = "policy",
    tolerance: float = 1e-8,
    max_sweeps: int | None = None,
    progress: Progress | None = None,
) -> MdpSolution:
    """Find the value and the best action of every state of a Markov decision process.

    In each of S states, each of A actions earns a reward and leads to a random next state s'. The
    values solve V(s) = max over a of rewards[s, a] + discount * the expected V(s').

    Parameters
    ----------
    transitions : array_like, sparse matrix, list of matrices or dict
        The chance of each next state: an (S, A, S) or (A, S, S) array, an (S * A, S) matrix with
        row s * A + a for state s and action a, or a list of A matrices of shape (S, S). Sparse
        matrices stay sparse. A Gymnasium environment, or its table `env.unwrapped.P`, stands for
        the rewards too.
    rewards : array_like or sparse matrix, optional
        Of shape (S, A) in either layout; (S,) if the action makes no difference; or a reward for
        each transition, in any form that `transitions` may take. -inf forbids an action.
    discount : float
        From 0 to 1: the factor by which each step's delay shrinks a reward.
    terminals : array_like, default ()
        A list of states, or S Booleans. A terminal earns its reward once and ends the walk.
    layout : {"state_first", "action_first"}, optional
        Which axis of an array comes first. It is needed only if A = S.
    method : {"policy", "value"}, default "policy"
        Modified policy iteration, which evaluates the best policy so far between sweeps, or
        value iteration, which does not. Where sweeps are slow, both solve linear systems; but
        "value" with `max_sweeps` gives the plain iterates.
    tolerance : float, default 1e-8
        How far a value may be from the exact one.
    max_sweeps : int, optional
        Stop after this many sweeps, or passes over all states, converged or not. By default
        there is no limit.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    MdpSolution
        The values, and one best action for each state.

    Examples
    --------
    A machine is new, worn or broken. Each day you run it (0) or replace it (1).

    >>> import cellsteer as cs
    >>> import numpy as np
    >>> run = np.array([[0.8, 0.2, 0], [0, 0.6, 0.4], [0, 0, 1]])
    >>> replace = np.array([[1, 0, 0]] * 3)
    >>> rewards = [[10, -15], [6, -15], [0, -15]]
    >>> cs.solve_mdp([run, replace], rewards, discount=0.95).policy.tolist()
    [0, 0, 1]
    """
    from cellsteer.planning.mdp import arrays, iteration, tables, undiscounted

    discount = real_number("discount", discount, 0, 1)
    evaluates = one_of("method", method, ("policy", "value")) == "policy"
    if layout is not None:
        one_of("layout", layout, get_args(arrays.AxisOrder))
    tolerance = real_number("tolerance", tolerance, 0)
    Job.checked("periodic", 1, "cpu", progress)
    goal = iteration.Goal(tolerance, checked_cap(max_sweeps), evaluates, progress)
    if table := tables.table_of(transitions):
        process, states = tables.checked_process(table, rewards, terminals), len(table)
    else:
        process = arrays.checked_process(transitions, rewards, terminals, layout)
        states = len(process.rewards)
    if discount < 1:
        values, rows, error, sweeps = iteration.solve(process, discount, goal)
    else:
        values, rows, error, sweeps = undiscounted.solve(process, goal)
    if progress:
        progress(1.0)
    policy = rows[:states] % process.rewards.shape[1]
    return MdpSolution(method, discount, tolerance, values[:states], policy, error, sweeps)
