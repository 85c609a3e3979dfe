"""Put questions to the solver until a problem is settled, or time is up.

A hard proof must not hold up an easy plan, so a search for the least goes in rounds, and each round
allows a question more conflicts. The clock only ever ends a search, so one that ends by itself has
the same result on any machine. So quick plans are kept apart, for a search that is cut short.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, zip_longest
from typing import Literal, TypeAlias

import numpy as np

from cellsteer.base.checks import Integers
from cellsteer.control.exact.counting import Cores, Counter
from cellsteer.control.exact.problem import Fewest, Problem, Replay
from cellsteer.control.exact.solver import Deadline, OutOfTimeError, solvers
from cellsteer.control.exact.unrolling import Unrolling

Status: TypeAlias = Literal["found", "impossible", "undecided"]

_FIRST_CONFLICTS = 20_000
_PROOF_FIRST = 16  # A proof from below gets so many times the conflicts of each try from above.
_MOST_PRUNED = 1000  # Each costs a replay, while the search itself waits.
_QUICK_CONFLICTS = (100, 400, 1600, 6400)
_QUICK_AFTER_SHARE, _QUICK_AFTER_SECONDS = 0.1, 5  # Whichever comes first.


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
        if self.plan is None or len(plan.writes) < self.writes:
            self.keep(plan)

    def keep(self, plan: Replay) -> Replay:
        self.status, self.plan = "found", plan
        return plan


def search(problem: Problem, fewest: Fewest | None, deadline: Deadline, findings: Findings) -> None:
    """Fill in `findings`, which are true whenever the search ends, even by Ctrl-C."""
    solvers()  # A missing extra is named even where no time is left, or no solver is needed.
    strategy = {None: _any_plan, "steps": _fewest_steps, "writes": _fewest_writes}[fewest]
    with suppress(OutOfTimeError):
        unrolling, quick = Unrolling(problem, fewest, deadline), Findings()
        if fewest == "writes":
            deadline.call_after(
                min(_QUICK_AFTER_SHARE * deadline.seconds, _QUICK_AFTER_SECONDS),
                lambda: _quick_plans(problem, findings.plan, deadline, quick),
            )
        try:
            strategy(unrolling, findings)
        except (OutOfTimeError, KeyboardInterrupt):
            if quick.plan:
                findings.keep_if_fewer(quick.plan)
            raise
        if findings.plan is None:
            findings.status = "impossible"
    deadline.finish()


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


def _quick_plans(
    problem: Problem, known: Replay | None, deadline: Deadline, quick: Findings
) -> None:
    """Prune plans that write only in the first step, or only in the last, and the known one."""
    steps = (0, problem.steps - 1) if problem.writing_steps > 1 else ()
    for tries in zip_longest(*(_in_one_step(problem, step, deadline) for step in steps)):
        for writes in tries:
            if writes is not None:
                _prune(problem, writes, deadline, quick)
    if known:
        _prune(problem, known.writes, deadline, quick)


def _in_one_step(problem: Problem, step: int, deadline: Deadline) -> Iterator[Integers | None]:
    """Yield ever fewer writes at this step that meet the target at the next; None for a miss."""
    short = replace(problem, start=problem.unsteered[step], steps=1, writing_steps=1)
    unrolling, findings = Unrolling(short, "writes", deadline), Findings()
    if unrolling.is_out_of_reach(1):
        return
    unrolling.require_goal()
    if not unrolling.solver.solve([], _FIRST_CONFLICTS):
        return
    later = step * np.eye(problem.start.ndim + 2, dtype=np.int64)[0]
    yield findings.keep(unrolling.plan(1)).writes + later
    total = Counter(unrolling.formula, unrolling.changes())
    for conflicts in _QUICK_CONFLICTS:
        before = findings.plan
        _bisect(unrolling, findings, total, conflicts)
        yield (
            findings.plan.writes + later if findings.plan and findings.plan is not before else None
        )


def _prune(problem: Problem, writes: Integers, deadline: Deadline, best: Findings) -> None:
    """If these writes meet the target, drop each in turn that the engine shows to be needless."""
    plan = problem.replay(writes, problem.steps)
    if problem.fault(plan):
        return
    best.keep_if_fewer(plan)
    for write in plan.writes[:_MOST_PRUNED]:
        deadline.check()
        shorter = problem.replay(plan.writes[(plan.writes != write).any(axis=1)], problem.steps)
        if not problem.fault(shorter):
            best.keep_if_fewer(plan := shorter)


def _rounds() -> Iterator[int]:
    return (_FIRST_CONFLICTS * 2**each for each in count())
