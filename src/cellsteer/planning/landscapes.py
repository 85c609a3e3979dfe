"""Random terrains."""

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, flag, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import require_patches
from cellsteer.base.patches import GROUND, PIT, ROCK, WALL
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.simulation.runs import ShapeLike, checked_shape


def generate(
    shape: ShapeLike,
    rocks: int,
    clusters: int,
    walls: float,
    maze: bool,
    pits: int,
    starts: int,
    rng: RngLike,
) -> tuple[Cells, tuple[tuple[int, int], ...]]:
    """Return the kinds and the starts of `Terrain.random`."""
    height, width = (checked_shape(shape) * 2)[:2]
    require_patches((height, width))
    rocks, pits = whole_number("rocks", rocks), whole_number("pits", pits)
    clusters = whole_number("clusters", clusters, 0, rocks)
    starts = whole_number("starts", starts, 1)
    walls, generator = real_number("walls", walls, 0, 1), np.random.default_rng(resolve_seed(rng))
    if flag("maze", maze) and walls:
        raise InputError("a maze makes its own walls; leave out walls= or maze=")

    kinds = _maze(height, width, generator) if maze else np.zeros((height, width), np.uint8)
    kinds.flat[generator.choice(kinds.size, round(walls * kinds.size), replace=False)] = WALL
    free = np.argwhere(kinds == GROUND)
    if rocks + pits + starts > len(free):
        raise InputError(
            f"{rocks} rocks, {pits} pits and {starts} starts do not fit on {len(free)} open "
            "patches; use fewer, fewer walls, or a larger shape"
        )
    middle = ((free - (height // 2, width // 2)) ** 2).sum(axis=1).argmin()
    first, free = free[middle], np.delete(free, middle, axis=0)
    chosen = (
        _gathered(free, rocks, clusters, generator)
        if clusters
        else generator.choice(len(free), rocks, replace=False)
    )
    kinds[*free[chosen].T] = ROCK
    others = generator.choice(np.delete(free, chosen, axis=0), pits + starts - 1, replace=False)
    kinds[*others[:pits].T] = PIT
    return kinds, tuple((row, column) for row, column in [first.tolist(), *others[pits:].tolist()])


def _gathered(
    free: NDArray[np.intp], rocks: int, clusters: int, generator: np.random.Generator
) -> NDArray[np.intp]:
    """Choose patches with chances that fall off as a bell around the nearest centre."""
    from scipy.spatial import KDTree

    distances, _ = KDTree(generator.choice(free, clusters, replace=False)).query(free)
    # The largest of log chance plus Gumbel noise are a sample without replacement.
    keys = generator.gumbel(size=len(free)) - distances**2 * clusters / rocks
    return np.argpartition(-keys, rocks - 1)[:rocks]


def _maze(height: int, width: int, generator: np.random.Generator) -> Cells:
    """Join the patches at even rows and columns by a random spanning tree."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    kinds = np.full((height, width), WALL, np.uint8)
    kinds[::2, ::2] = GROUND
    rooms = np.arange(kinds.size, dtype=np.int32).reshape(kinds.shape)[::2, ::2]
    near = np.concatenate([rooms[:-1].ravel(), rooms[:, :-1].ravel()])
    far = np.concatenate([rooms[1:].ravel(), rooms[:, 1:].ravel()])
    doors = coo_array((1 + generator.random(len(near)), (near, far)), shape=(kinds.size,) * 2)
    near, far = minimum_spanning_tree(doors).nonzero()
    kinds.flat[(near + far) // 2] = GROUND
    return kinds
