"""The world that agents live in, and how its replicas start."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import (
    Cells,
    Integers,
    Mask,
    cells_anywhere,
    checked_cells,
    integers,
    numeric,
    on_host,
    one_of,
    real_number,
    whole_number,
)
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_REPLICAS, require_cells
from cellsteer.control.masks import parse_mask
from cellsteer.control.states import parse_state, parse_states
from cellsteer.engines.backends import allocator
from cellsteer.engines.job import BOUNDARIES, Boundary, Job
from cellsteer.rules import Rule, RuleLike, as_rule
from cellsteer.simulation.runs import ShapeLike, checked_shape, random_cells, starting_shares


@dataclass(frozen=True, init=False, eq=False, repr=False)
class World:
    """A ring or a lattice for agents to steer: how it starts, what they may write, and what counts.

    Parameters
    ----------
    rule : Rule or str
        Any rule, such as "life", "W150", "B36/S23@n0.001" or "sirs".
    shape : int or (int, int)
        A ring's size, or a lattice's height and width.
    density : float, default 0.5
        With two states, the share of the counted one in a random start.
    boundary : {"periodic", "dead"}, default "periodic"
        Opposite edges are joined, or cells of state 0 lie beyond them.
    shares : array_like, shape (states,), optional
        In place of `density`, the share of each state in a random start. By default they are equal.
    actuators : array_like of the world's shape, or str, optional
        True at the cells that agents may write. By default, and as None afterwards, all. A text is
        "edges" or "inside", either with a depth as in "edges:2", or Python's indices and slices:
        "10:20" on a ring, and rows by columns on a lattice, as in "10:20x30:40" or ":x0". Commas
        join several, so "0,-1" is both ends of a ring.
    region : array_like of the world's shape, or str, optional
        The cells where the density is measured and a target holds, given likewise. By default, all.
    counted : int or str, default 1
        The state that agents count, and whose share is the density: its number or its name.
    written : int, str or a sequence of them, optional
        The states that agents may write. By default, all.

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.World("life", (20, 30), density=0.3).description()
    {'rule': 'B3/S23', 'shape': [20, 30], 'density': 0.3, 'boundary': 'periodic'}
    >>> epidemic = cs.World("sirs", (2, 2), counted=1, written=(0, 2))
    >>> float(epidemic.density_of([[0, 1], [2, 2]]))
    0.25
    >>> cs.World("W150", 6, actuators="edges", region="1:3").actuators.astype(int).tolist()
    [1, 0, 0, 0, 0, 1]
    """

    rule: Rule
    shape: tuple[int, ...]
    density: float
    boundary: Boundary
    shares: tuple[float, ...]
    actuators: Mask | None
    region: Mask | None
    counted: int
    written: tuple[int, ...]

    def __init__(
        self,
        rule: RuleLike,
        shape: ShapeLike,
        density: float | None = None,
        boundary: Boundary = "periodic",
        *,
        shares: ArrayLike | None = None,
        actuators: ArrayLike | None = None,
        region: ArrayLike | None = None,
        counted: int | str = 1,
        written: ArrayLike | None = None,
    ) -> None:
        rule = as_rule(rule)
        sides, counted = (
            _sides(rule, shape),
            whole_number("counted", parse_state(counted, rule, "counted"), 0, rule.states - 1),
        )
        if density is not None and shares is None and rule.states == 2:
            share = real_number("density", density, 0, 1)
            start = (1 - share, share) if counted else (share, 1 - share)
        else:
            start = tuple(starting_shares(rule, density, shares).tolist())
        vars(self).update(
            rule=rule,
            shape=sides,
            density=start[counted],
            boundary=one_of("boundary", boundary, BOUNDARIES),
            shares=start,
            actuators=_mask("actuators", actuators, sides),
            region=_mask("region", region, sides),
            counted=counted,
            written=_written(written, rule),
        )

    @cached_property
    def measured(self) -> int:
        """How many cells the region has."""
        return math.prod(self.shape) if self.region is None else int(self.region.sum())

    @cached_property
    def choices(self) -> tuple[int, ...]:
        """The states that a strategy writes: the last with chance P(m), and else the first.

        Of more than two written states they are the lowest other and the counted one, or without
        that the lowest and the highest. With only one, the agent otherwise declines.
        """
        written, counted = self.written, self.counted
        if len(written) <= 2:
            return written
        last = counted if counted in written else written[-1]
        return min(state for state in written if state != last), last

    def density_of(self, cells: ArrayLike) -> Any:
        """Return the counted state's share of the region, for each replica.

        Parameters
        ----------
        cells : array_like, shape (..., *shape)
        """
        cells, axes = checked_cells("cells", on_host(cells), self.rule.states), len(self.shape)
        if cells.shape[-axes:] != self.shape:
            raise InputError(f"cells has shape {cells.shape}; give the world's {self.shape}")
        marks = cells == self.counted
        if self.region is not None:
            marks &= self.region
        return marks.sum(axis=tuple(range(-axes, 0))) / self.measured

    def description(self) -> dict[str, Any]:
        """Return the arguments that make this world again, as plain data."""
        return {
            name: value.astype(int).tolist() if isinstance(value, np.ndarray) else value
            for name, value in (self._arguments() | {"rule": str(self.rule)}).items()
        }

    def with_changes(self, **arguments: Any) -> "World":
        """Return this world with other values for some of its arguments.

        Parameters
        ----------
        **arguments
            As for `World`.
        """
        kept = self._arguments()
        if arguments.keys() & {"density", "shares"}:
            kept |= {"density": None, "shares": None}
        return World(**kept | arguments)

    def _arguments(self) -> dict[str, Any]:
        """Leave out the keywords that have their defaults."""
        binary, restricted = self.rule.states == 2, len(self.written) < self.rule.states
        arguments = {
            "rule": self.rule,
            "shape": list(self.shape),
            "density": self.density if binary else None,
            "boundary": self.boundary,
            "shares": None if binary else list(self.shares),
            "actuators": self.actuators,
            "region": self.region,
            "counted": None if self.counted == 1 else self.counted,
            "written": list(self.written) if restricted else None,
        }
        return {name: value for name, value in arguments.items() if value is not None}

    @cached_property
    def _content(self) -> tuple[Any, ...]:
        masks = (mask if mask is None else mask.tobytes() for mask in (self.actuators, self.region))
        start = self.shares[1:]  # These decide the first, whose rounding may differ.
        return self.rule, self.shape, start, self.boundary, *masks, self.counted, self.written

    def __eq__(self, other: object) -> bool:
        return isinstance(other, World) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    def __repr__(self) -> str:
        shown = (
            f"{name}=<{value.sum():,} cells>"
            if isinstance(value, np.ndarray)
            else f"{name}={value!r}"
            for name, value in (self._arguments() | {"shape": self.shape}).items()
        )
        return f"World({', '.join(shown)})"


def _sides(rule: Rule, shape: ShapeLike) -> tuple[int, ...]:
    sides = checked_shape(shape)
    if len(sides) < rule.dimensions:
        raise InputError(f"shape={shape!r} has one axis; give (height, width), as in {sides * 2}")
    if len(sides) > rule.dimensions:
        raise InputError(
            f"shape={shape!r} has two axes, but {rule.name} runs on a ring; give its size, "
            f"as in {sides[-1]}"
        )
    return sides


def _mask(name: str, given: ArrayLike | None, shape: tuple[int, ...]) -> Mask | None:
    if given is None:
        return None
    values = parse_mask(given, shape, name) if isinstance(given, str) else numeric(name, given)
    if values.shape != shape:
        raise InputError(
            f"{name} has shape {values.shape}; give a mask of the world's {shape}, which is true "
            "at each cell that belongs, or a text such as 'edges' or, on a ring, '0,15,30'"
        )
    mask = checked_cells(name, values, 2).astype(np.bool_)
    if not mask.any():
        raise InputError(f"{name} marks no cell; mark one or more, or leave it out for all")
    mask.setflags(write=False)
    return None if mask.all() else mask


def _written(given: ArrayLike | None, rule: Rule) -> tuple[int, ...]:
    if given is None:
        return tuple(range(rule.states))
    states = integers("written", parse_states(given, rule, "written"))
    if states.ndim > 1 or not states.size or states.min() < 0 or states.max() >= rule.states:
        raise InputError(
            f"written={given!r} is not a list of states of {rule.name}; give one or more of 0 to "
            f"{rule.states - 1}"
        )
    return tuple(np.unique(states).tolist())


def actuator_count(world: World) -> int:
    return math.prod(world.shape) if world.actuators is None else int(world.actuators.sum())


def populations_of(world: World, cells: Cells) -> Integers:
    """Return how many cells of the region are in each state: (..., states) for (..., *shape)."""
    lattices, states = cells.reshape(-1, *world.shape), world.rule.states
    inside = ... if world.region is None else world.region
    counts = np.zeros((len(lattices), states), np.int64)
    for lattice, count in zip(lattices, counts, strict=True):
        for row in np.atleast_2d(lattice[inside]):  # Counting copies, at eight bytes a cell.
            count += np.bincount(row, minlength=states)
    return counts.reshape(*cells.shape[: -len(world.shape)], states)


def density_from(world: World, populations: Integers, steps: int = 1) -> Any:
    """Take the region's (..., states - 1) populations, each summed over so many steps."""
    size = steps * world.measured
    if world.counted:
        return populations[..., world.counted - 1] / size
    return (size - populations.sum(axis=-1)) / size


