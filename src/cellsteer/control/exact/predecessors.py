"""Run a rule backward: exact control in which every cell may be written, once, at the start."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.base.html import note
from cellsteer.base.plurals import counted
from cellsteer.control.exact.answers import COORDINATES
from cellsteer.control.exact.problem import Problem, checked_target, solvable
from cellsteer.control.exact.search import Findings, Status, search
from cellsteer.control.exact.solver import Deadline
from cellsteer.control.world import World
from cellsteer.displays import Displayed
from cellsteer.engines.job import Boundary, Progress
from cellsteer.rules import Rule, RuleLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Predecessor(Displayed):
    """What `predecessor` found out.

    Attributes
    ----------
    status : {"found", "impossible", "undecided"}
        There is one; it is proved that there is none; or time ran out before either.
    verdict : str
        That in words.
    cells : uint8 array or None
        Cells that become the target.
    history : uint8 array, shape (steps + 1, *shape), or None
        Those cells, and each step after them.
    target : int8 array
        The cells that were given.
    rule, steps, boundary
        As they were given.

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.predecessor("W90", [1, 0, 0, 0]).verdict
    'impossible: no cells become these in 1 step'
    """

    status: Status
    rule: Rule
    steps: int
    boundary: Boundary
    target: NDArray[np.int8] = field(repr=False)
    history: Cells | None = field(repr=False)

    @property
    def cells(self) -> Cells | None:
        return None if self.history is None else self.history[0].copy()

    @property
    def verdict(self) -> str:
        become = f"become these in {counted(self.steps, 'step')}"
        return {
            "found": f"found: cells that {become}",
            "impossible": f"impossible: no cells {become}",
            "undecided": f"undecided: time ran out before cells that {become} were found or "
            "ruled out",
        }[self.status]

    def to_frame(self) -> DataFrame:
        """Return a row for each live cell of the predecessor: its cell, or its row and column."""
        import pandas as pd

        alive = np.zeros_like(self.target) if self.cells is None else self.cells
        return pd.DataFrame(np.argwhere(alive), columns=COORDINATES[alive.ndim])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the steps from the predecessor to the target.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, those of a new figure.
        """
        from cellsteer import plots

        if self.history is None:
            raise InputError(f"there is no predecessor to draw ({self.verdict})")
        return plots.control_plan(self.history, self.target, ax)

    def _picture(self) -> str:
        return ("" if self.history is None else super()._picture()) + note(self.verdict)


def predecessor(
    rule: RuleLike,
    cells: ArrayLike,
    steps: int = 1,
    boundary: Boundary = "periodic",
    seconds: float = 60,
    *,
    progress: Progress | None = None,
) -> Predecessor:
    """Find cells that become the given ones, or prove that there are none.

    It needs the extra `sat`.

    Parameters
    ----------
    rule : Rule or str
        It has two states and draws no random numbers.
    cells : array_like, shape (size,) or (height, width)
        One ring or lattice, of 0, 1, or -1 (or masked) for a cell that may end in either state.
    steps : int, default 1
        How far back to go.
    boundary : {"periodic", "dead"}, default "periodic"
        The predecessor has the same shape and boundary. To let it be larger, pad `cells`.
    seconds : float, default 60
        When to give up; `math.inf` for never. It changes no answer that is reached in time.
    progress : callable, optional
        Called now and then with the fraction of those seconds that has gone.

    Returns
    -------
    Predecessor
        Its `status` is "found", "impossible" or "undecided", and its `cells` have been run on the
        engine.

    Examples
    --------
    >>> import cellsteer as cs
    >>> found = cs.predecessor("W30", [0, 1, 1, 1, 0])
    >>> found.status, cs.run("W30", found.cells, steps=1).tolist()
    ('found', [0, 1, 1, 1, 0])
    """
    deadline = Deadline(seconds, progress)
    rule, target = solvable(rule), checked_target("cells", cells)
    if target.ndim != rule.dimensions or not target.size:
        wanted = "ring, of shape (size,)" if rule.dimensions == 1 else "lattice of rows and columns"
        raise InputError(f"cells has shape {target.shape}; give {rule.name} one {wanted}")
    world = World(rule, target.shape, boundary=boundary)
    # With no step there is no write, and the target is its own predecessor.
    start = np.zeros_like(target) if steps else target.clip(0)
    problem = replace(Problem.checked(world, start, target, steps, None), writing_steps=1)
    findings, past = Findings(), None
    search(problem, None, deadline, findings)
    if plan := findings.plan:
        past = plan.history.copy()
        past[tuple(plan.writes[:, :-1].T)] = plan.writes[:, -1]
    return Predecessor(findings.status, rule, problem.steps, world.boundary, target, past)
