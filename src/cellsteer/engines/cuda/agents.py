"""Run a world with agents on the GPU."""

from typing import Any

import numpy as np

from cellsteer.engines.agents import (
    SLOTS,
    Agents,
    Directed,
    FullAccess,
    Learners,
    Regulators,
    VariantLearners,
)
from cellsteer.engines.cuda.agent_kernels import run_world
from cellsteer.engines.cuda.gpu import connect
from cellsteer.engines.cuda.lattices import Lattices, batches, footprint
from cellsteer.engines.cuda.variants import kernel
from cellsteer.engines.job import Job, not_on_gpu
from cellsteer.engines.record import Record
from cellsteer.rules import Rule

_BLOCK = 64
# Two sizes, so that few shapes need a kernel of their own. The smaller holds 100 x 100 cells, and
# lets more blocks run at once.
_SHARED_ITEMS = (1024, 4096)
_BLOCKS_AT_ONCE = 2048
_TASKS_A_LAUNCH = 2**17  # Actions, and strips that one thread steps: some tens of milliseconds.


def run_with_agents(
    rule: Rule, cells: Any, steps: int, record: Record, job: Job, agents: Agents
) -> Any:
    if isinstance(agents, Directed):
        raise not_on_gpu("controllers, which run in Python")
    if isinstance(agents, Regulators):
        raise not_on_gpu("learning by feedback")
    if isinstance(agents, VariantLearners):
        raise not_on_gpu(f"learning with {'undo' if agents.undoing else 'acting'}=True")
    if record.region.size or not isinstance(agents.turns.access, FullAccess):
        raise not_on_gpu("agents in a world other than a two-state lattice with no restriction")
    gpu, unused = connect(), np.zeros((len(cells), 1))
    if isinstance(agents, Learners):
        agents.trace[:, 0] = agents.probabilities
        targets, rate = agents.targets, np.float64(agents.rate)
        own: tuple[Any, ...] = (agents.probabilities, agents.visits, agents.trace)
    else:
        targets, rate, own = unused[0], np.float64(0), (agents.strategies, unused, unused)
    size = 8 * SLOTS * agents.turns.agents + sum(array[0].nbytes for array in own)
    for batch in batches(len(cells), footprint(cells.shape[1:], record) + size):
        copies = [gpu.flat(array[batch]) for array in own]
        memory = (copies[0], gpu.flat(targets), rate, *copies[1:])
        _run_batch(rule, cells, batch, steps, agents, own[0].shape[1:], memory, record, job)
        for array, copy in zip(own, copies, strict=True):
            if isinstance(agents, Learners):
                array[batch] = copy.get().reshape(-1, *array.shape[1:])
        del copies, copy, memory  # The next batch needs their room.
    return cells


def _run_batch(
    rule: Rule,
    cells: Any,
    batch: slice,
    steps: int,
    agents: Agents,
    strategies: tuple[int, int],
    memory: tuple[Any, ...],
    record: Record,
    job: Job,
) -> None:
    count, actions, walking, keys, _, final_places = agents.turns
    lattices = Lattices(rule, cells[batch], keys[batch], job.periodic, cells.size * steps)
    gpu, replicas, times = lattices.gpu, lattices.replicas, record.populations.shape[1]
    shared = next((size for size in _SHARED_ITEMS if size >= 2 * lattices.items), 0)
    compiled = kernel(
        run_world,
        lattices.variant._replace(shared_items=shared, learning=isinstance(agents, Learners)),
    )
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
    turns = gpu.flat(np.array([count, actions, walking, *strategies], np.int64))
    places = gpu.empty(replicas * max(count, 1) * SLOTS, np.int64)
    populations = gpu.zeros(replicas * times, np.uint64)
    totals = gpu.zeros(replicas, np.uint64)
    tasks = (actions + lattices.items // _BLOCK + 1) * -(-replicas // _BLOCKS_AT_ONCE)
    watch = job.within(batch.start / len(cells), batch.stop / len(cells)).watcher(0, steps)

    lattices.count(populations, 0)
    if record.tail == 0:
        lattices.count(totals, 0)
    lattices.film(record, batch, 0)
    last = -1
    while last < steps:  # Once even with no steps, to scatter the agents.
        step = max(last, 0)
        last = min(steps, step + max(1, _TASKS_A_LAUNCH // tasks))
        if record.frames.size:
            last = min(last, step - step % record.every + record.every)
        span = gpu.flat(np.array([step, last, record.every, times, record.tail], np.int64))
        gpu.launch(
            compiled,
            replicas * _BLOCK,
            *world,
            turns,
            span,
            places,
            populations,
            totals,
            *memory,
            block=_BLOCK,
        )
        lattices.film(record, batch, last)
        gpu.wait()
        if watch:
            watch(last)
    record.populations[batch] = populations.get().reshape(replicas, times, 1)
    record.totals[batch, 0] = totals.get()
    if final_places.size:
        final_places[batch] = places.get().reshape(replicas, count, SLOTS)
    lattices.unpack(cells[batch])
