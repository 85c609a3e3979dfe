"""The built-in experiments: each is one public call with flat parameters, and its columns."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from cellsteer.base.checks import real_numbers
from cellsteer.base.errors import InputError
from cellsteer.base.parameters import parameters_of
from cellsteer.base.streams import SeedBatch
from cellsteer.control import Controller, Lesson, Outcome, World, learn, steer
from cellsteer.control.names import CONTROLLERS
from cellsteer.control.states import parse_state
from cellsteer.engines.job import Boundary, Job
from cellsteer.evolution import Found, Score, evolve, score
from cellsteer.evolution.names import TASKS
from cellsteer.planning import Terrain
from cellsteer.planning.rovers import Mission, MissionLog
from cellsteer.planning.rovers.names import ROVERS
from cellsteer.rules import RuleLike, Schedule, as_rule
from cellsteer.rules.schedules import as_rule_or_schedule
from cellsteer.simulation.runs import checked_shape, random_cells, starting_shares
from cellsteer.simulation.trajectory import Trajectory, last_populations, trajectory_of
from cellsteer.sweeps.experiments import Call

WORLD_OPTIONS = [name for name in parameters_of(World) if name not in ("rule", "shape", "density")]
MAP_OPTIONS = ("shape", "rocks", "clusters", "walls", "maze", "pits")
_MOST_RECORDS = 100_000
_STRIDES = (1, 101, 10_007, 1_000_003, 100_000_007)  # Primes, so that a short cycle is seen whole.


def _take(options: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Remove and return those of the `names` that were given."""
    return {name: options.pop(name) for name in names if name in options}


def _start(call: Call, rule: RuleLike, shape: Any, density: Any, shares: Any = None) -> Any:
    """One number is the side of a square, as in the command."""
    rule, sides = as_rule(rule), checked_shape(shape)
    if len(sides) > rule.dimensions:
        raise InputError(f"shape={shape} has two sides, but {rule.name} runs on a ring; give one")
    if shares is not None or rule.states > 2:
        shares = starting_shares(rule, density, shares)
    seed, threads = call["rng"], call["threads"]
    replicas = len(seed.seeds) if isinstance(seed, SeedBatch) else None
    sides *= rule.dimensions // len(sides)
    return random_cells(sides, density, shares=shares, replicas=replicas, rng=seed, threads=threads)


def _world(
    call: Call, rule: RuleLike, shape: Any, density: Any, options: dict[str, Any]
) -> tuple[World, Any]:
    """Return the world, and the start of each run. A batch's runs may each have a density."""
    rule = as_rule(rule)
    own = {name: v for name, v in _take(options, WORLD_OPTIONS).items() if v is not None}
    if "counted" in own:
        own["counted"] = parse_state(own["counted"], rule, "counted")
    live = density
    if density is not None and own.get("counted") == 0:
        live = 1 - real_numbers("density", density, 0, 1)
    start = _start(call, rule, shape, live, own.get("shares"))
    first = None if density is None else np.ravel(density)[0]
    return World(rule, start.shape[-rule.dimensions :], first, **own), start


