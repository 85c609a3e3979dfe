"""Values and best moves on a map without slip, from breadth-first distances."""

import math

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats
from cellsteer.base.patches import GROUND, PIT, ROCK, Prices
from cellsteer.jit.compiling import inline, kernel

_FAR = np.int32(2**31 - 1)
_TIE = 1e-9  # In moves.


def solve(kinds: Cells, prices: Prices) -> tuple[Floats, NDArray[np.bool_], NDArray[np.bool_]]:
    """Return the values, best moves and stranded patches inside the rim of `kinds`."""
    shape = (len(kinds) - 2, kinds.shape[1] - 2)
    values, policy, stranded = np.empty(shape), np.zeros((*shape, 4), bool), np.zeros(shape, bool)
    scratch = np.empty((3, kinds.size), np.int32)
    _solve(kinds.ravel(), prices, scratch, values, policy, stranded)
    return values, policy, stranded


@kernel
def _solve(
    kinds: Cells,
    prices: Prices,
    scratch: NDArray[np.int32],
    values: Floats,
    policy: NDArray[np.bool_],
    stranded: NDArray[np.bool_],
) -> None:
    height, width = values.shape
    offsets = (-width - 2, 1, width + 2, -1)
    to_rock, to_pit, queue = scratch[0], scratch[1], scratch[2]
    _spread(kinds, ROCK, offsets, to_rock, queue)
    _spread(kinds, PIT, offsets, to_pit, queue)
    rock_lag, pit_lag = _lag(prices, prices.rock), _lag(prices, prices.pit)
    for y in range(height):
        for x in range(width):
            here = (y + 1) * (width + 2) + x + 1
            if kinds[here] != GROUND:
                values[y, x] = (np.nan, np.nan, prices.rock, prices.pit)[kinds[here]]
                continue
            stranded[y, x] = to_rock[here] == _FAR and to_pit[here] == _FAR
            by_rock = to_rock[here] + rock_lag if to_rock[here] < _FAR else np.inf
            by_pit = to_pit[here] + pit_lag if to_pit[here] < _FAR else np.inf
            if min(by_rock, by_pit) == np.inf:
                values[y, x] = _linger(kinds, here, offsets, prices, policy[y, x])
                continue
            if by_rock <= by_pit:
                values[y, x] = _worth(prices, prices.rock, to_rock[here])
            else:
                values[y, x] = _worth(prices, prices.pit, to_pit[here])
            for way in range(4):
                there = here + offsets[way]
                rockward = (by_rock <= by_pit + _TIE) & (to_rock[there] < to_rock[here])
                pitward = (by_pit <= by_rock + _TIE) & (to_pit[there] < to_pit[here])
                policy[y, x, way] = rockward | pitward | (prices.discount == 0)


@inline
def _spread(
    kinds: Cells,
    goal: int,
    offsets: tuple[int, ...],
    moves: NDArray[np.int32],
    queue: NDArray[np.int32],
) -> None:
    """Count the moves over ground to the nearest patch of kind `goal`."""
    head = tail = 0
    for here in range(len(kinds)):
        moves[here] = _FAR
        if kinds[here] == goal:
            moves[here], queue[tail] = 0, here
            tail += 1
    while head < tail:
        here = queue[head]
        head += 1
        for offset in offsets:
            there = here + offset
            if kinds[there] == GROUND and moves[there] == _FAR:
                moves[there], queue[tail] = moves[here] + 1, there
                tail += 1


@inline
def _lag(prices: Prices, terminal: float) -> float:
    """Count the moves by which a terminal trails the best: infinite if never arriving is as good.

    Far away, discounted values round to one number, but moves still tell routes apart.
    """
    best = max(prices.rock, prices.pit)
    if prices.discount == 1:
        return (terminal - best) / prices.reward
    if terminal <= prices.forever:
        return math.inf
    gain, best_gain = terminal - prices.forever, best - prices.forever
    if gain < best_gain / 2:
        return (math.log(gain) - math.log(best_gain)) / math.log(prices.discount)
    # For a discount near 1 both gains are huge, and their logarithms would round alike.
    return math.log1p((terminal - best) / best_gain) / math.log(prices.discount)


@inline
def _worth(prices: Prices, terminal: float, moves: int) -> float:
    if prices.discount == 1:
        return terminal + moves * prices.reward
    # One less than the discount's power, since that keeps its digits for a discount near 1.
    shrinkage = math.expm1(moves * math.log(prices.discount))
    return terminal + (terminal - prices.forever) * shrinkage


@inline
def _linger(
    kinds: Cells, here: int, offsets: tuple[int, ...], prices: Prices, best: NDArray[np.bool_]
) -> float:
    """Value a patch that does best never to arrive, unless hemmed in, and mark its best moves."""
    worths, top = (prices.forever, prices.forever, prices.rock, prices.pit), -np.inf
    for offset in offsets:
        top = max(top, worths[kinds[here + offset]])
    for way in range(4):
        best[way] = worths[kinds[here + offsets[way]]] == top or prices.discount == 0
    return prices.forever if top == prices.forever else prices.reward + prices.discount * top
