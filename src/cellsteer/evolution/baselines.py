"""Answers that need no computing, and the density of starts at which they do worst.

They are the constant answers, and leaving each start as it is.
"""

import itertools
import math
from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.base.streams import TEST, replica_keys, uniforms
from cellsteer.engines.trials import are_right
from cellsteer.evolution.posing import Posed
from cellsteer.evolution.starts import binomial

_EXAMPLES = 16  # Starts whose endings suggest constant answers.
_MOST_RESTS, _MOST_OTHER_ANSWERS = 16, 4
_PROBES = (32, 256)  # Starts that measure a constant answer at one density.
_PROBE_CELLS = 2**22
_LOPSIDED = 0.6  # Three standard errors of the probes above a half.
_POSED = 0.95  # Past this share of one answer, the other is too rare to test.
_GRID = 16  # Densities on each side of a half.
_MIDDLE = 5  # Of those, the ones within a quarter of it.
_BISECTIONS = 10


def constant_answers(posed: Posed) -> list[Cells]:
    """Return endings, each (2, cells or 1), that a rule could give without reading the start.

    They are rest at each state, and those that the task repeats. One that suits every start is left
    out: to reach it is the task itself, as in synchronisation.
    """
    # As many starts as a side is long would hide a transposed ending.
    count = next(each for each in itertools.count(_EXAMPLES) if each not in posed.shape)
    if posed.has_starts:
        table = posed.endings(posed.own_starts(1.0, np.uint64(0), range(count)))
    else:
        ramp = np.arange(posed.cells)[:, None] * (count - 1) < np.arange(count) * posed.cells
        table = posed.endings(ramp.view(np.uint8))
    rests = [bytes([state]) * 2 * table.shape[2] for state in range(posed.states)[:_MOST_RESTS]]
    each_start = (
        dict.fromkeys(map(np.ndarray.tobytes, own)) for own in table.transpose(3, 0, 1, 2)
    )
    seen = Counter(itertools.chain(*each_start))
    repeated = [ending for ending, times in seen.most_common() if 1 < times < count]
    chosen = list(dict.fromkeys(rests + repeated))[: len(rests) + _MOST_OTHER_ANSWERS]
    return [np.frombuffer(ending, np.uint8).reshape(2, -1) for ending in chosen]


def balanced_density(posed: Posed, answers: list[Cells]) -> float:
    """Return a half, unless one answer suits most unbiased starts.

    Then return the nearest density at which that answer suits half, or else the fewest. A question
    that unbiased starts do pose, and that density does not settle, is an easier one elsewhere.
    """

    def shares(density: float) -> NDArray[np.float64]:
        starts = _probes(posed.cells, density)
        endings = posed.endings(starts)
        unchanged = (endings == starts).all(axis=(1, 2)).any(axis=0)
        return np.asarray(np.vstack([are_right(answers, endings), unchanged]).mean(axis=1))

    unbiased = shares(0.5)
    if unbiased.max() <= _LOPSIDED:
        return 0.5
    favourite = unbiased.argmax()
    best, least = 0.5, unbiased.max() - (_LOPSIDED - 0.5)
    middling = (_density(step) for step in range(-_MIDDLE, _MIDDLE + 1))
    if unbiased.max() <= _POSED and all(shares(each)[favourite] >= least for each in middling):
        return 0.5
    for step in sorted(range(-_GRID, _GRID + 1), key=abs)[1:]:
        share = shares(_density(step))[favourite]
        if share <= 0.5:
            inner, outer = step - math.copysign(1, step), float(step)
            for _ in range(_BISECTIONS):
                middle = (inner + outer) / 2
                above = shares(_density(middle))[favourite] > 0.5
                inner, outer = (middle, outer) if above else (inner, middle)
            return _density(outer)
        if share < least:
            best, least = _density(step), share
    return best


def _density(step: float) -> float:
    """Space densities by the arcsine, on which a start's density varies alike everywhere."""
    return round((1 + math.sin(step / _GRID * math.pi / 2)) / 2, 9)


def _probes(size: int, density: float) -> Cells:
    """Return fixed starts whose numbers of ones are evenly spaced quantiles of the binomial."""
    ranks = _ranks(size)
    quantiles = (np.arange(ranks.shape[1]) + 0.5) / ranks.shape[1]
    ones = binomial(size, density).cumsum().searchsorted(quantiles).astype(ranks.dtype)
    starts: Cells = (ranks < ones).view(np.uint8)
    return starts


@lru_cache(maxsize=4)
def _ranks(size: int) -> NDArray[np.unsignedinteger]:
    """Return, as (size, probes), the order in which each probe's cells come alive."""
    count = int(np.clip(_PROBE_CELLS // size, *_PROBES))
    draws = uniforms(replica_keys(0, 1), TEST, 1, (count + (count == size), size))[0]
    return np.ascontiguousarray(draws.argsort(axis=1).T, np.min_scalar_type(size))
