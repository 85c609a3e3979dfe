"""Turn plain Python functions into CUDA kernels, each compiled for one variant.

Kernels read the global `variant`. Here they are rebuilt around a real one, whose fields `cupyx.jit`
treats as constants, so a kernel holds only the branches and the circuit that it needs.
"""

import warnings
from collections.abc import Callable
from functools import lru_cache
from types import FunctionType
from typing import Any, NamedTuple

from cupyx import jit

from cellsteer.circuits.gates import Circuit
from cellsteer.circuits.source import python_function


class Variant(NamedTuple):
    rings: bool = False
    periodic: bool = True
    mixed: bool = False
    digits: int = 1
    """Rules in the data: one, or one for each binary digit of a probabilistic rule."""
    items: int = 1
    """Of the data, for each of them."""
    shared_items: int = 0
    """Of a lattice and its next state, if they fit in a block's shared memory."""
    learning: bool = False
    decide: Any = None

    def running(self, circuit: Circuit) -> "Variant":
        return self._replace(decide=_compiled(circuit))


variant = Variant()


@lru_cache(maxsize=256)
def kernel(function: Callable[..., None], chosen: Variant = variant) -> Any:
    """Return a kernel to launch. It compiles when it first runs, and CuPy keeps it on disk."""
    return _ported(function, chosen, device=False)


@lru_cache(maxsize=4096)
def _ported(function: Any, chosen: Variant, device: bool) -> Any:
    """Rebuild a function so that each one that it calls is a device function too."""
    names = {}
    for name in function.__code__.co_names:
        if name in function.__globals__:
            value = chosen if name == "variant" else function.__globals__[name]
            names[name] = _ported(value, chosen, True) if isinstance(value, FunctionType) else value
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # The interface is marked as experimental.
        return jit.rawkernel(device=device)(FunctionType(function.__code__, names))


@lru_cache(maxsize=256)
def _compiled(circuit: Circuit) -> Any:
    gates = {gate.__name__: gate for gate in (select, majority, product)}
    return _ported(python_function("gates", circuit, gates), variant, True)


def select(condition: Any, if_set: Any, if_clear: Any) -> Any:
    return condition & if_set | ~condition & if_clear


def majority(a: Any, b: Any, c: Any) -> Any:
    """Sharing nothing with the sum beside it, this becomes one three-input instruction."""
    return a & b | c & (a | b)


def product(word: Any, data: Any, slot: int) -> Any:
    """The multiplier works beside the logic units, which the rest of a tree keeps busy."""
    return word * data[2 * slot + 1] + data[2 * slot]
