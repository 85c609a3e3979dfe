"""A user's function as an experiment."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from cellsteer.base.errors import InputError
from cellsteer.sweeps.experiments import Call, Experiment
from cellsteer.sweeps.fingerprints import Fingerprint, fingerprint

SEEDS = ("rng", "seed")


def from_function(function: Callable[..., Any]) -> Experiment:
    """The function gets each run's seed as `rng` or `seed`, if it has such a parameter."""
    signature = inspect.signature(function)
    seeded = [name for name in SEEDS if name in signature.parameters]
    others = [p for name, p in signature.parameters.items() if name not in seeded]
    perform, inner = partial(_call_function, function, seeded), beneath(function)
    name, signature = f"{inner.__name__} (function)", signature.replace(parameters=others)
    return Experiment(name, signature, perform, _columns, modules=(inner.__module__,))


def fingerprint_of(experiment: Any) -> Fingerprint:
    """Return what an experiment or a controller reaches now. Ours are known by name alone."""
    if isinstance(experiment, str):
        return Fingerprint({}, uses_cellsteer=True)
    inner = beneath(experiment)
    try:
        return fingerprint(experiment, inner.__name__, inner.__module__)
    except RecursionError as error:
        raise InputError(
            f"{inner.__name__} reaches values that are nested too deeply to tell whether they "
            "change; make them inside the function"
        ) from error


def beneath(function: Callable[..., Any]) -> Any:
    """Return the function, or the class of a callable object, beneath any `partial`."""
    if isinstance(function, partial):
        return beneath(function.func)
    return function if hasattr(function, "__name__") else type(function)


def _call_function(
    function: Callable[..., Any], seeded: list[str], call: Call, /, **parameters: Any
) -> Any:
    return function(**parameters, **dict.fromkeys(seeded, call["rng"]))


def _columns(result: Any) -> Mapping[str, Any]:
    return result if isinstance(result, Mapping) else {"value": result}
