"""Make figures in the project's style, and write them to files."""

from collections.abc import Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator

from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, as_path, replacing

INK = "#1c2541"
FRAME = "#9aa1b1"
GRID = "#e9ebf0"
# Paul Tol's "muted" scheme for colour-blind readers, darkest first, and a grey for the tenth.
PALETTE = (
    "#332288",
    "#cc6677",
    "#117733",
    "#88ccee",
    "#882255",
    "#999933",
    "#44aa99",
    "#aa4499",
    "#ddcc77",
    "#777777",
)
_SIZE = (6.4, 4.0)
_LEGEND_COLUMNS = 4
_PAD = 0.08  # Inches.
_DOTS_PER_INCH = 200
_UNDATED: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def figure(*, figsize: tuple[float, float] = _SIZE, **subplots: Any) -> tuple[Figure, Any]:
    """Make a figure in cellsteer's style, as `pyplot.subplots` does, but unknown to pyplot.

    It opens no window and needs no closing, which suits files and reports.

    Parameters
    ----------
    figsize : (float, float), default (6.4, 4.0)
        The width and height, in inches.
    **subplots : dict
        For Matplotlib's `Figure.subplots`, such as `nrows` and `ncols`.

    Returns
    -------
    figure : matplotlib.figure.Figure
        The new figure.
    axes : matplotlib.axes.Axes or numpy.ndarray
        Its axes, in an array if there are several.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, (left, right) = plots.figure(ncols=2)
    """
    made = Figure(figsize=figsize, layout=ConstrainedLayoutEngine(w_pad=_PAD, h_pad=_PAD))
    axes = made.subplots(**subplots)
    for ax in made.axes:
        _style(ax)
    return made, axes


def axes_or_new(ax: Axes | None) -> Axes:
    """Return the caller's axes as they are, or styled ones on a new pyplot figure."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=_SIZE, layout="constrained")
        _style(ax)
    return ax


def whole_ticks(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def frame_as_grid(ax: Axes) -> None:
    """Box in a picture of rows and columns, and tick it at whole ones."""
    whole_ticks(ax.xaxis)
    whole_ticks(ax.yaxis)
    ax.spines[:].set_visible(True)
    ax.grid(False)


def legend(ax: Axes, *entries: Any, **options: Any) -> None:
    """Do as `ax.legend` does, in the project's style."""
    ax.legend(*entries, frameon=False, fontsize=9, labelcolor=INK, **options)


def legend_below(ax: Axes, handles: Sequence[Any], names: Sequence[str], **options: Any) -> None:
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": _LEGEND_COLUMNS}
    legend(ax, handles, [literal(name) for name in names[: len(handles)]], **place, **options)


def literal(text: str) -> str:
    r"""Escape text so that Matplotlib does not read it as mathematics.

    Parameters
    ----------
    text : str
        A title or a label, which may hold dollar signs, as RLE does.

    Returns
    -------
    str
        Text that Matplotlib draws as it was given.

    Examples
    --------
    >>> from cellsteer import plots
    >>> print(plots.literal("bo$2bo$3o!"))
    bo\$2bo\$3o!
    """
    return text.replace("$", r"\$")


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure to a file. The same figure gives the same bytes.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        What to write.
    path : str or os.PathLike
        A name that ends in `.png`, `.svg` or `.pdf`.

    Examples
    --------
    >>> from cellsteer import plots
    >>> figure, ax = plots.figure()
    >>> plots.save_figure(figure, "empty.svg")
    """
    name = as_path(path).suffix.lower().removeprefix(".")
    if name not in _UNDATED:
        raise InputError(f"cannot save a figure as {path}; end the name with .png, .svg or .pdf")
    # Publishers refuse Type 3 fonts, Matplotlib's default. Type 42 is TrueType.
    with replacing(path) as file, rc_context({"svg.hashsalt": "cellsteer", "pdf.fonttype": 42}):
        figure.savefig(file, format=name, dpi=_DOTS_PER_INCH, metadata=_UNDATED[name])


def _style(ax: Axes) -> None:
    ax.set_prop_cycle(color=PALETTE)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_color(FRAME)
    ax.tick_params(color=FRAME, labelcolor=INK, labelsize=9, length=3)
    ax.grid(axis="y", color=GRID)
    ax.set_axisbelow(True)
    for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
        text.set_color(INK)
