"""Solve the Bellman equation: by sweeps, and by linear solves where sweeps are slow.

A residual adds up over every step of a long walk, so it must be driven far below the rounding of
the values themselves. The solver therefore refines: it restates the process with the advantages
under its values as rewards, and the values of that process are the correction.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from cellsteer.base.checks import Floats
from cellsteer.base.errors import InputError
from cellsteer.engines.job import Progress
from cellsteer.planning.accuracy import EPSILON, ROUNDING, attainable, magnitude
from cellsteer.planning.mdp.evaluation import Evaluator, sum_paths, take_steps
from cellsteer.planning.mdp.process import Indices, Process

Backup: TypeAlias = Callable[[Process, Floats, int], tuple[Floats, Indices]]

_SHRINKAGE = 0.03  # A policy that may yet change is not worth evaluating more closely.
_SHORT_HORIZON = 150  # Up to this, sweeps alone are quick.
_FIRST_ROUND = 8  # Sweeps.
_GOOD_ROUND = 0.25  # A round that shrinks the error this much needs no change of method.
_FIRST_DAMPING = 1e-4
_SPARE_ROUNDS = 300  # Beyond one for each state.
_SMALL_CORRECTION = 1e-3  # Of the values.


class Goal(NamedTuple):
    tolerance: float
    max_sweeps: float
    """Infinite unless the user has set it."""
    evaluates: bool
    """Whether policies are evaluated between sweeps."""
    progress: Progress | None


class Answer(NamedTuple):
    values: Floats
    rows: Indices
    error: float
    sweeps: int


def solve(
    process: Process,
    discount: float,
    goal: Goal,
    start: Floats | None = None,
    backup: Backup = Process.backup,
) -> Answer:
    """Meet the goal, or run out of its sweeps. At discount 1, endless walks must be worth -inf."""
    return _Iteration(process, discount, goal, backup).run(start)


class _Iteration:
    def __init__(self, process: Process, discount: float, goal: Goal, backup: Backup) -> None:
        self._process, self._discount, self._goal, self._backup = process, discount, goal, backup
        self._ends = process.ends
        self._can_end = bool((self._ends & (process.rewards.ravel() > -np.inf)).any())
        self._base, self._restated = np.zeros(len(process.rewards)), process
        self._sweeps, self._first_error, self._done = 0, 0.0, 0.0

    def run(self, start: Floats | None) -> Answer:
        """Alternate rounds of sweeps, which improve the policy, with its exact evaluation."""
        goal, evaluator = self._goal, Evaluator()
        if start is not None:
            self._add(start)
        # Capped value iteration is asked for to see its iterates, so nothing may hasten it.
        plain = not goal.evaluates and goal.max_sweeps < math.inf and self._discount < 1
        patient = plain or self._discount <= 1 - 1 / _SHORT_HORIZON
        length, damping, error = _FIRST_ROUND, _FIRST_DAMPING, math.inf
        for _ in range(_SPARE_ROUNDS + len(self._base)):
            answer, finished = self._sweep(math.inf if patient else length)
            if finished:
                return answer._replace(values=self._base + answer.values)
            self._add(answer.values)
            patient = plain
            length = max(length // 2, 2) if answer.error < _GOOD_ROUND * error else length + 2
            error = answer.error
            chain, residuals = self._restated.follow(answer.rows)
            # Damping bounds the cost of an early policy that never ends.
            correction = evaluator.solve(chain, residuals, self._discount, damping)
            # States that `backup` gave one row must keep one value, to the last bit.
            self._add(correction[answer.rows // self._process.rewards.shape[1]])
            damping = max(damping / 16, EPSILON**2)
        raise InputError(
            f"walks last too long for floating point, so the values may be off by {error:.2g}; "
            "use a lower discount, or a larger tolerance"
        )

    def _sweep(self, length: float) -> tuple[Answer, bool]:
        """Correct the values by about `length` sweeps, and say whether the work is over."""
        process, discount, goal = self._restated, self._discount, self._goal
        values, size = np.zeros(len(self._base)), magnitude(self._base)
        last, error_before = self._sweeps + length, math.inf
        while True:
            better, rows = self._backup(process, discount * values, self._sweeps)
            self._sweeps += 1
            low, high = self._extremes(better - values)
            horizon, rounding = self._horizon(values, high), EPSILON * magnitude(better)
            error = horizon * (max(-low, high) + rounding)
            # MacQueen: all later sweeps add between horizon * low and horizon * high.
            centred = horizon * ((high - low) / 2 + rounding) if discount < 1 else error
            enough = attainable(goal.tolerance, size + magnitude(better))
            if centred <= enough:
                if discount < 1:
                    better[~self._ends[rows]] += horizon * (low + high) / 2
                return Answer(better, rows, centred, self._sweeps), True
            self._report(centred, enough)
            error_before = centred if error_before == math.inf else error_before
            if self._sweeps == last and centred < _GOOD_ROUND**2 * error_before:
                last, error_before = last + length, centred
            capped = self._sweeps >= goal.max_sweeps
            if capped or self._sweeps == last or high - low <= ROUNDING * magnitude(better):
                return Answer(better, rows, error, self._sweeps), capped
            values = self._follow(rows, better, high - low) if goal.evaluates else better

    def _follow(self, rows: Indices, values: Floats, span: float) -> Floats:
        """Evaluate a policy as closely as is cheap."""
        chain, rewards = self._restated.follow(rows)
        chain.data *= self._discount
        if self._discount < 1 and np.diff(chain.indptr).max() <= 1:
            return sum_paths(chain, rewards, self._discount)

        def settled(changes: Floats) -> bool:
            low, high = self._extremes(changes)
            return high - low <= _SHRINKAGE * span

        followed = take_steps(chain, rewards, values, settled)
        # Without a discount, an early policy may never end, and must not drag the values down.
        return followed if self._discount < 1 else np.maximum(followed, values)

    def _add(self, correction: Floats) -> None:
        """Move the values. Advantages follow a small move exactly, even one lost in rounding."""
        self._base = self._base + correction
        if magnitude(correction) <= _SMALL_CORRECTION * magnitude(self._base):
            self._restated = self._restated.relative_to(correction, self._discount)
        else:
            self._restated = self._process.relative_to(self._base, self._discount)

    def _extremes(self, changes: Floats) -> tuple[float, float]:
        """The end of a walk is a value that stays 0."""
        low, high = float(changes.min()), float(changes.max())
        return (min(low, 0), max(high, 0)) if self._can_end else (low, high)

    def _horizon(self, correction: Floats, residual: float) -> float:
        """Bound the discounted steps of a walk, over which residuals add up to an error.

        Without a discount, a longer walk would cost more than the worst state loses. If some steps
        are free, only the chances of ending bound it, and those below rounding do not count.
        """
        if self._discount < 1:
            return self._discount / (1 - self._discount)
        rewards = self._process.rewards.ravel()
        cost = -float(rewards.max(where=~self._ends, initial=-np.inf))
        residual = max(residual, 0)
        if cost <= 2 * residual:
            return 1 / EPSILON
        spread = float(rewards.max() - (self._base + correction).min())
        return min(1 + abs(spread) / (cost - residual), 1 / EPSILON)

    def _report(self, error: float, enough: float) -> None:
        """Progress is the share of the digits that have been gained."""
        if self._goal.progress:
            self._first_error = max(self._first_error, error)
            digits = math.log(self._first_error / error) / math.log(self._first_error / enough)
            self._done = max(self._done, digits, self._sweeps / self._goal.max_sweeps)
            self._goal.progress(self._done)
