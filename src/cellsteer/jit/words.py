"""Vectors of 64-bit lanes, as Numba types with Python's operators.

A **word** is as wide as the processor's registers, so that a circuit over words keeps its wires in
them. A **line** is 64 bytes everywhere, which LLVM splits over whatever registers there are. An
integer operand stands for itself in every lane.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types

from cellsteer.jit.compiling import inline, instruction
from cellsteer.jit.internals import Llvm, declared, features, implement
from cellsteer.jit.pointers import BYTE, INT64, POINTER

Word: TypeAlias = Any
Line: TypeAlias = Any

WORD_BYTES = 64 if "+avx512f" in features() else 32 if "+avx2" in features() else 16
LINE_BYTES = 64
LANES = 8  # Of a line.
LANE_BITS = 64
LOW_BITS = 0x0101_0101_0101_0101  # The lowest of each byte.

_OPERATORS = {
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, size: int) -> None:
        super().__init__(name=name)
        self.lanes = size // 8

    @property
    def llvm(self) -> Llvm:
        return ir.VectorType(INT64, self.lanes)


WORD, LINE = VectorType("Word", WORD_BYTES), VectorType("Line", LINE_BYTES)
extending.register_model(VectorType)(
    lambda manager, vector: extending.models.PrimitiveModel(manager, vector, vector.llvm)
)


def shuffle(builder: Llvm, first: Llvm, second: Llvm, lanes: Sequence[int]) -> Llvm:
    """Emit the vector of `lanes` from two vectors set end to end."""
    mask = ir.VectorType(ir.IntType(32), len(lanes))(list(lanes))
    return builder.shuffle_vector(first, second, mask)


def call(builder: Llvm, name: str, *arguments: Llvm, result: Llvm = None) -> Llvm:
    """Emit a call of one of LLVM's intrinsics. Most return the type of their first argument."""
    signature = ir.FunctionType(result or arguments[0].type, [each.type for each in arguments])
    return builder.call(declared(builder.module, signature, name), arguments)


def repeated(builder: Llvm, value: Llvm, count: int) -> Llvm:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, INT64(0))
    return shuffle(builder, first, first, [0] * count)


def as_bytes(builder: Llvm, vector: Llvm) -> Llvm:
    return builder.bitcast(vector, ir.VectorType(BYTE, 8 * vector.type.count))


def _define_operator(vector: VectorType, function: Callable[..., Any], name: str) -> None:
    def on_vectors(builder: Llvm, left: Llvm, right: Llvm) -> Llvm:
        return getattr(builder, name)(left, right)

    def on_integer(builder: Llvm, left: Llvm, right: Llvm) -> Llvm:
        return on_vectors(builder, left, repeated(builder, right, vector.lanes))

    implement(function, on_vectors, vector, vector, vector)
    implement(function, on_integer, vector, vector, types.uint64)


def _define(vector: VectorType) -> tuple[Callable[..., Any], ...]:
    """Define a vector's operators. Return how to fill one, and to read and write it anywhere."""
    llvm, ones = vector.llvm, vector.llvm([-1] * vector.lanes)
    for function, name in _OPERATORS.items():
        _define_operator(vector, function, name)
    implement(operator.invert, lambda builder, each: builder.xor(each, ones), vector, vector)
    implement(operator.neg, lambda builder, each: builder.sub(llvm(None), each), vector, vector)

    @instruction(vector, types.uint64)
    def fill(builder: Llvm, lane: Llvm) -> Llvm:
        return repeated(builder, lane, vector.lanes)

    @instruction(vector, types.int64)
    def read(builder: Llvm, address: Llvm) -> Llvm:
        return builder.load(builder.inttoptr(address, llvm.as_pointer()), align=1)

    @instruction(types.none, types.int64, vector)
    def write(builder: Llvm, address: Llvm, value: Llvm) -> None:
        builder.store(value, builder.inttoptr(address, llvm.as_pointer()), align=1)

    return fill, read, write


fill_word, read_word, write_word = _define(WORD)
fill_line, read_line, write_line = _define(LINE)


@inline
def select(condition: Any, if_set: Any, if_clear: Any) -> Any:
    return if_clear ^ condition & (if_set ^ if_clear)


@instruction(types.int64, types.uint64)
def count_bits(builder: Llvm, lane: Llvm) -> Llvm:
    return builder.ctpop(lane)


@instruction(types.int64, types.uint64)
def lowest_bit(builder: Llvm, lane: Llvm) -> Llvm:
    return builder.cttz(lane, ir.IntType(1)(0))


