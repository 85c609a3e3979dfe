"""What steers in a grid that holds only plain data. A user's controller goes by a name there."""

import inspect
from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_VALUES
from cellsteer.control import Controller, Lesson, Strategy
from cellsteer.control.names import CONTROLLERS
from cellsteer.rules import as_rule
from cellsteer.sweeps.experiments import REHEARSAL, Call, Experiment
from cellsteer.sweeps.functions import SEEDS, beneath
from cellsteer.sweeps.grid import ParameterGrid, Parameters
from cellsteer.sweeps.rule_parameters import MODEL_PARAMETERS


def named_apart(fixed: Any, vary: Any) -> tuple[Any, Any, dict[str, Any]]:
    """Return the tables with names in place of the user's controllers, and those by name."""
    own: dict[str, Any] = {}

    def named(given: Any, name: Any = None) -> Any:
        if isinstance(given, str) and name not in (None, given):
            raise InputError(f"the controller {given!r} has a name; write {given!r}: {given!r}")
        if isinstance(given, str) or given is None:
            return given
        if not (_is_made(given) or callable(given)):
            raise InputError(
                f"controller={given!r} is not a controller; give an object with .view and .begin, "
                "or a class or a function that makes one"
            )
        name = name_of(given) if name is None else str(name)
        if name in own or name.strip().lower() in CONTROLLERS.makers:
            raise InputError(
                f"two controllers go by the name {name}; vary over a dict of them by other names"
            )
        own[name] = given
        return name

    if isinstance(fixed, Mapping) and "controller" in fixed:
        fixed = {**fixed, "controller": named(fixed["controller"])}
    axis = vary.get("controller") if isinstance(vary, Mapping) else None
    if isinstance(axis, Mapping):
        vary = {**vary, "controller": [named(given, name) for name, given in axis.items()]}
    elif np.iterable(axis) and not isinstance(axis, str):
        vary = {**vary, "controller": [*map(named, islice(axis, MAX_VALUES + 1))]}
    return fixed, vary, own


def with_usual_agents(fixed: Any, vary: Any) -> Any:
    """Fix `agents` as `steer` would for a fitted strategy, of which a grid keeps only P(m)."""
    given, varied = (dict(table) if isinstance(table, Mapping) else {} for table in (fixed, vary))
    if "agents" in given | varied:
        return fixed
    strategies = varied.get("strategy", [given.get("strategy")])
    counts = {
        (each.strategy if isinstance(each, Lesson) else each).usual_agents
        if isinstance(each, Lesson | Strategy)
        else None
        for each in (strategies if isinstance(strategies, Collection) else ())
    }
    if len(counts) > 1:
        raise InputError("the strategies are for different numbers of agents; fix or vary agents")
    return given | {"agents": counts.pop()} if any(counts) else fixed


def name_of(given: Any) -> str:
    """Spell a controller, or what makes one, with those of its values that are numbers or text."""
    if isinstance(given, partial):
        values = given.keywords
    else:
        values = {} if inspect.isroutine(given) or isinstance(given, type) else _attributes(given)
    shown = [
        f"{key}={value.item() if isinstance(value, np.generic) else value!r}"
        for key, value in values.items()
        if isinstance(value, int | float | str | np.number) and not key.startswith("_")
    ]
    name: str = beneath(given).__name__
    return f"{name}({', '.join(shown)})" if shown else name


def parameters_for(
    own: Mapping[str, Any], experiment: Experiment, grid: ParameterGrid
) -> list[str]:
    """Return the grid's names that only the user's controllers take. Refuse any of two meanings."""
    given = grid.fixed | grid.vary
    names = given.keys() - SEEDS
    taken = {key: name for name, each in own.items() for key in _takes(each) if key in names}
    others = experiment.signature.parameters.keys() - CONTROLLERS.parameters().keys()
    if unsure := taken.keys() & others & set(MODEL_PARAMETERS):
        rules = grid.vary.get("rule") or ([given["rule"]] if "rule" in given else [])
        others -= unsure.difference(*(as_rule(rule).parameters for rule in rules))
    if both := taken.keys() & others:
        raise InputError(
            f"{min(both)} is a parameter of both {taken[min(both)]} and the experiment; rename "
            "the controller's, or bind it with functools.partial"
        )
    return sorted(taken)


def with_controllers(
    experiment: Experiment, own: Mapping[str, Any], parameters: Collection[str]
) -> Experiment:
    """Return `steer` with these controllers too, and with the `parameters` that are theirs."""
    if not (own or parameters):
        return experiment
    steering = _Steering(experiment, own, parameters)
    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY, default=None)
    known = experiment.signature.parameters
    added = [keyword(name) for name in parameters if name not in known]
    return replace(
        experiment,
        signature=inspect.Signature([*known.values(), *added]),
        perform=steering.perform,
        rehearse=steering.rehearse,
        # Nothing shows that a user's controller keeps replicas apart, so its runs are made alone.
        batches=not own,
        modules=tuple({beneath(given).__module__ for given in own.values()}),
        own_choices=tuple(own),
        own_parameters=tuple(parameters),
    )


@dataclass(frozen=True)
class _Steering:
    plain: Experiment
    own: Mapping[str, Any]
    parameters: Collection[str]

    def perform(self, call: Call, /, **given: Any) -> Any:
        return self.plain.perform(call, **self._resolved(call, given))

    def rehearse(self, given: Parameters) -> object:
        assert self.plain.rehearse is not None
        return self.plain.rehearse(self._resolved(REHEARSAL, given))

    def _resolved(self, call: Call, given: Parameters) -> Parameters:
        """Return what the plain experiment takes, with a new controller in place of its name."""
        name, ours = given.get("controller"), CONTROLLERS.parameters()
        if not isinstance(name, str) or name not in self.own:
            return {k: v for k, v in given.items() if k in ours or k not in self.parameters}
        rest = {k: v for k, v in given.items() if k not in ours and k not in self.parameters}
        offered = {key: value for key, value in given.items() if key not in rest}
        offered |= dict.fromkeys(SEEDS, call["rng"])
        return rest | {"controller": _new(name, self.own[name], offered)}


def _new(name: str, given: Any, offered: Parameters) -> Controller:
    """Each run has a controller to itself, so that none can affect another."""
    if _is_made(given):
        try:
            made = deepcopy(given)
        except TypeError as error:
            raise InputError(
                f"{name} cannot be copied for each run ({error}); give a function that makes it"
            ) from error
    else:
        values = {key: offered[key] for key in _takes(given) if key in offered}
        try:
            inspect.signature(given).bind(**values)
        except TypeError as error:
            raise InputError(f"cannot make {name}: {error}; fix it or vary it") from None
        made = given(**values)
    if not isinstance(made, Controller):
        raise InputError(f"{name} made {made!r}, which is no controller; give it .view and .begin")
    return made


def _is_made(given: object) -> bool:
    return isinstance(given, Controller) and not isinstance(given, type)


def _takes(given: Any) -> list[str]:
    """Return the parameters that a maker takes by name, and that no `partial` has bound."""
    if _is_made(given):
        return []
    bound = given.keywords if isinstance(given, partial) else {}
    return [
        name
        for name, p in inspect.signature(given).parameters.items()
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) and name not in bound
    ]


def _attributes(given: object) -> dict[str, Any]:
    """Return those that its class takes as parameters. The others may be its memory."""
    return {name: getattr(given, name, None) for name in _takes(type(given))}
