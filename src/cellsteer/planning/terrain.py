"""The terrain: a grid of patches that does not wrap."""

from __future__ import annotations

import json
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, Mask, binary_cells, real_number
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, blaming, read_bytes
from cellsteer.base.limits import MAX_VALUE, require_patches
from cellsteer.base.patches import GROUND, PIT, ROCK, WALL
from cellsteer.base.streams import RngLike
from cellsteer.displays import Displayed
from cellsteer.planning import landscapes, maps
from cellsteer.simulation.runs import ShapeLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Position: TypeAlias = tuple[int, int]

WAYS: tuple[Position, ...] = ((-1, 0), (0, 1), (1, 0), (0, -1))
"""The (row, column) offsets of north, east, south and west."""


@dataclass(frozen=True, eq=False, repr=False)
class Terrain(Displayed):
    r"""A map: an immutable grid of square patches that does not wrap.

    Build one with `parse`, `read`, `from_arrays`, `random` or `frozen_lake`. Positions are
    (row, column), from the north-west corner. `str(terrain)` is its text.

    Attributes
    ----------
    kinds : numpy.ndarray of uint8, shape (height, width)
        0 for ground, 1 for a wall, 2 for a rock and 3 for a pit.
    starts : tuple of (int, int), default ()
        The patches of ground on which rovers start.
    rock_value : float, default 1
        What it is worth to arrive at a rock.
    pit_value : float, default -1
        What it is worth to fall into a pit.

    Examples
    --------
    >>> import cellsteer as cs
    >>> terrain = cs.Terrain.parse("..R\nS#X")
    >>> terrain.kinds.tolist(), terrain.starts
    ([[0, 0, 2], [0, 1, 3]], ((1, 0),))
    """

    _shown = ("shape", "rock_value", "pit_value")

    kinds: Cells
    starts: tuple[Position, ...] = ()
    rock_value: float = 1.0
    pit_value: float = -1.0

    def __post_init__(self) -> None:
        kinds = self.kinds
        shaped = isinstance(kinds, np.ndarray) and kinds.ndim == 2 and kinds.dtype == np.uint8
        if not (shaped and kinds.size and kinds.max() <= PIT):
            raise InputError(
                "kinds is not a grid of bytes from 0 to 3; use Terrain.from_arrays or parse"
            )
        object.__setattr__(self, "kinds", kinds.copy())
        self.kinds.setflags(write=False)
        object.__setattr__(self, "starts", _checked_starts(kinds, self.starts))
        for name in "rock_value", "pit_value":
            value = real_number(name, getattr(self, name), -MAX_VALUE, MAX_VALUE)
            object.__setattr__(self, name, value)

    @classmethod
    def parse(cls, text: str) -> Terrain:
        """Read a map from text.

        Parameters
        ----------
        text : str
            A line for each row, of `.` ground, `#` wall, `R` rock, `X` pit and `S` start.

        Returns
        -------
        Terrain
        """
        return cls(*maps.parse(text, maps.SYMBOLS))

    @classmethod
    def read(cls, path: PathLike) -> Terrain:
        """Read a map from a file.

        Parameters
        ----------
        path : str or os.PathLike
            A file in UTF-8 or UTF-16, with text that `parse` takes.

        Returns
        -------
        Terrain
        """
        content = read_bytes(path)
        text = content.decode(json.detect_encoding(content), errors="replace")
        with blaming(path):
            return cls.parse(text)

    @classmethod
    def frozen_lake(cls, lake: Any) -> Terrain:
        """Read a map of Gymnasium's FrozenLake. The slippery lake is `slip=2/3`.

        Parameters
        ----------
        lake : gymnasium.Env or sequence of str
            The environment, its `desc`, or rows of S (start), F (frozen), H (hole) and G (goal).

        Returns
        -------
        Terrain
            The goal is a rock, and holes are pits worth 0.
        """
        return cls(*maps.parse(maps.lake_text(lake), maps.LAKE_SYMBOLS), pit_value=0.0)

    @classmethod
    def from_arrays(
        cls,
        *,
        rocks: ArrayLike | None = None,
        walls: ArrayLike | None = None,
        pits: ArrayLike | None = None,
        starts: Iterable[Position] = (),
        rock_value: float = 1.0,
        pit_value: float = -1.0,
    ) -> Terrain:
        """Build a terrain from masks, which are True on the patches of their kind.

        Parameters
        ----------
        rocks, walls, pits : array_like of bool, shape (height, width), optional
            At least one is needed, and they must not overlap. The rest is ground.
        starts : iterable of (int, int), default ()
            The patches of ground on which rovers start.
        rock_value : float, default 1
            What it is worth to arrive at a rock.
        pit_value : float, default -1
            What it is worth to fall into a pit.

        Returns
        -------
        Terrain
        """
        kinds = _merged({"rocks": (rocks, ROCK), "walls": (walls, WALL), "pits": (pits, PIT)})
        return cls(kinds, _checked_starts(kinds, starts), rock_value, pit_value)

    @classmethod
    def random(
        cls,
        shape: ShapeLike = (17, 17),
        *,
        rocks: int = 10,
        clusters: int = 0,
        walls: float = 0.0,
        maze: bool = False,
        pits: int = 0,
        starts: int = 1,
        rng: RngLike = None,
    ) -> Terrain:
        """Generate a terrain.

        Parameters
        ----------
        shape : int or (int, int), default (17, 17)
            The height and width.
        rocks : int, default 10
            The number of rocks.
        clusters : int, default 0
            The number of centres around which the rocks gather. With 0 they are scattered.
        walls : float, default 0
            The share of patches that are walls.
        maze : bool, default False
            Whether the walls make a maze instead, with one route between any two patches.
        pits : int, default 0
            The number of pits.
        starts : int, default 1
            The number of starts. The first is the open patch nearest the middle.
        rng : int or numpy.random.Generator, optional
            The seed. By default a fresh one.

        Returns
        -------
        Terrain
        """
        return cls(*landscapes.generate(shape, rocks, clusters, walls, maze, pits, starts, rng))

    @property
    def shape(self) -> tuple[int, ...]:
        """The height and width."""
        return self.kinds.shape

    @property
    def rocks(self) -> Mask:
        """True on the patches that hold a rock."""
        return np.equal(self.kinds, ROCK)

    @property
    def walls(self) -> Mask:
        """True on the patches that are walls."""
        return np.equal(self.kinds, WALL)

    @property
    def pits(self) -> Mask:
        """True on the patches that are pits."""
        return np.equal(self.kinds, PIT)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the map.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        from cellsteer import plots

        return plots.terrain(self.kinds, self.starts, ax)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Terrain) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        return maps.spell(self.kinds, self.starts)

    def __repr__(self) -> str:
        height, width = self.shape
        return f"<Terrain {height}x{width}, {self.rocks.sum()} rocks, {self.pits.sum()} pits>"

    def _identity(self) -> tuple[object, ...]:
        return self.shape, self.kinds.tobytes(), self.starts, self.rock_value, self.pit_value


