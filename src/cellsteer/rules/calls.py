"""The notation of named models: `forest_fire(growth=0.02, lightning=1e-4)`, or the name alone."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from cellsteer.base.checks import real_number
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
    keys = list(inspect.signature(models[name]).parameters)
    for place, word in enumerate(rest[:-1].rstrip(",").split(",") if rest[:-1] else []):
        key, _, value = word.rpartition("=")
        if not value or not (key or (place < len(keys) and list(given) == keys[:place])):
            raise InputError(
                f"write each value as name=value; {name} takes {', '.join([*keys, 'noise'])}"
            )
        key = key or keys[place]
        if key in given:
            raise InputError(f"it gives {key} twice; keep one")
        given[key] = _value(value)
    return name, given


def _value(word: str) -> Value:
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
    return defaults | {key: _plain(key, value, defaults[key]) for key, value in given.items()}


def _plain(key: str, value: object, default: Value) -> Value:
    """Return a value that `spell` can write, since the text of a model must read back."""
    if value is None or isinstance(value, str):
        return value
    number = real_number(key, value)
    return int(number) if type(default) is int and number.is_integer() else number


def spell(name: str, parameters: Mapping[str, Value]) -> str:
    words = [
        f"{key}={value}".removesuffix(".0")
        for key, value in parameters.items()
        if value is not None
    ]
    return f"{name}({','.join(words)})" if words else name
