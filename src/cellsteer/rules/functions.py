"""Tabulate a user's function, and refuse one that draws its outputs at random."""

import copy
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

from cellsteer.base.errors import InputError
from cellsteer.base.limits import require_memory
from cellsteer.rules.tables import Table

Function: TypeAlias = Callable[..., Any]
Case: TypeAlias = tuple[Any, ...]  # The arguments of one call.
Cases: TypeAlias = Callable[[], Iterator[Case]]
Output: TypeAlias = int | tuple[float, ...]

_ROUNDING = 1e-6  # Of chances, which may have been computed in single precision.
# A function is asked again at least once, and then until either of these is spent.
_MOST_CALLS = 2**13
_MOST_SECONDS = 0.05
_MOST_OBJECTS = 2000  # Searched for generators.
_CONFIRMATIONS = 8  # Another thread may move a generator, but hardly during each of these calls.


def tabulate(function: Function, cases: Cases, states: int) -> Table:
    """Return each case's next state, or if any case has chances the (cases, states) chances.

    A rare coin may never change an output, so the generators in reach are watched as well.
    """
    if not callable(function):
        raise InputError(f"function={reprlib.repr(function)} cannot be called; pass a function")
    outputs = [_output(function, case, states) for case in cases()]
    if needs_checking(function):
        stride = len(outputs) // _MOST_CALLS + 1
        _require_no_draws(function, [*islice(cases(), 0, None, stride)], outputs[::stride], states)
    if all(type(output) is int for output in outputs):
        return np.array(outputs, np.uint8)
    require_memory(8 * states * len(outputs), "the chances", "use fewer states or neighbours")
    certain = np.eye(states)
    return np.array([certain[each] if type(each) is int else each for each in outputs])


def needs_checking(function: Function) -> bool:
    """The named models are known to be sound, and a sweep builds hundreds of them."""
    return getattr(function, "__module__", None) != "cellsteer.rules.models"


def require_alike(function: Function, one: Case, other: Case, states: int, fix: str) -> None:
    """Refuse a function that tells apart two cases which share an entry of its table."""
    outputs = [_output(function, case, states) for case in (one, other)]
    if outputs[0] == outputs[1]:
        return
    first, second = (np.arange(states) == each if type(each) is int else each for each in outputs)
    if not np.allclose(first, second, rtol=0, atol=_ROUNDING):
        raise InputError(
            f"the rule's function returned {reprlib.repr(outputs[0])} for {_spelled(one)}, but "
            f"{reprlib.repr(outputs[1])} for {_spelled(other)}; {fix}"
        )


def _require_no_draws(
    function: Function, cases: list[Case], outputs: list[Output], states: int
) -> None:
    before = {generator: _state(generator) for generator in _generators(function)}
    deadline = time.monotonic() + _MOST_SECONDS
    for _ in range(_MOST_CALLS // len(cases)):
        for case, first in zip(cases, outputs, strict=True):
            if (again := _output(function, case, states)) != first:
                raise _not_a_table(f"returned both {first} and {again}", case)
        if time.monotonic() > deadline:
            break
    for generator in (each for each, state in before.items() if _state(each) != state):
        for case in cases:
            if all(_draws(function, case, generator) for _ in range(_CONFIRMATIONS)):
                raise _not_a_table("draws a random number", case)


def _output(function: Function, case: Case, states: int) -> Output:
    try:
        output = function(*map(copy.copy, case))
    except (IndexError, TypeError) as error:
        raise InputError(
            f"the rule's function raised {error!r} for {_spelled(case)}; from_counts passes the "
            f"cell and a count for each of states={states}, and from_function the block alone"
        ) from error
    plain = output.tolist() if isinstance(output, np.ndarray | np.generic) else output
    if isinstance(plain, Real):
        if 0 <= plain < states and plain == int(plain):  # type: ignore[operator, call-overload]
            return int(float(plain))
        if states == 2 and 0 < plain < 1:  # type: ignore[operator]
            return 1 - float(plain), float(plain)
    if isinstance(plain, dict) and all(state in range(states) for state in plain):
        plain = [plain.get(state, 0) for state in range(states)]
    fault = f"the rule's function returned {reprlib.repr(output)} for {_spelled(case)}; "
    if not (
        isinstance(plain, list | tuple)
        and len(plain) == states
        and all(isinstance(each, Real) for each in plain)
    ):
        one = (
            "0, 1 or a probability between them"
            if states == 2
            else f"a state from 0 to {states - 1}"
        )
        raise InputError(
            f"{fault}it must return {one}, or a chance for each of the {states} states "
            "that states= gives it"
        )
    if not (min(plain) >= -_ROUNDING and abs(sum(plain) - 1) <= _ROUNDING):
        raise InputError(
            f"{fault}chances must be 0 or more and sum to 1, and these sum to {sum(plain):.9g}"
        )
    chances = [min(max(float(chance), 0.0), 1.0) for chance in plain]
    return (1 - chances[1], chances[1]) if states == 2 else tuple(chances)


def _spelled(case: Case) -> str:
    return " and ".join(str(np.asarray(argument).tolist()) for argument in case)


def _not_a_table(fault: str, case: Case) -> InputError:
    return InputError(
        f"the rule's function {fault} for {_spelled(case)}, and a table would keep one draw for "
        "ever; draw nothing, and return the probability of a live cell, or of each state"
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


def _draws(function: Function, case: Case, generator: object) -> bool:
    before = _state(generator)
    function(*map(copy.copy, case))
    return _state(generator) != before
