"""SAT solvers from python-sat that stop at a deadline, and at Ctrl-C.

On the main thread that package takes over SIGINT and jumps out of the solver, which leaves both
broken. So every search has a thread of its own, while the caller's takes signals and keeps time.
"""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

import numpy as np

from cellsteer.base.checks import Mask, real_number
from cellsteer.base.extras import require_extra
from cellsteer.circuits.cnf import Literals
from cellsteer.engines.job import Job, Progress

_CLAUSES_BETWEEN_CHECKS = 2**14
_CONFLICTS_A_SLICE = 2000
_SECONDS_BETWEEN_REPORTS = 0.05


class OutOfTimeError(Exception):
    """The deadline has passed. It never reaches the user, who gets what is known so far."""


class Deadline:
    """The time that a call may take. Its progress is the share of it that has gone."""

    def __init__(self, seconds: float, progress: Progress | None) -> None:
        endless = isinstance(seconds, float | np.floating) and seconds == math.inf
        self.seconds = math.inf if endless else real_number("seconds", seconds, 0)
        self._progress = Job.checked("periodic", 1, "cpu", progress).progress
        self._began = self._reported = time.monotonic()
        self._alarm: tuple[float, Callable[[], None]] | None = None

    def call_after(self, seconds: float, action: Callable[[], None]) -> None:
        """Have the first check that comes so long after the beginning call `action`."""
        self._alarm = seconds, action

    def check(self) -> None:
        now = time.monotonic()
        if now - self._began >= self.seconds:
            raise OutOfTimeError
        if self._progress and now - self._reported >= _SECONDS_BETWEEN_REPORTS:
            self._reported = now
            self._progress((now - self._began) / self.seconds)
        if self._alarm and now - self._began >= self._alarm[0]:
            (_, action), self._alarm = self._alarm, None
            action()

    def finish(self) -> None:
        if self._progress:
            self._progress(1.0)


def solvers() -> Any:
    return require_extra("pysat.solvers", "sat")


class Solver(ABC):
    """Keeps its clauses, and what it has learned, from one question to the next."""

    def __init__(self, deadline: Deadline) -> None:
        self._solver, self._deadline = self._new(solvers()), deadline

    def take(self, clauses: Literals) -> None:
        add = self._solver.add_clause
        for first in range(0, len(clauses), _CLAUSES_BETWEEN_CHECKS):
            self._deadline.check()
            # A list for each clause would keep the garbage collector busier than the solver.
            columns = clauses[first : first + _CLAUSES_BETWEEN_CHECKS].T.tolist()
            for clause in zip(*columns, strict=True):
                add(clause)

    def solve(self, assumptions: list[int], conflicts: int | None = None) -> bool | None:
        """Say whether the clauses and assumptions can hold, or None after so many conflicts."""
        self._deadline.check()
        result: Future[bool | None] = Future()

        def search() -> None:
            try:
                result.set_result(self._search(assumptions, conflicts))
            except Exception as error:
                result.set_exception(error)

        # The thread's reference keeps the solver from being freed before it has stopped.
        try:
            threading.Thread(target=search, name="cellsteer-sat", daemon=True).start()
            while not wait([result], _SECONDS_BETWEEN_REPORTS).done:
                self._deadline.check()
        except BaseException:
            self._stop()
            raise
        return result.result()

    def core(self) -> list[int]:
        """Return assumptions of the last question that cannot all hold."""
        return sorted(self._solver.get_core())

    def values(self, literals: Literals) -> Mask:
        """Read the last solution. A variable that is in no clause is false."""
        model = np.array(self._solver.get_model())
        holds: Mask = np.isin(np.abs(literals), model[model > 0], kind="table") == (literals > 0)
        return holds

    @abstractmethod
    def _new(self, package: Any) -> Any: ...

    @abstractmethod
    def _search(self, assumptions: list[int], conflicts: int | None) -> bool | None: ...

    @abstractmethod
    def _stop(self) -> None:
        """End the search, from another thread. The solver is not used again."""


class Glucose(Solver):
    """Quick over many related questions. It frees the interpreter's lock, and stops when told."""

    def _new(self, package: Any) -> Any:
        return package.Glucose42()

    def _search(self, assumptions: list[int], conflicts: int | None) -> bool | None:
        self._solver.conf_budget(conflicts or -1)
        answer: bool | None = self._solver.solve_limited(assumptions, expect_interrupt=True)
        return answer

    def _stop(self) -> None:
        self._solver.interrupt()


class Cadical(Solver):
    """Stronger on one hard question, but it holds the interpreter's lock and cannot be stopped.

    So it searches in slices, which are short only if the formula is small.
    """

    MOST_CLAUSES = 300_000
    _stopped = False

    def _new(self, package: Any) -> Any:
        solver = package.Cadical195()
        # Try 0 first, and keep to the mode that suits formulas with a solution.
        solver.configure({"phase": 0, "stabilizeonly": 1})
        return solver

    def _search(self, assumptions: list[int], conflicts: int | None) -> bool | None:
        answer, left = None, conflicts or math.inf
        while answer is None and left > 0 and not self._stopped:
            self._solver.conf_budget(_CONFLICTS_A_SLICE)
            answer, left = self._solver.solve_limited(assumptions), left - _CONFLICTS_A_SLICE
        return answer

    def _stop(self) -> None:
        self._stopped = True
