"""Draw missions as they go on: the rocks gathered, and a film of the rovers."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.typing import LineStyleType
from numpy.typing import ArrayLike
from PIL import Image

from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike
from cellsteer.base.patches import GROUND, ROCK
from cellsteer.plots.animation import write_gif
from cellsteer.plots.curves import draw_in_band, label_axes
from cellsteer.plots.figures import INK, axes_or_new, figure, legend, literal
from cellsteer.plots.terrains import as_kinds, draw_trails, mark_rocks, marker_side, terrain

MAX_MISSION_FRAMES = 150
_FILM_INCHES = (5.0, 5.7)
_FILM_DOTS_PER_INCH = 120
_LONGEST_LINEAR = 500  # Ticks.
_MOST_POINTS = 2000  # The curves only rise, so skipping points hides no peak.
_DASHES: tuple[LineStyleType, ...] = ("-", "--", ":", "-.", (0, (4, 1, 1, 1, 1, 1)))


def harvest(
    names: Sequence[str], mean: ArrayLike, low: ArrayLike, high: ArrayLike, ax: Axes | None = None
) -> Axes:
    """Draw the rocks that each rover has grabbed by each tick, in their intervals.

    Long missions get a logarithmic axis, so that a slow rover does not squeeze out a quick one.

    Parameters
    ----------
    names : sequence of str
        A name for each rover.
    mean, low, high : array_like, shape (rovers, ticks)
        The mean from tick 0 and the ends of its interval, as `Comparison.harvest` returns them.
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
    >>> ax = plots.harvest(["planner"], [0, 1, 3], [0, 0.5, 2], [0, 1.5, 4], ax)
    """
    mean, low, high = np.atleast_2d(mean, low, high)
    if not mean.shape == low.shape == high.shape == (len(names), mean.shape[-1]):
        raise InputError(
            f"mean, low and high have shapes {mean.shape}, {low.shape} and {high.shape}; "
            f"give each a row of one length for every one of {len(names)} names"
        )
    length = mean.shape[1]
    ticks = np.unique(np.geomspace(1, length, _MOST_POINTS).round().astype(int)) - 1
    ax = axes_or_new(ax)
    lines = [
        draw_in_band(ax, ticks, *rows, lw=1.7, ls=dashes, marker="o" if length == 1 else "")
        for dashes, *rows in zip(cycle(_DASHES), mean[:, ticks], low[:, ticks], high[:, ticks])
    ]
    legend(ax, lines, list(map(literal, names)), loc="best")
    ax.set_ylim(bottom=0)
    ax.locator_params(axis="y", steps=[1, 2, 5, 10])
    if length > _LONGEST_LINEAR:
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
        ax.xaxis.set_major_formatter("{x:,.0f}")
    label_axes(ax, "moves", "rocks grabbed")
    return ax


def save_mission(
    kinds: ArrayLike,
    paths: Sequence[ArrayLike],
    grabs: ArrayLike,
    path: PathLike,
    names: Sequence[str] = (),
) -> None:
    """Write a GIF of rovers on their paths.

    A mission of more than 150 ticks skips some evenly, and still ends on its last.

    Parameters
    ----------
    kinds : array_like of int, shape (height, width)
        The map, as in `Terrain.kinds`: 0 for ground, 1 for a wall, 2 for a rock and 3 for a pit.
    paths : sequence of array_like, each of shape (ticks, 2)
        Each rover's row and column at each tick.
    grabs : array_like of int, shape (rocks, 4)
        A row for each rock taken: tick, rover, row, column.
    path : str or os.PathLike
        The file to write, which ends in `.gif`.
    names : sequence of str, default ()
        The rovers' names, for a legend.

    Examples
    --------
    >>> import cellsteer as cs
    >>> from cellsteer import plots
    >>> log = cs.Mission(cs.Terrain.parse("S..R"), cs.Planner(), rng=1).run()
    >>> plots.save_mission(log.terrain.kinds, log.paths, log.grabs, "mission.gif")
    """
    length = max((len(np.asarray(places)) for places in paths), default=1)
    ticks = np.linspace(0, length - 1, min(length, MAX_MISSION_FRAMES), dtype=int).tolist()
    write_gif(_frames(kinds, paths, grabs, names, ticks), len(ticks), path)


def _frames(
    kinds: ArrayLike,
    paths: Sequence[ArrayLike],
    grabs: ArrayLike,
    names: Sequence[str],
    ticks: Sequence[int],
) -> Iterator[Image.Image]:
    """Draw what never changes once, and only the rest for each frame."""
    kinds, grabs = as_kinds(kinds), np.asarray(grabs, int).reshape(-1, 4)
    times, places = grabs[:, 0], grabs[:, 2:]
    lasting = kinds.copy()
    lasting[*places.T] = GROUND
    total = np.count_nonzero(kinds == ROCK)

    film, ax = figure(figsize=_FILM_INCHES)
    film.set_dpi(_FILM_DOTS_PER_INCH)
    canvas: Any = FigureCanvasAgg(film)  # Its methods have no annotations.
    terrain(lasting, ax=ax)
    rocks = mark_rocks(ax, places, marker_side(kinds))
    trails = draw_trails(ax, kinds, paths, names)
    routes = [np.asarray(trail.get_xydata()) for trail in trails]
    title = ax.set_title("move 0", color=INK, fontsize=11)
    moving = [rocks, *trails, title]
    for artist in moving:
        artist.set_animated(True)
    title.set_alpha(0)  # Titles are laid out, and drawn, even when animated.
    canvas.draw()
    title.set_alpha(1)
    background = canvas.copy_from_bbox(film.bbox)

    first = None
    for tick in ticks:
        rocks.set_offsets(places[times > tick, ::-1])
        for trail, route in zip(trails, routes, strict=True):
            trail.set_data(*route[: tick + 1].T)
        title.set_text(f"move {tick:,}, rocks {np.sum(times <= tick):,} of {total:,}")
        canvas.restore_region(background)
        for artist in moving:
            ax.draw_artist(artist)
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        # With one palette throughout, a frame stores only what has changed.
        first = first or image.quantize(method=Image.Quantize.MAXCOVERAGE)
        yield image.quantize(palette=first, dither=Image.Dither.NONE)
