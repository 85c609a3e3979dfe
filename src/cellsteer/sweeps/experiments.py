"""What a sweep needs of an experiment, and the check of a grid against it."""

import difflib
import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from itertools import product
from string import digits
from typing import Any, TypedDict

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.base.registry import Registry
from cellsteer.engines.job import Progress
from cellsteer.rules.rule import shortened
from cellsteer.sweeps.grid import ParameterGrid, Parameters, listed


class Call(TypedDict):
    """What the sweep, and not its grid, decides of one call."""

    rng: int
    threads: int
    progress: Progress | None


REHEARSAL = Call(rng=0, threads=1, progress=None)


@dataclass(frozen=True)
class Experiment:
    name: str
    signature: inspect.Signature
    perform: Callable[..., Any]
    """Takes a `Call` and the parameters."""
    measure: Callable[[Any], Mapping[str, Any]]
    """Turns a result into columns."""
    batches: bool = False
    """Whether `rng` may be a `SeedBatch`, which makes each column a list."""
    stacked: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)
    """The parameters that may differ within a batch, each with the check of one value."""
    rehearse: Callable[[Parameters], object] | None = None
    """Raises what `perform` would say of some parameters, at next to no cost."""
    modules: tuple[str, ...] = ()
    """Where the user's function or controllers are defined."""
    registry: Registry[Any] | None = None
    """What one parameter, named as its noun, chooses from."""
    own_choices: tuple[str, ...] = ()
    """The user's additions to the registry, by name."""
    own_parameters: tuple[str, ...] = ()
    """Those of the grid's parameters that these take."""

    def columns(self, result: Any) -> dict[str, Any]:
        """Return what `measure` finds, as plain data."""
        return {name: _plain_result(name, value) for name, value in self.measure(result).items()}

    def check(self, grid: ParameterGrid) -> None:
        """Refuse a grid with a wrong name or, as far as can be known, a wrong value."""
        self._check_names([*grid.fixed, *grid.vary])
        if self.registry:
            noun = self.registry.noun
            usual = grid.fixed.get(noun, self.signature.parameters[noun].default)
            names = [name for name in grid.vary.get(noun, [usual]) if name is not None]
            given = grid.fixed | grid.vary | dict.fromkeys(self.own_parameters)
            ours = [name for name in names if name not in self.own_choices]
            self.registry.require_used(ours, given)
            stray = [key for key in self.registry.parameters() if given.get(key) is not None]
            if names and not ours and stray:
                raise InputError(f"{' and '.join(names)} has no {stray[0]} to set; leave it out")
        if self.rehearse is None:
            return
        stacked = self.stacked.keys() & grid.vary.keys()
        for name in stacked:
            for value in grid.vary[name]:
                self.stacked[name](value)
        axes = (values[:1] if name in stacked else values for name, values in grid.vary.items())
        for values in product(*axes):
            point = dict(zip(grid.vary, values, strict=True))
            try:
                self.rehearse(grid.fixed | point)
            except InputError as error:
                place = ", ".join(f"{name}={shortened(value)!r}" for name, value in point.items())
                raise InputError(f"at {place}: {error}" if place else str(error)) from error

    def _check_names(self, names: list[str]) -> None:
        parameters = self.signature.parameters.values()
        known = {
            p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
        }
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            require_known(names, known, "parameter")
        for name, parameter in known.items():
            if parameter.default is parameter.empty and name not in names:
                raise InputError(f"the experiment needs {name}; fix it or vary it")


def _plain_result(name: object, value: Any) -> Any:
    if isinstance(name, str):
        if value is None or type(value) in (bool, int, float, str):
            return value
        if isinstance(value, list | tuple):  # NumPy would give all the items one type.
            return [_plain_result(name, item) for item in value]
        if (array := np.asarray(value)).dtype.kind in "biufU":
            return listed(array)
    raise InputError(
        f"the result {name!r} is a {type(value).__name__}; return numbers, text or arrays, "
        "alone or in a dict by name"
    )


def require_known(names: Collection[str], known: Collection[str], what: str) -> None:
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(name.lower(), known, n=1)
            stem = near[0].rstrip(digits) if near else ""
            # Of a numbered series, the nearest in spelling is no likelier than the rest.
            series = [each for each in known if not near or each.rstrip(digits) == stem]
            alone = near and len(series) == 1
            fix = f"did you mean {near[0]!r}?" if alone else f"use one of {', '.join(series)}"
            raise InputError(f"{name!r} is not a {what}; {fix}")
