"""A problem is a task at one ring size and step limit. It tries many rules on many rings."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, whole_number
from cellsteer.base.limits import MAX_RING, MAX_STEPS
from cellsteer.base.streams import Keys
from cellsteer.engines.backends import backend
from cellsteer.engines.job import Job
from cellsteer.engines.trials import Trials
from cellsteer.evolution.baselines import balanced_density, constant_answers
from cellsteer.evolution.names import as_task
from cellsteer.evolution.rings import Mix
from cellsteer.evolution.tasks import Task, TaskLike, ending_table, stated_density

Counts: TypeAlias = NDArray[np.int64]

_IDENTITY = (np.arange(128) >> 3 & 1).astype(np.uint8)  # The table that keeps the middle cell.


@dataclass(frozen=True)
class Problem:
    task: Task
    size: int
    steps: int
    constant_answers: list[Cells] = field(compare=False, repr=False)

    @classmethod
    def checked(cls, task: TaskLike, size: int, steps: int | None) -> Problem:
        size = whole_number("size", size, 1, MAX_RING)
        steps = 2 * size if steps is None else whole_number("steps", steps, 0, MAX_STEPS)
        task = as_task(task)
        # A task that cannot be posed at this size says so now, before any work.
        stated_density(task, size)
        return cls(task, size, steps, constant_answers(task, size))

    @cached_property
    def critical_density(self) -> float:
        """The density at which rings are hardest to tell apart."""
        if (stated := stated_density(self.task, self.size)) is not None:
            return stated
        return balanced_density(self.task, self.size, self.constant_answers)

    def successes(self, tables: Cells, origins: Keys, samples: int, mix: Mix, job: Job) -> Counts:
        """Count the rings that each of (groups, rules, 128) tables solves; a group has a stream."""
        tally = backend(job.device).tally(self._trials(mix), tables, origins, samples, False, job)
        return tally.solved[..., 0]

    def results(
        self, tables: Cells, origin: Keys, samples: int, mix: Mix, job: Job
    ) -> tuple[Counts, Counts, float]:
        """Try (rules, 128) tables. Return rings tried and solved, by ones, and the baseline."""
        entrants = np.vstack([tables, _IDENTITY])[None]
        tally = backend(job.device).tally(self._trials(mix), entrants, origin, samples, True, job)
        solved, unchanged = tally.solved[0, :-1], tally.solved[0, -1].sum()
        return tally.tried, solved, int(max(unchanged, *tally.constants)) / samples

    def _trials(self, mix: Mix) -> Trials:
        endings = partial(ending_table, self.task)
        ignores_order = hasattr(self.task.endings, "ignores_order")
        return Trials(
            self.size, self.steps, mix.limits, endings, ignores_order, self.constant_answers
        )
