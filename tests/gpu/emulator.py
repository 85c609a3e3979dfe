"""A card without the hardware. This is the only place that uses CuPy's private interfaces.

Each kernel is translated to CUDA C++ as for a card. NVRTC compiles that text for an H100, to prove
that it can, and g++ compiles the same text for this processor, to run it.
"""

import ctypes
import importlib.util
import operator
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import cupy
import numpy as np
from cupy_backends.cuda.libs import nvrtc
from cupyx.jit import _compile, _cuda_typerules, _cuda_types

from cellsteer.engines.cuda.gpu import BLOCK, Gpu


class Array:
    """Stands for `cupy.ndarray`: it cannot be mistaken for, or mixed with, a NumPy array."""

    __module__ = "cupy"
    __array_ufunc__ = None

    def __init__(self, data):
        self.data, self.shape, self.size, self.ndim = data, data.shape, data.size, data.ndim
        self.dtype = data.dtype

    def __array__(self, *_, **__):
        raise TypeError("implicit conversion to a NumPy array is not allowed")

    def __len__(self):
        return len(self.data)

    def __getitem__(self, index):
        return Array(self.data[index])

    def __setitem__(self, index, value):
        assert isinstance(value, Array)
        self.data[index] = value.data

    def __eq__(self, number):
        return Array(self.data == operator.index(number))

    def __or__(self, other):
        return Array(self.data | other.data)

    def all(self):
        return self.data.all()

    def astype(self, *arguments, **options):
        return Array(self.data.astype(*arguments, **options))

    def reshape(self, *shape):
        return Array(self.data.reshape(*shape))

    def get(self):
        return self.data.copy()

    def set(self, array):
        assert (type(array), array.shape, array.dtype) == (np.ndarray, self.shape, self.dtype)
        self.data[...] = array


def asarray(array, order="C"):
    assert isinstance(array, Array), "CuPy would keep a copy in pinned host memory"
    return Array(np.asarray(array.data, order=order))


class EmulatedGpu(Gpu):
    def __init__(self):
        # New memory holds rubbish, as it does on a card.
        super().__init__(
            SimpleNamespace(
                asarray=asarray,
                empty=lambda shape, dtype: Array(np.full(shape, 0x5A, dtype)),
                zeros=lambda shape, dtype: Array(np.zeros(shape, dtype)),
            )
        )

    def launch(self, kernel, threads, *arguments, block=BLOCK):
        assert threads > 0
        assert all(isinstance(argument, Array | np.generic) for argument in arguments)
        entry = _build(kernel, tuple(map(_type_of, arguments)))
        values = [
            np.array([a.data.ctypes.data, a.size], np.uint64)
            if isinstance(a, Array)
            else np.array(a)
            for a in arguments
        ]
        addresses = np.array([value.ctypes.data for value in values], np.uint64)
        faults = entry(int(-(-threads // block)), block, ctypes.c_void_p(addresses.ctypes.data))
        assert faults == 0, f"{kernel.__name__} went out of bounds, or missed a barrier"

    def wait(self):
        pass

    def room(self):
        return 2**30


def _type_of(argument):
    if isinstance(argument, Array):
        assert argument.ndim == 1
        return _cuda_types.CArray(argument.dtype, 1, True, True)
    return _cuda_typerules.get_ctype_from_scalar("cuda", argument)


@cache
def _build(kernel, types):
    attributes = ['extern "C"', "__global__"]
    result = _compile.transpile(kernel._func, attributes, "cuda", types, _cuda_types.void)
    compile_for_gpu(result.code, result.options)
    arguments = ", ".join(f"*({kind} *)values[{at}]" for at, kind in enumerate(types))
    source = f"""
{result.code.replace('#include "cupy/float16.cuh"', '#include "emulator.h"')}
extern "C" int entry(unsigned blocks, unsigned block, void **values) {{
  return run_grid(blocks, block, [=] {{ {result.func_name}({arguments}); }});
}}"""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "kernel.so")
        options = ["-std=c++17", "-O1", "-w", "-shared", "-fPIC", "-Wl,-Bsymbolic"]
        command = ["g++", *options, f"-I{Path(__file__).parent}", "-o", library, "-xc++", "-"]
        subprocess.run(command, input=source, text=True, check=True)
        return ctypes.CDLL(library).entry


def compile_for_gpu(code, options):
    """Return the machine code for an H100."""
    headers = Path(cupy.__file__).parent / "_core" / "include"
    (runtime,) = importlib.util.find_spec("nvidia.cuda_runtime").submodule_search_locations
    folders = [headers, headers / "cupy" / "_cccl" / "libcudacxx", Path(runtime, "include")]
    program = nvrtc.createProgram(f"#include <cupy/carray.cuh>\n{code}", "kernel.cu", (), ())
    try:
        nvrtc.compileProgram(
            program, [*options, "-arch=sm_90", "-default-device", *(f"-I{f}" for f in folders)]
        )
        return nvrtc.getCUBIN(program)
    except nvrtc.NVRTCError:
        raise AssertionError(nvrtc.getProgramLog(program)) from None
    finally:
        nvrtc.destroyProgram(program)
