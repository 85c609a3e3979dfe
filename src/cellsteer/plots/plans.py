"""Draw a plan of exact control: the cells at each step, its writes, and the target."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, Integers, binary_cells, integers
from cellsteer.base.errors import InputError
from cellsteer.plots.figures import FRAME, INK, axes_or_new, frame_as_grid, legend

# Each pair is for state 0 and then state 1. The two written colours are Okabe and Ito's.
_COLOURS = ("#ffffff", INK, "#cfe8f7", "#1f6aa5", "#f5c242", "#d55e00", "#c9cdd6")
_ACTUATOR, _WRITTEN, _FREE = 2, 4, 6
_NAMES = {2: "actuator, 0", 3: "actuator, 1", 4: "wrote 0", 5: "wrote 1", 6: "free"}
_MOST_PANELS = 12
_ASPECT = 1.6  # Of the usual axes.
_GAP = 0.2  # Between panels, as a share of their longer side.


def control_plan(
    history: ArrayLike,
    target: ArrayLike,
    ax: Axes | None = None,
    *,
    writes: ArrayLike | None = None,
    actuators: ArrayLike | None = None,
) -> Axes:
    """Draw a ring's history with time running downward, or a panel for each step of a lattice.

    Parameters
    ----------
    history : array_like of 0 and 1, shape (steps + 1, *shape)
        The cells at each step. Of a long history of a lattice, steps with writes are preferred.
    target : array_like, shape `shape`
        Drawn last. -1 is a free cell.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    writes : array_like, shape (writes, len(shape) + 2), optional
        For each, the step, the cell's coordinates and the state.
    actuators : array_like, shape `shape`, optional
        True at the cells to mark as those that may be written.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> ax = plots.control_plan([[0, 0, 0], [0, 1, 0]], [-1, 1, 0], ax, writes=[[0, 0, 1]])
    """
    frames, wanted = binary_cells("history", history).copy(), integers("target", target)
    if frames.ndim not in (2, 3) or frames.shape[1:] != wanted.shape:
        raise InputError(
            f"history has shape {frames.shape} and target {wanted.shape}; give a ring or a lattice "
            "for each step, and one as the target"
        )
    if actuators is not None:
        frames[:, binary_cells("actuators", actuators) == 1] += _ACTUATOR
    rows = integers("writes", [] if writes is None else writes).reshape(-1, frames.ndim + 1)
    frames[tuple(rows[:, :-1].T)] = _WRITTEN + rows[:, -1]
    goal, ax = np.where(wanted < 0, _FREE, wanted).astype(np.uint8), axes_or_new(ax)
    if frames.ndim == 2:
        _ring(ax, frames, goal)
    else:
        _panels(ax, frames, goal, np.unique(rows[:, 0]))
    if shown := sorted({*np.unique(frames).tolist(), *np.unique(goal).tolist()} & _NAMES.keys()):
        patches = [Patch(facecolor=_COLOURS[code], edgecolor=FRAME) for code in shown]
        names = [_NAMES[code] for code in shown]
        legend(ax, patches, names, loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)
    return ax


def _ring(ax: Axes, frames: Cells, goal: Cells) -> None:
    steps, size = len(frames) - 1, len(goal)
    height = max(1, steps / 30)
    top = steps + 0.5 + 1.5 * height
    _paint(ax, frames, -0.5, -0.5)
    _paint(ax, goal[None], -0.5, top, height)
    ax.set(xlim=(-0.5, size - 0.5), ylim=(top + height, -0.5), xlabel="cell", ylabel="step")
    ax.set_aspect("equal" if 1 / 3 <= size / (top + height) <= 6 else "auto")
    frame_as_grid(ax)
    ticks = [int(tick) for tick in ax.get_yticks() if 0 <= tick <= steps]
    ax.set_yticks([*ticks, top + height / 2], [*map(str, ticks), "target"])


def _panels(ax: Axes, frames: Cells, goal: Cells, writing: Integers) -> None:
    last = len(frames) - 1
    steps = _spread(np.setdiff1d(writing, [0]), _MOST_PANELS - 3)
    others = np.setdiff1d(np.arange(1, last), steps)
    steps = np.unique(np.r_[0, steps, _spread(others, _MOST_PANELS - 3 - len(steps)), last])
    panels = {f"step {step}": frames[step] for step in steps} | {"target": goal}
    down, across = np.add(goal.shape, _GAP * max(goal.shape))

    def extent(columns: int) -> float:
        return float(max(columns * across / _ASPECT, -(-len(panels) // columns) * down))

    columns = min(range(1, len(panels) + 1), key=extent)
    for index, (title, panel) in enumerate(panels.items()):
        left, top = index % columns * across, index // columns * down
        _paint(ax, panel, left, top)
        ax.annotate(title, (left, top), (0, 3), textcoords="offset points", color=INK, fontsize=9)
    height, width = goal.shape
    ax.set(xlim=(0, (columns - 1) * across + width), ylim=(top + height, height - down))
    ax.set_aspect("equal")
    ax.set_axis_off()


def _spread(steps: Integers, most: int) -> Integers:
    return steps[np.linspace(0, len(steps) - 1, min(most, len(steps))).round().astype(np.intp)]


def _paint(ax: Axes, codes: Cells, left: float, top: float, row_height: float = 1) -> None:
    right, bottom = left + codes.shape[1], top + len(codes) * row_height
    colours = np.rint(255 * to_rgba_array(_COLOURS)).astype(np.uint8)
    ax.imshow(colours[codes], extent=(left, right, bottom, top), interpolation="antialiased")
    ax.plot(
        [left, right, right, left, left],
        [top, top, bottom, bottom, top],
        color=FRAME,
        linewidth=0.8,
        clip_on=False,
    )
    # A dot keeps a write in sight where cells are smaller than pixels.
    y, x = np.nonzero(np.isin(codes, (_WRITTEN, _WRITTEN + 1)))
    ax.scatter(left + x + 0.5, top + y + 0.5, 4, colours[codes[y, x]] / 255, marker="s", lw=0)
