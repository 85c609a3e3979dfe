"""Neighbourhoods: the cells around a cell that its next state may depend on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Integers, Mask


@dataclass(frozen=True, repr=False)
class Neighbourhood:
    """The neighbours of a cell, on a ring or on a lattice. The cell itself is not among them."""

    dimensions: int
    radius: int
    """How far the furthest neighbour lies, along any axis."""
    _members: bytes

    @classmethod
    def of(cls, block: ArrayLike) -> "Neighbourhood":
        """Take the cells that are true in a row or a square of odd side, around its middle."""
        members = np.array(block, np.bool_)
        members.flat[members.size // 2] = False
        return cls(members.ndim, len(members) // 2, members.tobytes())

    def block(self, radius: int | None = None) -> Mask:
        """Return which cells are neighbours, in the row or square of a radius at least its own."""
        members = np.frombuffer(self._members, np.bool_)
        members = members.reshape((2 * self.radius + 1,) * self.dimensions)
        return members if radius is None else np.pad(members, radius - self.radius)

    @cached_property
    def offsets(self) -> Integers:
        """The (neighbours, dimensions) steps from a cell to each neighbour, in reading order."""
        offsets = np.argwhere(self.block()) - self.radius
        offsets.setflags(write=False)
        return offsets

    def __len__(self) -> int:
        return len(self.offsets)

    def __repr__(self) -> str:
        return f"<{len(self)} neighbours within {self.radius} in {self.dimensions} dimensions>"


def line(radius: int) -> Neighbourhood:
    return Neighbourhood.of(np.ones(2 * radius + 1))


MOORE = Neighbourhood.of(np.ones((3, 3)))
VON_NEUMANN = Neighbourhood.of([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
HEXAGONAL = Neighbourhood.of([[1, 1, 0], [1, 0, 1], [0, 1, 1]])
