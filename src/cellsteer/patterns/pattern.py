"""The pattern as an immutable value."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, checked_cells, one_of, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, as_path, read_bytes, replacing
from cellsteer.base.limits import MAX_SIDE, MAX_STEPS
from cellsteer.displays import Displayed
from cellsteer.engines.job import BOUNDARIES, Boundary, Progress, within
from cellsteer.patterns import headers, lattices, plaintext, reading, rle
from cellsteer.patterns.drawings import Box, Drawing
from cellsteer.patterns.surfaces import PLANE, Surface
from cellsteer.rules import Rule, RuleLike, as_rule
from cellsteer.rules.backgrounds import background
from cellsteer.rules.golly.names import file_name, name_in_golly

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMATS = {"rle": rle.spell, "cells": plaintext.spell}
_MOST_CELLS_DISPLAYED = 2**26


class Embedding(NamedTuple):
    """A pattern on a finite lattice, which covers `frame`."""

    rule: Rule
    cells: Cells
    surface: Surface
    frame: Box

    def pattern_of(self, cells: Cells) -> "Pattern":
        """Return later cells of this lattice, in their place on the surface."""
        drawing = Drawing.of_cells(np.atleast_2d(cells), self.frame.top, self.frame.left)
        return Pattern(drawing, self.rule, self.surface)


@dataclass(frozen=True, eq=False)
class Pattern(Displayed):
    """Live cells, with their rule and the surface that they lie on.

    `read_pattern`, `Pattern.parse` or `Pattern.from_cells` makes one. `run`, `history` and
    `simulate` take it in place of a rule and cells. Under a one-dimensional rule the rows are a
    history, and a run continues the last.

    Attributes
    ----------
    drawing : Drawing
        The live cells in compact form, at any size. `cells` gives them as an array.
    rule : Rule
        The file's rule, or Life if it names none.
    surface : Surface
        Its `kind` is "plane", "torus", "bounded", "tube" or "strip". It also has a `boundary`,
        and a `height` and a `width` that are None where it is unbounded.
    canvas : Box or None
        The rectangle of a board, or pattern drawn as text, that spells out all its dead cells.

    Examples
    --------
    >>> import cellsteer as cs
    >>> glider = cs.Pattern.parse("bo$2bo$3o!")
    >>> glider.cells.tolist(), glider.surface.kind
    ([[0, 1, 0], [0, 0, 1], [1, 1, 1]], 'plane')
    >>> int(cs.run(glider, steps=100).sum())
    5
    """

    _shown = ("rule", "population", "box.height", "box.width", "surface.kind")

    drawing: Drawing = field(repr=False)
    rule: Rule
    surface: Surface
    canvas: Box | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.drawing.highest >= self.rule.states:
            raise InputError(
                f"the pattern has cells in state {self.drawing.highest}, but {self.rule.name} has "
                f"only {self.rule.states} states; give it a rule with more"
            )

    @staticmethod
    def parse(
        text: str | bytes, *, name: str = "the text", rules: PathLike | None = None
    ) -> "Pattern":
        """Read a pattern from text, whose content tells its format.

        Parameters
        ----------
        text : str or bytes
            RLE, a board of two symbols, Life 1.05 or 1.06, MCell, macrocell, or a code of
            Catagolue's, such as `xq4_153`.
        name : str, default "the text"
            What errors call the text.
        rules : str or os.PathLike, optional
            A folder with the `.rule` file of the rule that the text names.

        Returns
        -------
        Pattern
        """
        if not isinstance(text, str | bytes):
            raise InputError(
                f"text={reprlib.repr(text)} is not a pattern's text, such as 'bo$2bo$3o!'; for a "
                "file use read_pattern, and for an array Pattern.from_cells"
            )
        content = text.encode(errors="surrogatepass") if isinstance(text, str) else text
        return _read(name, content, _folders(rules))

    @staticmethod
    def from_cells(
        cells: ArrayLike, rule: RuleLike = "life", *, boundary: Boundary | None = None
    ) -> "Pattern":
        """Make a pattern of an array.

        Parameters
        ----------
        cells : array_like of states, shape (height, width) or (width,)
            One lattice, or one ring.
        rule : Rule or str, default "life"
            The rule that the cells follow.
        boundary : {"periodic", "dead"}, optional
            The edge of a grid of the array's shape. By default the cells lie on the plane.

        Returns
        -------
        Pattern
        """
        rule = as_rule(rule)
        lattice = checked_cells("cells", cells, rule.states)
        if lattice.ndim != rule.dimensions:
            raise InputError(
                f"cells has shape {lattice.shape}, but {rule.name} is a {rule.dimensions}-"
                "dimensional rule; give one lattice or ring, without replicas"
            )
        lattice = np.atleast_2d(lattice)
        frame, surface = Box(0, 0, *lattice.shape), PLANE
        if boundary is not None:
            height = frame.height if rule.dimensions == 2 else None  # Golly draws time downwards.
            surface = Surface(height, frame.width, one_of("boundary", boundary, BOUNDARIES))
            frame = surface.frame(frame)
        return Pattern(Drawing.of_cells(lattice, frame.top, frame.left), rule, surface)

    @property
    def population(self) -> int:
        """The number of cells other than 0. It needs no array, so it works at any size."""
        return self.drawing.population

    @property
    def box(self) -> Box:
        """The `top`, `left`, `height` and `width` of the live cells, in Golly's coordinates."""
        return self.drawing.box

    @cached_property
    def cells(self) -> Cells:
        """The cells in `box`, read-only. The array is made on first use, if it fits."""
        cells = self.drawing.framed(self.box)
        cells.setflags(write=False)
        return cells

    @property
    def shape(self) -> tuple[int | None, ...]:
        """The surface's side along each of the rule's axes, or None where it is unbounded."""
        return (self.surface.height, self.surface.width)[-self.rule.dimensions :]

    def with_rule(self, rule: RuleLike) -> "Pattern":
        """Return the same cells under another rule.

        Parameters
        ----------
        rule : Rule or str
            The new rule.

        Returns
        -------
        Pattern
        """
        return replace(self, rule=as_rule(rule))

    def is_infinite(self, steps: int) -> bool:
        """Say whether infinitely many cells come alive, as under a rule with B0 on the plane.

        Parameters
        ----------
        steps : int
            The step that is asked about.

        Returns
        -------
        bool
        """
        return None in self.shape and background(self.rule, steps) != 0

    def centred(self, shape: int | tuple[int, ...]) -> Cells:
        """Return a lattice with the pattern in its middle.

        Parameters
        ----------
        shape : int or tuple of int
            The lattice's sides. Along an axis where the side is that of the pattern's grid or
            canvas, the pattern keeps its own place.

        Returns
        -------
        numpy.ndarray of uint8
            Cells of that shape.
        """
        sides = shape if isinstance(shape, tuple | list) else (shape,) * self.rule.dimensions
        sides = tuple(whole_number("shape", side, 1, MAX_SIDE) for side in sides)
        drawing = self._start()
        box = drawing.box
        needed = (box.height, box.width)[-self.rule.dimensions :]
        if len(sides) != len(needed) or np.less(sides, needed).any():
            raise InputError(f"shape={sides} cannot hold the pattern; give at least {needed}")
        height, width = (1, *sides)[-2:]
        own = self._start_canvas() or self.surface
        grid = own if isinstance(own, Box) else own.frame(box)
        keeps_rows = height == own.height and self.rule.dimensions == 2
        top = grid.top if keeps_rows else box.top + box.height // 2 - height // 2
        left = grid.left if width == own.width else box.left + box.width // 2 - width // 2
        return drawing.framed(Box(top, left, height, width)).reshape(sides)

    def lay_out(
        self, steps: int, run: Callable[..., Cells], progress: Progress | None = None
    ) -> Embedding:
        """Return a finite lattice on which a run goes as on the pattern's own surface.

        Parameters
        ----------
        steps : int
            The length of the run.
        run : callable
            `cellsteer.run`, which scouts how far a long run spreads.
        progress : callable, optional
            Called now and then with the fraction done.

        Returns
        -------
        Embedding
            The lattice's `cells`, and the `frame` that they cover on the surface.
        """
        frame = self._scout(steps, run, progress).frame
        return Embedding(self.rule, self._lattice(self._start(), frame), self.surface, frame)

    def arguments(
        self, steps: int, run: Callable[..., Cells], progress: Progress | None, only_last: bool
    ) -> tuple[Rule, Cells, int, Boundary, Progress | None]:
        """Return what the pattern stands for in a call of `run`, `history` or `simulate`.

        Parameters
        ----------
        steps : int
            The length of the run.
        run : callable
            `cellsteer.run`, which scouts how far a long run spreads.
        progress : callable or None
            Scouting reports its part of the progress to it.
        only_last : bool
            Whether only the last cells are wanted, so that the run may start where scouting ends.

        Returns
        -------
        tuple
            The rule, the cells, the steps, the boundary, and what hears the rest of the progress.
        """
        share = 0.0
        if None in self.shape and lattices.is_scouted(self.rule, steps):
            share = 0.99 if only_last else 0.5
        frame, drawing, left = self._scout(steps, run, within(progress, 0, share))
        if not only_last:
            drawing, left = self._start(), steps
        cells = self._lattice(drawing, frame)
        return self.rule, cells, left, self.surface.boundary, within(progress, share, 1)

    def save(self, path: PathLike) -> None:
        """Write the pattern to a file.

        Parameters
        ----------
        path : str or os.PathLike
            A name that ends in `.rle` for RLE, or in `.cells` for plaintext.
        """
        kind, rule, surface = require_savable(self.rule, path), self.rule, self.surface
        text = headers.spell(rule, surface) if kind == "rle" else f"{rule}{surface.suffix()}"
        if text is None:
            raise InputError(
                f"cannot write {path}: Golly cannot run {rule.name} on this surface; give it a "
                f"grid of at least {2 * rule.radius} cells a side, or write a .cells file"
            )
        drawing = self.drawing
        if headers.Header(rule, surface, kind != "rle" or not file_name(rule)).inverts(0):
            if not surface.bounded:
                raise InputError(
                    f"cannot write {path}: under {rule.name}, a file's cells stand for dead ones "
                    "in a live plane; give the pattern a bounded grid"
                )
            drawing = drawing.inverted(surface.frame(self.box))
        with replacing(path) as file:
            file.write(FORMATS[kind](drawing.framed(drawing.box), drawing.box, text, rule.states))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cells in `box`.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        from cellsteer import plots

        return plots.lattice(self.cells if self.population else [[0]], ax, rule=self.rule)

    def _too_much_to_draw(self) -> bool:
        return self.box.height * self.box.width > _MOST_CELLS_DISPLAYED

    def _scout(
        self, steps: int, run: Callable[..., Cells], progress: Progress | None
    ) -> lattices.Scouted:
        def advance(cells: Cells, leg: int) -> Cells:
            return run(self.rule, cells, leg, boundary=self.surface.boundary)

        steps = whole_number("steps", steps, 0, MAX_STEPS)
        return lattices.scout(self._start(), self.rule, self.surface, steps, advance, progress)

    def _lattice(self, drawing: Drawing, frame: Box) -> Cells:
        cells = drawing.framed(frame)
        return cells if self.rule.dimensions == 2 else cells[0]

    def _start(self) -> Drawing:
        """Return what a run starts from: everything, or in one dimension the last row, as row 0."""
        if self.rule.dimensions == 2:
            return self.drawing
        if self.canvas is None:
            return Drawing.of_cells(self.cells[-1:], 0, self.box.left)
        cells = self.drawing.framed(self.canvas)
        return Drawing.of_cells(cells.T if self.canvas.width == 1 else cells[-1:], 0, 0)

    def _start_canvas(self) -> Box | None:
        """A single column is a ring, as `numpy.savetxt` writes one."""
        if self.canvas and self.canvas.width == 1 and self.rule.dimensions == 1:
            return Box(0, 0, 1, self.canvas.height)
        return self.canvas


