"""How a checkpoint recognises its task."""

import hashlib
from typing import Any

import numpy as np

from cellsteer.base.checks import Cells, real_number
from cellsteer.evolution.checkpoints import Checkpoint
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.rings import assorted, staircase
from cellsteer.evolution.tasks import ending_table, stated_density


def task_settings(problem: Problem, density: float) -> dict[str, Any]:
    """Know a task by its class, its training density, and what it asks of some fixed rings."""
    return {
        "task": type(problem.task).__name__,
        "size": problem.size,
        "steps": problem.steps,
        "critical_density": density,
        "endings": _digest(problem, np.hstack([assorted(problem.size), staircase(problem.size)])),
    }


def training_density(problem: Problem, stored: Checkpoint | None) -> float:
    """Return the critical density. One that was measured stays as the search began with it."""
    if stored is None or stated_density(problem.task, problem.size) is not None:
        return problem.critical_density
    return real_number("critical_density", stored.settings.get("critical_density"), 0, 1)


def upgraded(stored: Checkpoint, problem: Problem) -> Checkpoint:
    """Give a checkpoint of version 1 the settings of version 2.

    Version 1 knew the named tasks by their text and by fewer rings. It trained any other task
    around a density of a half.
    """
    if "critical_density" in stored.settings:
        return stored
    settings = stored.settings | {"critical_density": 0.5}
    if settings.get("task") == str(problem.task) != type(problem.task).__name__:
        same = settings.get("endings") == _digest(problem, assorted(problem.size))
        current = task_settings(problem, problem.critical_density)
        renewed = ("task", "critical_density", "endings") if same else ("task", "critical_density")
        settings |= {name: current[name] for name in renewed}
    return stored._replace(settings=settings)


def _digest(problem: Problem, rings: Cells) -> str:
    return hashlib.sha256(ending_table(problem.task, rings).tobytes()).hexdigest()[:12]
