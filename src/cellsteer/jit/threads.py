"""Share a job's parts among threads, show its progress, and stop it at Ctrl-C.

Python cannot interrupt a kernel. So a long job runs on other threads while the caller waits, and
they all watch one small array of counters: kernels claim parts from it, report to it, and return
as soon as it says stop.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.limits import MAX_THREADS
from cellsteer.jit.compiling import inline
from cellsteer.jit.pointers import Pointer, atomic_add, atomic_load

Counters: TypeAlias = NDArray[np.int64]

NO_PART = -1

# Slots of the counters, a cache line apart.
_STOP, _NEXT_PART, _DONE = 0, 8, 16

_SECONDS_WORTH_A_THREAD = 2e-4
_SECONDS_UNNOTICED = 0.05


@inline
def claim(counters: Pointer, parts: int) -> Any:
    """Return the number of a part that no other thread has, or NO_PART when it is time to end."""
    number = atomic_add(counters, _NEXT_PART, 1)
    return NO_PART if number >= parts or stopped(counters) else number


@inline
def stopped(counters: Pointer) -> Any:
    return atomic_load(counters, _STOP) != 0


@inline
def report(counters: Pointer, done: int) -> None:
    atomic_add(counters, _DONE, done)


def useful_threads(threads: int, seconds: float) -> int:
    """Return how many of `threads` a job of about `seconds` on one core keeps busy."""
    return max(1, min(threads, int(seconds / _SECONDS_WORTH_A_THREAD)))


def share(
    work: Callable[[Counters], None],
    *,
    seconds: float,
    threads: int,
    watch: Callable[[int], None] | None = None,
) -> None:
    """Call `work`, which runs a kernel until the parts run out, on up to `threads` threads.

    `seconds` is a rough cost on one core. `watch` hears the sum of what kernels have reported.
    """
    counters = np.zeros(_DONE + 1, np.int64)
    brief = seconds < _SECONDS_UNNOTICED
    others = useful_threads(threads, seconds) - brief
    if others:
        _run_on_pool(work, counters, others, join_in=brief, watch=watch)
    else:
        work(counters)
    if watch:
        watch(int(counters[_DONE]))


def share_calls(
    call: Callable[[int, Counters], None],
    count: int,
    *,
    seconds: float,
    threads: int,
    watch: Callable[[int], None] | None = None,
) -> None:
    """Like `share`, for parts that need Python: `call(number, counters)` for each one."""
    numbers, lock = iter(range(count)), Lock()

    def work(counters: Counters) -> None:
        while not counters[_STOP]:
            with lock:
                number = next(numbers, NO_PART)
            if number == NO_PART:
                return
            call(number, counters)
            with lock:
                counters[_DONE] += 1

    share(work, seconds=seconds, threads=min(threads, count), watch=watch)


def _run_on_pool(
    work: Callable[[Counters], None],
    counters: Counters,
    threads: int,
    join_in: bool,
    watch: Callable[[int], None] | None,
) -> None:
    # A call that stops at once compiles the kernel here, where Ctrl-C can reach the compiler.
    work(np.ones_like(counters))
    # Ctrl-C cannot leave this queue locked, as it can a future that is waited for.
    endings, running = SimpleQueue[BaseException | None](), 0

    def work_and_end() -> None:
        try:
            work(counters)
        except BaseException as error:
            endings.put(error)
        else:
            endings.put(None)

    try:
        with suppress(RuntimeError):  # No thread can start, as once the main one has ended.
            while running < threads:
                _pool().submit(work_and_end)
                running += 1
        if join_in or not running:
            work(counters)
        while running:
            with suppress(Empty):
                if error := endings.get(timeout=_SECONDS_UNNOTICED):
                    raise error
                running -= 1
            if watch and running:
                watch(int(counters[_DONE]))
    finally:
        counters[_STOP] = 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="cellsteer")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child inherits no threads.
