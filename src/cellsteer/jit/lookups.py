"""A line seen as 64 bytes, and a small table looked up in all of them at once.

A byte is a cell: LIVE or DEAD. Those values let one averaging instruction shift a cell into a
neighbourhood's code, which is the low seven bits of another byte. SHORT_LIVE and SHORT_DEAD do the
same for a code of six bits.

LLVM has no portable instruction for a lookup, so `look_up` has a spelling for each kind of
processor. The last is plain enough for any.
"""

from collections.abc import Callable
from typing import TypeAlias

from llvmlite import ir
from numba import types

from cellsteer.jit.compiling import inline, instruction
from cellsteer.jit.internals import Llvm, features
from cellsteer.jit.pointers import BYTE
from cellsteer.jit.words import (
    LINE,
    LINE_BYTES,
    LOW_BITS,
    Line,
    as_bytes,
    call,
    fill_line,
    repeated,
    shuffle,
)

DEAD, LIVE = 127, 255
SHORT_DEAD, SHORT_LIVE = 63, 127
CHOICES = 16  # The bytes that one shuffle chooses among.
CODES = LINE_BYTES // 4

Spellings: TypeAlias = tuple[tuple[str, str, int], ...]  # A feature, its instruction, its bytes.

_BYTES = ir.VectorType(BYTE, LINE_BYTES)
_SHUFFLES: Spellings = (
    ("+avx512bw", "llvm.x86.avx512.pshuf.b.512", 64),
    ("+avx2", "llvm.x86.avx2.pshuf.b", 32),
    ("+ssse3", "llvm.x86.ssse3.pshuf.b.128", 16),
    ("+neon", "llvm.aarch64.neon.tbl1.v16i8", 16),
)
_MEANS: Spellings = (
    ("+avx512bw", "llvm.x86.avx512.pavg.b.512", 64),
    ("+avx2", "llvm.x86.avx2.pavg.b", 32),
)


@instruction(LINE, LINE, LINE)
def shift_in(builder: Llvm, codes: Llvm, cells: Llvm) -> Llvm:
    """Drop the lowest bit of each code, and make the cell its highest. A set bit lies above."""
    left, right = builder.bitcast(codes, _BYTES), builder.bitcast(cells, _BYTES)
    # It is the mean, rounded up. LLVM does not always see that in the plain spelling.
    mean = _by_registers(builder, _MEANS, left, right) or builder.sub(
        builder.or_(left, right), builder.lshr(builder.xor(left, right), _all(1))
    )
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


@instruction(LINE, LINE, types.uint32, types.int64)
def with_digits(builder: Llvm, codes: Llvm, base: Llvm, address: Llvm) -> Llvm:
    """Append to each of `CODES` numbers of 32 bits one digit, from the bytes at `address`."""
    wide, narrow = ir.VectorType(base.type, CODES), ir.VectorType(BYTE, CODES)
    digits = builder.load(builder.inttoptr(address, narrow.as_pointer()), align=1)
    raised = builder.mul(builder.bitcast(codes, wide), repeated(builder, base, CODES))
    return builder.bitcast(builder.add(raised, builder.zext(digits, wide)), codes.type)


def _comparison(operator: str) -> Callable[..., Line]:
    """Return what sets all the bits of each byte for which this holds."""

    def compare(builder: Llvm, left: Llvm, right: Llvm) -> Llvm:
        holds = builder.icmp_unsigned(operator, as_bytes(builder, left), as_bytes(builder, right))
        return builder.bitcast(builder.sext(holds, _BYTES), left.type)

    return instruction(LINE, LINE, LINE)(compare)


at_most, equal = _comparison("<="), _comparison("==")


