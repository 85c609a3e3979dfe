"""What the steering environments share: a `Simulator`, in the terms of reinforcement learning."""

import math
from typing import Any, TypeAlias

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, MultiBinary, MultiDiscrete, Space
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells, Floats, first_wrong, integers, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_AGENTS, MAX_STEPS, MAX_VIEW
from cellsteer.base.streams import RngLike, replica_keys, resolve_seed
from cellsteer.control.agents import AgentOptions, Move
from cellsteer.control.controllers import PASS, Setting
from cellsteer.control.simulator import Simulator
from cellsteer.control.world import Replicas, World
from cellsteer.engines.job import Job, thread_count
from cellsteer.envs.frames import Frame, lattice_frames

Observation: TypeAlias = NDArray[np.int8 | np.uint8]
Info: TypeAlias = dict[str, Any]

DECLINE = 2
"""The action that writes nothing, where two states may be written. See an environment's `decline`.

Many learners take only actions that count from 0.
"""
EPISODE_STEPS = 1000

_LIFE = World("life", (100, 100))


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
        self.decline, self._values = len(world.written), np.array([*world.written, PASS])
        self._actuators = None if world.actuators is None else np.argwhere(world.actuators)
        places = world.shape if self._actuators is None else (len(self._actuators),)
        self.choices = (*(places if view is None else ()), len(self._values))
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

    def cell_space(self, shape: tuple[int, ...]) -> Space[Any]:
        states = self.setting.world.rule.states
        return MultiBinary(shape) if states == 2 else Box(0, states - 1, shape, np.uint8)

    @property
    def seen(self) -> tuple[int, ...]:
        """The shape of what one agent sees."""
        shape = self.setting.world.shape
        return shape if self.view is None else (self.view,) * len(shape)

    def spaces(self) -> tuple[Space[Any], MultiDiscrete]:
        """Return the observations and the actions of all the agents of one world."""
        agents = self.setting.agents
        seen = self.seen if self.view is None else (agents, *self.seen)
        return self.cell_space(seen), MultiDiscrete(np.tile(self.choices, agents))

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
            raise InputError(
                f"{first_wrong('action', given, wrong.reshape(shape))} is out of range; "
                f"give each agent {self._legal()}"
            )
        answer[..., -1] = self._values[answer[..., -1]]
        if self.view is None and self._actuators is not None:
            answer = np.concatenate([self._actuators[answer[..., 0]], answer[..., 1:]], axis=-1)
        self.simulator.advance(answer if self.view is None else answer[..., 0])

    def _legal(self) -> str:
        value = f"0 to {self.decline}, where {self.decline} declines"
        if self.decline == DECLINE:
            value = f"0, 1 or DECLINE ({DECLINE})"
        if self.view is not None:
            return value
        if self._actuators is not None:
            return f"an actuator's number, below {len(self._actuators)}, and {value}"
        ring = len(self.setting.world.shape) == 1
        return (
            f"{'a cell of the ring' if ring else 'a row and a column on the lattice'}, and {value}"
        )

    def observations(self) -> Observation:
        return self._observed(self.simulator.sight.cells)

    def states(self) -> Observation:
        return self._observed(self.simulator.cells)

    def _observed(self, cells: Cells) -> Observation:
        """Return a copy of the type that `cell_space` has."""
        return cells.astype(np.int8 if self.setting.world.rule.states == 2 else np.uint8)

    def frames(self) -> tuple[Frame, ...]:
        return lattice_frames(self.simulator.cells, self.setting.world.rule)

    def densities(self) -> Floats:
        return self.simulator.density

    def rewards(self, densities: Floats) -> Floats:
        return -np.abs(densities - self.target)


def step_limit(name: str, steps: int | None) -> float:
    """Return the steps in an episode. None, and Gymnasium's -1, mean that it never ends."""
    return math.inf if steps is None or steps == -1 else whole_number(name, steps, 1, MAX_STEPS)
