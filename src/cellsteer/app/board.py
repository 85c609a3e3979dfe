"""The board: a canvas that shows a grid, and hears of the cells that a mouse or finger crosses."""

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

_STYLE = (
    "canvas { display: block; border: 1px solid #9aa1b1; touch-action: none; cursor: crosshair; }"
)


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

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _stylesheets = [_STYLE]  # noqa: RUF012

    def __init__(self, description: str, on_touch: Touch | None = None) -> None:
        super().__init__(  # type: ignore[no-untyped-call]
            description=description, sizing_mode="stretch_width", margin=(4, 10)
        )
        self.shown = 0  # The serial number of the last frame that the browser has drawn.
        self._on_touch = on_touch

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
            return
        rows, columns = range(self.frame["rows"]), range(self.frame["columns"])
        cells = [(int(y), int(x)) for y, x in data["cells"] if y in rows and x in columns]
        if cells and self._on_touch:
            pn.state.execute(partial(self._on_touch, cells))
