"""What the steering environments share: a `Simulator`, in the terms of reinforcement learning."""

import math
from typing import Any, TypeAlias

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import MultiBinary, MultiDiscrete
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Floats, first_wrong, integers, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_AGENTS, MAX_STEPS, MAX_VIEW
from cellsteer.base.streams import RngLike, replica_keys, resolve_seed
from cellsteer.control.agents import AgentOptions, Move
from cellsteer.control.controllers import PASS, Setting
from cellsteer.control.simulator import Simulator
from cellsteer.control.world import Replicas, World
from cellsteer.engines.job import Job, thread_count

Observation: TypeAlias = NDArray[np.int8]
Info: TypeAlias = dict[str, Any]

DECLINE = 2
"""The action that writes nothing. Many learners take only actions that count from 0."""
EPISODE_STEPS = 1000

_LIFE = World("life", (100, 100))
_VALUES = np.array([0, 1, PASS])


class Episodes:
    """Replicas of a world that start together. Every array has them on its first axis."""

    def __init__(
        self,
        replicas: int,
        *,
        world: World = _LIFE,
        target_density: float = 0.1,
        agents: int = 20,
        view: int | None = 3,
        move: Move = "jump",
        threads: int | None = None,
    ) -> None:
        replicas = len(Replicas.checked(world, replicas, None))
        agents = whole_number("agents", agents, 1, MAX_AGENTS)
        self.setting = Setting(world, replicas, agents, agents, thread_count(threads))
        self.target = real_number("target_density", target_density, 0, 1)
        self.view = None if view is None else whole_number("view", view, 1, MAX_VIEW)
        self.choices = (*world.shape, len(_VALUES)) if view is None else (len(_VALUES),)
        """How many options an agent has for each number of its action."""
        self._options = AgentOptions(agents, move=move)
        if view is None and move == "walk":
            raise InputError("with view=None agents choose their cells; leave out move='walk'")
        self._simulator: Simulator | None = None

    @property
    def simulator(self) -> Simulator:
        if self._simulator is None:
            raise ResetNeeded("the environment has no episode yet; call reset() first")
        return self._simulator

    def spaces(self) -> tuple[MultiBinary, MultiDiscrete]:
        """Return the observations and the actions of all the agents of one world."""
        agents, view = self.setting.agents, self.view
        seen = self.setting.world.shape if view is None else (agents, view, view)
        return MultiBinary(seen), MultiDiscrete(np.tile(self.choices, agents))

    def begin(self, rng: RngLike, options: Info | None) -> None:
        """Start as `steer` does under the same `rng`, or from the option "start"."""
        setting, seed = self.setting, resolve_seed(rng)
        copies = Replicas.checked(setting.world, setting.replicas, (options or {}).get("start"))
        job = Job.checked(setting.world.boundary, setting.threads, "cpu", None)
        cells, keys = copies.cells(seed, job), replica_keys(seed, setting.replicas)
        self._simulator = Simulator(setting, self.view, self._options, cells, keys)

    def advance(self, actions: ArrayLike, shape: tuple[int, ...]) -> None:
        """Take a step under `actions`, which the caller's space gives this `shape`."""
        given = integers("action", actions)
        if given.shape != shape:
            raise InputError(f"action has shape {given.shape}; give {shape}, as in action_space")
        answer = given.reshape(self.setting.replicas, self.setting.agents, -1).copy()
        if (wrong := (answer < 0) | (answer >= self.choices)).any():
            place = "a row and a column on the lattice, and " if self.view is None else ""
            raise InputError(
                f"{first_wrong('action', given, wrong.reshape(shape))} is out of range; "
                f"give each agent {place}0, 1 or DECLINE ({DECLINE})"
            )
        answer[..., -1] = _VALUES[answer[..., -1]]
        self.simulator.advance(answer if self.view is None else answer[..., 0])

    def observations(self) -> Observation:
        return self.simulator.sight.cells.astype(np.int8)

    def densities(self) -> Floats:
        return self.simulator.density

    def rewards(self, densities: Floats) -> Floats:
        return -np.abs(densities - self.target)


def step_limit(name: str, steps: int | None) -> float:
    """Return the steps in an episode. None, and Gymnasium's -1, mean that it never ends."""
    return math.inf if steps is None or steps == -1 else whole_number(name, steps, 1, MAX_STEPS)
