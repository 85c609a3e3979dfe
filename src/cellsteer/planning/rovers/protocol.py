"""What passes between a mission and a rover: a percept in, an action out."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, Protocol

from cellsteer.base.checks import whole_number
from cellsteer.base.errors import InputError
from cellsteer.planning.terrain import WAYS, Position, Terrain

_KIND_NAMES = ("ground", "wall", "rock", "pit")


class Rover(Protocol):
    """Anything with an `act` method, which chooses each move in a `Mission`.

    Two more members are optional. `camera` is how many patches the rover sees each way; without
    one it sees the whole map. `finish(percept)` is called once, when its part in a mission is over.

    Examples
    --------
    >>> import cellsteer as cs
    >>> class Eastward:
    ...     def act(self, percept):
    ...         return 1
    >>> cs.Mission(cs.Terrain.parse("S...R"), Eastward()).run().ending
    'collected'
    """

    def act(self, percept: Percept) -> int:
        """Choose the next move.

        Parameters
        ----------
        percept : Percept
            What the rover knows now.

        Returns
        -------
        int
            0, 1, 2 or 3, to move north, east, south or west.
        """


@dataclass(slots=True, eq=False)
class Percept:
    """What one rover knows before a move. What it sees does not change as the mission goes on.

    Attributes
    ----------
    tick : int
        The ticks gone by. In a tick, each rover makes one move.
    position : (int, int)
        The rover's row and column.
    grabbed : int
        The rocks that this rover has taken so far.
    slip : float
        The chance that a move goes to one side instead.
    camera : int or None
        How many patches the rover sees each way, or None if it sees the whole map.
    rng : random.Random
        This rover's own generator, seeded by the mission.
    memory : dict
        This rover's own notes, empty at the start of each mission.

    Examples
    --------
    >>> import cellsteer as cs
    >>> percept = cs.Mission(cs.Terrain.parse("XS..R"), None).percept()
    >>> percept.position, [percept.look(way) for way in range(4)]
    ((0, 1), ['wall', 'ground', 'wall', 'pit'])
    """

    tick: int
    position: Position
    grabbed: int
    slip: float
    camera: int | None
    rng: Random = field(repr=False)
    memory: dict[str, Any] = field(repr=False)
    _terrain: Terrain = field(repr=False)

    @property
    def shape(self) -> tuple[int, ...]:
        """The height and width of the whole map."""
        return self._terrain.shape

    @property
    def window(self) -> tuple[slice, slice]:
        """The rows and columns of the map that `view` shows."""
        reach = max(self.shape) if self.camera is None else self.camera
        rows, columns = (slice(max(at - reach, 0), at + reach + 1) for at in self.position)
        return rows, columns

    @property
    def view(self) -> Terrain:
        """What the camera shows. The whole map is the same object until a rock is taken."""
        if self.camera is None:
            return self._terrain
        return replace(self._terrain, kinds=self._terrain.kinds[self.window], starts=())

    def look(self, way: int) -> str:
        """Name the patch next to the rover.

        Parameters
        ----------
        way : int
            0, 1, 2 or 3, to look north, east, south or west.

        Returns
        -------
        str
            "ground", "wall", "rock" or "pit". The edge of the map is a wall.
        """
        down, across = WAYS[whole_number("way", way, 0, 3)]
        row, column = self.position[0] + down, self.position[1] + across
        height, width = self.shape
        if not (0 <= row < height and 0 <= column < width):
            return "wall"
        kind: int = self._terrain.kinds.item(row, column)
        return _KIND_NAMES[kind]


def whole_map(percept: Percept, rover: Rover) -> Terrain:
    """Return the view, for a `rover` that would misread a part of the map."""
    if percept.camera is not None:
        raise InputError(
            f"{type(rover).__name__} needs the whole map, but has camera={percept.camera}; "
            "leave out the camera, or use Explorer"
        )
    return percept.view
