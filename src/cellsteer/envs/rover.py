"""A learner drives one rover through a `Mission`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete, MultiBinary

from cellsteer.base.checks import flag, integers, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STEPS, MAX_VALUE, MAX_VIEW
from cellsteer.base.patches import PIT, ROCK, WALL
from cellsteer.envs.episodes import Info, Observation
from cellsteer.envs.frames import RENDERING, checked_mode, rover_frame
from cellsteer.planning.rovers import Mission
from cellsteer.planning.terrain import WAYS, Position, Terrain

_RANDOM_SHAPE = (17, 17)
_LAYERS = (WALL, ROCK, PIT)


class RoverEnv(gymnasium.Env[Observation, Any]):
    """A Gymnasium environment in which one rover collects the rocks of a terrain.

    - Observation: four layers of 0 and 1 that mark the walls, the rocks, the pits and the rover.
    - Action: 0, 1, 2 or 3, to move north, east, south or west.
    - Reward: `reward` for each move, plus the value of each rock taken, and of a pit fallen into.
    - Ending: in a pit, or with no rock left in reach.

    Parameters
    ----------
    terrain : Terrain or str, optional
        The map, or its text. By default, a new random one of 17 by 17 in each episode.
    slip : float, default 0
        The chance that a move goes to one side instead, left or right alike.
    reward : float, default -0.04
        What each move earns. A negative reward is a cost.
    claw : bool, default True
        Whether the rover takes a rock from the next patch. Without a claw it must drive onto the
        rock, and with one rock the best return is the value that `plan` gives the start.
    camera : int, optional
        How many patches the layers cover each way from the rover, with walls beyond the edge. By
        default they cover the map.
    render_mode : {"rgb_array"}, optional
        What `render` returns. By default, nothing.

    Examples
    --------
    >>> from cellsteer.envs import RoverEnv
    >>> env = RoverEnv("S.R")
    >>> observation, info = env.reset(seed=1)
    >>> observation, reward, terminated, truncated, info = env.step(1)
    >>> observation.shape, round(reward, 2), terminated
    ((4, 1, 3), 0.96, True)
    """

    metadata = RENDERING

    def __init__(
        self,
        terrain: Terrain | str | None = None,
        *,
        slip: float = 0.0,
        reward: float = -0.04,
        claw: bool = True,
        camera: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._terrain = None if terrain is None else _as_terrain(terrain)
        self._slip = real_number("slip", slip, 0, 1)
        self._reward = real_number("reward", reward, -MAX_VALUE, MAX_VALUE)
        self._claw = flag("claw", claw)
        self._camera = None if camera is None else whole_number("camera", camera, 1, MAX_VIEW // 2)
        self._shape = self._terrain.shape if self._terrain else _RANDOM_SHAPE
        self._mission: Mission | None = None
        self._path: list[Position] = []
        self.render_mode = checked_mode(render_mode)
        seen = self._shape if self._camera is None else (2 * self._camera + 1,) * 2
        self.observation_space = MultiBinary((len(_LAYERS) + 1, *seen))
        self.action_space = Discrete(len(WAYS))

    @property
    def mission(self) -> Mission:
        """The mission of this episode."""
        if self._mission is None:
            raise ResetNeeded("the environment has no mission yet; call reset() first")
        return self._mission

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Start an episode.

        Parameters
        ----------
        seed : int, optional
            The seed of the map and the slips. By default the environment's generator goes on.
        options : dict, optional
            Its key "terrain" gives a map, or its text, for this episode alone.

        Returns
        -------
        observation : numpy.ndarray of int8, shape (4, rows, columns)
            The walls, the rocks, the pits and the rover.
        info : dict
            Its key "grabbed" counts the rocks taken.
        """
        super().reset(seed=seed)
        rng = self.np_random if seed is None else seed
        given = (options or {}).get("terrain", self._terrain)
        terrain = Terrain.random(self._shape, rng=rng) if given is None else _as_terrain(given)
        if self._camera is None and terrain.shape != self._shape:
            raise InputError(
                f"the terrain has shape {terrain.shape}, and observations have {self._shape}; "
                "give one of that shape, or make the environment with a camera"
            )
        mission = Mission(
            terrain, None, slip=self._slip, claw=self._claw, max_moves=MAX_STEPS, rng=rng
        )
        if mission.done:
            raise InputError("no rock can be reached from the start; give a terrain with one")
        self._mission, self._path = mission, [*mission.positions]
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        """Make one move.

        Parameters
        ----------
        action : int
            0, 1, 2 or 3, to move north, east, south or west.

        Returns
        -------
        observation : numpy.ndarray of int8, shape (4, rows, columns)
            The walls, the rocks, the pits and the rover.
        reward : float
            What the move earned.
        terminated : bool
            Whether the rover has fallen, or has no rock left in reach.
        truncated : bool
            False. `gymnasium.make` adds a time limit.
        info : dict
            Its key "grabbed" counts the rocks taken.
        """
        mission = self.mission
        rocks = mission.tick(integers("action", action).tolist())
        self._path += mission.positions
        terrain = mission.terrain
        fallen = terrain.kinds.item(self._path[-1]) == PIT
        reward = self._reward + rocks * terrain.rock_value + fallen * terrain.pit_value
        return self._observation(), reward, mission.done, False, self._info()

    def render(self) -> Any:
        """Return a picture of the map and the rover's path, or None without a `render_mode`."""
        return rover_frame(self.mission.terrain, self._path) if self.render_mode else None

    def _observation(self) -> Observation:
        kinds, (row, column) = self.mission.terrain.kinds, self._path[-1]
        if reach := self._camera:
            walled = np.pad(kinds, reach, constant_values=WALL)
            kinds = walled[row : row + 2 * reach + 1, column : column + 2 * reach + 1]
            row = column = reach
        layers = np.array([*(kinds == kind for kind in _LAYERS), np.zeros_like(kinds)], np.int8)
        layers[-1, row, column] = 1
        return layers

    def _info(self) -> Info:
        return {"grabbed": self.mission.percept().grabbed}


def _as_terrain(terrain: object) -> Terrain:
    if isinstance(terrain, str):
        return Terrain.parse(terrain)
    if not isinstance(terrain, Terrain):
        raise InputError(f"terrain={terrain!r} is not a map; give a Terrain or its text")
    return terrain
