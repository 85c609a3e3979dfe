"""The ways in which Python becomes machine code here.

Nothing compiled allocates or counts references: the caller owns every array.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import extending

from cellsteer.base.streams import draw, stream
from cellsteer.jit.cache import KernelFiles
from cellsteer.jit.internals import OPTIONS, adopt, implement, processor, uncompiled_callback

Function = TypeVar("Function", bound=Callable[..., Any])

_INLINE_OPTIONS = {**OPTIONS, "forceinline": True}


def kernel(function: Function) -> Function:
    """Compile an entry point on first use. It releases the GIL, and is kept on disk."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    return cast(Function, adopt(dispatcher, files_of(function.__module__, function.__name__)))


def callback(function: Callable[..., None], signature: Any) -> Any:
    """Compile `function` now, for kernels to call at its `.address`. It is kept on disk."""
    files = files_of(function.__module__, function.__name__)
    compiled = adopt(uncompiled_callback(function, signature), files)
    compiled.compile()
    return compiled


def files_of(module: str, name: str) -> KernelFiles:
    return KernelFiles(f"{module}.{name}", processor())


def inline(function: Function) -> Function:
    """Let kernels call `function`, which LLVM then inlines."""
    return cast(Function, extending.register_jitable(**_INLINE_OPTIONS)(function))


def inline_by_class(bodies: dict[type, Callable[..., Any]]) -> Callable[..., Any]:
    """Return a function that runs the body for the named tuple class of its first argument.

    The choice is made when compiling, so a kernel holds only the body that it needs.
    """

    def chosen(*arguments: Any) -> Any:
        return bodies[type(arguments[0])](*arguments)

    @extending.overload(chosen, jit_options=_INLINE_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
    def choose(*argument_types: Any) -> Callable[..., Any]:
        return bodies[argument_types[0].instance_class]

    return chosen


def instruction(
    result: Any, *parameters: Any
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Define a primitive of kernels by a function that emits its LLVM instructions.

    That function takes a builder and the arguments, converted to the Numba types in `parameters`.
    """

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def primitive(*arguments: Any) -> Any:
            raise TypeError(f"{emit.__name__} exists only inside kernels")

        primitive.__name__ = primitive.__qualname__ = emit.__name__
        implement(primitive, emit, result, *parameters)
        return primitive

    return define


inline(draw)
inline(stream)
