"""Replicas that rest packed between steps, since packing costs more than a step."""

import math

import numpy as np

from cellsteer.base.checks import Cells, Integers
from cellsteer.base.streams import Keys
from cellsteer.engines.agents import Agents
from cellsteer.engines.cpu.packing import packed_region
from cellsteer.engines.cpu.parts import Span
from cellsteer.engines.cpu.running import NO_CELLS, NOT_PACKED, read_only
from cellsteer.engines.cpu.setups import Setup
from cellsteer.engines.job import Job
from cellsteer.engines.record import NO_RECORD, Record
from cellsteer.rules import Rule

_NO_START = read_only(NO_CELLS)


class PackedReplicas:
    def __init__(
        self, rule: Rule, shape: tuple[int, ...], keys: Keys, region: Cells, job: Job
    ) -> None:
        self._rule, self._shape, self._keys, self._job = rule, shape, keys, job
        self._no_times = np.empty((0, 0, rule.states - 1), np.int64)
        self._setup.require_room(2 * math.prod(shape), 1, None, job.threads)
        self._packed, self._region = self._setup.packed(), packed_region(self._setup.layout, region)

    @property
    def _setup(self) -> Setup:
        return Setup.of(self._rule, self._shape, self._job.periodic, 1, True)

    def load(self, cells: Cells, step: int, agents: Agents) -> Integers:
        span = Span(step, step, True, read_only(cells), NO_CELLS, NOT_PACKED, self._packed)
        return self._launch(span, agents)

    def advance(self, step: int, steps: int, agents: Agents, out: Cells | None = None) -> Integers:
        final = NO_CELLS if out is None else out.reshape(-1)
        span = Span(step, step + steps, False, _NO_START, final, self._packed, self._packed)
        return self._launch(span, agents)

    def cells(self) -> Cells:
        cells = np.empty(self._shape, np.uint8)
        self._launch(
            Span(0, 0, False, _NO_START, cells.reshape(-1), self._packed, NOT_PACKED), None
        )
        return cells

    def _launch(self, span: Span, agents: Agents | None) -> Integers:
        steps, setup = span.last - span.first, self._setup
        populations = np.zeros((self._shape[0], self._rule.states - 1), np.int64)
        update, seconds = setup.prepare(steps, agents, moves=not steps)
        record = Record(
            0, 1, self._no_times, NO_RECORD.frames, span.last, populations, self._region
        )
        setup.launch(update, agents, span, self._keys, record, self._job, seconds)
        return populations
