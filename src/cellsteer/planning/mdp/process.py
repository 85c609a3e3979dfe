"""A finite Markov decision process in the one form that the solver trusts."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cellsteer.base.checks import Floats, Mask
from cellsteer.planning.accuracy import ROUNDING, magnitude

Indices: TypeAlias = NDArray[np.intp]
Matrix: TypeAlias = "sparse.csr_array[np.float64, tuple[int, int]]"


class Process(NamedTuple):
    """Both arrays may be the caller's own, so they are never written to."""

    transitions: Matrix
    """Row s * A + a is for state s and action a. It sums to 1, or is empty and ends the walk."""
    rewards: Floats
    """(S, A). A forbidden action has -inf, and every state has some other."""

    @property
    def ends(self) -> Mask:
        """Which rows end the walk."""
        return np.equal(self.transitions.indptr[1:], self.transitions.indptr[:-1])

    def backup(self, values: Floats, turn: int = 0) -> tuple[Floats, Indices]:
        """Return each state's best reward plus expected `values`, and the row that earns it.

        The actions take turns to win ties. Where nothing is known yet, successive policies then
        try every direction, which carries values along corridors in far fewer sweeps.
        """
        worths = expected(self.transitions, values).reshape(len(values), -1)
        worths += self.rewards
        favoured = worths[:, turn % worths.shape[1]]
        unbiased = favoured.copy()
        favoured += ROUNDING / 2 * magnitude(values)
        rows = worths.argmax(axis=1) + np.arange(0, worths.size, worths.shape[1])
        favoured[:] = unbiased
        return worths.take(rows), rows

    def follow(self, rows: Indices) -> tuple[Matrix, Floats]:
        """Return the transitions and the rewards of the policy that takes `rows`."""
        return self.transitions[rows], self.rewards.flat[rows]

    def relative_to(self, values: Floats, discount: float) -> Process:
        """Return the process whose values are this one's less `values`.

        Its rewards are the advantages, summed from differences so that large values cancel exactly.
        """
        matrix, (_, actions) = self.transitions, self.rewards.shape
        steps = values.take(matrix.indices)
        steps -= np.repeat(values, np.diff(matrix.indptr[::actions]))
        steps *= matrix.data
        drifts = sparse.csr_array((steps, matrix.indices, matrix.indptr), shape=matrix.shape)
        lost = np.where(self.ends, 1, 1 - discount).reshape(-1, actions) * values[:, None]
        gained = discount * expected(drifts, np.ones(len(values))).reshape(-1, actions)
        return self._replace(rewards=self.rewards + (gained - lost))

    def ending_at(self, pairs: Mask) -> Process:
        """Return the process in which nothing follows these (state, action) pairs."""
        if not pairs.any():
            return self
        return self._replace(transitions=scaled_rows(self.transitions, ~pairs.ravel()))


def expected(matrix: Matrix, values: Floats) -> Floats:
    """Return, for each row, the expected value of the next state."""
    return np.asarray(matrix @ values) if values.any() else np.zeros(matrix.shape[0])


def name_pair(transitions: Matrix, row: int | np.integer[Any]) -> str:
    state, action = divmod(int(row), transitions.shape[0] // transitions.shape[1])
    return f"state {state}, action {action}"


def scaled_rows(matrix: Matrix, factors: Floats | Mask) -> Matrix:
    """Return a copy with each row multiplied by its factor, and with no stored zeros."""
    scaled = matrix.copy()
    scaled.data *= np.repeat(factors, np.diff(matrix.indptr))
    scaled.eliminate_zeros()
    return scaled
