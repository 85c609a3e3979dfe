"""Tables: the next state of a cell, or its chance to be live, for each neighbourhood code."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import real_numbers
from cellsteer.base.errors import InputError

Table = NDArray[Any]  # uint8 states or float64 probabilities.
Codes = NDArray[np.intp]

NW, N, NE, W, C, E, SW, S, SE = (1 << bit for bit in range(8, -1, -1))
PLANE_SIZE = 512
LINE_SIZES = {1: 8, 2: 32, 3: 128}  # By radius.
CODES = np.arange(PLANE_SIZE)

_KINDS = {PLANE_SIZE: (2, 1)} | {size: (1, radius) for radius, size in LINE_SIZES.items()}


class Partition(NamedTuple):
    """A division of the neighbourhood codes into classes that a rule does not tell apart."""

    labels: Codes  # The class of each code. Classes are numbered from 0 with no gap.

    def expand(self, outputs: ArrayLike) -> Table:
        """Return the table that gives every code the output of its class."""
        return np.ravel(outputs)[self.labels]

    def condense(self, table: Table) -> Table | None:
        """Return the output of each class, or None if `table` varies within a class."""
        outputs = np.empty(self.labels.max() + 1, table.dtype)
        outputs[self.labels] = table
        return outputs if np.array_equal(self.expand(outputs), table) else None


def by_cell_and(labels: Codes) -> Partition:
    """Split classes of neighbours by the centre: a dead cell's classes, then a live cell's."""
    return Partition(labels + np.where(CODES & C, labels.max() + 1, 0))


def live_among(cells: int) -> Codes:
    """Count, for every code, the live ones among the bits of `cells`."""
    return np.asarray(np.bitwise_count(CODES & cells), np.intp)


NEIGHBOURS = NW | N | NE | W | E | SW | S | SE
TOTALISTIC = Partition(live_among(NEIGHBOURS | C))
OUTER_TOTALISTIC = by_cell_and(live_among(NEIGHBOURS))


def by_code(table: ArrayLike) -> tuple[Table, int, int]:
    """Check a user's table, whose shape tells its kind.

    Return its outputs by code, its dimensions and its radius.
    """
    outputs = real_numbers("table", table, 0, 1) + 0.0  # Turns -0.0, which has other bytes, into 0.
    if outputs.shape == (10,):
        outputs = TOTALISTIC.expand(outputs)
    elif outputs.shape == (2, 9):
        outputs = OUTER_TOTALISTIC.expand(outputs)
    elif outputs.ndim != 1 or outputs.size not in _KINDS:
        raise InputError(
            f"a rule's table cannot have shape {outputs.shape}; give 8, 32 or 128 entries in one "
            "dimension, and 512, 10 (totalistic) or 2x9 (outer-totalistic) in two"
        )
    dimensions, radius = _KINDS[outputs.size]
    if np.array_equal(states := outputs.astype(np.uint8), outputs):
        return states, dimensions, radius
    if outputs.size != PLANE_SIZE or OUTER_TOTALISTIC.condense(outputs) is None:
        raise InputError(
            "a probabilistic rule must be two-dimensional and depend only on the cell and its "
            "count of live neighbours; give any other rule the outputs 0 and 1 only"
        )
    return outputs, dimensions, radius


def read_only(table: Table) -> Table:
    """Return a copy over bytes, which nothing can make writable again."""
    return np.frombuffer(table.tobytes(), table.dtype).reshape(table.shape)
