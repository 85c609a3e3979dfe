"""Learning by feedback: agents follow a strategy, and shift it until their counts are right.

To **push up** is to make the write that, at this count m, has been seen to raise the count. An
agent pushes up with a chance that falls with m, which steadies the density. Every count that is off
the target shifts that line. An agent lands at random, so its counts average to the density, and the
line comes to rest only where the density is on target.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.control.agents import flat_region
from cellsteer.control.world import World
from cellsteer.engines.agents import Learners, Regulators

_SLOPE = 0.2
_GAIN = 0.4
_FEWEST_CELLS_AN_AGENT = 8
_TRUST = 1.0


def usual_rate(world: World, agents: int, shared: bool) -> float:
    """Shift about as fast as the agents rewrite the world. Any faster, they would overshoot."""
    cells = math.prod(world.shape) if world.actuators is None else int(world.actuators.sum())
    return _GAIN / max(cells / agents, _FEWEST_CELLS_AN_AGENT) / (agents if shared else 1)


def sensed_region(world: World) -> Cells:
    """Return the flat region, which also tells the cells from what lies past a dead boundary."""
    if world.region is None and world.boundary == "dead":
        return np.ones(math.prod(world.shape), np.uint8)
    return flat_region(world)


def regulators(learners: Learners, world: World, prior: ArrayLike, epochs: int) -> Regulators:
    """Give agents that would have learned by flipping the memory to learn by feedback."""
    if np.ndim(prior):
        raise InputError(
            "feedback cannot go on from a strategy; give prior one number, or use method='flip'"
        )
    shape = learners.probabilities.shape
    targets = learners.targets if shape[1] > 1 else learners.targets.mean()
    pushes = np.full(shape[:2], learners.probabilities[..., 0] + _SLOPE * targets)
    effects = np.full(shape, _TRUST if world.choices[-1] == world.counted else -_TRUST)
    return Regulators(*learners, _SLOPE, pushes, effects, (epochs + 1) // 2, np.zeros(shape))
