"""Put questions to the solver until a problem is settled, or time is up.

A hard proof must not hold up an easy plan, so a search for the least goes in rounds, and each round
allows a question more conflicts. The clock only ever ends a search, so one that ends by itself has
the same result on any machine.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Literal, TypeAlias

import numpy as np

from cellsteer.base.limits import MAX_CLAUSES
from cellsteer.circuits.cnf import Literals, bound_size
from cellsteer.control.exact.problem import Problem, Replay
from cellsteer.control.exact.solver import Deadline, OutOfTimeError
from cellsteer.control.exact.unrolling import Unrolling

Status: TypeAlias = Literal["found", "impossible", "undecided"]
Fewest: TypeAlias = Literal["steps", "writes"]

_FIRST_CONFLICTS = 10_000
_FIRST_CAP = 8


@dataclass
class Findings:
    """What is known of a problem so far."""

    status: Status = "undecided"
    plan: Replay | None = None
    lower_bound: int = 0
    """No plan has fewer steps or writes, whichever are minimised."""

    def keep(self, plan: Replay) -> Replay:
        self.status, self.plan = "found", plan
        return plan


def search(problem: Problem, fewest: Fewest | None, deadline: Deadline) -> Findings:
    findings = Findings()
    strategy = {None: _any_plan, "steps": _fewest_steps, "writes": _fewest_writes}[fewest]
    with suppress(OutOfTimeError):
        strategy(Unrolling(problem, deadline), findings)
        if findings.plan is None:
            findings.status = "impossible"
    deadline.finish()
    return findings


def _any_plan(unrolling: Unrolling, findings: Findings) -> None:
    problem = unrolling.problem
    if problem.is_met(problem.unsteered[-1]):
        findings.keep(problem.without_writes(problem.steps))
    elif not unrolling.is_out_of_reach(problem.steps):
        unrolling.require_goal()
        if unrolling.solver.solve([]):
            findings.keep(unrolling.plan(problem.steps))


def _fewest_steps(unrolling: Unrolling, findings: Findings) -> None:
    """A target that can be met at one step may not be at the next, so each step is tried."""
    problem = unrolling.problem
    best = problem.steps + 1
    if (met := problem.is_met(problem.unsteered)).any():
        best = findings.keep(problem.without_writes(int(met.argmax()))).steps
    undecided = [step for step in range(best) if not unrolling.is_out_of_reach(step)]
    for conflicts in _rounds():
        for step in undecided.copy():
            findings.lower_bound = undecided[0]
            answer = unrolling.solver.solve(unrolling.goal(step), conflicts)
            if answer:
                best = findings.keep(unrolling.plan(step)).steps
                del undecided[undecided.index(step) :]
                break
            if answer is False:
                undecided.remove(step)
        if not undecided:
            findings.lower_bound = best
            return


def _fewest_writes(unrolling: Unrolling, findings: Findings) -> None:
    """Raise the lower bound while that is easy, then bisect what lies between it and the plan."""
    _any_plan(unrolling, findings)
    if findings.plan is None or not (best := len(findings.plan.writes)):
        return
    findings.lower_bound = 1
    counter = _Counter(unrolling)
    for conflicts in _rounds():
        too_hard = None
        while (low := findings.lower_bound if too_hard is None else too_hard + 1) < best:
            most = low if too_hard is None else (low + best - 1) // 2
            most = min(most, counter.highest)
            if most < low:
                break
            answer = unrolling.solver.solve([counter.at_most(most)], conflicts)
            if answer:
                best = len(findings.keep(unrolling.plan(unrolling.problem.steps)).writes)
            elif answer is None:
                too_hard = most
            else:
                findings.lower_bound, too_hard = most + 1, None
        if findings.lower_bound >= min(best, counter.highest + 1):
            return


def _rounds() -> Iterator[int]:
    return (_FIRST_CONFLICTS * 2**each for each in count())


class _Counter:
    """Counts all the writes. Its size grows with the count, so it counts only as far as asked."""

    def __init__(self, unrolling: Unrolling) -> None:
        self._formula, self._changes = unrolling.formula, unrolling.changes()
        self._above: Literals = np.empty(0, np.int32)
        # Each counter is twice the last, so all together are twice the largest.
        room, cap = (MAX_CLAUSES - self._formula.clauses) // 2, len(self._changes)
        while cap > 1 and bound_size(len(self._changes), cap) > room:
            cap = cap * 3 // 4
        self.highest = cap - 1
        """The highest bound whose counter keeps the formula within its limit."""

    def at_most(self, writes: int) -> int:
        if writes >= len(self._above):
            cap = min(max(_FIRST_CAP, 1 << writes.bit_length()), self.highest + 1)
            self._above = self._formula.total(self._changes[None], cap, exact=False)
        return -int(self._above[writes])
