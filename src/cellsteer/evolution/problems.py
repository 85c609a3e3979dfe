"""A problem is a task at one shape and step limit. It tries many rules on many starts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STEPS
from cellsteer.base.streams import Keys
from cellsteer.engines.backends import backend
from cellsteer.engines.job import Job
from cellsteer.engines.trials import RADIUS_3, Entrants, OwnStarts, Runs, Tables, Trials, space_for
from cellsteer.evolution.baselines import balanced_density, constant_answers
from cellsteer.evolution.posing import Posed, SizeLike
from cellsteer.evolution.starts import RingsLike, checked_rings, graded, mixture
from cellsteer.evolution.tasks import Shape, TaskLike
from cellsteer.rules import Rule, Schedule
from cellsteer.rules.schedules import first_rule
from cellsteer.rules.spaces import RuleSpace

Counts: TypeAlias = NDArray[np.int64]
Starts: TypeAlias = NDArray[np.uint64] | OwnStarts

_NOUNS = {1: "a ring", 2: "a lattice"}
_SIZES = {1: "size=149", 2: "size=(21, 21)"}


@dataclass(frozen=True)
class Problem:
    posed: Posed
    steps: int
    constant_answers: list[Cells] = field(compare=False, repr=False)

    @classmethod
    def checked(cls, task: TaskLike, size: SizeLike | None, steps: int | None) -> Problem:
        """A task that cannot be posed at this size says so now, before any work."""
        posed = Posed.checked(task, size)
        steps = posed.default_steps if steps is None else whole_number("steps", steps, 0, MAX_STEPS)
        _ = posed.stated_density
        return cls(posed, steps, constant_answers(posed))

    def resized(self, shape: Shape) -> Problem:
        return Problem.checked(self.posed.task, shape, self.steps_at(Posed(self.posed.task, shape)))

    def steps_at(self, other: Posed) -> int:
        """Return the step limit at another size, in proportion to the default ones."""
        return self.steps * other.default_steps // self.posed.default_steps

    @cached_property
    def critical_density(self) -> float:
        """The density at which starts are hardest to tell apart."""
        if (stated := self.posed.stated_density) is not None:
            return stated
        return 0.5 if self.posed.has_starts else balanced_density(self.posed, self.constant_answers)

    def mixed_starts(self, rings: RingsLike, density: float, balanced: bool = False) -> Starts:
        """For a task with its own starts, the share that is unbiased is their difficulty."""
        if not self.posed.has_starts:
            return mixture(self.posed.cells, rings, density, balanced)
        share = checked_rings(rings)
        return partial(self.posed.own_starts, 1.0 if share == "critical" else share)

    def graded_starts(self, difficulty: float, density: float) -> Starts:
        if self.posed.has_starts:
            return partial(self.posed.own_starts, difficulty)
        return graded(self.posed.cells, difficulty, density)

    def require_fit(self, rule: Rule | Schedule) -> None:
        posed, first = self.posed, first_rule(rule)
        if rule.dimensions != len(posed.shape):
            raise InputError(
                f"{rule.name} is a rule for {_NOUNS[rule.dimensions]}, and size={posed.size} is "
                f"{_NOUNS[len(posed.shape)]}; give a size such as {_SIZES[rule.dimensions]}"
            )
        if first.states < posed.states:
            raise InputError(
                f"{first.name} has {first.states} states, and the task has {posed.states}; use a "
                "rule with as many or more"
            )

    def successes(
        self, tables: Tables, origins: Keys, samples: int, starts: Starts, job: Job
    ) -> Counts:
        """Count the starts that each of (groups, rules) tables solves; a group has a stream."""
        tally = backend(job.device).tally(
            self._trials(starts), tables, origins, samples, False, job
        )
        return tally.solved[..., 0]

    def results(
        self, rules: Sequence[Rule | Schedule], origin: Keys, samples: int, starts: Starts, job: Job
    ) -> tuple[Counts, Counts, float]:
        """Return the starts tried and solved, by their live cells, and the baseline."""
        identity = _identity(len(self.posed.shape), self.posed.states)
        everyone, groups = [*rules, identity], _by_space(rules, identity)
        solved = np.empty((len(everyone), self.posed.cells + 1), np.int64)
        work = np.cumsum([0, *(np.less(numbers, len(rules)).sum() for numbers in groups.values())])
        for (space, numbers), span in zip(groups.items(), pairwise(work / len(rules)), strict=True):
            entrants = _entrants(space, [everyone[number] for number in numbers])
            trials = self._trials(starts)
            if numbers == [len(rules)]:  # The identity alone, which ends alike at any step limit.
                trials = trials._replace(steps=0)
            part = job.within(*span)
            tally = backend(job.device).tally(trials, entrants, origin, samples, True, part)
            solved[numbers] = tally.solved[0]
        return tally.tried, solved[:-1], int(max(solved[-1].sum(), *tally.constants)) / samples

    def _trials(self, starts: Starts) -> Trials:
        posed = self.posed
        ignores_order = hasattr(posed.task.endings, "ignores_order")
        return Trials(
            posed.shape, self.steps, starts, posed.endings, ignores_order, self.constant_answers
        )


def _by_space(
    rules: Sequence[Rule | Schedule], identity: Rule
) -> dict[RuleSpace | None, list[int]]:
    """Number the rules, and then the identity, and group those that are tried together."""
    groups: dict[RuleSpace | None, list[int]] = defaultdict(list)
    for number, rule in enumerate(rules):
        groups[space_for(rule) if isinstance(rule, Rule) else None].append(number)
    # The identity settles at once, so it is cheapest where the starts are made anyway.
    hosts = (each for each in groups if each and not each.random and each.holds(identity))
    groups[next(hosts, space_for(identity))].append(len(rules))
    # Every device covers radius 3. With that last, any refusal comes before the work.
    return dict(sorted(groups.items(), key=lambda group: group[0] == RADIUS_3))


def _entrants(space: RuleSpace | None, rules: list[Any]) -> Entrants:
    if space is None:
        return Runs([each if isinstance(each, Schedule) else Schedule([each]) for each in rules])
    return Tables(np.array([[space.table_of(rule) for rule in rules]]), space)


@lru_cache(maxsize=8)
def _identity(dimensions: int, states: int) -> Rule:
    return Rule.from_counts(
        lambda cell, counts: cell, states=states, dimensions=dimensions, counted=lambda cell: []
    )
