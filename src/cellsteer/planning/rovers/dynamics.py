"""How a rover moves over a terrain, in plain integers."""

from random import Random

from cellsteer.base.checks import flag, real_number
from cellsteer.base.patches import ROCK, WALL, with_rim
from cellsteer.planning.terrain import Position, Terrain, require_terrain


class Dynamics:
    """A terrain as bytes inside a rim of walls. A *place* is an index into them."""

    def __init__(self, terrain: Terrain, slip: float, claw: bool = True) -> None:
        require_terrain(terrain)
        self.slip = real_number("slip", slip, 0, 1)
        self.kinds = bytearray(with_rim(terrain.kinds).data)
        self._pitch = terrain.shape[1] + 2
        self._offsets = (-self._pitch, 1, self._pitch, -1)
        self._claw = (0, *self._offsets) if flag("claw", claw) else (0,)

    def place(self, position: Position) -> int:
        return (position[0] + 1) * self._pitch + position[1] + 1

    def position(self, place: int) -> Position:
        return divmod(place - self._pitch - 1, self._pitch)

    def move(self, place: int, way: int, luck: Random) -> int:
        """Return where a move ends: ahead, to one side on a slip, or here if it is blocked."""
        if self.slip and (chance := luck.random()) < self.slip:
            way = (way + (1 if chance < self.slip / 2 else -1)) % 4
        there = place + self._offsets[way]
        return place if self.kinds[there] == WALL else there

    def rocks_at_hand(self, place: int) -> list[int]:
        """Return the rocks on this patch and, with a claw, on the four next to it."""
        kinds = self.kinds
        return [place + offset for offset in self._claw if kinds[place + offset] == ROCK]
