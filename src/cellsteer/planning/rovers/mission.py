"""A mission: the observer that shows each rover its percept and carries out its action."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from random import Random
from typing import Any

import numpy as np

from cellsteer.base.checks import whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STEPS
from cellsteer.base.patches import GROUND, PIT
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.planning.rovers.dynamics import Dynamics
from cellsteer.planning.rovers.log import Ending, MissionLog
from cellsteer.planning.rovers.protocol import Percept, Rover
from cellsteer.planning.rovers.routes import distances
from cellsteer.planning.terrain import Position, Terrain

MAX_MOVES = 10_000


class Mission:
    """Rovers that gather the rocks of a terrain, until none can reach another.

    In a *tick* each rover in turn makes one move, blocked or not, and grabs the rocks at hand. A
    rover stops when it falls into a pit or has no rock left within its reach.

    Parameters
    ----------
    terrain : Terrain
        The map. Rovers take its starts in rotation, and may share a patch.
    rovers : Rover, None, or a sequence of them
        A rover of None is driven from outside, by the actions given to `tick`.
    slip : float, default 0
        The chance that a move goes to one side instead, left or right alike.
    claw : bool, default True
        Whether a rover grabs the rocks on the four patches next to it, as well as on its own.
    max_moves : int, default 10000
        The most ticks that the mission may take.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.

    Attributes
    ----------
    terrain : Terrain
        The map as it is now, without the rocks that have been taken.
    moves : int
        The ticks gone by.
    seed : int
        As `rng`, it repeats the mission.

    Examples
    --------
    >>> import cellsteer as cs
    >>> mission = cs.Mission(cs.Terrain.parse("S...R"), cs.Planner(), rng=1)
    >>> mission.tick(), mission.positions
    (0, ((0, 1),))
    >>> mission.run().moves
    3
    """

    def __init__(
        self,
        terrain: Terrain,
        rovers: Rover | Sequence[Rover | None] | None,
        *,
        slip: float = 0.0,
        claw: bool = True,
        max_moves: int = MAX_MOVES,
        rng: RngLike = None,
    ) -> None:
        self._dynamics = Dynamics(terrain, slip, claw)
        self._max_moves = whole_number("max_moves", max_moves, 0, MAX_STEPS)
        team = rovers if isinstance(rovers, Sequence) and not isinstance(rovers, str) else [rovers]
        if not team:
            raise InputError("rovers is empty; give one or more, such as Planner()")
        if not terrain.starts:
            raise InputError("the terrain has no start; mark one with S, or give it starts=")
        self.seed = resolve_seed(rng)
        self.terrain = self._first_terrain = terrain
        self.moves = 0
        self._grabs: list[tuple[int, ...]] = []
        starts = terrain.starts[: len(team)]
        self._reaches = [_rocks_in_reach(terrain, start) for start in starts]
        self._states = [
            _RoverState(rover, index, start, reach, self.seed)
            for index, (rover, start, reach) in enumerate(
                zip(team, cycle(starts), cycle(self._reaches))
            )
        ]
        self._working = self._states
        self._retire()

    @property
    def done(self) -> bool:
        """Whether every rover has stopped."""
        return not self._working

    @property
    def positions(self) -> tuple[Position, ...]:
        """Each rover's row and column."""
        return tuple(state.path[-1] for state in self._states)

    @property
    def ending(self) -> Ending | None:
        """Why the mission is over, as in `MissionLog`, or None while it goes on."""
        if not self.done:
            return None
        if not self.terrain.rocks.any():
            return "collected"
        if any(state.reach and not state.fallen for state in self._states):
            return "max_moves"
        return "fallen" if any(self._reaches) else "unreachable"

    def percept(self, rover: int = 0) -> Percept:
        """Return what a rover perceives now.

        Parameters
        ----------
        rover : int, default 0
            The rover's number, from 0.

        Returns
        -------
        Percept
        """
        return self._percept(self._states[whole_number("rover", rover, 0, len(self._states) - 1)])

    def tick(self, *actions: int | None) -> int:
        """Move every rover that has not stopped, once.

        Parameters
        ----------
        *actions : int or None
            If given, one for each rover: 0, 1, 2 or 3 sends it north, east, south or west, and
            None leaves it to choose.

        Returns
        -------
        int
            The number of rocks taken in this tick.
        """
        if not self._working:
            raise InputError(f"the mission is over ({self.ending}); start a new one")
        if actions:
            actions = self._checked(actions)
        taken = len(self._grabs)
        for state in self._working:
            # After a refused action, the tick resumes with the rovers that have not moved.
            if state.reach and len(state.path) == self.moves + 1:
                way = actions[state.index] if actions else None
                self._move(state, self._ask(state) if way is None else way)
        self.moves += 1
        self._retire()
        return len(self._grabs) - taken

    def run(self) -> MissionLog:
        """Tick to the end, and return the record."""
        while (ending := self.ending) is None:
            self.tick()
        paths = tuple(np.array(state.path, np.int64) for state in self._states)
        grabs = np.array(self._grabs, np.int64).reshape(-1, 4)
        return MissionLog(self._first_terrain, paths, grabs, self.moves, ending, self.seed)

    def _checked(self, actions: tuple[int | None, ...]) -> tuple[int | None, ...]:
        """Refuse bad actions before any rover moves."""
        if len(actions) != len(self._states):
            raise InputError(
                f"{len(actions)} actions for {len(self._states)} rovers; give one for each"
            )
        return tuple(
            way if way is None else _way(way, f"rover {index} was given")
            for index, way in enumerate(actions)
        )

    def _percept(self, state: _RoverState) -> Percept:
        return Percept(
            self.moves,
            state.path[-1],
            state.grabbed,
            self._dynamics.slip,
            state.camera,
            state.rng,
            state.memory,
            self.terrain,
        )

    def _ask(self, state: _RoverState) -> int:
        if state.rover is None:
            raise InputError(f"rover {state.index} is None; give its action, as in tick(0)")
        way = state.rover.act(self._percept(state))
        if type(way) is int and 0 <= way < 4:
            return way
        return _way(way, f"at tick {self.moves}, {type(state.rover).__name__}.act returned")

    def _move(self, state: _RoverState, way: int) -> None:
        dynamics = self._dynamics
        place = dynamics.move(dynamics.place(state.path[-1]), way, state.luck)
        state.path.append(dynamics.position(place))
        if dynamics.kinds[place] == PIT:
            state.fallen = True
        elif rocks := dynamics.rocks_at_hand(place):
            self._grab(state, rocks)

    def _grab(self, state: _RoverState, rocks: list[int]) -> None:
        kinds = self.terrain.kinds.copy()
        for place in rocks:
            position = self._dynamics.position(place)
            self._dynamics.kinds[place] = kinds[position] = GROUND
            self._grabs.append((self.moves + 1, state.index, *position))
            for reach in self._reaches:
                reach.discard(position)
        state.grabbed += len(rocks)
        self.terrain = replace(self.terrain, kinds=kinds)

    def _retire(self) -> None:
        """Stop the rovers that have nothing more to do."""
        in_time, states, self._working = self.moves < self._max_moves, self._working, []
        for state in states:
            if in_time and state.reach and not state.fallen:
                self._working.append(state)
            elif finish := getattr(state.rover, "finish", None):
                finish(self._percept(state))


