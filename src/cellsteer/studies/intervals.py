"""95% intervals over independent runs."""

import math
from collections.abc import Mapping
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from cellsteer.base.estimates import CONFIDENCE, student
from cellsteer.studies.claims import Estimate


def mean_of(samples: ArrayLike, within: tuple[float, float] = (-math.inf, math.inf)) -> Estimate:
    """Return the mean of one sample a run, with Student's interval cut to what is possible."""
    values = np.ravel(samples)
    mean, low, high = (float(x) for x in _student(values, within))
    return Estimate(mean, low, high, values.size)


def fraction_of(samples: ArrayLike) -> Estimate:
    """Return the mean of a quantity between 0 and 1, such as a density or a probability."""
    return mean_of(samples, within=(0, 1))


def share_of(passed: ArrayLike) -> Estimate:
    """Return the share of runs that passed, with the exact (Clopper-Pearson) interval."""
    runs = np.size(passed)
    count = int(np.count_nonzero(passed))
    interval = stats.binomtest(count, runs).proportion_ci(CONFIDENCE)
    return Estimate(count / runs, float(interval.low), float(interval.high), runs)


def curve_of(panel: str, curve: str, x: ArrayLike, samples: NDArray[Any]) -> pd.DataFrame:
    """Return a figure's rows for one curve of fractions, from samples shaped (runs, len(x))."""
    mean, low, high = _student(samples, within=(0, 1))
    return _curve(panel, curve, x, mean, low, high, len(samples))


def curve_through(panel: str, curve: str, points: Mapping[Any, Estimate]) -> pd.DataFrame:
    """Return a figure's rows for one curve, from an estimate at each x."""
    return _curve(panel, curve, list(points), *zip(*map(astuple, points.values()), strict=True))


def _curve(*columns: Any) -> pd.DataFrame:
    names = ("panel", "curve", "x", "mean", "low", "high", "runs")
    return pd.DataFrame(dict(zip(names, columns, strict=True)))


def _student(samples: NDArray[Any], within: tuple[float, float]) -> tuple[Any, Any, Any]:
    mean, low, high = student(samples)
    return mean, np.clip(low, *within), np.clip(high, *within)
