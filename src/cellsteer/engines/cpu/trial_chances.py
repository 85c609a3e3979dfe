"""Noise and random update orders, for a batch of starts. `docs/randomness.md` defines the draws."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.streams import (
    CERTAIN,
    FRACTION_BITS,
    NOISE,
    SITE,
    TURN,
    draw,
    stream,
    thresholds,
)
from cellsteer.engines.cpu.trial_steppers import AnyNeighbours, Coding, Stepper, next_state, step
from cellsteer.engines.logic import below, coins, skipping
from cellsteer.jit.compiling import inline, inline_by_class
from cellsteer.jit.lookups import equal
from cellsteer.jit.pointers import Pointer, address_of, read_byte, write_byte
from cellsteer.jit.words import (
    LANES,
    LINE_BYTES,
    LOW_BITS,
    fill_line,
    lane_numbers,
    load,
    select,
    store,
)
from cellsteer.rules.spaces import RuleSpace


class Noise(NamedTuple):
    steps: int  # Those that it acts in.
    scale: float  # Turns the logarithm of a uniform draw into the gap to the next error.
    states: int


class Together(NamedTuple):
    """Parallel update with noise, or mixed update."""

    noise: Noise
    turn: np.uint64  # The threshold for a cell to update.


class InTurn(NamedTuple):
    noise: Noise
    shuffled: bool
    sites: NDArray[np.int64]  # Room for the order.


def prepare(space: RuleSpace, noisy_steps: int, size: int) -> Together | InTurn | None:
    rate = int(thresholds(space.noise)) / int(CERTAIN)
    scale = 1 / math.log1p(-rate) if 0 < rate < 1 else 0.0
    noise = Noise(noisy_steps * (rate > 0), scale, space.states)
    if space.order.in_turn:
        return InTurn(noise, space.order.update == "shuffled", np.empty(size, np.int64))
    return Together(noise, np.uint64(thresholds(space.order.probability))) if space.random else None


def _step_together(
    chances: Together,
    stepper: Stepper,
    coding: Coding,
    table: Pointer,
    cells: Pointer,
    spare: Pointer,
    key: np.uint64,
    time: int,
) -> tuple[Pointer, Pointer]:
    step(stepper, table, cells, spare)
    if time < chances.noise.steps:
        origin, errors = stream(key, NOISE, time), 0
        at = _gap(chances.noise, origin, 0)
        while at < stepper.size * LINE_BYTES:
            _corrupt(chances.noise, coding, address_of(spare) + at, origin, errors)
            errors += 1
            at += 1 + _gap(chances.noise, origin, errors)
    if chances.turn < CERTAIN:
        origins = skipping(fill_line(stream(key, TURN, time)), lane_numbers())
        for first in range(0, stepper.size, 8):
            turns = coins(origins, first, fill_line(chances.turn))  # A bit of each byte a cell.
            for item in range(first * LANES, min(first + 8, stepper.size) * LANES, LANES):
                waits = equal(turns & LOW_BITS, fill_line(0))
                store(spare, item, select(waits, load(cells, item), load(spare, item)))
                turns = turns >> 1
    return spare, cells


def _step_in_turn(
    chances: InTurn,
    stepper: AnyNeighbours,
    coding: Coding,
    table: Pointer,
    cells: Pointer,
    spare: Pointer,
    key: np.uint64,
    time: int,
) -> tuple[Pointer, Pointer]:
    size, sites, picks = stepper.size, chances.sites, stream(key, SITE, time)
    for turn in range(size):
        if chances.shuffled:  # Fisher and Yates's shuffle, from the inside out.
            other = below(draw(picks, turn), turn + 1)
            sites[turn] = sites[other]
            sites[other] = turn
        else:
            sites[turn] = below(draw(picks, turn), size)
    origin, errors = stream(key, NOISE, time), 0
    at = _gap(chances.noise, origin, 0) if time < chances.noise.steps else size * LINE_BYTES
    for turn in range(size):
        site = sites[turn]
        store(cells, site * LANES, next_state(stepper, table, cells, site))
        while at < (turn + 1) * LINE_BYTES:
            address = address_of(cells) + (site - turn) * LINE_BYTES + at
            _corrupt(chances.noise, coding, address, origin, errors)
            errors += 1
            at += 1 + _gap(chances.noise, origin, errors)
    return cells, spare


step_by_chance = inline_by_class({Together: _step_together, InTurn: _step_in_turn})
"""Take step number `time`. Return the cells, and then the spare room."""


@inline
def _gap(noise: Noise, origin: np.uint64, errors: int) -> int:
    """Errors are rare, so it is cheaper to draw the updates between them than a coin for each."""
    bits = np.int64(draw(origin, 2 * errors) >> np.uint64(64 - FRACTION_BITS))
    return int(math.log((bits + 1) * 2.0**-FRACTION_BITS) * noise.scale)


@inline
def _corrupt(noise: Noise, coding: Coding, address: int, origin: np.uint64, errors: int) -> None:
    if noise.states == 2:
        write_byte(address, read_byte(address) ^ np.uint64(1) << coding.shift)
    else:  # Such cells are held as their states.
        other = below(draw(origin, 2 * errors + 1), noise.states - 1)
        write_byte(address, other + np.uint64(other >= read_byte(address)))
