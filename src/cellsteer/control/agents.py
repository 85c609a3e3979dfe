"""The agents' options, described and checked once.

The command `steer` and sweeps offer every parameter of `AgentOptions`, and pass it to `steer`.
"""

from typing import Literal, TypeAlias, get_args

import numpy as np

from cellsteer.base.checks import one_of, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_AGENTS, MAX_WRITES
from cellsteer.base.streams import Keys
from cellsteer.engines.agents import SLOTS, Turns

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

    def turns(self, keys: Keys, *, resumable: bool = False) -> Turns:
        """Return the options as the engines take them. To resume, walkers keep their places."""
        turns = Turns(self.agents, self.writes, self.move == "walk", keys)
        if not resumable:
            return turns
        places = np.zeros((len(keys) * turns.walking, self.agents, SLOTS), np.int64)
        return turns._replace(places=places)
