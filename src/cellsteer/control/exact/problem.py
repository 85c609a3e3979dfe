"""A question of exact control, and the check of a plan for it on the engine."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import (
    Cells,
    Integers,
    Mask,
    binary_cells,
    first_wrong,
    integers,
    numeric,
    one_of,
    whole_number,
)
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_EXACT_CELLS, MAX_EXACT_NEIGHBOURS, MAX_EXACT_STEPS, MAX_WRITES
from cellsteer.control.world import World
from cellsteer.rules import Rule, RuleLike, as_rule
from cellsteer.simulation.runs import history, run

Fewest: TypeAlias = Literal["steps", "writes"]

FREE = -1


class Replay(NamedTuple):
    """A plan that has run on the engine."""

    writes: Integers
    """A row for each, in order: the step, the cell's coordinates, and the state."""
    history: Cells
    """The cells at each step, before its writes."""

    @property
    def steps(self) -> int:
        return len(self.history) - 1

    @property
    def most_writes(self) -> int:
        """In any one step."""
        return int(np.bincount(self.writes[:, 0]).max(initial=0))


@dataclass(frozen=True, eq=False)
class Problem:
    world: World
    start: Cells
    target: NDArray[np.int8]
    steps: int
    budget: int | None
    writing_steps: int
    """Only so many steps, the first, may have writes."""

    @classmethod
    def checked(
        cls, world: World, start: ArrayLike, target: ArrayLike, steps: int, writes: int | None
    ) -> "Problem":
        if not isinstance(world, World):
            raise InputError(f"world={world!r} is not a World; use World(rule, shape)")
        solvable(world.rule)
        steps = whole_number("steps", steps, 0, MAX_EXACT_STEPS)
        if (size := (steps + 1) * math.prod(world.shape)) > MAX_EXACT_CELLS:
            raise InputError(
                f"the world has {size:,} cells over steps 0 to {steps:,}, past the limit of "
                f"{MAX_EXACT_CELLS:,} for exact control; use a smaller world or fewer steps"
            )
        cells, wanted = binary_cells("start", start).copy(), checked_target("target", target)
        for name, array in (("start", cells), ("target", wanted)):
            if array.shape != world.shape:
                raise InputError(f"{name} has shape {array.shape}; give the world's {world.shape}")
        if world.region is not None:
            wanted[~world.region] = FREE
        cells.flags.writeable = wanted.flags.writeable = False
        budget = None if writes is None else whole_number("writes", writes, 0, MAX_WRITES)
        return cls(world, cells, wanted, steps, budget, 0 if budget == 0 else steps)

    @cached_property
    def actuators(self) -> Mask:
        given = self.world.actuators
        return np.ones(self.world.shape, np.bool_) if given is None else given

    @cached_property
    def fixed(self) -> Mask:
        return np.not_equal(self.target, FREE)

    @cached_property
    def unsteered(self) -> Cells:
        """The history without a write."""
        world = self.world
        return history(
            world.rule, self.start, self.steps, boundary=world.boundary, threads=1, rng=0
        )

    def is_met(self, cells: Cells) -> Mask:
        """Say whether the target holds, for each lattice along any leading axes."""
        met: Mask = (cells[..., self.fixed] == self.target[self.fixed]).all(axis=-1)
        return met

    def without_writes(self, steps: int) -> Replay:
        return self.replay(np.empty((0, self.start.ndim + 2), np.int64), steps)

    def replay(self, writes: Integers, steps: int) -> Replay:
        """Run writes that are in the order of their steps, and keep those that change a cell."""
        world = self.world
        past = np.empty((steps + 1, *world.shape), np.uint8)
        past[0] = self.start
        for step, rows in enumerate(by_step(writes, steps)):
            cells = past[step].copy()
            cells[tuple(rows[:, :-1].T)] = rows[:, -1]
            past[step + 1] = run(world.rule, cells, 1, boundary=world.boundary, threads=1, rng=0)
        changes = writes[past[tuple(writes[:, :-1].T)] != writes[:, -1]]
        changes.flags.writeable = past.flags.writeable = False
        return Replay(changes, past)

    def fault(self, plan: Replay) -> str | None:
        """Say what is wrong with a plan, if anything is."""
        cells, states = tuple(plan.writes[:, 1:-1].T), {*plan.writes[:, -1].tolist()}
        faults = {
            "misses the target": not self.is_met(plan.history[-1]),
            "writes where there is no actuator": not self.actuators[cells].all(),
            "writes a state that may not be written": not states <= {*self.world.written},
            "is over the budget": self.budget is not None and plan.most_writes > self.budget,
        }
        return next((fault for fault, holds in faults.items() if holds), None)


def by_step(writes: Integers, steps: int) -> list[Integers]:
    """Return the writes of each step, as rows of a cell's coordinates and a state."""
    return np.split(writes[:, 1:], np.searchsorted(writes[:, 0], np.arange(steps) + 1))[:steps]


def checked_fewest(fewest: object) -> Fewest | None:
    options: tuple[Fewest, ...] = get_args(Fewest)
    return None if fewest is None else one_of("fewest", fewest, options)


def solvable(given: RuleLike) -> Rule:
    rule = as_rule(given)
    if rule.states > 2 or rule.random:
        trait = f"has {rule.states} states" if rule.states > 2 else "draws random numbers"
        raise InputError(
            f"exact control does not cover {rule.name}, which {trait}; use a rule of two states "
            "with no chances, no noise and parallel update, such as B3/S23 or W30"
        )
    if len(rule.neighbourhood) > MAX_EXACT_NEIGHBOURS:
        raise InputError(
            f"{rule.name} has {len(rule.neighbourhood):,} neighbours, past the limit of "
            f"{MAX_EXACT_NEIGHBOURS:,} for exact control; use a smaller radius"
        )
    return rule


def checked_target(name: str, values: ArrayLike) -> NDArray[np.int8]:
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.int8(FREE), numeric(name, values))
    array = integers(name, values)
    if (wrong := (array < FREE) | (array > 1)).any():
        raise InputError(
            f"{first_wrong(name, array, wrong)} is no state; give 0, 1, or -1 for a free cell"
            + ", in an array of signed numbers" * bool(array[wrong].flat[0] == np.uint8(255))
        )
    return array.astype(np.int8)
