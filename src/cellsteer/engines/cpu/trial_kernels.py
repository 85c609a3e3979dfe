"""Try many tables on many starts, and see which end as they should.

A line is one cell of 64 starts, so arrays of starts are (cells, count).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.base.streams import Keys, draw
from cellsteer.engines.cpu import trial_chances, trial_steppers
from cellsteer.engines.cpu.trial_chances import InTurn, Together, step_by_chance
from cellsteer.engines.cpu.trial_steppers import MARGIN, Coding, Stepper, step, step_twice
from cellsteer.engines.logic import any_set, below
from cellsteer.engines.trials import Tables, Trials, noisy_steps
from cellsteer.jit.compiling import inline, inline_by_class, kernel
from cellsteer.jit.lookups import write_low_bytes
from cellsteer.jit.pointers import Pointer, aligned, copy, pointer_to, shifted
from cellsteer.jit.threads import Counters, stopped
from cellsteer.jit.words import LANES, LINE_BYTES, Line, any_bits, fill_line, load, store

BATCH = LINE_BYTES  # Starts that run together.

_STEPS_BETWEEN_LOOKS = 8  # For starts that have settled.


class Quiet(NamedTuple):
    """Parallel update without noise."""

    pairs: int  # Of steps.


class Batch(NamedTuple):
    """One rule at work on one batch."""

    coding: Coding
    table: Pointer
    cells: Pointer
    spare: Pointer
    key: np.uint64
    counters: Pointer


def scatter(origins: Keys, ones: NDArray[np.int64], size: int) -> Cells:
    """Return starts with exactly `ones` live cells, placed by the streams at `origins`."""
    starts = np.empty((size, len(ones)), np.uint8)
    _scatter(origins, ones, starts)
    return starts


def solve(
    trials: Trials, tables: Tables, starts: Cells, endings: Cells, streams: Keys, counters: Counters
) -> NDArray[np.uint64]:
    """Return a bit for each rule and start, set if its last two states match an ending.

    Each group of rules meets starts of its own. They come group by group, in whole batches, and
    the result is (groups, rules, batches). A batch draws from the stream of its first start.
    """
    space, size, (groups, rules) = tables.space, len(starts), tables.shape
    stepper, coding, entries = trial_steppers.prepare(space, trials.shape, tables.entries)
    update = trial_chances.prepare(space, noisy_steps(trials.steps), size) or Quiet(
        trials.steps // 2
    )
    solved = np.empty((groups, rules, starts.shape[1] // groups // BATCH), np.uint64)
    scratch = np.empty(LANES * (2 * size + 3 * MARGIN + 1), np.uint64)
    work = np.ascontiguousarray(entries), starts, endings, streams.ravel(), trials.steps
    _solve(stepper, coding, update, *work, solved, scratch, counters)
    return solved


@kernel
def _scatter(origins: Keys, ones: NDArray[np.int64], starts: Cells) -> None:
    """Selection sampling: a cell lives with probability (ones left) / (cells left)."""
    size, count = starts.shape
    for first in range(0, count, LANES):
        origin, owed = load(pointer_to(origins), first), -load(pointer_to(ones), first)
        for x in range(size):
            alive = below(draw(origin, x + 1), size - x) + owed >> 63
            write_low_bytes(starts.ctypes.data + x * count + first, alive)
            owed = owed + alive


@kernel
def _solve(
    stepper: Stepper,
    coding: Coding,
    update: Quiet | Together | InTurn,
    tables: Cells,
    starts: Cells,
    endings: Cells,
    streams: Keys,
    steps: int,
    solved: NDArray[np.uint64],
    scratch: NDArray[np.uint64],
    counters: Counters,
) -> None:
    (groups, rules, batches), size = solved.shape, len(starts)
    cells = shifted(aligned(scratch), MARGIN * LANES)
    spare, watched = shifted(cells, (size + MARGIN) * LANES), pointer_to(counters)
    for group in range(groups):
        for number in range(batches):
            item = (group * batches + number) * LANES
            key = streams[(group * batches + number) * BATCH]
            for rule in range(rules):
                for x in range(size):
                    store(cells, x * LANES, _coded(coding, starts[x], item))
                table = pointer_to(tables[group, rule])
                batch = Batch(coding, table, cells, spare, key, watched)
                last, after = _run(update, stepper, batch, steps)
                if stopped(watched):
                    return
                step(stepper, table, last, after)
                solved[group, rule, number] = _matches(coding, last, after, size, endings, item)


def _run_quietly(
    quiet: Quiet, stepper: Stepper, batch: Batch, steps: int
) -> tuple[Pointer, Pointer]:
    table, cells, spare = batch.table, batch.cells, batch.spare
    if steps % 2:
        step(stepper, table, cells, spare)
        cells, spare = spare, cells
    for pair in range(1, quiet.pairs + 1):
        if stopped(batch.counters):
            break
        if pair % (_STEPS_BETWEEN_LOOKS // 2):
            step_twice(stepper, table, cells, spare)
        elif not any_set(step_twice(stepper, table, cells, spare)):
            break  # No later pair of steps would change anything either.
    return cells, spare


def _run_by_chance(
    chances: Together | InTurn, stepper: Stepper, batch: Batch, steps: int
) -> tuple[Pointer, Pointer]:
    coding, table, cells, spare, key, counters = batch
    for time in range(steps):
        if stopped(counters):
            break
        if time >= chances.noise.steps and time % _STEPS_BETWEEN_LOOKS == 0:
            copy(spare, cells, stepper.size * LANES)
            if not any_set(step(stepper, table, cells, spare)):
                break  # No cell would change at its turn.
        cells, spare = step_by_chance(chances, stepper, coding, table, cells, spare, key, time)
    return cells, spare


_run = inline_by_class({Quiet: _run_quietly, Together: _run_by_chance, InTurn: _run_by_chance})
"""Run a batch to the step limit. Return the cells, and then the spare room."""


@inline
def _coded(coding: Coding, states: Cells, item: int) -> Line:
    return load(pointer_to(states), item) << coding.shift | coding.dead


@inline
def _matches(
    coding: Coding, last: Pointer, after: Pointer, size: int, endings: Cells, item: int
) -> np.uint64:
    matched = np.uint64(0)
    for ending in range(len(endings)):
        wrong = fill_line(0)
        for x in range(size):
            row = min(x, endings.shape[2] - 1)
            wrong = wrong | load(last, x * LANES) ^ _coded(coding, endings[ending, 0, row], item)
            wrong = wrong | load(after, x * LANES) ^ _coded(coding, endings[ending, 1, row], item)
        matched |= ~any_bits(wrong)
    return matched
