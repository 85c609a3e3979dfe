"""Run a rule: choose its path and layout, cut the job into parts, and share them among threads."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.base.limits import require_workspace
from cellsteer.base.streams import Keys
from cellsteer.engines.agents import SLOTS, Agents
from cellsteer.engines.cpu.grids import BANDS, Layout
from cellsteer.engines.cpu.parts import Cut, Span, run_parts
from cellsteer.engines.cpu.paths import Path, Update, path_for
from cellsteer.engines.job import Job
from cellsteer.engines.record import Record
from cellsteer.jit.threads import Counters, share, useful_threads
from cellsteer.rules import Rule

NO_CELLS = np.empty(0, np.uint8)
NOT_PACKED = np.empty((0, 0), np.uint64)

_CACHED_BYTES = 400_000  # Two planes of this size stay in a core's second-level cache.
_MOST_RINGS_A_BAND, _RING_BYTES = 16, 8192
_FEWEST_SLAB_ROWS = 256
_ROWS_A_MARGIN_ROW = 16
_FEWEST_ROWS_TO_COUNT_FOLDED = 16
# Rough costs, which decide only how many threads a job gets and whether the caller waits apart.
_SECONDS_A_STEP = 2e-8
_SECONDS_AN_ACTION = 1e-8
_SECONDS_TO_MOVE_A_BYTE = 5e-10  # Of a plane, into it or out of it.

_NO_PLACES, _NO_ROWS = np.empty((0, SLOTS), np.int64), np.empty(0, np.int64)


class Setup(NamedTuple):
    rule: Rule
    path: Path
    layout: Layout
    cut: Cut

    @classmethod
    @lru_cache(maxsize=256)
    def of(
        cls, rule: Rule, shape: tuple[int, ...], periodic: bool, abreast: int, counted: bool
    ) -> "Setup":
        """Lay out (replicas, *sides) cells whole: each folded, or up to `abreast` in a grid."""
        (replicas, *sides), path = shape, path_for(rule)
        folded = path.layout(rule, tuple(sides), periodic, True)
        rings = min(_MOST_RINGS_A_BAND, _RING_BYTES // sides[0] + 1) if len(sides) == 1 else 1
        abreast = min(abreast, BANDS * rings) if path.bits else 1
        side_by_side = path.layout(rule, tuple(sides), periodic, False, -(-abreast // BANDS))
        if folded.last_band and (
            abreast * folded.plane <= side_by_side.plane
            or side_by_side.plane > _CACHED_BYTES
            or (counted and folded.height >= _FEWEST_ROWS_TO_COUNT_FOLDED)
        ):
            return cls(rule, path, folded, Cut(replicas, replicas, folded.height, 1, 1, 0))
        cut = Cut(-(-replicas // abreast), replicas, folded.height, abreast, 1, 0)
        return cls(rule, path, side_by_side, cut)

    def prepare(self, steps: int, agents: Agents | None, moves: int) -> tuple[Update, float]:
        """Return the update, and roughly the seconds on one core if cells move so often."""
        parts, size = self.cut.parts, self.layout.rows * self.layout.pitch
        update, seconds = self.path.prepare(self.rule, self.layout, parts * steps * size)
        actions = agents.turns.agents + steps * agents.turns.actions if agents else 0
        moving = moves * size * _SECONDS_TO_MOVE_A_BYTE
        return update, seconds + parts * (
            steps * _SECONDS_A_STEP + actions * _SECONDS_AN_ACTION + moving
        )

    def in_slabs(self, steps: int, seconds: float, threads: int) -> "Setup":
        """Cut a lattice that outgrows the cache, or that threads must share."""
        rule, path, layout, cut = self
        height, sharing = cut.height, threads if cut.parts < threads else 1
        if cut.abreast > 1 or height < 2 * _FEWEST_SLAB_ROWS or rule.order.in_turn:
            return self
        # Threads meet after every span, so they share a lattice only if a span is long enough.
        while sharing > 1:
            span = max(height // sharing // _ROWS_A_MARGIN_ROW // rule.radius, 1)
            if useful_threads(sharing, seconds * min(1, span / max(steps, 1))) == sharing:
                break
            sharing //= 2
        # Paths on bytes spend longer on a cell than memory does, but threads each need a grid.
        for_cache = -(-layout.planes * layout.plane // _CACHED_BYTES)
        if not path.bits:
            for_cache = 1 if sharing == 1 else 4 * sharing
        slabs = min(-(-for_cache // sharing) * sharing, height // _FEWEST_SLAB_ROWS)
        span = max(min(height // slabs // _ROWS_A_MARGIN_ROW // rule.radius, steps), 1)
        if slabs == 1 or 8 * rule.radius > height // slabs:
            return self
        margin = span * rule.radius
        shape = (
            min(-(-height // slabs) + 2 * margin, height + 2 * margin * layout.periodic),
            layout.width,
        )
        cut = cut._replace(parts=cut.parts * slabs, slabs=slabs, margin=margin)
        return Setup(rule, path, path.layout(rule, shape, layout.periodic, True), cut)

    def packed(self) -> NDArray[np.uint64]:
        """Return room for all the parts to rest in between spans."""
        return np.empty((self.cut.parts, self.layout.planes * self.layout.plane // 8), np.uint64)

    def require_room(self, size: int, packed: int, agents: Agents | None, threads: int) -> None:
        """Refuse a job that would not fit beside `size` bytes, with so many packed copies."""
        layout, places = self.layout, SLOTS * agents.turns.agents if agents else 0
        scratch = min(threads, self.cut.parts) * (
            layout.scratch_items(self.path.extra_bytes(layout)) + places
        )
        require_workspace(
            size + 8 * scratch + packed * self.cut.parts * layout.planes * layout.plane
        )

    def launch(
        self,
        update: Update,
        agents: Agents | None,
        span: Span,
        keys: Keys,
        record: Record,
        job: Job,
        seconds: float,
    ) -> None:
        _, path, layout, cut = self
        keys = keys if self.rule.random else keys[:0]

        def work(counters: Counters) -> None:
            scratch = np.empty(layout.scratch_items(path.extra_bytes(layout)), np.uint64)
            places = np.empty((agents.turns.agents, SLOTS), np.int64) if agents else _NO_PLACES
            rows = np.empty(layout.height + 2, np.int64) if agents else _NO_ROWS
            run_parts(
                update, agents, layout, cut, span, keys, record, places, rows, scratch, counters
            )

        watch = job.watcher(0, cut.parts * (span.last - span.first))
        share(work, seconds=seconds, threads=min(job.threads, cut.parts), watch=watch)


def run(
    rule: Rule,
    cells: Cells,
    steps: int,
    keys: Keys,
    record: Record,
    job: Job,
    agents: Agents | None = None,
) -> Cells:
    abreast = 1 if agents else -(-len(cells) // job.threads)
    setup = Setup.of(rule, cells.shape, job.periodic, abreast, record.populations.size > 0)
    update, seconds = setup.prepare(steps, agents, moves=2 + len(record.frames))
    if not agents:
        setup = setup.in_slabs(steps, seconds, job.threads)
    stride = setup.cut.margin // rule.radius or steps
    setup.require_room(cells.size * (1 if agents else 2), 2 * (stride < steps), agents, job.threads)
    start, final = read_only(cells), cells.reshape(-1) if agents else np.empty(cells.size, np.uint8)
    if stride >= steps:
        span = Span(0, steps, True, start, final, NOT_PACKED, NOT_PACKED)
        setup.launch(update, agents, span, keys, record, job, seconds)
        return final.reshape(cells.shape)
    # Between spans, bits rest packed. Bytes take turns in the result and in one more copy.
    rests = [setup.packed(), setup.packed()] if setup.path.bits else [NOT_PACKED] * 2
    copies = [final, final if setup.path.bits else np.empty_like(final)]
    firsts, before = range(0, steps, stride), NOT_PACKED
    for left, first in zip(reversed(range(len(firsts))), firsts, strict=True):
        last, after = min(first + stride, steps), rests[left % 2] if left else NOT_PACKED
        target = NO_CELLS if after.size else copies[left % 2]
        span, part = (
            Span(first, last, not first, start, target, before, after),
            job.within(first / steps, last / steps),
        )
        setup.launch(update, agents, span, keys, record, part, seconds * (last - first) / steps)
        start, before = read_only(target), after
    return final.reshape(cells.shape)


def read_only(cells: Cells) -> Cells:
    """Return a flat view, of one type for the compiler whether or not the input can be written."""
    flat = cells.reshape(-1)
    flat.setflags(write=False)
    return flat
