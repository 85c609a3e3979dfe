"""What floating point allows a planner to promise."""

import math
import sys

import numpy as np

from cellsteer.base.checks import Floats, whole_number
from cellsteer.base.limits import MAX_STEPS

EPSILON = sys.float_info.epsilon
ROUNDING = 8 * EPSILON  # A relative change this small may be mere rounding.

_FINEST = 1e-22  # Far below rounding, since a small value may lie among large ones.


def magnitude(values: Floats) -> float:
    return max(float(values.max()), -float(values.min()))


def attainable(tolerance: float, size: float) -> float:
    """Return `tolerance`, unless it is finer than refinement gets from values of this size."""
    return max(tolerance, _FINEST * size, sys.float_info.min)


def is_converged(error: float, tolerance: float, values: Floats) -> bool:
    if error <= tolerance:
        return True
    return error <= ROUNDING * float(np.abs(values).max(where=np.isfinite(values), initial=0))


def checked_cap(max_sweeps: int | None) -> float:
    return math.inf if max_sweeps is None else whole_number("max_sweeps", max_sweeps, 1, MAX_STEPS)
