"""The agents of one run: which way each pushes, and who then chooses its write."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, Floats, Integers, Mask
from cellsteer.control.controllers import PASS, Setting, Sight
from cellsteer.control.feedback import Feedback
from cellsteer.control.world import World

VIEW = 7
DOWN, UP = -1, 1


class Push(NamedTuple):
    """What agents are to do: move the density of a world one way, with writes so far off."""

    world: World
    way: int
    write_radius: int


Chooser: TypeAlias = Callable[[Sight, Mask | None, Mask, Integers], None]
"""Takes a sight, its cells in the region (None if all are), who pushes, and the answer to fill.

The answer is (replicas, writes, dimensions + 1): offsets that start as 0, and a value as PASS.
"""


class Design(Hashable, Protocol):
    """A way to forecast a view, and to choose a write by that."""

    def work(self, push: Push) -> int:
        """Return the cost of one choice, in updates of a cell by the engine."""

    def chooser(self, push: Push) -> Chooser: ...


class Agents:
    """A policy with a design for each way that it may have to push, or None if it never does."""

    def __init__(
        self, setting: Setting, target: float, write_radius: int, designs: dict[int, Design | None]
    ) -> None:
        self._world, self._target, self._designs = setting.world, target, designs
        self._write_radius = write_radius
        self._feedback = Feedback(setting, target) if len(designs) > 1 and setting.writes else None
        self._everybody = np.ones((setting.replicas, setting.writes), np.bool_)
        self._passes = np.zeros((*self._everybody.shape, len(setting.world.shape) + 1), np.int64)
        self._passes[..., -1] = PASS

    def __call__(self, sight: Sight) -> ArrayLike:
        world, answer = self._world, self._passes.copy()
        inside = None if world.region is None and world.boundary == "periodic" else sight.in_region
        sides = self._sides(sight, inside)
        for way, choose in self._choosers.items():
            choose(sight, inside, sides[way], answer)
        return answer if self._write_radius else answer[..., -1]

    def explain(self, cells: Cells, steps: int) -> str:
        """Tell of a push that was needed, and that the pilot ruled out."""
        lack = self._target - self._world.density_of(cells)
        words = {DOWN: "down", UP: "up"}
        return "; ".join(
            f"the agents never push {words[way]}, since in trials so few did worse than none"
            for way, design in self._designs.items()
            if design is None and (way * lack > 0).any()
        )

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the choosers, which hold addresses of this process's compiled code."""
        return {name: value for name, value in vars(self).items() if name != "_choosers"}

    @cached_property
    def _choosers(self) -> dict[int, Chooser]:
        return {
            way: design.chooser(Push(self._world, way, self._write_radius))
            for way, design in self._designs.items()
            if design is not None
        }

    def _sides(self, sight: Sight, inside: Mask | None) -> dict[int, Mask]:
        """Return who pushes which way. To hold a target, none does that sees nothing of it."""
        if self._feedback is None:
            return dict.fromkeys(self._designs, self._everybody)
        counted = sight.cells == self._world.counted
        if inside is None:
            weights = np.ones(self._everybody.shape)
        else:
            counted, weights = counted & inside, shares(inside)
        rising = self._feedback.wants_more(sight.step, shares(counted), weights)
        return {DOWN: ~rising & (weights > 0), UP: rising & (weights > 0)}


def shares(marks: Mask | Cells) -> Floats:
    """Return the mean of each of (replicas, writes) views of zeros and ones."""
    size = VIEW ** (marks.ndim - 2)
    flat = marks.view(np.uint8).reshape(*marks.shape[:2], size)
    means: Floats = np.einsum("rwc->rw", flat) / size
    return means
