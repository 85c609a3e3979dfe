"""Replicas on the GPU, under one rule: what `run`, `learn` and `steer` have in common."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from cellsteer.base.checks import is_on_gpu
from cellsteer.base.errors import InputError
from cellsteer.base.streams import Keys, thresholds
from cellsteer.circuits.families import (
    Family,
    Terms,
    digit_tables,
    family_circuit,
    has_circuit,
    own_circuit,
    rule_data,
)
from cellsteer.engines.cuda import lattice_kernels as kernels
from cellsteer.engines.cuda.gpu import GpuArray, connect
from cellsteer.engines.cuda.strips import HALO, STRIP
from cellsteer.engines.cuda.variants import Variant, kernel
from cellsteer.engines.job import not_on_gpu
from cellsteer.engines.record import Record
from cellsteer.rules import Rule

_UPDATES_WORTH_A_CIRCUIT = 10**11


def batches(replicas: int, bytes_a_replica: int) -> Iterator[slice]:
    """Split replicas so that each batch fits the GPU."""
    room = connect().room()
    if bytes_a_replica > room:
        raise InputError(
            f"one replica needs {bytes_a_replica / 2**30:,.1f} GiB on the GPU, which can spare "
            f"{room / 2**30:,.1f} GiB; use a smaller shape, a larger every=, or device='cpu'"
        )
    size = min(room // bytes_a_replica, 2**30)
    return (slice(first, min(first + size, replicas)) for first in range(0, replicas, size))


def footprint(shape: tuple[int, ...], record: Record) -> int:
    """Return the bytes of a replica: in and out, packed up to three times, and its populations."""
    height, width = (1, *shape)[-2:]
    times: int = record.populations.shape[1]
    return height * (2 * width + 24 * -(-width // STRIP)) + 8 * (times + 1)


class Lattices:
    def __init__(self, rule: Rule, cells: Any, keys: Keys, periodic: bool, updates: int) -> None:
        """Pack (replicas, *shape) `cells`. `updates` is the size of the whole job."""
        if rule.order.in_turn:
            raise not_on_gpu(f"the {rule.update} update of {rule.name}")
        if rule.noise or not has_circuit(rule):
            raise not_on_gpu(f"{rule.name}, which has {_beyond_circuits(rule)}")
        self.gpu, self.replicas = connect(), len(cells)
        self.height, self.width = (1, *cells.shape[1:])[-2:]
        self.strips = -(-self.width // STRIP)
        self.items = self.height * self.strips
        self.starts = -(-np.arange(self.strips + 1) * self.width // self.strips)
        copies = -(-HALO // self.width)
        repeat = sum(1 << copy * self.width for copy in range(copies))
        self.shape = self.gpu.flat(
            np.r_[self.height, self.strips, repeat, copies, self.starts].astype(np.int64)
        )
        self.variant, data = _variant(rule, periodic, updates >= _UPDATES_WORTH_A_CIRCUIT)
        self.rule, self.turn = self.gpu.flat(data), np.uint64(thresholds(rule.update_probability))
        self.keys = self.gpu.flat(keys) if len(keys) else self.gpu.zeros(self.replicas, np.uint64)
        self.packed = self.gpu.empty(self.replicas * self.items, np.uint64)
        self.gpu.launch(
            kernel(kernels.pack), self.packed.size, self.packed, self.gpu.flat(cells), self.shape
        )

    def unpack(self, target: Any) -> None:
        """Write the cells into a contiguous array, on the GPU or not."""
        cells = (
            self.gpu.flat(target) if is_on_gpu(target) else self.gpu.empty(target.size, np.uint8)
        )
        self.gpu.launch(kernel(kernels.unpack), cells.size, cells, self.packed, self.shape)
        if not is_on_gpu(target):
            target[...] = cells.get().reshape(target.shape)

    def count(self, populations: GpuArray, time: int) -> None:
        threads = self.replicas * -(-self.items // kernels.COUNTED_ITEMS)
        times, items = np.int64(populations.size // self.replicas), np.int64(self.items)
        self.gpu.launch(
            kernel(kernels.count), threads, populations, times, np.int64(time), self.packed, items
        )

    def film(self, record: Record, batch: slice, step: int) -> None:
        if record.frames.size and (time := record.time_at(step)) is not None:
            size = self.height * self.width
            self.unpack(record.frames[time, batch.start * size : batch.stop * size])


def _beyond_circuits(rule: Rule) -> str:
    if rule.states > 2:
        return f"{rule.states} states"
    if not rule.form.is_small:
        return f"a radius of {rule.radius}"
    return "noise" if rule.noise else "chances that depend on more than a count of eight neighbours"


@lru_cache(maxsize=256)
def _variant(rule: Rule, periodic: bool, own: bool) -> tuple[Variant, Any]:
    family = Family.of(rule)
    tables = digit_tables(rule) if rule.probabilistic else rule.table[None]
    data = rule_data(family, tables, Terms.ENTRIES).view(np.uint64)
    circuit = (
        own_circuit(rule)
        if own and not rule.probabilistic
        else family_circuit(family, Terms.ENTRIES)
    )
    mixed = rule.update == "mixed" and not rule.probabilistic
    return Variant(rule.dimensions == 1, periodic, mixed, *data.shape).running(circuit), data
