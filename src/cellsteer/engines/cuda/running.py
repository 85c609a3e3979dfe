"""Run a rule on the GPU."""

from typing import Any

import numpy as np

from cellsteer.base.checks import is_on_gpu
from cellsteer.base.streams import Keys
from cellsteer.engines.agents import Agents
from cellsteer.engines.cuda import lattice_kernels as kernels
from cellsteer.engines.cuda.agents import run_with_agents
from cellsteer.engines.cuda.gpu import connect
from cellsteer.engines.cuda.lattices import Lattices, batches, footprint
from cellsteer.engines.cuda.strips import HALO
from cellsteer.engines.cuda.variants import kernel
from cellsteer.engines.job import Job
from cellsteer.engines.record import Record
from cellsteer.rules import Rule

_UPDATES_BETWEEN_WAITS = 2**37  # Launches queue up, and Ctrl-C cannot reach the queue.
_LAUNCHES_BETWEEN_WAITS = 1024


def run(
    rule: Rule,
    cells: Any,
    steps: int,
    keys: Keys,
    record: Record,
    job: Job,
    agents: Agents | None = None,
) -> Any:
    """Cells that are on the GPU stay there."""
    if agents:
        return run_with_agents(rule, cells, steps, record, job, agents)
    final = (
        connect().claim(cells.shape, "the result")
        if is_on_gpu(cells)
        else np.empty(cells.shape, np.uint8)
    )
    for batch in batches(len(cells), footprint(cells.shape[1:], record)):
        lattices = Lattices(rule, cells[batch], keys[batch], job.periodic, cells.size * steps)
        span = (batch.start / len(cells), batch.stop / len(cells))
        _advance(lattices, steps, record, batch, job.within(*span))
        lattices.unpack(final[batch])
        del lattices  # The next batch needs their room.
    return final


def _advance(lattices: Lattices, steps: int, record: Record, batch: slice, job: Job) -> None:
    gpu, variant, watch = lattices.gpu, lattices.variant, job.watcher(0, steps)
    populations = gpu.zeros(record.populations[batch].size, np.uint64)
    spare = gpu.empty(lattices.packed.size, np.uint64)
    recording = populations.size or record.frames.size
    marches = lattices.replicas * lattices.strips * -(-lattices.height // kernels.MARCH_ROWS)
    can_march = not (variant.mixed or variant.digits > 1) and lattices.width >= HALO
    can_march &= lattices.height >= kernels.MARCH_ROWS + 2 * HALO
    once, eight_times = (
        kernel(kernels.step_once, variant),
        kernel(kernels.step_eight_times, variant),
    )
    updates = lattices.replicas * lattices.height * lattices.width
    patience = min(_LAUNCHES_BETWEEN_WAITS, _UPDATES_BETWEEN_WAITS // updates)
    step = waited = 0
    while True:
        if populations.size and (time := record.time_at(step)) is not None:
            lattices.count(populations, time)
        lattices.film(record, batch, step)
        if step - waited > patience or step == steps:
            gpu.wait()
            waited = step
            if watch:
                watch(step)
        if step == steps:
            break
        to_record = record.every - (step - record.first) % record.every
        unwatched = min(steps - step, to_record if recording else steps)
        arguments = spare, lattices.packed, lattices.shape, lattices.rule
        if can_march and unwatched >= HALO:
            gpu.launch(eight_times, marches, *arguments)
            step += HALO
        else:
            gpu.launch(once, spare.size, *arguments, lattices.turn, lattices.keys, np.int64(step))
            step += 1
        lattices.packed, spare = spare, lattices.packed
    if populations.size:
        record.populations[batch] = populations.get().reshape(lattices.replicas, -1, 1)
