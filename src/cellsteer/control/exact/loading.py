"""Read a stored answer, and check all of it that can be checked."""

from __future__ import annotations

from typing import Any, get_args

import numpy as np

from cellsteer.base.checks import Integers, first_wrong, integers, one_of, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike
from cellsteer.control.exact.answers import COORDINATES, FORMAT, ControlAnswer
from cellsteer.control.exact.problem import Problem, checked_fewest
from cellsteer.control.exact.search import Findings, Status
from cellsteer.control.world import World


def load_control(path: PathLike) -> ControlAnswer:
    """Read a file that `ControlAnswer.save` wrote. It needs no extra.

    The plan is replayed and checked. That none is possible, or none is less, is taken on trust.

    Parameters
    ----------
    path : str or path
        The JSON file.

    Returns
    -------
    ControlAnswer

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.solve_control(cs.World("W204", 3), [0, 0, 0], [0, 1, 0], steps=1).save("plan.json")
    >>> cs.load_control("plan.json").writes.tolist()
    [[0, 1, 1]]
    """
    return FORMAT.load(path, _restored)


def _restored(stored: dict[str, Any]) -> ControlAnswer:
    try:
        world, asked = World(**stored["world"]), stored["asked"]
        steps, budget, fewest = asked["steps"], asked["writes"], checked_fewest(asked["fewest"])
    except (TypeError, KeyError) as error:
        raise InputError(f'"world" or "asked" is damaged ({error}); save the plan again') from error
    problem = Problem.checked(world, stored["start"], stored["target"], steps, budget)
    findings = Findings(one_of("status", stored["status"], get_args(Status)))
    highest = problem.steps * (problem.start.size if fewest == "writes" else 1)
    if findings.status == "found":
        earliest = 0 if fewest == "steps" else problem.steps
        steps = whole_number("steps", stored["steps"], earliest, problem.steps)
        plan = findings.keep(problem.replay(_stored_writes(stored["writes"], world, steps), steps))
        if fault := problem.fault(plan):
            raise InputError(f"the plan {fault}; solve the problem again")
        highest = len(plan.writes) if fewest == "writes" else steps
    elif stored["writes"] is not None:
        raise InputError(
            f'the status is "{findings.status}", yet there are writes; solve the problem again'
        )
    if fewest and findings.status != "impossible":
        findings.lower_bound = whole_number("lower_bound", stored["lower_bound"], 0, highest)
    answer = ControlAnswer(problem, findings, fewest)
    for name in ("steps", "lower_bound", "least"):
        if stored.get(name, implied := getattr(answer, name)) != implied:
            raise InputError(
                f"{name}={stored[name]!r} contradicts the rest, which gives {implied}; "
                "solve the problem again"
            )
    return answer


def _stored_writes(stored: Any, world: World, steps: int) -> Integers:
    limits = (steps, *world.shape, 2)
    writes = np.empty((0, len(limits)), np.int64) if stored == [] else integers("writes", stored)
    if writes.shape[1:] != (len(limits),):
        raise InputError(
            f"writes has shape {writes.shape}; give rows of a step, coordinates and a state"
        )
    if (wrong := (writes < 0) | (writes >= limits)).any():
        column = np.argwhere(wrong)[0, 1]
        name = ("step", *COORDINATES[len(world.shape)], "state")[column]
        raise InputError(
            f"{first_wrong('writes', writes, wrong)} is out of range; keep the {name} of a write "
            f"at least 0 and below {limits[column]:,}" + ", the plan's steps" * (name == "step")
        )
    if len(np.unique(writes[:, :-1], axis=0)) < len(writes):
        raise InputError("writes lists a cell twice in one step; keep one")
    return np.unique(writes, axis=0)
