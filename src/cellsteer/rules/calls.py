"""The notation of named models: `forest_fire(growth=0.02, lightning=1e-4)`, or the name alone."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from cellsteer.base.errors import InputError
from cellsteer.rules.legends import Value
from cellsteer.rules.names import joined


def read(
    text: str, models: Mapping[str, Callable[..., Any]]
) -> tuple[str, dict[str, Value]] | None:
    """Return a model's name and the values given, or None if the text names no model."""
    head, bracket, rest = text.lower().partition("(")
    name = next((name for name in models if joined(name) == joined(head)), None)
    if name is None:
        return None
    if bracket and not rest.endswith(")"):
        raise InputError(f"the bracket after {name} is not closed")
    given: dict[str, Value] = {}
    in_order = iter(inspect.signature(models[name]).parameters)
    for word in filter(None, rest[:-1].split(",")):
        key, _, value = word.rpartition("=")
        key = key or next(in_order, "a further value")
        if key in given:
            raise InputError(f"it gives {key} twice; keep one")
        given[key] = _value(value)
    return name, given


def _value(word: str) -> Value:
    if re.fullmatch(r"[-+]?[0-9]{1,18}", word):
        return int(word)
    try:
        return float(word)
    except ValueError:
        return None if word == "none" else word.strip("'\"")


def with_defaults(
    name: str, model: Callable[..., Any], given: Mapping[str, Value]
) -> dict[str, Value]:
    """Return every parameter of a model. A whole number may come as a float, as in a sweep."""
    defaults = {key: each.default for key, each in inspect.signature(model).parameters.items()}
    if unknown := given.keys() - defaults.keys():
        raise InputError(
            f"{name} has no parameter {min(unknown)}; it takes {', '.join([*defaults, 'noise'])}"
        )
    values = defaults | {
        key: getattr(value, "item", lambda value=value: value)() for key, value in given.items()
    }
    for key, value in values.items():
        if type(defaults[key]) is int and isinstance(value, float) and value.is_integer():
            values[key] = int(value)
    return values


def spell(name: str, parameters: Mapping[str, Value]) -> str:
    words = [
        f"{key}={value}".removesuffix(".0")
        for key, value in parameters.items()
        if value is not None
    ]
    return f"{name}({','.join(words)})" if words else name
