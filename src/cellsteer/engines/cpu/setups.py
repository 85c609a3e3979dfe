"""Set a job up: choose its path and layout, cut it into parts, and share them among threads."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.interrupting import check_interruption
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
        overhead = steps * _SECONDS_A_STEP + moves * size * _SECONDS_TO_MOVE_A_BYTE
        return update, seconds + parts * (overhead + actions * _SECONDS_AN_ACTION)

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
        rows = min(-(-height // slabs) + 2 * margin, height + 2 * margin * layout.periodic)
        cut = cut._replace(parts=cut.parts * slabs, slabs=slabs, margin=margin)
        return Setup(
            rule, path, path.layout(rule, (rows, layout.width), layout.periodic, True), cut
        )

    def packed(self) -> NDArray[np.uint64]:
        """Return room for all the parts to rest in between spans."""
        return np.empty((self.cut.parts, self.layout.planes * self.layout.plane // 8), np.uint64)

    def require_room(self, size: int, packed: int, agents: Agents | None, threads: int) -> None:
        """Refuse a job that would not fit beside `size` bytes, with so many packed copies."""
        layout, parts = self.layout, self.cut.parts
        items = self._scratch_items() + (SLOTS * agents.turns.agents if agents else 0)
        resting = packed * parts * layout.planes * layout.plane
        require_workspace(size + 8 * items * min(threads, parts) + resting)

    def _scratch_items(self) -> int:
        return self.layout.scratch_items(self.path.extra_bytes(self.rule, self.layout))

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
        check_interruption()
        layout, cut = self.layout, self.cut
        keys = keys if self.rule.random else keys[:0]

        def work(counters: Counters) -> None:
            scratch = np.empty(self._scratch_items(), np.uint64)
            places = np.empty((agents.turns.agents, SLOTS), np.int64) if agents else _NO_PLACES
            rows = np.empty(layout.height + 2, np.int64) if agents else _NO_ROWS
            run_parts(
                update, agents, layout, cut, span, keys, record, places, rows, scratch, counters
            )

        watch = job.watcher(0, cut.parts * (span.last - span.first))
        share(work, seconds=seconds, threads=min(job.threads, cut.parts), watch=watch)