@instruction(types.int64, types.uint64)
def highest_bit(builder: Llvm, lane: Llvm) -> Llvm:
    return builder.sub(INT64(LANE_BITS - 1), builder.ctlz(lane, ir.IntType(1)(0)))


@instruction(types.int64, types.uint64, types.uint64)
def high_product(builder: Llvm, left: Llvm, right: Llvm) -> Llvm:
    wide = ir.IntType(2 * LANE_BITS)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide(LANE_BITS)), INT64)


@instruction(LINE)
def lane_numbers(builder: Llvm) -> Llvm:
    return LINE.llvm(list(range(LANES)))


@instruction(WORD, WORD)
def count_each_lane(builder: Llvm, word: Llvm) -> Llvm:
    return call(builder, f"llvm.ctpop.v{WORD.lanes}i64", word)


@instruction(types.int64, WORD)
def sum_of_lanes(builder: Llvm, word: Llvm) -> Llvm:
    return call(builder, f"llvm.vector.reduce.add.v{WORD.lanes}i64", word, result=INT64)


@instruction(types.uint64, WORD)
def top_bits(builder: Llvm, word: Llvm) -> Llvm:
    """Gather the highest bit of each byte, the first byte's lowest."""
    cells = as_bytes(builder, word)
    negative = builder.icmp_signed("<", cells, cells.type(None))
    return builder.zext(builder.bitcast(negative, ir.IntType(WORD_BYTES)), INT64)


@instruction(LINE, types.uint64)
def bits_as_bytes(builder: Llvm, lane: Llvm) -> Llvm:
    """Give each of 64 bits a byte, the lowest first."""
    bits = builder.bitcast(lane, ir.VectorType(ir.IntType(1), LANE_BITS))
    return builder.bitcast(builder.zext(bits, ir.VectorType(BYTE, LANE_BITS)), LINE.llvm)


@instruction(types.uint64, LINE)
def any_bits(builder: Llvm, line: Llvm) -> Llvm:
    """Return a bit for each byte, set unless that byte is zero."""
    cells = as_bytes(builder, line)
    return builder.bitcast(builder.icmp_unsigned("!=", cells, cells.type(None)), INT64)


@instruction(WORD, WORD, types.uint8)
def bytes_equal(builder: Llvm, word: Llvm, value: Llvm) -> Llvm:
    """Set all the bits of each byte that has this value."""
    cells = as_bytes(builder, word)
    same = builder.icmp_unsigned("==", cells, repeated(builder, value, WORD_BYTES))
    return builder.bitcast(builder.sext(same, cells.type), word.type)


@instruction(LINE, POINTER, types.int64)
def load(builder: Llvm, pointer: Llvm, index: Llvm) -> Llvm:
    return builder.load(_line_at(builder, pointer, index), align=8)


@instruction(types.none, POINTER, types.int64, LINE)
def store(builder: Llvm, pointer: Llvm, index: Llvm, line: Llvm) -> None:
    builder.store(line, _line_at(builder, pointer, index), align=8)


def _line_at(builder: Llvm, pointer: Llvm, index: Llvm) -> Llvm:
    return builder.bitcast(builder.gep(pointer, [index]), LINE.llvm.as_pointer())


def any_lane_set(builder: Llvm, line: Llvm) -> Llvm:
    lanes = builder.bitcast(builder.icmp_unsigned("!=", line, line.type(None)), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", lanes, lanes.type(0))


@instruction(LINE, LINE)
def transposed(builder: Llvm, line: Llvm) -> Llvm:
    """Move bit x of lane b to bit b of byte x: transpose the bytes, then each 8x8 block of bits."""
    cells, order = as_bytes(builder, line), [at % 8 * 8 + at // 8 for at in range(LINE_BYTES)]
    if {"+gfni", "+avx512bw"} <= features():  # It multiplies by a matrix whose rows run backward.
        matrices = shuffle(builder, cells, cells, [order[at ^ 7] for at in range(LINE_BYTES)])
        identity = cells.type([1 << at % 8 for at in range(LINE_BYTES)])
        product = call(builder, "llvm.x86.vgf2p8affineqb.512", identity, matrices, BYTE(0))
        return builder.bitcast(product, line.type)
    line = builder.bitcast(shuffle(builder, cells, cells, order), line.type)
    for numbers in (7, 0x00AA_00AA_00AA_00AA), (14, 0xCCCC_0000_CCCC), (28, 0xF0F0_F0F0):
        distance, lower = (line.type([number] * LANES) for number in numbers)
        differing = builder.and_(builder.xor(line, builder.lshr(line, distance)), lower)
        line = builder.xor(line, builder.xor(differing, builder.shl(differing, distance)))
    return line
