"""The still picture that a team works toward, or the reason that there is none."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from operator import itemgetter

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.control.team.fitting import fit_tile
from cellsteer.control.team.goal import hindrances, quiet, remedies
from cellsteer.control.team.repair import can_build
from cellsteer.control.team.tiles import LARGEST_TILE, Tile, still_tiles
from cellsteer.control.verdicts import usual_tolerance
from cellsteer.control.world import World
from cellsteer.simulation.runs import stepped

_NEAR_ENOUGH = 0.004  # To try a picture at once, before fitting others that might be nearer.
_ANYWHERE_ON_ITS_SIDE = 0.49  # The tolerance of the targets 0 and 1.
_SEAMS = 0.05  # How far past its tile's density a picture is looked for.
_MOST_TILES = 40
_REHEARSALS = 10
_LARGEST_REHEARSAL = 256  # The side of the lattice on which a larger one is rehearsed.


class NoWayError(InputError):
    """The request was well formed, but a `Team` found no way to meet it.

    It is a kind of `InputError`, and its message says what to change. It is no proof that there is
    no way.

    Examples
    --------
    >>> import cellsteer as cs
    >>> dying = cs.World("B/S", (8, 8))  # No cell survives a step.
    >>> try:
    ...     cs.Team(target_density=0.5).picture(dying)
    ... except cs.NoWayError as error:
    ...     print(error)
    Team found no way to hold ... try another target, or Greedy
    """


def is_cut(world: World) -> bool:
    """Say whether a rehearsal takes in only part of this world's lattice."""
    # No part stands for the whole where only some cells are actuators.
    return max(world.shape) > _LARGEST_REHEARSAL and world.actuators is None


def _rehearsed(world: World, shape: tuple[int, ...]) -> World:
    return world if shape == world.shape else world.with_changes(shape=shape, region=None)


@lru_cache(maxsize=16)
def picture_of_density(world: World, density: float, budget: int) -> Cells:
    """Return a still picture near `density` that `budget` writes a step built in a rehearsal."""
    cut = tuple(min(side, _LARGEST_REHEARSAL) for side in world.shape)
    rehearsed, tried = _rehearsed(world, cut if is_cut(world) else world.shape), 0
    alive = density if world.counted else 1 - density
    for tile, picture in islice(_candidates(world, alive), _REHEARSALS):
        model = picture if rehearsed == world else fit_tile(rehearsed, tile.cells, alive)
        if model is not None and can_build(rehearsed, model, budget):
            return picture
        tried += 1
    no_way = f"Team found no way to hold {world.rule.name} at target_density={density}"
    if tried:
        raise NoWayError(
            f"{no_way}: a budget of {budget} a step built no still picture near it, of {tried} "
            f"tried{hindrances(world)}; use {remedies(world)}, a smaller lattice, another "
            "target or Greedy"
        )
    tiles = still_tiles(quiet(world.rule))
    if not (densities := [np.mean(tile.cells == world.counted) for tile in tiles]):
        raise NoWayError(
            f"{no_way}: the rule keeps no tile of up to {LARGEST_TILE} cells; use Greedy"
        )
    where = " in the region" * (world.region is not None)
    raise NoWayError(
        f"{no_way}: no still picture of shape {world.shape} came near it{where}; the rule's tiles "
        f"have densities from {min(densities):.3g} to {max(densities):.3g}, so try another target, "
        "or Greedy"
    )


