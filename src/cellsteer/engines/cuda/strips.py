"""Packed cells on the GPU, and one step of them.

A row is cut into strips of nearly equal size, at most 48 cells, each in an integer of its own. A
strip's window is its cells with eight more on each side. So a thread can step a strip, even eight
times, with no word from any other.

`shape` is an array of the slots below, followed by each strip's first column and then the width.
"""

from typing import Any

from cupyx import jit
from numpy import int64, uint32, uint64

from cellsteer.base.streams import OUTCOME, TURN, stream
from cellsteer.engines.cuda.variants import variant
from cellsteer.engines.logic import coins, heads, row_key

HALO = 8
STRIP = 64 - 2 * HALO

# A row narrower than the halo is its own neighbour many times. Multiplying by REPEAT tiles it.
HEIGHT, STRIPS, REPEAT, COPIES, STARTS = range(5)


def thread_number() -> Any:
    return int64(jit.blockIdx.x) * int64(jit.blockDim.x) + int64(jit.threadIdx.x)


def share_rule(data: Any, rule: Any) -> None:
    """Copy the rule's data to the block's shared memory. Every thread must call this."""
    for slot in range(jit.threadIdx.x, variant.digits * variant.items, jit.blockDim.x):
        data[slot] = rule[slot]
    jit.syncthreads()


def size_of(shape: Any, strip: Any) -> Any:
    return uint32(shape[STARTS + strip + 1] - shape[STARTS + strip])


def lowest(count: Any) -> Any:
    return (uint64(1) << count) - uint64(1)


def count_bits(word: Any) -> Any:
    word = word - (word >> 1 & uint64(0x5555_5555_5555_5555))
    word = (word & uint64(0x3333_3333_3333_3333)) + (word >> 2 & uint64(0x3333_3333_3333_3333))
    return (word + (word >> 4) & uint64(0x0F0F_0F0F_0F0F_0F0F)) * uint64(
        0x0101_0101_0101_0101
    ) >> 56


def edges(shape: Any, strip: Any) -> Any:
    """Return the strips beside one, the shifts that place them, and its window's real bits."""
    last = shape[STRIPS] - 1
    west = strip - 1 if strip > 0 else last
    east = strip + 1 if strip < last else 0
    east_shift = HALO + size_of(shape, strip)
    inside = ~uint64(0)
    if not variant.periodic:
        if strip == 0:
            inside = inside << HALO
        if strip == last:
            inside = inside & lowest(east_shift)
    return west, east, 64 - size_of(shape, west) * uint32(shape[COPIES]), east_shift, inside


def joined(west: Any, own: Any, east: Any, west_shift: Any, east_shift: Any) -> Any:
    return west << west_shift >> (64 - HALO) | own << HALO | east << east_shift


def wrapped(y: Any, height: Any) -> Any:
    """Bring a row back onto the lattice from at most its height away."""
    return y + height * (y < 0) - height * (y >= height)


def existing(word: Any, y: Any, height: Any) -> Any:
    if variant.periodic:
        return word
    else:  # noqa: RET505 - `cupyx.jit` translates whatever follows a return.
        return word if y >= 0 and y < height else uint64(0)


def window(cells: Any, first: Any, shape: Any, y: Any, strip: Any) -> Any:
    """Return a window of the replica whose items start at `first`."""
    west, east, west_shift, east_shift, inside = edges(shape, strip)
    row = first + wrapped(y, shape[HEIGHT]) * shape[STRIPS]
    repeat = uint64(shape[REPEAT])
    left, right = cells[row + west] * repeat, cells[row + east] * repeat
    whole = joined(left, cells[row + strip], right, west_shift, east_shift)
    return existing(whole & inside, y, shape[HEIGHT])


def stepped(data: Any, above: Any, here: Any, under: Any) -> Any:
    """Return the next state of a window, which is right except near its two ends."""
    if variant.rings:
        word = variant.decide(
            data, here << 3, here << 2, here << 1, here, here >> 1, here >> 2, here >> 3
        )
    else:
        nw, ne, sw, se = above << 1, above >> 1, under << 1, under >> 1
        word = variant.decide(data, nw, above, ne, here << 1, here, here >> 1, sw, under, se)
    return word


def spliced(low: Any, high: Any, x: Any) -> Any:
    """Draws serve columns of 64 cells. Return those of a strip that starts at x, from two."""
    return low >> uint32(x & 63) | high << 1 << uint32(63 - (x & 63))


def next_strip(
    data: Any, turn: Any, cells: Any, first: Any, shape: Any, item: Any, key: Any, step: Any
) -> Any:
    """Return the next state of one item of a replica, when its cells update together."""
    y = item // shape[STRIPS]
    strip = item - y * shape[STRIPS]
    above = window(cells, first, shape, y - 1, strip)
    here = window(cells, first, shape, y, strip)
    under = window(cells, first, shape, y + 1, strip)
    outcome = stepped(data, above, here, under) >> HALO
    x, own = shape[STARTS + strip], lowest(size_of(shape, strip))
    if variant.mixed:
        origin = stream(row_key(key, y), TURN, step)
        turns = spliced(coins(origin, x >> 6, turn), coins(origin, (x >> 6) + 1, turn), x)
        outcome = outcome & turns | here >> HALO & ~turns
    if variant.digits > 1:
        origin = stream(row_key(key, y), OUTCOME, step)
        tossing = own
        place = 0
        while tossing != 0 and place + 1 < variant.digits:
            toss = spliced(heads(origin, x >> 6, place), heads(origin, (x >> 6) + 1, place), x)
            place += 1
            digit = stepped(data + place * variant.items, above, here, under) >> HALO
            outcome = outcome | tossing & toss & digit
            tossing = tossing & ~toss
    return outcome & own
