"""Score rules in tiles, each of which makes its own rings, so that memory does not grow."""

import math
from threading import Lock

import numpy as np

from cellsteer.base.checks import Cells, Integers
from cellsteer.base.streams import FRACTION_BITS, Keys, draw
from cellsteer.engines.cpu.trial_kernels import BATCH, scatter, solve
from cellsteer.engines.job import Job
from cellsteer.engines.trials import Tally, Trials, are_right
from cellsteer.jit.threads import Counters, share_calls

_SECONDS_AN_UPDATE = 5e-12
_TILES_A_THREAD = 4  # Rules settle at different times, so threads need tiles to spare.
_UPDATES_A_TILE = (2**29, 2**31)  # Enough to hide Python, and few enough to show progress.
_CELLS_A_TILE = 2**20
_RULES_A_TILE = 2**12


def tally(
    trials: Trials, tables: Cells, origins: Keys, samples: int, by_ones: bool, job: Job
) -> Tally:
    size, counts, lock = trials.size, Tally.zeros(trials, tables, by_ones), Lock()
    whole, updates = (*tables.shape[:2], -(-samples // BATCH)), BATCH * size * (trials.steps + 1)
    tile = _tile(whole, updates, BATCH * size, job.threads)
    grid = [-(-extent // step) for extent, step in zip(whole, tile, strict=True)]

    def try_tile(number: int, counters: Counters) -> None:
        corner = np.unravel_index(number, grid)
        groups, rules, batches = (
            slice(int(at) * n, (int(at) + 1) * n) for at, n in zip(corner, tile, strict=True)
        )
        numbers = np.arange(*np.minimum([batches.start, batches.stop], whole[2]) * BATCH)
        streams, wanted = draw(origins[groups, None], numbers), numbers < samples
        # Empty rings fill the last batch, and settle at once.
        streams, ones = _hardest_first(streams, _ones(trials, streams) * wanted, size)
        rings = scatter(streams.ravel(), ones.ravel(), size)
        endings = trials.endings(rings)
        solved = solve(tables[groups, rules], rings, endings, trials.steps, counters)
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

    tiles, seconds = math.prod(grid), math.prod(whole) * updates * _SECONDS_AN_UPDATE
    share_calls(try_tile, tiles, seconds=seconds, threads=job.threads, watch=job.watcher(0, tiles))
    return counts


def _ones(trials: Trials, streams: Keys) -> Integers:
    """Draw the number of ones for the rings with these streams, from an even position on."""
    draws = draw(streams, np.zeros(1, int)) >> np.uint64(64 - FRACTION_BITS)
    ones = np.empty(streams.shape, np.int64)
    for parity, limits in enumerate(trials.limits):
        ones[..., parity::2] = limits.searchsorted(draws[..., parity::2], "right")
    return ones


def _hardest_first(streams: Keys, ones: Integers, size: int) -> tuple[Keys, Integers]:
    """A batch runs until its last ring settles, so keep the slow, even votes together."""
    margins = np.abs(2 * ones - size).astype(np.min_scalar_type(size))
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
