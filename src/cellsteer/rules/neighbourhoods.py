"""Neighbourhoods: the cells around a cell that its next state may depend on."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Integers, Mask, integers, one_of, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_RADIUS

# Whether the cell y rows down and x columns across is a neighbour, within the square of radius r.
SHAPES: dict[str, Callable[[Any, Any, int], Any]] = {
    "moore": lambda y, x, r: True,
    "von_neumann": lambda y, x, r: abs(y) + abs(x) <= r,
    "hexagonal": lambda y, x, r: abs(y - x) <= r,
    "circular": lambda y, x, r: y * y + x * x <= r * r + r,
}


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
        middle = len(members) // 2
        radius = int(np.abs(np.argwhere(members) - middle).max(initial=1))
        members = members[(slice(middle - radius, middle + radius + 1),) * members.ndim]
        return cls(members.ndim, radius, members.tobytes())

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

    @cached_property
    def before_cell(self) -> int:
        """How many neighbours come before the cell itself, in reading order."""
        return self._members.count(1, 0, len(self._members) // 2)

    @cached_property
    def name(self) -> str:
        """One of `SHAPES`, or "custom". On a ring, all the cells within the radius are "moore"."""
        shapes = (name for name in SHAPES if shaped(name, self.radius, self.dimensions) == self)
        return next(shapes, "custom")

    def __len__(self) -> int:
        return len(self.offsets)

    def __repr__(self) -> str:
        return f"<{self.name} neighbourhood of {len(self):,} cells within {self.radius}>"


NeighbourhoodLike: TypeAlias = Neighbourhood | str | ArrayLike


def shaped(shape: str | Callable[..., Any], radius: int, dimensions: int = 2) -> Neighbourhood:
    inside = SHAPES[shape] if isinstance(shape, str) else shape
    x = np.arange(-radius, radius + 1)
    y = x[:, None] if dimensions == 2 else 0 * x
    return Neighbourhood.of(np.broadcast_to(inside(y, x, radius), (len(x),) * dimensions))


def line(radius: int) -> Neighbourhood:
    return shaped("moore", radius, dimensions=1)


def checked(given: NeighbourhoodLike, radius: int | None, dimensions: int | None) -> Neighbourhood:
    """Return a user's neighbourhood. A name takes a radius and dimensions; offsets tell them."""
    if dimensions is not None:
        dimensions = whole_number("dimensions", dimensions, 1, 2)
    if radius is not None:
        radius = whole_number("radius", radius, 1, MAX_RADIUS)
    if isinstance(given, str):
        spelled = re.sub(r"von[-_\s]*", "von_", given.lower().strip())
        name = one_of("neighbourhood", spelled, SHAPES)
        if dimensions == 1 and name in ("hexagonal", "circular"):
            raise InputError(
                f"a ring has no {name} neighbourhood; leave it out, or use dimensions=2"
            )
        return shaped(name, radius or 1, dimensions or 2)
    found = given if isinstance(given, Neighbourhood) else _of_offsets(given)
    if dimensions not in (None, found.dimensions):
        raise InputError(
            f"the neighbourhood is {found.dimensions}-dimensional, but dimensions={dimensions}; "
            "give offsets as numbers on a ring, and as (row, column) pairs on a lattice"
        )
    if radius not in (None, found.radius):
        raise InputError(f"the neighbourhood has radius {found.radius}; leave out radius={radius}")
    return found


def _of_offsets(given: ArrayLike) -> Neighbourhood:
    offsets = integers("neighbourhood", given)
    offsets = offsets[:, None] if offsets.ndim == 1 else offsets
    if offsets.ndim != 2 or offsets.shape[1] not in (1, 2) or not offsets.any():
        raise InputError(
            "neighbourhood must be a name, or the offsets of other cells: numbers on a ring, as in "
            "[-1, 2], and (row, column) pairs on a lattice"
        )
    if len(np.unique(offsets, axis=0)) < len(offsets):
        raise InputError("neighbourhood lists a cell twice; give each offset once")
    radius = whole_number("the furthest offset", int(np.abs(offsets).max()), 1, MAX_RADIUS)
    block = np.zeros((2 * radius + 1,) * offsets.shape[1], np.bool_)
    block[tuple(offsets.T + radius)] = True
    return Neighbourhood.of(block)


MOORE, VON_NEUMANN, HEXAGONAL = (shaped(name, 1) for name in ("moore", "von_neumann", "hexagonal"))
