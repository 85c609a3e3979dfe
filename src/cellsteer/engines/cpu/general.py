"""The general stepper: any rule, on a byte a cell. The fast paths must give its bits."""

from typing import Any, NamedTuple

import numpy as np

from cellsteer.base.checks import Integers
from cellsteer.base.streams import CERTAIN, OUTCOME, TURN, Thresholds, stream, thresholds
from cellsteer.engines.cpu.grids import Grid, Layout, swapped
from cellsteer.engines.logic import coin
from cellsteer.jit.compiling import inline
from cellsteer.jit.pointers import read_byte, write_byte
from cellsteer.jit.threads import stopped
from cellsteer.jit.words import LANES
from cellsteer.rules import Rule

SECONDS_A_NEIGHBOUR = 1e-9


class Lookup(NamedTuple):
    """A transition, with its neighbours as distances in memory."""

    distances: Integers
    weights: Integers
    values: Integers
    outputs: Thresholds  # (states, entries): next states, or the thresholds of a live cell.

    @classmethod
    def of(cls, rule: Rule, layout: Layout) -> "Lookup":
        distances = rule.neighbourhood.offsets @ (layout.pitch, 1)[-rule.dimensions :]
        outputs = rule.transition.outputs
        if rule.probabilistic:
            outputs = thresholds(rule.order.chance_alive(outputs, np.arange(2)[:, None]))
        terms = rule.transition.terms(rule.states, len(distances))
        return cls(distances, *terms, outputs.astype(np.uint64))


class General(NamedTuple):
    lookup: Lookup
    probabilistic: bool
    turn: np.uint64  # The threshold for a cell to update. Chances take that in already.


def prepare(rule: Rule, layout: Layout, size: int) -> tuple[General, float]:
    turn = CERTAIN if rule.probabilistic else np.uint64(thresholds(rule.update_probability))
    seconds = size * len(rule.neighbourhood) * SECONDS_A_NEIGHBOUR
    return General(Lookup.of(rule, layout), rule.probabilistic, turn), seconds


def advance_general(update: General, grid: Grid, step: int) -> Grid:
    layout = grid.layout
    for y in range(layout.rows):
        if stopped(grid.counters):
            break
        origin = stream(grid.keys[LANES * y], OUTCOME if update.probabilistic else TURN, step)
        for x in range(layout.columns):
            at = y * layout.pitch + x
            state = look_up(update.lookup, grid.cells + at)
            if update.probabilistic:
                state = coin(origin, x, state)
            elif update.turn < CERTAIN and not coin(origin, x, update.turn):
                state = read_byte(grid.cells + at)
            write_byte(grid.spare + at, state)
    return swapped(grid)


@inline
def look_up(lookup: Lookup, cell: int) -> Any:
    entry = 0
    for neighbour in range(len(lookup.distances)):
        state = read_byte(cell + lookup.distances[neighbour])
        entry += lookup.weights[neighbour] * lookup.values[state]
    return lookup.outputs[read_byte(cell), entry]
