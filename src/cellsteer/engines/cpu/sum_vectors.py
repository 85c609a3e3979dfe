"""Vector instructions on rows of sums, which have 8, 16 or 32 bits each and may wrap around."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from cellsteer.jit.compiling import instruction
from cellsteer.jit.internals import Llvm, implement
from cellsteer.jit.lookups import CHOICES
from cellsteer.jit.pointers import BYTE, INT64
from cellsteer.jit.words import WORD, WORD_BYTES, as_bytes, repeated, shuffle


def _for_each_width(
    signature: Callable[[Any], tuple[Any, ...]],
) -> Callable[..., Callable[..., Any]]:
    def define(emit: Callable[..., Llvm]) -> Callable[..., Any]:
        primitive = instruction(*signature(types.CPointer(types.uint8)))(emit)
        for item in types.uint16, types.uint32:
            implement(primitive, emit, *signature(types.CPointer(item)))
        return primitive

    return define


def _sums_at(builder: Llvm, sums: Llvm, index: Llvm) -> Llvm:
    """Point at as many sums as a word has cells."""
    vector = ir.VectorType(sums.type.pointee, WORD_BYTES)
    return builder.bitcast(builder.gep(sums, [index]), vector.as_pointer())


def _like(builder: Llvm, sums: Llvm, number: Llvm) -> Llvm:
    return repeated(builder, builder.trunc(number, sums.type.pointee), WORD_BYTES)


@_for_each_width(lambda sums: (types.int64, sums, sums, types.int64, WORD, types.int64))
def add_running_count(
    builder: Llvm, target: Llvm, source: Llvm, index: Llvm, marks: Llvm, before: Llvm
) -> Llvm:
    """Write the `source` plus a running count of bytes that are all ones. Return the count."""
    counts, places = builder.neg(as_bytes(builder, marks)), range(WORD_BYTES)
    for span in (1 << power for power in range(WORD_BYTES.bit_length() - 1)):
        # Processors shift cheaply only within 16 bytes. Beyond, add the last count of a half.
        if span < CHOICES:
            lanes = [at - span if at % CHOICES >= span else WORD_BYTES for at in places]
        else:
            lanes = [(at | span - 1) - span if at & span else WORD_BYTES for at in places]
        counts = builder.add(counts, shuffle(builder, counts, counts.type(None), lanes))
    above = builder.load(_sums_at(builder, source, index), align=1)
    total = builder.add(builder.zext(counts, above.type), _like(builder, source, before))
    builder.store(builder.add(total, above), _sums_at(builder, target, index), align=1)
    return builder.add(
        before, builder.zext(builder.extract_element(counts, INT64(WORD_BYTES - 1)), INT64)
    )


@_for_each_width(lambda sums: (WORD, sums, types.int64, types.int64, types.int64))
def within(builder: Llvm, sums: Llvm, index: Llvm, first: Llvm, count: Llvm) -> Llvm:
    """Set all the bits of a byte for each sum that is among `count` values from `first`."""
    # AVX2 compares only signed numbers, so both sides are moved by half their range.
    half = INT64(1 << sums.type.pointee.width - 1)
    first, count = (_like(builder, sums, builder.add(each, half)) for each in (first, count))
    beyond = builder.sub(builder.load(_sums_at(builder, sums, index), align=1), first)
    holds = builder.icmp_signed("<", beyond, count)
    return builder.bitcast(builder.sext(holds, ir.VectorType(BYTE, WORD_BYTES)), WORD.llvm)