class _RoverState:
    """One rover's part in one mission."""

    def __init__(
        self, rover: Rover | None, index: int, start: Position, reach: set[Position], seed: int
    ) -> None:
        if isinstance(rover, type):
            raise InputError(f"rover {index} is a class; call it, as in {rover.__name__}()")
        if rover is not None and not callable(getattr(rover, "act", None)):
            raise InputError(f"rover {index} is {rover!r}; give an object with act(percept)")
        camera = getattr(rover, "camera", None)
        self.camera = None if camera is None else whole_number("camera", camera, 1)
        self.rover, self.index, self.path = rover, index, [start]
        self.reach = reach  # The rocks that it could still get to.
        # Apart, so that a rover can neither foresee its slips nor shift them by drawing.
        self.rng, self.luck = (Random(f"{seed:x} {index} {use}") for use in ("choice", "slip"))
        self.memory: dict[str, Any] = {}
        self.grabbed, self.fallen = 0, False


def _rocks_in_reach(terrain: Terrain, start: Position) -> set[Position]:
    rows, columns = np.nonzero(terrain.rocks & np.isfinite(distances(terrain.kinds, start)))
    return set(zip(rows.tolist(), columns.tolist(), strict=True))


def _way(action: object, source: str) -> int:
    try:
        return whole_number("action", action, 0, 3)
    except InputError:
        raise InputError(
            f"{source} {action!r}; an action is 0, 1, 2 or 3, for north, east, south or west"
        ) from None
