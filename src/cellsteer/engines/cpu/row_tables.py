"""A row's outcomes from a table: in vector registers if it is small, else a neighbour at a time."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Integers
from cellsteer.engines.cpu.general import distances_of
from cellsteer.engines.cpu.grids import Grid, Layout
from cellsteer.jit.compiling import inline
from cellsteer.jit.lookups import CHOICES, CODES, choose, choose_among, with_digits
from cellsteer.jit.pointers import Pointer, bytes_at, pointer_like, start_of
from cellsteer.jit.words import (
    LINE_BYTES,
    LOW_BITS,
    any_bits,
    fill_line,
    highest_bit,
    lowest_bit,
    read_line,
    write_line,
)
from cellsteer.rules import Rule, forms
from cellsteer.rules.transitions import Lookup, Tree

_MOST_LISTED = 2**20
_COLUMNS_AT_ONCE = 1024  # So that their entries stay in the first cache.


class Small(NamedTuple):
    """The sum of a term for each cell that is read is a byte, which chooses the outcome."""

    distances: Integers
    terms: Cells  # (cells, CHOICES), by the state.
    outcomes: Cells  # (any, CHOICES)
    cost: float


class Large(NamedTuple):
    """Each cell that is read is a digit of a code, or if there are `nodes` picks the next node."""

    distances: Integers
    states: np.uint32
    nodes: NDArray[np.uint32]  # Flat. Each but the last holds where the next node's row starts.
    outcomes: Cells  # By code.
    quiet: bool  # Whether a cell stays 0 among neighbours that are 0.
    cost: float


Source: TypeAlias = Small | Large


def supports(rule: Rule) -> bool:
    return is_small(rule) or _is_listable(rule) or isinstance(rule.transition, Tree)


def extra_bytes(rule: Rule, layout: Layout) -> int:
    return 4 * _COLUMNS_AT_ONCE


def source_of(rule: Rule, layout: Layout) -> Source:
    source = _source_by_read(rule)
    return source._replace(distances=distances_of(rule, layout)[source.distances])


@lru_cache(maxsize=16)
def _source_by_read(rule: Rule) -> Source:
    """Return a source whose distances are still indices among the neighbours and the cell."""
    transition, reads = rule.transition, np.arange(len(rule.neighbourhood) + 1)
    if is_small(rule):
        return Small(reads, *_small_tables(rule), len(reads) / 8)
    zeros, states = np.zeros((len(reads), 1), np.uint8), np.uint32(rule.states)
    quiet = not rule.probabilistic and not transition.outcomes_for(zeros[0], zeros[1:])[0]
    if _is_listable(rule):
        blocks = forms.arrangements(rule.states, len(reads))
        outcomes = transition.outcomes_for(blocks[-1], blocks[:-1]).astype(np.uint8)
        return Large(reads, states, np.empty(0, np.uint32), outcomes, quiet, 2.0)
    assert isinstance(transition, Tree)
    nodes = (transition.nodes * rule.states).astype(np.uint32).ravel()
    outcomes = transition.nodes.astype(np.uint8).ravel()
    return Large(reads[transition.reads], states, nodes, outcomes, quiet, 8.0)


def _is_listable(rule: Rule) -> bool:
    return bool(
        len(rule.neighbourhood) < 20
        and rule.states ** (len(rule.neighbourhood) + 1) <= _MOST_LISTED
    )


def is_small(rule: Rule) -> bool:
    transition = rule.transition
    if (
        not isinstance(transition, Lookup)
        or rule.states > CHOICES
        or transition.shared_values is None
    ):
        return False
    return rule.states * max(len(transition.row(state)) for state in range(rule.states)) <= 256


def _small_tables(rule: Rule) -> tuple[Cells, Cells]:
    transition = rule.transition
    assert isinstance(transition, Lookup)
    assert transition.shared_values is not None
    rows = transition.rows()
    terms = np.zeros((len(rule.neighbourhood) + 1, CHOICES), np.uint8)
    terms[:-1, : rule.states] = np.outer(
        transition.weights(len(terms) - 1), transition.shared_values
    )
    terms[-1, : rule.states] = np.arange(rule.states) * rows.shape[1]
    return terms, np.pad(rows.ravel(), (0, -rows.size % CHOICES)).reshape(-1, CHOICES)


def _find_in_small(small: Small, grid: Grid, room: int, y: int) -> None:
    """Bytes past the row's end hold anything. Masks keep their sums from reaching real cells."""
    row, nibbles = y * grid.layout.pitch, fill_line(LOW_BITS * (CHOICES - 1))
    for at in range(row, row + grid.layout.columns, LINE_BYTES):
        entries = fill_line(0)
        for read in range(len(small.distances)):
            states = read_line(grid.cells + at + small.distances[read]) & nibbles
            entries = entries + choose(start_of(small.terms) + CHOICES * read, states)
        outcomes = choose_among(start_of(small.outcomes), len(small.outcomes), entries)
        write_line(grid.spare + at, outcomes)


