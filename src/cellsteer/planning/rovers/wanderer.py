"""The rover that does not think."""

from cellsteer.planning.rovers.protocol import Percept


class RandomRover:
    """A rover that goes straight on, left or right with equal chance. It may fall into a pit.

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.Mission(cs.Terrain.parse("S...R"), cs.RandomRover(), rng=0).run().ending
    'collected'
    """

    camera = 1

    def act(self, percept: Percept) -> int:
        """Return the next move: 0 to 3, for north, east, south and west.

        Parameters
        ----------
        percept : Percept
        """
        memory, rng = percept.memory, percept.rng
        before: int = memory["heading"] if "heading" in memory else rng.randrange(4)
        heading = memory["heading"] = (before + rng.choice((-1, 0, 1))) % 4
        return heading
