"""Runs by bgolly, Golly's command. A board is a torus, by default of Life under QuickLife."""

import shutil
import subprocess
from pathlib import Path

import numpy as np

from benchmarks.harness import ROUNDS, Cells, MissingPeerError, seconds


def collection() -> Path | None:
    """Return the folder of the rules and patterns that come with Golly."""
    prefix = Path(shutil.which("bgolly") or ".").resolve().parent
    places = prefix, prefix.parent / "share" / "golly"
    return next((place for place in places if (place / "Rules").is_dir()), None)


class PatternFile:
    def __init__(self, path: Path, algorithm: str, rules: Path) -> None:
        if shutil.which("bgolly") is None:
            raise MissingPeerError("bgolly is not installed")
        self._path, self._options = path, ["-a", algorithm, "-s", f"{rules}/"]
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


class Board(PatternFile):
    def __init__(
        self, cells: Cells, folder: Path, rule: str = "B3/S23", algorithm: str = "QuickLife"
    ) -> None:
        """Write `cells` as a pattern file in `folder`, which holds any rule files."""
        height, width = cells.shape
        header = (
            f"#CXRLE Pos={-(width // 2)},{-(height // 2)}\n"
            f"x = {width}, y = {height}, rule = {rule}:T{width},{height}\n"
        )
        tags = np.frombuffer(b"bo" if algorithm == "QuickLife" else b".ABCDEFGH", np.uint8)[cells]
        path = folder / f"soup{id(self)}.rle"
        path.write_bytes(header.encode() + b"$\n".join(map(bytes, tags)) + b"!\n")
        super().__init__(path, algorithm, folder)
