"""Raw memory: pointers to 64-bit integers, and the addresses of bytes, which are plain integers.

Unlike an array's index, an offset from either may be negative at no cost.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import extending, types

from cellsteer.jit.compiling import inline, instruction
from cellsteer.jit.internals import Llvm, copy_memory

Pointer: TypeAlias = Any

POINTER = types.CPointer(types.uint64)
BYTE, INT64 = ir.IntType(8), ir.IntType(64)


@instruction(POINTER, types.int64)
def pointer_at(builder: Llvm, address: Llvm) -> Llvm:
    return builder.inttoptr(address, INT64.as_pointer())


@instruction(types.CPointer(types.uint8), types.int64)
def bytes_at(builder: Llvm, address: Llvm) -> Llvm:
    return builder.inttoptr(address, BYTE.as_pointer())


@extending.intrinsic  # type: ignore[untyped-decorator]
def pointer_like(typing: Any, address: Any, array: Any) -> Any:
    """Point at items of an array's type."""

    def emit(context: Any, builder: Llvm, signature: Any, arguments: Any) -> Llvm:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.CPointer(array.dtype)(types.int64, array), emit


@instruction(types.int64, POINTER)
def address_of(builder: Llvm, pointer: Llvm) -> Llvm:
    return builder.ptrtoint(pointer, INT64)


@instruction(types.uint64, types.int64)
def read_byte(builder: Llvm, address: Llvm) -> Llvm:
    return builder.zext(builder.load(builder.inttoptr(address, BYTE.as_pointer())), INT64)


@instruction(types.uint64, types.int64)
def read_bytes(builder: Llvm, address: Llvm) -> Llvm:
    """Read eight bytes. The first is the lowest, on every processor that Numba supports."""
    return builder.load(builder.inttoptr(address, INT64.as_pointer()), align=1)


@instruction(types.none, types.int64, types.uint64)
def write_bytes(builder: Llvm, address: Llvm, value: Llvm) -> None:
    builder.store(value, builder.inttoptr(address, INT64.as_pointer()), align=1)


@instruction(types.none, types.int64, types.uint8)
def write_byte(builder: Llvm, address: Llvm, value: Llvm) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()))


@instruction(POINTER, POINTER, types.int64)
def shifted(builder: Llvm, pointer: Llvm, items: Llvm) -> Llvm:
    return builder.gep(pointer, [items])


@instruction(types.int64, POINTER, types.int64)
def atomic_load(builder: Llvm, pointer: Llvm, index: Llvm) -> Llvm:
    """Read an item that another thread may write."""
    return builder.load_atomic(builder.gep(pointer, [index]), "monotonic", align=8)


@instruction(types.int64, POINTER, types.int64, types.int64)
def atomic_add(builder: Llvm, pointer: Llvm, index: Llvm, amount: Llvm) -> Llvm:
    """Add to an item that threads share, and return what it held before."""
    return builder.atomic_rmw("add", builder.gep(pointer, [index]), amount, "monotonic")


@instruction(types.none, POINTER, POINTER, types.int64)
def copy(builder: Llvm, target: Llvm, source: Llvm, items: Llvm) -> None:
    copy_memory(builder, target, source, items, 8)


@instruction(types.none, types.int64, types.int64, types.int64)
def copy_bytes(builder: Llvm, target: Llvm, source: Llvm, count: Llvm) -> None:
    target, source = (builder.inttoptr(each, BYTE.as_pointer()) for each in (target, source))
    copy_memory(builder, target, source, count, 1)


@instruction(types.int64, types.int64)
def opaque(builder: Llvm, number: Llvm) -> Llvm:
    """Return a number whose origin LLVM cannot see.

    A loop that counts with it stays as it is written. Unrolling one that makes two or three
    passes costs more than its work, both to run and to compile.
    """
    return builder.asm(ir.FunctionType(INT64, [INT64]), "", "=r,0", [number], side_effect=False)


@inline
def start_of(array: Any) -> int:
    """Return the address of an array's first byte."""
    return int(np.int64(array.ctypes.data))


@inline
def pointer_to(array: Any) -> Pointer:
    return pointer_at(array.ctypes.data)


@inline
def aligned(array: Any) -> Pointer:
    """Point at the first item that begins a cache line. That skips up to seven."""
    return pointer_at((start_of(array) + 63) & -64)
