"""One start under one rule, run and judged as a score does it, and laid out for a board."""

import math
from typing import Any, NamedTuple

import numpy as np

import cellsteer as cs
from cellsteer.base.checks import Cells
from cellsteer.engines.trials import noisy_steps
from cellsteer.evolution.problems import Problem

GAP_COLOUR = "#9aa1b1"

_SNAPSHOTS_A_SIDE = 3
_GAP_COLUMNS = 2


class Attempt(NamedTuple):
    frames: Cells
    solved: bool
    code: str
    """Makes `frames` and `solved` from `rule`, `task` and `start`."""


def draw_start(problem: Problem, density: float, seed: int) -> tuple[Cells, str]:
    """Return a start, and the expression that makes it. A task's own starts have no density."""
    posed = problem.posed
    if not posed.has_starts:
        code = f"cs.random_cells({posed.size}, {density}, rng={seed})"
        return cs.random_cells(posed.shape, density, rng=seed), code
    task: Any = posed.task
    start = task.starts(posed.shape, 1, 1.0, np.random.default_rng(seed))[0]
    code = f"task.starts({posed.shape}, 1, 1.0, np.random.default_rng({seed}))[0]"
    return np.asarray(start, np.uint8), code


def attempt(rule: cs.Rule, problem: Problem, start: Cells, seed: int) -> Attempt:
    steps, quiet = problem.steps, rule.with_noise(0)
    noisy = noisy_steps(steps)
    frames = cs.history(cs.Schedule([(rule, noisy), quiet]), start, steps, rng=seed)
    after = cs.run(quiet.with_update("parallel"), frames[-1], 1)
    endings = problem.posed.task.endings(start[None])
    solved = any(np.all(frames[-1] == last) and np.all(after == then) for last, then in endings)
    turns = f"cs.Schedule([(rule, {noisy}), rule.with_noise(0)])" if rule.noise else "rule"
    steady = "rule.with_noise(0).with_update('parallel')" if rule.random else "rule"
    code = (
        f"frames = cs.history({turns}, start, steps={steps}, rng={seed})\n"
        f"after = cs.run({steady}, frames[-1], steps=1)\n"
        "endings = task.endings(start[None])\n"
        "solved = any(np.all(frames[-1] == a) and np.all(after == b) for a, b in endings)"
    )
    return Attempt(frames, solved, code)


def snapshot_times(steps: int) -> list[int]:
    """Most happens early."""
    return [0, *(round(time) for time in np.geomspace(1, steps, _SNAPSHOTS_A_SIDE**2 - 1))]


def laid_out(frames: Cells, gap: int) -> tuple[Cells, str]:
    """Return a run as one grid, whose parts are kept apart by the value `gap`, and its caption."""
    steps, *shape = len(frames) - 1, *frames.shape[1:]
    if len(shape) == 2:
        times, side = snapshot_times(steps), _SNAPSHOTS_A_SIDE
        tiles = np.pad(frames[times], ((0, 0), (0, 1), (0, 1)), constant_values=gap)
        grid = np.vstack([np.hstack(list(row)) for row in np.split(tiles, side)])[:-1, :-1]
        return grid, f"steps {', '.join(map(str, times))}, in reading order"
    strips = math.isqrt(len(frames) // shape[0])  # So that the whole is about square.
    if strips < 2:
        return frames, f"steps 0 to {steps:,}, running down"
    padding = (0, -len(frames) % strips), (0, _GAP_COLUMNS)
    grid = np.hstack(np.split(np.pad(frames, padding, constant_values=gap), strips))
    return grid[:, :-_GAP_COLUMNS], f"steps 0 to {steps:,}, running down each strip in turn"
