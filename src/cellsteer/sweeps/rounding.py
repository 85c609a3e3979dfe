"""Values that differ only by the rounding of floating point, as 0.3 and 0.1 + 0.2, are one point.

A seed comes from a value's exact digits. So nothing is rounded: a value gives way to its twin.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from cellsteer.sweeps.grid import ParameterGrid, Parameters, canonical

_TYPED_DIGITS = 14  # A number with no more than these is meant as it stands.
_TRUSTED_DIGITS = 12  # Of any other. The error of `np.arange` grows with its length.
_NEGLIGIBLE = 1e-9  # Of a range's step, or of a result.


def aligned(grid: ParameterGrid, fixed: Parameters, vary: dict[str, list[Any]]) -> ParameterGrid:
    """Return the grid with a folder's values in place of their twins, and with no twins left."""
    return replace(
        grid,
        fixed={
            name: _merged([value], [fixed[name]] if name in fixed else [])[0]
            for name, value in grid.fixed.items()
        },
        vary={name: _merged(values, vary.get(name, [])) for name, values in grid.vary.items()},
    )


def alike(first: Any, second: Any) -> bool:
    """Whether two results are equal, but for the last digits, which machines may differ in."""
    if isinstance(first, list | np.ndarray) and isinstance(second, list | np.ndarray):
        return len(first) == len(second) and all(map(alike, first, second))
    if isinstance(first, float) and isinstance(second, float):
        close = math.isclose(first, second, rel_tol=_NEGLIGIBLE)
        return close or (math.isnan(first) and math.isnan(second))
    return np.array_equal(first, second)


def _merged(values: list[Any], stored: list[Any]) -> list[Any]:
    exact = set(map(_key, stored))
    first = dict(zip(map(_key, _tidied(stored)[::-1]), stored[::-1], strict=True))
    chosen = [
        value if _key(value) in exact else first.setdefault(_key(tidy), value)
        for value, tidy in zip(values, _tidied(values), strict=True)
    ]
    return list({_key(value): value for value in chosen}.values())


def _key(value: Any) -> object:
    return value if type(value) in (int, float) else canonical(value)


def _tidied(values: list[Any]) -> list[Any]:
    tidied = list(values)
    for at, value in enumerate(values):
        if isinstance(value, list):
            tidied[at] = _tidied(value)
        elif isinstance(value, dict):
            tidied[at] = {name: _tidied([item])[0] for name, item in value.items()}
        elif isinstance(value, float) and not value.is_integer():
            if _stands_for_zero(values, at):
                tidied[at] = 0
            elif _rounded(value, _TYPED_DIGITS) != value:
                tidied[at] = _rounded(value, _TRUSTED_DIGITS)
    return tidied


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _stands_for_zero(values: list[Any], at: int) -> bool:
    """Whether a value is the residue, such as 2e-16, of an even range that passes through 0."""
    if abs(values[at]) > _NEGLIGIBLE:
        return False
    for first in range(max(at - 2, 0), at + 1):
        match values[first : first + 3]:
            case [int() | float() as a, int() | float() as b, int() | float() as c]:
                if math.isclose(b - a, c - b) and abs(values[at]) < _NEGLIGIBLE * abs(b - a):
                    return True
    return False
