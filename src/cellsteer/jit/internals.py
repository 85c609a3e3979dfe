"""All that this package takes from Numba beyond its documented interface.

The hooks of the cache are optional: where they are missing or fail, kernels are only compiled anew.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any, TypeAlias

import numba
from numba import extending, types
from numba.core import cgutils, event
from numba.core.ccallback import CFunc
from numba.core.registry import cpu_target
from numba.core.typing import templates

from cellsteer.jit.cache import KernelFiles
from cellsteer.jit.interrupts import InterruptHolder

Llvm: TypeAlias = Any  # A value, type or builder of llvmlite.

OPTIONS = {"_nrt": False, "error_model": "numpy"}  # No reference counts, and no exceptions.

on_stack = cgutils.alloca_once
declared = cgutils.get_or_insert_function
copy_memory = cgutils.raw_memcpy


@cache
def processor() -> tuple[str, str, str]:
    """Return the triple, the name and the features of the processor that Numba compiles for."""
    triple, name, features = cpu_target.target_context.codegen().magic_tuple()
    return triple, name, features


@cache
def features() -> frozenset[str]:
    """Every 64-bit Arm has NEON, listed or not."""
    triple, _, listed = processor()
    return frozenset([*listed.split(","), *["+neon"] * triple.startswith(("aarch64", "arm64"))])


def implement(function: Any, emit: Callable[..., Any], result: Any, *parameters: Any) -> None:
    """Teach Numba one signature of `function`, which may be an operator.

    Its `intrinsic` and `overload` would compile a wrapper for each, which takes seconds in all.
    """

    class Template(templates.ConcreteTemplate):  # type: ignore[misc]
        key = function
        cases = (result(*parameters),)

    def lower(context: Any, builder: Llvm, signature: Any, arguments: Any) -> Llvm:
        value = emit(builder, *arguments)
        return context.get_dummy_value() if result == types.none else value

    templates.infer_global(function, types.Function(Template))
    extending.lower_builtin(function, *parameters)(lower)


def uncompiled_callback(function: Callable[..., None], signature: Any) -> Any:
    """Do as `numba.cfunc` does, but leave time to attach a cache."""
    return CFunc(function, (signature.args, signature.return_type), {}, dict(OPTIONS))


def adopt(compiler: Any, files: KernelFiles) -> Any:
    """Keep what a dispatcher or a callback compiles in `files`, and shield it from Ctrl-C."""
    if hasattr(usual := getattr(compiler, "_cache", None), "load_overload"):
        compiler._cache = _Cache(usual, files)
    compile_unshielded = compiler.compile

    @wraps(compile_unshielded)
    def compile_shielded(*signature: Any) -> Any:
        with event.install_listener("numba:llvm_lock", InterruptHolder()):
            return compile_unshielded(*signature)

    compiler.compile = compile_shielded
    return compiler


class _Cache:
    """Numba's own cache cannot hold generated code, and misses a change in another file."""

    def __init__(self, usual: Any, files: KernelFiles) -> None:
        self._usual, self._files = usual, files

    def __getattr__(self, name: str) -> Any:
        return getattr(self._usual, name)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        if (payload := self._files.read(signature)) is not None:
            with suppress(AttributeError, TypeError):
                target_context.refresh()
                rebuild = numba.core.compiler.CompileResult._rebuild
                return rebuild(target_context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(AttributeError, TypeError):
            self._files.write(signature, numba.core.serialize.dumps(compiled._reduce()))
