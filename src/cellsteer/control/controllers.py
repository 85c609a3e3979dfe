"""The protocol for controllers: what they are told, and what they may answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, Floats, Integers, Mask, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.streams import CHOICE, Keys, uniforms
from cellsteer.control.world import World
from cellsteer.engines.agents import PASS

__all__ = ["PASS", "Controller", "Policy", "Setting", "Sight"]


@dataclass(frozen=True)
class Setting:
    """What a controller knows before a run.

    Attributes
    ----------
    world : World
    replicas : int
        How many independent copies of the world it steers at once.
    agents : int
    writes : int
        The budget of one step. Write j of step t is by agent (t * writes + j) % agents.
    threads : int
        How many it may use.

    Examples
    --------
    >>> import cellsteer as cs
    >>> class Idle:
    ...     view = 1
    ...     def begin(self, setting):
    ...         print(setting.agents, setting.writes)
    ...         return lambda sight: [[cs.PASS] * setting.writes] * setting.replicas
    >>> outcome = cs.steer(cs.World("life", (8, 8)), Idle(), steps=1, agents=4, writes=2)
    4 2
    """

    world: World
    replicas: int
    agents: int
    writes: int
    threads: int


@dataclass(frozen=True)
class Sight:
    """What a controller is shown in one step.

    Attributes
    ----------
    step : int
        From 0.
    cells : uint8 array, read-only
        With a view, (replicas, writes, view, view), each around its agent's cell; on a ring,
        (replicas, writes, view). Without one, the whole (replicas, *shape).

    Examples
    --------
    >>> import cellsteer as cs
    >>> class Coin:
    ...     view = 3
    ...     def begin(self, setting):
    ...         def answer(sight):
    ...             print(sight.step, sight.cells.shape)
    ...             return sight.random(setting.writes) < 0.5
    ...         return answer
    >>> outcome = cs.steer(cs.World("life", (8, 8)), Coin(), steps=2, agents=5)
    0 (1, 5, 3, 3)
    1 (1, 5, 3, 3)
    """

    step: int
    cells: Cells
    _keys: Keys = field(repr=False)
    _world: World = field(repr=False)
    _sites: Integers | None = field(repr=False)

    @property
    def in_region(self) -> Mask:
        """Which of `cells` lie in the world's region. None past a dead boundary does."""
        return self._seen(self._world.region)

    @property
    def writable(self) -> Mask:
        """Which of `cells` are actuators. None past a dead boundary is."""
        return self._seen(self._world.actuators)

    def _seen(self, mask: Mask | None) -> Mask:
        world, shape = self._world, self.cells.shape
        whole = np.broadcast_to(True, world.shape) if mask is None else mask
        if self._sites is None:
            return np.broadcast_to(whole, shape)
        around: tuple[Integers, ...] = np.indices(shape[2:], sparse=True)
        sites = np.moveaxis(self._sites, -1, 0).reshape(-1, *shape[:2], *[1] * len(around))
        lines = [site + each - shape[-1] // 2 for site, each in zip(sites, around, strict=True)]
        seen: Mask = whole[
            tuple(line % side for line, side in zip(lines, world.shape, strict=True))
        ]
        for line, side in zip(lines, world.shape, strict=True):
            seen &= (world.boundary == "periodic") | (line % side == line)
        return seen

    def random(self, *shape: int) -> Floats:
        """Return (replicas, *shape) numbers from 0 up to 1, fixed by the seed and this step.

        Parameters
        ----------
        *shape : int
        """
        return uniforms(self._keys, CHOICE, self.step, shape)


Policy: TypeAlias = Callable[[Sight], ArrayLike]


@runtime_checkable
class Controller(Protocol):
    """Decides what agents write. The simulator decides what they see, and keeps the budget.

    Any object with a `view` and a method `begin` is one. If it has a `target_density`, the outcome
    says whether that was reached. Its `usual_agents`, if any, is the default number of agents.
    With a `write_radius`, an agent may write any actuator that near to where it landed, in rows and
    in columns.

    Examples
    --------
    >>> import cellsteer as cs
    >>> class Eraser:
    ...     view = 1
    ...     def begin(self, setting):
    ...         return lambda sight: 0 * sight.cells[..., 0, 0]
    >>> print(cs.steer(cs.World("I", (8, 8)), Eraser(), steps=100, rng=0).held)
    0.0
    """

    @property
    def view(self) -> int | None:
        """The odd side of the square, or row, that an agent sees where it lands at random.

        None means that agents see the whole lattice, and choose their cells.
        """

    def begin(self, setting: Setting) -> Policy:
        """Return the function that answers each step's `Sight` in one run, and holds its memory.

        With a view, an answer is (replicas, writes) values: one of the world's `written` states, or
        PASS. Without one, it is (replicas, up to `writes`, 3): an actuator's row and column, and
        such a value. With a `write_radius` it is (replicas, writes, 3), and the row and column
        count from where the agent landed. A ring has no row, so there the last axis has 2.

        Parameters
        ----------
        setting : Setting
        """


def write_radius_of(controller: Controller) -> int:
    """Return how far from where it lands an agent may write, which is never out of its sight."""
    radius = whole_number("write_radius", getattr(controller, "write_radius", 0))
    if radius and controller.view is None:
        raise InputError(
            f"write_radius={radius} is for agents that land, and these choose; leave it out"
        )
    if radius and whole_number("view", controller.view) <= 2 * radius:
        raise InputError(
            f"write_radius={radius} reaches past a view of {controller.view}; "
            "use at most half of the view"
        )
    return radius
