"""The designs for any world: an agent tries each write that it may make, on the engine.

A view is set into a strip of tiles, each with its own guess at the cells outside, and the strips of
many agents lie end to end in one lattice. That runs once as it is and once for each write, as
replicas with the same key. So all meet the same luck, and differ only by what the write causes.
"""

import itertools
from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells, Floats, Integers, Mask
from cellsteer.base.streams import FRACTION_BITS, START, replica_keys, uniforms
from cellsteer.control.controllers import Sight
from cellsteer.control.lookahead.agents import VIEW, Chooser, Push
from cellsteer.engines.backends import backend
from cellsteer.engines.job import Job
from cellsteer.engines.record import NO_RECORD

_GUESSES = 4
_HABIT_BONUS = 0.01  # In cells: too little to outweigh any gain that was foreseen.
_WORK_A_BATCH = 2**21  # So that its frames stay in the cache.
_WORK_A_NEIGHBOUR = 2  # Where cells update one at a time.
_JOB = Job(periodic=True, threads=1, progress=None)


class Trials(NamedTuple):
    """Make the write that gains the most cells, on average over the next steps."""

    steps: int
    habit: int | None
    """The state that does best when agents write it blindly, if any does good. It settles ties,
    since a write may pay after those steps, or out of sight. With no steps, it is all there is."""

    def work(self, push: Push) -> int:
        rule, (height, width) = push.world.rule, _strip_shape(push, self.steps)
        writes: int = (2 * push.write_radius + 1) ** rule.dimensions * len(push.world.written)
        singly = rule.update in ("serial", "shuffled")
        each = _WORK_A_NEIGHBOUR * len(rule.neighbourhood) if singly else 1
        return (1 + writes) * height * width * self.steps * each

    def chooser(self, push: Push) -> Chooser:
        strips = Strips(push, self.steps)
        bonus = _HABIT_BONUS * (strips.writes[:, -1] == self.habit)
        at = (..., *(strips.writes[:, :-1] + VIEW // 2).T)
        batch = max(_WORK_A_BATCH // max(self.work(push), 1), 1)
        hemmed_in = push.write_radius and (
            push.world.actuators is not None or push.world.boundary == "dead"
        )

        def choose(sight: Sight, inside: Mask | None, pushing: Mask, answer: Integers) -> None:
            open_to = (sight.cells[at] != strips.writes[:, -1]) & pushing[..., None]
            if hemmed_in:
                open_to &= sight.writable[at]
            gains = np.zeros(open_to.shape)
            # A replica has lattices of its own, so that it depends on no other.
            for replica, luck in enumerate(sight.random() if self.steps else ()):
                (able,) = open_to[replica].any(axis=-1).nonzero()
                for first in range(0, len(able), batch):
                    some = replica, able[first : first + batch]
                    region = None if inside is None else inside[some]
                    key = int(luck * 2**FRACTION_BITS) + first
                    gains[some] = push.way * strips.growth(sight.cells[some], region, key)
            gains = (gains + bonus) * open_to
            worthwhile = gains.max(axis=-1) > 0
            answer[worthwhile] = strips.writes[gains.argmax(axis=-1)[worthwhile]]

        return choose


class Strips:
    """Simulates views for some steps, under each of `writes`: rows of an offset and a state."""

    def __init__(self, push: Push, steps: int) -> None:
        world, radius = push.world, push.write_radius
        self._rule, self._counted, self._steps = world.rule, world.counted, steps
        offsets = itertools.product(range(-radius, radius + 1), repeat=len(world.shape))
        nearest_first = sorted(offsets, key=lambda offset: np.dot(offset, offset))
        self.writes = np.array([(*at, state) for at in nearest_first for state in world.written])

        (height, width), side = _strip_shape(push, steps), _tile_side(push, steps)
        middles = (width - _GUESSES * side) // 2 + side // 2 + side * np.arange(_GUESSES)
        down, across = np.indices((height, width))
        nearest = middles[np.abs(across[..., None] - middles).argmin(axis=-1)]
        from_middle = np.stack([down - height // 2, across - nearest])[-len(world.shape) :]
        self._mirrored = _cells_of_view(_mirrored(from_middle))
        self._nearest = _cells_of_view(from_middle.clip(-(VIEW // 2), VIEW // 2))
        rows = self.writes[:, :1] * (len(world.shape) - 1) + height // 2
        self._places = 1 + np.arange(len(rows))[:, None], rows, self.writes[:, -2:-1] + middles

    def growth(self, views: Cells, inside: Mask | None, key: int) -> Floats:
        """Return the (views, writes) mean of the counted cells that a write adds to the region.

        That is the cells `inside`, continued outward from the view's rim, or else all.
        """
        rule, steps, (copies, rows, columns) = self._rule, self._steps, self._places
        cells = np.repeat(_laid(views, self._mirrored)[None], 1 + len(copies), axis=0)
        cells[copies, rows, :, columns] = self.writes[:, -1, None, None]
        lattices = cells.reshape(len(cells), *cells.shape[1 : rule.dimensions], -1)
        frames = np.empty((steps, cells.size), np.uint8)
        totals = np.zeros((len(cells), rule.states - 1), np.int64)  # Without, nothing is recorded.
        record = NO_RECORD._replace(first=1, frames=frames, totals=totals)
        backend("cpu").run(rule, lattices, steps, np.full(len(cells), key, np.uint64), record, _JOB)
        marks = np.equal(frames, self._counted, out=frames.view(np.bool_)).view(np.uint8)
        times = marks.sum(axis=0, dtype=np.uint8).reshape(cells.shape)
        if inside is not None:
            times *= _laid(inside.view(np.uint8), self._nearest)
        counts = times.sum(axis=1, dtype=np.uint16).sum(axis=-1, dtype=np.int64)
        growth: Floats = (counts[1:] - counts[0]).T / (steps * _GUESSES)
        return growth


def _tile_side(push: Push, steps: int) -> int:
    """Hold the view, and every cell that a write can change in time."""
    return max(VIEW, 2 * (steps * push.world.rule.radius + push.write_radius) + 1)


def _strip_shape(push: Push, steps: int) -> tuple[int, int]:
    """Add a margin at each end, so that nothing from the next strip reaches those cells in time.

    Where cells update one at a time, a rare chain of updates does.
    """
    rule, side = push.world.rule, _tile_side(push, steps)
    return side ** (rule.dimensions - 1), _GUESSES * side + 2 * steps * rule.radius


def _mirrored(offsets: Integers) -> Integers:
    """Guess each cell outside a view: it is like one at or beside its mirror image inside."""
    outside = (np.abs(offsets) > VIEW // 2).any(axis=0)
    jitter = (3 * uniforms(replica_keys(0, 1), START, 0, offsets.shape)[0]).astype(np.int64) - 1
    folded = (offsets + jitter * outside + VIEW // 2) % (2 * VIEW)
    return np.asarray(np.minimum(folded, 2 * VIEW - 1 - folded) - VIEW // 2)


def _cells_of_view(offsets: Integers) -> Integers:
    return np.asarray(np.ravel_multi_index(tuple(offsets + VIEW // 2), (VIEW,) * len(offsets)))


def _laid(views: Cells, sources: Integers) -> Cells:
    """Return (height, views, width) strips, whose cells come from these cells of each view."""
    return views.reshape(len(views), -1).take(sources, axis=1).swapaxes(0, 1)
