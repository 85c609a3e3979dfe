"""Random numbers with an address: (key, purpose, step, index).

No draw depends on an earlier one, so threads, devices and the number of replicas cannot change
it. `stream` and `draw` are plain `uint64` arithmetic, which NumPy runs on arrays and the engines
compile as it stands. The generator is SplitMix64 (Steele, Lea and Flood, 2014).
"""

import math
import secrets
from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Floats, whole_number
from cellsteer.base.errors import InputError

RngLike: TypeAlias = (
    int
    | np.integer[Any]
    | Sequence[int]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | None
)
Keys: TypeAlias = NDArray[np.uint64]
Thresholds: TypeAlias = NDArray[np.uint64]

# Purposes. Their values fix what a seed gives, so new ones go at the end.
REPLICA, ROW, START, OUTCOME, TURN, SITE, PLACE, PROBE, MOVE, WRITE = np.arange(10, dtype=np.uint64)
TEST, TRAINING, FOUNDING, BREEDING, SELECTION, CHOICE = np.arange(10, 16, dtype=np.uint64)
NOISE, REFINEMENT = np.arange(16, 18, dtype=np.uint64)

FRACTION_BITS = 53
THRESHOLD_BITS = 32
CERTAIN = np.uint64(1 << THRESHOLD_BITS)

SEED_BITS = 53  # A recorded seed survives any JSON reader and any float column.
INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = np.uint64(0x94D049BB133111EB)


def draw(origin: Any, index: Any) -> Any:
    """Return the 64 random bits at `index` in the stream that starts at `origin`."""
    bits = origin + INCREMENT + np.uint64(index) * INCREMENT
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_FACTOR
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_FACTOR
    return bits ^ (bits >> np.uint64(31))


def stream(key: Any, purpose: Any, step: Any) -> Any:
    """Return the origin of the draws that `key` makes for one purpose in one step."""
    return draw(draw(key, purpose), step)


class SeedBatch(int):
    """Seeds for one call, in which replica i draws what a lone replica of `seeds[i]` would."""

    seeds: Sequence[int]

    def __new__(cls, seeds: Sequence[int]) -> "SeedBatch":
        batch = super().__new__(cls, seeds[0])
        batch.seeds = seeds
        return batch

    @cached_property
    def keys(self) -> Keys:
        keys: Keys = draw(origins(np.concatenate([*map(_root, self.seeds)]), REPLICA), np.zeros(1))
        return keys


def resolve_seed(rng: RngLike) -> int:
    """Return the integer that replays a call. A `Generator` moves on, and None gives a new seed."""
    if isinstance(rng, SeedBatch):
        return rng
    if rng is None:
        return secrets.randbits(SEED_BITS)
    if isinstance(rng, int | Integral):
        return whole_number("rng", rng)
    try:
        return int(np.random.default_rng(rng).integers(1 << SEED_BITS))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"rng={rng!r} cannot seed anything; use an integer from 0 up or a NumPy Generator"
        ) from error


def replica_keys(seed: int, replicas: int) -> Keys:
    """Return a key for each replica; the first k do not depend on how many follow."""
    if isinstance(seed, SeedBatch):
        return seed.keys
    keys: Keys = draw(origins(_root(seed)[0], REPLICA), np.arange(replicas))
    return keys


def _root(seed: int) -> Keys:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).view(np.uint64)


def origins(keys: Keys, purpose: np.uint64, step: int = 0) -> Keys:
    """Return `stream` for an array of keys."""
    with np.errstate(over="ignore"):
        return np.asarray(stream(keys, purpose, step))


def uniforms(keys: Keys, purpose: np.uint64, step: int, shape: tuple[int, ...]) -> Floats:
    """Return numbers from 0 up to 1, of `shape` for each key."""
    bits = draw(origins(keys, purpose, step)[..., None], np.arange(math.prod(shape)))
    return as_fractions(bits).reshape(*keys.shape, *shape)


def as_fractions(bits: NDArray[np.uint64]) -> Floats:
    whole = (bits >> np.uint64(64 - FRACTION_BITS)).view(np.int64)
    return whole.astype(np.float64) * 2.0**-FRACTION_BITS


def thresholds(probabilities: ArrayLike) -> Thresholds:
    """Return the integers that 32 random bits fall below with these probabilities."""
    return np.array(np.rint(np.multiply(probabilities, CERTAIN, dtype=np.float64)), np.uint64)
