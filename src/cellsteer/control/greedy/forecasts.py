"""What single writes would do to the density, measured by running the world's own rule."""

import math
from typing import Any

import numpy as np

from cellsteer.base.checks import Cells, Floats, Integers, Mask
from cellsteer.base.limits import require_memory
from cellsteer.base.streams import Keys
from cellsteer.control.world import World
from cellsteer.engines.backends import backend
from cellsteer.engines.job import Job
from cellsteer.engines.record import Record

WINDOW = 4
"""The steps over which a write is judged, from the first in which it changes the region."""

_LONGEST_DELAY = 250  # Steps for which a signal at full speed is awaited.
_SAMPLES = 2  # Forecasts of each write, under a random rule.
_TRIED_A_WRITE, _FEWEST_TRIED = 8, 160  # For each write of the budget, and in all.
_UPDATES_A_TRY = 2**13  # Of cells. Past that cost, fewer writes are tried.
_BYTES_A_CELL = 256  # Of the tables and arrays of a search, besides its forecasts.


class Forecasts:
    """Runs the engine on flat copies of the cells, once with each of a few keys.

    A write changes nothing beyond `horizon` radii, so one **trial**, a copy with writes in it,
    tries many that lie far enough apart. It draws the same random numbers as the forecast with no
    writes, so the two differ only by what the writes did.
    """

    def __init__(self, world: World, budget: int) -> None:
        size, fix = math.prod(world.shape), "use a smaller shape or fewer agents"
        require_memory(_BYTES_A_CELL * size, "Greedy's search", fix)
        self.world, self.sides = world, (1, *world.shape)[-2:]
        self.region = _flat(world.region, size)
        self.samples = _SAMPLES if world.rule.random else 1
        self.tried = max(_FEWEST_TRIED, _TRIED_A_WRITE * budget)

        delays, actuators = _delays(world), _flat(world.actuators, size)
        nearest = np.sort(delays[actuators])[: self.tried].clip(max=_LONGEST_DELAY)
        self._first = max(1, int(nearest[0]))
        # Few signals travel at full speed, so they are given twice the time.
        self.horizon = WINDOW + 2 * int(nearest[-1] if nearest[0] else 0)
        self.sites = np.flatnonzero(actuators & (delays <= self.horizon))

        self._reach = self.horizon * world.rule.radius
        box = math.prod(min(2 * self._reach + 1, side) for side in world.shape)
        updates = size * self.horizon * self.samples
        # Boxes that are placed as they come cover about half of a trial.
        needed = math.ceil(min(self.tried, size * len(world.written)) / max(1, size / box / 2))
        self._trials = min(needed, max(2, self.tried * _UPDATES_A_TRY // updates))
        require_memory((self._trials + 1) * (2 * updates + 4 * size), "Greedy's forecasts", fix)

    def densities(self, cells: Cells) -> Any:
        """Return the mean density of (..., samples, sites) cells."""
        marks = (cells == self.world.counted) & self.region
        # This is several times as fast as counting along an axis.
        counts = [np.count_nonzero(marks[index]) for index in np.ndindex(cells.shape[:-2])]
        return np.reshape(counts, cells.shape[:-2]) / (cells.shape[-2] * self.world.measured)

    def frames(self, starts: Cells, keys: Keys) -> Cells:
        """Return (times, starts, samples, sites) cells, from the first step that writes change."""
        world, engine, count = self.world, backend("cpu"), len(starts) * len(keys)
        record = Record.allocate(
            count,
            world.shape,
            self.horizon,
            1,
            density=False,
            frames=True,
            empty=engine.empty,
            states=world.rule.states,
            first=self._first,
        )
        cells = np.repeat(starts, len(keys), axis=0).reshape(count, *world.shape)
        job = Job(world.boundary == "periodic", 1, None)
        engine.run(world.rule, cells, self.horizon, np.tile(keys, len(starts)), record, job)
        return record.frames.reshape(-1, len(starts), len(keys), starts.shape[1])

    def changes(
        self, cells: Cells, sites: Integers, values: Integers, plain: Cells, keys: Keys
    ) -> tuple[Mask, Floats]:
        """Try as many of the writes as fit, from the first on, against the `plain` frames.

        Return which those were, and the (tried, times) cells that each adds to the count.
        """
        from cellsteer.control.greedy.kernels import credit, place

        trials = np.tile(cells, (min(self._trials, len(sites)), 1))
        owners = np.full((len(trials), *self.sides), -1, np.int32)
        tried = np.zeros(len(sites), np.bool_)
        place(sites, values, self._reach, trials, owners, tried)
        frames, totals = self.frames(trials, keys), np.zeros((len(sites), len(plain)), np.int64)
        counted, scratch = np.uint8(self.world.counted), np.empty(len(cells), np.int8)
        credit(frames, plain, counted, self.region, owners.reshape(trials.shape), scratch, totals)
        return tried, totals[tried] / len(keys)


def _flat(mask: Mask | None, size: int) -> Mask:
    return np.ones(size, np.bool_) if mask is None else mask.flatten()


def _delays(world: World) -> Integers:
    """Return, for each site, the fewest steps in which a write there could change the region."""
    if world.region is None:
        return np.zeros(math.prod(world.shape), np.int64)
    from scipy.ndimage import distance_transform_cdt

    margins = np.array(world.shape) // 2 * (world.boundary == "periodic")
    distances = distance_transform_cdt(np.pad(~world.region, np.c_[margins, margins], "wrap"))
    inner = tuple(map(slice, margins, margins + world.shape))
    return -(-distances[inner].astype(np.int64).ravel() // world.rule.radius)
