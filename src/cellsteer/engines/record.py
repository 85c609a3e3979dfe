"""What a run leaves behind as it goes: populations and frames."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats
from cellsteer.base.limits import MAX_STEPS, require_memory

_BYTES_A_DENSITY = 8
_NEVER = MAX_STEPS + 1

EVERYWHERE = np.empty(0, np.uint8)


class Record(NamedTuple):
    """Arrays to fill at step `first`, and then every `every` steps. An empty one is not wanted."""

    first: int  # With agents, the GPU takes only 0.
    every: int
    populations: NDArray[np.int64]  # (replicas, times, states - 1): of each state from 1 up.
    frames: Cells  # (times, the cells of all replicas)
    tail: int
    totals: NDArray[np.int64]  # (replicas, states - 1): summed over every step from `tail` on.
    region: Cells = EVERYWHERE
    """With agents, flat: 1 at the cells that populations take in."""

    @classmethod
    def allocate(
        cls,
        replicas: int,
        shape: tuple[int, ...],
        steps: int,
        every: int,
        *,
        density: bool,
        frames: bool,
        empty: Callable[[tuple[int, int], str], Cells],
        states: int = 2,
        first: int = 0,
        tail: int = _NEVER,
        bytes_a_time: int = 0,
        region: Cells = EVERYWHERE,
    ) -> "Record":
        """Refuse what would not fit, counting `bytes_a_time` that the caller records itself.

        `empty` makes room for the frames.
        """
        times, cells = (steps - first) // every + 1, replicas * math.prod(shape)
        bytes_a_time += cells * frames + replicas * _BYTES_A_DENSITY * states * density
        require_memory(
            times * bytes_a_time,
            f"recording {times:,} times",
            "record less often with a larger every=, or use fewer steps or replicas",
        )
        return cls(
            first,
            every,
            np.zeros((replicas, times * density, states - 1), np.int64),
            empty((times * frames, cells), "the frames"),
            tail,
            np.zeros((replicas, states - 1), np.int64),
            region,
        )

    def time_at(self, step: int) -> int | None:
        """Return the index of a step's record, if it has one."""
        time, between = divmod(step - self.first, self.every)
        return None if between or time < 0 else time

    def note(self, step: int, populations: NDArray[np.int64], cells: Callable[[], Cells]) -> None:
        """Record a step from Python, as kernels do for themselves."""
        if step >= self.tail:
            self.totals[:] += populations
        time, between = divmod(step, self.every)
        if not between:
            self.populations[:, time] = populations
            if self.frames.size:
                self.frames[time] = cells().reshape(self.frames.shape[1:])

    def density_of(self, cells: Cells, dimensions: int) -> Floats:
        """Return the densities, with the leading axes of `cells` and then time."""
        size = math.prod(cells.shape[-dimensions:])
        counts = self.populations
        living = counts[..., 0] if counts.shape[2] == 1 else counts.sum(axis=2)
        return living.reshape(*cells.shape[:-dimensions], -1) / size

    def counts_of(self, cells: Cells, dimensions: int) -> NDArray[np.int64]:
        """Return the populations, with the leading axes of `cells`."""
        return self.populations.reshape(*cells.shape[:-dimensions], *self.populations.shape[1:])

    def frames_of(self, cells: Cells) -> Cells:
        return self.frames.reshape(-1, *cells.shape)


NO_RECORD = Record(
    0,
    1,
    np.empty((0, 0, 1), np.int64),
    np.empty((0, 0), np.uint8),
    _NEVER,
    np.empty((0, 1), np.int64),
)
