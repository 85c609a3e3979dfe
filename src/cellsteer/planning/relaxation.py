"""Value iteration on a map with slip, in the order in which values settle.

A patch's value depends mostly on better patches, and only faintly on worse ones. So patches are
ranked best first, and a front advances through them by one level in each pass. A pass visits only
those behind the front whose neighbours are still changing. Each patch is thus updated some dozens
of times, however far it is from a goal.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats
from cellsteer.jit.compiling import inline, kernel
from cellsteer.jit.pointers import pointer_to
from cellsteer.jit.threads import Counters, report, share, stopped

_GROUP_BITS = 3  # Patches are marked as unsettled in groups.
_SECONDS_A_PATCH = 1e-5  # Pessimistic, since much slip settles slowly.


class Network(NamedTuple):
    """Ranked patches. Values past the last of them are fixed, and a blocked move leads to a 0."""

    neighbours: NDArray[np.uint32]  # (patches, 4), to the north, east, south and west.
    blocked: Cells  # (patches,): a bit for each way.
    level_ends: NDArray[np.intp]
    reward: float
    ahead: float  # The discounted chance of going as meant,
    aside: float  # and of slipping to one given side.
    retries: Floats  # (16, 4): what repeating a move while it is blocked multiplies its worth by.


def relax(
    network: Network,
    values: Floats,
    threshold: float,
    budget: int,
    watch: Callable[[int], None] | None,
) -> int:
    """Update `values` until none moves by `threshold`, or for `budget` updates; return how many."""
    updates = np.zeros(1, np.int64)
    unsettled = np.ones((len(values) >> _GROUP_BITS) + 1, bool)

    def work(counters: Counters) -> None:
        _relax(network, values, threshold, budget, unsettled, updates, counters)

    share(work, seconds=len(values) * _SECONDS_A_PATCH, threads=1, watch=watch)
    return int(updates[0])


@kernel
def _relax(
    network: Network,
    values: Floats,
    threshold: float,
    budget: int,
    unsettled: NDArray[np.bool_],
    updates: NDArray[np.int64],
    counters: Counters,
) -> None:
    patches = len(network.neighbours)
    groups, first, level = (patches - 1 >> _GROUP_BITS) + 1, 0, 0
    while first < groups and updates[0] < budget and not stopped(pointer_to(counters)):
        front = (network.level_ends[level] - 1 >> _GROUP_BITS) + 1
        level = min(level + 1, len(network.level_ends) - 1)
        lowest, before = front, updates[0]
        for group in range(first, front):
            if not unsettled[group]:
                continue
            unsettled[group] = False
            start, stop = group << _GROUP_BITS, min(group + 1 << _GROUP_BITS, patches)
            change = 0.0
            for patch in range(np.uint64(start), np.uint64(stop)):
                value = _best_worth(network, values, patch)
                change = max(change, abs(value - values[patch]))
                values[patch] = value
            updates[0] += stop - start
            if change > threshold:
                for patch in range(np.uint64(start), np.uint64(stop)):
                    for way in range(4):
                        other = network.neighbours[patch, way] >> _GROUP_BITS
                        unsettled[np.uint64(other)] = True
                        lowest = min(lowest, np.int64(other))
        first = lowest
        report(pointer_to(counters), updates[0] - before)


@inline
def _best_worth(network: Network, values: Floats, patch: int) -> float:
    around, retries = network.neighbours[patch], network.retries[network.blocked[patch]]
    north, east, south, west = (
        values[around[0]],
        values[around[1]],
        values[around[2]],
        values[around[3]],
    )
    up_or_down = network.reward + network.aside * (east + west)
    left_or_right = network.reward + network.aside * (north + south)
    best: float = max(
        max(
            (up_or_down + network.ahead * north) * retries[0],
            (left_or_right + network.ahead * east) * retries[1],
        ),
        max(
            (up_or_down + network.ahead * south) * retries[2],
            (left_or_right + network.ahead * west) * retries[3],
        ),
    )
    return best


def appraise(network: Network, values: Floats, slack: float, policy: NDArray[np.bool_]) -> Floats:
    """Return the values after one plain Bellman step, and mark moves within `slack` of the best."""
    backed_up = np.empty(len(policy))
    _appraise(network, values, slack, policy, backed_up)
    return backed_up


@kernel
def _appraise(
    network: Network, values: Floats, slack: float, policy: NDArray[np.bool_], backed_up: Floats
) -> None:
    for patch in range(len(network.neighbours)):
        north, east = _arrival(network, values, patch, 0), _arrival(network, values, patch, 1)
        south, west = _arrival(network, values, patch, 2), _arrival(network, values, patch, 3)
        worths = (
            network.ahead * north + network.aside * (east + west),
            network.ahead * east + network.aside * (north + south),
            network.ahead * south + network.aside * (east + west),
            network.ahead * west + network.aside * (north + south),
        )
        best = max(worths)
        backed_up[patch] = network.reward + best
        for way in range(4):
            policy[patch, way] = worths[way] >= best - slack


@inline
def _arrival(network: Network, values: Floats, patch: int, way: int) -> float:
    stays = network.blocked[patch] >> way & 1
    value: float = values[patch] if stays else values[network.neighbours[patch, way]]
    return value
