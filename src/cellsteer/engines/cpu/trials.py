"""Score rules in tiles, each of which makes its own starts, so that memory does not grow."""

import math
from threading import Lock

import numpy as np

from cellsteer.base.checks import Cells, Integers
from cellsteer.base.streams import FRACTION_BITS, Keys, draw
from cellsteer.engines.cpu import trial_kernels, trial_runs
from cellsteer.engines.cpu.trial_kernels import BATCH, scatter
from cellsteer.engines.job import Job
from cellsteer.engines.trials import Entrants, Runs, Tables, Tally, Trials, are_right
from cellsteer.jit.threads import Counters, share_calls
from cellsteer.rules.updates import PARALLEL

_SECONDS_AN_UPDATE = 1e-11
_SLOW_UPDATE, _ERROR = 10, 1000  # In fast updates.
_TILES_A_THREAD = 4  # Rules settle at different times, so threads need tiles to spare.
_UPDATES_A_TILE = (2**27, 2**31)  # Enough to hide Python, and few enough to show progress.
_CELLS_A_TILE = 2**20
_RULES_A_TILE = 2**12


def tally(
    trials: Trials, entrants: Entrants, origins: Keys, samples: int, by_ones: bool, job: Job
) -> Tally:
    size, counts, lock = trials.cells, Tally.zeros(trials, entrants, by_ones), Lock()
    whole = (*entrants.shape, -(-samples // BATCH))
    updates = BATCH * size * (trials.steps + 1) * _cost(entrants)
    tile = _tile(whole, updates, BATCH * size, job.threads)
    grid = [-(-extent // step) for extent, step in zip(whole, tile, strict=True)]
    tiles, seconds = math.prod(grid), math.prod(whole) * updates * _SECONDS_AN_UPDATE
    # Tables draw by the batch, so their batches must not depend on the tiles.
    may_sort = isinstance(entrants, Tables) and not entrants.space.random

    def try_tile(number: int, counters: Counters) -> None:
        corner = np.unravel_index(number, grid)
        groups, rules, batches = (
            slice(int(at) * n, (int(at) + 1) * n) for at, n in zip(corner, tile, strict=True)
        )
        numbers = range(batches.start * BATCH, min(batches.stop, whole[2]) * BATCH)
        wanted = np.arange(numbers.start, numbers.stop) < samples
        starts, ones, streams = _starts(trials, origins[groups], numbers, samples, may_sort)
        endings = trials.endings(starts)
        if isinstance(entrants, Runs):
            runs, part = Runs(entrants.schedules[rules]), job.within(number / tiles, number / tiles)
            solved = trial_runs.solve(trials, runs, starts, endings, streams, part)
        else:
            tables = entrants._replace(entries=entrants.entries[groups, rules])
            solved = trial_kernels.solve(trials, tables, starts, endings, streams, counters)
        solved &= np.packbits(wanted, bitorder="little").view(np.uint64)
        with lock:
            if not by_ones:
                counts.solved[groups, rules, 0] += np.bitwise_count(solved).sum(-1, np.int64)
                return
            (bins,) = ones[:, wanted]
            marks = np.unpackbits(solved[0].view(np.uint8), -1, len(bins), "little")
            for row, mark in zip(counts.solved[0, rules], marks, strict=True):
                row += np.bincount(bins, mark, size + 1).astype(np.int64)
            if rules.start == 0:
                counts.tried[:] += np.bincount(bins, minlength=size + 1)
                right = are_right(trials.constant_answers, endings)[:, : len(bins)]
                counts.constants[:] += [np.count_nonzero(row) for row in right]

    if isinstance(entrants, Runs):  # Each run shares itself among the threads.
        for number in range(tiles):
            try_tile(number, np.empty(0, np.int64))
        if job.progress:
            job.progress(1.0)
    else:
        watch = job.watcher(0, tiles)
        share_calls(try_tile, tiles, seconds=seconds, threads=job.threads, watch=watch)
    return counts


def _cost(entrants: Entrants) -> int:
    """Return about how many times as long as the fastest an update takes."""
    if isinstance(entrants, Runs):
        return 1  # A run watches the time for itself.
    space = entrants.space
    slow = space.states > 2 or space.order != PARALLEL
    return 1 + _SLOW_UPDATE * slow + int(_ERROR * space.noise)


def _starts(
    trials: Trials, origins: Keys, numbers: range, samples: int, may_sort: bool
) -> tuple[Cells, Integers, Keys]:
    """Return the starts of each group in turn, and their (groups, count) ones and streams."""
    each = np.arange(numbers.start, numbers.stop)
    streams = draw(origins[:, None], each)
    if callable(trials.starts):
        starts = np.hstack([trials.starts(origin, numbers) for origin in origins])
        return starts, np.count_nonzero(starts, axis=0).reshape(streams.shape), streams
    ones = _ones(trials.starts, streams) * (each < samples)  # Empty ones fill the last batch.
    if may_sort:
        streams, ones = _hardest_first(streams, ones, trials.cells)
    return scatter(streams.ravel(), ones.ravel(), trials.cells), ones, streams


def _ones(by_parity: Keys, streams: Keys) -> Integers:
    """Draw the number of ones for the starts with these streams, from an even position on."""
    draws = draw(streams, np.zeros(1, int)) >> np.uint64(64 - FRACTION_BITS)
    ones = np.empty(streams.shape, np.int64)
    for parity, limits in enumerate(by_parity):
        ones[..., parity::2] = limits.searchsorted(draws[..., parity::2], "right")
    return ones


def _hardest_first(streams: Keys, ones: Integers, size: int) -> tuple[Keys, Integers]:
    """A batch runs until its last start settles, so keep the slow, even votes together."""
    margins = np.abs(2 * ones - size).astype(np.min_scalar_type(size))
    order = np.argsort(margins, axis=1, kind="stable")
    return np.take_along_axis(streams, order, 1), np.take_along_axis(ones, order, 1)


def _tile(whole: tuple[int, ...], updates: int, cells: int, threads: int) -> tuple[int, int, int]:
    """Return the groups, rules and batches of a tile, given the updates and cells of one batch.

    Rules come first, since they share the cost of making starts.
    """
    groups, rules, batches = whole
    fewest, most = _UPDATES_A_TILE
    fair = math.prod(whole) * updates // (threads * _TILES_A_THREAD) if threads > 1 else most
    room = max(1, min(max(fair, fewest), most) // updates)
    batch_room = max(1, _CELLS_A_TILE // cells)
    tile_rules = min(rules, room, _RULES_A_TILE)
    tile_batches = min(batches, room // tile_rules, batch_room)
    tile_groups = min(groups, room // (tile_rules * tile_batches), batch_room // tile_batches)
    return tile_groups, tile_rules, tile_batches
