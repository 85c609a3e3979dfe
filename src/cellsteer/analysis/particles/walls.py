"""Cut diagrams into walls, and link each wall to those that it becomes a step later."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.analysis.particles.filtering import WALL, Labels, Windows
from cellsteer.base.checks import Mask
from cellsteer.base.streams import draw

Indices: TypeAlias = NDArray[np.intp]


class Walls(NamedTuple):
    """Runs of cells in one row that match no domain, with a margin of the rule's radius.

    The margin holds all that a wall can disturb in a step, so walls that do not touch take that
    step just as each would alone.
    """

    size: int
    """The length of the rings."""
    step: Indices
    sample: Indices
    start: Indices
    width: Indices
    left: Labels
    right: Labels
    shape: NDArray[np.uint64]
    """A hash of the wall's cells and of the domains' phases beside it."""
    parents: Indices
    children: Indices
    """Wall `parents[i]` is a cause of wall `children[i]`."""

    def offset(self, origin: Indices, place: Indices) -> Indices:
        """Return the signed distance from `origin` to `place`, the short way round."""
        distance: Indices = (place - origin + self.size // 2) % self.size - self.size // 2
        return distance

    def count_children(self) -> Indices:
        return np.bincount(self.parents, minlength=len(self.step))

    def undisturbed(self) -> Mask:
        """Tell for each link whether it is the only one of both its walls."""
        only_parent = np.bincount(self.children)[self.children] == 1
        lone: Mask = only_parent & (self.count_children()[self.parents] == 1)
        return lone


def find_walls(windows: Windows, radius: int) -> Walls:
    """Return the walls in diagrams of shape (times, samples, size)."""
    _, samples, size = windows.labels.shape
    labels, codes = windows.labels.reshape(-1, size), windows.codes.reshape(-1, size)
    unmatched = labels == WALL
    inside = unmatched.copy()
    for shift in range(-radius, radius + 1):
        inside |= np.roll(unmatched, shift, axis=1)
    whole = inside.all(axis=1)
    row, start, width = _runs(inside)

    # Every cell of every wall, wall by wall.
    firsts = np.cumsum(width) - width
    owner = np.repeat(np.arange(len(row)), width)
    depth = np.arange(len(owner)) - firsts[owner]
    place = row[owner] * size + (start[owner] + depth) % size
    owners = np.zeros(labels.size, np.intp)
    owners[place] = owner
    shape = np.add.reduceat(draw(draw(codes.ravel()[place].astype(np.uint64), 0), depth), firsts)

    # A run of unmatched cells lies within one wall of its own row, and one of the row before.
    later, column, _ = _runs(unmatched[samples:])
    before = later * size + column
    links = np.unique(owners[before] * len(row) + owners[before + samples * size])
    parents, children = np.divmod(links, len(row))

    left, right = (
        np.where(whole[row], WALL, labels[row, end % size]) for end in (start, start + width - 1)
    )
    step, sample = np.divmod(row, samples)
    return Walls(size, step, sample, start, width, left, right, shape, parents, children)


def _runs(mask: Mask) -> tuple[Indices, Indices, Indices]:
    """Return the row, start and length of each run in these rings. A full ring starts at 0."""
    size = mask.shape[1]
    opens, closes = mask & ~np.roll(mask, 1, axis=1), mask & ~np.roll(mask, -1, axis=1)
    full = mask.all(axis=1)
    opens[full, 0] = closes[full, -1] = True
    starts, ends = np.flatnonzero(opens), np.flatnonzero(closes)
    row, start = np.divmod(starts, size)
    following = np.append(ends, mask.size)[np.searchsorted(ends, starts)]
    wrapped = ends[np.searchsorted(ends, row * size)] + size
    return row, start, np.where(following // size == row, following, wrapped) - starts + 1
