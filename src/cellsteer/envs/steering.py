"""One learner commands all the agents of one world."""

from typing import Any

import gymnasium
from numpy.typing import ArrayLike

from cellsteer.envs.episodes import Episodes, Info, Observation
from cellsteer.envs.frames import RENDERING, checked_mode


class SteeringEnv(gymnasium.Env[Observation, Any]):
    """A Gymnasium environment: hold a world at a density, with a write by each agent in a step.

    Observation: the (agents, view, view) cells around the agents, or (agents, view) on a ring; with
    `view=None`, all the cells.
    Action: for each agent a value i, which writes `world.written[i]`, or else `decline`: usually 0,
    1 or DECLINE. With `view=None` its place comes before that: a row and a column, a ring's cell,
    or if the world has actuators, the number of one in reading order.
    Reward: -|density - target_density| after the world's step, in its region.
    Ending: none but the time limit that `gymnasium.make` adds.

    Parameters
    ----------
    render_mode : {None, "rgb_array"}, default None
        With "rgb_array", `render()` returns a picture of the lattice.
    **settings
        Any of the other parameters.

    Other Parameters
    ----------------
    world : World, default Life on 100x100 cells
    target_density : float, default 0.1
    agents : int, default 20
    view : int or None, default 3
        The odd side of the square, or row, that an agent sees where it lands. With None, agents see
        the whole lattice, and choose their cells.
    move : {"jump", "walk"}, default "jump"
        An agent with a view lands on any actuator, or on a neighbour of its last, at random.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.

    Attributes
    ----------
    decline : int
        The value that writes nothing: the number of written states. With two, it is DECLINE.

    Examples
    --------
    >>> import cellsteer as cs
    >>> from cellsteer.envs import DECLINE, SteeringEnv
    >>> env = SteeringEnv(world=cs.World("life", (8, 8), density=0), agents=2)
    >>> views, info = env.reset(seed=0)
    >>> views, reward, terminated, truncated, info = env.step([1, DECLINE])
    >>> views.shape, reward
    ((2, 3, 3), -0.1)
    """

    metadata = RENDERING

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode, self._episodes = checked_mode(render_mode), Episodes(1, **settings)
        self.observation_space, self.action_space = self._episodes.spaces()
        self.decline = self._episodes.decline

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Begin an episode, and return the observation and the info, which holds the "density".

        Parameters
        ----------
        seed : int, optional
            It gives the start, the landings and the updates of `steer` with that `rng`.
        options : dict, optional
            Its "start" gives cells in place of a random start.
        """
        super().reset(seed=seed)
        episodes = self._episodes
        episodes.begin(self.np_random if seed is None else seed, options)
        return episodes.observations()[0], {"density": episodes.densities().item()}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, Info]:
        """Write, update the world, and return observation, reward, terminated, truncated and info.

        Parameters
        ----------
        action : array_like
            Flat, with the numbers of one agent after those of another.
        """
        episodes = self._episodes
        episodes.advance(action, (episodes.setting.agents * len(episodes.choices),))
        densities = episodes.densities()
        reward, info = episodes.rewards(densities).item(), {"density": densities.item()}
        return episodes.observations()[0], reward, False, False, info

    def render(self) -> Any:
        return self._episodes.frames()[0] if self.render_mode else None
