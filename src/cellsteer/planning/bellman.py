"""Value iteration on a terrain. It starts from the plan without slip, which ranks the patches."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats, Mask
from cellsteer.base.limits import require_memory
from cellsteer.base.patches import GROUND, PIT, ROCK, Prices
from cellsteer.engines.job import Progress, within
from cellsteer.planning.accuracy import ROUNDING, magnitude

if TYPE_CHECKING:
    from cellsteer.planning.mdp.process import Process
    from cellsteer.planning.relaxation import Network

_BYTES_A_PATCH = 120
_BYTES_A_STATE = 1500  # In the general solver, with its factors.
_USUAL_SWEEPS = 30
# About what the general solver costs, for each patch and to begin with.
_PATIENT_SWEEPS, _PATIENT_UPDATES = 3000, 10**7
_CAUTION = 4  # A first guess is pessimistic, since a hopeful one would lure the settled patches.


class Solution(NamedTuple):
    values: Floats
    policy: Mask
    error: float
    sweeps: int


def settle(
    kinds: Cells,
    exact: Solution,
    stranded: Mask,
    prices: Prices,
    slip: float,
    tolerance: float,
    max_sweeps: float,
    progress: Progress | None,
) -> Solution:
    """Turn the `exact` solution without slip into that with it.

    Where relaxation is slow, or rounding stops it short, the general solver finishes the work.
    """
    from cellsteer.planning.relaxation import relax

    problem = _Problem(kinds, exact, stranded, prices, slip)
    if prices.discount == 1:
        top = max(prices.rock, prices.pit)
        values = problem.with_fixed(top - _CAUTION * (top - problem.ceilings))
    else:
        values = problem.with_fixed(np.full(problem.count, prices.forever))
    count = max(problem.count, 1)
    budget = int(min(max_sweeps * count, _PATIENT_SWEEPS * count + _PATIENT_UPDATES))
    updates, threshold = 0, math.inf

    def share_done(more: int = 0) -> float:
        return (updates + more) / (updates + more + _USUAL_SWEEPS * count)

    watch = (lambda more: progress(share_done(more))) if progress else None
    while True:
        enough = tolerance / problem.horizon(values) / 2
        threshold = max(min(enough, threshold / 8), _resolution(values))
        updates += relax(problem.network, values, threshold, budget - updates, watch)
        solution = problem.solution(values, tolerance, updates // count)
        if solution.error <= tolerance or solution.sweeps >= max_sweeps:
            return solution
        # Judged by the new values, since a first guess may be far larger and so far coarser.
        if updates >= budget or threshold <= 2 * _resolution(values):
            break

    from cellsteer.planning.mdp import iteration

    rest = within(progress, share_done(), 1)
    goal = iteration.Goal(tolerance, max_sweeps - solution.sweeps, True, rest)
    answer = iteration.solve(problem.process(slip), prices.discount, goal, values)
    values = problem.with_fixed(answer.values[: problem.count])
    solution = problem.solution(values, tolerance, solution.sweeps + answer.sweeps)
    return solution._replace(error=answer.error)


def sweep(
    kinds: Cells,
    exact: Solution,
    prices: Prices,
    slip: float,
    sweeps: int,
    progress: Progress | None,
) -> Solution:
    """Apply the Bellman equation `sweeps` times to all the patches at once, from values of 0."""
    from cellsteer.planning.relaxation import appraise

    problem = _Problem(kinds, exact, np.zeros(exact.values.shape, bool), prices, slip)
    values, moves = problem.with_fixed(np.zeros(problem.count)), np.empty((problem.count, 4), bool)
    for done in range(sweeps):
        if progress:
            progress(done / sweeps)
        values[: problem.count] = appraise(problem.network, values, 0.0, moves)
    return problem.solution(values, 0.0, sweeps)


class _Problem:
    """The ground that is not `left_out`, ranked by its value without slip."""

    def __init__(
        self, kinds: Cells, exact: Solution, left_out: Mask, prices: Prices, slip: float
    ) -> None:
        require_memory(kinds.size * _BYTES_A_PATCH, "value iteration", "use a smaller terrain")
        self._exact, self._prices = exact, prices
        patches = np.flatnonzero((kinds[1:-1, 1:-1] == GROUND) & ~left_out)
        self._patches = patches[np.argsort(-exact.values.ravel()[patches], kind="stable")]
        self.count, self.ceilings = len(patches), exact.values.ravel()[self._patches]
        self.network = self._network(kinds, slip)

    def with_fixed(self, values: Floats) -> Floats:
        """Append the values of a wall, a rock and a pit."""
        return np.append(values, [0, self._prices.rock, self._prices.pit])

    def horizon(self, values: Floats, residual: float = 0.0) -> float:
        """Bound the discounted moves of a walk, over which residuals add up to an error.

        The discount sets one bound. Costly moves set another: a longer walk would be worth less
        than the worst patch is.
        """
        reward, discount, rock, pit, _ = self._prices
        best_end = max(rock, pit) if discount == 1 else max(rock, pit, 0)
        spread = best_end - float(values[: self.count].min(initial=min(rock, pit)))
        by_cost = 1 + spread / (-reward - residual) if residual < -reward else math.inf
        return by_cost if discount == 1 else min(by_cost, 1 / (1 - discount))

    def solution(self, values: Floats, tolerance: float, sweeps: int) -> Solution:
        """Moves that `tolerance` cannot tell apart are all best."""
        from cellsteer.planning.relaxation import appraise

        moves = np.empty((self.count, 4), bool)
        slack = tolerance + _resolution(values)
        backed_up = appraise(self.network, values, slack, moves)
        residual = float(np.abs(backed_up - values[: self.count]).max(initial=0))
        grid, policy = self._exact.values.copy(), self._exact.policy.copy()
        grid.ravel()[self._patches] = values[: self.count]
        policy.view(np.uint32).ravel()[self._patches] = moves.view(np.uint32).ravel()
        return Solution(grid, policy, residual * self.horizon(values, residual), sweeps)

    def process(self, slip: float) -> Process:
        """Return the same problem as a matrix. Its states are laid out as `with_fixed` has them."""
        from scipy import sparse

        from cellsteer.planning.mdp.process import Process

        count, fixed = self.count, self.with_fixed(np.empty(0))
        require_memory(
            count * _BYTES_A_STATE, "reaching the tolerance", "use a larger one, or max_sweeps"
        )
        around = self.network.neighbours.astype(np.int32)
        ahead = np.where(around == count, np.arange(count, dtype=np.int32)[:, None], around)
        targets = np.stack([np.roll(ahead, turn, axis=1) for turn in (0, 1, -1)], axis=2).ravel()
        rows = np.arange(4 * count, dtype=np.int32).repeat(3)
        chances = np.tile([1 - slip, slip / 2, slip / 2], 4 * count)
        states = count + len(fixed)
        transitions = sparse.csr_array((chances, (rows, targets)), shape=(4 * states, states))
        transitions.eliminate_zeros()
        rewards = self.with_fixed(np.full(count, self._prices.reward))
        return Process(transitions, np.broadcast_to(rewards[:, None], (states, 4)))

    def _network(self, kinds: Cells, slip: float) -> Network:
        from cellsteer.planning.relaxation import Network

        pitch, wall = kinds.shape[1], self.count
        places = self._patches + 2 * (self._patches // (pitch - 2)) + pitch + 1
        ranks = np.full(kinds.size, wall, np.uint32)
        ranks[kinds.ravel() == ROCK], ranks[kinds.ravel() == PIT] = wall + 1, wall + 2
        ranks[places] = np.arange(self.count)
        neighbours = np.empty((self.count, 4), np.uint32)
        blocked = np.zeros(self.count, np.uint8)
        for way, offset in enumerate((-pitch, 1, pitch, -1)):
            neighbours[:, way] = there = ranks.take(places + offset)
            blocked |= (there == wall).view(np.uint8) << way
        level_ends = np.append(
            np.flatnonzero(self.ceilings[1:] != self.ceilings[:-1]) + 1, self.count
        )
        reward, discount = self._prices.reward, self._prices.discount
        ahead, aside = discount * (1 - slip), discount * slip / 2
        return Network(
            neighbours, blocked, level_ends, reward, ahead, aside, _retries(discount, slip)
        )


def _resolution(values: Floats) -> float:
    """Return the largest change that may be mere rounding."""
    return ROUNDING / 2 * magnitude(values)


def _retries(discount: float, slip: float) -> NDArray[np.float64]:
    """By blocked ways and move, sum the discounted chances of still being here."""
    is_open = 1 - (np.arange(16)[:, None] >> np.arange(4) & 1)
    leaves = (1 - slip) * is_open + slip / 2 * (np.roll(is_open, 1, 1) + np.roll(is_open, -1, 1))
    with np.errstate(divide="ignore"):
        retries: Floats = 1 / (1 - discount + discount * leaves)
    return retries
