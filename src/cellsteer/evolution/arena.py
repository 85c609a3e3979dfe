"""The arena: a task at one size and step limit, where rules meet rings in bulk."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.checks import Cells, Mask, whole_number
from cellsteer.engines.job import Job
from cellsteer.evolution.baselines import are_right, balanced_density, constant_answers
from cellsteer.evolution.rings import Mix
from cellsteer.evolution.tasks import Task, TaskLike, as_task, ending_table, stated_density
from cellsteer.limits import MAX_RING, MAX_STEPS
from cellsteer.streams import Keys, draw

if TYPE_CHECKING:
    from cellsteer.engines.cpu.threads import Board
    from cellsteer.engines.cuda.trials import Contest

Counts: TypeAlias = NDArray[np.int64]
Tally: TypeAlias = Callable[[tuple[slice, slice], Counts, NDArray[np.uint64], Cells], None]

_SECONDS_AN_UPDATE = 5e-12
_TILES_A_THREAD = 4  # Rules settle at different times, so threads need tiles to spare.
_UPDATES_A_TILE = (2**29, 2**31)  # Enough to hide Python, and few enough to show progress.
_CELLS_A_TILE = 2**20
_RULES_A_TILE = 2**12


class Results(NamedTuple):
    tried: Counts
    """The rings, by their number of ones."""
    solved: Counts
    """Those that each table solves, (tables, size + 1)."""
    baseline: float
    """The share that the best constant answer solves."""


@dataclass(frozen=True)
class Arena:
    task: Task
    size: int
    steps: int
    constant_answers: list[Cells] = field(compare=False, repr=False)

    @classmethod
    def checked(cls, task: TaskLike, size: int, steps: int | None) -> Arena:
        size = whole_number("size", size, 1, MAX_RING)
        steps = 2 * size if steps is None else whole_number("steps", steps, 0, MAX_STEPS)
        task = as_task(task)
        # A task that cannot be posed at this size says so now, before any work.
        stated_density(task, size)
        return cls(task, size, steps, constant_answers(task, size))

    @cached_property
    def critical_density(self) -> float:
        """The density at which rings are hardest to tell apart."""
        if (stated := stated_density(self.task, self.size)) is not None:
            return stated
        return balanced_density(self.task, self.size, self.constant_answers)

    def successes(self, tables: Cells, origins: Keys, samples: int, mix: Mix, job: Job) -> Counts:
        """Count the rings that each of (groups, rules, 128) tables solves; a group has a stream."""
        if job.device == "cuda":
            from cellsteer.engines.cuda import trials

            contest = self._contest(mix, partial(ending_table, self.task))
            return trials.tally(contest, tables, origins, samples, 1, job)[1][..., 0]
        total = np.zeros(tables.shape[:2], np.int64)

        def tally(
            where: tuple[slice, slice], ones: Counts, solved: NDArray[np.uint64], endings: Cells
        ) -> None:
            total[where] += np.bitwise_count(solved).sum(axis=-1, dtype=np.int64)

        self._play(tables, origins, samples, mix, job, tally)
        return total

    def results(self, tables: Cells, origin: Keys, samples: int, mix: Mix, job: Job) -> Results:
        """Try (rules, 128) tables, and the constant answers, on the same rings."""
        if job.device == "cuda":
            return self._results_on_card(tables, origin, samples, mix, job)
        tried = np.zeros(self.size + 1, np.int64)
        total = np.zeros((len(tables), self.size + 1), np.int64)
        constants = np.zeros(len(self.constant_answers), np.int64)

        def tally(
            where: tuple[slice, slice], ones: Counts, solved: NDArray[np.uint64], endings: Cells
        ) -> None:
            (counts,), (_, rules) = ones, where
            if rules.start == 0:
                tried[:] += np.bincount(counts, minlength=len(tried))
                right = are_right(self.constant_answers, endings)[:, : len(counts)]
                constants[:] += [np.count_nonzero(row) for row in right]
            marks = np.unpackbits(solved[0].view(np.uint8), -1, len(counts), "little")
            for row, mark in zip(total[rules], marks, strict=True):
                row += np.bincount(counts, mark, len(tried)).astype(np.int64)

        self._play(tables[None], origin, samples, mix, job, tally)
        return Results(tried, total, int(constants.max()) / samples)

    def _results_on_card(
        self, tables: Cells, origin: Keys, samples: int, mix: Mix, job: Job
    ) -> Results:
        """The card asks once about each number of ones, or about all rings equally often."""
        from cellsteer.engines.cuda import trials

        right: Mask
        constants, asked = np.zeros(len(self.constant_answers), np.int64), 0

        def endings(rings: Cells) -> Cells:
            nonlocal right, asked
            table = ending_table(self.task, rings)
            right = are_right(self.constant_answers, table)
            constants[:] += right.sum(axis=1)
            asked += right.shape[1]
            return table

        contest = self._contest(mix, endings)
        tried, (total,) = trials.tally(contest, tables[None], origin, samples, self.size + 1, job)
        if contest.by_ones:
            constants, asked = right @ tried, samples
        return Results(tried, total, int(constants.max()) / asked)

    def _contest(self, mix: Mix, endings: Callable[[Cells], Cells]) -> Contest:
        from cellsteer.engines.cuda.trials import Contest

        by_ones = hasattr(self.task.endings, "ignores_order")
        return Contest(self.size, self.steps, mix.limits, endings, by_ones)

    def _play(
        self, tables: Cells, origins: Keys, samples: int, mix: Mix, job: Job, tally: Tally
    ) -> None:
        """Run in tiles, each of which makes its own rings, so that memory does not grow."""
        from cellsteer.engines.cpu import threads, trials

        whole = (*tables.shape[:2], -(-samples // trials.BATCH))
        updates = trials.BATCH * self.size * (self.steps + 1)
        tile = _tile(whole, updates, trials.BATCH * self.size, job.threads)
        grid = [-(-extent // step) for extent, step in zip(whole, tile, strict=True)]
        lock = Lock()

        def play_tile(number: int, board: Board) -> None:
            corner = np.unravel_index(number, grid)
            groups, rules, batches = (
                slice(int(at) * n, (int(at) + 1) * n) for at, n in zip(corner, tile, strict=True)
            )
            numbers = np.arange(*np.minimum([batches.start, batches.stop], whole[2]) * trials.BATCH)
            streams, wanted = draw(origins[groups, None], numbers), numbers < samples
            # Empty rings fill the last batch, and settle at once.
            streams, ones = self._hardest_first(streams, mix.ones(streams) * wanted)
            rings = trials.scatter(streams.ravel(), ones.ravel(), self.size)
            endings = ending_table(self.task, rings)
            solved = trials.solve(tables[groups, rules], rings, endings, self.steps, board)
            solved &= np.packbits(wanted, bitorder="little").view(np.uint64)
            with lock:
                tally((groups, rules), ones[:, wanted], solved, endings)

        tiles, seconds = math.prod(grid), math.prod(whole) * updates * _SECONDS_AN_UPDATE
        threads.share_calls(
            play_tile, tiles, seconds=seconds, threads=job.threads, watch=job.watcher(0, tiles)
        )

    def _hardest_first(self, streams: Keys, ones: Counts) -> tuple[Keys, Counts]:
        """A batch runs until its last ring settles, so keep the slow, even votes together."""
        margins = np.abs(2 * ones - self.size).astype(np.min_scalar_type(self.size))
        order = np.argsort(margins, axis=1, kind="stable")
        return np.take_along_axis(streams, order, 1), np.take_along_axis(ones, order, 1)


def _tile(whole: tuple[int, ...], updates: int, cells: int, threads: int) -> tuple[int, int, int]:
    """Return the groups, rules and batches of a tile, given the updates and cells of one batch.

    Rules come first, since they share the cost of making rings.
    """
    groups, rules, batches = whole
    fewest, most = _UPDATES_A_TILE
    fair = math.prod(whole) * updates // (threads * _TILES_A_THREAD) if threads > 1 else most
    room, batch_room = (
        max(1, min(max(fair, fewest), most) // updates),
        max(1, _CELLS_A_TILE // cells),
    )
    tile_rules = min(rules, room, _RULES_A_TILE)
    tile_batches = min(batches, room // tile_rules, batch_room)
    tile_groups = min(groups, room // (tile_rules * tile_batches), batch_room // tile_batches)
    return tile_groups, tile_rules, tile_batches
