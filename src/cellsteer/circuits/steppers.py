"""Steppers: a circuit compiled into a loop over bytes, each bit of which is a cell.

A cell's neighbours are the same bit of the bytes around it, so the loop has no shift or shuffle.
Kernels call a stepper by its address. So they are compiled once for all rules, and a new rule
costs only its circuit and the one loop around it.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from cellsteer.circuits.families import ROW_SUMS
from cellsteer.circuits.gates import Circuit
from cellsteer.circuits.source import python_function
from cellsteer.jit.compiling import callback, files_of, inline, instruction
from cellsteer.jit.internals import Llvm, on_stack
from cellsteer.jit.pointers import INT64, POINTER, Pointer, opaque
from cellsteer.jit.words import WORD, WORD_BYTES, Word, read_word, select, write_word

MAPPED_PLANES = 4

# data; the addresses of the source and the target; rows, columns, and the bytes to a row's next.
_SIGNATURE = types.none(POINTER, *[types.int64] * 5)
_ROWS_A_BLOCK = 64  # So that the next column of words finds its lines still in the cache.


def compile_stepper(name: str, circuit: Circuit, east: int = 1) -> Any:
    """Return the stepper of a circuit that `name` identifies. It lives while it is referenced.

    It writes whole words, so up to a word's bytes after each row's last column are overwritten.
    The cell to the east lies `east` bytes on.
    """
    on_lattice = circuit.inputs == 9
    circuit = circuit._replace(inputs=circuit.inputs + 3 * ROW_SUMS * on_lattice)
    decide = inline(python_function(f"{name}_gates", circuit, _GATES))
    stepper = (_lattice_stepper if on_lattice else _ring_stepper)(decide, east)
    # Linker symbols come from names, and stored steppers of different rules meet in one process.
    stepper.__name__ = stepper.__qualname__ = name
    return callback(stepper, _SIGNATURE)


def compile_mapper(name: str, circuit: Circuit) -> Any:
    """Return what applies a `mapping_circuit` to planes. It is called as a stepper is."""
    count = len(circuit.outputs)
    circuit = circuit._replace(outputs=(circuit.outputs * MAPPED_PLANES)[:MAPPED_PLANES])
    decide = inline(python_function(f"{name}_gates", circuit, _GATES))

    def mapper(
        data: Pointer, source: int, target: int, answers: int, size: int, plane: int
    ) -> None:
        for at in range(0, size, WORD_BYTES):  # LLVM drops the loads of planes that are not used.
            low = read_word(source + at), read_word(source + plane + at)
            high = read_word(source + 2 * plane + at), read_word(source + 3 * plane + at)
            words = decide(data, *low, *high, read_word(answers + at))
            for output in range(count):
                write_word(target + output * plane + at, words[output])

    mapper.__name__ = mapper.__qualname__ = name
    return callback(mapper, _SIGNATURE)


def is_stored(name: str) -> bool:
    return files_of(__name__, name).read(_SIGNATURE) is not None


@instruction(types.none, types.int64, *_SIGNATURE.args)
def call_stepper(builder: Llvm, address: Llvm, *arguments: Llvm) -> None:
    stepper = ir.FunctionType(INT64.as_pointer(), [argument.type for argument in arguments])
    builder.call(builder.inttoptr(address, stepper.as_pointer()), arguments)


def _lattice_stepper(decide: Callable[..., Word], east: int) -> Callable[..., None]:
    def step(data: Pointer, source: int, target: int, rows: int, columns: int, south: int) -> None:
        top, end = source, source + rows * south
        while top < end:
            bottom, x = min(top + _ROWS_A_BLOCK * south, end), 0
            while x < columns:
                at, stop = top + x, bottom + x
                a, b = _row(at - south, east), _row(at, east)
                while at < stop:  # Two rows at a time, so that no sum changes its register.
                    c = _row(at + south, east)
                    write_word(at + (target - source), decide(data, *_block(a, b, c)))
                    at += south
                    if at == stop:
                        break
                    a, b, d = c, _row(at + south, east), b
                    write_word(at + (target - source), decide(data, *_block(d, a, b)))
                    at = opaque(at + south)
                x = opaque(x + WORD_BYTES)
            top = opaque(bottom)

    return step


@inline
def _row(address: int, east: int) -> Any:
    """Return three cells of a row, and its `ROW_SUMS`. LLVM drops what a circuit leaves unused."""
    left, cell, right = read_word(address - east), read_word(address), read_word(address + east)
    odd = left ^ right
    return (left, cell, right), (odd, left & right, odd ^ cell, _majority(left, right, cell))


@inline
def _block(above: Any, here: Any, under: Any) -> Any:
    return above[0] + here[0] + under[0] + above[1] + here[1] + under[1]


def _ring_stepper(decide: Callable[..., Word], east: int) -> Callable[..., None]:
    def step(data: Pointer, source: int, target: int, rows: int, columns: int, south: int) -> None:
        for y in range(rows):
            at, end = source + y * south, source + y * south + columns
            while at < end:
                cells = (
                    *_row(at - 2 * east, east)[0],
                    read_word(at),
                    *_row(at + 2 * east, east)[0],
                )
                write_word(at + (target - source), decide(data, *cells))
                at = opaque(at + WORD_BYTES)

    return step


@inline
def _majority(a: Word, b: Word, c: Word) -> Word:
    """An adder needs a ^ b anyway."""
    return a & b | c & (a ^ b)


def _functions(builder: Llvm, *variables: Llvm) -> Llvm:
    """Put every function of some words on the stack, each at its truth table's value."""
    words = [WORD.llvm(None), WORD.llvm([-1] * WORD.lanes)]
    for variable in reversed(variables):
        words = [
            builder.xor(if_clear, builder.and_(variable, builder.xor(if_set, if_clear)))
            for if_set in words
            for if_clear in words
        ]
    table = on_stack(builder, WORD.llvm, size=len(words))
    table.align = WORD_BYTES
    for index, word in enumerate(words):
        builder.store(word, builder.gep(table, [INT64(index)]), align=WORD_BYTES)
    return builder.bitcast(table, INT64.as_pointer())


@instruction(WORD, POINTER, POINTER, types.int64)
def _pick(builder: Llvm, table: Llvm, data: Llvm, slot: Llvm) -> Llvm:
    index = builder.load(builder.gep(data, [slot]))
    # A rule does not change during a step, so LLVM may keep it in registers.
    index.set_metadata("invariant.load", builder.module.add_metadata([]))
    words = builder.bitcast(table, WORD.llvm.as_pointer())
    return builder.load(builder.gep(words, [index]), align=WORD_BYTES)


_GATES = {
    "select": select,
    "majority": _majority,
    "functions_of_1": instruction(POINTER, WORD)(_functions),
    "functions_of_2": instruction(POINTER, WORD, WORD)(_functions),
    "pick": _pick,
}
