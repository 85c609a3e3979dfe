"""Share a job's parts among threads, show its progress, and stop it at Ctrl-C.

Python cannot interrupt a kernel. So a long job runs on other threads while the caller waits, and
they all watch one small array, the board: kernels claim parts from it, report to it, and return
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

from cellsteer.engines.cpu.jit import inline
from cellsteer.engines.cpu.pointers import Pointer, atomic_add, atomic_load
from cellsteer.limits import MAX_THREADS

Board: TypeAlias = NDArray[np.int64]

NO_PART = -1

# Slots of the board, a cache line apart.
_STOP, _NEXT_PART, _DONE = 0, 8, 16

_SECONDS_WORTH_A_THREAD = 2e-4
_SECONDS_UNNOTICED = 0.05


@inline
def claim(board: Pointer, parts: int) -> Any:
    """Return the number of a part that no other thread has, or NO_PART when it is time to end."""
    number = atomic_add(board, _NEXT_PART, 1)
    return NO_PART if number >= parts or stopped(board) else number


@inline
def stopped(board: Pointer) -> Any:
    return atomic_load(board, _STOP) != 0


@inline
def report(board: Pointer, done: int) -> None:
    atomic_add(board, _DONE, done)


def useful_threads(threads: int, seconds: float) -> int:
    """Return how many of `threads` a job of about `seconds` on one core keeps busy."""
    return max(1, min(threads, int(seconds / _SECONDS_WORTH_A_THREAD)))


def share(
    work: Callable[[Board], None],
    *,
    seconds: float,
    threads: int,
    watch: Callable[[int], None] | None = None,
) -> None:
    """Call `work`, which runs a kernel until the parts run out, on up to `threads` threads.

    `seconds` is a rough cost on one core. `watch` hears the sum of what kernels have reported.
    """
    board = np.zeros(_DONE + 1, np.int64)
    brief = seconds < _SECONDS_UNNOTICED
    others = useful_threads(threads, seconds) - brief
    if others:
        _run_on_pool(work, board, others, join_in=brief, watch=watch)
    else:
        work(board)
    if watch:
        watch(int(board[_DONE]))


def share_calls(
    call: Callable[[int, Board], None],
    count: int,
    *,
    seconds: float,
    threads: int,
    watch: Callable[[int], None] | None = None,
) -> None:
    """Like `share`, for parts that need Python: make `call(number, board)` for each of `count`."""
    numbers, lock = iter(range(count)), Lock()

    def work(board: Board) -> None:
        while not board[_STOP]:
            with lock:
                number = next(numbers, NO_PART)
            if number == NO_PART:
                return
            call(number, board)
            with lock:
                board[_DONE] += 1

    share(work, seconds=seconds, threads=min(threads, count), watch=watch)


def _run_on_pool(
    work: Callable[[Board], None],
    board: Board,
    threads: int,
    join_in: bool,
    watch: Callable[[int], None] | None,
) -> None:
    # A call that stops at once compiles the kernel here, where Ctrl-C can reach the compiler.
    work(np.ones_like(board))
    # Ctrl-C cannot leave this queue locked, as it can a future that is waited for.
    endings, running = SimpleQueue[BaseException | None](), 0

    def work_and_end() -> None:
        try:
            work(board)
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
            work(board)
        while running:
            with suppress(Empty):
                if error := endings.get(timeout=_SECONDS_UNNOTICED):
                    raise error
                running -= 1
            if watch and running:
                watch(int(board[_DONE]))
    finally:
        board[_STOP] = 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="cellsteer")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child inherits no threads.
