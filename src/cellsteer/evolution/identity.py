"""How a checkpoint recognises its task."""

import hashlib
from typing import Any

import numpy as np

from cellsteer.base.checks import Cells, real_number
from cellsteer.evolution.arena import Arena
from cellsteer.evolution.checkpoints import Checkpoint
from cellsteer.evolution.rings import assorted, staircase
from cellsteer.evolution.tasks import ending_table, stated_density


def task_settings(arena: Arena, density: float) -> dict[str, Any]:
    """Know a task by its class, its training density, and what it asks of some fixed rings."""
    return {
        "task": type(arena.task).__name__,
        "size": arena.size,
        "steps": arena.steps,
        "critical_density": density,
        "endings": _digest(arena, np.hstack([assorted(arena.size), staircase(arena.size)])),
    }


def training_density(arena: Arena, stored: Checkpoint | None) -> float:
    """Return the critical density. One that was measured stays as the search began with it."""
    if stored is None or stated_density(arena.task, arena.size) is not None:
        return arena.critical_density
    return real_number("critical_density", stored.settings.get("critical_density"), 0, 1)


def upgraded(stored: Checkpoint, arena: Arena) -> Checkpoint:
    """Give a checkpoint of version 1 the settings of version 2.

    Version 1 knew the named tasks by their text and by fewer rings. It trained any other task
    around a density of a half.
    """
    if "critical_density" in stored.settings:
        return stored
    settings = stored.settings | {"critical_density": 0.5}
    if settings.get("task") == str(arena.task) != type(arena.task).__name__:
        same = settings.get("endings") == _digest(arena, assorted(arena.size))
        current = task_settings(arena, arena.critical_density)
        renewed = ("task", "critical_density", "endings") if same else ("task", "critical_density")
        settings |= {name: current[name] for name in renewed}
    return stored._replace(settings=settings)


def _digest(arena: Arena, rings: Cells) -> str:
    return hashlib.sha256(ending_table(arena.task, rings).tobytes()).hexdigest()[:12]
