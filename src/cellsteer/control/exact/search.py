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

from cellsteer.control.exact.counting import Cores, Counter
from cellsteer.control.exact.problem import Fewest, Problem, Replay
from cellsteer.control.exact.solver import Deadline, OutOfTimeError, solvers
from cellsteer.control.exact.unrolling import Unrolling

Status: TypeAlias = Literal["found", "impossible", "undecided"]

_FIRST_CONFLICTS = 20_000
_PROOF_FIRST = 16  # A proof from below gets so many times the conflicts of each try from above.


@dataclass
class Findings:
    """What is known of a problem so far."""

    status: Status = "undecided"
    plan: Replay | None = None
    lower_bound: int = 0
    """No plan has fewer steps or writes, whichever are minimised."""

    @property
    def writes(self) -> int:
        return len(self.plan.writes) if self.plan else 0

    def keep_if_fewer(self, plan: Replay) -> None:
        if len(plan.writes) < self.writes:
            self.keep(plan)

    def keep(self, plan: Replay) -> Replay:
        self.status, self.plan = "found", plan
        return plan


def search(problem: Problem, fewest: Fewest | None, deadline: Deadline) -> Findings:
    solvers()  # A missing extra is named even where no time is left, or no solver is needed.
    findings = Findings()
    strategy = {None: _any_plan, "steps": _fewest_steps, "writes": _fewest_writes}[fewest]
    with suppress(OutOfTimeError):
        strategy(Unrolling(problem, fewest, deadline), findings)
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
    """Close in from below, by cores, and from above, by bisection."""
    _any_plan(unrolling, findings)
    if not findings.writes:
        return
    changes = unrolling.changes()
    cores, total = Cores(unrolling.formula, changes), Counter(unrolling.formula, changes)
    for conflicts in _rounds():
        while findings.lower_bound < findings.writes:
            answer = unrolling.solver.solve(cores.assumptions, conflicts)
            if answer:
                findings.keep_if_fewer(unrolling.plan(unrolling.problem.steps))
                return
            if answer is None:
                break
            cores.relax(unrolling.solver.core())
            findings.lower_bound = max(findings.lower_bound, cores.found)
        _bisect(unrolling, findings, total, max(1, conflicts // _PROOF_FIRST))
        if findings.lower_bound == findings.writes:
            return


def _bisect(unrolling: Unrolling, findings: Findings, total: Counter, conflicts: int) -> None:
    """Look for plans with fewer writes, above any number that proves too hard."""
    low = findings.lower_bound
    while low < findings.writes:
        most = (low + findings.writes - 1) // 2
        while (bound := total.at_most(most)) is None:
            if most == low:
                return
            most = (low + most) // 2
        answer = unrolling.solver.solve([bound], conflicts)
        if answer:
            findings.keep_if_fewer(unrolling.plan(unrolling.problem.steps))
            continue
        low = most + 1
        if answer is False:
            findings.lower_bound = low


def _rounds() -> Iterator[int]:
    return (_FIRST_CONFLICTS * 2**each for each in count())
