"""Many steered worlds, which the engine steps in one call."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Floats, whole_number
from cellsteer.base.errors import InputError
from cellsteer.envs.episodes import EPISODE_STEPS, Episodes, Info, Observation, step_limit
from cellsteer.envs.frames import RENDERING, checked_mode


class SteeringVectorEnv(VectorEnv[Observation, Any, NDArray[Any]]):
    """Copies of `SteeringEnv` that are stepped in one call, and whose episodes end together.

    The step after the last of an episode ignores its actions, and begins the next.

    Parameters
    ----------
    num_envs : int, default 1
        How many copies.
    max_episode_steps : int or None, default 1000
        With None, an episode never ends.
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
    >>> from cellsteer.envs import SteeringVectorEnv
    >>> envs = SteeringVectorEnv(4, world=cs.World("life", (8, 8)), agents=2)
    >>> views, info = envs.reset(seed=0)
    >>> views, rewards, terminated, truncated, info = envs.step(views[..., 0, 0])
    >>> views.shape, rewards.shape
    ((4, 2, 3, 3), (4,))
    """

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int | None = EPISODE_STEPS,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.metadata = {**RENDERING, "autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = whole_number("num_envs", num_envs, 1)
        self.render_mode = checked_mode(render_mode)
        self._limit = step_limit("max_episode_steps", max_episode_steps)
        self._episodes = Episodes(self.num_envs, **settings)
        self.single_observation_space, self.single_action_space = self._episodes.spaces()
        self.decline = self._episodes.decline
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Begin an episode in every world, and return the observations and the info.

        Parameters
        ----------
        seed : int, optional
            It gives the start, the landings and the updates of `steer` with that `rng`.
        options : dict, optional
            Its "start" gives cells in place of a random start.
        """
        if not np.all((options or {}).get("reset_mask", True)):
            raise InputError(
                "reset_mask leaves out some worlds, but these start together; reset them all, "
                "or use make_vec(..., vectorization_mode='sync')"
            )
        super().reset(seed=seed if seed is None else whole_number("seed", seed))
        self._episodes.begin(self.np_random if seed is None else seed, options)
        return self._episodes.observations(), self._info()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, Floats, NDArray[np.bool_], NDArray[np.bool_], Info]:
        """Step every world as `SteeringEnv.step` does. Results have the worlds on their first axis.

        Parameters
        ----------
        actions : array_like
            A row for each world.
        """
        episodes, worlds = self._episodes, self.num_envs
        if episodes.simulator.step >= self._limit:
            (observations, info), rewards = self.reset(), np.zeros(worlds)
        else:
            episodes.advance(actions, (worlds, episodes.setting.agents * len(episodes.choices)))
            observations, info = episodes.observations(), self._info()
            rewards = episodes.rewards(info["density"])
        truncations = np.full(worlds, episodes.simulator.step >= self._limit)
        return observations, rewards, np.zeros(worlds, np.bool_), truncations, info

    def render(self) -> Any:
        return self._episodes.frames() if self.render_mode else None

    def _info(self) -> Info:
        """Gymnasium pairs each key with a mask of the worlds that have it."""
        return {"density": self._episodes.densities(), "_density": np.ones(self.num_envs, np.bool_)}
