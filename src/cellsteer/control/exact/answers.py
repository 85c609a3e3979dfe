"""The answer to a problem of control, to show, store or follow."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Integers
from cellsteer.base.documents import Format
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike
from cellsteer.base.html import note
from cellsteer.base.plurals import counted
from cellsteer.control.controllers import Policy, Setting
from cellsteer.control.exact.following import PlanPolicy
from cellsteer.control.exact.problem import Fewest, Problem, Replay
from cellsteer.control.exact.search import Findings, Status
from cellsteer.control.world import World
from cellsteer.displays import Displayed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

FORMAT = Format(
    "control",
    version=1,
    required=("world", "start", "target", "asked", "status", "steps", "lower_bound", "writes"),
)
COORDINATES = {1: ["cell"], 2: ["row", "column"]}


@dataclass(frozen=True, eq=False, repr=False)
class ControlAnswer(Displayed):
    """What `solve_control` found out. With a plan, it is a controller for `steer`.

    Attributes
    ----------
    status : {"found", "impossible", "undecided"}
        There is a plan; it is proved that there is none; or time ran out before either.
    verdict : str
        The answer in words.
    steps : int
        The step at which the plan meets the target. Without a plan, the steps that were asked for.
    writes : int array, shape (writes, dimensions + 2), or None
        The plan: for each write that changes a cell, its step, its coordinates and its state.
    history : uint8 array, shape (steps + 1, *shape), or None
        The cells at each step of the plan, before that step's writes.
    fewest : {"steps", "writes"} or None
        What was minimised.
    least : bool or None
        Whether the plan is proved to have the fewest. None without `fewest`, or without a plan.
    lower_bound : int or None
        No plan has fewer. None without `fewest`, or where no plan is possible.
    world : World
    start, target : array of the world's shape
        The target is -1 at every free cell.
    budget : int or None
        The most writes that a step was allowed.

    Examples
    --------
    >>> import cellsteer as cs
    >>> answer = cs.solve_control(cs.World("W90", 5), [0] * 5, [0, 1, 0, 1, 0], 1, writes=1)
    >>> answer.writes.tolist()
    [[0, 2, 1]]
    >>> cs.steer(answer.world, answer, start=answer.start, steps=answer.steps).verdict
    'target reached: the pattern stands'
    """

    _problem: Problem
    _findings: Findings
    fewest: Fewest | None

    _shown = ("status", "world.rule", "world.shape", "steps", "budget")
    view = None

    @property
    def status(self) -> Status:
        return self._findings.status

    @property
    def world(self) -> World:
        return self._problem.world

    @property
    def start(self) -> Cells:
        return self._problem.start

    @property
    def target(self) -> NDArray[np.int8]:
        return self._problem.target

    @property
    def budget(self) -> int | None:
        return self._problem.budget

    @property
    def steps(self) -> int:
        return (self._findings.plan or self._problem).steps

    @property
    def writes(self) -> Integers | None:
        return plan.writes if (plan := self._findings.plan) else None

    @property
    def history(self) -> Cells | None:
        return plan.history if (plan := self._findings.plan) else None

    @property
    def lower_bound(self) -> int | None:
        return self._findings.lower_bound if self.fewest and self.status != "impossible" else None

    @property
    def least(self) -> bool | None:
        if self.fewest is None or self.writes is None:
            return None
        return self.lower_bound == (self.steps if self.fewest == "steps" else len(self.writes))

    @property
    def verdict(self) -> str:
        when = f"{'by' if self.fewest == 'steps' else 'at'} step {self.steps:,}"
        unit = (self.fewest or "").removesuffix("s")
        bound = f"no plan has fewer than {counted(self.lower_bound or 0, unit)}"
        if self.status == "impossible":
            return f"impossible: no plan meets the target {when}"
        if self.writes is None:
            unknown = f"undecided: time ran out before a plan {when} was found or ruled out"
            return unknown + f"; {bound}" * bool(self.lower_bound)
        found = f"found: a plan of {counted(len(self.writes), 'write')} meets the target"
        found += f" at step {self.steps:,}"
        if self.least is None:
            return found
        if self.least:
            return f"{found}; no plan has fewer {self.fewest}"
        return f"{found}; that is not proved the fewest {self.fewest}, only that {bound}"

    @property
    def usual_agents(self) -> int:
        """As many as the busiest step needs. `steer` has so many by default."""
        return max(1, self._plan().most_writes)

    def begin(self, setting: Setting) -> Policy:
        """Return the policy that makes the plan's writes, as `Controller` describes.

        Parameters
        ----------
        setting : Setting
        """
        return PlanPolicy(self._problem, self._plan(), setting)

    def to_frame(self) -> DataFrame:
        """Return a row for each write: its step, its cell or its row and column, and its state."""
        import pandas as pd

        columns = ["step", *COORDINATES[self.start.ndim], "state"]
        rows = np.empty((0, len(columns)), np.int64) if self.writes is None else self.writes
        return pd.DataFrame(rows, columns=columns, copy=True)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the plan's steps, with its writes, and the target. Without a plan, draw the start.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, those of a new figure.
        """
        from cellsteer import plots

        cells = self.start[None] if self.history is None else self.history
        marks = {"writes": self.writes, "actuators": self.world.actuators}
        return plots.control_plan(cells, self.target, ax, **marks)

    def save(self, path: PathLike) -> None:
        """Write the problem and its answer as JSON, for `load_control`.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        FORMAT.save(path, **self.description())

    def description(self) -> dict[str, Any]:
        """Return the problem and its answer as plain data."""
        return {
            "status": self.status,
            "verdict": self.verdict,
            "steps": self.steps,
            "least": self.least,
            "lower_bound": self.lower_bound,
            "asked": {"steps": self._problem.steps, "writes": self.budget, "fewest": self.fewest},
            "world": self.world.description(),
            "start": self.start.tolist(),
            "target": self.target.tolist(),
            "writes": None if self.writes is None else self.writes.tolist(),
        }

    def __repr__(self) -> str:
        return f"<ControlAnswer {self.verdict}>"

    def _picture(self) -> str:
        return super()._picture() + note(self.verdict)

    def _plan(self) -> Replay:
        if self._findings.plan is None:
            more = "seconds" if self.status == "undecided" else "steps, writes or actuators"
            raise InputError(
                f"this answer has no plan to follow ({self.verdict}); solve again with more {more}"
            )
        return self._findings.plan
