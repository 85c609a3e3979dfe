"""How the Rover page draws its maps. Every kind of patch and each rover has a shape of its own."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

import cellsteer as cs
from cellsteer.app.board import Board, Mark, Shape
from cellsteer.base.checks import Cells, Floats
from cellsteer.base.patches import GROUND, PIT, ROCK, WALL
from cellsteer.plots.figures import FRAME, INK, PALETTE
from cellsteer.plots.terrains import KIND_COLOURS, STRANDED_COLOUR, value_scale

KEY = "◆ rock   ✖ pit   ▨ wall   ○ start\nGrey ground reaches no rock or pit."
ROVER_SIGNS = ("●", "▲")

# SVG paths, relative to the middle of a patch.
_DIAMOND = "m0 -.36l.36 .36l-.36 .36l-.36 -.36z"
_CROSS = "m-.26 -.26l.52 .52m0 -.52l-.52 .52"
_HATCHING = "m-.5 0l.5 -.5m.5 0l-1 1m.5 0l.5 -.5"
_RING = "m-.34 0a.34 .34 0 0 0 .68 0a.34 .34 0 0 0 -.68 0"
_ROVERS = ("m-.32 0a.32 .32 0 0 0 .64 0a.32 .32 0 0 0 -.64 0", "m0 -.42l.4 .72h-.8z")
_ARROWHEAD = np.array([(0, -0.48), (0.1, -0.35), (-0.1, -0.35)])
_ARROW = np.array([(0, -0.42), (0.16, -0.06), (-0.16, -0.06)])
_RIGHT_TURN = np.array([[0, 1], [-1, 0]])

_SHADES = 64
_GROUND, _WALL, _PIT, _STRANDED, _GAP = range(_SHADES, _SHADES + 5)
_COLOURS = (
    *value_scale((0, 1)).to_rgba(np.linspace(0, 1, _SHADES)),
    *(KIND_COLOURS[kind] for kind in (GROUND, WALL, PIT)),
    STRANDED_COLOUR,
    "white",
)
_MOST_NUMBERED = 12  # Patches a side.


def show_plan(board: Board, plan: cs.Plan) -> None:
    """Shade by value, with the best moves as arrows, and the numbers too if they fit."""
    terrain, values = plan.terrain, plan.values
    grid = _patches(terrain)
    grid[plan.stranded] = _STRANDED  # Its values may fall without end, and would take the scale.
    shaded = grid == _GROUND
    if shaded.any():
        low, high = values[shaded].min(), values[shaded].max()
        grid[shaded] = (_SHADES - 1) * (values[shaded] - low) / (high - low or 1)

    numbered = max(terrain.shape) <= _MOST_NUMBERED
    numbers = [
        Mark(row, column, INK, f"{values[row, column]:z.2f}", size=0.215)
        for row, column in np.argwhere(shaded & ~terrain.rocks & numbered)
    ]
    arrows = _arrows(clear_moves(plan), _ARROWHEAD if numbered else _ARROW)
    board.show(grid, _COLOURS, numbers, [*_features(terrain), arrows])


def clear_moves(plan: cs.Plan) -> NDArray[np.bool_]:
    """Where all four moves tie, no news has arrived, and arrows would only be noise."""
    return plan.policy & ~plan.policy.all(axis=-1, keepdims=True) & ~plan.stranded[..., None]


def show_race(board: Board, terrains: Sequence[cs.Terrain], trails: Sequence[ArrayLike]) -> None:
    """Draw each rover's copy of the map, one under the other, with an empty row between."""
    grids, shapes = [], []
    for rover, (terrain, trail) in enumerate(zip(terrains, trails, strict=True)):
        top = rover * (terrain.shape[0] + 1)
        grids.append(np.pad(_patches(terrain), ((0, 1), (0, 0)), constant_values=_GAP))
        points = _middles(trail, top)
        body = f"M{points[-1]}{_ROVERS[rover]}"
        shapes += [
            *_features(terrain, top),
            Shape("M" + "L".join(points), PALETTE[rover], 0.13),
            Shape(body, "white", 0.16),
            Shape(body, PALETTE[rover]),
        ]
    board.show(np.vstack(grids)[:-1], _COLOURS, shapes=shapes)


def _patches(terrain: cs.Terrain) -> Cells:
    return np.select([terrain.walls, terrain.pits], [_WALL, _PIT], _GROUND).astype(np.uint8)


def _features(terrain: cs.Terrain, top: int = 0) -> list[Shape]:
    def stamped(outline: str, places: ArrayLike) -> str:
        return "".join(f"M{middle}{outline}" for middle in _middles(places, top))

    height, width = terrain.shape
    rules = [f"M0 {top + row}h{width}" for row in range(height + 1)]
    rules += [f"M{column} {top}v{height}" for column in range(width + 1)]
    rocks = stamped(_DIAMOND, np.argwhere(terrain.rocks))
    return [
        Shape("".join(rules), f"{FRAME}66", 0.02),
        Shape(stamped(_HATCHING, np.argwhere(terrain.walls)), FRAME, 0.04),
        Shape(stamped(_CROSS, np.argwhere(terrain.pits)), "white", 0.14),
        Shape(stamped(_RING, terrain.starts), INK, 0.04),
        Shape(rocks, KIND_COLOURS[ROCK]),
        Shape(rocks, INK, 0.04),
    ]


def _arrows(moves: NDArray[np.bool_], northward: Floats) -> Shape:
    outlines = []
    for way in range(4):
        corners = northward @ np.linalg.matrix_power(_RIGHT_TURN, way)
        outline = "m" + "l".join(_pairs(np.diff(corners, axis=0, prepend=0))) + "z"
        outlines += [f"M{middle}{outline}" for middle in _middles(np.argwhere(moves[..., way]))]
    return Shape("".join(outlines), INK)


def _middles(places: ArrayLike, top: int = 0) -> list[str]:
    return _pairs((np.reshape(places, (-1, 2))[:, ::-1] + (0.5, top + 0.5)).tolist())


def _pairs(points: Iterable[Iterable[float]]) -> list[str]:
    return [f"{x:g} {y:g}" for x, y in points]
