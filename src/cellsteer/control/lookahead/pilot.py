"""Short runs with fixed seeds, which choose a design before the real cells are seen."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from cellsteer.base.checks import Floats
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_FORECAST
from cellsteer.control.controllers import Controller, Policy, Setting
from cellsteer.control.lookahead.agents import UP, VIEW, Agents, Design, Push
from cellsteer.control.lookahead.flips import FLIPS, can_flip
from cellsteer.control.lookahead.strips import Trials
from cellsteer.control.steering import steer
from cellsteer.control.strategy import Strategy
from cellsteer.control.world import World, actuator_count

_CELLS, _FEWEST_CELLS, _AGENTS = 48**2, 16**2, 20  # Of a miniature, at radius 1.
_MOST_CELLS, _MOST_AGENTS = 128**2, 64
_FEWEST_STEPS, _MOST_STEPS, _WORK_AN_AGENT = 100, 600, 2**26
_HEATS, _TRIALS, _LOSSES_TO_GIVE_UP = 3, 8, 7
_BLIND_RUNS = 128  # Over all the written states.
_HORIZONS = (2, 5)
_SHORTEST = Trials(steps=1, habit=None)


def design_for(push: Push, writes: int) -> Design | None:
    """Return the design that pushes the farthest, or None if so many writes do worse than none."""
    world = push.world
    if (work := _SHORTEST.work(push)) > MAX_FORECAST:
        raise InputError(
            f"Lookahead would update {work:,} cells to choose one write under {world.rule.name}, "
            f"and its limit is {MAX_FORECAST:,}; use a rule of smaller radius, fewer written "
            "states or a smaller write_radius"
        )
    if not writes:
        return _SHORTEST
    cells = math.prod(world.shape)
    masked = world.actuators is not None or world.region is not None
    if (masked or not _only_flips(push)) and cells <= _MOST_CELLS and writes <= _MOST_AGENTS:
        # Its own start might be too near one end to tell the designs apart.
        trial = push._replace(world=world.with_changes(density=None))
        design, agents = _best_design(trial, writes), writes
    else:
        scale = world.rule.radius ** len(world.shape)
        design = _best_design(_miniature(push, _CELLS * scale), _AGENTS)
        crowding = writes / actuator_count(world)
        trial = _miniature(push, np.clip(_AGENTS / crowding, _FEWEST_CELLS * scale, _CELLS * scale))
        agents = min(math.ceil(crowding * math.prod(trial.world.shape)), _MOST_AGENTS)
    return None if _backfires(trial, design, agents) else design


@dataclass(frozen=True)
class _Pilot:
    """Pushes one way with one design."""

    way: int
    write_radius: int
    design: Design
    view: ClassVar[int] = VIEW

    def begin(self, setting: Setting) -> Policy:
        return Agents(setting, self.way == UP, self.write_radius, {self.way: self.design})


def _miniature(push: Push, cells: float) -> Push:
    world, axes = push.world, len(push.world.shape)
    shape = (round(min(cells, _MOST_CELLS) ** (1 / axes)),) * axes
    return push._replace(
        world=World(world.rule, shape, counted=world.counted, written=world.written)
    )


@lru_cache(maxsize=1024)
def _best_design(push: Push, agents: int) -> Design:
    designs = _designs(push, agents)
    steps = min(_steps(push, design) for design in designs)
    heats = 1 if _only_flips(push) else _HEATS  # Those seldom come out close.

    def progress(design: Design) -> float:
        pilot = _Pilot(push.way, push.write_radius, design)
        return float(_progress(push, pilot, agents, steps, heats).mean())

    return max(designs, key=progress)


def _only_flips(push: Push) -> bool:
    return can_flip(push.world.rule) and not push.world.rule.random and not push.write_radius


def _designs(push: Push, agents: int) -> list[Design]:
    if _only_flips(push):
        return [*FLIPS]
    habit = _habit(push, agents)
    trials = [Trials(steps, habit) for steps in _HORIZONS]
    designs: list[Design] = [] if habit is None else [Trials(0, habit)]
    designs += [each for each in trials if each.work(push) <= MAX_FORECAST] or [Trials(1, habit)]
    return [*FLIPS, *designs] if can_flip(push.world.rule) else designs


def _habit(push: Push, agents: int) -> int | None:
    """Return the state that does best when every agent always writes it, if that beats none."""
    always, steps = Strategy([1] * 10), _steps(push, _SHORTEST)
    runs = min(math.ceil(_BLIND_RUNS / len(push.world.written)), _TRIALS)

    def progress(state: int | None) -> float:
        world = push.world.with_changes(written=state)
        crew = 0 if state is None else agents
        return float(_progress(push._replace(world=world), always, crew, steps, runs).mean())

    return max((None, *push.world.written), key=progress)


@lru_cache(maxsize=1024)
def _backfires(push: Push, design: Design, agents: int) -> bool:
    """Say whether these agents do worse than none: a gain soon can be a loss later."""
    pilot, steps = _Pilot(push.way, push.write_radius, design), _steps(push, design)
    pushed = _progress(push, pilot, agents, steps, _TRIALS)
    alone = _progress(push, Strategy([1] * 10), 0, steps, _TRIALS)
    return bool(np.count_nonzero(pushed < alone) >= _LOSSES_TO_GIVE_UP)


def _steps(push: Push, design: Design) -> int:
    return min(max(_WORK_AN_AGENT // max(design.work(push), 1), _FEWEST_STEPS), _MOST_STEPS)


def _progress(
    push: Push, guide: Controller | Strategy, agents: int, steps: int, replicas: int
) -> Floats:
    """Return how far each replica has gone in the last half, or if all is won by then, how soon."""
    run = steer(push.world, guide, steps=steps, agents=agents, replicas=replicas, rng=0, threads=1)
    late, throughout = run.density[:, steps // 2 :].mean(axis=1), run.density.mean(axis=1)
    return np.asarray(push.way * (late + throughout / steps))
