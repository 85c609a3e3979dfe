"""A line seen as 64 bytes, and a table of 128 entries looked up in all of them at once.

A byte is a cell: LIVE or DEAD. Those values let one averaging instruction shift a cell into a
neighbourhood's code, which is the low seven bits of another byte.

LLVM has no portable instruction for a lookup, so `look_up` has a spelling for each kind of
processor. The last is plain enough for any.
"""

from llvmlite import ir
from numba import types

from cellsteer.jit.compiling import inline, instruction
from cellsteer.jit.internals import Llvm, features, implement
from cellsteer.jit.pointers import BYTE, INT64
from cellsteer.jit.words import (
    LINE,
    LINE_BYTES,
    LOW_BITS,
    WORD_BYTES,
    Line,
    as_bytes,
    call,
    repeated,
    shuffle,
)

DEAD, LIVE = 127, 255
TABLE_ENTRIES = 128
CHOICES = 16  # The bytes that one shuffle chooses among.

_BYTES = ir.VectorType(BYTE, LINE_BYTES)


@inline
def as_cells(zeros_and_ones: Line) -> Line:
    return zeros_and_ones << 7 | LOW_BITS * DEAD


@instruction(LINE, LINE, LINE)
def shift_in(builder: Llvm, codes: Llvm, cells: Llvm) -> Llvm:
    """Drop the lowest bit of each code, and make the cell its highest. Bit 7 must be set."""
    left, right = builder.bitcast(codes, _BYTES), builder.bitcast(cells, _BYTES)
    # The mean, rounded up, in the form that LLVM turns into one instruction.
    mean = builder.sub(builder.or_(left, right), builder.lshr(builder.xor(left, right), _all(1)))
    return builder.bitcast(mean, codes.type)


@instruction(LINE, types.int64, LINE)
def choose(builder: Llvm, address: Llvm, indices: Llvm) -> Llvm:
    """Return, for each byte below `CHOICES`, the byte at that distance from `address`."""
    row = builder.load(
        builder.inttoptr(address, ir.VectorType(BYTE, CHOICES).as_pointer()), align=1
    )
    return builder.bitcast(_choose(builder, row, as_bytes(builder, indices)), indices.type)


@instruction(LINE, LINE, LINE)
def minus(builder: Llvm, left: Llvm, right: Llvm) -> Llvm:
    """Subtract each byte, with no borrow from the next."""
    return builder.bitcast(
        builder.sub(as_bytes(builder, left), as_bytes(builder, right)), left.type
    )


@instruction(LINE, LINE, LINE)
def at_most(builder: Llvm, left: Llvm, right: Llvm) -> Llvm:
    """Set all the bits of each byte that is no greater on the left."""
    inside = builder.icmp_unsigned("<=", as_bytes(builder, left), as_bytes(builder, right))
    return builder.bitcast(builder.sext(inside, _BYTES), left.type)


def _add_running_count(
    builder: Llvm, target: Llvm, source: Llvm, index: Llvm, address: Llvm, state: Llvm, before: Llvm
) -> Llvm:
    """For a word of cells, add to the `source` the running count of those in one `state`."""
    word, places = ir.VectorType(BYTE, WORD_BYTES), range(WORD_BYTES)
    cells = builder.load(builder.inttoptr(address, word.as_pointer()), align=1)
    counts = builder.zext(
        builder.icmp_unsigned("==", cells, repeated(builder, state, WORD_BYTES)), word
    )
    for span in (1 << power for power in range(WORD_BYTES.bit_length() - 1)):
        # Processors shift cheaply only within 16 bytes. Beyond, add the last count of a half.
        earlier = [at - span if span < CHOICES else (at | span - 1) - span for at in places]
        wanted = [at % CHOICES >= span if span < CHOICES else at & span for at in places]
        lanes = [
            source if taken else WORD_BYTES for source, taken in zip(earlier, wanted, strict=True)
        ]
        counts = builder.add(counts, shuffle(builder, counts, word(None), lanes))
    item = target.type.pointee
    wide = ir.VectorType(item, WORD_BYTES)
    target, source = (
        builder.bitcast(builder.gep(each, [index]), wide.as_pointer()) for each in (target, source)
    )
    total = builder.add(
        builder.zext(counts, wide), repeated(builder, builder.trunc(before, item), WORD_BYTES)
    )
    builder.store(builder.add(total, builder.load(source, align=1)), target, align=1)
    return builder.add(
        before, builder.zext(builder.extract_element(counts, INT64(WORD_BYTES - 1)), INT64)
    )


