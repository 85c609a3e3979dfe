"""Bring lattices to a still picture, and keep them there."""

import math

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.base.limits import require_memory
from cellsteer.base.streams import replica_keys
from cellsteer.control.controllers import PASS
from cellsteer.control.team.goal import Goal
from cellsteer.control.world import World
from cellsteer.simulation.runs import random_cells, run

_HORIZON = 3  # Steps that a write is followed for.
_MARGIN = 5  # How far a move reaches from its middle.
_LARGEST_MOVE = 20  # Writes that are judged together.
_RIVALS = 4  # Places that compete for each move.
_CHANGE_COST = 1  # The price of a cell that changes, against one that differs from the picture.
_PATIENCE = 150, 1000  # Steps without progress that end an attempt: at its start, and at most.
_FORCE_EVERY = 4  # Steps. Then the best moves are made even at a loss, to leave dead ends.
_KEYS = 1021  # The places to look at are drawn by a cycle of fixed keys, alike in every replica.


class Repairer:
    """Chooses each step's writes from the lattice alone, so it repairs any disturbance."""

    def __init__(self, world: World, picture: Cells, replicas: int, budget: int) -> None:
        """The rule must keep `picture`. Forecasts leave out its noise and its update order."""
        from cellsteer.control.team import search

        sites, width = picture.size, picture.shape[1]
        size = sites * (160 + replicas * (2 + 2 * _HORIZON))
        require_memory(size, "the team's forecasts", "use a smaller shape or fewer replicas")
        rows, columns = (_wrapped(side, world) for side in picture.shape)
        around = _neighbourhoods(rows, columns)
        self._picture, self._budget = picture, budget
        actuators = np.ones(sites, np.bool_) if world.actuators is None else world.actuators.ravel()
        self._tables = search.Tables(
            world.rule.table,
            rows * width,
            columns,
            _MARGIN,
            around,
            _spiral(),
            _prices(),
            _RIVALS,
            flippable=actuators * np.uint8(sum(2 >> state for state in world.written)),
            tended=np.append(actuators, False)[around].max(axis=1),
        )
        # A still picture is its own forecast.
        codes = np.append(picture, np.uint8(0))[around] @ (256 >> np.arange(9, dtype=np.uint16))
        codes = np.tile(np.append(codes, 0).astype(np.uint16), (_HORIZON, 1))
        states = picture.ravel() * np.uint8(2 ** (_HORIZON + 2) - 1)
        self._forecasts = [search.Forecast(states.copy(), codes.copy()) for _ in range(replicas)]
        changes = _LARGEST_MOVE * sum((2 * time + 1) ** 2 for time in range(_HORIZON + 1))
        shapes = ((changes + 1, 2), sites + 1, _LARGEST_MOVE, _LARGEST_MOVE)
        self._scratch = search.Scratch(*(np.empty(shape, np.uint32) for shape in shapes))
        self._keys = replica_keys(0, _KEYS)

    def writes(self, cells: Cells, step: int) -> NDArray[np.int64]:
        """Return (replicas, up to the budget, 3) writes for (replicas, height, width) `cells`."""
        from cellsteer.control.team.search import choose_writes

        unfinished = (cells != self._picture).any(axis=(1, 2)).nonzero()[0]
        writes = np.full((len(cells), self._budget if len(unfinished) else 0, 3), PASS)
        key, least = self._keys[step % _KEYS], 0.0 if step % _FORCE_EVERY else -np.inf
        for replica in unfinished:
            flat, forecast = cells[replica].flatten(), self._forecasts[replica]
            choose_writes(self._tables, forecast, self._scratch, flat, key, least, writes[replica])
        return writes


class Patience:
    """Tells when the work on one lattice has stopped making progress."""

    def __init__(self) -> None:
        self._fewest, self._deadline = math.inf, 0

    def is_spent(self, wrong: int, step: int) -> bool:
        """Note how many cells are `wrong`. Once the picture has stood, patience never ends."""
        if wrong < self._fewest:
            self._fewest = wrong
            self._deadline = step + min(_PATIENCE[0] + 2 * step, _PATIENCE[1])
        return self._fewest > 0 and step >= self._deadline


def can_build(world: World, picture: Cells, budget: int) -> bool:
    """Rehearse from a random start, with any noise, until the picture stands or progress stops."""
    repairer, goal = Repairer(world, picture, 1, budget), Goal(world, picture)
    cells = random_cells(world.shape, world.shares[1], rng=0, threads=1)
    patience, step = Patience(), 0
    while wrong := int(goal.wrong(cells)):
        if patience.is_spent(wrong, step):
            return False
        writes = repairer.writes(cells[None], step)[0]
        rows, columns, values = writes[writes[:, 2] != PASS].T
        cells[rows, columns] = values
        cells = run(world.rule, cells, 1, boundary=world.boundary, rng=step, threads=1)
        step += 1
    return True


def _wrapped(side: int, world: World) -> NDArray[np.int64]:
    """Number the lines from a margin before the first to one after the last; -1 is outside."""
    if world.boundary == "periodic":
        return np.pad(np.arange(side), _MARGIN, "wrap")
    return np.pad(np.arange(side), _MARGIN, constant_values=-1)


def _neighbourhoods(rows: NDArray[np.int64], columns: NDArray[np.int64]) -> NDArray[np.uint32]:
    rows, columns = (lines[_MARGIN - 1 : 1 - _MARGIN] for lines in (rows, columns))
    height, width = len(rows) - 2, len(columns) - 2
    outside = (rows[:, None] < 0) | (columns < 0)
    sites = np.where(outside, height * width, rows[:, None] * width + columns).astype(np.uint32)
    return np.lib.stride_tricks.sliding_window_view(sites, (3, 3)).reshape(-1, 9).copy()


def _spiral() -> NDArray[np.int64]:
    offsets = np.indices((2 * _MARGIN + 1,) * 2).reshape(2, -1).T - _MARGIN
    return np.ascontiguousarray(offsets[np.argsort((offsets**2).sum(axis=1), kind="stable")])


def _prices() -> NDArray[np.int64]:
    """A cell costs at each coming step that it differs from the picture, or from the one before."""
    bits = np.arange(2 ** (_HORIZON + 2))[:, None] >> np.arange(_HORIZON + 2) & 1
    coming, picture = bits[:, 1:-1], bits[:, -1:]
    prices: NDArray[np.int64] = (coming != picture) @ np.arange(1, _HORIZON + 1)
    prices += _CHANGE_COST * np.count_nonzero(np.diff(coming), axis=1)
    return prices
