"""Step a batch of starts by a rule that is only its table, so that a new rule costs nothing.

A line is one cell of 64 starts, a byte each, and the lines of a lattice lie in reading order. A
**code** slides along a row, and gains a cell with one instruction. Each stepper returns the bits
in which the new cells differ from those that they replace.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Integers
from cellsteer.engines.trials import BLOCK, RADIUS_3, RADIUS_4
from cellsteer.jit.compiling import inline, inline_by_class
from cellsteer.jit.lookups import (
    CHOICES,
    DEAD,
    LIVE,
    SHORT_DEAD,
    choose,
    choose_among,
    look_up,
    look_up_bit,
    shift_in,
)
from cellsteer.jit.pointers import Pointer, address_of, copy, opaque, pointer_to, shifted, start_of
from cellsteer.jit.words import (
    LANES,
    LINE_BYTES,
    LOW_BITS,
    WORD_BYTES,
    Line,
    fill_line,
    load,
    store,
)
from cellsteer.rules.spaces import Offset, RuleSpace

MARGIN = 6  # Spare lines before and after the cells: the reach of two steps at radius 3.

_IDENTITY = np.where(np.arange(RADIUS_3.entries) & 0b000_1_000, LIVE, DEAD).astype(np.uint8)
# A code waits for the one before it. Where a line is one register, two slides hide that wait.
_TWO_HALVES = WORD_BYTES == LINE_BYTES
_NIBBLES = LOW_BITS * (CHOICES - 1)
_FIELDS = np.pad(np.array([0b11 << 2 * state for state in range(4)], np.uint8), (0, CHOICES - 4))
_FIELD_VALUES = np.array([nibble & 3 | nibble >> 2 for nibble in range(CHOICES)], np.uint8)


class Coding(NamedTuple):
    """A cell's byte is `dead | state << shift`."""

    dead: np.uint64
    shift: np.uint64


class NarrowRing(NamedTuple):
    """Radius 3. Its table is 128 cells."""

    size: int


class WideRing(NamedTuple):
    """Radius 4. Its table is 512 bits."""

    size: int


class Lattice(NamedTuple):
    """Blocks of 3x3, two rows at a time. It has a table of 512 bits for each of the two."""

    size: int
    height: int
    width: int


class AnyNeighbours(NamedTuple):
    """Up to four states. A byte of its table has two bits for each state of the last cell read."""

    size: int
    reads: NDArray[np.int32]  # (size, cells read): where their lines lie.
    terms: Cells  # (cells read - 1, CHOICES): what each state adds to the place of the byte.
    parts: int  # Of the table, each of `CHOICES` bytes.


Stepper: TypeAlias = NarrowRing | WideRing | Lattice | AnyNeighbours


def prepare(
    space: RuleSpace, shape: tuple[int, ...], tables: Cells
) -> tuple[Stepper, Coding, Cells]:
    """Return the fastest stepper for a space, how it holds cells, and the tables in its form."""
    size, cells = math.prod(shape), set(space.cells)
    if space.states == 2 and not space.order.in_turn:
        if cells <= set(RADIUS_3.cells):
            wide = (
                tables
                if space.entries == RADIUS_3.entries
                else tables.take(space.places(RADIUS_3.cells), -1)
            )
            return NarrowRing(size), _coding(DEAD), wide * np.uint8(LIVE - DEAD) + np.uint8(DEAD)
        if cells <= set(RADIUS_4.cells):
            return WideRing(size), _coding(SHORT_DEAD), _bits(tables, space, RADIUS_4.cells)
        if cells <= set(BLOCK.cells):
            upper, lower = _block_order((0, 1), -1), _block_order((-1, 0), 1)
            return Lattice(size, *shape), _coding(SHORT_DEAD), _bits(tables, space, upper, lower)
    stepper = _any_neighbours(space, shape)
    fields = tables.reshape(*tables.shape[:-1], -1, space.states)
    packed = np.zeros((*tables.shape[:-1], stepper.parts * CHOICES), np.uint8)
    for state in range(space.states):
        packed[..., : fields.shape[-2]] |= fields[..., state] << np.uint8(2 * state)
    return stepper, _coding(0), packed


