"""Learn and steer on the card, as the processor's `agents` does."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from cellsteer.engines.crews import Crew, Learning
from cellsteer.engines.cuda import agent_kernels as kernels
from cellsteer.engines.cuda.card import card
from cellsteer.engines.cuda.lattices import Lattices, batches, footprint
from cellsteer.engines.cuda.variants import kernel
from cellsteer.engines.job import Job
from cellsteer.engines.record import Record
from cellsteer.rules import Rule
from cellsteer.streams import Keys, Thresholds

_BLOCK = 64
# Two sizes, so that few shapes need a kernel of their own. The smaller holds 100 x 100 cells, and
# lets more blocks run at once.
_SHARED_ITEMS = (1024, 4096)
_BLOCKS_AT_ONCE = 2048
_TASKS_A_LAUNCH = 2**17  # Actions, and strips that one thread steps: some tens of milliseconds.


def learn(
    rule: Rule,
    cells: Any,
    epochs: int,
    crew: Crew,
    learning: Learning,
    keys: Keys,
    record: Record,
    job: Job,
) -> None:
    gpu, results = card(), (learning.probabilities, learning.visits, learning.trace)
    learning.trace[:, 0] = learning.probabilities
    for batch in _batches(cells, crew, record, sum(array[0].nbytes for array in results)):
        copies = [gpu.flat(array[batch]) for array in results]
        mind = (gpu.flat(learning.targets), np.float64(learning.rate), *copies)
        _drive(
            kernels.learn,
            rule,
            cells,
            batch,
            epochs,
            crew,
            learning.visits.shape[1],
            mind,
            keys,
            record,
            job,
        )
        for array, copy in zip(results, copies, strict=True):
            array[batch] = copy.get().reshape(-1, *array.shape[1:])
        del copies, copy, mind  # The next batch needs their room.


def steer(
    rule: Rule,
    cells: Any,
    steps: int,
    crew: Crew,
    strategies: Thresholds,
    keys: Keys,
    record: Record,
    job: Job,
) -> None:
    _, count, entries = strategies.shape
    for batch in _batches(cells, crew, record, strategies[0].nbytes):
        mind = (card().flat(strategies[batch]), np.int64(entries))
        _drive(kernels.steer, rule, cells, batch, steps, crew, count, mind, keys, record, job)
        del mind  # The next batch needs its room.


def _batches(cells: Any, crew: Crew, record: Record, mind_bytes: int) -> Iterator[slice]:
    places = 8 * kernels.SLOTS * crew.agents
    return batches(len(cells), footprint(cells.shape[1:], record) + places + mind_bytes)


def _drive(
    function: Callable[..., None],
    rule: Rule,
    cells: Any,
    batch: slice,
    steps: int,
    crew: Crew,
    strategies: int,
    mind: tuple[Any, ...],
    keys: Keys,
    record: Record,
    job: Job,
) -> None:
    lattices = Lattices(rule, cells[batch], keys[batch], job.periodic, cells.size * steps)
    gpu, replicas, times = lattices.card, lattices.replicas, record.populations.shape[1]
    shared = next((size for size in _SHARED_ITEMS if size >= 2 * lattices.items), 0)
    compiled = kernel(function, lattices.variant._replace(shared_items=shared))
    strips = np.arange(lattices.width) * lattices.strips // lattices.width
    spots = gpu.flat(
        (strips << 6 | np.arange(lattices.width) - lattices.starts[strips]).astype(np.uint32)
    )
    scratch = gpu.empty(1 if shared else 2 * lattices.packed.size, np.uint64)
    world = (
        lattices.packed,
        scratch,
        lattices.shape,
        spots,
        lattices.rule,
        lattices.turn,
        lattices.keys,
    )
    team = gpu.flat(np.array([*crew, strategies], np.int64))
    places = gpu.empty(replicas * max(crew.agents, 1) * kernels.SLOTS, np.int64)
    populations = gpu.zeros(replicas * times, np.uint64)
    totals = gpu.zeros(replicas, np.uint64)
    tasks = (crew.actions + lattices.items // _BLOCK + 1) * -(-replicas // _BLOCKS_AT_ONCE)
    watch = job.within(batch.start / len(cells), batch.stop / len(cells)).watcher(0, steps)

    lattices.count(populations, 0)
    if record.tail == 0:
        lattices.count(totals, 0)
    lattices.film(record, batch, 0)
    step = 0
    while step < steps:
        last = min(steps, step + max(1, _TASKS_A_LAUNCH // tasks))
        if record.frames.size:
            last = min(last, step - step % record.every + record.every)
        course = gpu.flat(np.array([step, last, record.every, times, record.tail], np.int64))
        gpu.launch(
            compiled,
            replicas * _BLOCK,
            *world,
            team,
            course,
            places,
            populations,
            totals,
            *mind,
            block=_BLOCK,
        )
        step = last
        lattices.film(record, batch, step)
        gpu.wait()
        if watch:
            watch(step)
    record.populations[batch] = populations.get().reshape(replicas, times)
    record.totals[batch] = totals.get()
    lattices.unpack(cells[batch])
