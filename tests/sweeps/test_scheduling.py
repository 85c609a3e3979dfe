"""How rows are cut into batches, with workers that only pretend, so that no clock counts."""

from concurrent.futures import Future

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cellsteer.sweeps.batches import BatchResult
from cellsteer.sweeps.catalogue import as_experiment
from cellsteer.sweeps.grid import ParameterGrid
from cellsteer.sweeps.scheduling import Schedule
from cellsteer.sweeps.workers import Workers


def batches(vary, repetitions, workers=1, done=()):
    def submit(batch):
        future = Future()
        future.set_result(BatchResult([], [], "", 1e-4 * len(batch.rows)))
        return future

    grid = ParameterGrid.checked({}, vary, repetitions)
    stored = np.sort(grid.identities(np.array(sorted(done), np.int64), 0))
    schedule = Schedule(as_experiment("steer"), grid, 0, stored)
    pretenders = Workers(submit, Future.result, lambda: workers, 1)
    return [b for ended in schedule.work(pretenders, schedule.count_missing()) for b, _ in ended]


def test_repetitions_share_calls_however_many_points_lie_between_them():
    assert len(batches({"agents": range(100)}, 100)) < 1000


@settings(max_examples=30)
@given(st.integers(3, 40), st.integers(1, 5), st.sets(st.integers(0, 17)))
def test_each_missing_row_is_given_out_once_with_its_values(repetitions, workers, done):
    given_out = [
        (row, batch.shared["agents"], density)
        for batch in batches({"agents": [0, 1, 2], "density": [0, 1]}, repetitions, workers, done)
        for row, density in zip(batch.rows, batch.differing["density"], strict=True)
    ]
    rows = [row for row in range(6 * repetitions) if row not in done]
    assert sorted(given_out) == [(row, row // 2 % 3, row % 2) for row in rows]
