"""The fast path for rules with a circuit, when all cells update at once or each by chance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.streams import CERTAIN, NOISE, OUTCOME, TURN, stream, thresholds
from cellsteer.circuits.compiling import as_data, seconds_a_byte, stepper_for
from cellsteer.circuits.families import Family, digit_tables, has_circuit
from cellsteer.circuits.steppers import call_stepper
from cellsteer.engines.cpu.grids import Grid, Layout, swapped
from cellsteer.engines.logic import any_set, coins, heads, skipping
from cellsteer.jit.compiling import inline
from cellsteer.jit.pointers import pointer_to
from cellsteer.jit.threads import stopped
from cellsteer.jit.words import (
    LANES,
    LINE_BYTES,
    Line,
    fill_line,
    lane_numbers,
    load,
    read_line,
    select,
    transposed,
    write_line,
)
from cellsteer.rules import Rule

# Rough costs, which decide only how many threads a job gets and whether the caller waits apart.
_SECONDS_OF_COINS_A_BYTE = 5e-10
_USUAL_DIGITS = 16


class Parallel(NamedTuple):
    stepper: int
    data: NDArray[np.int64]


class Perturbed(NamedTuple):
    stepper: int
    data: NDArray[np.int64]
    flip: np.uint64  # The threshold of noise.
    turn: np.uint64  # The threshold for a cell to update.


class Probabilistic(NamedTuple):
    """Each binary digit of the probabilities is a deterministic rule, the units first."""

    stepper: int
    digits: NDArray[np.int64]


def supports(rule: Rule) -> bool:
    return has_circuit(rule) and not rule.order.in_turn


def extra_bytes(rule: Rule, layout: Layout) -> int:
    """For chances: a digit, the cells still tossing, and the rows' origins."""
    return 3 * layout.plane * rule.probabilistic


def prepare(
    rule: Rule, layout: Layout, size: int
) -> tuple[Parallel | Perturbed | Probabilistic, float]:
    family = Family.of(rule)
    stepping, tossing = size * seconds_a_byte(family), size * _SECONDS_OF_COINS_A_BYTE
    if rule.probabilistic:
        digits = as_data(family, digit_tables(rule))
        return Probabilistic(*digits), _USUAL_DIGITS * stepping + tossing
    stepper = stepper_for(rule, stepping)
    if not rule.random:
        return Parallel(*stepper), stepping
    flip, turn = thresholds([rule.noise, rule.update_probability])
    return Perturbed(*stepper, flip, turn), stepping + tossing


def advance_parallel(update: Parallel, grid: Grid, step: int) -> Grid:
    _step_into(grid.spare, update.stepper, update.data, grid)
    return swapped(grid)


def advance_perturbed(update: Perturbed, grid: Grid, step: int) -> Grid:
    layout = grid.layout
    _step_into(grid.spare, update.stepper, update.data, grid)
    for y in range(layout.rows if update.flip else 0):
        origins, row = _origins(grid, y, NOISE, step), grid.spare + y * layout.pitch
        for x in range(0, layout.columns, LINE_BYTES):
            flips = transposed(coins(origins, x >> 6, fill_line(update.flip)))
            write_line(row + x, read_line(row + x) ^ flips)
    for y in range(layout.rows if update.turn < CERTAIN else 0):
        origins = _origins(grid, y, TURN, step)
        for x in range(0, layout.columns, LINE_BYTES):
            at, turns = y * layout.pitch + x, coins(origins, x >> 6, fill_line(update.turn))
            after, before = read_line(grid.spare + at), read_line(grid.cells + at)
            write_line(grid.spare + at, select(transposed(turns), after, before))
    return swapped(grid)


def advance_probabilistic(update: Probabilistic, grid: Grid, step: int) -> Grid:
    """Do as `coins` does, a plane at a time, since every cell has a probability of its own."""
    layout, outcomes, digits = grid.layout, grid.spare, grid.extra
    tossing, origins = digits + layout.plane, digits + 2 * layout.plane
    _step_into(outcomes, update.stepper, update.digits[0], grid)
    for y in range(layout.rows):
        write_line(origins + y * LINE_BYTES, _origins(grid, y, OUTCOME, step))
    for place in range(len(update.digits) - 1):
        _step_into(digits, update.stepper, update.digits[place + 1], grid)
        unsettled = fill_line(0)
        for y in range(layout.rows):
            for x in range(0, layout.columns, LINE_BYTES):
                at = y * layout.pitch + x
                waiting = read_line(tossing + at) if place else ~fill_line(0)
                if any_set(waiting):
                    toss = heads(read_line(origins + y * LINE_BYTES), x >> 6, place)
                    settled = transposed(waiting & toss) & read_line(digits + at)
                    write_line(outcomes + at, read_line(outcomes + at) | settled)
                    write_line(tossing + at, waiting & ~toss)
                    unsettled = unsettled | waiting & ~toss
        if not any_set(unsettled) or stopped(grid.counters):
            break
    return swapped(grid)


@inline
def _step_into(target: int, stepper: int, data: NDArray[np.int64], grid: Grid) -> None:
    rows, columns, pitch = grid.layout.rows, grid.layout.columns, grid.layout.pitch
    call_stepper(stepper, pointer_to(data), grid.cells, target, rows, columns, pitch)


@inline
def _origins(grid: Grid, y: int, purpose: np.uint64, step: int) -> Line:
    """Return the origin of a row's draws in each band. Those of a folded ring share one row."""
    layout = grid.layout
    ahead = lane_numbers() * (layout.columns >> 6 if layout.columns < layout.width else 0)
    return skipping(stream(load(grid.keys, LANES * y), purpose, step), ahead)
