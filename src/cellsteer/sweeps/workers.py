"""Who makes the runs, and the workers that are threads of this process."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import NamedTuple

from cellsteer.sweeps.batches import Batch, BatchResult


class CrashError(Exception):
    """A batch has brought down the workers that tried it."""


class Workers(NamedTuple):
    submit: Callable[[Batch], Future[BatchResult]]
    collect: Callable[[Future[BatchResult]], BatchResult]
    """Takes a future that is done. It may raise `CrashError`."""
    size: Callable[[], int]
    """A cluster may grow and shrink."""
    local_threads: int
    """What a single batch may use, when there are too few to keep all busy."""
    stop: Callable[[], None] = lambda: None
    """Lets no more runs start."""
    join: Callable[[], None] = lambda: None
    """Waits for the runs that Python would wait for anyway, on its way out."""


@contextmanager
def on_threads(threads: int) -> Iterator[Workers]:
    stop, pool = Event(), ThreadPoolExecutor(threads, thread_name_prefix="cellsteer-sweep")

    def submit(batch: Batch) -> Future[BatchResult]:
        return pool.submit(batch.run, stop)

    def halt() -> None:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)

    try:
        yield Workers(submit, Future.result, lambda: threads, threads, halt, pool.shutdown)
    finally:
        halt()
