"""Run a rule to the end: in one span of steps, or for slabs in as many as their margins need."""

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.base.streams import Keys
from cellsteer.engines.agents import Agents
from cellsteer.engines.cpu.packing import packed_region
from cellsteer.engines.cpu.parts import Span
from cellsteer.engines.cpu.setups import Setup
from cellsteer.engines.job import Job
from cellsteer.engines.record import Record
from cellsteer.rules import Rule

NO_CELLS = np.empty(0, np.uint8)
NOT_PACKED = np.empty((0, 0), np.uint64)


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
    if agents:
        record = record._replace(region=packed_region(setup.layout, record.region))
    else:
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
        span = Span(first, last, not first, start, target, before, after)
        part = job.within(first / steps, last / steps)
        setup.launch(update, agents, span, keys, record, part, seconds * (last - first) / steps)
        start, before = read_only(target), after
    return final.reshape(cells.shape)


def read_only(cells: Cells) -> Cells:
    """Return a flat view, of one type for the compiler whether or not the input can be written."""
    flat = cells.reshape(-1)
    flat.setflags(write=False)
    return flat
