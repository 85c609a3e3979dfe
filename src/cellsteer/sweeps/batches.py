"""A batch: the runs that one worker makes in one go. It needs no file, so it can go anywhere."""

import time
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from threading import Event
from typing import Any, NamedTuple, TypeAlias

from cellsteer.base.streams import Keys, SeedBatch
from cellsteer.base.version import __version__
from cellsteer.engines.job import Progress
from cellsteer.sweeps.experiments import Call, Experiment
from cellsteer.sweeps.grid import Numbers, Parameters, seeds_of

_Run: TypeAlias = tuple[dict[str, Any], str | None]  # Results, and the error if it failed.


class BatchResult(NamedTuple):
    """What came of a batch, with an entry for each run that ended before any stop."""

    results: list[dict[str, Any]]
    errors: list[str | None]
    version: str
    seconds: float


class StoppedError(BaseException):
    """The sweep has been stopped. This is no run's failure, so `except Exception` lets it by."""


@dataclass(frozen=True)
class Batch:
    experiment: Experiment
    shared: Parameters
    differing: dict[str, list[Any]]
    """The other parameters, with a value for each run."""
    rows: Numbers
    identities: Keys
    threads: int

    def run(self, stop: Event | None = None) -> BatchResult:
        def check_stop(_: float) -> None:
            if stop is not None and stop.is_set():
                raise StoppedError

        began, seeds = time.perf_counter(), seeds_of(self.identities).tolist()
        runs: list[_Run] = []
        with suppress(StoppedError):
            for run in self._together(seeds, check_stop) or self._one_by_one(seeds, check_stop):
                runs.append(run)
        results, errors = [run[0] for run in runs], [run[1] for run in runs]
        return BatchResult(results, errors, __version__, time.perf_counter() - began)

    def cut(self, start: int, stop: int) -> "Batch":
        own = slice(start, stop)
        differing = {name: values[own] for name, values in self.differing.items()}
        return replace(
            self, differing=differing, rows=self.rows[own], identities=self.identities[own]
        )

    def singly(self) -> Iterator["Batch"]:
        return (self.cut(at, at + 1) for at in range(len(self.rows)))

    def failed(self, error: BaseException) -> BatchResult:
        return BatchResult(
            [{}] * len(self.rows), [_describe(error)] * len(self.rows), __version__, 0.0
        )

    def _together(self, seeds: list[int], check_stop: Progress) -> list[_Run] | None:
        """Make all the runs in one call, or return None if that cannot be done."""
        if self.experiment.batches and len(seeds) > 1:
            with suppress(Exception):  # One run's failure must not cost the others theirs.
                call = Call(rng=SeedBatch(seeds), threads=self.threads, progress=check_stop)
                columns = self._measure(call, self.differing)
                rows = zip(*columns.values(), strict=True)
                return [(dict(zip(columns, row, strict=True)), None) for row in rows]
        return None

    def _one_by_one(self, seeds: list[int], check_stop: Progress) -> Iterator[_Run]:
        for at, seed in enumerate(seeds):
            check_stop(0)
            call = Call(rng=seed, threads=self.threads, progress=check_stop)
            own = {name: values[at] for name, values in self.differing.items()}
            try:
                yield self._measure(call, own), None
            except (Exception, SystemExit) as error:
                yield {}, _describe(error)

    def _measure(self, call: Call, own: Parameters) -> dict[str, Any]:
        # A copy, so that a function that changes a list cannot affect another run.
        parameters = self.shared | own if self.experiment.batches else deepcopy(self.shared | own)
        return self.experiment.columns(self.experiment.perform(call, **parameters))


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".encode(errors="replace").decode()
