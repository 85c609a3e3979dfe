"""The world that agents live in, and how its replicas start."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, cells_anywhere, one_of, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_REPLICAS, require_cells
from cellsteer.engines.backends import allocator
from cellsteer.engines.job import BOUNDARIES, Boundary, Job
from cellsteer.rules import Rule, RuleLike
from cellsteer.rules.coverage import covered
from cellsteer.simulation.runs import ShapeLike, checked_shape, random_cells


@dataclass(frozen=True, init=False)
class World:
    """A lattice for agents to steer: its rule, its size, its edges, and how it starts.

    Parameters
    ----------
    rule : Rule or str
        A rule of two states and the 3x3 block, such as "life", "B36/S23@n0.001" or "ising".
    shape : (int, int)
        The height and the width.
    density : float, default 0.5
        The chance that a cell is alive in a random start.
    boundary : {"periodic", "dead"}, default "periodic"
        Opposite edges are joined, or dead cells lie beyond them.

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.World("life", (20, 30), density=0.3).description()
    {'rule': 'B3/S23', 'shape': [20, 30], 'density': 0.3, 'boundary': 'periodic'}
    """

    rule: Rule
    shape: tuple[int, ...]
    density: float
    boundary: Boundary

    def __init__(
        self,
        rule: RuleLike,
        shape: ShapeLike,
        density: float = 0.5,
        boundary: Boundary = "periodic",
    ) -> None:
        rule, sides = steerable(rule), checked_shape(shape)
        if len(sides) != 2:
            raise InputError(
                f"shape={shape!r} has one axis; give (height, width), as in {sides * 2}"
            )
        object.__setattr__(self, "rule", rule)
        object.__setattr__(self, "shape", sides)
        object.__setattr__(self, "density", real_number("density", density, 0, 1))
        object.__setattr__(self, "boundary", one_of("boundary", boundary, BOUNDARIES))

    def description(self) -> dict[str, Any]:
        """Return the world as plain data."""
        return vars(self) | {"rule": str(self.rule), "shape": list(self.shape)}


def steerable(rule: RuleLike) -> Rule:
    return covered(rule, "steering", dimensions=2, random=True)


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
            raise InputError(f"world={world!r} is not a World; use World(rule, (height, width))")
        cells = None if start is None else cells_anywhere("start", start)
        if cells is not None and (cells.shape[-2:] != world.shape or cells.ndim > 3):
            raise InputError(
                f"start has shape {cells.shape}; give the world's {world.shape}, "
                "or one such lattice for each replica"
            )
        counts = {
            "replicas": None
            if replicas is None
            else whole_number("replicas", replicas, 1, MAX_REPLICAS),
            "start": len(cells) if cells is not None and cells.ndim == 3 else None,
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
        """Return new (replicas, height, width) cells: the given start, or the seed's."""
        shape = self.world.shape
        if self.start is None:
            density = self.world.density
            return random_cells(
                shape, density, replicas=len(self), rng=seed, threads=job.threads, device=job.device
            )
        cells = allocator(self.start)((len(self), *shape), "the replicas")
        cells[...] = self.start
        return cells
