"""The rovers that the command, sweeps and the laboratory know by name."""

from functools import partial

from cellsteer.base.registry import Registry
from cellsteer.planning.rovers.learner import QLearner
from cellsteer.planning.rovers.planners import Explorer, Planner, RichPlanner
from cellsteer.planning.rovers.protocol import Rover
from cellsteer.planning.rovers.wanderer import RandomRover

ROVERS = Registry[Rover](
    "rover",
    {
        "random": RandomRover,
        "planner": Planner,
        "rich": RichPlanner,
        "explorer": Explorer,
        "learner": partial(QLearner, practice=20_000),
    },
)
