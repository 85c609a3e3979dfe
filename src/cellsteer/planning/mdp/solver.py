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
    """What each state is worth, and what to do in it."""

    _shown = ("method", "discount", "sweeps", "converged", "error", "values")

    method: str
    discount: float
    tolerance: float
    values: Floats = field(repr=False)
    """At discount 1, a state that cannot avoid the risk of paying for ever is worth -inf."""
    policy: NDArray[np.intp] = field(repr=False)
    """One best action for each state."""
    error: float
    """No value is further than this from the exact one, rounding apart."""
    sweeps: int
    """The passes made over every action of every state."""

    @property
    def converged(self) -> bool:
        """False only if `max_sweeps` ran out."""
        return is_converged(self.error, self.tolerance, self.values)

    def to_frame(self) -> DataFrame:
        """Return a row for each state: state, value and action."""
        import pandas as pd

        states = np.arange(len(self.values))
        return pd.DataFrame({"state": states, "value": self.values, "action": self.policy})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each state's value, in the colour of its best action."""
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
    """Solve V(s) = max over a of rewards[s, a] + discount * the expected V(s').

    For S states and A actions, `transitions` is an (S, A, S) or (A, S, S) array, an (S * A, S)
    matrix with row s * A + a for state s and action a, or a list of A matrices of shape (S, S).
    If A = S, `layout` says which of an array's axes comes first. Sparse matrices stay sparse.
    `rewards` has shape (S, A) or (S,), or a number for each transition; -inf forbids an action.
    `terminals`, a list of states or a mask, earn their reward once and end the walk.
    Gymnasium's table `env.unwrapped.P` may stand for both `transitions` and `rewards`.

    Values are found to within `tolerance`, unless `max_sweeps` is given and runs out. Between
    sweeps the method "policy" evaluates the best policy so far, and "value" does not. Where sweeps
    are slow, both solve linear systems; but "value" with `max_sweeps` gives the plain iterates.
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
