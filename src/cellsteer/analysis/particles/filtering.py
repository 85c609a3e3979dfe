"""Tell which domain each cell lies in."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.analysis.particles.domains import Domain, window_codes
from cellsteer.base.checks import Cells

Labels: TypeAlias = NDArray[np.int16]

WALL = -1


class Windows(NamedTuple):
    """The cells around each cell, and the domain that they are a piece of."""

    width: int
    codes: NDArray[np.unsignedinteger[Any]]
    labels: Labels


def match_windows(rings: Cells, domains: Sequence[Domain]) -> Windows:
    width = _window_width(domains)
    codes = window_codes(rings, width)
    if not domains:
        return Windows(width, codes, np.full(rings.shape, WALL, np.int16))
    pieces = sorted(
        (code, label) for label, domain in enumerate(domains) for code in domain.windows(width)
    )
    known = np.array([code for code, _ in pieces], codes.dtype)
    labels = np.array([label for _, label in pieces], np.int16)
    nearest = np.searchsorted(known[:-1], codes)
    return Windows(width, codes, np.where(known[nearest] == codes, labels[nearest], WALL))


def filter_rings(rings: Cells, domains: Sequence[Domain]) -> Labels:
    """Label each cell with the nearest matching window that covers it, or as `WALL`.

    Where two stretches of domain touch or overlap, the cells midway are wall.
    """
    width, _, labels = match_windows(rings, domains)
    filtered = labels.copy()
    settled = labels != WALL
    lefts, rights = labels, labels
    for _ in range(width // 2):
        lefts = np.where(lefts == WALL, np.roll(lefts, 1, axis=-1), lefts)
        rights = np.where(rights == WALL, np.roll(rights, -1, axis=-1), rights)
        from_left, from_right = ~settled & (lefts != WALL), ~settled & (rights != WALL)
        # A side stops advancing when it is about to meet the other one.
        np.copyto(filtered, lefts, where=from_left & np.roll(rights == WALL, -1, axis=-1))
        np.copyto(filtered, rights, where=from_right & np.roll(lefts == WALL, 1, axis=-1))
        filtered[from_left & from_right] = WALL
        settled |= from_left | from_right
    return filtered


def _window_width(domains: Sequence[Domain]) -> int:
    """Return an odd width at which the overlap of two windows fixes the domain and its phase.

    So a change of domain, or a slip of phase, always leaves a window that matches nothing.
    """
    width = max((domain.window for domain in domains), default=1)
    while True:
        overlaps = [code for domain in domains for code in domain.windows(width - 1)]
        if len(set(overlaps)) == len(overlaps):
            return width
        width += 2
