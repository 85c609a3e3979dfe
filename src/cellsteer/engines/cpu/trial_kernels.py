"""Try many rules on many rings, and see which end as they should.

Here a line is one cell of 64 rings, a byte each, and a rule is only its table. So a new rule costs
nothing, and a hundred rings fill most of two lines. Arrays of rings are (size, rings), for the same
reason.
"""

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.base.streams import Keys, draw
from cellsteer.engines.logic import any_set, below
from cellsteer.jit.compiling import inline, kernel
from cellsteer.jit.lookups import (
    DEAD,
    LIVE,
    TABLE_ENTRIES,
    as_cells,
    look_up,
    shift_in,
    write_low_bytes,
)
from cellsteer.jit.pointers import Pointer, aligned, copy, pointer_to, shifted
from cellsteer.jit.threads import Counters, stopped
from cellsteer.jit.words import LANES, LINE_BYTES, Line, any_bits, fill_line, load, store

BATCH = LINE_BYTES  # Rings that run together.

_REACH = 6  # Of two steps.
_PAIRS_BETWEEN_LOOKS = 4  # For rings that have settled.
_IDENTITY = np.where(np.arange(TABLE_ENTRIES) & 0b000_1_000, LIVE, DEAD).astype(np.uint8)


def scatter(origins: Keys, ones: NDArray[np.int64], size: int) -> Cells:
    """Return rings with exactly `ones` live cells, placed at random by the streams at `origins`."""
    rings = np.empty((size, len(ones)), np.uint8)
    _scatter(origins, ones, rings)
    return rings


def solve(
    tables: Cells, rings: Cells, endings: Cells, steps: int, counters: Counters
) -> NDArray[np.uint64]:
    """Return a bit for each rule and ring, set if the ring's last two states match an ending.

    Each group of rules meets rings of its own: `tables` is (groups, rules, 128), the rings are
    those of each group in turn, in whole batches, and the result is (groups, rules, batches).
    `endings` is (endings, 2, size or 1, rings): a state at `steps`, and the state after it.
    """
    groups, rules, _ = tables.shape
    solved = np.empty((groups, rules, rings.shape[1] // groups // BATCH), np.uint64)
    scratch = np.empty(LANES * (2 * (len(rings) + _REACH) + 1), np.uint64)
    coded = np.ascontiguousarray(tables * np.uint8(LIVE - DEAD) + np.uint8(DEAD))
    _solve(coded, rings, endings, steps, solved, scratch, counters)
    return solved


@kernel
def _scatter(origins: Keys, ones: NDArray[np.int64], rings: Cells) -> None:
    """Selection sampling: a cell lives with probability (ones left) / (cells left)."""
    size, count = rings.shape
    for first in range(0, count, LANES):
        origin, owed = load(pointer_to(origins), first), -load(pointer_to(ones), first)
        for x in range(size):
            alive = below(draw(origin, x + 1), size - x) + owed >> 63
            write_low_bytes(rings.ctypes.data + x * count + first, alive)
            owed = owed + alive


@kernel
def _solve(
    tables: Cells,
    rings: Cells,
    endings: Cells,
    steps: int,
    solved: NDArray[np.uint64],
    scratch: NDArray[np.uint64],
    counters: Counters,
) -> None:
    (groups, rules, batches), size = solved.shape, len(rings)
    cells = shifted(aligned(scratch), _REACH * LANES)
    last, identity = shifted(cells, (size + _REACH) * LANES), pointer_to(_IDENTITY)
    for group in range(groups):
        for batch in range(batches):
            item = (group * batches + batch) * LANES
            for rule in range(rules):
                for x in range(size):
                    store(cells, x * LANES, as_cells(load(pointer_to(rings[x]), item)))
                table = pointer_to(tables[group, rule])
                if steps % 2:
                    _two_steps(table, identity, cells, size)
                for pair in range(1, steps // 2 + 1):
                    if stopped(pointer_to(counters)):
                        return
                    if pair % _PAIRS_BETWEEN_LOOKS:
                        _two_steps(table, table, cells, size)  # LLVM drops the comparison.
                    elif not any_set(_two_steps(table, table, cells, size)):
                        break  # No later pair of steps would change anything either.
                copy(last, cells, size * LANES)
                _two_steps(table, identity, cells, size)
                solved[group, rule, batch] = _matches(last, cells, size, endings, item)


@inline
def _two_steps(first_table: Pointer, second_table: Pointer, cells: Pointer, size: int) -> Line:
    """Apply two tables in turn, in place, and return the bits that changed anywhere.

    A code slides leftward along the ring, and what it looks up slides into a second code. So the
    state between the two steps never touches memory.
    """
    first = load(first_table, 0), load(first_table, LANES)
    second = load(second_table, 0), load(second_table, LANES)
    for out in range(_REACH):  # Outward, since a tiny ring is its own neighbour many times.
        store(cells, (-1 - out) * LANES, load(cells, (size - 1 - out) * LANES))
        store(cells, (size + out) * LANES, load(cells, out * LANES))
    early = late = ~fill_line(0)
    for x in range(size + _REACH - 1, size - _REACH - 1, -1):
        early = shift_in(early, load(cells, x * LANES))
        late = shift_in(late, look_up(first[0], first[1], early))
    changes = fill_line(0)
    for item in range((size - 1) * LANES, -1, -LANES):
        early = shift_in(early, load(cells, item - _REACH * LANES))
        late = shift_in(late, look_up(first[0], first[1], early))
        new = look_up(second[0], second[1], late)
        changes = changes | new ^ load(cells, item)
        store(cells, item, new)
    return changes


@inline
def _matches(last: Pointer, after: Pointer, size: int, endings: Cells, item: int) -> np.uint64:
    matched = np.uint64(0)
    for ending in range(len(endings)):
        wrong = fill_line(0)
        for x in range(size):
            row = min(x, endings.shape[2] - 1)
            wrong = wrong | load(last, x * LANES) ^ as_cells(
                load(pointer_to(endings[ending, 0, row]), item)
            )
            wrong = wrong | load(after, x * LANES) ^ as_cells(
                load(pointer_to(endings[ending, 1, row]), item)
            )
        matched |= ~any_bits(wrong)
    return matched