def require_terrain(terrain: object) -> None:
    if not isinstance(terrain, Terrain):
        raise InputError(
            f"terrain is a {type(terrain).__name__}; make one with Terrain.parse(text)"
        )


def _merged(layers: dict[str, tuple[ArrayLike | None, int]]) -> Cells:
    kinds = None
    for name, (mask, kind) in layers.items():
        if mask is None:
            continue
        chosen = binary_cells(name, mask).view(bool)
        if chosen.ndim != 2 or (kinds is not None and chosen.shape != kinds.shape):
            raise InputError(f"{name} has shape {chosen.shape}; give masks of one (height, width)")
        require_patches(chosen.shape)
        kinds = np.zeros(chosen.shape, np.uint8) if kinds is None else kinds
        if kinds[chosen].any():
            clash = tuple(np.argwhere(chosen & (kinds != GROUND))[0].tolist())
            raise InputError(f"{name} overlaps another mask at {clash}; give a patch one kind")
        kinds[chosen] = kind
    if kinds is None:
        raise InputError("the terrain has no shape; give a mask of rocks, walls or pits")
    return kinds


def _checked_starts(kinds: Cells, starts: Iterable[Position]) -> tuple[Position, ...]:
    try:
        positions = tuple((operator.index(row), operator.index(column)) for row, column in starts)
    except (TypeError, ValueError) as error:
        raise InputError(f"starts={starts!r} is not a list of (row, column) pairs") from error
    for row, column in positions:
        inside = 0 <= row < kinds.shape[0] and 0 <= column < kinds.shape[1]
        if not inside or kinds[row, column] != GROUND:
            raise InputError(f"the start {(row, column)} is not on open ground; choose another")
    return positions
