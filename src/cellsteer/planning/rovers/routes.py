"""Ask `plan` the two things that rovers need: how far, and which way without falling."""

from itertools import product

import numpy as np

from cellsteer.base.checks import Cells, Floats, Mask
from cellsteer.base.patches import GROUND, PIT, ROCK, WALL, with_rim
from cellsteer.planning.plans import plan
from cellsteer.planning.rovers.protocol import Percept
from cellsteer.planning.terrain import WAYS, Position, Terrain

# Tables from one kind of patch to another, for `take`.
_FENCED = np.array([GROUND, WALL, ROCK, WALL], np.uint8)
_BARE = np.array([GROUND, WALL, GROUND, WALL], np.uint8)
WITHOUT_ROCKS = np.array([GROUND, WALL, GROUND, PIT], np.uint8)

_MARKED_WAYS = {
    bytes(marks): tuple(way for way in range(4) if marks[way])
    for marks in product((0, 1), repeat=4)
}
_LEAST_FALL = 1000  # A fall costs this many moves, and one more for each patch of the map.
_TOLERANCE = 1e-4  # In moves.


def distances(kinds: Cells, source: Position) -> Floats:
    """Return the moves from `source` to each patch; not finite where no safe walk leads."""
    bare = _BARE.take(kinds)
    bare[source] = ROCK
    return -plan(Terrain(bare, rock_value=0.0), reward=-1.0).values


class Route:
    """The best moves towards the rocks of `kinds`, however far they are and however near a pit."""

    def __init__(self, kinds: Cells, slip: float) -> None:
        direct = plan(Terrain(_FENCED.take(kinds)))
        policy = _wary_policy(kinds, slip, direct.policy) if slip else direct.policy
        self._marks, self._width, self.stranded = policy.tobytes(), kinds.shape[1], direct.stranded

    def choose(self, percept: Percept) -> int:
        """Return one of the best moves, at random."""
        row, column = percept.position
        first = 4 * (row * self._width + column)
        ways = _MARKED_WAYS[self._marks[first : first + 4]]
        return ways[0] if len(ways) == 1 else percept.rng.choice(ways)


def _wary_policy(kinds: Cells, slip: float, direct: Mask) -> Mask:
    """Plan with slip and a high price on falling.

    Where the walk is so long or risky that a fall would be cheaper even so, keep to the `direct`
    moves. Every patch then has some chance of progress, so no loop lasts.
    """
    fall = -float(_LEAST_FALL + kinds.size)
    terrain = Terrain(kinds, rock_value=0.0, pit_value=fall)
    wary = plan(terrain, reward=-1.0, slip=slip, tolerance=_TOLERANCE)
    if not terrain.pits.any():
        return wary.policy
    policy = wary.policy & (wary.values > fall)[..., None]
    if slip <= 0.5:  # Beyond that, between two pits, it is safest to face one of them.
        pits, (height, width) = with_rim(kinds) == PIT, kinds.shape
        for way, (down, across) in enumerate(WAYS):
            policy[..., way] &= ~pits[1 + down :, 1 + across :][:height, :width]
    if slip == 1:  # Only a move aimed to one side goes ahead.
        direct = np.roll(direct, 1, axis=2)
    return np.where(policy.any(axis=2, keepdims=True), policy, direct)
