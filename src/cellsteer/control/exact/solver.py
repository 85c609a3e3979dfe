"""A SAT solver that stops at a deadline, and at Ctrl-C.

It is Glucose, from python-sat. That package's CaDiCaL is no faster on these formulas, holds the
interpreter's lock, and cannot be interrupted.
"""

import threading
import time
from concurrent.futures import Future, wait

import numpy as np

from cellsteer.base.checks import Mask, real_number
from cellsteer.base.extras import require_extra
from cellsteer.circuits.cnf import Literals
from cellsteer.engines.job import Job, Progress

_CLAUSES_BETWEEN_CHECKS = 2**14
_SECONDS_BETWEEN_REPORTS = 0.05


class OutOfTimeError(Exception):
    """The deadline has passed. It never reaches the user, who gets what is known so far."""


class Deadline:
    """The time that a call may take. Its progress is the share of it that has gone."""

    def __init__(self, seconds: float, progress: Progress | None) -> None:
        self.seconds = real_number("seconds", seconds, 0)
        self._progress = Job.checked("periodic", 1, "cpu", progress).progress
        self._began = self._reported = time.monotonic()

    def check(self) -> None:
        now = time.monotonic()
        if now - self._began >= self.seconds:
            raise OutOfTimeError
        if self._progress and now - self._reported >= _SECONDS_BETWEEN_REPORTS:
            self._reported = now
            self._progress((now - self._began) / self.seconds)

    def finish(self) -> None:
        if self._progress:
            self._progress(1.0)


class Solver:
    """Keeps its clauses, and what it has learned, from one question to the next."""

    def __init__(self, deadline: Deadline) -> None:
        self._glucose = require_extra("pysat.solvers", "sat").Glucose42()
        self._deadline = deadline

    def take(self, clauses: Literals) -> None:
        add = self._glucose.add_clause
        for first in range(0, len(clauses), _CLAUSES_BETWEEN_CHECKS):
            self._deadline.check()
            # A list for each clause would keep the garbage collector busier than the solver.
            columns = clauses[first : first + _CLAUSES_BETWEEN_CHECKS].T.tolist()
            for clause in zip(*columns, strict=True):
                add(clause)

    def solve(self, assumptions: list[int], conflicts: int | None = None) -> bool | None:
        """Say whether the clauses and assumptions can hold, or None after so many conflicts."""
        self._deadline.check()
        self._glucose.conf_budget(conflicts or -1)
        result: Future[bool | None] = Future()

        def search() -> None:
            try:
                result.set_result(self._glucose.solve_limited(assumptions, expect_interrupt=True))
            except Exception as error:
                result.set_exception(error)

        # The search runs without the interpreter's lock, while this thread takes signals and keeps
        # time. Its reference keeps the solver from being freed before it has stopped.
        try:
            threading.Thread(target=search, name="cellsteer-sat", daemon=True).start()
            while not wait([result], _SECONDS_BETWEEN_REPORTS).done:
                self._deadline.check()
        except BaseException:
            self._glucose.interrupt()
            raise
        return result.result()

    def core(self) -> list[int]:
        """Return assumptions of the last question that cannot all hold."""
        return sorted(self._glucose.get_core())

    def values(self, literals: Literals) -> Mask:
        """Read the last solution. A variable that is in no clause is false."""
        model = np.array(self._glucose.get_model())
        holds: Mask = np.isin(np.abs(literals), model[model > 0], kind="table") == (literals > 0)
        return holds
