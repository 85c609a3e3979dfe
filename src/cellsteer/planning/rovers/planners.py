"""Rovers that plan.

Each keeps one route until it learns something new. That happens only so often, so none dithers.
"""

import numpy as np

from cellsteer.base.checks import Cells, Floats, whole_number
from cellsteer.base.patches import ROCK, WALL
from cellsteer.planning.rovers.protocol import Percept, whole_map
from cellsteer.planning.rovers.routes import WITHOUT_ROCKS, Route, distances

_MAX_HORIZON = 1000  # The work of a choice grows as its cube.
_UNSEEN = 4
_UNSEEN_AS_WALL = np.array([*range(_UNSEEN), WALL], np.uint8)
_UNSEEN_AS_GOAL = np.array([*WITHOUT_ROCKS, ROCK], np.uint8)


class Planner:
    """A rover that sees the whole map, and takes the shortest safe route to the nearest rock.

    It breaks ties at random, and plans again after each grab.

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.Mission(cs.Terrain.parse("S...R"), cs.Planner(), rng=0).run().moves
    3
    """

    def act(self, percept: Percept) -> int:
        """Return the next move: 0 to 3, for north, east, south and west.

        Parameters
        ----------
        percept : Percept
        """
        memory, terrain = percept.memory, whole_map(percept, self)
        if memory.get("planned_on") is not terrain:
            memory.update(planned_on=terrain, route=Route(self._goals(percept), percept.slip))
        route: Route = memory["route"]
        return route.choose(percept)

    def _goals(self, percept: Percept) -> Cells:
        """Return the map, with only the rocks to head for."""
        return percept.view.kinds


class RichPlanner(Planner):
    """A rover that heads for the rock from which others soon follow: rich areas come first.

    From each of the nearest rocks it imagines the tour that always takes the nearest one next, and
    it chooses the tour on which the rocks wait least, in sum.

    Parameters
    ----------
    horizon : int, default 32
        How many of the nearest rocks it weighs.

    Examples
    --------
    >>> import cellsteer as cs
    >>> terrain = cs.Terrain.parse("R..S...RRRRRR")
    >>> cs.Mission(terrain, cs.RichPlanner(), rng=0).run().grabs[:, 3].tolist()
    [7, 8, 9, 10, 11, 12, 0]
    """

    def __init__(self, horizon: int = 32) -> None:
        self.horizon = whole_number("horizon", horizon, 1, _MAX_HORIZON)

    def _goals(self, percept: Percept) -> Cells:
        kinds, memory = percept.view.kinds, percept.memory
        if "sites" not in memory:
            memory.update(sites=np.nonzero(kinds == ROCK), gaps={})
        sites, known = memory["sites"], memory["gaps"]
        away = distances(kinds, percept.position)[sites]
        left = np.flatnonzero((kinds[sites] == ROCK) & np.isfinite(away)).tolist()
        percept.rng.shuffle(left)
        near = sorted(left, key=away.item)[: self.horizon]
        rocks = [(sites[0][site], sites[1][site]) for site in near]
        # Taking rocks changes no distance.
        gaps = memory["gaps"] = {
            rock: known[rock] if rock in known else distances(kinds, rock)[sites] for rock in rocks
        }
        waits = _waits(away[near], np.array(list(gaps.values()))[:, near])
        goals: Cells = WITHOUT_ROCKS.take(kinds)
        goals[rocks[waits.argmin()]] = ROCK
        return goals


def _waits(away: Floats, gaps: Floats) -> Floats:
    """For each first rock, sum the times at which a nearest-first tour comes to every rock."""
    tours = here = np.arange(len(away))
    waits, visited = len(away) * away, np.zeros(gaps.shape)
    for waiting in range(len(away) - 1, 0, -1):
        visited[tours, here] = np.inf
        there = (gaps[here] + visited).argmin(axis=1)
        waits += waiting * gaps[here, there]
        here = there
    return waits


class Explorer:
    """A rover that sees only the patches around it, and remembers them.

    It goes to the nearest rock that known ground leads to, or else to the nearest unseen patch.

    Parameters
    ----------
    camera : int, default 3
        How many patches it sees each way, over walls too.

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.Mission(cs.Terrain.parse("S.....R"), cs.Explorer(camera=1), rng=0).run().ending
    'collected'
    """

    def __init__(self, camera: int = 3) -> None:
        self.camera = whole_number("camera", camera, 1)

    def act(self, percept: Percept) -> int:
        """Return the next move: 0 to 3, for north, east, south and west.

        Parameters
        ----------
        percept : Percept
        """
        memory = percept.memory
        if "map" not in memory:
            memory["map"] = np.full(percept.shape, _UNSEEN, np.uint8)
        remembered, seen = memory["map"][percept.window], percept.view.kinds
        if remembered.tobytes() != seen.tobytes():
            remembered[:] = seen
            memory["leg"] = _next_leg(memory["map"], percept)
        route: Route = memory["leg"]
        return route.choose(percept)


def _next_leg(known: Cells, percept: Percept) -> Route:
    if ROCK in known:
        route = Route(_UNSEEN_AS_WALL.take(known), percept.slip)
        if not route.stranded[percept.position]:
            return route
    return Route(_UNSEEN_AS_GOAL.take(known), percept.slip)
