"""When a team's picture counts as standing, and what in a world makes that harder."""

import math
from typing import Any

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.control.world import World
from cellsteer.rules import Rule

_STEPS_OF_NOISE = 2  # The last step's cannot have been repaired, and some repairs take two.
_DEVIATIONS = 4
_MOST_WRONG = 0.1  # Whatever the noise, a picture with a larger share wrong does not stand.


class Goal:
    """A picture, which stands where the region differs from it by no more than fresh noise.

    Its live and its dead cells are judged apart, so that a plain ground cannot pass for a pattern.
    """

    def __init__(self, world: World, picture: Cells) -> None:
        region = True if world.region is None else world.region
        self.picture, self._parts = picture, [(picture == state) & region for state in (0, 1)]
        self._allowed = [_allowance(int(part.sum()), world.rule.noise) for part in self._parts]

    def wrong(self, cells: Cells) -> Any:
        """Count the region's wrong cells in (..., height, width) `cells`; none if it stands."""
        differ = cells != self.picture
        dead, live = (np.count_nonzero(differ & part, axis=(-2, -1)) for part in self._parts)
        return (dead + live) * ((dead > self._allowed[0]) | (live > self._allowed[1]))


def _allowance(cells: int, noise: float) -> float:
    usual = _STEPS_OF_NOISE * noise * cells
    return min(usual + _DEVIATIONS * math.sqrt(usual), _MOST_WRONG * cells)


def quiet(rule: Rule) -> Rule:
    """Return the rule without noise, and in parallel. What it keeps is kept in any order."""
    return rule.with_noise(0).with_update("parallel") if rule.random else rule


def hindrances(world: World) -> str:
    """Return clauses, each after a comma, on what the team has to work against."""
    rule, clauses = world.rule, []
    if rule.noise:
        flips = rule.noise * rule.update_probability * math.prod(world.shape)
        clauses.append(f"against noise of {rule.noise:g} (about {flips:,.4g} flips a step)")
    if rule.update != "parallel":
        clauses.append(f"in {rule.update} order")
    if world.actuators is not None:
        clauses.append(f"through {world.actuators.sum():,} actuators")
    if len(world.written) == 1:
        clauses.append(f"with written={world.written[0]}")
    return "".join(f", {clause}" for clause in clauses)


def remedies(world: World) -> str:
    return "more agents" + ", less noise" * bool(world.rule.noise)
