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
from cellsteer.jit.lookups import CHOICES, at_most, choose, minus
from cellsteer.jit.pointers import bytes_at, pointer_like, start_of
from cellsteer.jit.words import LINE_BYTES, LOW_BITS, any_bits, fill_line, read_line, write_line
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
    rows = np.array(np.broadcast_arrays(*map(transition.row, range(rule.states))))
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
        entries = outcomes = fill_line(0)
        for read in range(len(small.distances)):
            states = read_line(grid.cells + at + small.distances[read]) & nibbles
            entries = entries + choose(start_of(small.terms) + CHOICES * read, states)
        for part in range(len(small.outcomes)):
            chosen = choose(start_of(small.outcomes) + CHOICES * part, entries & nibbles)
            outcomes = outcomes | chosen & at_most(entries, nibbles)
            entries = minus(entries, fill_line(LOW_BITS * CHOICES))
        write_line(grid.spare + at, outcomes)


def _find_in_large(large: Large, grid: Grid, room: int, y: int) -> None:
    layout, row = grid.layout, y * grid.layout.pitch
    entries, reads = pointer_like(room, large.nodes), len(large.distances)
    first, end = _active_columns(grid, row) if large.quiet else (0, layout.columns)
    for left in range(row + first, row + end, _COLUMNS_AT_ONCE):
        count, outcomes = min(_COLUMNS_AT_ONCE, row + end - left), bytes_at(grid.spare + left)
        for x in range(count):
            entries[x] = 0
        for read in range(reads - 1):
            states = bytes_at(grid.cells + left + large.distances[read])
            if large.nodes.size:
                for x in range(count):
                    entries[x] = large.nodes[np.uint32(entries[x] + states[x])]
            else:
                for x in range(count):
                    entries[x] = (entries[x] + states[x]) * large.states
        states = bytes_at(grid.cells + left + large.distances[reads - 1])
        for x in range(count):
            outcomes[x] = large.outcomes[np.uint32(entries[x] + states[x])]


@inline
def _active_columns(grid: Grid, row: int) -> tuple[int, int]:
    """Clear a row of the spare plane at both ends, as far as all that it sees is 0."""
    first, end = 0, grid.layout.columns
    while first < end and _is_empty(grid, row + first, min(LINE_BYTES, end - first)):
        write_line(grid.spare + row + first, fill_line(0))
        first += LINE_BYTES
    while first < end:
        last = (end - 1) // LINE_BYTES * LINE_BYTES
        if not _is_empty(grid, row + last, end - last):
            break
        write_line(grid.spare + row + last, fill_line(0))
        end = last
    return first, end


@inline
def _is_empty(grid: Grid, at: int, count: int) -> bool:
    layout, seen = grid.layout, fill_line(0)
    for y in range(-layout.halo_rows, layout.halo_rows + 1):
        centre = grid.cells + at + y * layout.pitch
        seen = (
            seen | read_line(centre - layout.halo_columns) | read_line(centre + layout.halo_columns)
        )
    # The two lines overlap, unless the halo is wide. Bytes past the last cell hold anything.
    return 2 * layout.halo_columns <= count and not any_bits(seen) << np.uint64(LINE_BYTES - count)


FINDERS: dict[type, Callable[..., None]] = {Small: _find_in_small, Large: _find_in_large}
