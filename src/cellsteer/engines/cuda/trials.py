"""Try many rules on many rings, on the GPU."""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.base.streams import Keys
from cellsteer.circuits.families import Family, Terms, family_circuit, rule_data
from cellsteer.engines.cuda import trial_kernels as kernels
from cellsteer.engines.cuda.gpu import connect
from cellsteer.engines.cuda.variants import Variant, kernel
from cellsteer.engines.job import Job, not_on_gpu
from cellsteer.engines.trials import RADIUS_3, Entrants, Tables, Tally, Trials, are_right
from cellsteer.rules.neighbourhoods import line

MAX_SIZE = 8192
MAX_ENDINGS = 64

_FAMILY = Family(line(3), counting=False)
_SHARED_WORDS = (1024, 4096, 8192)  # For a block's rings.
_BLOCKS = (128, 64, 32)
_UPDATES_A_LAUNCH = 2**39
_CELLS_A_LAUNCH = 2**29
_BINS_A_LAUNCH = 2**22


def tally(
    trials: Trials, entrants: Entrants, origins: Keys, samples: int, by_ones: bool, job: Job
) -> Tally:
    if callable(trials.starts):
        raise not_on_gpu("a task with starts of its own")
    gpu, size, tables = connect(), trials.cells, _radius_3_tables(entrants)
    if size > MAX_SIZE:
        raise InputError(
            f"size={size:,} is past the GPU engine's limit of {MAX_SIZE:,}; use device='cpu'"
        )
    words = -(-size // 32)
    block = next(block for block in _BLOCKS if block * words <= _SHARED_WORDS[-1])
    solve = kernel(kernels.solve, _variant(next(n for n in _SHARED_WORDS if n >= block * words)))
    total, tried, constants = counts = Tally.zeros(trials, entrants, by_ones)
    bins = len(tried)
    limits = gpu.flat(trials.starts)
    if trials.ignores_order:
        staircase = np.less.outer(np.arange(size), np.arange(size + 1)).view(np.uint8)
        table = trials.endings(staircase)  # So no ring need leave the GPU.
        endings = gpu.flat(_packed_endings(table, size))
    tiles = list(_tiles(tables.shape[:2], samples, trials, bins))
    watch = job.watcher(0, len(tiles))
    for done, (groups, rules, numbers) in enumerate(tiles, 1):
        chosen, count = tables[groups, rules], np.int64(len(numbers))
        ones = gpu.empty(len(chosen) * len(numbers), np.int32)
        rings = gpu.empty(words * ones.size, np.uint32)
        sources = gpu.flat(origins[groups]), np.int64(numbers.start), count, limits
        gpu.launch(kernel(kernels.make_rings), ones.size, rings, ones, *sources, np.int32(size))
        if not trials.ignores_order:
            table = trials.endings(_unpacked(rings.get().reshape(words, -1), size))
            endings = gpu.flat(_packed_endings(table, size))
        solved = gpu.zeros(total[groups, rules].size, np.uint64)
        data = gpu.flat(rule_data(_FAMILY, chosen, Terms.PRODUCTS).astype(np.uint32))
        players = solved, np.int32(bins), data, np.int64(chosen.shape[1]), rings, ones, count
        game = np.int32(size), np.int64(trials.steps), endings, np.bool_(trials.ignores_order)
        threads = solved.size // bins * -(-len(numbers) // block) * block
        gpu.launch(solve, threads, *players, *game, block=block)
        total[groups, rules] += solved.get().view(np.int64).reshape(len(chosen), -1, bins)
        if by_ones and rules.start == 0:
            binned = np.bincount(ones.get(), minlength=bins)
            right = are_right(trials.constant_answers, table)
            tried += binned
            constants += right @ binned if trials.ignores_order else right.sum(axis=1)
        if watch:
            watch(done)
    return counts


def _radius_3_tables(entrants: Entrants) -> Cells:
    if isinstance(entrants, Tables):
        entries, space = entrants
        if space.states == 2 and not space.random and set(space.cells) <= set(RADIUS_3.cells):
            return entries.take(space.places(RADIUS_3.cells), axis=-1)
    raise not_on_gpu(
        "scores of any but two-state rings of radius up to 3, in parallel and without noise"
    )


def _tiles(
    shape: tuple[int, ...], samples: int, trials: Trials, bins: int
) -> Iterator[tuple[slice, slice, range]]:
    """Yield groups, rules and ring numbers that make a launch of about a tenth of a second."""
    groups, rules = shape
    pairs = max(_BLOCKS[0], _UPDATES_A_LAUNCH // (trials.cells * (trials.steps + 1)))
    rings = _CELLS_A_LAUNCH // max(trials.cells, 32) // (1 if trials.ignores_order else 16)
    tile_samples = min(samples, pairs, rings)
    most_rules = max(1, min(pairs // tile_samples, _BINS_A_LAUNCH // bins))
    tile_rules = min(rules, most_rules)
    tile_groups = min(groups, most_rules // tile_rules, rings // tile_samples)
    corners = (
        range(0, groups, tile_groups),
        range(0, rules, tile_rules),
        range(0, samples, tile_samples),
    )
    for group, rule, first in product(*corners):
        numbers = range(first, min(first + tile_samples, samples))
        yield slice(group, group + tile_groups), slice(rule, rule + tile_rules), numbers


@cache
def _variant(shared_words: int) -> Variant:
    circuit = family_circuit(_FAMILY, Terms.PRODUCTS)
    return Variant(items=128, shared_items=shared_words).running(circuit)


def _packed_endings(table: Cells, size: int) -> NDArray[np.uint32]:
    """Return (endings, 2, words, rings)."""
    if len(table) > MAX_ENDINGS:
        raise InputError(
            f"the task has {len(table)} endings, and the GPU engine covers {MAX_ENDINGS}; "
            "use device='cpu'"
        )
    cells = np.zeros((*table.shape[:2], table.shape[3], -(-size // 32) * 32), np.uint8)
    cells[..., :size] = table.swapaxes(2, 3)
    return np.packbits(cells, axis=-1, bitorder="little").view(np.uint32).swapaxes(2, 3)


def _unpacked(words: NDArray[np.uint32], size: int) -> Cells:
    rows = np.ascontiguousarray(words.T).view(np.uint8)
    return np.unpackbits(rows, axis=1, count=size, bitorder="little").T
