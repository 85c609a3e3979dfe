"""Try rules that are no small table, and schedules, by running them as any simulation is run."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.base.streams import TEST, Keys, origins
from cellsteer.engines.cpu.running import run
from cellsteer.engines.job import Job
from cellsteer.engines.record import NO_RECORD
from cellsteer.engines.trials import Runs, Trials, noisy_steps
from cellsteer.rules import Rule, Schedule


def solve(
    trials: Trials, runs: Runs, starts: Cells, endings: Cells, streams: Keys, job: Job
) -> NDArray[np.uint64]:
    """Do as `trial_kernels.solve` does. Each start is a replica, with draws of its own."""
    solved, keys = [], streams.ravel()
    first = np.ascontiguousarray(starts.T).reshape(-1, *trials.shape)
    for schedule in runs.schedules:
        last = after = first
        for number, (rule, steps) in enumerate(_spans(schedule, trials)):
            last = after
            after = run(rule, last, steps, origins(keys, TEST, number), NO_RECORD, job)
        both = np.stack([last, after]).reshape(2, len(first), -1).swapaxes(1, 2)
        solved.append((endings == both).all(axis=(1, 2)).any(axis=0))
    return np.packbits([solved], axis=-1, bitorder="little").view(np.uint64)


def _spans(schedule: Schedule, trials: Trials) -> Iterator[tuple[Rule, int]]:
    """Yield the rules up to the step limit, and then the one step that tests the ending."""
    noisy = noisy_steps(trials.steps)
    for rule, steps in schedule.spans(trials.steps):
        with_noise = min(max(noisy, 0), steps) if rule.noise else 0
        if with_noise:
            yield rule, with_noise
        if with_noise < steps:
            yield rule.with_noise(0), steps - with_noise
        noisy -= steps
    yield schedule.rule_at(trials.steps).with_noise(0).with_update("parallel"), 1
