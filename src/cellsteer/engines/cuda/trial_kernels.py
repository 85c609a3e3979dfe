"""Kernels that try rules on rings. A thread has a ring, 32 cells to a word, and a block has a rule.

Arrays of rings are (words, rings), so that neighbouring threads read neighbouring words.
"""

from typing import Any

from cupyx import jit
from numpy import int32, int64, uint32, uint64

from cellsteer.base.streams import FRACTION_BITS, draw
from cellsteer.engines.cuda.strips import thread_number
from cellsteer.engines.cuda.variants import variant
from cellsteer.engines.logic import below


def make_rings(
    rings: Any, ones: Any, origins: Any, first: Any, samples: Any, limits: Any, size: Any
) -> None:
    """Make each group's `samples` rings from number `first` on, as the processor's engine does."""
    ring = thread_number()
    if ring >= ones.size:
        return
    group = ring // samples
    number = first + ring - group * samples
    origin = draw(origins[group], number)
    quantile = draw(origin, 0) >> (64 - FRACTION_BITS)
    low = int64(0)
    high = int64(size)
    while low < high:
        middle = (low + high) // 2
        if limits[(number & 1) * size + middle] <= quantile:
            low = middle + 1
        else:
            high = middle
    ones[ring] = int32(low)
    word = uint32(0)
    for x in range(size):
        if int64(below(draw(origin, x + 1), size - x)) < low:
            word = word | uint32(1) << uint32(x & 31)
            low -= 1
        if x & 31 == 31 or x == size - 1:
            rings[(x >> 5) * ones.size + ring] = word
            word = uint32(0)


def cell(cells: Any, x: Any) -> Any:
    return cells[(x >> 5) * int32(jit.blockDim.x)] >> uint32(x & 31) & 1


def step(data: Any, cells: Any, size: Any) -> Any:
    """Step the ring whose words lie a block apart at `cells`, and return the bits that changed."""
    apart, last, last_bit = int32(jit.blockDim.x), (size - 1) >> 5, uint32((size - 1) & 31)
    before, beyond, back, forth = uint32(0), uint32(0), size - 1, 0
    for distance in jit.range(3, unroll=True):
        before = before | cell(cells, back) << uint32(31 - distance)
        beyond = beyond | cell(cells, forth) << uint32(distance)
        back = back - 1 if back > 0 else size - 1
        forth = forth + 1 if forth + 1 < size else 0
    # The cells past the end continue the last word, and may spill out of it.
    final = cells[last * apart] | beyond << last_bit << 1
    here = cells[0] if last > 0 else final
    changes = uint32(0)
    for word in range(last + 1):
        after = final if word < last else beyond >> (31 - last_bit)
        if word + 1 < last:
            after = cells[(word + 1) * apart]
        fresh = variant.decide(
            data,
            here << 3 | before >> 29,
            here << 2 | before >> 30,
            here << 1 | before >> 31,
            here,
            here >> 1 | after << 31,
            here >> 2 | after << 30,
            here >> 3 | after << 29,
        )
        inside = ~uint32(0) >> (31 - last_bit if word == last else 0)
        changes = changes | (fresh ^ here) & inside
        cells[word * apart] = fresh & inside
        before = here
        here = after
    return changes


def matching(cells: Any, words: Any, endings: Any, kinds: Any, kind: Any, phase: Any) -> Any:
    """Return a bit for each of (endings, 2, words, kinds) that is the ring at `phase`."""
    matched = uint64(0)
    for ending in range(int64(endings.size) // (2 * words * kinds)):
        wrong = uint32(0)
        for word in range(words):
            wanted = endings[((2 * ending + phase) * words + word) * kinds + kind]
            wrong = wrong | cells[word * int32(jit.blockDim.x)] ^ wanted
        matched = matched | uint64(wrong == 0) << uint32(ending)
    return matched


def solve(
    solved: Any,
    bins: Any,
    tables: Any,
    rules: Any,
    rings: Any,
    ones: Any,
    samples: Any,
    size: Any,
    steps: Any,
    endings: Any,
    by_ones: Any,
) -> None:
    """Count each rule's successes on its group's rings, in one bin or by their number of ones."""
    data = jit.shared_memory(uint32, variant.items)
    block_cells = jit.shared_memory(uint32, variant.shared_items)
    blocks = (samples + int64(jit.blockDim.x) - 1) // int64(jit.blockDim.x)
    rule = int64(jit.blockIdx.x) // blocks
    for slot in range(int32(jit.threadIdx.x), variant.items, int32(jit.blockDim.x)):
        data[slot] = tables[rule * variant.items + slot]
    jit.syncthreads()
    sample = thread_number() - rule * blocks * int64(jit.blockDim.x)
    if sample >= samples:
        return
    ring, words = rule // rules * samples + sample, (size + 31) >> 5
    cells = block_cells + int32(jit.threadIdx.x)
    for word in range(words):
        cells[word * int32(jit.blockDim.x)] = rings[word * ones.size + ring]
    kinds = int64(size + 1) if by_ones else int64(ones.size)
    kind = int64(ones[ring]) if by_ones else ring
    matched = ~uint64(0)
    for phase in jit.range(2, unroll=False):
        for _ in range(steps if phase == 0 else 1):
            if step(data, cells, size) == 0:
                break
        matched = matched & matching(cells, words, endings, kinds, kind, phase)
    if matched != 0:
        jit.atomic_add(solved, rule * bins + min(ones[ring], bins - 1), uint64(1))
