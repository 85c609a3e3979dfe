"""What can follow what in a process, whatever the probabilities. Masks are of shape (S, A)."""

from __future__ import annotations

from itertools import count

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from cellsteer.base.checks import Floats, Mask
from cellsteer.planning.mdp.process import Indices, Matrix, Process

_PLAIN_PASSES = 4  # A pass peels one layer of states, which is quick unless there are many layers.


class Graph:
    """An edge leads from a state, by one of its rows, to each state that may follow."""

    def __init__(self, process: Process) -> None:
        self._states, self._actions = self._shape = process.rewards.shape
        lengths = np.diff(process.transitions.indptr)
        self._rows = np.repeat(np.arange(len(lengths)), lengths)
        self._sources, self._targets = self._rows // self._actions, process.transitions.indices
        self.ends: Mask = (lengths == 0).reshape(self._shape)

    def end_components(self, pairs: Mask) -> tuple[Mask, Indices]:
        """Return those `pairs` that a walk by `pairs` alone can repeat for ever.

        States share a label if such a walk can go back and forth between them.
        """
        pairs = pairs & ~self.ends
        for passes in count():
            _, labels = csgraph.connected_components(self._backwards(pairs), connection="strong")
            leaving = pairs & self._pairs_with(labels[self._sources] != labels[self._targets])
            if not leaving.any():
                break
            pairs = self._without(pairs, leaving, passes)
        return pairs, labels.astype(np.intp)

    def sure_to_end(self, pairs: Mask) -> Mask:
        """Return those `pairs` after which a walk by `pairs` can end with probability 1."""
        for passes in count():
            lost = self._next_states(pairs, np.asarray((pairs & self.ends).any(axis=1))) == -1
            risky = pairs & self._pairs_with(lost[self._targets])
            if not risky.any():
                break
            pairs = self._without(pairs, risky, passes)
        return pairs

    def towards(self, pairs: Mask, goals: Mask) -> Mask:
        """Return those `pairs` that may take the next step of a shortest route to `goals`."""
        return pairs & self._pairs_with(
            self._next_states(pairs, goals)[self._sources] == self._targets
        )

    def steps_to_end(self, pairs: Mask) -> Floats:
        """Count the steps of each state's luckiest walk by `pairs` to an ending."""
        goals = np.flatnonzero((pairs & self.ends).any(axis=1))
        return np.asarray(csgraph.dijkstra(self._backwards(pairs), indices=goals, min_only=True))

    def _without(self, pairs: Mask, dropped: Mask, passes: int) -> Mask:
        """Drop some pairs, and after many passes all that may lead to a state left with none."""
        pairs = pairs & ~dropped
        if passes < _PLAIN_PASSES:
            return pairs
        edges = np.flatnonzero(pairs.ravel()[self._rows])
        edges = edges[np.argsort(self._targets[edges])]
        firsts = np.searchsorted(self._targets[edges], np.arange(self._states + 1)).tolist()
        rows, kept = self._rows[edges], pairs.ravel().tolist()
        left = pairs.sum(axis=1).tolist()
        emptied = [state for state, number in enumerate(left) if not number]
        while emptied:
            state = emptied.pop()
            for row in rows[firsts[state] : firsts[state + 1]].tolist():
                if kept[row]:
                    kept[row], source = False, row // self._actions
                    left[source] -= 1
                    if not left[source]:
                        emptied.append(source)
        return np.reshape(kept, self._shape)

    def _next_states(self, pairs: Mask, goals: Mask) -> Indices:
        """A goal is its own next state, and a state with no route has -1."""
        _, following, _ = csgraph.dijkstra(
            self._backwards(pairs),
            indices=np.flatnonzero(goals),
            return_predecessors=True,
            min_only=True,
        )
        return np.where(goals, np.arange(self._states), np.maximum(following, -1))

    def _backwards(self, pairs: Mask) -> Matrix:
        kept = pairs.ravel()[self._rows]
        edges = self._targets[kept].astype(np.int32), self._sources[kept].astype(np.int32)
        graph = sparse.csr_array((np.ones(len(edges[0])), edges), shape=(self._states,) * 2)
        graph.sum_duplicates()  # SciPy 1.13.0 keeps parallel edges, and then loops for ever.
        graph.data[:] = 1
        return graph

    def _pairs_with(self, edges: Mask) -> Mask:
        pairs = np.zeros(self._shape, bool)
        pairs.ravel()[self._rows[edges]] = True
        return pairs
