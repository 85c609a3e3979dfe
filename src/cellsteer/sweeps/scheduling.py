"""Cut the runs that are still to do into batches, and keep the workers supplied.

Rows are taken in order, a window at a time, so that a partial sweep covers the grid evenly. A
window holds about a second of work for each worker. Its size depends on the clock; no result does.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue

import numpy as np

from cellsteer.base.streams import Keys
from cellsteer.sweeps.batches import Batch, BatchResult
from cellsteer.sweeps.experiments import Experiment
from cellsteer.sweeps.grid import Numbers, ParameterGrid, among
from cellsteer.sweeps.workers import CrashError, Workers

_SECONDS_A_BATCH = 0.5
_MOST_ROWS_A_BATCH = 2048
_GROWTH = 4  # A batch is at most this many times the rows that have ended.
_ROWS_A_LOOK = 2**16
_SECONDS_BETWEEN_TICKS = 0.2


@dataclass
class Schedule:
    experiment: Experiment
    grid: ParameterGrid
    seed: int
    done: Keys
    """The identities of the stored runs, sorted."""
    _next_row: int = 0
    _waiting: Numbers = field(default_factory=lambda: np.empty(0, np.int64))
    _ended_rows: int = 0
    _timed_rows: float = 0.0
    _timed_seconds: float = 0.0
    _running: dict[Future[BatchResult], Batch] = field(default_factory=dict)
    # Ctrl-C inside `concurrent.futures.wait` can leave a future locked; this queue survives it.
    _done: SimpleQueue[Future[BatchResult]] = field(default_factory=SimpleQueue)

    @classmethod
    def of_rows(
        cls, experiment: Experiment, grid: ParameterGrid, seed: int, rows: Numbers
    ) -> "Schedule":
        """Schedule these rows alone."""
        none = np.empty(0, np.uint64)
        return cls(experiment, replace(grid, repetitions=0), seed, none, _waiting=rows)

    def count_missing(self) -> int:
        firsts = range(self._next_row, self.grid.rows, _ROWS_A_LOOK)
        return len(self._waiting) + sum(len(self._missing(first)) for first in firsts)

    def work(self, workers: Workers, missing: int) -> Iterator[list[tuple[Batch, BatchResult]]]:
        """Yield the batches that have ended since the last yield: several times a second."""
        queue: deque[Batch] = deque()
        running = self._running
        suspects: list[Batch] = []
        isolated = None
        count = workers.size()
        threads = max(1, workers.local_threads // max(missing, 1))
        while True:
            while len(running) < 2 * count:
                if not queue:
                    count = workers.size()
                    queue.extend(self._window(count, missing, threads))
                    missing -= sum(len(batch.rows) for batch in queue)
                if not queue:
                    break
                self._submit(workers, queue.popleft())
            if not running:
                if not suspects:
                    return
                isolated = suspects.pop()
                self._submit(workers, isolated)
            ended = []
            for future in self._await():
                batch = running.pop(future)
                try:
                    report = workers.collect(future)
                except CrashError as error:
                    # A worker takes all its batches down, so blame only a run that was alone.
                    if len(batch.rows) > 1:
                        queue.extendleft(batch.singly())
                        continue
                    if batch is not isolated:
                        suspects.append(batch)
                        continue
                    report = batch.failed(error)
                self._time(len(batch.rows), report.seconds)
                ended.append((batch, report))
            if not ended:
                count = workers.size()
            yield ended

    def salvage(self) -> list[tuple[Batch, BatchResult]]:
        """Return the runs that have ended since `work` was broken off."""
        reports = [
            (batch, future.result())
            for future, batch in self._running.items()
            if future.done() and not future.cancelled() and not future.exception()
        ]
        return [
            (batch.cut(0, len(report.errors)), report)
            for batch, report in reports
            if isinstance(report, BatchResult) and report.errors
        ]

    def _submit(self, workers: Workers, batch: Batch) -> None:
        future = workers.submit(batch)
        self._running[future] = batch
        future.add_done_callback(self._done.put)

    def _await(self) -> Iterator[Future[BatchResult]]:
        with suppress(Empty):
            yield self._done.get(timeout=_SECONDS_BETWEEN_TICKS)

    def _time(self, rows: int, seconds: float) -> None:
        """Recent batches count most, since the first may have had to compile."""
        self._ended_rows += rows
        self._timed_rows = self._timed_rows / 2 + rows
        self._timed_seconds = self._timed_seconds / 2 + seconds

    def _window(self, workers: int, missing: int, threads: int) -> Iterator[Batch]:
        """Yield the next rows' batches, each of rows that can share a call."""
        in_time = _SECONDS_A_BATCH * self._timed_rows / (self._timed_seconds or 1)
        share = min(in_time, _GROWTH * self._ended_rows, _MOST_ROWS_A_BATCH, missing / workers / 2)
        size = max(1, int(share))
        rows = self._take(size * workers * 2)
        places, identities = self.grid.places(rows), self.grid.identities(rows, self.seed)
        free = self.experiment.stacked if self.experiment.batches else places
        groups = defaultdict(list)
        common = [name for name in places if name not in free]
        for at, *key in zip(
            range(len(rows)), *(places[name].tolist() for name in common), strict=True
        ):
            groups[tuple(key)].append(at)
        for point, members in groups.items():
            shared = {
                name: self.grid.vary[name][place] for name, place in zip(common, point, strict=True)
            }
            for first in range(0, len(members), size):
                chosen = members[first : first + size]
                differing = {
                    name: [values[place] for place in places[name][chosen]]
                    for name, values in self.grid.vary.items()
                    if name in free
                }
                yield Batch(
                    self.experiment,
                    self.grid.fixed | shared,
                    differing,
                    rows[chosen],
                    identities[chosen],
                    threads,
                )

    def _take(self, count: int) -> Numbers:
        while len(self._waiting) < count and self._next_row < self.grid.rows:
            self._waiting = np.append(self._waiting, self._missing(self._next_row))
            self._next_row += _ROWS_A_LOOK
        rows, self._waiting = self._waiting[:count], self._waiting[count:]
        return rows

    def _missing(self, first: int) -> Numbers:
        rows = np.arange(first, min(first + _ROWS_A_LOOK, self.grid.rows))
        return rows[~among(self.grid.identities(rows, self.seed), self.done)]
