"""Tabulate a user's function, and refuse one that draws its outputs at random."""

import gc
import pickle
import random
import reprlib
import time
from collections.abc import Callable, Iterator
from itertools import islice
from numbers import Real
from types import FunctionType, ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.errors import InputError

Block: TypeAlias = NDArray[np.int64]
Function: TypeAlias = Callable[[Block], Any]

# A function is asked again at least once, and then until either of these is spent.
_MOST_CALLS = 2**13
_MOST_SECONDS = 0.05
_MOST_OBJECTS = 2000  # Searched for generators.
_CONFIRMATIONS = 8  # Another thread may move a generator, but hardly during each of these calls.


def tabulate(function: Function, blocks: Block) -> list[float]:
    """Return the output for each block.

    A rare coin may never change an output, so the generators in reach are watched as well.
    """
    outputs = [_output(function, block) for block in blocks]
    states = {generator: _state(generator) for generator in _generators(function)}
    deadline = time.monotonic() + _MOST_SECONDS
    for _ in range(_MOST_CALLS // len(blocks)):
        for block, first in zip(blocks, outputs, strict=True):
            if (again := _output(function, block)) != first:
                raise _not_a_table(f"returned both {first} and {again}", block)
        if time.monotonic() > deadline:
            break
    for generator in (each for each, state in states.items() if _state(each) != state):
        for block in blocks:
            if all(_draws(function, block, generator) for _ in range(_CONFIRMATIONS)):
                raise _not_a_table("draws a random number", block)
    return outputs


def _output(function: Function, block: Block) -> float:
    output = function(block.copy())
    number = output[()] if isinstance(output, np.ndarray) else output
    if not isinstance(number, Real | np.bool_) or not 0 <= float(number) <= 1:
        raise InputError(
            f"the rule's function returned {reprlib.repr(output)} for {block.tolist()}; "
            "it must return 0, 1 or a probability between them"
        )
    return float(number)


def _not_a_table(fault: str, block: Block) -> InputError:
    only = "" if block.ndim == 2 else " (which only a two-dimensional rule may have)"
    return InputError(
        f"the rule's function {fault} for {block.tolist()}, and a table would keep one draw for "
        f"ever; draw nothing, and return the probability of a live cell{only}"
    )


def _generators(function: Function) -> list[object]:
    """Return the global generators, and those that the function reaches in a few steps."""
    found = (random.Random, np.random.Generator, np.random.RandomState)
    return [random, np.random] + [
        each
        for each in islice(_reached(function), _MOST_OBJECTS)
        if issubclass(type(each), found) and not isinstance(each, random.SystemRandom)
    ]


def _reached(start: object) -> Iterator[object]:
    """Yield what an object refers to, nearest first. Of globals, only those that code names."""
    queue, seen = [start], {id(start)}
    for each in queue:
        yield each
        if isinstance(each, FunctionType):
            held = [each.__closure__, each.__defaults__, each.__kwdefaults__]
            held += map(each.__globals__.get, each.__code__.co_names)
        else:
            held = [] if isinstance(each, ModuleType | type) else gc.get_referents(each)
        fresh = {id(other): other for other in held[:_MOST_OBJECTS] if id(other) not in seen}
        seen.update(fresh)
        queue += fresh.values()


def _state(generator: Any) -> bytes:
    if generator is random:
        return pickle.dumps(random.getstate())
    return pickle.dumps(generator.get_state(legacy=False) if generator is np.random else generator)


def _draws(function: Function, block: Block, generator: object) -> bool:
    before = _state(generator)
    function(block.copy())
    return _state(generator) != before
