"""The agents' options, described and checked once.

The command `steer` and sweeps offer every parameter of `AgentOptions`, and pass it to `steer`.
"""

from typing import Literal, TypeAlias, get_args

import numpy as np

from cellsteer.base.checks import Cells, one_of, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_AGENTS, MAX_WRITES
from cellsteer.base.streams import Keys
from cellsteer.control.world import World
from cellsteer.engines.agents import PASS, SLOTS, Access, FullAccess, Turns
from cellsteer.engines.record import EVERYWHERE

Move: TypeAlias = Literal["jump", "walk"]

USUAL_AGENTS = 20


class AgentOptions:
    """How many agents act, how often, and how they move. Its attributes are arguments of `steer`.

    Parameters
    ----------
    agents : int, default 20
        How many agents write; for a strategy that is not shared, one for each of its rows.
    writes : int, optional
        How many cells they write in a step, all together; by default, one each.
    move : {"jump", "walk"}, default "jump"
        Go to any cell, or to a neighbour.
    """

    def __init__(
        self, agents: int = USUAL_AGENTS, writes: int | None = None, move: Move = "jump"
    ) -> None:
        self.agents = whole_number("agents", agents, 0, MAX_AGENTS)
        self.writes = whole_number("writes", agents if writes is None else writes, 0, MAX_WRITES)
        if self.writes and not self.agents:
            raise InputError(f"writes={writes} needs somebody to write; use agents=1 or more")
        self.move: Move = one_of("move", move, get_args(Move))

    def turns(self, world: World, keys: Keys, *, resumable: bool = False) -> Turns:
        """Return the options as the engines take them. To resume, walkers keep their places."""
        turns = Turns(self.agents, self.writes, self.move == "walk", keys, _access(world))
        if not resumable:
            return turns
        places = np.zeros((len(keys) * turns.walking, self.agents, SLOTS), np.int64)
        return turns._replace(places=places)


def _access(world: World) -> FullAccess | Access:
    rule, (low, high) = world.rule, (PASS, *world.choices)[-2:]
    if world.actuators is not None:
        rows, columns = np.atleast_2d(world.actuators).nonzero()
    elif (rule.dimensions, rule.states, world.counted, low, high) == (2, 2, 1, 0, 1):
        return FullAccess()
    else:
        rows = columns = np.empty(0, np.int64)
    return Access((rule.states - 1).bit_length(), world.counted, low, high, rows << 32 | columns)


def flat_region(world: World) -> Cells:
    """Return the region as the engines take it."""
    return EVERYWHERE if world.region is None else world.region.astype(np.uint8).ravel()
