"""A rover that learns the values from its own moves (Watkins's Q-learning)."""

from dataclasses import replace
from random import Random

import numpy as np

from cellsteer.base.checks import Floats, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STEPS
from cellsteer.base.patches import GROUND, PIT, ROCK
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.planning.plans import plan
from cellsteer.planning.rovers.dynamics import Dynamics
from cellsteer.planning.rovers.protocol import Percept, whole_map
from cellsteer.planning.terrain import Position, Terrain

# With slip, the nth try of a move counts for n ** -0.8; any power in (0.5, 1] converges.
_SETTLING = 0.8
_SPARED_MOVES = 20  # The most that it practises after the claw has taken a rock.


class QLearner:
    """A rover that learns from its own moves what each is worth (Q-learning).

    It has a table for each layout of rocks that it has met, and keeps them from one mission to the
    next. It learns of a pit by falling in.

    Parameters
    ----------
    reward : float, default -0.04
        What each move earns, as in `plan`.
    discount : float, default 1
        How much the next patch's value counts, as in `plan`.
    exploration : float, default 0.1
        The share of its moves that are random.
    practice : int, default 0
        How many moves it tries on each new layout, which a mission does not count.

    Examples
    --------
    >>> import cellsteer as cs
    >>> terrain, learner = cs.Terrain.parse("S..R"), cs.QLearner()
    >>> learner.practise(terrain, 1000, rng=0)
    >>> learner.values(terrain).round(2).tolist()
    [[0.88, 0.92, 0.96, 1.0]]
    """

    def __init__(
        self,
        *,
        reward: float = -0.04,
        discount: float = 1.0,
        exploration: float = 0.1,
        practice: int = 0,
    ) -> None:
        prices = plan(Terrain.parse("R"), reward=reward, discount=discount)  # It checks them.
        self._reward, self._discount = prices.reward, prices.discount
        self._exploration = real_number("exploration", exploration, 0, 1)
        self._practice = whole_number("practice", practice, 0, MAX_STEPS)
        self._tables: dict[Terrain, _Table] = {}

    def act(self, percept: Percept) -> int:
        """Return the next move: 0 to 3, for north, east, south and west.

        Parameters
        ----------
        percept : Percept
        """
        self.finish(percept)
        memory, terrain = percept.memory, whole_map(percept, self)
        if memory.get("learning_on") is not terrain:
            memory.update(learning_on=terrain, table=self._table(terrain))
        table: _Table = memory["table"]
        if self._practice and table.blank:
            seed = percept.rng.getrandbits(63)
            self.practise(terrain, self._practice, slip=percept.slip, rng=seed)
        way = table.choose(percept.position, self._exploration, percept.rng)
        memory["move"] = percept.tick, percept.grabbed, percept.position, way
        return way

    def finish(self, percept: Percept) -> None:
        """Learn from the last move, in the table of the map on which it was made.

        Parameters
        ----------
        percept : Percept
        """
        memory = percept.memory
        tick, grabbed, here, way = memory.pop("move", (None,) * 4)
        if tick != percept.tick - 1:  # It has not moved, or has been driven from outside since.
            return
        memory["table"].learn(here, way, percept.position, percept.slip)
        if percept.slip and percept.grabbed > grabbed:
            # The claw spared it the end of the walk, which would otherwise keep its hopeful value.
            dynamics = Dynamics(memory["learning_on"], percept.slip)
            place = dynamics.place(percept.position)
            for _ in range(_SPARED_MOVES):
                if dynamics.kinds[place] == GROUND:
                    place = self._try(memory["table"], dynamics, place, percept.rng)

    def practise(
        self, terrain: Terrain, moves: int = 100_000, *, slip: float = 0.0, rng: RngLike = None
    ) -> None:
        """Learn from walks with the claw shut, each from a random patch onto a rock or into a pit.

        That is the problem that `plan` solves.

        Parameters
        ----------
        terrain : Terrain
        moves : int, default 100000
            Of all the walks together.
        slip : float, default 0
            The chance that a move goes to one side.
        rng : int or numpy.random.Generator, optional
            The seed. By default a fresh one.
        """
        dynamics, luck = Dynamics(terrain, slip), Random(resolve_seed(rng))
        moves, table = whole_number("moves", moves, 0, MAX_STEPS), self._table(terrain)
        ground = [place for place, kind in enumerate(dynamics.kinds) if kind == GROUND]
        if not ground:
            raise InputError("the terrain has no ground to practise on; add a '.' or an 'S'")
        place, longest_walk = ground[0], len(ground)
        for move in range(moves):
            if dynamics.kinds[place] != GROUND or move % longest_walk == 0:
                place = luck.choice(ground)
            place = self._try(table, dynamics, place, luck)

    def values(self, terrain: Terrain) -> Floats:
        """Return what it takes each patch to be worth, laid out as `Plan.values` is.

        Parameters
        ----------
        terrain : Terrain
        """
        table = self._table(terrain)
        worths = [table.worth((row, column)) for row, column in np.ndindex(terrain.shape)]
        return np.where(terrain.walls, np.nan, np.reshape(worths, terrain.shape))

    def _try(self, table: "_Table", dynamics: Dynamics, place: int, luck: Random) -> int:
        """Make one move of practice, learn from it, and return where it ends."""
        here = dynamics.position(place)
        way = table.choose(here, self._exploration, luck)
        place = dynamics.move(place, way, luck)
        table.learn(here, way, dynamics.position(place), dynamics.slip)
        return place

    def _table(self, terrain: Terrain) -> "_Table":
        layout = replace(terrain, starts=())
        if layout not in self._tables:
            self._tables[layout] = _Table(layout, self._reward, self._discount)
        return self._tables[layout]


class _Table:
    """The worth of each move on one map. An untried move is worth the most that any could be."""

    def __init__(self, terrain: Terrain, reward: float, discount: float) -> None:
        self._kinds, self._reward, self._discount = terrain.kinds, reward, discount
        self._ends = {ROCK: terrain.rock_value, PIT: terrain.pit_value}
        self._hope = reward + discount * max(self._ends.values())
        if discount < 1:
            self._hope = max(self._hope, reward / (1 - discount))
        self._worths: dict[Position, list[float]] = {}
        self._tries: dict[tuple[Position, int], int] = {}

    @property
    def blank(self) -> bool:
        return not self._worths

    def worth(self, position: Position) -> float:
        if position in self._worths:
            return max(self._worths[position])
        return self._ends.get(self._kinds.item(position), self._hope)

    def choose(self, position: Position, exploration: float, rng: Random) -> int:
        if position not in self._worths or rng.random() < exploration:
            return rng.randrange(4)
        worths, best = self._worths[position], self.worth(position)
        return rng.choice([way for way in range(4) if worths[way] == best])

    def learn(self, here: Position, way: int, there: Position, slip: float) -> None:
        target = self._reward + self._discount * self.worth(there)
        tries = self._tries[here, way] = self._tries.get((here, way), 0) + 1
        worths = self._worths.setdefault(here, [self._hope] * 4)
        worths[way] += (target - worths[way]) * (tries**-_SETTLING if slip else 1)
