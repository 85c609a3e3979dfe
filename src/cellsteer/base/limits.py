"""Limits of size. Past them a call is refused before anything is allocated."""

import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cellsteer.base.errors import InputError

MAX_SIDE = 2**31 - 1  # Sites are drawn with 32-bit multiplications.
MAX_STATES = 256
MAX_RADIUS = 500
MAX_TABLE = 2**22  # Entries of a rule's table, and calls of its function.
MAX_TRANSITIONS = 2**20  # In a .rule file, with its variables bound and its symmetries applied.
MAX_MATCHES = 2**25  # Of a transition with a state, while the tree of a .rule file is built.
MAX_STEPS = 10**12
MAX_REPLICAS = 10**9
MAX_AGENTS = 10**6
MAX_WRITES = 10**7  # In one step.
MAX_RING = 100_001  # Cells in the rings that rules are scored on.
MAX_GENERATIONS = 10**8
MAX_PATCHES = 2**27  # On a terrain: over 11,000 a side.
MAX_VALUE = 1e100  # Of a reward, a rock or a pit, so that no sum of them overflows.
MAX_VIEW = 99  # The side of what an agent sees.
MAX_FORECAST = 2**20  # Updates of cells with which a Lookahead agent chooses one write.
MAX_REPETITIONS = 10**5
MAX_SOLVED_CELLS = 20  # In a world that is solved exactly, over all its lattices.
MAX_CLAUSES = 2 * 10**7  # In the formula of exact control.
MAX_EXACT_CELLS = 10**7  # In exact control: the world's cells, times its steps.
MAX_EXACT_STEPS = 10**4
MAX_EXACT_NEIGHBOURS = 1000
MAX_ROWS = 10**8  # In a sweep.
MAX_VALUES = 10**6  # Of one parameter in a sweep.
MAX_THREADS = 1024
MAX_PATTERN_SIDE = 2**24  # Of a size, a run or a grid that a pattern file declares.
MAX_MACROCELL_LEVEL = 64
MAX_FILE_BYTES = 2**28
MEMORY_SHARE = 0.75  # The rest is left to the system and to the caller's own arrays.


def require_memory(size: int, what: str, fix: str) -> None:
    """Refuse a job whose arrays, `size` bytes in all, would not fit this machine."""
    if size > memory_limit():
        raise InputError(
            f"{what} would take {size / 2**30:,.1f} GiB of memory, and this machine can spare "
            f"{memory_limit() / 2**30:,.1f} GiB; {fix}"
        )


def require_cells(replicas: int, shape: tuple[int, ...]) -> None:
    """Refuse cells that leave no room for a result and a key for each replica."""
    size = replicas * (2 * math.prod(shape) + 32)
    if size > memory_limit():
        what = f"{replicas:,} x {' x '.join(f'{side:,}' for side in shape)} cells"
        require_memory(size, what, "use a smaller shape or fewer replicas")


def require_workspace(size: int) -> None:
    """Refuse a job whose cells and working copies, over all its threads, would not fit."""
    require_memory(size, "the cells and their working copies", "use fewer cells or threads")


def require_patches(shape: tuple[int, ...]) -> None:
    """Refuse a terrain past the limit."""
    if math.prod(shape) > MAX_PATCHES:
        raise InputError(
            f"a terrain of {shape[0]:,} x {shape[1]:,} is past the limit of {MAX_PATCHES:,} "
            "patches; use a smaller one"
        )


def memory_limit() -> int:
    """Return the bytes that one call may allocate."""
    memory = _allotment().memory
    for column, limit in _ulimits().items():
        memory = min(memory, max(limit - _mapped(column), 0))
    return int(memory * MEMORY_SHARE)


def usable_cores() -> int:
    """Return the cores that this process may run on, or fewer if its CPU quota is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, _allotment().cores, MAX_THREADS))


class _Allotment(NamedTuple):
    memory: float
    cores: float


@cache
def _allotment() -> _Allotment:
    """Return the least that the machine, any enclosing control group or a Windows job allows."""
    try:
        import proclimits
    except ModuleNotFoundError:  # A source tree, run on a GPU machine with nothing installed.
        return _Allotment(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), math.inf)
    budget, machine = proclimits.get_memory_budget(), proclimits.get_machine_memory_bytes()
    memory = min(budget.limit if budget else math.inf, machine or sys.maxsize)
    return _Allotment(memory, proclimits.get_cpu_limit() or math.inf)


@cache
def _ulimits() -> dict[int, int]:
    """Return `ulimit -v` and `ulimit -d`, if set, by the column of statm that each one limits."""
    if sys.platform != "linux":
        return {}
    import resource

    kinds = {0: resource.RLIMIT_AS, 5: resource.RLIMIT_DATA}
    soft = {column: resource.getrlimit(kind)[0] for column, kind in kinds.items()}
    return {column: limit for column, limit in soft.items() if limit != resource.RLIM_INFINITY}


def _mapped(column: int) -> int:
    """Return the bytes that count against a `ulimit` already. Libraries take many."""
    with suppress(OSError):
        pages = int(Path("/proc/self/statm").read_bytes().split()[column])
        return pages * os.sysconf("SC_PAGE_SIZE")
    return 0
