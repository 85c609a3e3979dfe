"""The policy with which `steer` follows a plan."""

from typing import Any

import numpy as np

from cellsteer.base.checks import Cells, Integers, on_host
from cellsteer.base.errors import InputError
from cellsteer.control.controllers import Setting, Sight
from cellsteer.control.exact.problem import Problem, Replay, by_step


class PlanPolicy:
    """Makes the plan's writes whatever it sees, and none after the plan's last step."""

    def __init__(self, problem: Problem, plan: Replay, setting: Setting) -> None:
        if setting.world.shape != problem.world.shape:
            raise InputError(
                f"the plan is for the shape {problem.world.shape}, and this world has "
                f"{setting.world.shape}; steer the plan's own world"
            )
        if setting.writes < plan.most_writes:
            raise InputError(
                f"the plan makes {plan.most_writes:,} writes in one step, and the agents may make "
                f"{setting.writes:,}; use agents={plan.most_writes} or more, or solve with "
                f"writes={setting.writes}"
            )
        self._problem, self._steps, self._setting = problem, plan.steps, setting
        self._writes, self._none = by_step(plan.writes, plan.steps), plan.writes[:0, 1:]
        self._other_start = False

    def __call__(self, sight: Sight) -> Integers:
        if sight.step == 0:
            self._other_start = bool((sight.cells != self._problem.start).any())
        writes = self._writes[sight.step] if sight.step < self._steps else self._none
        return np.broadcast_to(writes, (self._setting.replicas, *writes.shape))

    def reached(self, cells: Cells) -> Any:
        return self._problem.is_met(on_host(cells))

    def explain(self, cells: Cells, steps: int) -> str:
        world, planned = self._setting.world, self._problem.world
        causes = {
            "the plan is for another start, which is its .start": self._other_start,
            f"the plan is for the rule {planned.rule.name}": world.rule != planned.rule,
            f"the plan is for a {planned.boundary} boundary": world.boundary != planned.boundary,
            f"the plan meets it at step {self._steps:,}, and the run ended at step {steps:,}": (
                steps != self._steps
            ),
        }
        return "; ".join(cause for cause, holds in causes.items() if holds)
