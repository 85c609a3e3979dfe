"""Rank every possible write by what it is expected to change in the next step."""

import math

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats, Integers, Mask
from cellsteer.base.streams import Keys, draw
from cellsteer.control.world import World
from cellsteer.rules import Rule
from cellsteer.rules.forms import arrangements

_LARGEST_TABLE = 2**17
_CERTAIN = 255  # Chances are whole numbers up to this, so that they sort fast and tie exactly.
_MOST_VALUES = 4  # Written states that are ranked at once. Of more, some are drawn.
_RANDOM_EVERY = 4  # So often a write comes from anywhere in the ranking, which is short-sighted.


class Ranking:
    """Only proposes writes, so it may be rough: it takes all cells to update at once."""

    def __init__(self, world: World, sites: Integers, region: Mask) -> None:
        """Rank writes at `sites`, by their effect in the flat `region`."""
        from cellsteer.control.greedy.kernels import Tables

        rule = world.rule
        offsets, chances, outcomes = _table(rule, world.counted)
        if rule.update != "parallel" or min(world.shape) <= 2 * rule.radius:
            outcomes = np.arange(len(outcomes))  # The table cannot tell that a write is in vain.
        self._written, self._counted = np.array(world.written), world.counted
        self._tables = Tables(
            sites.astype(np.uint32),
            _shifted(world, offsets),
            _shifted(world, -offsets),
            rule.states ** np.arange(len(offsets))[::-1],
            np.rint(chances * _CERTAIN).astype(np.uint8),
            outcomes.astype(np.uint32),
            region,
        )

    def best(
        self, cells: Cells, way: int, count: int, key: Keys
    ) -> tuple[Integers, Integers, Floats]:
        """Return the sites, values and expected changes of up to `count` writes, the best first.

        Ties go in reading order, which keeps the agents together at a front.
        """
        from cellsteer.control.greedy.kernels import screen

        values = self._written
        if len(values) > _MOST_VALUES:
            lots = draw(key, values) * (values != self._counted)
            values = values[np.argsort(lots, kind="stable")[:_MOST_VALUES]]
        room = len(self._tables.sites) * len(values)
        writes, changes = np.empty(room, np.int64), np.empty(room, np.int16)
        codes, padded = np.empty(len(cells), np.int32), np.append(cells, np.uint8(0))
        found = screen(self._tables, padded, values, codes, writes, changes)
        order = np.argsort(changes[:found] * np.int16(-way), kind="stable")
        if found > count:
            places = np.arange(1, count // _RANDOM_EVERY + 1) * (_RANDOM_EVERY - 1)
            others = order[draw(key, places) % np.uint64(found)]
            order = np.insert(order[: count - len(places)], places, others)
        sites, index = np.divmod(writes[order], len(values))
        return sites, values[index], changes[order] / _CERTAIN


def _table(rule: Rule, counted: int) -> tuple[Integers, Floats, Integers]:
    """Return the offsets that a cell reads, and by their code its chance to count and its outcome.

    In a rule that is too large for a table, a cell is taken to stay as it is.
    """
    itself, certain = np.zeros((1, rule.dimensions), np.int64), np.eye(rule.states)
    offsets = np.vstack([itself, rule.neighbourhood.offsets])
    if len(offsets) * math.log2(rule.states) > math.log2(_LARGEST_TABLE):
        return itself, certain[counted], np.arange(rule.states)
    blocks, transition = arrangements(rule.states, len(offsets)), rule.transition
    outcomes = transition.outcomes_for(blocks[0], blocks[1:])
    updated = (certain if transition.chances is None else transition.chances)[outcomes, counted]
    turn = rule.update_probability
    return offsets, turn * updated + (1 - turn) * (blocks[0] == counted), outcomes


def _shifted(world: World, offsets: Integers) -> NDArray[np.uint32]:
    """Return the (sites, offsets) sites so far from each. One past the last is any outside."""
    size, radius = math.prod(world.shape), int(np.abs(offsets).max())
    sites = np.arange(size, dtype=np.uint32).reshape(world.shape)
    if world.boundary == "periodic":
        padded = np.pad(sites, radius, "wrap")
    else:
        padded = np.pad(sites, radius, constant_values=size)
    windows = np.lib.stride_tricks.sliding_window_view(padded, world.shape)
    return np.ascontiguousarray(windows[tuple((radius + offsets).T)].reshape(-1, size).T)
