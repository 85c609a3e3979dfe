"""A task's symmetries, and the tables of the rules that share some of them.

A symmetry is a move of the lattice, perhaps with a swap of the states 0 and 1 (and of 2 and 3).
"""

import itertools
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells, Integers, one_of
from cellsteer.base.errors import InputError
from cellsteer.evolution.genes import Tie
from cellsteer.evolution.posing import Posed
from cellsteer.rules.spaces import Offset, RuleSpace

Matrix = tuple[tuple[int, ...], ...]

# By dimensions: what each move does to an offset, as (row, column).
_MOVES: dict[int, dict[str, Matrix]] = {
    1: {"": ((1,),), "mirror": ((-1,),)},
    2: {
        "": ((1, 0), (0, 1)),
        "half_turn": ((-1, 0), (0, -1)),
        "transpose": ((0, 1), (1, 0)),
        "mirror": ((1, 0), (0, -1)),
        "quarter_turn": ((0, -1), (1, 0)),
        "flip": ((-1, 0), (0, 1)),
        "antitranspose": ((0, -1), (-1, 0)),
        "quarter_turn_back": ((0, 1), (-1, 0)),
    },
}
_MOST_GENERATORS = 3


class Symmetry(NamedTuple):
    move: Matrix
    swap: bool

    def then(self, other: "Symmetry") -> "Symmetry":
        product = np.array(other.move) @ self.move
        return Symmetry(tuple(map(tuple, product.tolist())), self.swap != other.swap)

    def recoloured(self, cells: Cells, states: int) -> Cells:
        swapped: Cells = np.minimum(cells ^ self.swap, states - 1)
        return swapped

    def moved(self, cells: Cells, shape: tuple[int, ...]) -> Cells:
        """Move (..., cells or 1, count) cells."""
        if cells.shape[-2] == 1:
            return cells
        sites = np.array(self.move) @ np.indices(shape).reshape(len(shape), -1)
        sites -= sites.min(axis=1, keepdims=True)
        moved: Cells = cells.take(np.ravel_multi_index(tuple(sites), shape), axis=-2)
        return moved

    def suits(self, shape: tuple[int, ...]) -> bool:
        return tuple(np.abs(self.move) @ shape) == shape

    def fits(self, space: RuleSpace) -> bool:
        return sorted(self._moved_cells(space)) == space.cells

    def partners(self, space: RuleSpace) -> Integers:
        """Return the entry of a table that each entry becomes."""
        cells, states = self._moved_cells(space), space.states
        colours = self.recoloured(np.arange(states, dtype=np.uint8), states)
        moved = space.places(cells).reshape((states,) * len(cells))
        return moved[np.ix_(*[colours] * len(cells))].ravel()

    def keeps(self, table: Cells, space: RuleSpace) -> bool:
        return np.array_equal(table[self.partners(space)], self.recoloured(table, space.states))

    def _moved_cells(self, space: RuleSpace) -> list[Offset]:
        return list(map(tuple, (space.cells @ np.array(self.move)).tolist()))


Group = frozenset[Symmetry]


@lru_cache
def named(dimensions: int) -> dict[str, Symmetry]:
    return {
        "+".join(filter(None, [name, "swap" * swap])): Symmetry(move, swap)
        for swap in (False, True)
        for name, move in _MOVES[dimensions].items()
    }


def symmetries_of(posed: Posed) -> Group:
    """Return those that the task states, or else those that its endings are seen to have."""
    if (stated := stated_symmetries(posed)) is not None:
        return stated
    known, starts = named(len(posed.shape)), posed.examples()
    return frozenset(each for each in known.values() if _holds(each, posed, starts))


def stated_symmetries(posed: Posed) -> Group | None:
    known, stated = named(len(posed.shape)), getattr(posed.task, "symmetries", None)
    if stated is None:
        return None
    if isinstance(stated, str) or not isinstance(stated, Iterable):
        raise InputError(f"symmetries={stated!r} is not a list; give one, as in ['mirror+swap']")
    names = [one_of("a symmetry", name, list(known)[1:]) for name in stated]
    starts = posed.examples()
    for name in names:
        # A square's symmetry is simply absent from other shapes.
        if known[name].suits(posed.shape) and not _holds(known[name], posed, starts):
            raise InputError(
                f"{posed.task!r} states the symmetry {name!r}, but its endings do not change with "
                "its starts in that way; leave it out of symmetries"
            )
    group = _generated(known[""], *map(known.__getitem__, names))
    return frozenset(each for each in group if each.suits(posed.shape))


@lru_cache
def subgroups(group: Group, dimensions: int) -> dict[str, Group]:
    """Return one of each kind, by the names of its generators, from "none" to the largest.

    Two are of a kind if a symmetry of the task turns one into the other, since their rules then
    score alike.
    """
    identity, seen, kinds = named(dimensions)[""], set[Group](), {}
    inverses = {a: b for a in group for b in group if _product(a, b) == identity}
    for name, subgroup in _all_subgroups(group, dimensions):
        if subgroup not in seen:
            kinds[name] = subgroup
            for by, back in inverses.items():
                seen.add(frozenset(_product(_product(back, each), by) for each in subgroup))
    return kinds


def tie_of(group: Group, space: RuleSpace) -> Tie:
    """Return how a table with these symmetries follows from the first entry of each orbit."""
    partners = np.array([each.partners(space) for each in sorted(group)])
    swaps = np.array([each.swap for each in sorted(group)])
    its_own_swap = (partners[swaps] == np.arange(space.entries)).any(axis=0)
    least = its_own_swap * np.uint8(space.states - 1)
    return Tie(partners.min(axis=0), swaps[partners.argmin(axis=0)].view(np.uint8), least)


def describe(group: Group, dimensions: int) -> str:
    """Name the fewest symmetries from which the others follow."""
    return next(name for name, each in _all_subgroups(group, dimensions) if each == group)


def _all_subgroups(group: Group, dimensions: int) -> Iterator[tuple[str, Group]]:
    known = named(dimensions)
    names = [name for name, each in known.items() if name and each in group]
    for count in range(_MOST_GENERATORS + 1):
        for chosen in itertools.combinations(names, count):
            yield ", ".join(chosen) or "none", _generated(*(known[name] for name in ("", *chosen)))


def _generated(*generators: Symmetry) -> Group:
    group = frozenset(generators)
    while (larger := frozenset(_product(a, b) for a in group for b in group)) != group:
        group = larger
    return group


_product = lru_cache(maxsize=512)(Symmetry.then)


def _holds(symmetry: Symmetry, posed: Posed, starts: Cells) -> bool:
    if not symmetry.suits(posed.shape):
        return False

    def changed(cells: Cells) -> Cells:
        return symmetry.recoloured(symmetry.moved(cells, posed.shape), posed.states)

    asked, expected = posed.endings(changed(starts)), changed(posed.endings(starts))
    return all((expected == ending).all(axis=(1, 2)).any(axis=0).all() for ending in asked)