@dataclass(frozen=True)
class Replicas:
    """The copies of a world that one call runs."""

    world: World
    axes: tuple[int, ...]
    """The leading axes of every result: none, or one."""
    start: Cells | None

    @classmethod
    def checked(
        cls,
        world: World,
        replicas: int | None,
        start: ArrayLike | None,
        strategies: int | None = None,
    ) -> "Replicas":
        """Take their number from whichever of the arguments gives one; all that do must agree."""
        if not isinstance(world, World):
            raise InputError(f"world={world!r} is not a World; use World(rule, shape)")
        cells = None if start is None else cells_anywhere("start", start, world.rule.states)
        if cells is not None and world.shape not in (cells.shape, cells.shape[1:]):
            raise InputError(
                f"start has shape {cells.shape}; give the world's {world.shape}, "
                "or that for each replica"
            )
        counts = {
            "replicas": None
            if replicas is None
            else whole_number("replicas", replicas, 1, MAX_REPLICAS),
            "start": len(cells) if cells is not None and cells.shape != world.shape else None,
            "strategy": strategies,
        }
        given = {name: count for name, count in counts.items() if count is not None}
        axes = tuple(set(given.values()))
        if len(axes) > 1:
            listed = ", ".join(f"{count} by {name}" for name, count in given.items())
            raise InputError(f"the number of replicas is given as {listed}; make them agree")
        require_cells(max(axes, default=1), world.shape)
        return cls(world, axes, cells)

    def __len__(self) -> int:
        return max(self.axes, default=1)

    def cells(self, seed: int, job: Job) -> Cells:
        """Return new (replicas, *shape) cells: the given start, or the seed's."""
        shape = self.world.shape
        if self.start is None:
            shares, count = self.world.shares, len(self)
            return random_cells(
                shape,
                shares=shares,
                replicas=count,
                rng=seed,
                threads=job.threads,
                device=job.device,
            )
        cells = allocator(self.start)((len(self), *shape), "the replicas")
        cells[...] = self.start
        return cells
