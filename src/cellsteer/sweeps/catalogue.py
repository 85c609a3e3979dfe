"""The experiments that a sweep knows by name. Each can be rehearsed, to check a grid."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from cellsteer.base.checks import real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STEPS
from cellsteer.control import Strategy
from cellsteer.sweeps import calls
from cellsteer.sweeps.experiments import Call, Experiment, require_known
from cellsteer.sweeps.functions import from_function
from cellsteer.sweeps.grid import Parameters

_REHEARSAL = Call(rng=0, threads=1, progress=None)


def as_experiment(experiment: str | Callable[..., Any]) -> Experiment:
    if callable(experiment):
        return from_function(experiment)
    require_known([str(experiment)], _EXPERIMENTS, "known experiment")
    return _EXPERIMENTS[experiment]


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
    perform(_REHEARSAL, **parameters | least)


def _experiment(
    perform: Callable[..., Any],
    measure: Callable[[Any], Mapping[str, Any]],
    least: Parameters,
    options: str = "",
    stacked: Mapping[str, Callable[[Any], object]] | None = None,
) -> Experiment:
    """`options` names what `perform` passes on untouched, whose defaults are the call's."""
    own = [
        p
        for p in inspect.signature(perform).parameters.values()
        if p.kind is p.POSITIONAL_OR_KEYWORD
    ]
    passed = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
        for name in options.split()
    ]
    name, signature = perform.__name__.removeprefix("perform_"), inspect.Signature(own + passed)
    rehearse = partial(_rehearse, perform, least, stacked or {})
    return Experiment(name, signature, perform, measure, bool(stacked), stacked or {}, rehearse)


_DENSITY: dict[str, Callable[[Any], object]] = {
    "density": partial(real_number, "density", low=0, high=1)
}
_EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        _experiment(calls.perform_run, calls.measure_run, {"steps": 0}, stacked=_DENSITY),
        _experiment(
            calls.perform_learn,
            calls.measure_lesson,
            {"epochs": 0},
            "target_count target_density agents rate shared move",
            _DENSITY,
        ),
        _experiment(
            calls.perform_steer,
            calls.measure_outcome,
            {"steps": 0},
            "agents writes move",
            _DENSITY | {"strategy": _one_strategy},
        ),
        _experiment(
            calls.perform_score,
            calls.measure_score,
            {"samples": 1, "steps": 0},
            "size steps samples rings",
        ),
        _experiment(
            calls.perform_evolve,
            calls.measure_found,
            {"generations": 1, "steps": 0, "test_samples": 1},
            "method size steps radius generations test_samples "
            "population elites mutations samples rings",
        ),
        _experiment(
            calls.perform_rover,
            calls.measure_mission,
            {"max_moves": 0},
            "slip max_moves shape rocks clusters walls maze pits",
        ),
    )
}
