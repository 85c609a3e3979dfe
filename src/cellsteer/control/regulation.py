"""Learning by feedback: agents follow a strategy, and shift it until their counts are right.

To **push up** is to make the write that, at this count m, has been seen to raise the count. An
agent pushes up with a chance that falls with m, which steadies the density. Every count that is off
the target shifts that line. An agent lands at random, so its counts average to the density, and the
line comes to rest only where the density is on target.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from cellsteer.base.checks import Floats
from cellsteer.base.errors import InputError
from cellsteer.base.limits import require_memory
from cellsteer.control.world import World, actuator_count
from cellsteer.engines.agents import COUNTS, Learners, Regulators

_SLOPE = 0.2
_GAIN = 0.4
_FEWEST_CELLS_AN_AGENT = 8


def usual_rate(world: World, agents: int, shared: bool) -> float:
    """Shift about as fast as the agents rewrite the world. Any faster, they would overshoot."""
    cells = actuator_count(world)
    return _GAIN / max(cells / agents, _FEWEST_CELLS_AN_AGENT) / (agents if shared else 1)


def regulators(learners: Learners, world: World, prior: ArrayLike, tail: int) -> Regulators:
    """Give agents that would have learned by flipping the memory to learn by feedback."""
    if np.ndim(prior):
        raise InputError(
            "feedback cannot go on from a strategy; give prior one number, or use method='flip'"
        )
    shape = learners.probabilities.shape
    targets = learners.targets if shape[1] > 1 else learners.targets.mean()
    pushes = learners.probabilities[..., 0] + _SLOPE * targets
    memory = pushes, np.zeros((*shape, 2)), tail, np.zeros(shape)
    return Regulators(*learners, _weights(world), _SLOPE, *memory)


def _weights(world: World) -> Floats:
    """Weigh the region's cells so that each counts alike, however many actuators see it."""
    if world.boundary == "periodic" and world.actuators is None and world.region is None:
        return np.empty((0, 0))
    require_memory(32 * math.prod(world.shape), "the weights of the cells", "use a smaller shape")
    view = (3, 3) if len(world.shape) == 2 else (COUNTS - 1,)

    def rimmed(values: ArrayLike) -> Floats:
        if world.boundary == "periodic":
            return np.pad(values, view[0] // 2, "wrap")
        return np.pad(values, view[0] // 2)

    actuators = np.ones(world.shape, np.bool_) if world.actuators is None else world.actuators
    seers = sliding_window_view(rimmed(actuators), view).sum(axis=tuple(range(-len(view), 0)))
    seen = seers > 0 if world.region is None else (seers > 0) & world.region
    if not seen.any():
        raise InputError(
            "no actuator has a cell of the region in view, so feedback has nothing to go by; bring "
            "them together, or use evolve_strategy or a controller"
        )
    scale = (COUNTS - 1) * actuators.sum() / seen.sum()  # A view weighs nine on average.
    return np.atleast_2d(rimmed(scale * seen / seers.clip(min=1)))