def picture_of_pattern(
    world: World, pattern: Cells, at: tuple[int, ...] | None, budget: int
) -> Cells:
    """Return `pattern` on an empty ground or else a full one, where it is kept and was built."""
    room = np.subtract(world.shape, pattern.shape)
    if (room < 0).any():
        raise InputError(
            f"target_pattern has shape {pattern.shape}, larger than the lattice {world.shape}; "
            "use a smaller pattern or a larger world"
        )
    corner = room // 2 if at is None else np.array(at)
    if (corner > room).any():
        raise InputError(
            f"at={at} puts target_pattern off the lattice; use at most {tuple(room.tolist())}"
        )
    margins, changes = np.stack([corner, room - corner], axis=1), []
    if (
        world.region is not None
        and not world.region[*map(slice, corner, corner + pattern.shape)].all()
    ):
        raise InputError(
            f"target_pattern, with its corner at {tuple(corner.tolist())}, is not all in the "
            "region, where it is judged; place it there with at=, or widen the region"
        )
    rehearsed = margins.clip(max=_LARGEST_REHEARSAL // 2) if is_cut(world) else margins
    for ground in (0, 1):
        model = np.pad(pattern, rehearsed, constant_values=ground)
        picture = np.pad(pattern, margins, constant_values=ground)
        after = stepped(quiet(world.rule), picture, 1, world.boundary)
        changes.append(np.argwhere(after != picture) - corner)
        if not len(changes[-1]) and can_build(_rehearsed(world, model.shape), model, budget):
            return picture
    if len(fewest := min(changes, key=len)):
        raise InputError(
            f"{world.rule.name} does not keep target_pattern, on an empty ground or a full one: "
            f"the cell at {tuple(fewest[0].tolist())} from its corner changes; "
            "give a pattern that one step leaves as it is"
        )
    raise NoWayError(
        f"Team found no way to build target_pattern in {world.rule.name} with a budget of "
        f"{budget} a step{hindrances(world)}; use {remedies(world)}, or a pattern of smaller pieces"
    )


def _candidates(world: World, density: float) -> Iterator[tuple[Tile, Cells]]:
    """Yield different pictures with about `density` of the region alive, the likeliest first."""
    tiles = still_tiles(quiet(world.rule))
    if density in (0, 1):
        tolerance, ranked = _ANYWHERE_ON_ITS_SIDE, _most_extreme(tiles, density)
    else:
        tolerance = usual_tolerance(world)
        ranked = _spanning(tiles, density, tolerance + _SEAMS)
    seen, rougher = set(), []
    for shortfall, tile in ranked[:_MOST_TILES]:
        picture = fit_tile(world, tile.cells, density)
        if picture is None or (content := picture.tobytes()) in seen:
            continue
        seen.add(content)
        picture, miss = _aligned(world, picture, density)
        if miss > tolerance:
            continue
        if miss <= shortfall + _NEAR_ENOUGH:
            yield tile, picture
        else:
            rougher.append((miss, tile, picture))
    yield from (candidate[1:] for candidate in sorted(rougher, key=itemgetter(0)))


def _aligned(world: World, picture: Cells, density: float) -> tuple[Cells, float]:
    """Shift a picture on its torus to bring the region nearest `density`. Return its miss too."""
    if world.region is None:
        return picture, abs(picture.mean() - density)
    if world.boundary == "periodic":
        spectrum = np.fft.rfft2(world.region) * np.fft.rfft2(picture).conj()
        alive = np.fft.irfft2(spectrum, picture.shape).round()  # In the region, by the shift.
        shift = np.unravel_index(np.abs(alive - density * world.measured).argmin(), alive.shape)
        picture = np.roll(picture, shift, (0, 1))
    return picture, abs(picture[world.region].mean() - density)


def _most_extreme(tiles: Sequence[Tile], end: float) -> list[tuple[float, Tile]]:
    """Rank the sturdiest tile of each density by its distance from `end`."""
    return sorted({abs(tile.density - end): tile for tile in reversed(tiles)}.items())


def _spanning(tiles: Sequence[Tile], density: float, slack: float) -> list[tuple[float, Tile]]:
    """Rank tiles by how far `density` lies outside what each gives, mixed with a plain ground."""
    grounds, ranked = [tile.density for tile in tiles if tile.cells.size == 1], []
    for tile in tiles:
        span = [tile.density, *grounds] if tile.cells.size > 1 else [tile.density]
        if (shortfall := max(min(span) - density, density - max(span), 0)) <= slack:
            ranked.append((shortfall, tile))
    return sorted(ranked, key=itemgetter(0))
