"""Checks of users' arguments. Each returns the value in the one form that inner code trusts."""

import math
import sys
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.errors import InputError
from cellsteer.base.limits import require_memory

Cells: TypeAlias = NDArray[np.uint8]
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Option = TypeVar("Option", bound=str)


def whole_number(name: str, value: object, low: int = 0, high: float = math.inf) -> int:
    """Return `value` as an int from `low` to `high`."""
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, Integral)):
        raise InputError(f"{name}={value!r} is not an integer; use one {_span(low, high)}")
    if not low <= int(value) <= high:
        raise InputError(f"{name}={value} is out of range; use an integer {_span(low, high)}")
    return int(value)


def real_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputError(f"{name}={value!r} is not a number; use one {_span(low, high)}")
    number: Any = value.item() if isinstance(value, np.generic) else value
    if not (low <= number <= high and abs(number) <= sys.float_info.max):
        raise InputError(f"{name}={value} is out of range; use a number {_span(low, high)}")
    return float(value)


def real_numbers(name: str, values: ArrayLike, low: float, high: float) -> Floats:
    """Return a copy of `values` as finite floats from `low` to `high`."""
    array = numeric(name, values).astype(np.float64, order="C")
    wrong = ~(np.isfinite(array) & (array >= low) & (array <= high))
    if wrong.any():
        raise InputError(
            f"{first_wrong(name, array, wrong)} is out of range; use a number {_span(low, high)}"
        )
    return array


def integers(name: str, values: ArrayLike) -> Integers:
    """Return `values` as integers, refusing any that would change."""
    array = numeric(name, values)
    if (
        array.dtype.kind in "uf"
        and (wrong := ~(np.abs(array) < 2**62) | (np.floor(array) != array)).any()
    ):
        raise InputError(f"{first_wrong(name, array, wrong)} is not an integer; give integers only")
    return array.astype(np.int64, copy=False)


def one_of(name: str, value: object, options: Collection[Option]) -> Option:
    """Return the option that `value` names."""
    for option in options:
        if isinstance(value, str) and value == option:
            return option
    raise InputError(f"{name}={value!r} is unknown; use {' or '.join(map(repr, options))}")


def flag(name: str, value: object) -> bool:
    """Return `value` as a bool, refusing what is merely truthy, such as the text "false"."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name}={value!r} is neither true nor false; give one of the two")
    return bool(value)


def is_on_gpu(array: object) -> bool:
    """Recognise a CuPy array without importing CuPy."""
    return type(array).__module__.partition(".")[0] == "cupy"


def on_host(cells: Any) -> Cells:
    copy: Cells = cells.get() if is_on_gpu(cells) else cells
    return copy


def cells_anywhere(name: str, values: Any, states: int = 2) -> Cells:
    """Do as `checked_cells` does, but leave a CuPy array, which has two states, on the GPU."""
    if not is_on_gpu(values):
        return checked_cells(name, values, states)
    if not (values.size and ((values == 0) | (values == 1)).all()):
        raise InputError(f"{name} is empty, or not all 0 and 1; threshold it, as in {name} > 0")
    cells: Cells = values.astype(np.uint8, order="C", copy=False)
    return cells


def binary_cells(name: str, values: ArrayLike) -> Cells:
    return checked_cells(name, values, 2)


def checked_cells(name: str, values: ArrayLike, states: int) -> Cells:
    """Return `values` as contiguous bytes below `states`, without a copy if they are so already."""
    array = numeric(name, values)
    if array.size == 0:
        raise InputError(f"{name} is empty (shape {array.shape}); give every axis a cell or more")
    # A broadcast view may stand for any number of cells.
    require_memory(array.size, name, "use fewer cells")
    if array.dtype == np.bool_:
        return array.astype(np.uint8, order="C")
    if array.dtype == np.uint8 and array.max() < states:
        return np.asarray(array, order="C")
    with np.errstate(invalid="ignore"):
        cells = array.astype(np.uint8, order="C")
    if (wrong := (cells != array) | (cells > states - 1)).any():
        fault = (
            f"is not among the rule's {states} states; give whole numbers from 0 to {states - 1}"
        )
        if states == 2:
            fault = f"is neither 0 nor 1; threshold the values first, as in {name} > 0"
        raise InputError(f"{first_wrong(name, array, wrong)} {fault}")
    return cells


def numeric(name: str, values: ArrayLike) -> NDArray[Any]:
    if is_on_gpu(values):
        raise InputError(f"{name} is on the GPU, where this call cannot use it; pass {name}.get()")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} is ragged; give every row the same length") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds something other than real numbers; give numbers only")
    return array


def first_wrong(name: str, array: NDArray[Any], wrong: Mask) -> str:
    """Spell the first wrong entry, as in `cells[2, 3]=7`."""
    index = np.unravel_index(np.argmax(wrong), array.shape)
    place = f"[{', '.join(map(str, index))}]" if index else ""
    return f"{name}{place}={array[index]}"


def _span(low: float, high: float) -> str:
    if high == math.inf:
        return "that is finite" if low == -math.inf else f"from {low:,} up"
    return f"up to {high:,}" if low == -math.inf else f"from {low:,} to {high:,}"
