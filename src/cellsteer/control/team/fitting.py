"""Fit a tile to a lattice of any shape, at a density between its own and a plain ground's.

Whether a rule keeps a row depends only on the rows above and below. So a still picture is a walk
in a small graph of the tile's rows and the two plain ones, and a walk can have any length: it
doubles or drops a row at a seam, and lingers on plain rows to thin the picture. The strip that
results is then widened in the same way, by its columns.
"""

from itertools import product
from typing import TypeAlias

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.control.team.goal import quiet
from cellsteer.control.world import World
from cellsteer.simulation.runs import stepped

_Pair: TypeAlias = tuple[int, int]
_EMPTY = 0  # The index of the empty line, which sorts first.


def fit_tile(world: World, tile: Cells, density: float) -> Cells | None:
    """Return a picture that the world keeps, as near `density` as was found, or None."""
    pictures = []
    # Columns adjust more finely than rows, but only away from the tile's density.
    for aim in dict.fromkeys((density, (2 * density + float(tile.mean())) / 3)):
        strip = _stretch(world, tile, 0, aim)
        if strip is not None and (picture := _stretch(world, strip, 1, density)) is not None:
            pictures.append(picture)
    return min(pictures, key=lambda picture: abs(picture.mean() - density), default=None)


def _stretch(world: World, cells: Cells, axis: int, density: float) -> Cells | None:
    """Give `cells` the world's length along `axis`, out of its own lines and plain ones."""
    own = cells.swapaxes(0, axis)
    plain = np.zeros_like(own[:1])
    distinct = sorted({line.tobytes() for line in np.vstack([plain, own, plain + 1])})
    lines = np.array([np.frombuffer(line, np.uint8) for line in distinct])
    # A lone full line, where a full ground is not kept, would unravel from any damage.
    if not (world.rule.table[-1] or own.all(axis=1).any()):
        lines = lines[:-1]
    triples = np.array(list(product(range(len(lines)), repeat=3)))
    # A dead boundary binds the rows only once they have been fitted to it.
    boundary = world.boundary if axis else "periodic"
    stacks = lines[triples]
    after = stepped(quiet(world.rule), stacks.swapaxes(1, 1 + axis), 1, boundary=boundary)
    kept = (after.swapaxes(1, 1 + axis)[:, 1] == stacks[:, 1]).all(axis=1)
    following: dict[_Pair, list[int]] = {}
    for before, line, beyond in triples[kept].tolist():
        following.setdefault((before, line), []).append(beyond)

    excess, length = (lines.mean(axis=1) - density).tolist(), world.shape[axis]
    if world.boundary == "periodic":
        trips = [([pair], [pair]) for pair in following]
    else:
        indices = range(len(lines))
        trips = [([(_EMPTY, line) for line in indices], [(line, _EMPTY) for line in indices])]
    walks = [walk for trip in trips if (walk := _walk(following, excess, length, *trip))]
    if not walks:
        return None
    best = min(walks, key=lambda walk: abs(sum(excess[line] for line in walk)))
    return np.ascontiguousarray(lines[best].swapaxes(0, axis))


def _walk(
    following: dict[_Pair, list[int]],
    excess: list[float],
    length: int,
    starts: list[_Pair],
    ends: list[_Pair],
) -> list[int]:
    """Return `length` lines whose excesses nearly cancel, or none if no walk is that long.

    Of the walks that reach a pair of lines, only the most balanced goes on.
    """
    layers = [{pair: (0.0, pair) for pair in starts}]
    for _ in range(length):
        layer: dict[_Pair, tuple[float, _Pair]] = {}
        for pair, (total, _) in layers[-1].items():
            total += excess[pair[1]]
            for beyond in following.get(pair, ()):
                rival = layer.get((pair[1], beyond))
                if rival is None or abs(total) < abs(rival[0]):
                    layer[pair[1], beyond] = total, pair
        layers.append(layer)
    if not (reached := [pair for pair in ends if pair in layers[-1]]):
        return []
    pair, walk = min(reached, key=lambda pair: abs(layers[-1][pair][0])), []
    for layer in layers[:0:-1]:
        walk.append(pair[0])
        pair = layer[pair][1]
    return walk[::-1]