def _coding(dead: int) -> Coding:
    return Coding(np.uint64(LOW_BITS * dead), np.uint64(dead.bit_length()))


def _bits(tables: Cells, space: RuleSpace, *orders: Sequence[Offset]) -> Cells:
    places = np.concatenate([space.places(order) for order in orders])
    return np.packbits(tables.take(places, axis=-1), axis=-1, bitorder="little")


def _block_order(shared: tuple[int, int], own: int) -> list[Offset]:
    """List the cells as two codes hold them, the newest first: the shared rows, and one more."""
    return [(y, x) for rows in (shared[::-1], [own]) for x in (1, 0, -1) for y in rows]


@lru_cache(maxsize=8)
def _any_neighbours(space: RuleSpace, shape: tuple[int, ...]) -> AnyNeighbours:
    sites, axes = np.arange(math.prod(shape)).reshape(shape), tuple(range(len(shape)))
    reads = [np.roll(sites, np.negative(cell), axes).ravel() * LANES for cell in space.cells]
    weights: Integers = space.states ** np.arange(len(reads) - 1)[::-1]
    terms = np.outer(weights, np.arange(CHOICES)).astype(np.uint8)
    parts = -(-space.entries // space.states // CHOICES)
    return AnyNeighbours(sites.size, np.stack(reads, axis=1).astype(np.int32), terms, parts)


@inline
def _two_narrow_steps(
    first_table: Pointer, second_table: Pointer, cells: Pointer, size: int
) -> Line:
    """Apply two tables in turn, in place.

    A code slides leftward along the ring, and what it looks up slides into a second code. So the
    state between the two steps never touches memory.
    """
    first = load(first_table, 0), load(first_table, LANES)
    second = load(second_table, 0), load(second_table, LANES)
    _wrap(cells, size)
    early = late = ~fill_line(0)
    for x in range(size + MARGIN - 1, size - MARGIN - 1, -1):
        early = shift_in(early, load(cells, x * LANES))
        late = shift_in(late, look_up(first[0], first[1], early))
    changes = fill_line(0)
    for item in range((size - 1) * LANES, -1, -LANES):
        early = shift_in(early, load(cells, item - MARGIN * LANES))
        late = shift_in(late, look_up(first[0], first[1], early))
        changes = changes | _replace(cells, item, look_up(second[0], second[1], late))
    return changes


def _step_narrow(ring: NarrowRing, table: Pointer, cells: Pointer, target: Pointer) -> Line:
    copy(target, cells, ring.size * LANES)
    return _two_narrow_steps(table, pointer_to(_IDENTITY), target, ring.size)


def _step_narrow_twice(ring: NarrowRing, table: Pointer, cells: Pointer, spare: Pointer) -> Line:
    return _two_narrow_steps(table, table, cells, ring.size)


def _step_wide(ring: WideRing, table: Pointer, cells: Pointer, target: Pointer) -> Line:
    """Two codes slide leftward: one for the six western cells, and one for the other three."""
    bits, size, changes = load(table, 0), ring.size, fill_line(0)
    length = (size + 1) // 2 if _TWO_HALVES else size  # An odd size has one cell made twice.
    _wrap(cells, size)
    right = left = fill_line(LOW_BITS * DEAD), fill_line(LOW_BITS * DEAD)
    for item in range((length + 4) * LANES, (length - 1) * LANES, -LANES):
        right = _slide(right, cells, item + (size - length) * LANES)
        left = _slide(left, cells, item)
    for item in range((length - 1) * LANES, -1, -LANES):
        further = item + (size - length) * LANES
        right = _slide(right, cells, further)
        changes = changes | _replace(target, further, look_up_bit(bits, right[0], right[1]))
        if _TWO_HALVES:
            left = _slide(left, cells, item)
            changes = changes | _replace(target, item, look_up_bit(bits, left[0], left[1]))
    return changes


@inline
def _slide(codes: tuple[Line, Line], cells: Pointer, item: int) -> tuple[Line, Line]:
    return shift_in(codes[0], load(cells, item - 4 * LANES)), shift_in(codes[1], load(cells, item))


def _step_lattice(lattice: Lattice, table: Pointer, cells: Pointer, target: Pointer) -> Line:
    """Two rows share the code of their own cells. The rows above and below have one each.

    Those two run two columns ahead, which brings the cells that matter into their low bits.
    """
    height, pitch = lattice.height, lattice.width * LANES
    upper_bits, lower_bits, changes = load(table, 0), load(table, LANES), fill_line(0)
    second, third = _next(0, pitch), _next(_next(0, pitch), pitch)
    for top in range(0, height, 2):
        y = min(top, max(height - 2, 0)) * pitch  # An odd height has one row made twice.
        under = _next_row(y, pitch, height)
        above = shifted(cells, (y if y else height * pitch) - pitch)
        upper, lower = shifted(cells, y), shifted(cells, under)
        below = shifted(cells, _next_row(under, pitch, height))
        shared = high = low = fill_line(LOW_BITS * DEAD)
        for x in pitch - LANES, 0:
            shared = shift_in(shift_in(shared, load(upper, x)), load(lower, x))
        for x in pitch - LANES, 0, second, third:
            high, low = shift_in(high, load(above, x)), shift_in(low, load(below, x))
        east, ahead = second, _next(third, pitch)
        for x in range(0, pitch, LANES):
            shared = shift_in(shift_in(shared, load(upper, east)), load(lower, east))
            high, low = shift_in(high, load(above, ahead)), shift_in(low, load(below, ahead))
            changes = changes | _replace(target, y + x, look_up_bit(upper_bits, shared, high))
            changes = changes | _replace(target, under + x, look_up_bit(lower_bits, shared, low))
            east, ahead = _next(east, pitch), _next(ahead, pitch)
    return changes


def _step_any(stepper: AnyNeighbours, table: Pointer, cells: Pointer, target: Pointer) -> Line:
    changes = fill_line(0)
    for site in range(stepper.size):
        changes = changes | _replace(target, site * LANES, next_state(stepper, table, cells, site))
    return changes


@inline
def next_state(stepper: AnyNeighbours, table: Pointer, cells: Pointer, site: int) -> Line:
    places, last = fill_line(0), len(stepper.terms)
    for read in range(last):
        states = load(cells, stepper.reads[site, read])
        places = places + choose(start_of(stepper.terms) + CHOICES * read, states)
    field = choose(start_of(_FIELDS), load(cells, stepper.reads[site, last]))
    field = field & choose_among(address_of(table), stepper.parts, places)
    return choose(start_of(_FIELD_VALUES), (field | field >> 4) & _NIBBLES)


step = inline_by_class(
    {
        NarrowRing: _step_narrow,
        WideRing: _step_wide,
        Lattice: _step_lattice,
        AnyNeighbours: _step_any,
    }
)
"""Write the cells after one step to a target. If it held them now, return the changed bits."""


def _step_twice(stepper: Stepper, table: Pointer, cells: Pointer, spare: Pointer) -> Line:
    changes = fill_line(0)
    for _ in range(opaque(2)):
        changes = step(stepper, table, cells, spare)
        cells, spare = spare, cells
    return changes


step_twice = inline_by_class(
    {NarrowRing: _step_narrow_twice}
    | dict.fromkeys([WideRing, Lattice, AnyNeighbours], _step_twice)
)
"""Take two steps in place, and return the bits that have changed."""


@inline
def _replace(cells: Pointer, item: int, new: Line) -> Line:
    """LLVM drops the comparison wherever it is not used."""
    changes = new ^ load(cells, item)
    store(cells, item, new)
    return changes


@inline
def _wrap(cells: Pointer, size: int) -> None:
    for out in range(MARGIN):  # Outward, since a tiny ring is its own neighbour many times.
        store(cells, (-1 - out) * LANES, load(cells, (size - 1 - out) * LANES))
        store(cells, (size + out) * LANES, load(cells, out * LANES))


@inline
def _next(x: int, pitch: int) -> int:
    return 0 if x + LANES == pitch else x + LANES


@inline
def _next_row(y: int, pitch: int, height: int) -> int:
    return 0 if y + pitch == height * pitch else y + pitch
