"""Draw the environments as (height, width, 3) arrays of bytes."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, one_of
from cellsteer.planning.terrain import Position, Terrain
from cellsteer.rules import Rule

Frame: TypeAlias = NDArray[np.uint8]

RENDERING: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 12}

_SIDE = 400  # Pixels. Smaller lattices are enlarged up to this.
_STRIP = 16  # The least height of a ring.
_DOTS_PER_INCH = 100


def checked_mode(render_mode: str | None) -> str | None:
    if render_mode is None:
        return None
    return str(one_of("render_mode", render_mode, RENDERING["render_modes"]))


def lattice_frames(replicas: Cells, rule: Rule) -> tuple[Frame, ...]:
    """Draw each replica in the rule's colours. A ring is a strip."""
    from cellsteer.plots.keys import StateKey

    colours, scale = StateKey.of(rule, rule.states).rgb, max(1, _SIDE // max(replicas.shape[1:]))
    height = scale if rule.dimensions == 2 else max(scale, _STRIP)
    return tuple(
        colours[np.atleast_2d(cells)].repeat(height, axis=0).repeat(scale, axis=1)
        for cells in replicas
    )


def rover_frame(terrain: Terrain, path: Sequence[Position]) -> Frame:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    from cellsteer import plots

    figure, ax = plots.figure(figsize=(_SIDE / _DOTS_PER_INCH,) * 2)
    figure.set_dpi(_DOTS_PER_INCH)
    plots.paths(terrain.kinds, [path], ax)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()