@inline
def choose_among(address: int, parts: int, indices: Line) -> Line:
    """Do as `choose` does, among `parts` times as many bytes."""
    chosen, nibbles = fill_line(0), fill_line(LOW_BITS * (CHOICES - 1))
    within = indices & nibbles
    for part in range(parts):
        chosen = chosen | choose(address + CHOICES * part, within) & at_most(indices, nibbles)
        indices = minus(indices, fill_line(LOW_BITS * CHOICES))
    return chosen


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
    table = shuffle(builder, first, second, range(2 * LINE_BYTES))
    alive = builder.icmp_signed("<", table, table.type(None))
    row = ir.VectorType(BYTE, CHOICES)
    high = builder.and_(builder.lshr(index, _all(3)), _all(15))
    eights = _choose(builder, builder.bitcast(alive, row), high)
    bit = _choose(
        builder, row([1 << at % 8 for at in range(CHOICES)]), builder.and_(index, _all(15))
    )
    found = builder.icmp_unsigned("==", builder.and_(eights, bit), bit)
    return builder.bitcast(builder.select(found, _all(LIVE), _all(DEAD)), codes.type)


@instruction(LINE, LINE, LINE, LINE)
def look_up_bit(builder: Llvm, table: Llvm, high: Llvm, low: Llvm) -> Llvm:
    """Return the short cell that two short codes select from a table of 512 bits.

    `high` picks a byte. The three bits of `low` above its lowest pick the bit.
    """
    rows, index, bit_index = (builder.bitcast(each, _BYTES) for each in (table, high, low))
    if "+neon" in features():  # Other shuffles ignore the higher bits of a short code.
        nibbles, bit_index = (builder.and_(each, _all(CHOICES - 1)) for each in (index, bit_index))
    else:
        nibbles = index
    if "+avx512vbmi" in features():
        eights = call(builder, "llvm.x86.avx512.permvar.qi.512", rows, index)
    else:
        quarters = (range(at, at + CHOICES) for at in range(0, LINE_BYTES, CHOICES))
        a, b, c, d = (_choose(builder, shuffle(builder, rows, rows, q), nibbles) for q in quarters)
        raised = as_bytes(builder, builder.shl(high, high.type([3] * high.type.count)))
        odd = builder.icmp_signed("<", raised, _all(0))
        later = builder.icmp_signed(">", index, _all(SHORT_LIVE - 2 * CHOICES))
        eights = builder.select(later, builder.select(odd, d, c), builder.select(odd, b, a))
    masks = ir.VectorType(BYTE, CHOICES)([1 << at // 2 for at in range(CHOICES)])
    bit = _choose(builder, masks, bit_index)
    missing = builder.icmp_unsigned("==", builder.and_(eights, bit), _all(0))
    return builder.bitcast(builder.select(missing, _all(SHORT_DEAD), _all(SHORT_LIVE)), high.type)


def _by_registers(builder: Llvm, spellings: Spellings, *operands: Llvm) -> Llvm | None:
    """Apply the first instruction that this processor has, to each register's worth of 64 bytes."""
    for feature, name, width in spellings:
        if feature in features():
            spans = (range(at, at + width) for at in range(0, LINE_BYTES, width))
            parts = ([shuffle(builder, each, each, span) for each in operands] for span in spans)
            pieces = [call(builder, name, *part) for part in parts]
            while len(pieces) > 1:
                both = range(2 * pieces[0].type.count)
                pieces = [
                    shuffle(builder, a, b, both)
                    for a, b in zip(pieces[::2], pieces[1::2], strict=True)
                ]
            return pieces[0]
    return None


def _choose(builder: Llvm, row: Llvm, index: Llvm) -> Llvm:
    """Return `row[index]` in each of 64 bytes."""
    rows = shuffle(builder, row, row, [at % CHOICES for at in range(LINE_BYTES)])
    if shuffled := _by_registers(builder, _SHUFFLES, rows, index):
        return shuffled
    chosen = _BYTES(None)
    for at in map(ir.IntType(32), range(LINE_BYTES)):
        byte = builder.extract_element(
            row, builder.and_(builder.extract_element(index, at), BYTE(15))
        )
        chosen = builder.insert_element(chosen, byte, at)
    return chosen


def _all(value: int) -> Llvm:
    return _BYTES([value] * LINE_BYTES)