_SUMS = [
    [types.CPointer(item)] * 2 + [types.int64, types.int64, types.uint8, types.int64]
    for item in (types.uint16, types.uint32)
]
add_running_count = instruction(types.int64, *_SUMS[0])(_add_running_count)
implement(add_running_count, _add_running_count, types.int64, *_SUMS[1])


@instruction(types.none, types.int64, LINE)
def write_low_bytes(builder: Llvm, address: Llvm, line: Llvm) -> None:
    """Write the lowest byte of each lane."""
    narrow = ir.VectorType(BYTE, line.type.count)
    builder.store(builder.trunc(line, narrow), builder.inttoptr(address, narrow.as_pointer()), 1)


@instruction(LINE, LINE, LINE, LINE)
def look_up(builder: Llvm, first_half: Llvm, second_half: Llvm, codes: Llvm) -> Llvm:
    """Return the cell that each code selects from a table of cells, given as two lines."""
    first, second, index = (builder.bitcast(w, _BYTES) for w in (first_half, second_half, codes))
    if "+avx512vbmi" in features():
        cells = call(builder, "llvm.x86.avx512.vpermi2var.qi.512", first, index, second)
        return builder.bitcast(cells, codes.type)
    # As bits, the table is one row of bytes: a code's high bits pick a byte, its low bits a bit.
    table = shuffle(builder, first, second, range(TABLE_ENTRIES))
    alive = builder.icmp_signed("<", table, table.type(None))
    row = ir.VectorType(BYTE, CHOICES)
    high = builder.and_(builder.lshr(index, _all(3)), _all(15))
    eights = _choose(builder, builder.bitcast(alive, row), high)
    bit = _choose(
        builder, row([1 << at % 8 for at in range(CHOICES)]), builder.and_(index, _all(15))
    )
    found = builder.icmp_unsigned("==", builder.and_(eights, bit), bit)
    return builder.bitcast(builder.select(found, _all(LIVE), _all(DEAD)), codes.type)


def _choose(builder: Llvm, row: Llvm, index: Llvm) -> Llvm:
    """Return `row[index]` in each of 64 bytes."""
    for feature, name, width in (
        ("+avx512bw", "llvm.x86.avx512.pshuf.b.512", 64),
        ("+avx2", "llvm.x86.avx2.pshuf.b", 32),
        ("+ssse3", "llvm.x86.ssse3.pshuf.b.128", 16),
        ("+neon", "llvm.aarch64.neon.tbl1.v16i8", 16),
    ):
        if feature in features():
            rows = shuffle(builder, row, row, [at % CHOICES for at in range(width)])
            spans = (range(at, at + width) for at in range(0, LINE_BYTES, width))
            pieces = [call(builder, name, rows, shuffle(builder, index, index, s)) for s in spans]
            while len(pieces) > 1:
                both = range(2 * pieces[0].type.count)
                pieces = [
                    shuffle(builder, a, b, both)
                    for a, b in zip(pieces[::2], pieces[1::2], strict=True)
                ]
            return pieces[0]
    chosen = _BYTES(None)
    for at in map(ir.IntType(32), range(LINE_BYTES)):
        byte = builder.extract_element(
            row, builder.and_(builder.extract_element(index, at), BYTE(15))
        )
        chosen = builder.insert_element(chosen, byte, at)
    return chosen


def _all(value: int) -> Llvm:
    return _BYTES([value] * LINE_BYTES)
