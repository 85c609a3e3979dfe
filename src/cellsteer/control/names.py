"""The controllers that the command, sweeps and the laboratory know by name."""

from functools import partial

from cellsteer.base.parameters import REQUIRED
from cellsteer.base.registry import Registry
from cellsteer.control.controllers import Controller
from cellsteer.control.greedy import Greedy
from cellsteer.control.lookahead import Lookahead
from cellsteer.control.team import Team

CONTROLLERS = Registry[Controller](
    "controller",
    {
        "greedy": partial(Greedy, target_density=REQUIRED),
        "lookahead": partial(Lookahead, target_density=REQUIRED),
        "team": Team,
    },
)
