"""Life and Brian's Brain by lifelib's C++ `upattern`, built against python-lifelib's headers."""

import os
import shutil
import struct
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.harness import Cells, MissingPeerError

TILE_WIDTH = 28
PORTABLE_TILE_HEIGHT = 28
AVX512_TILE_HEIGHT = 44
BRAIN_TILE_HEIGHT = 16  # And its width.
# lifelib wraps negative tile coordinates with an unsigned remainder, so its torus is a true one
# only if the tiles on a side number a power of two. 64 comes nearest to 2048 cells.
TILES_A_SIDE = 64
SECONDS = struct.Struct("d")


def torus_shape(tile_height: int) -> tuple[int, int]:
    return TILES_A_SIDE * tile_height, TILES_A_SIDE * min(TILE_WIDTH, tile_height)


class Torus:
    def __init__(self, tile_height: int, folder: Path) -> None:
        """Compile the driver in `folder`."""
        package = find_spec("lifelib")
        if package is None or package.origin is None:
            raise MissingPeerError("python-lifelib is not installed")
        if shutil.which("g++") is None:
            raise MissingPeerError("g++ is not installed")
        headers = Path(package.origin).parent
        if tile_height == BRAIN_TILE_HEIGHT:  # lifelib writes a rule's code into its own folder.
            headers = shutil.copytree(headers, folder / "lifelib")
            program = "from lifelib.autocompile import reset_tree; reset_tree('g3b2s')"
            subprocess.run(
                [sys.executable, "-c", program], cwd=folder, capture_output=True, check=True
            )
        self.shape = torus_shape(tile_height)
        self._program = folder / f"upattern{tile_height}"
        target = os.environ.get("NUMBA_CPU_NAME", "native")  # Restrict both sides alike.
        compiler = ["g++", "-O3", f"-march={target}", "-std=c++17", "-w"]
        options = [f"-I{headers}", f"-DTILE_HEIGHT={tile_height}"]
        driver = Path(__file__).with_suffix(".cpp")
        command = [*compiler, *options, str(driver), "-o", str(self._program)]
        build = subprocess.run(command, capture_output=True, text=True)
        if build.returncode:
            errors = [line for line in build.stderr.splitlines() if "error: " in line]
            raise MissingPeerError(f"g++: {''.join(errors[:1]).rpartition('error: ')[2]}")

    def run(self, cells: Cells, steps: int) -> tuple[float, Cells]:
        """Return the seconds spent stepping, without loading or reading out, and the cells."""
        command = [str(part) for part in (self._program, *self.shape, steps)]
        reply = subprocess.run(command, input=cells.tobytes(), capture_output=True, check=True)
        final = np.frombuffer(reply.stdout, np.uint8, offset=SECONDS.size)
        return SECONDS.unpack_from(reply.stdout)[0], final.reshape(self.shape)
