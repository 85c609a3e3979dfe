"""Things that users choose by name: controllers, tasks and rovers.

The command, sweeps and the laboratory learn the names and the parameters from a registry alone.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from cellsteer.base.checks import one_of
from cellsteer.base.errors import InputError
from cellsteer.base.parameters import REQUIRED, Parameter, parameters_of

Thing = TypeVar("Thing")


@dataclass(frozen=True)
class Registry(Generic[Thing]):
    noun: str
    makers: dict[str, Callable[..., Thing]]
    """Classes, or a `partial` for other defaults. A second name for one is another spelling."""

    @property
    def names(self) -> list[str]:
        """The first name of each."""
        return list(dict.fromkeys(map(self.first_name, self.makers)))

    def first_name(self, name: object) -> str:
        """Return the usual spelling of a name, refusing one that is unknown."""
        spelled = name.strip().lower() if isinstance(name, str) else name
        make = self.makers[one_of(self.noun, spelled, self.makers)]
        return next(first for first, other in self.makers.items() if other is make)

    def parameters(self, *names: str) -> dict[str, Parameter]:
        """Return what these take, or all. Of two that share a parameter, the first describes it."""
        found: dict[str, Parameter] = {}
        for name in names or self.names:
            for key, parameter in parameters_of(self.makers[self.first_name(name)]).items():
                if found.setdefault(key, parameter).type != parameter.type:
                    raise TypeError(f"{key} has another type in {name} than elsewhere; rename it")
        return found

    def owners(self, parameter: str) -> list[str]:
        return [name for name in self.names if parameter in self.parameters(name)]

    def maker(self, name: str, given: Mapping[str, Any]) -> "partial[Thing]":
        """Bind every parameter of one thing: to its value in `given`, or if None, its default."""
        arguments = {
            key: parameter.default if given.get(key) is None else given[key]
            for key, parameter in self.parameters(name).items()
        }
        if missing := [key for key, value in arguments.items() if value is REQUIRED]:
            raise InputError(f"the {name} {self.noun} needs {missing[0]}; give it a value")
        return partial(self.makers[self.first_name(name)], **arguments)

    def require_used(self, names: Collection[str], given: Mapping[str, Any]) -> None:
        """Refuse a value that only things other than the chosen `names` would take."""
        unused = self.parameters().keys() - self.parameters(*names).keys()
        if stray := [key for key, value in given.items() if key in unused and value is not None]:
            raise InputError(
                f"{stray[0]} belongs to the {' or '.join(self.owners(stray[0]))} {self.noun}; "
                f"leave it out for {' and '.join(names)}"
            )
