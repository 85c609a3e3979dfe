"""A rule on a torus by bgolly, Golly's command. By default it is Life, under QuickLife."""

import shutil
import subprocess
from pathlib import Path

import numpy as np

from benchmarks.harness import ROUNDS, Cells, MissingPeerError, seconds


class Board:
    def __init__(
        self, cells: Cells, folder: Path, rule: str = "B3/S23", algorithm: str = "QuickLife"
    ) -> None:
        """Write `cells` as a pattern file in `folder`, which holds any rule files."""
        if shutil.which("bgolly") is None:
            raise MissingPeerError("bgolly is not installed")
        height, width = cells.shape
        header = (
            f"#CXRLE Pos={-(width // 2)},{-(height // 2)}\n"
            f"x = {width}, y = {height}, rule = {rule}:T{width},{height}\n"
        )
        tags = np.frombuffer(b"bo" if algorithm == "QuickLife" else b".ABCDEFGH", np.uint8)[cells]
        self._path = folder / f"soup{id(self)}.rle"
        self._options = ["-a", algorithm, "-s", f"{folder}/"]
        self._path.write_bytes(header.encode() + b"$\n".join(map(bytes, tags)) + b"!\n")
        self._loading = min(self._quietly(0) for _ in range(ROUNDS))

    def stepping_seconds(self, steps: int) -> float:
        """Leave out the time to start and to read the file."""
        return self._quietly(steps) - self._loading

    def population(self, steps: int) -> int:
        _, _, count = self._bgolly(steps).rpartition(":")
        return int(count.replace(",", ""))

    def _quietly(self, steps: int) -> float:
        return seconds(lambda: self._bgolly(steps, "-q", "-q"))

    def _bgolly(self, steps: int, *options: str) -> str:
        command = ["bgolly", *self._options, *options, "-m", str(steps), str(self._path)]
        return subprocess.run(command, capture_output=True, check=True, text=True).stdout
