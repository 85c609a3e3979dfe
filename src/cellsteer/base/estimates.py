"""Means and shares, each with the ends of its 95% interval."""

from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Floats

CONFIDENCE = 0.95

_QUANTILE = (1 + CONFIDENCE) / 2


def student(samples: ArrayLike, axis: int = 0) -> tuple[Any, Any, Any]:
    """Average over independent runs along `axis`. With one run, the ends are NaN."""
    values = np.asarray(samples)
    runs, mean = values.shape[axis], values.mean(axis=axis)
    spread = values.std(axis=axis, ddof=1) if runs > 1 else np.nan
    margin = student_margin(spread, runs)
    return mean, mean - margin, mean + margin


def student_margin(deviation: Any, runs: Any) -> Any:
    """Return half the width of a mean's interval, given the sample's standard deviation."""
    from scipy.special import stdtrit

    return stdtrit(runs - 1, _QUANTILE) * deviation / np.sqrt(runs)


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Return a share of independent trials, and Wilson's interval."""
    share = np.divide(successes, trials)
    pull = np.divide(NormalDist().inv_cdf(_QUANTILE) ** 2, trials)
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return share, np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)
