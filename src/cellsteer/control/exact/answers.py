"""Solve a problem of control, and show, store or follow the answer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells, Integers, first_wrong, integers, one_of, whole_number
from cellsteer.base.documents import Format
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike
from cellsteer.base.html import note
from cellsteer.control.controllers import Policy, Setting
from cellsteer.control.exact.following import PlanPolicy
from cellsteer.control.exact.problem import Fewest, Problem, Replay, counted
from cellsteer.control.exact.search import Findings, Status, search
from cellsteer.control.exact.solver import Deadline
from cellsteer.control.world import World
from cellsteer.displays import Displayed
from cellsteer.engines.job import Progress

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
        bound = f"no plan has fewer than {counted(self.lower_bound or 0, self.fewest or '')}"
        if self.status == "impossible":
            return f"impossible: no plan meets the target {when}"
        if self.writes is None:
            unknown = f"undecided: time ran out before a plan {when} was found or ruled out"
            return unknown + f"; {bound}" * bool(self.lower_bound)
        found = f"found: a plan of {counted(len(self.writes), 'writes')} meets the target"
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


class InterruptedWithPlan(KeyboardInterrupt):
    """Ctrl-C, in a search that had a plan already."""

    def __init__(self, answer: ControlAnswer) -> None:
        super().__init__(answer.verdict)
        self.answer = answer


def solve_control(
    world: World,
    start: ArrayLike,
    target: ArrayLike,
    steps: int = 50,
    writes: int | None = None,
    fewest: Fewest | None = None,
    seconds: float = 60,
    *,
    progress: Progress | None = None,
) -> ControlAnswer:
    """Find writes that take a world from a start to a target, or prove that there are none.

    In each step the writes come first, and then the rule. Every plan has been replayed on the
    engine. It needs the extra `sat`.

    Parameters
    ----------
    world : World
        Its rule has two states and draws no random numbers. Only its `actuators` are written, with
        the states in its `written`, and the target holds only in its `region`.
    start : array_like of 0 and 1, of the world's shape
    target : array_like of the world's shape
        0, 1, or -1 for a free cell, which may end in either state. Masked cells are free too.
    steps : int, default 50
        The step at which the target must hold. With `fewest="steps"`, the latest.
    writes : int, optional
        The budget: the most cells that may be changed in one step. By default there is none.
    fewest : {"steps", "writes"}, optional
        Meet the target as early as possible, or with the fewest writes in all. By default any plan
        will do, and it may have many needless writes.
    seconds : float, default 60
        When to give up, and return what is known. It changes no answer that is reached in time.
        `math.inf` sets no limit.
    progress : callable, optional
        Called now and then with the fraction of those seconds that has gone.

    Returns
    -------
    ControlAnswer
        Its `status` is "found", "impossible" or "undecided".

    Examples
    --------
    Fill a ring of rule 30 from one of its cells. Rule 204, which keeps every cell, cannot be.

    >>> import cellsteer as cs
    >>> first = [1, 0, 0, 0, 0, 0]
    >>> cs.solve_control(cs.World("W30", 6, actuators=first), [0] * 6, [1] * 6, fewest="steps")
    <ControlAnswer found: a plan of ... meets the target at step ...; no plan has fewer steps>
    >>> cs.solve_control(cs.World("W204", 6, actuators=first), [0] * 6, [1] * 6).status
    'impossible'
    """
    deadline = Deadline(seconds, progress)
    problem, fewest = Problem.checked(world, start, target, steps, writes), _fewest(fewest)
    findings = Findings()
    answer = ControlAnswer(problem, findings, fewest)
    try:
        search(problem, fewest, deadline, findings)
    except KeyboardInterrupt:
        if findings.plan is None:
            raise
        raise InterruptedWithPlan(answer) from None
    return answer


def load_control(path: PathLike) -> ControlAnswer:
    """Read a file that `ControlAnswer.save` wrote. It needs no extra.

    The plan is replayed and checked. That none is possible, or none is less, is taken on trust.

    Parameters
    ----------
    path : str or path
        The JSON file.

    Returns
    -------
    ControlAnswer

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.solve_control(cs.World("W204", 3), [0, 0, 0], [0, 1, 0], steps=1).save("plan.json")
    >>> cs.load_control("plan.json").writes.tolist()
    [[0, 1, 1]]
    """
    return FORMAT.load(path, _restored)


def _fewest(fewest: object) -> Fewest | None:
    options: tuple[Fewest, ...] = get_args(Fewest)
    return None if fewest is None else one_of("fewest", fewest, options)


def _restored(stored: dict[str, Any]) -> ControlAnswer:
    try:
        world, asked = World(**stored["world"]), stored["asked"]
        steps, budget, fewest = asked["steps"], asked["writes"], _fewest(asked["fewest"])
    except (TypeError, KeyError) as error:
        raise InputError(f'"world" or "asked" is damaged ({error}); save the plan again') from error
    problem = Problem.checked(world, stored["start"], stored["target"], steps, budget)
    findings = Findings(one_of("status", stored["status"], get_args(Status)))
    highest = problem.steps * (problem.start.size if fewest == "writes" else 1)
    if findings.status == "found":
        earliest = 0 if fewest == "steps" else problem.steps
        steps = whole_number("steps", stored["steps"], earliest, problem.steps)
        plan = findings.keep(problem.replay(_stored_writes(stored["writes"], world, steps), steps))
        if fault := problem.fault(plan):
            raise InputError(f"the plan {fault}; solve the problem again")
        highest = len(plan.writes) if fewest == "writes" else steps
    elif stored["writes"] is not None:
        raise InputError(
            f'the status is "{findings.status}", yet there are writes; solve the problem again'
        )
    if fewest and findings.status != "impossible":
        findings.lower_bound = whole_number("lower_bound", stored["lower_bound"], 0, highest)
    answer = ControlAnswer(problem, findings, fewest)
    for name in ("steps", "lower_bound", "least"):
        if stored.get(name, implied := getattr(answer, name)) != implied:
            raise InputError(
                f"{name}={stored[name]!r} contradicts the rest, which gives {implied}; "
                "solve the problem again"
            )
    return answer


def _stored_writes(stored: Any, world: World, steps: int) -> Integers:
    limits = (steps, *world.shape, 2)
    writes = np.empty((0, len(limits)), np.int64) if stored == [] else integers("writes", stored)
    if writes.shape[1:] != (len(limits),):
        raise InputError(
            f"writes has shape {writes.shape}; give rows of a step, coordinates and a state"
        )
    if (wrong := (writes < 0) | (writes >= limits)).any():
        column = np.argwhere(wrong)[0, 1]
        name = ("step", *COORDINATES[len(world.shape)], "state")[column]
        raise InputError(
            f"{first_wrong('writes', writes, wrong)} is out of range; keep the {name} of a write "
            f"at least 0 and below {limits[column]:,}" + ", the plan's steps" * (name == "step")
        )
    if len(np.unique(writes[:, :-1], axis=0)) < len(writes):
        raise InputError("writes lists a cell twice in one step; keep one")
    return np.unique(writes, axis=0)
