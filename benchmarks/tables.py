"""Cell updates a second through `cellsteer.score`, for new tables of 512 entries that never settle.

Both sides make their starts, and have noise in nine steps of ten.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

import cellsteer as cs
from benchmarks.harness import Entrant, race, require_agreement, seconds, timed
from benchmarks.peers import table_loops
from benchmarks.table import Row, versus

CASES = {"radius 4, 149 cells": ((149,), 298), "3x3, 21x21 cells": ((21, 21), 200)}
TARGETS = {0.0: 10, 0.001: 5, 0.01: 5}  # By the noise.
SAMPLES, PEER_SAMPLES = 30_000, 1500

_TABLE_SEEDS = itertools.count()


def rows() -> Iterator[Row]:
    for (name, (shape, steps)), (noise, target) in itertools.product(
        CASES.items(), TARGETS.items()
    ):
        name += f", noise {noise}" * (noise > 0)
        ours, peer = race(_ours(name, shape, steps, noise), _peer(shape, steps, noise))
        yield versus(ours, peer, target)


def _new_rule(dimensions: int) -> cs.Rule:
    table = np.random.default_rng(next(_TABLE_SEEDS)).integers(0, 2, 512)
    table[0], table[-1] = 0, 1  # As in any rule worth scoring.
    return cs.Rule.from_table(table, dimensions=dimensions)


def _ours(name: str, shape: tuple[int, ...], steps: int, noise: float) -> Entrant:
    def attempt() -> float:
        rule, options = _new_rule(len(shape)).with_noise(noise), {"size": shape, "steps": steps}
        return seconds(lambda: cs.score(rule, **options, samples=SAMPLES, rng=0, threads=1))

    return Entrant(name, SAMPLES * math.prod(shape) * steps, attempt)


def _peer(shape: tuple[int, ...], steps: int, noise: float) -> Entrant:
    advance = table_loops.rings if len(shape) == 1 else table_loops.lattices
    rule, rng = _new_rule(len(shape)), np.random.default_rng(0)
    table, few = np.array(rule.table), cs.random_cells(shape, replicas=8, rng=0)
    require_agreement("Numba loop", advance(table, few, steps, 0.0, rng), cs.run(rule, few, steps))

    def score() -> float:
        starts = rng.integers(0, 2, (PEER_SAMPLES, *shape), np.uint8)
        last = advance(table, starts, steps * 9 // 10, noise, rng)
        last = advance(table, last, steps - steps * 9 // 10, 0.0, rng).reshape(PEER_SAMPLES, -1)
        majority = starts.reshape(last.shape).mean(axis=1, keepdims=True) > 0.5
        return float((last == majority).all(axis=1).mean())

    return timed("Numba loop", PEER_SAMPLES * math.prod(shape) * steps, score)
