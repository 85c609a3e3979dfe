"""How an agent that sees only small views decides whether the world needs more cells or fewer."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Floats
from cellsteer.control.controllers import Setting
from cellsteer.control.world import actuator_count
from cellsteer.rules import Rule
from cellsteer.simulation.runs import run

# Crowded agents change the world fast, so they must forget fast.
_CELLS_A_VIEW_REMEMBERED = 8
_SHORTEST_MEMORY, _LONGEST_MEMORY = 8, 64  # In an agent's own views.
_MEMORIES_TO_DRIFT = 8
_MOST_DRIFT = 0.2
_LEAST_LEEWAY, _MOST_LEEWAY = 0.25, 0.8  # Of the way from the target to 0, or to 1.
_CROWDED = 40  # Cells for each agent.
_ERRORS_TO_SATURATE = 1.5
_CAUTION = 4  # The first drift, times the memory.
_TRIED_SIDE = 64


class Feedback:
    """A proportional-integral regulator for each agent, fed by that agent's views alone.

    The lack is a running mean of how far the views fall short of the target. The drift sums that
    shortfall slowly, and so removes the offset that the lack alone would leave.
    """

    def __init__(self, setting: Setting, target: float) -> None:
        world, self._target, self._agents = setting.world, target, setting.agents
        places = actuator_count(world)
        share = places / max(setting.agents, 1)
        # Views of a small region are rare, and as many of them would reach too far into the past.
        memory = min(share / _CELLS_A_VIEW_REMEMBERED, _LONGEST_MEMORY)
        self._memory = max(memory * min(world.measured / places, 1), _SHORTEST_MEMORY)
        # No drift outweighs the lack in a world that is empty, or full. Crowded agents need the
        # most, since the mean of their few views is skewed, and they can best undo an overshoot.
        leeway = min(max(_CROWDED / share, _LEAST_LEEWAY), _MOST_LEEWAY)
        self._drifts = -min(_MOST_DRIFT, leeway * target), min(_MOST_DRIFT, leeway * (1 - target))
        # The lack's standard error is largest where each view is either empty or full.
        error = math.sqrt(target * (1 - target) / (2 * self._memory))
        self._saturation = _ERRORS_TO_SATURATE * error
        self._lack, self._drift = np.zeros((2, setting.replicas, setting.agents))
        # An overshoot into a state that the rule keeps may be final, so agents first aim short.
        end = round(target)
        if keeps(world.rule, world.counted, end):
            room = abs(target - end)
            caution = min(_CAUTION / self._memory, 2 * room, 0.5 - room)
            self._drift += -caution if end else caution
            self._lack -= self._drift  # So that the first views decide the first push.

    def wants_more(self, step: int, counted: Floats, inside: Floats) -> NDArray[np.bool_]:
        """Say for each of a step's (replicas, writes) views whether its agent pushes up.

        The shares of each view that are `inside` the region, and `counted` there, are given.
        A view counts only after its turn, or whoever sees cells would tend to think them too many.
        """
        agents, writes = self._agents, counted.shape[1]
        rising = np.empty(counted.shape, np.bool_)
        for first in range(0, writes, agents):  # No agent has two turns in one round.
            turns = slice(first, min(first + agents, writes))
            who = (step * writes + np.arange(turns.start, turns.stop)) % agents
            lack, drift = self._lack[:, who], self._drift[:, who]
            weight = inside[:, turns]
            urge, shortfall = lack + drift, self._target * weight - counted[:, turns]
            rising[:, turns] = urge > 0
            # While agents already push as hard as they can, a sum would only wind up.
            drift += (np.sign(lack) * urge < self._saturation) * (
                shortfall / (_MEMORIES_TO_DRIFT * self._memory)
            )
            self._lack[:, who] = lack + (shortfall - weight * lack) / self._memory
            self._drift[:, who] = drift.clip(*self._drifts)
        return rising


@lru_cache(maxsize=1024)
def keeps(rule: Rule, counted: int, end: int) -> bool:
    """Say whether, noise aside, uniform cells with a density of 0, or of 1, stay at that `end`."""
    states = [state for state in range(rule.states) if (state == counted) == end]
    cells = np.multiply.outer(states, np.ones((_TRIED_SIDE,) * rule.dimensions, np.uint8))
    return bool(((run(rule.with_noise(0), cells, 1, rng=0, threads=1) == counted) == end).all())
