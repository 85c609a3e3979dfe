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
        return outputs if (outputs[self.labels] == table).all() else None


def by_cell_and(labels: Codes) -> Partition:
    """Split classes of neighbours by the centre: a dead cell's classes, then a live cell's."""
    return Partition(labels + np.where(CODES & C, labels.max() + 1, 0))


def live_among(cells: int) -> Codes:
    """Count, for every code, the live ones among the bits of `cells`."""
    return np.asarray(np.bitwise_count(CODES & cells), np.intp)


NEIGHBOURS = NW | N | NE | W | E | SW | S | SE
TOTALISTIC = Partition(live_among(NEIGHBOURS | C))
OUTER_TOTALISTIC = by_cell_and(live_among(NEIGHBOURS))


def by_code(table: ArrayLike, dimensions: int | None = None) -> tuple[Table, int, int]:
    """Check a user's two-state table, whose shape tells its kind.

    Return its outputs by code, its dimensions and its radius.
    """
    outputs = real_numbers("table", table, 0, 1) + 0.0  # Turns -0.0, which has other bytes, into 0.
    if outputs.shape in ((10,), (2, 9)):
        outputs = (TOTALISTIC if outputs.ndim == 1 else OUTER_TOTALISTIC).expand(outputs)
    radius = (outputs.size.bit_length() - 2) // 2
    dimensions = dimensions or (2 if outputs.size == PLANE_SIZE else 1)
    if outputs.shape != (PLANE_SIZE if dimensions == 2 else 2 << 2 * max(radius, 1),):
        raise InputError(
            f"a rule's table cannot have shape {np.shape(table)}; give 8, 32, 128 or another "
            "2^(2 radius + 1) entries in one dimension, and 512, 10 (totalistic) or 2x9 "
            "(outer-totalistic) in two"
        )
    states = outputs.astype(np.uint8)
    return (
        states if (states == outputs).all() else outputs,
        dimensions,
        1 if dimensions == 2 else radius,
    )


def read_only(table: Table) -> Table:
    """Return a copy over bytes, which nothing can make writable again."""
    return np.frombuffer(table.tobytes(), table.dtype).reshape(table.shape)
