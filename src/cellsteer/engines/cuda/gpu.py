"""The GPU: all that this engine asks of CuPy when it runs."""

import math
from functools import cache
from typing import Any, TypeAlias

from cellsteer.base.checks import is_on_gpu
from cellsteer.base.errors import InputError
from cellsteer.base.extras import require_extra

GpuArray: TypeAlias = Any

BLOCK = 128

_MEMORY_SHARE = 0.8


class Gpu:
    def __init__(self, cupy: Any) -> None:
        self._cupy = cupy

    def empty(self, shape: int | tuple[int, ...], dtype: Any) -> GpuArray:
        return self._cupy.empty(shape, dtype)

    def claim(self, shape: tuple[int, ...], what: str) -> GpuArray:
        """Return room for cells that must all be on the GPU at once, or refuse."""
        if (size := math.prod(shape)) > self.room():
            raise InputError(
                f"{what} would take {size / 2**30:,.1f} GiB on the GPU, which can spare "
                f"{self.room() / 2**30:,.1f} GiB; pass NumPy arrays, which go to it in parts"
            )
        return self.empty(shape, "uint8")

    def zeros(self, shape: int | tuple[int, ...], dtype: Any) -> GpuArray:
        return self._cupy.zeros(shape, dtype)

    def flat(self, array: Any) -> GpuArray:
        """Return an array on the GPU as one axis: a view, if it is there and contiguous."""
        if is_on_gpu(array):
            return self._cupy.asarray(array, order="C").reshape(-1)
        # `asarray` would stage it in pinned host memory of the same size, which CuPy's pool keeps.
        copy = self._cupy.empty(array.shape, array.dtype)
        copy.set(array)
        return copy.reshape(-1)

    def launch(self, kernel: Any, threads: int, *arguments: Any, block: int = BLOCK) -> None:
        """Run at least `threads` threads. A Python int is passed as 32 bits if it fits."""
        kernel((-(-threads // block),), (block,), arguments)

    def wait(self) -> None:
        self._cupy.cuda.get_current_stream().synchronize()

    def room(self) -> int:
        """Return the bytes that a job may take."""
        free, _ = self._cupy.cuda.runtime.memGetInfo()
        pool = self._cupy.get_default_memory_pool()
        free += pool.free_bytes()
        if limit := pool.get_limit():  # From CUPY_GPU_MEMORY_LIMIT or `set_limit`.
            free = min(free, max(limit - pool.used_bytes(), 0))
        return int(_MEMORY_SHARE * free)


def connect() -> Gpu:
    """Return the GPU, or say why there is none."""
    return _connect()


@cache
def _connect() -> Gpu:
    cupy = require_extra("cupy", "gpu")
    try:
        cupy.cuda.runtime.getDeviceCount()
    except cupy.cuda.runtime.CUDARuntimeError as error:
        raise InputError(
            f"device='cuda' found no usable NVIDIA GPU ({error}); use device='cpu'"
        ) from error
    return Gpu(cupy)
