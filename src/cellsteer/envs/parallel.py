"""Each steering agent is a learner of its own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete, MultiDiscrete, Space
from pettingzoo import ParallelEnv

from cellsteer.base.errors import InputError
from cellsteer.base.streams import resolve_seed
from cellsteer.envs.episodes import EPISODE_STEPS, Episodes, Info, Observation, step_limit
from cellsteer.envs.frames import RENDERING, Frame, checked_mode


class SteeringParallelEnv(ParallelEnv):  # type: ignore[misc]
    """`SteeringEnv` for PettingZoo: its observation and its action, split among the agents.

    They all earn the same reward. `state()` is the whole lattice.

    Parameters
    ----------
    max_cycles : int or None, default 1000
        The steps after which all the agents stop. With None, they never do.
    render_mode : {None, "rgb_array"}, default None
        With "rgb_array", `render()` returns a picture of the lattice.
    **settings
        As for `SteeringEnv`.

    Attributes
    ----------
    decline : int
        The value that writes nothing: the number of written states. With two, it is DECLINE.

    Examples
    --------
    >>> import cellsteer as cs
    >>> from cellsteer.envs import SteeringParallelEnv
    >>> env = SteeringParallelEnv(world=cs.World("life", (8, 8), density=0), agents=2)
    >>> views, infos = env.reset(seed=0)
    >>> views, rewards, *_ = env.step({"agent_0": 1, "agent_1": 0})
    >>> rewards
    {'agent_0': -0.1, 'agent_1': -0.1}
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
        self.state_space, self.decline = episodes.cell_space(shape), episodes.decline
        self.observation_spaces = {
            agent: episodes.cell_space(episodes.seen) for agent in self.possible_agents
        }
        self.action_spaces: dict[str, Space[Any]] = {
            agent: Discrete(episodes.choices[0]) if view else MultiDiscrete(list(episodes.choices))
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Space[Any]:
        """Return what an agent may see.

        Parameters
        ----------
        agent : str
            Such as "agent_0".
        """
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        """Return what an agent may do.

        Parameters
        ----------
        agent : str
            Such as "agent_0".
        """
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Info | None = None
    ) -> tuple[dict[str, Observation], dict[str, Info]]:
        """Begin an episode, and return the observations and the infos, each by agent.

        Parameters
        ----------
        seed : int, optional
            It gives the start, the landings and the updates of `steer` with that `rng`.
        options : dict, optional
            Its "start" gives cells in place of a random start.
        """
        if seed is not None:
            self._rng = np.random.default_rng(resolve_seed(seed))
        self._episodes.begin(self._rng if seed is None else seed, options)
        self.agents = self.possible_agents.copy()
        return self._observations(), self._infos(self._episodes.densities().item())

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Step the world as `SteeringEnv.step` does. Each result is a dict by agent.

        Parameters
        ----------
        actions : dict
            For each agent a value, as in `SteeringEnv`; with `view=None`, a place and a value.
        """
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
        state: Observation = self._episodes.states()[0]
        return state

    def render(self) -> Frame | None:
        return self._episodes.frames()[0] if self.render_mode else None

    def _observations(self) -> dict[str, Observation]:
        if self._episodes.view is None:
            return {agent: self.state() for agent in self.possible_agents}
        return dict(zip(self.possible_agents, self._episodes.observations()[0], strict=True))

    def _infos(self, density: float) -> dict[str, Info]:
        return {agent: {"density": density} for agent in self.possible_agents}
