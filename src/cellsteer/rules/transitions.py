"""Transitions: how a cell and its neighbours decide the cell's next state.

Each kind leads to an **outcome**. That is the next state itself, or if there are `chances` their
row, which holds the chance of each next state.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats, Integers
from cellsteer.rules.tables import Table, read_only

Outcomes: TypeAlias = NDArray[Any]  # Unsigned, and as narrow as they can be.

CELL = -1  # In a tree's `reads`, the cell itself.


@dataclass(frozen=True, eq=False)
class Transition(ABC):
    chances: Floats | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        arrays = {name: read_only(array) for name, array in vars(self).items() if array is not None}
        content = [type(self), *((array.shape, array.tobytes()) for array in arrays.values())]
        vars(self).update(arrays, _content=tuple(content))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Transition) and vars(self)["_content"] == vars(other)["_content"]

    def __hash__(self) -> int:
        return hash(vars(self)["_content"])

    @property
    @abstractmethod
    def states(self) -> int: ...

    @abstractmethod
    def outcomes_for(self, cells: Cells, neighbours: Cells) -> Outcomes:
        """Return the outcomes of (cases,) cells with (neighbours, cases) states around them."""

    @abstractmethod
    def fits(self, neighbours: int) -> bool:
        """Say whether every case of so many neighbours leads to an outcome, as kernels assume."""

    def arrays(self) -> dict[str, Table | None]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def outputs(self, outcomes: Outcomes) -> Table:
        """Return next states, or chances: in two states of a live cell, and else of each state."""
        if self.chances is None:
            return outcomes
        return self.chances[outcomes, 1] if self.states == 2 else self.chances[outcomes]

    @cached_property
    def outcome_count(self) -> int:
        return self.states if self.chances is None else len(self.chances)


@dataclass(frozen=True, eq=False)
class Lookup(Transition):
    """A list of `outcomes`, in which those of a cell in state c begin at `starts[c]`.

    Its neighbour i, in state s, adds `weights(neighbours)[i] * values[c, s]` to that place. States
    with one value are alike to that cell, and state 0 has the value 0.
    """

    values: Integers
    starts: Integers
    outcomes: Outcomes

    @property
    def states(self) -> int:
        return len(self.starts)

    @abstractmethod
    def weights(self, neighbours: int) -> Integers: ...

    def outcomes_for(self, cells: Cells, neighbours: Cells) -> Outcomes:
        entries = self.starts[cells]
        for weight, states in zip(self.weights(len(neighbours)), neighbours, strict=True):
            entries += weight * self.values[cells, states]
        return self.outcomes[entries]

    def fits(self, neighbours: int) -> bool:
        if self.values.shape != (self.states,) * 2 or {self.outcomes.ndim, self.starts.ndim} != {1}:
            return False
        lengths = self.weights(neighbours).sum(dtype=float) * self.values.max(axis=1) + 1
        lowest = min(self.values.min(), self.starts.min(), self.weights(neighbours).min())
        whole = np.array_equal(np.r_[self.starts, len(self.outcomes)], np.r_[0, lengths.cumsum()])
        based = lowest >= 0 and not self.values[:, 0].any()
        return bool(whole and based and self.outcomes.max() < self.outcome_count)

    @classmethod
    def of_two_states(cls, outcomes: Outcomes, chances: Floats | None = None) -> Self:
        """Take the outcomes of a dead cell and then those of a live one, as many of each."""
        starts = np.array([0, len(outcomes) // 2])
        return cls(np.array([[0, 1], [0, 1]]), starts, outcomes, chances=chances)

    def rows(self) -> Outcomes:
        """Return a `row` for each state, given `shared_values`. A lone outcome fills its row."""
        return np.array(np.broadcast_arrays(*map(self.row, range(self.states))))

    def row(self, state: int) -> Outcomes:
        """Return the outcomes of a cell in one state."""
        end = self.starts[state + 1] if state + 1 < self.states else len(self.outcomes)
        return self.outcomes[self.starts[state] : end]

    @cached_property
    def shared_values(self) -> Integers | None:
        """The values, if they are the same to every cell whose neighbours matter."""
        values: Integers = self.values.max(axis=0)
        return values if (self.values[self.values.any(axis=1)] == values).all() else None


class Arrangements(Lookup):
    """A table of every arrangement of the neighbours, the first most significant."""

    def weights(self, neighbours: int) -> Integers:
        return int(self.values.max() + 1) ** np.arange(neighbours)[::-1]


class Counts(Lookup):
    """A function of how many neighbours have each value, wherever they are."""

    def weights(self, neighbours: int) -> Integers:
        return np.ones(neighbours, np.int64)


@dataclass(frozen=True, eq=False)
class Tree(Transition):
    """A decision tree whose equal branches are shared, for a table too large to list.

    From node 0, each of `reads` names a neighbour or the `CELL`, whose state picks the next node
    from the row of `nodes`. After the last, that number is the outcome.
    """

    reads: Integers
    nodes: Integers

    @property
    def states(self) -> int:
        return int(self.nodes.shape[1])

    def outcomes_for(self, cells: Cells, neighbours: Cells) -> Outcomes:
        at = np.zeros(len(cells), np.int64)
        for read in self.reads:
            at = self.nodes[at, cells if read == CELL else neighbours[read]]
        return narrowed(at, self.outcome_count)

    def fits(self, neighbours: int) -> bool:
        if sorted(self.reads.tolist()) != list(range(CELL, neighbours)) or self.nodes.min() < 0:
            return False
        if self.nodes.ndim != 2 or self.nodes.max() >= max(len(self.nodes), self.outcome_count):
            return False
        at = np.zeros(1, np.int64)
        for _ in self.reads:
            if at.max() >= len(self.nodes):
                return False
            at = np.unique(self.nodes[at])
        return bool(at.max() < self.outcome_count)


def narrowed(outcomes: NDArray[Any], count: int) -> Outcomes:
    return outcomes.astype(np.uint8 if count <= 256 else np.uint32, copy=False)


def distinct(outputs: Table) -> tuple[Outcomes, Floats | None]:
    """Return the outcomes and the chances of next states, or of (cases, states) chances."""
    if outputs.ndim == 1:
        return outputs.astype(np.uint8, copy=False), None
    if np.count_nonzero(outputs) == len(outputs):
        return outputs.argmax(axis=1).astype(np.uint8), None
    chances, outcomes = np.unique(outputs + 0.0, axis=0, return_inverse=True)
    return narrowed(outcomes.ravel(), len(chances)), chances


def as_chances(alive: Table) -> Table:
    """Return a two-state table as `distinct` takes it."""
    return alive if alive.dtype == np.uint8 else np.stack([1 - alive, alive], axis=-1)
