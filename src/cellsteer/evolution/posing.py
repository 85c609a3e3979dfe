"""A task at one shape: all that is asked of a task is asked here, and its answers are checked."""

import inspect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from cellsteer.base.checks import Cells, checked_cells, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_RING, MAX_STATES, MAX_STEPS
from cellsteer.evolution.names import as_task
from cellsteer.evolution.starts import assorted, staircase
from cellsteer.evolution.tasks import Shape, Task, TaskLike, as_size

SizeLike: TypeAlias = int | Sequence[int]

_USUAL_SIZE = 149
_STEPS_A_SIDE = {1: 2, 2: 10}  # By dimensions.
_STARTS_A_CALL = 128  # Fixed, so that a start does not depend on how the work is shared.
_EXAMPLE_DIFFICULTIES = (0.0, 1.0)


@dataclass(frozen=True)
class Posed:
    """Arrays of starts are (cells, count), as the engines hold them."""

    task: Task
    shape: Shape

    @classmethod
    def checked(cls, task: TaskLike, size: SizeLike | None) -> "Posed":
        task = as_task(task)
        if (starts := getattr(task, "starts", None)) is not None and not _takes_four(starts):
            raise InputError(
                f"{task!r}.starts must be a method starts(shape, count, difficulty, rng); make it "
                "one, or give it another name"
            )
        size = getattr(task, "default_size", _USUAL_SIZE) if size is None else size
        posed = cls(task, checked_shape("size", size))
        if posed.has_starts and not np.array_equal(posed._sample(1.0), posed._sample(1.0)):
            raise InputError(
                f"{task!r}.starts gave other cells when asked again, so no seed could repeat a "
                "result; draw only from the rng that it is given"
            )
        return posed

    @property
    def size(self) -> int | Shape:
        return as_size(self.shape)

    @property
    def cells(self) -> int:
        return math.prod(self.shape)

    @property
    def states(self) -> int:
        return whole_number("the task's states", getattr(self.task, "states", 2), 2, MAX_STATES)

    @property
    def default_steps(self) -> int:
        if (own := getattr(self.task, "default_steps", None)) is None:
            return _STEPS_A_SIDE[len(self.shape)] * max(self.shape)
        return whole_number(
            "default_steps", own(self.shape) if callable(own) else own, 1, MAX_STEPS
        )

    @property
    def stated_density(self) -> float | None:
        """The task's `critical_density` at this size, if it has one."""
        if (own := getattr(self.task, "critical_density", None)) is None:
            return None
        return real_number("critical_density", own(self.cells) if callable(own) else own, 0, 1)

    @property
    def has_starts(self) -> bool:
        return callable(getattr(self.task, "starts", None))

    def own_starts(self, difficulty: float, origin: np.uint64, numbers: range) -> Cells:
        first, skipped = divmod(numbers.start, _STARTS_A_CALL)
        calls = range(first, -(-numbers.stop // _STARTS_A_CALL))
        starts = np.vstack([self._ask_for_starts(difficulty, [int(origin), n]) for n in calls])
        return np.ascontiguousarray(starts[skipped : skipped + len(numbers)].T)

    def examples(self) -> Cells:
        """Return fixed starts of all kinds, with which to examine the task."""
        if not self.has_starts:
            return np.hstack([assorted(self.cells), staircase(self.cells)])
        return np.hstack(list(map(self._sample, _EXAMPLE_DIFFICULTIES)))

    def endings(self, starts: Cells) -> Cells:
        """Return the right endings as (endings, 2, cells or 1, count)."""
        given, dimensions = starts.T.reshape(-1, *self.shape), len(self.shape)
        given.setflags(write=False)
        endings = self.task.endings(given)
        if not (isinstance(endings, Sequence) and endings and all(map(_is_pair, endings))):
            raise InputError(
                f"{self.task!r}.endings must return a list of pairs, as in [(wanted, wanted)]"
            )
        states = [self._cells("endings", state) for ending in endings for state in ending]
        patterned = any(math.prod(state.shape[-dimensions:]) > 1 for state in states)
        sides = self.shape if patterned else (1,) * dimensions
        table = np.empty((len(states), *sides, len(given)), np.uint8)
        for row, state in zip(table, states, strict=True):
            try:
                np.moveaxis(row, -1, 0)[...] = state
            except ValueError as error:
                raise InputError(
                    f"{self.task!r}.endings gave cells of shape {state.shape} for starts of shape "
                    f"{given.shape}; for one value a start, use the shape "
                    f"{(len(given), *(1,) * dimensions)}"
                ) from error
        return table.reshape(len(endings), 2, -1, len(given))

    def _sample(self, difficulty: float) -> Cells:
        return self.own_starts(difficulty, np.uint64(0), range(_STARTS_A_CALL))

    def _ask_for_starts(self, difficulty: float, seed: list[int]) -> Cells:
        task: Any = self.task
        made = task.starts(self.shape, _STARTS_A_CALL, difficulty, np.random.default_rng(seed))
        if (starts := self._cells("starts", made)).shape != (_STARTS_A_CALL, *self.shape):
            raise InputError(
                f"{task!r}.starts gave cells of shape {starts.shape}; return (count, *shape), "
                f"which here is {(_STARTS_A_CALL, *self.shape)}"
            )
        return starts.reshape(_STARTS_A_CALL, -1)

    def _cells(self, name: str, values: Any) -> Cells:
        try:
            return checked_cells(name, values, self.states)
        except InputError as error:
            raise InputError(
                f"from {self.task!r}, {error}; or if the task has more states, give it an "
                "attribute `states` with their number"
            ) from None


def checked_shape(name: str, size: Any) -> Shape:
    listed = size.tolist() if isinstance(size, np.ndarray) else size
    sides = listed if isinstance(listed, tuple | list) else [listed]
    if len(sides) not in _STEPS_A_SIDE or isinstance(size, str):
        raise InputError(f"{name}={size!r} is no size; give a ring's cells, or (height, width)")
    shape = tuple(whole_number(name, side, 1, MAX_RING) for side in sides)
    if math.prod(shape) > MAX_RING:
        raise InputError(f"{name}={shape} is past the limit of {MAX_RING:,} cells; use fewer")
    return shape


def _takes_four(function: Any) -> bool:
    try:
        inspect.signature(function).bind(*range(4))
    except (TypeError, ValueError) as error:
        return isinstance(error, ValueError)  # A compiled function may have no signature.
    return True


def _is_pair(ending: object) -> bool:
    return isinstance(ending, tuple | list) and len(ending) == 2
