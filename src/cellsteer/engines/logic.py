"""The arithmetic that every engine compiles as it stands, so that all give the same bits.

These functions keep to what both Numba and `cupyx.jit` accept: no chained comparison, no annotated
local, and no call but to each other. A word is an integer, or a vector of them.
"""

from typing import Any

import numpy as np

from cellsteer.base.streams import INCREMENT, ROW, THRESHOLD_BITS, draw, stream


def row_key(replica_key: Any, y: int) -> Any:
    """Rows have keys of their own, so that draws do not depend on how rows are shared out."""
    return stream(replica_key, ROW, y)


def below(bits: Any, bound: int) -> Any:
    """Scale 64 random bits to an integer below `bound`: the high half of their product."""
    half = np.uint64(32)
    factor = np.uint64(np.uint32(bound))
    return (bits >> half) * factor + ((bits & np.uint64(0xFFFF_FFFF)) * factor >> half) >> half


def random_site(height: int, width: int, bits: Any) -> tuple[Any, Any]:
    """The column comes from the fraction that choosing the row leaves over."""
    return below(bits, height), below(bits * np.uint64(height), width)


def walked(y: int, x: int, height: int, width: int, periodic: bool, bits: Any) -> tuple[Any, Any]:
    """Step north, east, south or west. A dead boundary blocks the way."""
    way = np.int64(bits >> np.uint64(62))
    south, east = (way == 2) * 1 - (way == 0), (way == 1) * 1 - (way == 3)
    return onto(y + south, height, periodic), onto(x + east, width, periodic)


def onto(position: int, size: int, periodic: bool) -> int:
    if position < 0 or position >= size:
        position = (size - 1) * ((position < 0) == periodic)
    return position


def chance(bits: Any, threshold: Any) -> Any:
    return bits >> np.uint64(64 - THRESHOLD_BITS) < threshold


def any_set(word: Any) -> Any:
    """An engine with vector words teaches its compiler this one."""
    return word != 0


def heads(origins: Any, column: int, place: int) -> Any:
    """Toss a fair coin for each of the 64 cells in one column of a row."""
    return draw(origins, column * THRESHOLD_BITS + place)


def skipping(origins: Any, columns: Any) -> Any:
    """Return origins whose first column of `heads` is so many columns on."""
    return origins + columns * np.uint64(THRESHOLD_BITS) * INCREMENT


def coins(origins: Any, column: int, thresholds: Any) -> Any:
    """Return a word whose bits are set with the probability of its threshold.

    A cell tosses fair coins until the first head, which comes at place j with probability 2**-j,
    and takes binary digit j of its probability. About ten draws settle a word.
    """
    outcome = -(thresholds >> THRESHOLD_BITS)  # Only certainty has a digit before the point.
    digits = thresholds << (64 - THRESHOLD_BITS)
    tossing = ~(origins ^ origins)
    place = 0
    while any_set(digits) and any_set(tossing):
        toss = heads(origins, column, place)
        outcome = outcome | tossing & toss & -(digits >> 63)
        digits = digits << 1
        tossing = tossing & ~toss
        place += 1
    return outcome


def coin(origin: Any, x: int, threshold: Any) -> Any:
    """Do as `coins` does, for the one cell at x."""
    place = 0
    while place < THRESHOLD_BITS and not heads(origin, x >> 6, place) >> np.uint64(x & 63) & 1:
        place += 1
    digit = threshold << np.uint64(place) >> np.uint64(THRESHOLD_BITS - 1) & np.uint64(1)
    return threshold >> np.uint64(THRESHOLD_BITS) | digit


def reinforced(probability: float, change: int, rate: float) -> float:
    return min(max(probability + change * rate, 0.0), 1.0)


def reinforcement(target: float, before: int, after: Any, was_alive: int) -> int:
    """Return the change to P(before), in units of the rate: Table 1 of Bagnoli and others."""
    towards = (compare(target, before) + compare(target, after)) * compare(after, before)
    return towards * (1 - 2 * was_alive)


def compare(a: float, b: float) -> int:
    return (a > b) * 1 - (a < b)


SHARED = (
    row_key,
    below,
    random_site,
    walked,
    onto,
    chance,
    heads,
    skipping,
    coins,
    coin,
    reinforced,
    reinforcement,
    compare,
)
