"""The general stepper: any rule, one cell at a time. The fast paths must give its bits."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Integers
from cellsteer.base.streams import CERTAIN
from cellsteer.engines.cpu.chances import Chances, number_at, origins_of, state_for
from cellsteer.engines.cpu.grids import Grid, Layout, swapped
from cellsteer.engines.logic import coin
from cellsteer.jit.compiling import inline_by_class
from cellsteer.jit.pointers import read_byte, write_byte
from cellsteer.jit.threads import stopped
from cellsteer.jit.words import LANES
from cellsteer.rules import Rule
from cellsteer.rules.transitions import Lookup, Tree

SECONDS_A_NEIGHBOUR = 1e-9


class Listed(NamedTuple):
    """A `Lookup`, with its neighbours as distances in memory."""

    distances: Integers
    weights: Integers
    values: Integers
    starts: Integers
    outcomes: NDArray[np.uint32]


class Branching(NamedTuple):
    """A `Tree`, with the cells that it reads as distances in memory."""

    distances: Integers
    nodes: NDArray[np.uint32]


class General(NamedTuple):
    transition: Listed | Branching
    chances: Chances


def distances_of(rule: Rule, layout: Layout) -> Integers:
    """Return the bytes from a cell to each neighbour, and last to itself."""
    return np.append(rule.neighbourhood.offsets @ (layout.pitch, 1)[-rule.dimensions :], 0)


def transition_of(rule: Rule, layout: Layout) -> Listed | Branching:
    transition, distances = rule.transition, distances_of(rule, layout)
    if isinstance(transition, Tree):
        return Branching(distances[transition.reads], transition.nodes.astype(np.uint32))
    assert isinstance(transition, Lookup)
    weights, outcomes = (
        transition.weights(len(distances) - 1),
        transition.outcomes.astype(np.uint32),
    )
    return Listed(distances[:-1], weights.copy(), transition.values, transition.starts, outcomes)


def prepare(rule: Rule, layout: Layout, size: int) -> tuple[General, float]:
    seconds = size * len(rule.neighbourhood) * SECONDS_A_NEIGHBOUR
    return General(transition_of(rule, layout), Chances.of(rule)), seconds


def advance_general(update: General, grid: Grid, step: int) -> Grid:
    layout, chances = grid.layout, update.chances
    for y in range(layout.rows):
        origins = origins_of(grid.keys[LANES * y], step)
        for x in range(layout.columns):
            if stopped(grid.counters):
                return grid
            at = y * layout.pitch + x
            state, before = (
                outcome_at(update.transition, grid.cells + at),
                read_byte(grid.cells + at),
            )
            if chances.tossed:
                state = coin(origins.outcome, x, chances.at_least[state, before])
            elif chances.at_least.size:
                state = state_for(chances.at_least, state, number_at(origins, x))
            elif chances.flip:
                state ^= coin(origins.noise, x, chances.flip)
            waits = chances.turn < CERTAIN and not coin(origins.turn, x, chances.turn)
            write_byte(grid.spare + at, before if waits else state)
    return swapped(grid)


def look_up(listed: Listed, cell: int) -> Any:
    state = read_byte(cell)
    entry, values = listed.starts[state], listed.values[state]
    for neighbour in range(len(listed.distances)):
        entry += listed.weights[neighbour] * values[read_byte(cell + listed.distances[neighbour])]
    return np.uint64(listed.outcomes[np.uint64(entry)])


def descend(tree: Branching, cell: int) -> Any:
    node = np.uint64(0)
    for distance in tree.distances:
        node = np.uint64(tree.nodes[node, read_byte(cell + distance)])
    return node


outcome_at = inline_by_class({Listed: look_up, Branching: descend})
