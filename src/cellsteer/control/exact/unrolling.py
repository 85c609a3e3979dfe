"""A world's steps as one formula, with variables only for the cells that can make a difference.

Those lie in two cones. Outside the cone that spreads forward from the actuators, a cell is as it
would be with no write. Outside the one that spreads back from the target, it does not matter.
"""

from functools import reduce
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cellsteer.base.checks import Integers, Mask
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_CLAUSES, require_memory
from cellsteer.circuits.cnf import FALSE, Formula, Literals, bound_size, constants, encodings
from cellsteer.control.exact.problem import Fewest, Problem, Replay
from cellsteer.control.exact.solver import Cadical, Deadline, Glucose

_CLAUSES_AT_ONCE = 2**20
_FEW_CLAUSES = 10**6
_BYTES_A_CLAUSE = 100  # In the solver, with its share of the variables.
_CLAUSES_A_WRITE = 5


class Unrolling:
    """The formula of a problem, built as far as the questions need."""

    def __init__(self, problem: Problem, fewest: Fewest | None, deadline: Deadline) -> None:
        self.problem, self._deadline = problem, deadline
        choices = encodings(problem.world.rule)
        self._rule = min(choices, key=lambda each: each.clauses)
        matters = self._cone(problem.fixed, -self._rule.offsets)[::-1]
        reached = self._cone(problem.actuators & (problem.writing_steps > 0), self._rule.offsets)
        reached[0] = False
        self._unknown = reached & matters
        self._writable = problem.actuators & matters
        self._writable[problem.writing_steps :] = False

        # Proofs about writes gain more from propagation than a short formula loses by its size.
        if fewest == "writes" and self._unknown.sum() * choices[0].clauses <= _FEW_CLAUSES:
            self._rule = choices[0]
        small = self._checked_size() <= Cadical.MOST_CLAUSES
        self.solver = Cadical(deadline) if small and fewest is None else Glucose(deadline)
        self.formula = Formula(self.solver.take)
        self._cells = constants(problem.unsteered)
        self._written = self._cells.copy()
        self._changes: list[Literals] = []
        self._built = 0

    def is_out_of_reach(self, step: int) -> bool:
        """Say whether some cell that no write can reach by then is wrong."""
        problem = self.problem
        wrong = problem.fixed & (problem.unsteered[step] != problem.target)
        return bool((wrong & ~self._unknown[step]).any())

    def goal(self, step: int) -> list[int]:
        """Return the literals that hold if the target does at this step."""
        self._extend(step)
        fixed = self.problem.fixed
        literals: list[int] = (self._cells[step] * constants(self.problem.target))[fixed].tolist()
        return literals

    def require_goal(self) -> None:
        """Build every step, with the target at the last, which must not be out of reach."""
        self._extend(self.problem.steps, last=constants(self.problem.target))

    def changes(self) -> Literals:
        """Return a literal for each write that may be made, which holds if it changes its cell."""
        for step in range(len(self._changes), self._built):
            at = self._writable[step]
            self._changes.append(
                self.formula.differ(self._cells[step][at], self._written[step][at])
            )
        return np.concatenate(self._changes)

    def plan(self, steps: int) -> Replay:
        """Return the solver's last solution, once the engine has confirmed it."""
        at = self._writable[:steps]
        writes = np.column_stack([np.argwhere(at), self.solver.values(self._written[:steps][at])])
        plan = self.problem.replay(writes, steps)
        if fault := self.problem.fault(plan):
            raise RuntimeError(f"the solver's plan {fault}, which is a fault in cellsteer")
        return plan

    def _cone(self, seeds: Mask, offsets: Integers) -> Mask:
        """Return, for each number of steps, the cells that so many offsets can lead to a seed."""
        cone = np.empty((self.problem.steps + 1, *seeds.shape), np.bool_)
        cone[0] = seeds
        for step in range(self.problem.steps):
            self._deadline.check()
            cone[step + 1] = reduce(np.logical_or, self._shifted(cone[step], offsets, False))
            if np.array_equal(cone[step + 1], cone[step]):
                cone[step + 1 :] = cone[step]
                break
        return cone

    def _shifted(self, array: NDArray[Any], offsets: Integers, outside: int) -> list[NDArray[Any]]:
        """Return views that show, at each cell, the cell that is each offset away."""
        world = self.problem.world
        margin, leading = world.rule.radius, array.ndim - len(world.shape)
        widths = [(0, 0)] * leading + [(margin, margin)] * len(world.shape)
        if world.boundary == "periodic":
            padded = np.pad(array, widths, "wrap")
        else:
            padded = np.pad(array, widths, constant_values=outside)
        windows = sliding_window_view(padded, world.shape, tuple(range(-len(world.shape), 0)))
        return [windows[(slice(None),) * leading + tuple(corner)] for corner in offsets + margin]

    def _checked_size(self) -> int:
        """Estimate the clauses from above, and refuse too many."""
        budget, writable = self.problem.budget, self._writable
        clauses = int(self._unknown.sum()) * self._rule.clauses
        for count in writable.reshape(len(writable), -1).sum(axis=1).tolist():
            clauses += count * _CLAUSES_A_WRITE
            if budget is not None and budget < count:
                clauses += bound_size(count, budget + 1)
        fix = "use fewer steps, cells or actuators, or leave more of the target free"
        if clauses > MAX_CLAUSES:
            raise InputError(
                f"the formula would have about {clauses:,} clauses, past the limit of "
                f"{MAX_CLAUSES:,}; {fix}"
            )
        require_memory(clauses * _BYTES_A_CLAUSE, "the formula", fix)
        return clauses

    def _extend(self, steps: int, last: Literals | None = None) -> None:
        """Build the steps up to `steps`. The unknown cells after them may be given as `last`."""
        if steps <= self._built:
            return
        before, after = slice(self._built, steps), slice(self._built + 1, steps + 1)
        self._built = steps
        unknown, outputs = self._unknown[after], self._cells[after]
        open_cells = unknown.copy()
        if last is not None:
            open_cells[-1] = False
            np.copyto(outputs[-1], last, where=unknown[-1])
        outputs[open_cells] = self.formula.new(int(open_cells.sum()))
        self._allow_writes(before)

        inputs = self._shifted(self._written[before], self._rule.offsets, FALSE)
        places, chunk = np.argwhere(unknown), _CLAUSES_AT_ONCE // self._rule.clauses + 1
        for first in range(0, len(places), chunk):
            at = tuple(places[first : first + chunk].T)
            self._rule.define(self.formula, np.array([each[at] for each in inputs]), outputs[at])

    def _allow_writes(self, steps: slice) -> None:
        cells, written, at = self._cells[steps], self._written[steps], self._writable[steps]
        written[...] = cells
        written[at] = self.formula.new(int(at.sum()))
        for state, sign in enumerate((-1, 1)):
            if state not in self.problem.world.written:
                self.formula.add(sign * cells[at], -sign * written[at])
        if (budget := self.problem.budget) is not None:
            self.changes()
            for changes in self._changes[steps]:
                if budget < len(changes):
                    self.formula.add(
                        -self.formula.total(changes[None], budget + 1, exact=False)[-1]
                    )
