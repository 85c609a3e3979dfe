"""The changes between releases that give a run other results from the same seed.

A folder records its revision, and `upgrading` makes again the runs that a later change touches.
Whoever improves a controller, a search or a measure appends a line here.
"""

from collections.abc import Callable
from typing import NamedTuple

from cellsteer.sweeps.grid import Parameters


class Change(NamedTuple):
    revision: int
    experiment: str
    reason: str
    touches: Callable[[Parameters], bool]
    """Takes the parameters that were given, without defaults."""


CHANGES = (
    Change(
        2,
        "steer",
        "held is read at every step of a long run",
        lambda given: given.get("steps", 10_000) >= 4000,
    ),
    Change(
        2,
        "steer",
        "the lookahead controller has improved",
        lambda given: given.get("controller") == "lookahead",
    ),
    Change(
        2,
        "score",
        "the default rings are the task's hard ones",
        lambda given: given.get("rings") is None and given.get("threshold") not in (None, 0.5),
    ),
    Change(
        2,
        "evolve",
        "a threshold near a half no longer counts as symmetric",
        lambda given: (
            given.get("method") == "islands"
            and 0 < abs((given.get("threshold") or 0.5) - 0.5) < 0.03
        ),
    ),
    Change(
        2,
        "rover",
        "the learner practises the move that the claw spares it",
        lambda given: given.get("rover") == "learner" and bool(given.get("slip")),
    ),
    Change(
        3,
        "evolve",
        "the island search has improved",
        lambda given: given.get("method") == "islands",
    ),
    Change(
        4,
        "steer",
        "the lookahead controller has improved again",
        lambda given: given.get("controller") == "lookahead",
    ),
)
REVISION = max(change.revision for change in CHANGES)


def reason_to_repeat(experiment: str, revision: int, given: Parameters) -> str | None:
    """Return why a run of that revision would come out otherwise now, or None if it would not."""
    reasons = [
        change.reason
        for change in CHANGES
        if change.experiment == experiment and change.revision > revision and change.touches(given)
    ]
    return ", and ".join(reasons) or None