def _find_in_large(large: Large, grid: Grid, room: int, y: int) -> None:
    layout, row = grid.layout, y * grid.layout.pitch
    entries = pointer_like(room, large.nodes)
    first, end = _active_columns(grid, row) if large.quiet else (0, layout.columns)
    for left in range(row + first, row + end, _COLUMNS_AT_ONCE):
        count, outcomes = min(_COLUMNS_AT_ONCE, row + end - left), bytes_at(grid.spare + left)
        if large.nodes.size:
            _walk_tree(large, grid.cells + left, entries, count)
        else:
            _write_codes(large, grid.cells + left, room, count)
        for x in range(count):
            outcomes[x] = large.outcomes[entries[x]]


@inline
def _write_codes(large: Large, cells: int, entries: int, count: int) -> None:
    for x in range(0, count, 2 * CODES):
        low = high = fill_line(0)
        for distance in large.distances:
            low = with_digits(low, large.states, cells + x + distance)
            high = with_digits(high, large.states, cells + x + distance + CODES)
        write_line(entries + 4 * x, low)
        write_line(entries + 4 * x + LINE_BYTES, high)


@inline
def _walk_tree(large: Large, cells: int, entries: Pointer, count: int) -> None:
    states = bytes_at(cells + large.distances[0])
    for x in range(count):
        entries[x] = states[x]
    for read in range(1, len(large.distances)):
        states = bytes_at(cells + large.distances[read])
        for x in range(count):
            entries[x] = large.nodes[entries[x]] + states[x]


@inline
def _active_columns(grid: Grid, row: int) -> tuple[int, int]:
    """Clear a row of the spare plane, and return the stretch of it that sees more than zeros."""
    columns, halo = grid.layout.columns, grid.layout.halo_columns
    for x in range(0, columns, LINE_BYTES):
        write_line(grid.spare + row + x, fill_line(0))
    for left in range(-halo, columns + halo, LINE_BYTES):
        flags = _occupied(grid, row, left)
        if flags:
            first, right = left + lowest_bit(flags), columns + halo - 1
            right -= (right - left) % LINE_BYTES
            while not _occupied(grid, row, right):
                right -= LINE_BYTES
            last = right + highest_bit(_occupied(grid, row, right))
            return max(first - halo, 0), min(last + 1 + halo, columns)
    return 0, 0


@inline
def _occupied(grid: Grid, row: int, left: int) -> np.uint64:
    """Return a bit for each of a line's columns, set if a row in reach has more than 0 there."""
    layout, seen = grid.layout, fill_line(0)
    for y in range(-layout.halo_rows, layout.halo_rows + 1):
        seen = seen | read_line(grid.cells + row + left + y * layout.pitch)
    past_halo = max(left + LINE_BYTES - layout.columns - layout.halo_columns, 0)
    return np.uint64(any_bits(seen) & ~np.uint64(0) >> np.uint64(past_halo))


FINDERS: dict[type, Callable[..., None]] = {Small: _find_in_small, Large: _find_in_large}
