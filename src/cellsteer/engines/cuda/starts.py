"""Random starts, made on the GPU."""

import math

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.base.streams import Keys, Thresholds
from cellsteer.engines.cuda import lattice_kernels as kernels
from cellsteer.engines.cuda.gpu import connect
from cellsteer.engines.cuda.lattices import batches
from cellsteer.engines.cuda.variants import kernel
from cellsteer.engines.job import not_on_gpu


def random_cells(shape: tuple[int, ...], at_least: Thresholds, keys: Keys, threads: int) -> Cells:
    if at_least.shape[1] > 1:
        raise not_on_gpu("starts of more than two states")
    gpu, cells = connect(), np.empty((len(keys), *shape), np.uint8)
    height, width = (1, *shape)[-2:]
    for batch in batches(len(keys), math.prod(shape) + 16):
        tossed = gpu.empty(cells[batch].size, np.uint8)
        lanes = len(keys[batch]) * height * -(-width // 64)
        sources = gpu.flat(at_least[batch]), gpu.flat(keys[batch])
        gpu.launch(
            kernel(kernels.toss_cells), lanes, tossed, np.int64(height), np.int64(width), *sources
        )
        cells[batch] = tossed.get().reshape(-1, *shape)
        del tossed, sources  # The next batch needs their room.
    return cells
