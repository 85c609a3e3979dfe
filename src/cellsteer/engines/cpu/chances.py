"""How an outcome becomes a state, when cells update together. `docs/randomness.md` defines it."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from cellsteer.base.streams import (
    CERTAIN,
    INCREMENT,
    NOISE,
    OUTCOME,
    REFINEMENT,
    TURN,
    Thresholds,
    draw,
    stream,
    thresholds,
)
from cellsteer.circuits.families import chances_alive, is_tossed
from cellsteer.jit.compiling import inline
from cellsteer.jit.pointers import opaque
from cellsteer.jit.words import Line, lane_numbers
from cellsteer.rules import Rule

FINE_BITS = 24  # Of a cell's random number, after the byte that nearly always decides.


class Chances(NamedTuple):
    at_least: Thresholds
    """(outcomes, states - 1): of state 1 or above, 2 or above, and so on. Empty without chances.

    If `tossed`, it is (outcomes, 2): of a live cell, by the cell's state now.
    """
    tossed: bool
    flip: np.uint64  # The threshold of noise, in a two-state rule without chances.
    turn: np.uint64  # The threshold for a cell to update.

    @classmethod
    @lru_cache(maxsize=16)
    def of(cls, rule: Rule) -> "Chances":
        never, turn = np.uint64(0), np.uint64(thresholds(rule.update_probability))
        if is_tossed(rule) and rule.transition.chances is not None:
            alive = chances_alive(rule, rule.transition.chances[:, 1:], np.arange(2))
            return cls(thresholds(alive), True, never, CERTAIN)
        if rule.states == 2 and not rule.probabilistic:
            return cls(np.empty((0, 1), np.uint64), False, np.uint64(thresholds(rule.noise)), turn)
        return cls(at_least(rule), False, never, turn)


class Origins(NamedTuple):
    """Of a row's draws in one step."""

    outcome: np.uint64
    refinement: np.uint64
    noise: np.uint64
    turn: np.uint64


def at_least(rule: Rule) -> Thresholds:
    """Return `Chances.at_least`, with the noise taken in."""
    chances, states = rule.transition.chances, rule.states
    if chances is None:
        chances = np.eye(states if rule.noise else 0, states)
    noisy = chances * (1 - rule.noise) + (1 - chances) * (rule.noise / (states - 1))
    return thresholds(noisy[:, :0:-1].cumsum(axis=1)[:, ::-1].clip(max=1)).copy(order="C")


@inline
def origins_of(key: np.uint64, step: int) -> Origins:
    outcome, refinement = stream(key, OUTCOME, step), stream(key, REFINEMENT, step)
    return Origins(outcome, refinement, stream(key, NOISE, step), stream(key, TURN, step))


@inline
def eight_draws(origin: np.uint64, first: int) -> Line:
    """Return the draws from `first` on: to skip a draw is to move the origin by the increment."""
    return draw(lane_numbers() * INCREMENT + origin, first)


@inline
def number_at(origins: Origins, x: int) -> np.uint64:
    """Return a cell's 32 random bits. One draw has the first byte of eight cells."""
    first = draw(origins.outcome, x >> 3) >> np.uint64(8 * (x & 7)) & np.uint64(0xFF)
    rest = draw(origins.refinement, x) >> np.uint64(64 - FINE_BITS)
    return np.uint64(first << np.uint64(FINE_BITS) | rest)


@inline
def state_for(at_least: Thresholds, outcome: Any, number: np.uint64) -> np.uint64:
    state, above = np.uint64(number < at_least[outcome, 0]), 1
    while above < at_least.shape[1]:
        state += np.uint64(number < at_least[outcome, np.uint64(above)])
        above = opaque(above + 1)
    return state
