"""Draw a terrain, the values of its patches, and the paths of rovers across it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba_array
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from cellsteer.base.checks import Cells, Floats
from cellsteer.base.errors import InputError
from cellsteer.base.patches import GROUND, PIT, ROCK, WALL
from cellsteer.plots.figures import (
    FRAME,
    INK,
    PALETTE,
    axes_or_new,
    frame_as_grid,
    legend_below,
)
from cellsteer.plots.lattices import block_side

KIND_COLOURS = {GROUND: "#f3e9d8", WALL: "#4a5168", ROCK: "#e69f00", PIT: "#882255"}

STRANDED_COLOUR = "#c9c6c4"
# Darker is worth more. Lightness alone carries the order, and dark text stays legible throughout.
_WORTH = LinearSegmentedColormap.from_list("worth", ["#fffdf2", "#d3ebd3", "#86cbc4", "#4f9bd0"])

_MOST_NUMBERED = 8  # Patches a side, as are the next two.
_MOST_RULED = 48
_MOST_SCALED = 36  # Past this, markers stop shrinking with the patches.
_MOST_MARKERS = 2000  # Past this, the colour of a patch alone shows its kind.
_MAP_POINTS = 240  # About the longer side of a map on the page.
_LANE = 0.14  # Patches between the trails of rovers that take the same route.
_ROAD = 0.5  # The widest that all the lanes together may be.
_NORTHWARD = np.array([(-0.11, 0), (0, -0.17), (0.11, 0)])
_TURNS = np.array([np.linalg.matrix_power([[0, 1], [-1, 0]], way) for way in range(4)])


def terrain(kinds: ArrayLike, starts: ArrayLike = (), ax: Axes | None = None) -> Axes:
    """Draw a map, with a ring on each start.

    Parameters
    ----------
    kinds : array_like of int, shape (height, width)
        The map, as in `Terrain.kinds`: 0 for ground, 1 for a wall, 2 for a rock and 3 for a pit.
    starts : array_like, shape (n, 2), default ()
        The row and column of each start.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.terrain([[0, 0, 2], [0, 1, 3]], [(1, 0)], ax)
    """
    kinds = as_kinds(kinds)
    ax = _draw_map(kinds, ax)
    _mark_starts(ax, np.reshape(starts, (-1, 2)), INK, marker_side(kinds))
    return ax


def value_map(
    kinds: ArrayLike,
    values: ArrayLike,
    policy: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    limits: tuple[float, float] | None = None,
) -> Axes:
    """Shade the ground of a map by its value, with an arrowhead for each best move.

    Small maps also show the numbers, and large ones no arrows.

    Parameters
    ----------
    kinds : array_like of int, shape (height, width)
        The map, as in `Terrain.kinds`: 0 for ground, 1 for a wall, 2 for a rock and 3 for a pit.
    values : array_like, shape (height, width)
        What each patch is worth. Ground worth -inf is grey.
    policy : array_like of bool, shape (height, width, 4), optional
        The moves to mark, as north, east, south and west.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    limits : (float, float), optional
        The ends of the scale, for maps that share one. Its colour bar is then left to the caller.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.value_map([[0, 0, 2]], [[0.5, 0.75, 1]], ax=ax)
    """
    kinds, values = as_kinds(kinds), np.asarray(values, float)
    _require_shape("values", values, kinds.shape)
    if policy is not None:
        _require_shape("policy", policy, (*kinds.shape, 4))
    ground = kinds == GROUND
    shaded = ground & np.isfinite(values)
    scale = value_scale(limits)
    colours = _colours_of(kinds)
    colours[ground] = _bytes_of([STRANDED_COLOUR])
    colours[shaded] = scale.to_rgba(values[shaded], bytes=True)
    ax = _draw_patches(colours, ax)

    numbered = max(kinds.shape) <= _MOST_NUMBERED
    if numbered:
        _write_values(ax, kinds, values)
    else:
        _mark_terminals(ax, kinds)
    if policy is not None and max(kinds.shape) <= _MOST_RULED:
        moves = np.logical_and(policy, shaded[..., np.newaxis])
        _draw_arrows(ax, moves, size=0.55 if numbered else 1.5)
    if limits is None and not numbered and shaded.any():
        width = 0.035 * float(np.clip(len(kinds) / kinds.shape[1], 1, 8))  # Of the map's width.
        bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1 + width, 0, width, 1)))
        bar.set_label("value", color=INK)
        bar.ax.tick_params(color=FRAME, labelcolor=INK, labelsize=9)
        bar.ax.spines[:].set_color(FRAME)
    return ax


def value_scale(limits: tuple[float, float] | None) -> ScalarMappable:
    """Return the colours of `value_map` between these limits, for `Figure.colorbar`."""
    return ScalarMappable(Normalize(*limits or ()), _WORTH)


def paths(
    kinds: ArrayLike, paths: Sequence[ArrayLike], ax: Axes | None = None, names: Sequence[str] = ()
) -> Axes:
    """Draw each rover's path on a map, from a ring at its start to a dot at its end.

    Parameters
    ----------
    kinds : array_like of int, shape (height, width)
        The map, as in `Terrain.kinds`: 0 for ground, 1 for a wall, 2 for a rock and 3 for a pit.
    paths : sequence of array_like, each of shape (ticks, 2)
        Each rover's row and column at each tick.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    names : sequence of str, default ()
        The rovers' names, for a legend.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.paths([[0, 0, 2], [0, 1, 3]], [[(1, 0), (0, 0), (0, 1)]], ax)
    """
    kinds = as_kinds(kinds)
    ax = _draw_map(kinds, ax)
    draw_trails(ax, kinds, paths, names)
    return ax


def draw_trails(
    ax: Axes, kinds: Cells, paths: Sequence[ArrayLike], names: Sequence[str]
) -> list[Line2D]:
    """Draw each path in a lane of its own, so that shared stretches show every rover."""
    side = marker_side(kinds)
    lanes = np.linspace(-0.5, 0.5, len(paths)) * min(_LANE * (len(paths) - 1), _ROAD)
    trails = []
    for index, (path, lane) in enumerate(zip(paths, lanes, strict=True)):
        colour, places = PALETTE[index % len(PALETTE)], np.reshape(path, (-1, 2)) + lane
        _mark_starts(ax, places[:1], colour, side)
        trails += ax.plot(
            places[:, 1],
            places[:, 0],
            color=colour,
            linewidth=float(np.clip(0.13 * side, 0.9, 3)),
            marker="o",
            markevery=[-1],
            markersize=0.6 * side + 2,
            markeredgecolor="white",
            zorder=4,
        )
    if names:
        legend_below(ax, trails[: len(PALETTE)], names, borderaxespad=2, markerscale=0)
    return trails


def marker_side(kinds: Cells) -> float:
    """Return about how many points a patch spans, within what suits a marker."""
    return _MAP_POINTS / float(np.clip(max(kinds.shape), _MOST_NUMBERED, _MOST_SCALED))


def mark_rocks(ax: Axes, places: NDArray[np.intp], side: float) -> PathCollection:
    return _mark(ax, places, "D", 0.55 * side + 1, KIND_COLOURS[ROCK], INK)


def as_kinds(kinds: ArrayLike) -> Cells:
    array = np.asarray(kinds)
    whole = array.dtype.kind in "iub"
    if array.ndim != 2 or not array.size or not whole or array.min() < 0 or array.max() > PIT:
        raise InputError("kinds is not a map; give a (height, width) array of 0, 1, 2 and 3")
    return array.astype(np.uint8, copy=False)


def _require_shape(name: str, array: ArrayLike, shape: tuple[int, ...]) -> None:
    if np.shape(array) != shape:
        raise InputError(f"{name} has shape {np.shape(array)}; give {shape}, to match the map")


def _bytes_of(colours: Sequence[str]) -> NDArray[np.uint8]:
    return np.asarray(np.rint(255 * to_rgba_array(colours)), np.uint8)


def _colours_of(kinds: Cells) -> NDArray[np.uint8]:
    return _bytes_of([colour for _, colour in sorted(KIND_COLOURS.items())])[kinds]


def _draw_map(kinds: Cells, ax: Axes | None) -> Axes:
    colours, rocks = _colours_of(kinds), kinds == ROCK
    if np.count_nonzero(rocks) <= _MOST_MARKERS:
        colours[rocks] = _bytes_of([KIND_COLOURS[GROUND]])
    ax = _draw_patches(colours, ax)
    _mark_terminals(ax, kinds)
    return ax


def _draw_patches(colours: NDArray[np.uint8], ax: Axes | None) -> Axes:
    rows, columns = colours.shape[:2]
    ax = axes_or_new(ax)
    ax.imshow(
        Image.fromarray(colours).reduce((block_side(columns), block_side(rows))),
        origin="upper",
        aspect="equal",
        interpolation="antialiased",
        extent=(-0.5, columns - 0.5, rows - 0.5, -0.5),
    )
    if max(rows, columns) <= _MOST_RULED:
        rule: dict[str, Any] = {"colors": "white", "linewidths": 0.6, "alpha": 0.8, "zorder": 1}
        ax.hlines(np.arange(1, rows) - 0.5, -0.5, columns - 0.5, **rule)
        ax.vlines(np.arange(1, columns) - 0.5, -0.5, rows - 0.5, **rule)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    frame_as_grid(ax)
    return ax


def _mark_terminals(ax: Axes, kinds: Cells) -> None:
    side = marker_side(kinds)
    rocks, pits = np.argwhere(kinds == ROCK), np.argwhere(kinds == PIT)
    if len(rocks) <= _MOST_MARKERS:
        mark_rocks(ax, rocks, side)
    if len(pits) <= _MOST_MARKERS:
        _mark(ax, pits, "X", 0.6 * side + 2, "white", KIND_COLOURS[PIT])


def _mark_starts(ax: Axes, places: NDArray[Any], colour: str, side: float) -> None:
    _mark(ax, places, "o", 0.45 * side + 2, "white", colour).set(linewidth=1.6, zorder=5)


def _mark(
    ax: Axes, places: NDArray[Any], marker: str, points: float, face: str, edge: str
) -> PathCollection:
    style: dict[str, Any] = {"color": face, "edgecolors": edge, "linewidths": 0.6, "zorder": 3}
    return ax.scatter(places[:, 1], places[:, 0], s=points**2, marker=marker, **style)


def _write_values(ax: Axes, kinds: Cells, values: Floats) -> None:
    size = min(12, 54 / max(kinds.shape))
    for row, column in np.argwhere(~np.isnan(values)).tolist():
        kind, value = kinds[row, column], values[row, column]
        ax.text(
            column,
            row,
            f"{value:z.3f}" if kind == GROUND and abs(value) < 10 else f"{value:.3g}",
            color="white" if kind == PIT else INK,
            fontsize=size,
            fontweight="normal" if kind == GROUND else "bold",
            horizontalalignment="center",
            verticalalignment="center_baseline",
        )


def _draw_arrows(ax: Axes, policy: NDArray[np.bool_], size: float) -> None:
    """Draw each move as a triangle near the edge of its patch that the move crosses."""
    rows, columns, ways = np.nonzero(policy)
    north = size * (_NORTHWARD - _NORTHWARD[1]) + (0, -0.45)
    corners = (north @ _TURNS)[ways] + np.column_stack([columns, rows])[:, np.newaxis]
    arrows = PolyCollection(list(corners), facecolors=INK, linewidths=0, alpha=0.85, zorder=2)
    ax.add_collection(arrows, autolim=False)
