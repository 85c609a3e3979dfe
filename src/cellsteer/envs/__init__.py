"""Environments for Gymnasium and PettingZoo. Importing this package registers them."""

from cellsteer.base.extras import require_extra

gymnasium, pettingzoo = require_extra("gymnasium", "rl"), require_extra("pettingzoo", "rl")

from cellsteer.envs.episodes import DECLINE, EPISODE_STEPS  # noqa: E402
from cellsteer.envs.parallel import SteeringParallelEnv  # noqa: E402
from cellsteer.envs.rover import RoverEnv  # noqa: E402
from cellsteer.envs.steering import SteeringEnv  # noqa: E402
from cellsteer.envs.vector import SteeringVectorEnv  # noqa: E402

__all__ = ["DECLINE", "RoverEnv", "SteeringEnv", "SteeringParallelEnv", "SteeringVectorEnv"]

gymnasium.register(
    "cellsteer/Steering-v0",
    "cellsteer.envs:SteeringEnv",
    vector_entry_point="cellsteer.envs:SteeringVectorEnv",
    max_episode_steps=EPISODE_STEPS,
)
gymnasium.register("cellsteer/Rover-v0", "cellsteer.envs:RoverEnv", max_episode_steps=EPISODE_STEPS)
pettingzoo.register("parallel", "cellsteer/Steering-v0", "cellsteer.envs:SteeringParallelEnv")
