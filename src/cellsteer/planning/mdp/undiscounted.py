"""Discount 1. The process is first reduced to one in which every endless walk is worth -inf.

Then the Bellman equation has one solution (Bertsekas and Tsitsiklis, 1991).
"""

from __future__ import annotations

import math

import numpy as np

from cellsteer.base.checks import Floats, Mask
from cellsteer.base.errors import InputError
from cellsteer.planning.accuracy import ROUNDING, magnitude
from cellsteer.planning.mdp import iteration
from cellsteer.planning.mdp.graph import Graph
from cellsteer.planning.mdp.iteration import Answer, Goal
from cellsteer.planning.mdp.process import Indices, Process, name_pair

_CAUTION = 16


def solve(process: Process, goal: Goal) -> Answer:
    walk, sweeps = _Reduction(process), 0
    if not goal.evaluates and goal.max_sweeps < math.inf:
        iterate = _iterate(process, ~walk.doomed, goal)
        if iterate.sweeps == goal.max_sweeps:
            return iterate._replace(values=np.where(walk.doomed, -np.inf, iterate.values))
        start, sweeps = walk.levelled(iterate.values), iterate.sweeps
    else:
        start = walk.first_guess()
    rest = goal._replace(max_sweeps=goal.max_sweeps - sweeps)
    values, rows, error, more = iteration.solve(walk.process, 1, rest, start, walk.backup)
    return Answer(np.where(walk.doomed, -np.inf, values), walk.own_rows(rows), error, sweeps + more)


def _iterate(process: Process, finite: Mask, goal: Goal) -> Answer:
    """Make plain sweeps from 0, until they run out or the `finite` values come to rest."""
    values, sweeps = np.zeros(len(finite)), 0
    while True:
        better, rows = process.backup(values)
        change, values, sweeps = magnitude((better - values) * finite), better, sweeps + 1
        if sweeps == goal.max_sweeps or change <= max(goal.tolerance, ROUNDING * magnitude(values)):
            return Answer(values, rows, math.inf, sweeps)
        if goal.progress:
            goal.progress(sweeps / goal.max_sweeps)


class _Reduction:
    """A process without its free loops, and without the states that cannot avoid costly ones.

    States between which a walk can roam for nothing form a pool. They share their best way out,
    and roaming for ever becomes an ending that is worth 0.
    """

    def __init__(self, original: Process) -> None:
        rewards = original.rewards
        self._graph = Graph(original)
        self._refuse_endless_gain(original)
        self._roaming, self._pools = self._graph.end_components(rewards == 0)
        self._pooled = np.flatnonzero(self._roaming.any(axis=1))
        process, allowed = original.ending_at(self._roaming), rewards > -np.inf
        safe = Graph(process).sure_to_end(allowed)
        self.doomed = np.logical_not(safe.any(axis=1))
        last_resorts = allowed & self.doomed[:, None]
        process = process._replace(rewards=np.where(safe | last_resorts, rewards, -np.inf))
        self.process = process.ending_at(last_resorts)

    def first_guess(self) -> Floats:
        """Any start converges, but from low values that slope to the endings, walks soon end."""
        rewards = self.process.rewards
        allowed = rewards > -np.inf
        steps = Graph(self.process).steps_to_end(allowed)
        return self.levelled(_CAUTION * float(rewards.min(where=allowed, initial=0)) * (1 + steps))

    def levelled(self, values: Floats) -> Floats:
        """Give the states of each pool the best of their values."""
        best = np.full(len(values), -np.inf)
        np.maximum.at(best, self._pools, values)
        return best[self._pools]

    def backup(self, process: Process, values: Floats, turn: int = 0) -> tuple[Floats, Indices]:
        """Back up as a process does, but give each state of a pool the best row of them all."""
        better, rows = process.backup(values, turn)
        ranked = self._pooled[np.argsort(-better[self._pooled])]
        _, firsts, pools = np.unique(self._pools[ranked], return_index=True, return_inverse=True)
        leaders = ranked[firsts][pools]
        better[ranked], rows[ranked] = better[leaders], rows[leaders]
        return better, rows

    def own_rows(self, rows: Indices) -> Indices:
        """Return each state's own row. One that took another's roams towards that state."""
        states, actions = np.arange(len(rows)), self._roaming.shape[1]
        own = rows // actions == states
        ways = self._graph.towards(self._roaming, own).argmax(axis=1)
        return np.where(own, rows, states * actions + ways)

    def _refuse_endless_gain(self, process: Process) -> None:
        gains = (process.rewards > 0) & ~self._graph.ends
        if gains.any():
            gains &= self._graph.end_components(process.rewards > -np.inf)[0]
        if gains.any():
            row = np.argmax(gains)
            raise InputError(
                f"{name_pair(process.transitions, row)} earns {process.rewards.flat[row]} and can "
                "be repeated for ever, so discount=1 may have no finite answer; use a discount "
                "below 1, or list the state in terminals"
            )
