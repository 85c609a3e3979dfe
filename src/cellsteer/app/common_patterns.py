"""Well-known patterns of Life, each as a file with a grid that suits it."""

from typing import Any

import cellsteer as cs
from cellsteer.app.upload import uploaded

_GUN = (
    "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$"
    "11bo3bo$12b2o"
)
_BARS, _POSTS = "2b3o3b3o", "o4bobo4bo$o4bobo4bo$o4bobo4bo"

# Ships go round a torus. The others have a dead border, which stops the gliders that they send out.
_PATTERNS = {
    "Glider": ("bo$2bo$3o", "T32"),
    "Lightweight spaceship": ("o2bo$4bo$o3bo$b4o", "T48,24"),
    "Blinker": ("3o", "P15"),
    "Pulsar": (f"{_BARS}2${_POSTS}${_BARS}2${_BARS}${_POSTS}2${_BARS}", "P25"),
    "Pentadecathlon": ("2bo4bo$2ob4ob2o$2bo4bo", "P24"),
    "Glider gun": (_GUN, "P80,60"),
    "R-pentomino": ("b2o$2o$bo", "P160"),
    "Acorn": ("bo$3bo$2o2b3o", "P256"),
    "Diehard": ("6bo$2o$bo3b3o", "P48"),
}


def _file(name: str, runs: str, grid: str) -> dict[str, Any]:
    box = cs.Pattern.parse(f"{runs}!").box
    text = f"x = {box.width}, y = {box.height}, rule = B3/S23:{grid}\n{runs}!"
    return uploaded(f"{name.lower().replace(' ', '-')}.rle", text.encode())


COMMON_PATTERNS = {name: _file(name, *entry) for name, entry in _PATTERNS.items()}
