"""The protocol for controllers: what they are told, and what they may answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias, runtime_checkable

from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, Floats
from cellsteer.base.streams import CHOICE, Keys, uniforms
from cellsteer.control.world import World

PASS = -1
"""The value with which an agent declines to write."""


@dataclass(frozen=True)
class Setting:
    """What a controller knows before a run."""

    world: World
    replicas: int
    agents: int
    writes: int
    """The budget of one step. Write j of step t is by agent (t * writes + j) % agents."""
    threads: int


@dataclass(frozen=True)
class Sight:
    """What a controller is shown in one step."""

    step: int
    cells: Cells
    """Read-only. With a view, (replicas, writes, view, view), each around its agent's cell;
    without one, the whole (replicas, height, width)."""
    _keys: Keys = field(repr=False)

    def random(self, *shape: int) -> Floats:
        """Return (replicas, *shape) numbers from 0 up to 1, fixed by the seed and this step."""
        return uniforms(self._keys, CHOICE, self.step, shape)


Policy: TypeAlias = Callable[[Sight], ArrayLike]


@runtime_checkable
class Controller(Protocol):
    """Decides what agents write. The simulator decides what they see, and keeps the budget."""

    @property
    def view(self) -> int | None:
        """The odd side of the square that an agent sees where it lands, which it cannot choose.

        None means that agents see the whole lattice, and choose their cells.
        """

    def begin(self, setting: Setting) -> Policy:
        """Return the function that answers each step of one run, and holds its memory.

        With a view, an answer is (replicas, writes) values: 0, 1 or PASS. Without one, it is
        (replicas, up to `writes`, 3): a row, a column and such a value.
        """
