"""Each steering agent is a learner of its own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete, MultiBinary, MultiDiscrete, Space
from pettingzoo import ParallelEnv

from cellsteer.base.errors import InputError
from cellsteer.base.streams import resolve_seed
from cellsteer.envs.episodes import EPISODE_STEPS, Episodes, Info, Observation, step_limit
from cellsteer.envs.frames import RENDERING, Frame, checked_mode, lattice_frame


class SteeringParallelEnv(ParallelEnv):  # type: ignore[misc]
    """`SteeringEnv` for PettingZoo: its observation and its action, split among the agents.

    They all earn the same reward, and all stop after `max_cycles` steps. `state()` is the lattice.
    """

    def __init__(
        self,
        max_cycles: int | None = EPISODE_STEPS,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.metadata = {**RENDERING, "name": "cellsteer_steering_v0"}
        self.max_cycles = step_limit("max_cycles", max_cycles)
        self.render_mode = checked_mode(render_mode)
        self._episodes = episodes = Episodes(1, **settings)
        self._rng = np.random.default_rng()
        view, shape = episodes.view, episodes.setting.world.shape
        self.possible_agents = [f"agent_{number}" for number in range(episodes.setting.agents)]
        self.agents: list[str] = []
        self.state_space = MultiBinary(shape)
        self.observation_spaces = {
            agent: MultiBinary((view, view) if view else shape) for agent in self.possible_agents
        }
        self.action_spaces: dict[str, Space[Any]] = {
            agent: Discrete(episodes.choices[0]) if view else MultiDiscrete(list(episodes.choices))
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> MultiBinary:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Info | None = None
    ) -> tuple[dict[str, Observation], dict[str, Info]]:
        if seed is not None:
            self._rng = np.random.default_rng(resolve_seed(seed))
        self._episodes.begin(self._rng if seed is None else seed, options)
        self.agents = self.possible_agents.copy()
        return self._observations(), self._infos(self._episodes.densities().item())

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        episodes, agents = self._episodes, self.agents
        if not agents:
            raise ResetNeeded("no episode is under way; call reset() first")
        if odd := set(actions).symmetric_difference(agents):
            raise InputError(
                f"the actions and env.agents differ in {min(map(repr, odd))}; "
                "give one action for each agent"
            )
        shape = (len(agents),) if episodes.view else (len(agents), len(episodes.choices))
        episodes.advance([actions[agent] for agent in agents], shape)
        densities, over = episodes.densities(), episodes.simulator.step >= self.max_cycles
        self.agents = [] if over else agents
        return (
            self._observations(),
            dict.fromkeys(agents, episodes.rewards(densities).item()),
            dict.fromkeys(agents, False),
            dict.fromkeys(agents, over),
            self._infos(densities.item()),
        )

    def state(self) -> Observation:
        return np.array(self._episodes.simulator.cells[0], np.int8)

    def render(self) -> Frame | None:
        return lattice_frame(self._episodes.simulator.cells[0]) if self.render_mode else None

    def _observations(self) -> dict[str, Observation]:
        if self._episodes.view is None:
            return {agent: self.state() for agent in self.possible_agents}
        return dict(zip(self.possible_agents, self._episodes.observations()[0], strict=True))

    def _infos(self, density: float) -> dict[str, Info]:
        return {agent: {"density": density} for agent in self.possible_agents}
