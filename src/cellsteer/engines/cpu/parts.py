"""The one loop that steps a world, with or without agents.

Each thread claims a **part** of the job, loads it into its own grid and steps it there. A part is
one replica, several, or a **slab** of a lattice's rows. A slab has a margin of k more rows on
each side, so it can take k steps alone before the errors from its edges reach its own rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Integers
from cellsteer.base.streams import Keys
from cellsteer.engines.agents import Agents
from cellsteer.engines.cpu.agents import Replica, act, arrive, leave, sense
from cellsteer.engines.cpu.grids import Grid, Layout, fill_halo, open_grid
from cellsteer.engines.cpu.packing import copy_row, pack, population, population_within, unpack
from cellsteer.engines.cpu.paths import Update, advance
from cellsteer.engines.cpu.sites import locate_rows
from cellsteer.engines.logic import row_key
from cellsteer.engines.record import Record
from cellsteer.jit.compiling import inline, kernel
from cellsteer.jit.pointers import atomic_add, copy, pointer_at, pointer_to, start_of
from cellsteer.jit.threads import NO_PART, Counters, claim, report, stopped
from cellsteer.jit.words import LANES

# Threads share the counters, so a report costs a cache miss, which a small step would feel.
_STEPS_BETWEEN_REPORTS = 256
_BYTES_WORTH_A_REPORT = 1 << 19


class Cut(NamedTuple):
    """How a job is cut into parts."""

    parts: int
    replicas: int
    height: int  # Of a replica.
    abreast: int  # Replicas in a part.
    slabs: int  # In a replica.
    margin: int


class Span(NamedTuple):
    """The steps from `first` to `last`, and where the cells come from and go to.

    They come from the packed grids `before`, (parts, items), or if that is empty from the flat
    bytes `start`. They go to whichever of `after` and `final` is not empty.
    """

    first: int
    last: int
    fresh: bool  # Whether the cells at `first` have yet to be recorded and sensed.
    start: Cells
    final: Cells
    before: NDArray[np.uint64]
    after: NDArray[np.uint64]


class Part(NamedTuple):
    number: int
    replica: int
    replicas: int
    top: int  # Its first own row, in the replica.
    rows: int  # Its own rows, in each replica.
    margin: int  # Rows of the grid above the first of them.


@kernel
def run_parts(
    update: Update,
    agents: Agents | None,
    layout: Layout,
    cut: Cut,
    span: Span,
    keys: Keys,
    record: Record,
    places: Integers,
    rows: Integers,
    scratch: NDArray[np.uint64],
    counters: Counters,
) -> None:
    grid = open_grid(layout, scratch, counters)
    if agents is not None:
        locate_rows(layout, rows)
    while True:
        number = claim(grid.counters, cut.parts)
        if number == NO_PART:
            return
        part = _part(layout, cut, number)
        _load(grid, cut, part, span, keys)
        if agents is not None:
            key = agents.turns.keys[part.replica]
            replica = Replica(np.uint64(part.replica), key, places, pointer_to(rows))
            arrive(agents, grid, replica, span.first == 0 and span.fresh)
        for step in range(span.first, span.last + 1):
            if step > span.first:
                if agents is not None:
                    act(agents, grid, replica, step - 1)
                fill_halo(grid)
                grid = advance(update, grid, step - 1)
                if not _carry_on(grid, step - span.first, span.last - span.first):
                    return
            if step > span.first or span.fresh:
                _observe(record, grid, cut, part, step)
                if agents is not None:
                    sense(agents, grid, replica, step)
        if agents is not None:
            leave(agents, replica)
        if span.after.size:
            packed = span.after[number]
            copy(pointer_to(packed), pointer_at(grid.cells - layout.origin), len(packed))
        if span.final.size:
            _unpack(grid, cut, part, span.final)


@inline
def _part(layout: Layout, cut: Cut, number: int) -> Part:
    """All slabs have grids of one height. At a dead boundary, the margin is all on one side."""
    group, slab = divmod(number, cut.slabs)
    top, bottom = slab * cut.height // cut.slabs, (slab + 1) * cut.height // cut.slabs
    first = top - cut.margin
    if not layout.periodic:
        first = min(max(first, 0), cut.height - layout.height)
    replica = group * cut.abreast
    replicas = min(cut.abreast, cut.replicas - replica)
    return Part(number, replica, replicas, top, bottom - top, top - first)


@inline
def _load(grid: Grid, cut: Cut, part: Part, span: Span, keys: Keys) -> None:
    layout, first = grid.layout, part.top - part.margin
    if not span.before.size:
        size = cut.height * layout.width
        cells = span.start[part.replica * size : (part.replica + part.replicas) * size]
        pack(grid, cells, first * layout.width, part.replicas * layout.height * layout.width)
    else:
        packed = span.before[part.number]
        copy(pointer_at(grid.cells - layout.origin), pointer_to(packed), len(packed))
        for row in range(layout.height if cut.margin else 0):
            if not 0 <= row - part.margin < part.rows:
                y = (first + row) % cut.height
                slab = ((y + 1) * cut.slabs - 1) // cut.height
                owner = _part(layout, cut, part.replica * cut.slabs + slab)
                source = start_of(span.before[owner.number]) + layout.origin
                copy_row(layout, grid.cells, row, source, y - owner.top + owner.margin)
    for band in range(layout.bands if keys.size else 0):
        replica, y = divmod(first + band * layout.rows, cut.height)
        for row in range(layout.rows):
            key = keys[part.replica + min(max(replica, 0), part.replicas - 1)]
            grid.keys[LANES * row + band] = row_key(key, y)
            replica, y = (replica, y + 1) if y + 1 < cut.height else (replica + 1, 0)


@inline
def _unpack(grid: Grid, cut: Cut, part: Part, cells: Cells) -> None:
    width = grid.layout.width
    first = (part.replica * cut.height + part.top) * width
    unpack(grid, part.margin, cells[first : first + part.replicas * part.rows * width])


@inline
def _observe(record: Record, grid: Grid, cut: Cut, part: Part, step: int) -> None:
    if not record.totals.size or step < record.first:
        return
    since = step - record.first
    time = since if record.every == 1 else since // record.every
    due = time * record.every == since
    counted = due and record.populations.size > 0
    for number in range(part.replicas if counted or step >= record.tail else 0):
        replica, top = part.replica + number, part.margin + number * part.rows
        for state in range(1, record.populations.shape[2] + 1):
            if record.region.size:
                count = population_within(grid, record.region, state)
            else:
                count = population(grid, top, part.rows, state)
            if counted:
                _add(record.populations[replica, time], state - 1, count, cut)
            if step >= record.tail:
                _add(record.totals[replica], state - 1, count, cut)
    if due and record.frames.size:
        _unpack(grid, cut, part, record.frames[time])


@inline
def _add(sums: Integers, index: int, count: int, cut: Cut) -> None:
    if cut.slabs > 1:  # They may be on different threads.
        atomic_add(pointer_to(sums), index, count)
    else:
        sums[index] += count


@inline
def _carry_on(grid: Grid, done: int, total: int) -> bool:
    """Note that a part has done one more step, `done` of `total`; return False to stop."""
    if grid.layout.plane > _BYTES_WORTH_A_REPORT:
        report(grid.counters, 1)
    elif done % _STEPS_BETWEEN_REPORTS == 0 or done == total:
        report(grid.counters, (done - 1) % _STEPS_BETWEEN_REPORTS + 1)
    return not stopped(grid.counters)
