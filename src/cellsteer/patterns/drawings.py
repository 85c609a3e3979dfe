"""Live cells whose box and population are known before any array is made of them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells, Integers
from cellsteer.base.limits import require_memory


class Box(NamedTuple):
    """A rectangle in Golly's coordinates, where rows count down and columns to the right."""

    top: int
    left: int
    height: int
    width: int

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        """Return the smallest box that holds all of `boxes`."""
        edges = [(box.top, box.left, box.bottom, box.right) for box in boxes if box.height]
        if not edges:
            return cls(0, 0, 0, 0)
        tops, lefts, bottoms, rights = zip(*edges, strict=True)
        return cls(min(tops), min(lefts), max(bottoms) - min(tops), max(rights) - min(lefts))

    @property
    def bottom(self) -> int:
        """The first row below the box."""
        return self.top + self.height

    @property
    def right(self) -> int:
        """The first column to the right of the box."""
        return self.left + self.width

    def moved(self, down: int, right: int) -> "Box":
        return Box(self.top + down, self.left + right, self.height, self.width)

    def overlap(self, other: "Box") -> "Box":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Box(top, left, max(bottom - top, 0), max(right - left, 0))

    def within(self, frame: "Box") -> tuple[slice, slice]:
        """Return the index of this box in an array that covers `frame`."""
        inner = self.moved(-frame.top, -frame.left)
        return slice(inner.top, inner.bottom), slice(inner.left, inner.right)

    def require_room(self) -> None:
        """Refuse a box whose cells, with one copy, would not fit this machine."""
        what = f"a pattern's lattice of {self.height:,} x {self.width:,} cells"
        require_memory(2 * self.height * self.width, what, "use a smaller pattern or fewer steps")


class Runs(NamedTuple):
    """Stretches of one live state along rows. There is at least one, and no two overlap."""

    rows: Integers
    columns: Integers
    lengths: Integers
    states: Cells | int = 1

    def box(self) -> Box:
        top, left = int(self.rows.min()), int(self.columns.min())
        right = int((self.columns + self.lengths).max())
        return Box(top, left, int(self.rows.max()) + 1 - top, right - left)

    def packed(self) -> tuple[Box, "Runs"]:
        """Return the box, and the runs from its corner in the narrowest integers that serve."""
        box = self.box()
        down, across = np.min_scalar_type(box.height), np.min_scalar_type(box.width)
        rows, columns = (self.rows - box.top).astype(down), (self.columns - box.left).astype(across)
        return box, Runs(rows, columns, self.lengths.astype(across), self.states)


class Drawing(NamedTuple):
    box: Box
    population: int
    paint: Callable[[], Cells]  # Makes a new array of the box's shape.
    highest: int = 1  # No cell's state is above it.

    @classmethod
    def of_runs(cls, batches: Iterable[Runs]) -> "Drawing":
        packed = [runs.packed() for runs in batches]
        box = Box.around(own for own, _ in packed)
        population = sum(int(runs.lengths.sum()) for _, runs in packed)
        highest = max((int(np.max(runs.states)) for _, runs in packed), default=1)
        return cls(box, population, partial(_paint_runs, packed, box), highest)

    @classmethod
    def of_points(cls, rows: Integers, columns: Integers) -> "Drawing":
        """A cell that is listed twice counts once."""
        order = np.lexsort((columns, rows))
        rows, columns = rows[order], columns[order]
        fresh = np.ones(len(rows), np.bool_)
        fresh[1:] = (rows[1:] != rows[:-1]) | (columns[1:] != columns[:-1])
        rows, columns = rows[fresh], columns[fresh]
        return cls.of_runs([Runs(rows, columns, np.ones_like(rows))] if len(rows) else [])

    @classmethod
    def of_cells(cls, cells: Cells, top: int, left: int) -> "Drawing":
        """Keep a copy of the live part of `cells`, whose corner is at `top` and `left`."""
        rows, columns = np.flatnonzero(cells.any(axis=1)), np.flatnonzero(cells.any(axis=0))
        if not len(rows):
            return cls.of_runs([])
        live = cells[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
        box = Box(top + int(rows[0]), left + int(columns[0]), *live.shape)
        return cls(box, int(np.count_nonzero(live)), partial(np.copy, live), int(live.max()))

    def moved(self, down: int, right: int) -> "Drawing":
        return self._replace(box=self.box.moved(down, right))

    def inverted(self, frame: Box) -> "Drawing":
        return Drawing.of_cells(1 - self.framed(frame), frame.top, frame.left)

    def framed(self, frame: Box) -> Cells:
        """Return a new array of the cells in `frame`."""
        frame.require_room()
        if frame == self.box:
            return self.paint()
        cells = np.zeros((frame.height, frame.width), np.uint8)
        common = self.box.overlap(frame)
        if common.height and common.width:
            cells[common.within(frame)] = self.framed(self.box)[common.within(self.box)]
        return cells


def _paint_runs(batches: Sequence[tuple[Box, Runs]], box: Box) -> Cells:
    """Mark where the state changes, in reading order; a cell is the XOR of the marks so far."""
    changes = np.zeros(box.height * box.width + 1, np.uint8)
    for own, (rows, columns, lengths, states) in batches:
        part = changes[(own.top - box.top) * box.width + own.left - box.left :]
        places = np.multiply(rows, box.width, dtype=np.int64)
        part[np.add(places, columns, out=places, dtype=np.int64)] ^= states
        part[np.add(places, lengths, out=places, dtype=np.int64)] ^= states
    np.bitwise_xor.accumulate(changes, out=changes)
    return changes[:-1].reshape(box.height, box.width)
