"""The board: a grid that pans and zooms, and hears of the cells that the user draws on."""

import base64
from collections.abc import Callable, Coroutine, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import panel as pn
import param
from matplotlib.colors import to_rgba_array

from cellsteer.base.checks import Cells
from cellsteer.plots.figures import INK

Touch = Callable[[list[tuple[int, int]]], Coroutine[Any, Any, None]]
Clear = Callable[[], Coroutine[Any, Any, None]]

_SCRIPTS = ("board_picture.js", "board_view.js", "board_gestures.js", "board.js")
_STYLE = """
.tools { display: flex; align-items: center; gap: 4px; margin-bottom: 5px; white-space: nowrap; }
button { font: inherit; min-width: 30px; height: 28px; flex: none; cursor: pointer; }
button { background: white; border: 1px solid #ccc; border-radius: 4px; }
button[aria-pressed="true"] { background: #1c2541; color: white; }
button:disabled { cursor: default; }
.place { color: #5d6878; font-size: 12px; line-height: 14px; white-space: pre; margin-left: 4px; }
.window { position: relative; width: fit-content; overflow: hidden; border: 1px solid #9aa1b1; }
.window:has(:focus-visible) { outline: 2px solid #0072b2; }
canvas { display: block; outline: none; user-select: none; -webkit-user-select: none; }
.cursor { position: absolute; pointer-events: none; }
.cursor { box-shadow: 0 0 0 1px white, 0 0 0 3px #d55e00; }
@media (pointer: coarse) { button { min-width: 36px; height: 36px; } }
@media not (any-pointer: coarse) { .for-fingers { display: none; } }
"""


class Mark(NamedTuple):
    """A dot on a cell, or some text in its place."""

    row: int
    column: int
    colour: str
    text: str = ""
    size: float = 0.62
    """The height of the text, in cells."""


class Shape(NamedTuple):
    """An SVG path in cells from the top left corner. It is filled, unless it has a line `width`."""

    path: str
    colour: str
    width: float = 0


class Board(pn.custom.JSComponent):
    frame = param.Dict(default={"serial": 0})
    description = param.String(doc="For a screen reader.")
    drawable = param.Boolean()
    clearable = param.Boolean()

    _esm = "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in _SCRIPTS)
    _stylesheets = [_STYLE]  # noqa: RUF012

    def __init__(
        self, description: str, on_touch: Touch | None = None, on_clear: Clear | None = None
    ) -> None:
        """Without `on_touch` the board only pans and zooms. `on_clear` brings a Clear button."""
        super().__init__(  # type: ignore[no-untyped-call]
            description=description,
            drawable=bool(on_touch),
            clearable=bool(on_clear),
            sizing_mode="stretch_width",
            margin=(4, 10),
        )
        self.shown = 0  # The serial number of the last frame that the browser has drawn.
        self._on_touch, self._on_clear = on_touch, on_clear

    @property
    def behind(self) -> int:
        """How many frames the browser has yet to draw."""
        return int(self.frame["serial"] - self.shown)

    def show(  # type: ignore[override]
        self,
        grid: Cells,
        palette: Sequence[Any] = ("white", INK),
        marks: Iterable[Mark] = (),
        shapes: Iterable[Shape] = (),
    ) -> None:
        """Draw a grid of indices into `palette`."""
        bits, grid = len(palette) == 2, np.asarray(grid, np.uint8)
        self.frame = {
            "serial": self.frame["serial"] + 1,
            "rows": len(grid),
            "columns": grid.shape[1],
            "bits": bits,
            "data": base64.b64encode((np.packbits(grid) if bits else grid).tobytes()).decode(),
            "palette": np.rint(255 * to_rgba_array(list(palette))).tolist(),
            "marks": [[int(row), int(column), *rest] for row, column, *rest in marks],
            "shapes": [list(shape) for shape in shapes],
        }

    def _handle_msg(self, data: Any) -> None:
        # As a parameter, `shown` would be held back for 50 ms each time, and the frames with it.
        if "shown" in data:
            self.shown = int(data["shown"])
        elif "clear" in data and self._on_clear:
            pn.state.execute(self._on_clear)
        elif "cells" in data and self._on_touch:
            rows, columns = range(self.frame["rows"]), range(self.frame["columns"])
            if cells := [(int(y), int(x)) for y, x in data["cells"] if y in rows and x in columns]:
                pn.state.execute(partial(self._on_touch, cells))
