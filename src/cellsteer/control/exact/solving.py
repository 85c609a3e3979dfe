"""Solve a problem of control."""

from __future__ import annotations

from numpy.typing import ArrayLike

from cellsteer.control.exact.answers import ControlAnswer
from cellsteer.control.exact.problem import Fewest, Problem, checked_fewest
from cellsteer.control.exact.search import Findings, search
from cellsteer.control.exact.solver import Deadline
from cellsteer.control.world import World
from cellsteer.engines.job import Progress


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
    problem, fewest = Problem.checked(world, start, target, steps, writes), checked_fewest(fewest)
    findings = Findings()
    answer = ControlAnswer(problem, findings, fewest)
    try:
        search(problem, fewest, deadline, findings)
    except KeyboardInterrupt:
        if findings.plan is None:
            raise
        raise InterruptedWithPlan(answer) from None
    return answer
