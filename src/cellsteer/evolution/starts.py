"""Starts by the chance of each number of ones. Given that number, every start is equally likely."""

import math
from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats, one_of, real_number
from cellsteer.base.streams import FRACTION_BITS, TEST, replica_keys, uniforms

RingsLike: TypeAlias = Literal["unbiased", "uniform", "mixed", "critical"] | float
Limits: TypeAlias = NDArray[np.uint64]
"""For even and for odd starts: a start has a one for each limit that its draw reaches."""

_SHARES = {"unbiased": 1.0, "uniform": 0.0, "mixed": 0.5, "critical": 1.0}
_ASSORTED = 128
_STAIRCASE_CELLS = 2**22


def _limits(chances: Floats, threshold: float | None = None) -> Limits:
    """With a `threshold`, even starts lie below that density, and odd ones above it."""
    cumulative = np.cumsum(chances)[:-1] / np.sum(chances)
    rows = [cumulative, cumulative]
    if threshold is not None:
        split = cumulative[min(int(threshold * len(cumulative)), len(cumulative) - 1)]
        with np.errstate(divide="ignore", invalid="ignore"):  # One side may have no chance.
            rows = [cumulative / split, (cumulative - split) / (1 - split)]
    limits: Limits = np.ceil(np.nan_to_num(rows).clip(0, 1) * 2.0**FRACTION_BITS).astype(np.uint64)
    return limits


def checked_rings(rings: RingsLike) -> Literal["critical"] | float:
    """Return one form for each kind of rings: "critical", or the share that is unbiased."""
    if not isinstance(rings, str):
        return real_number("rings", rings, 0, 1)
    return "critical" if rings == "critical" else _SHARES[one_of("rings", rings, _SHARES)]


def mixture(size: int, rings: RingsLike, threshold: float, balanced: bool = False) -> Limits:
    """Return starts whose cells are coins, fair or else critical, among density-uniform ones."""
    share, split = checked_rings(rings), threshold if balanced else None
    if share == "critical":
        return _limits(binomial(size, threshold), split)
    return _limits(share * binomial(size, 0.5) + (1 - share) / (size + 1), split)


@lru_cache(maxsize=16)
def graded(size: int, difficulty: float, threshold: float) -> Limits:
    """Return critical starts at difficulty 1, and widen them towards 0."""
    reach = round((1 - difficulty) * size / 2)
    blurred = np.convolve(binomial(size, threshold), np.ones(2 * reach + 1))
    return _limits(blurred[reach : reach + size + 1], threshold)


def assorted(size: int) -> Cells:
    """Return fixed (size, count) starts of all densities, with which to examine a task."""
    draws = uniforms(replica_keys(0, 1), TEST, 0, (size, _ASSORTED))[0]
    starts: Cells = (draws < np.linspace(0, 1, _ASSORTED)).view(np.uint8)
    return starts


def staircase(size: int) -> Cells:
    """Return a start for each number of ones, or as many as fit: random ones miss a threshold."""
    ones = np.linspace(0, size, min(size + 1, _STAIRCASE_CELLS // size)).round()
    starts: Cells = (np.arange(size)[:, None] < ones).view(np.uint8)
    return starts


@lru_cache(maxsize=16)
def binomial(size: int, chance: float) -> Floats:
    """Return the chance of each number of ones, if each cell is alive with this chance."""
    ones = np.arange(size + 1)
    if chance in (0, 1):
        return np.asarray(ones == chance * size, np.float64)
    log_chances = _log_ways(size) + ones * math.log(chance) + ones[::-1] * math.log1p(-chance)
    chances: Floats = np.exp(log_chances)
    return chances


@lru_cache(maxsize=16)
def _log_ways(size: int) -> Floats:
    log_factorials = np.array([math.lgamma(count + 1) for count in range(size + 1)])
    log_ways: Floats = log_factorials[-1] - (log_factorials + log_factorials[::-1])
    return log_ways
