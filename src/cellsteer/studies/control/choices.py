"""The choices that the paper leaves open, and a lab whose experiments make them another way."""

from dataclasses import dataclass

from cellsteer.control.agents import Move
from cellsteer.studies.lab import Lab


@dataclass(frozen=True)
class Reading:
    """The defaults are our own reading."""

    move: Move = "jump"
    writes: int | None = None  # In a step of applying a strategy; by default, one for each agent.
    shape: tuple[int, int] | None = None  # Of every lattice, in place of each experiment's own.
    duration: float = 1  # Multiplies every number of steps or epochs.
    undo: bool = False
    acting: bool = False

    def lasting(self, usual: int) -> int:
        return max(1, round(usual * self.duration))


@dataclass(frozen=True)
class ReadingLab(Lab):
    reading: Reading = Reading()


def reading_of(lab: Lab) -> Reading:
    return lab.reading if isinstance(lab, ReadingLab) else Reading()
