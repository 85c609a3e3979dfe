"""The controller that makes the writes that do best in a short forecast."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, real_number
from cellsteer.base.streams import SEED_BITS
from cellsteer.control.controllers import PASS, Policy, Setting, Sight
from cellsteer.control.greedy.forecasts import Forecasts
from cellsteer.control.greedy.search import Search

_CORRECTION = 0.4  # The share of a steady error by which the aim shifts in the time of a forecast.


@dataclass(frozen=True)
class Greedy:
    """A controller whose agents see the whole world, and make the writes that help most soon.

    It takes any `World`, and knows only its rule. It tries single writes on a forecast of a few
    steps, and makes those that move the density furthest toward the target.

    Parameters
    ----------
    target_density : float, default 0
        The density to hold. 0 and 1 mean as low or as high as the agents can push it.

    Examples
    --------
    >>> import cellsteer as cs
    >>> epidemic = cs.World("sirs", (30, 30), counted=1, written=(0, 2))
    >>> outcome = cs.steer(epidemic, cs.Greedy(0), steps=200, agents=5, rng=0)
    >>> print(outcome.sees, outcome.held)
    whole lattice 0.0
    """

    target_density: float = 0.0
    view: ClassVar[None] = None

    def __post_init__(self) -> None:
        real_number("target_density", self.target_density, 0, 1)

    def begin(self, setting: Setting) -> Policy:
        """Return the policy of one run.

        Parameters
        ----------
        setting : Setting
        """
        return _Agents(setting, float(self.target_density))


class _Agents:
    """The agents of one run.

    A forecast leaves out the writes of later steps, so it is biased. Each replica therefore has an
    aim for its forecasts, which shifts until the density itself is on target.
    """

    def __init__(self, setting: Setting, target: float) -> None:
        self._setting, self._target = setting, target
        self._forecasts = Forecasts(setting.world, setting.writes)
        self._search = Search(self._forecasts)
        self._aims = np.full(setting.replicas, target)
        self._stuck = np.zeros(setting.replicas, np.bool_)

    def __call__(self, sight: Sight) -> ArrayLike:
        writes = np.full((self._setting.replicas, self._setting.writes, 3), PASS)
        keys = (sight.random(1) * 2**SEED_BITS).astype(np.uint64)
        for replica, cells in enumerate(sight.cells):
            aim = self._aims[replica]
            unmet = self._search.choose(cells, aim, keys[replica], writes[replica])
            self._stuck[replica] = unmet and (writes[replica] == PASS).all()
            if 0 < self._target < 1:
                error = self._target - self._forecasts.densities(cells.reshape(1, -1))
                if error * unmet <= 0:  # An aim that is out of reach must not run further away.
                    self._aims[replica] += error * _CORRECTION / self._forecasts.horizon
        return writes[..., -sight.cells.ndim :]

    def explain(self, cells: Cells, steps: int) -> str:
        if not (self._setting.writes and self._stuck.any()):
            return ""
        runs = f" of {self._stuck.sum():,} of the runs" * (len(self._stuck) > 1)
        return (
            f"in the last step{runs}, Greedy found no single write that helps within "
            f"{self._forecasts.horizon} steps"
        )
