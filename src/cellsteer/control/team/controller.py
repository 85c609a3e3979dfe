"""The controller that builds a still picture and repairs it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, binary_cells, integers, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_WRITES
from cellsteer.control.controllers import Policy, Setting, Sight
from cellsteer.control.team.goal import Goal, hindrances, remedies
from cellsteer.control.team.pictures import (
    NoWayError,
    is_cut,
    picture_of_density,
    picture_of_pattern,
)
from cellsteer.control.team.repair import Patience, Repairer
from cellsteer.control.world import Replicas, World
from cellsteer.rules import Rule
from cellsteer.rules.coverage import covered


class Team:
    """Agents that calm the lattice, build a picture that the rule keeps, and repair it.

    Under this controller they see the whole lattice, and choose their cells. Give one of the two
    targets. The rule needs two states, a 3x3 block and no chances, but may have noise and any
    update order. A run raises NoWayError if the team finds no way.

    Parameters
    ----------
    target_density : float, optional
        The density to hold. 0 and 1 mean as empty or as full as the team can make it on that side
        of one half.
    target_pattern : array_like, shape (rows, columns), optional
        A stable picture to build. Its cells are 0 and 1.
    at : (int, int), optional
        The row and column of the picture's top left corner; by default it is centred.

    Examples
    --------
    >>> import cellsteer as cs
    >>> team = cs.Team(target_pattern=[[1, 1], [1, 1]], at=(1, 1))
    >>> outcome = cs.steer(cs.World("life", (6, 6)), team, steps=20, rng=0)
    >>> print(outcome.reached, outcome.cells[1])
    True [0 1 1 0 0 0]
    """

    view = None

    def __init__(
        self,
        target_density: float | None = None,
        *,
        target_pattern: ArrayLike | None = None,
        at: tuple[int, int] | None = None,
    ) -> None:
        if (target_density is None) == (target_pattern is None):
            raise InputError("Team needs one target; give target_density or target_pattern")
        if at is not None and target_pattern is None:
            raise InputError(f"at={at!r} places a pattern; give target_pattern, or leave it out")
        self.target_density = (
            None if target_density is None else real_number("target_density", target_density, 0, 1)
        )
        self.target_pattern = None if target_pattern is None else _pattern(target_pattern)
        self.at = None if at is None else _corner(at)

    def begin(self, setting: Setting) -> Policy:
        """Return the policy of one run.

        Parameters
        ----------
        setting : Setting
        """
        return _Work(setting, self.picture(setting.world, setting.writes))

    def picture(self, world: World, writes: int = 20) -> Cells:
        """Return the (height, width) lattice that the team works toward.

        Parameters
        ----------
        world : World
        writes : int, default 20
            How many cells the team may write in a step.
        """
        Replicas.checked(world, None, None)
        budget = whole_number("writes", writes, 0, MAX_WRITES)
        _require_covered(world.rule)
        if self.target_density is not None:
            return picture_of_density(world, self.target_density, budget).copy()
        assert self.target_pattern is not None
        return picture_of_pattern(world, self.target_pattern, self.at, budget)

    def __repr__(self) -> str:
        if self.target_pattern is None:
            return f"Team(target_density={self.target_density})"
        height, width = self.target_pattern.shape
        return f"Team(target_pattern=<{height}x{width} cells>, at={self.at})"


class _Work:
    """A team's policy for one run."""

    def __init__(self, setting: Setting, picture: Cells) -> None:
        self._setting, self._goal = setting, Goal(setting.world, picture)
        self._repairer = Repairer(setting.world, picture, setting.replicas, setting.writes)
        # On a lattice too large to rehearse, the run itself must show that there is a way.
        watched = setting.replicas if is_cut(setting.world) else 0
        self._patiences = [Patience() for _ in range(watched)]

    def __call__(self, sight: Sight) -> ArrayLike:
        world = self._setting.world
        for patience, cells in zip(self._patiences, sight.cells, strict=False):
            if patience.is_spent(int(self._goal.wrong(cells)), sight.step):
                raise NoWayError(
                    f"Team found no way to build its picture on {world.shape} cells: by step "
                    f"{sight.step:,} a budget of {self._setting.writes} a step had stopped making "
                    f"progress{hindrances(world)}; use {remedies(world)} or a smaller lattice"
                )
        return self._repairer.writes(sight.cells, sight.step)

    def reached(self, cells: Cells) -> Any:
        return self._goal.wrong(cells) == 0

    def explain(self, cells: Cells, steps: int) -> str:
        world, picture, wrong = self._setting.world, self._goal.picture, self._goal.wrong(cells)
        if not wrong.any():
            noise = f" but for noise of {world.rule.noise:g}" * bool(world.rule.noise)
            density = world.density_of(picture)
            return f"the team's picture stands now{noise}, and has density {density:.3g}"
        most = "up to " * (len(wrong) > 1)
        text = f"the team's picture is unfinished, with {most}{wrong.max():,} cells wrong"
        alive, writes = np.count_nonzero(picture), self._setting.writes
        if 0 < steps * writes < alive:
            return (
                f"{text}: it has {alive:,} live cells, and {steps:,} steps allow only "
                f"{steps * writes:,} writes, so give it more than {alive // writes:,} steps"
            )
        return text + hindrances(world)


def _require_covered(rule: Rule) -> None:
    instead = "use Greedy, which takes any world"
    try:
        covered(rule, "Team", dimensions=2, random=True)
    except InputError as refusal:
        raise InputError(f"{refusal}, or {instead}") from None
    if rule.probabilistic:
        raise InputError(f"Team does not cover {rule.name}, which has chances; {instead}")


def _pattern(values: ArrayLike) -> Cells:
    pattern = binary_cells("target_pattern", values)
    if pattern.ndim != 2:
        raise InputError(f"target_pattern has shape {pattern.shape}; give rows and columns")
    return pattern.copy()


def _corner(at: Any) -> tuple[int, ...]:
    corner = integers("at", at)
    if corner.shape != (2,) or (corner < 0).any():
        raise InputError(f"at={at!r} is not a cell; give (row, column), each from 0 up")
    return tuple(corner.tolist())
