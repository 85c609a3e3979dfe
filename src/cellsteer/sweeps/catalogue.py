"""The experiments that a sweep knows by name. Each can be rehearsed, to check a grid."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from cellsteer.base.checks import real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STEPS
from cellsteer.base.parameters import parameters_of
from cellsteer.base.registry import Registry
from cellsteer.control import Strategy, learn
from cellsteer.control.agents import AgentOptions
from cellsteer.control.names import CONTROLLERS
from cellsteer.evolution.names import TASKS
from cellsteer.planning.rovers.names import ROVERS
from cellsteer.sweeps import calls
from cellsteer.sweeps.experiments import REHEARSAL, Experiment, require_known
from cellsteer.sweeps.functions import from_function
from cellsteer.sweeps.grid import Parameters
from cellsteer.sweeps.rule_parameters import RULE_PARAMETERS, perform_with_rule

_NOT_OPTIONS = ("world", "epochs", "prior", "start", "every", "replicas", "device", *REHEARSAL)
_LEARNING = [name for name in parameters_of(learn) if name not in _NOT_OPTIONS]
_SCORING = ("size", "steps", "samples", "rings")
_SPACE = ("radius", "neighbourhood", "states", "noise", "update", "update_probability")
_SEARCH = ("method", "start", "generations", "test_samples", "population", "elites", "mutations")


def as_experiment(experiment: str | Callable[..., Any]) -> Experiment:
    if callable(experiment):
        return from_function(experiment)
    known = {built_in.name: built_in for built_in in _built_in()}
    require_known([str(experiment)], known, "known experiment")
    return known[experiment]


def _one_strategy(strategy: Any) -> None:
    if (replicas := Strategy(strategy).replicas) is not None:
        raise InputError(
            f"a strategy holds {replicas} replicas; vary over them, one for each value"
        )


def _rehearse(
    perform: Callable[..., Any],
    least: Parameters,
    stacked: Mapping[str, Any],
    parameters: Parameters,
) -> None:
    """Check each amount of work, and then make the call with the `least` of each."""
    for name in least.keys() & parameters.keys():
        whole_number(name, parameters[name], least[name], MAX_STEPS)
    for name in stacked.keys() & parameters.keys():
        stacked[name](parameters[name])
    perform(REHEARSAL, **parameters | least)


def _experiment(
    perform: Callable[..., Any],
    measure: Callable[[Any], Mapping[str, Any]],
    least: Parameters,
    options: Iterable[str] = (),
    stacked: Mapping[str, Callable[[Any], object]] | None = None,
    registry: Registry[Any] | None = None,
) -> Experiment:
    """`options` names what `perform` passes on untouched, whose defaults are the call's.

    The parameters of a `registry` are options too, of which one thing or more in a grid must
    take each that is given. So are those of a rule, unless the experiment has their name.
    """
    own = [
        p
        for p in inspect.signature(perform).parameters.values()
        if p.kind is p.POSITIONAL_OR_KEYWORD
    ]
    name = perform.__name__.removeprefix("perform_")
    options = [*options, *(registry.parameters() if registry else ())]
    if "rule" in (taken := [*(p.name for p in own), *options]):
        of_rule = [each for each in RULE_PARAMETERS if each not in taken]
        perform, options = partial(perform_with_rule, perform, of_rule), options + of_rule
    passed = [
        inspect.Parameter(each, inspect.Parameter.KEYWORD_ONLY, default=None) for each in options
    ]
    signature = inspect.Signature(own + passed)
    rehearse = partial(_rehearse, perform, least, stacked or {})
    return Experiment(
        name, signature, perform, measure, bool(stacked), stacked or {}, rehearse, registry=registry
    )


_DENSITY: dict[str, Callable[[Any], object]] = {
    "density": partial(real_number, "density", low=0, high=1)
}


def _built_in() -> tuple[Experiment, ...]:
    return (
        _experiment(calls.perform_run, calls.measure_run, {"steps": 0}, stacked=_DENSITY),
        _experiment(
            calls.perform_learn,
            calls.measure_lesson,
            {"epochs": 0},
            [*calls.WORLD_OPTIONS, *_LEARNING],
            _DENSITY,
        ),
        _experiment(
            calls.perform_steer,
            calls.measure_outcome,
            {"steps": 0},
            [*calls.WORLD_OPTIONS, *parameters_of(AgentOptions)],
            _DENSITY | {"strategy": _one_strategy},
            CONTROLLERS,
        ),
        _experiment(
            calls.perform_score,
            calls.measure_score,
            {"samples": 1, "steps": 0},
            _SCORING,
            registry=TASKS,
        ),
        _experiment(
            calls.perform_evolve,
            calls.measure_found,
            {"generations": 1, "steps": 0, "test_samples": 1},
            [*_SCORING, *_SPACE, *_SEARCH],
            registry=TASKS,
        ),
        _experiment(
            calls.perform_rover,
            calls.measure_mission,
            {"max_moves": 0},
            ["slip", "max_moves", *calls.MAP_OPTIONS, *ROVERS.parameters()],
        ),
    )
