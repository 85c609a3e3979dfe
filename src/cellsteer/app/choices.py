"""The fields for the parameters of all that a registry holds, shown when their owner is chosen."""

import math
import re
from collections.abc import Collection
from functools import partial
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin

from cellsteer.app import fields
from cellsteer.app.fields import Field
from cellsteer.base.errors import InputError
from cellsteer.base.parameters import REQUIRED, Parameter
from cellsteer.base.registry import Registry

Thing = TypeVar("Thing")

_FAR_BELOW = -(10**18)
_LEAST_BOUND = 1000
_BOUND_IN_DEFAULTS = 10  # A number may set the work of one frame, which nothing can interrupt.


class ParameterFields(Generic[Thing]):
    def __init__(
        self, registry: Registry[Thing], *, shared: Collection[str] = (), live: bool = False
    ) -> None:
        """The page has fields of its own for the `shared` parameters."""
        self._registry = registry
        self.fields = {
            f"{name}.{key}": field
            for name in registry.names
            for key, parameter in registry.parameters(name).items()
            if key not in shared
            and (field := _field(f"{name}: {key}", parameter, _range(registry, name, key), live))
        }

    def show(self, *names: str) -> None:
        for key, field in self.fields.items():
            field.view.visible = key.rpartition(".")[0] in names

    def maker(self, name: str, **shared: Any) -> "partial[Thing]":
        """Return what makes a thing from its fields. An empty field gives the default."""
        given = {
            key: field.value
            for key in self._registry.parameters(name)
            if (field := self.fields.get(f"{name}.{key}")) and field.value not in (None, "")
        }
        return self._registry.maker(name, given | shared)


def _range(registry: Registry[Any], name: str, key: str) -> tuple[float, float]:
    """Only a thing's constructor knows a parameter's range, which it names when it refuses one."""
    taken = registry.parameters(name)
    least = {other: 0 for other, each in taken.items() if each.default is REQUIRED}
    try:
        if taken[key].type in (int, float):
            registry.maker(name, least | {key: _FAR_BELOW})()
    except InputError as error:
        if span := re.match(
            rf"{key}=\S+ is out of range; .* from (\S+) (?:to (\S+)|up)$", str(error)
        ):
            return float(span[1].replace(",", "")), float((span[2] or "inf").replace(",", ""))
    return -math.inf, math.inf


def _field(label: str, parameter: Parameter, span: tuple[Any, Any], live: bool) -> Field | None:
    """Return None for what no field can hold, such as an array."""
    stated, default, _ = parameter
    label, value = label.capitalize().replace("_", " "), None if default is REQUIRED else default
    if stated in (int, float):
        bound = max(_LEAST_BOUND, _BOUND_IN_DEFAULTS * abs(value or 0))
        field = (fields.whole if stated is int else fields.real)(
            label, 0, max(span[0], -bound), min(span[1], bound)
        )
        field.widget.placeholder = "" if default is REQUIRED else "default"
    elif stated is str:
        field, value = fields.text(label, ""), value or ""
    elif stated is bool or get_origin(stated) is Literal:
        options = [value, *(get_args(stated) or (False, True))]
        field = fields.choice(label, {str(option): option for option in options})
    else:
        return None
    field.widget.value, field.live = value, live
    return field