def read_pattern(path: PathLike, *, rules: PathLike | None = None) -> Pattern:
    """Read a pattern file, such as Golly's and LifeWiki's.

    Parameters
    ----------
    path : str or os.PathLike
        A file in any format that `Pattern.parse` takes, gzipped or not, whatever its name.
    rules : str or os.PathLike, optional
        A folder of `.rule` files. One that the pattern names is looked for beside it, then here.

    Returns
    -------
    Pattern
        The live cells, with the file's rule and surface.

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.Pattern.parse("bo$2bo$3o!").with_rule("B36/S23").save("glider.rle")
    >>> pattern = cs.read_pattern("glider.rle")
    >>> pattern.population, str(pattern.rule)
    (5, 'B36/S23')
    """
    return _read(str(path), read_bytes(path), (as_path(path).parent, *_folders(rules)))


def _read(name: str, content: bytes, folders: tuple[Path, ...]) -> Pattern:
    drawing, header, _, canvas = reading.read(name, content, folders)
    return Pattern(drawing, header.rule, header.surface, canvas)


def _folders(rules: PathLike | None) -> tuple[Path, ...]:
    if rules is None:
        return ()
    if not as_path(rules).is_dir():
        raise InputError(f"rules={str(rules)!r} is no folder; give one that holds .rule files")
    return (as_path(rules),)


def require_savable(rule: Rule, path: PathLike) -> str:
    """Return the format that `path` names, refusing RLE that Golly could not run."""
    name = as_path(path).suffix.lower().removeprefix(".")
    if name not in FORMATS:
        raise InputError(f"cannot save a pattern as {path}; end the name with .rle or .cells")
    if name == "rle" and name_in_golly(rule) is None:
        raise InputError(f"cannot write {path}: Golly has no rule {rule.name}; write a .cells file")
    return name
