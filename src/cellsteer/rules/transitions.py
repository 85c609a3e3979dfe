"""Transitions: how a cell and its neighbours decide the cell's next state."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from cellsteer.base.checks import Integers
from cellsteer.rules.tables import Table, read_only


@dataclass(frozen=True, init=False)
class Transition(ABC):
    """A lookup in `outputs`, by the cell's state and then by an entry that its neighbours give.

    Neighbour i in state s adds `weights(neighbours)[i] * values(neighbours)[s]` to the entry.
    """

    outputs: Table = field(compare=False)
    """(states, entries): next states, or in two states the chances of a live cell."""
    _content: tuple[tuple[int, ...], bytes] = field(repr=False)

    def __init__(self, outputs: Table) -> None:
        object.__setattr__(self, "outputs", read_only(outputs))
        object.__setattr__(self, "_content", (outputs.shape, outputs.tobytes()))

    @property
    def states(self) -> int:
        return len(self.outputs)

    @property
    def probabilistic(self) -> bool:
        return self.outputs.dtype != np.uint8

    @staticmethod
    @abstractmethod
    def terms(states: int, neighbours: int) -> tuple[Integers, Integers]:
        """Return a weight for each neighbour and a value for each state."""


class Arrangements(Transition):
    """A table with an entry for each arrangement of the neighbours, the first most significant."""

    @staticmethod
    def terms(states: int, neighbours: int) -> tuple[Integers, Integers]:
        return states ** np.arange(neighbours)[::-1], np.arange(states)


class Counts(Transition):
    """A function of how many neighbours are in each state from 1 up, the last most significant."""

    @staticmethod
    def terms(states: int, neighbours: int) -> tuple[Integers, Integers]:
        return np.ones(neighbours, np.int64), np.r_[0, (neighbours + 1) ** np.arange(states - 1)]
