"""How the chapter measures, and what it measures against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from cellsteer.control import World
from cellsteer.control.team import NoWayError
from cellsteer.studies.chapter import tallies
from cellsteer.studies.claims import Claim
from cellsteer.studies.lab import Lab

Result = TypeVar("Result")

AGENTS = 20
NO_WAY = "found no way"
TOLERANCE = 0.01
LIFE = World("life", (100, 100))
FRUSTRATED = World("H0HGE1p", LIFE.shape)
ACTIVE = {"Life": LIFE, "H0HGE1p": FRUSTRATED}
PAPER = {"Life": 0.06, "H0HGE1p": 0.3}
LIMITS = {"Life": "0.06 at most", "H0HGE1p": "0.3 at least"}


@dataclass(frozen=True)
class Protocol:
    steps: int
    slow_steps: int  # Of the aims in H0HGE1p, where a short run is still on its way.
    seeds: int
    agent_counts: tuple[int, ...]  # Of the reach diagram. They include AGENTS.
    generations: int
    small_side: int  # Of the world that is solved exactly.
    small_runs: int


QUICK = Protocol(
    2000,
    slow_steps=10_000,
    seeds=4,
    agent_counts=(5, 20, 80),
    generations=20,
    small_side=4,
    small_runs=100,
)
FULL = Protocol(
    10_000,
    slow_steps=10_000,
    seeds=16,
    agent_counts=(1, 5, 10, 20, 40, 80),
    generations=20,
    small_side=4,
    small_runs=1000,
)


def protocol_of(lab: Lab) -> Protocol:
    return lab.setting(quick=QUICK, full=FULL)


def tally(aims: Sequence[Claim]) -> str:
    """Count the verdicts in words, such as "9 met, 2 missed"."""
    return ", ".join(f"{count} {word}" for word, count in tallies(aims)["aims"].items() if count)


def unless_no_way(run: Callable[[], Result]) -> Result | None:
    """Return None if a team gives up, which is a result. Any other refusal is our mistake."""
    try:
        return run()
    except NoWayError:
        return None
