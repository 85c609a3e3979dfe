"""Sort walls into particles: a wall that comes back to its own shape when left alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from cellsteer.analysis.particles.domains import Domain
from cellsteer.analysis.particles.filtering import WALL
from cellsteer.analysis.particles.walls import Indices, Walls
from cellsteer.base.checks import Mask

NONE = -1


@dataclass(frozen=True)
class Particle:
    """The walls that have the same domains, velocity and period."""

    name: str = field(compare=False)
    left: Domain
    right: Domain
    velocity: Fraction | None
    """Cells a step, positive to the right. None if it is unstable."""
    period: int | None
    """The steps after which it and the domains beside it look the same again."""
    forms: int = field(compare=False)
    """How many different cycles of shapes were seen, such as one glider and a pair of them."""
    seen: int = field(compare=False)
    """How many times it appeared."""

    def __str__(self) -> str:
        return self.name


class _Kind(NamedTuple):
    left: int
    right: int
    velocity: Fraction = Fraction(0)
    period: int = 0  # An unstable wall has none.


def find_species(walls: Walls, domains: Sequence[Domain]) -> tuple[tuple[Particle, ...], Indices]:
    """Return the particles, and for each wall its index among them or `NONE`."""
    form, kinds = _cycles(walls)
    bridged = {(kind.left, kind.right) for kind in kinds}
    splitting = _splitting(walls, form != NONE)
    sides = zip(walls.left[splitting].tolist(), walls.right[splitting].tolist(), strict=True)
    forms = Counter(kinds)
    for wall, (left, right) in zip(splitting, sides, strict=True):
        if left != right and WALL not in (left, right) and (left, right) not in bridged:
            form[wall] = len(kinds)
            kinds.append(_Kind(left, right))

    order = {kind: index for index, kind in enumerate(sorted(set(kinds)))}
    species = np.array([*(order[kind] for kind in kinds), NONE])[form]
    appears = species != NONE
    appears[walls.children[travelling(walls, species)]] = False
    seen = np.bincount(species[appears], minlength=len(order))
    particles = tuple(
        Particle(
            _name(index),
            domains[kind.left],
            domains[kind.right],
            kind.velocity if kind.period else None,
            kind.period or None,
            forms[kind],
            int(seen[index]),
        )
        for kind, index in order.items()
    )
    return particles, species


def travelling(walls: Walls, species: Indices) -> Mask:
    """Tell for each link whether it is a particle that merely moves on."""
    moves: Mask = walls.undisturbed() & (species[walls.parents] != NONE)
    return moves


def components(count: int, sources: Indices, targets: Indices, strong: bool = False) -> Indices:
    """Return the connected component of each of `count` nodes."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(sources)), (sources, targets)), shape=(count, count))
    return connected_components(graph, connection="strong" if strong else "weak")[1].astype(np.intp)


def _cycles(walls: Walls) -> tuple[Indices, list[_Kind]]:
    """Return the cycle of shapes that each wall lies on, or `NONE`, and each cycle's kind.

    Left alone, a shape always has the same successor, so a cycle that closes once lasts for ever.
    """
    shapes, shape = np.unique(walls.shape, return_inverse=True)
    alone = walls.undisturbed() & (walls.left[walls.parents] != WALL)
    parents, children = walls.parents[alone], walls.children[alone]
    _, once = np.unique(shape[parents], return_index=True)
    parents, children = parents[once], children[once]

    component = components(len(shapes), shape[parents], shape[children], strong=True)[shape]
    cyclic = component[parents] == component[children]
    parents, children = parents[cyclic], children[cyclic]
    cycles, first, cycle, periods = np.unique(
        component[parents], return_index=True, return_inverse=True, return_counts=True
    )
    shifts = np.bincount(cycle, walls.offset(walls.start[parents], walls.start[children]))
    kinds = [
        _Kind(int(walls.left[wall]), int(walls.right[wall]), Fraction(int(shift), period), period)
        for wall, shift, period in zip(parents[first], shifts, periods.tolist(), strict=True)
    ]
    numbers = np.full(len(shapes), NONE)
    numbers[cycles] = np.arange(len(cycles))
    return numbers[component], kinds


def _splitting(walls: Walls, stable: Mask) -> Indices:
    """Return the walls that split while the start is still settling, so not in a collision."""
    unsettled = ~stable[walls.parents] & ~stable[walls.children]
    knot = components(len(stable), walls.parents[unsettled], walls.children[unsettled])
    from_start = np.isin(knot, knot[walls.step == 0])
    splits = (walls.count_children() > 1) & from_start
    # Only a split straight into particles shows what the wall was made of.
    splits[walls.parents[~stable[walls.children]]] = False
    return np.flatnonzero(splits)


def _name(index: int) -> str:
    lap, letter = divmod(index, len(ascii_lowercase))
    return f"{ascii_lowercase[letter]}{lap or ''}"