def perform_run(
    call: Call,
    /,
    rule: RuleLike,
    shape: Any = 100,
    density: Any = None,
    shares: Any = None,
    boundary: Boundary = "periodic",
    steps: int = 100,
) -> Trajectory:
    start = _start(call, rule, shape, density, shares)
    job = Job.checked(boundary, call["threads"], "cpu", call["progress"])
    every = next(stride for stride in _STRIDES if steps <= stride * _MOST_RECORDS)
    # A batch needs only what is measured. A run that is replayed shows all its steps.
    skipped = (steps // every + 1 - _late_times(steps, every)) * isinstance(call["rng"], SeedBatch)
    return trajectory_of(
        as_rule(rule), start, steps, call["rng"], job, every, first=skipped * every
    )


def _late_times(steps: int, every: int) -> int:
    return max(1, (steps // every + 1) // 10)


def measure_run(result: Trajectory) -> dict[str, Any]:
    states, final = result.rule.states, last_populations(result)
    size, population = math.prod(result.cells.shape[-result.rule.dimensions :]), final.sum(axis=-1)
    # Sums of whole numbers, so that a run gives the same bits alone and in a batch.
    times = _late_times(result.steps, result.every)
    late = result.populations[..., -times:, :]
    late = np.concatenate([size - late.sum(axis=-1, keepdims=True), late], axis=-1)
    commonest = late.max(axis=-1).sum(axis=-1) / (times * size)
    columns = {
        "final_density": population / size,
        "population": population,
        "mean_density": late[..., 1:].sum(axis=(-2, -1)) / (times * size),
        "order": (states * commonest - 1) / (states - 1),
    }
    for state, count in enumerate([size - population, *final.T]):
        columns[f"final_share_{state}"] = count / size
        columns[f"mean_share_{state}"] = late[..., state].sum(axis=-1) / (times * size)
    return columns


def perform_learn(
    call: Call,
    /,
    rule: RuleLike,
    shape: Any = 13,
    density: Any = None,
    epochs: int = 20_000,
    **options: Any,
) -> Lesson:
    world, start = _world(call, rule, shape, density, options)
    return learn(world, epochs=epochs, every=max(epochs, 1), start=start, **options, **call)


def measure_lesson(lesson: Lesson) -> dict[str, Any]:
    mean = lesson.probabilities if lesson.shared else lesson.probabilities.mean(axis=-2)
    return {"final_density": lesson.density[..., -1]} | {f"p{m}": p for m, p in enumerate(mean.T)}


def perform_steer(
    call: Call,
    /,
    rule: RuleLike,
    shape: Any = 100,
    density: Any = None,
    steps: int = 10_000,
    strategy: Any = None,
    controller: Any = None,
    **options: Any,
) -> Outcome:
    guide = _guide(strategy, controller, _take(options, CONTROLLERS.parameters()))
    world, start = _world(call, rule, shape, density, options)
    return steer(world, guide, steps=steps, every=max(steps, 1), start=start, **options, **call)


def _guide(strategy: Any, controller: Any, given: dict[str, Any]) -> Any:
    if strategy is not None and controller is None and all(v is None for v in given.values()):
        return strategy
    if strategy is None and controller is not None:
        made = isinstance(controller, Controller)
        return controller if made else CONTROLLERS.maker(controller, given)()
    raise InputError("give either a strategy, or a controller and its parameters")


def measure_outcome(outcome: Outcome) -> dict[str, Any]:
    return {"final_density": outcome.world.density_of(outcome.cells), "held": outcome.held}


def perform_score(
    call: Call, /, rule: RuleLike | Schedule, task: str = "density", **options: Any
) -> Score:
    make = TASKS.maker(task, _take(options, TASKS.parameters()))
    return score(as_rule_or_schedule(rule), make(), **options, **call)


def measure_score(result: Score) -> dict[str, Any]:
    return {name: getattr(result, name) for name in ("value", "low", "high", "baseline")}


def perform_evolve(call: Call, /, task: str = "density", **options: Any) -> Found:
    make = TASKS.maker(task, _take(options, TASKS.parameters()))
    return evolve(make(), test_sizes=(), **options, **call)


def measure_found(found: Found) -> dict[str, Any]:
    return {"best": str(found.best), "symmetry": found.symmetry, **measure_score(found.score)}


def perform_rover(
    call: Call, /, rover: str = "planner", map: str | None = None, **options: Any
) -> MissionLog:
    landscape = _take(options, MAP_OPTIONS)
    if map is not None and landscape:
        raise InputError(f"{min(landscape)} is for a generated map; leave it out, or the map")
    terrain = Terrain.random(**landscape, rng=call["rng"]) if map is None else Terrain.parse(map)
    make = ROVERS.maker(rover, _take(options, ROVERS.parameters()))
    mission = Mission(terrain, make(), **options, rng=call["rng"])
    while not mission.done:
        mission.tick()
        if call["progress"]:
            call["progress"](0.0)  # Only to hear of a stop.
    return mission.run()


def measure_mission(log: MissionLog) -> dict[str, Any]:
    return {"collected": len(log.grabs), "moves": log.moves, "ending": log.ending}
