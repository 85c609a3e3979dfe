"""How a checkpoint recognises its search, and how those of earlier versions are brought up."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from cellsteer.base.checks import Cells, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.evolution.checkpoints import Checkpoint
from cellsteer.evolution.genomes import RuleGenomes
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.stages import Stage
from cellsteer.evolution.starts import assorted
from cellsteer.evolution.symmetries import describe
from cellsteer.rules import Rule
from cellsteer.rules.neighbourhoods import line
from cellsteer.rules.spaces import RuleSpace

_TIE_OF_VERSION_2 = "mirror+swap"


def settings_of(genomes: RuleGenomes, start: Sequence[Rule]) -> dict[str, Any]:
    task = _task_settings(genomes.problem, genomes.critical_density)
    return task | _space_settings(genomes.space) | {"start": list(map(str, start))}


def training_density(problem: Problem, stored: Checkpoint | None) -> float:
    """Return the critical density. One that was measured stays as the search began with it."""
    if stored is None or problem.posed.stated_density is not None:
        return problem.critical_density
    # Version 1 trained around a half, if the task stated nothing.
    return real_number("critical_density", stored.settings.get("critical_density", 0.5), 0, 1)


def upgraded(stored: Checkpoint, genomes: RuleGenomes) -> Checkpoint:
    """Return a checkpoint of any version as one of the latest, with its stages as `Stage`s."""
    if "critical_density" not in stored.settings:
        stored = _as_version_2(stored, genomes.problem)
    if "states" not in stored.settings:
        stored = _as_version_3(stored, genomes)
    if "stages" not in stored.settings:
        return stored
    try:
        stages = [Stage(*stage) for stage in stored.settings["stages"]]
    except TypeError as error:
        raise InputError(
            f"the checkpoint's stages are damaged ({error}); use another path"
        ) from None
    return stored._replace(settings=stored.settings | {"stages": stages})


def _as_version_2(stored: Checkpoint, problem: Problem) -> Checkpoint:
    """Version 1 knew the named tasks by their text, and by fewer starts."""
    settings, posed = stored.settings | {"critical_density": 0.5}, problem.posed
    if settings.get("task") == str(posed.task) != type(posed.task).__name__:
        same = settings.get("endings") == _digest(posed.endings(assorted(posed.cells)))
        current = _task_settings(problem, problem.critical_density)
        renewed = ("task", "critical_density", "endings") if same else ("task", "critical_density")
        settings |= {name: current[name] for name in renewed}
    return stored._replace(settings=settings)


def _as_version_3(stored: Checkpoint, genomes: RuleGenomes) -> Checkpoint:
    """Version 2 had quiet rings of two states, random founders, and one symmetry or none."""
    radius = whole_number("the checkpoint's radius", stored.settings.get("radius"), 1, 3)
    settings, arrays = stored.settings | _space_settings(RuleSpace(line(radius))), stored.arrays
    if "tied" in arrays:
        names = [describe(group, len(genomes.problem.posed.shape)) for group in genomes.kinds()]
        tie = names.index(_TIE_OF_VERSION_2) if _TIE_OF_VERSION_2 in names else 0
        settings["symmetries"] = names
        arrays = arrays | {
            "ties": arrays["tied"] * tie,
            "credit": np.zeros(len(names)),
            "champion_tie": np.array(0),
        }
    return Checkpoint(settings | {"start": []}, arrays)


def _task_settings(problem: Problem, density: float) -> dict[str, Any]:
    """Know a task by its class, its training density, and what it asks of some fixed starts."""
    posed = problem.posed
    examples = posed.examples()
    return {
        "task": type(posed.task).__name__,
        "size": posed.size,
        "steps": problem.steps,
        "critical_density": density,
        "endings": _digest(posed.endings(examples), *[examples] * posed.has_starts),
    }


def _space_settings(space: RuleSpace) -> dict[str, Any]:
    neighbourhood = space.neighbourhood
    custom = neighbourhood.name == "custom"
    return {
        "radius": neighbourhood.radius,
        "neighbourhood": neighbourhood.offsets.tolist() if custom else neighbourhood.name,
        "states": space.states,
        "noise": space.noise,
        "update": space.order.update,
        "update_probability": space.order.probability,
    }


def _digest(*arrays: Cells) -> str:
    return hashlib.sha256(b"".join(each.tobytes() for each in arrays)).hexdigest()[:12]
