"""A class's parameters, read from its signature and its docstring."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import cache, partial, reduce
from operator import or_
from types import NoneType, UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin

REQUIRED: Any = inspect.Parameter.empty
"""The default of a parameter that has none."""


class Parameter(NamedTuple):
    type: Any
    """The annotation without `| None`, or else the default's type."""
    default: Any
    help: str
    """The first sentence under its name in the NumPy-style docstring."""


@cache
def parameters_of(make: Callable[..., object]) -> Mapping[str, Parameter]:
    """Return what a class or a function takes by name. A `partial` may give it other defaults."""
    docstring = inspect.getdoc(partial(make).func) or ""
    return {
        name: Parameter(_type(parameter), parameter.default, _help(name, docstring))
        for name, parameter in inspect.signature(make, eval_str=True).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def _type(parameter: inspect.Parameter) -> Any:
    stated = parameter.annotation
    if stated is parameter.empty:
        return type(parameter.default)
    if get_origin(stated) in (Union, UnionType):
        return reduce(or_, (member for member in get_args(stated) if member is not NoneType))
    return stated


def _help(name: str, docstring: str) -> str:
    entry = re.search(rf"^(?:\w+, )*{name}(?:, \w+)*(?: : .*)?((?:\n +.+)+)", docstring, re.M)
    return re.split(r"(?<=\.) ", " ".join(entry[1].split()))[0] if entry else ""
