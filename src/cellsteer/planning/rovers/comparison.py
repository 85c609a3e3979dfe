"""Send several kinds of rover over the same maps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Floats, Integers, Mask, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.estimates import student
from cellsteer.base.limits import MAX_REPLICAS, MAX_STEPS, require_memory
from cellsteer.base.streams import RngLike, replica_keys, resolve_seed
from cellsteer.displays import Displayed
from cellsteer.engines.job import Progress
from cellsteer.planning.rovers.mission import MAX_MOVES, Mission
from cellsteer.planning.rovers.protocol import Rover
from cellsteer.planning.terrain import Terrain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_MAPS = 100
_MAP_OPTIONS = ("shape", "rocks", "clusters", "walls", "maze", "pits", "starts")


@dataclass(frozen=True, eq=False)
class Comparison(Displayed):
    """What each rover gathered on each map. `compare_rovers` returns one.

    Intervals are Student's, at 95%, over the maps. They are cut off at what is possible: from 0 to
    `max_rocks` or `max_moves`.

    Attributes
    ----------
    names : tuple of str
        The rovers' names.
    rocks : numpy.ndarray of int, shape (rovers, maps, ticks)
        The rocks taken by each tick, from tick 0 to the longest mission's end.
    moves : numpy.ndarray of int, shape (rovers, maps)
        The ticks that each mission took.
    endings : numpy.ndarray of str, shape (rovers, maps)
        Why each mission ended, as in `MissionLog`.
    seed : int
        As `rng`, it repeats the comparison.
    max_moves : int
        The most ticks that a mission was allowed.
    max_rocks : int
        The most rocks that any map held.

    Examples
    --------
    >>> import cellsteer as cs
    >>> comparison = cs.compare_rovers({"planner": cs.Planner}, maps=3, rocks=4, rng=1)
    >>> comparison.rocks[..., -1].tolist()
    [[4, 4, 4]]
    """

    names: tuple[str, ...]
    rocks: Integers = field(repr=False)
    moves: Integers = field(repr=False)
    endings: NDArray[np.str_] = field(repr=False)
    seed: int
    max_moves: int
    max_rocks: int

    def harvest(self) -> tuple[Floats, Floats, Floats]:
        """Return the mean rocks by each tick and the ends of its interval, each (rovers, ticks)."""
        return _estimate(self.rocks, self.max_rocks)

    def summary(self) -> DataFrame:
        """Return a row for each rover: mean moves and rocks, each with `_low` and `_high`.

        `finished` is the share of missions that took every rock within reach. Each of the others
        counts as `max_moves` moves, so that no rover looks quick for falling early.
        """
        import pandas as pd

        columns: dict[str, Any] = {"rover": self.names}
        for name, estimate in self._estimates().items():
            columns.update(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))
        return pd.DataFrame({**columns, "finished": self._finished.mean(axis=1)})

    def to_frame(self) -> DataFrame:
        """Return a row for each mission: rover, map, moves, rocks and ending."""
        import pandas as pd

        maps = range(self.moves.shape[1])
        index = pd.MultiIndex.from_product([self.names, maps], names=["rover", "map"])
        results = {"moves": self.moves, "rocks": self.rocks[..., -1], "ending": self.endings}
        return pd.DataFrame({name: a.ravel() for name, a in results.items()}, index).reset_index()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw rocks against moves, with intervals.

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

        return plots.harvest(self.names, *self.harvest(), ax)

    @property
    def _finished(self) -> Mask:
        return np.isin(self.endings, ("collected", "unreachable"))

    def _estimates(self) -> dict[str, tuple[Floats, Floats, Floats]]:
        moves = _estimate(np.where(self._finished, self.moves, self.max_moves), self.max_moves)
        return {"moves": moves, "rocks": _estimate(self.rocks[..., -1], self.max_rocks)}

    def _facts(self) -> dict[str, Any]:
        means = {f"mean {name}": mean for name, (mean, _, _) in self._estimates().items()}
        return super()._facts() | means


def _estimate(counts: Integers, most: int) -> tuple[Floats, Floats, Floats]:
    """Average over the maps. The true mean is from 0 to `most`, so clipping loses no coverage."""
    mean, low, high = student(counts, axis=1)
    return mean, low.clip(min=0), high.clip(max=most)


def compare_rovers(
    rovers: Mapping[str, Callable[[], Rover | Sequence[Rover]]],
    terrains: Iterable[Terrain] | None = None,
    *,
    maps: int | None = None,
    slip: float = 0.0,
    max_moves: int = MAX_MOVES,
    rng: RngLike = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Send several kinds of rover over the same maps, with a mission for each on each.

    Parameters
    ----------
    rovers : dict of str to callable
        For each name a function, such as a class, that makes a rover or a list of them for one
        mission.
    terrains : iterable of Terrain, optional
        The maps. By default they are random.
    maps : int, default 100
        The number of random maps.
    slip : float, default 0
        The chance that a move goes to one side instead, left or right alike.
    max_moves : int, default 10000
        The most ticks that a mission may take.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.
    progress : callable, optional
        Called now and then with the fraction done.
    **options : dict
        For the random maps: `shape`, `rocks`, `clusters`, `walls`, `maze`, `pits` and `starts`,
        as in `Terrain.random`.

    Returns
    -------
    Comparison
        The rocks and moves of every mission.

    Examples
    --------
    >>> import cellsteer as cs
    >>> rovers = {"planner": cs.Planner, "random": cs.RandomRover}
    >>> summary = cs.compare_rovers(rovers, maps=5, shape=9, rocks=3, rng=1).summary()
    >>> summary.sort_values("moves").rover.tolist()
    ['planner', 'random']
    """
    if not (isinstance(rovers, Mapping) and rovers and all(map(callable, rovers.values()))):
        raise InputError(
            f"rovers={rovers!r} names no makers of rovers; give one like {{'planner': Planner}}"
        )
    given = _given_terrains(terrains, maps, options)
    count = len(given) or whole_number("maps", _MAPS if maps is None else maps, 1, MAX_REPLICAS)
    max_moves, seed = whole_number("max_moves", max_moves, 0, MAX_STEPS), resolve_seed(rng)
    size = 24 * len(rovers) * count * (max_moves + 32)  # With the copies that statistics make.
    require_memory(size, "the comparison", "use fewer maps or a lower max_moves")

    curves, endings, max_rocks = [], [], 0
    for index, key in enumerate(replica_keys(seed, count).tolist()):
        terrain = given[index] if given else Terrain.random(**options, rng=key)
        for make in rovers.values():
            log = Mission(terrain, make(), slip=slip, max_moves=max_moves, rng=key).run()
            curves.append(log.rocks)
            endings.append(log.ending)
        max_rocks = max(max_rocks, int(terrain.rocks.sum()))
        if progress:
            progress((index + 1) / count)

    moves = np.array([len(curve) - 1 for curve in curves])
    rocks = np.empty((len(curves), moves.max() + 1), np.int64)
    for row, curve in zip(rocks, curves, strict=True):
        row[: len(curve)], row[len(curve) :] = curve, curve[-1]
    return Comparison(
        tuple(map(str, rovers)),
        rocks.reshape(count, len(rovers), -1).swapaxes(0, 1),
        moves.reshape(count, -1).T,
        np.reshape(endings, (count, -1)).T,
        seed,
        max_moves,
        max_rocks,
    )


def _given_terrains(
    terrains: Iterable[Terrain] | None, maps: int | None, options: Mapping[str, object]
) -> list[Terrain]:
    if unknown := [name for name in options if name not in _MAP_OPTIONS]:
        raise InputError(f"{unknown[0]} is not an option of a map; use {', '.join(_MAP_OPTIONS)}")
    if terrains is None:
        return []
    if maps is not None or options:
        raise InputError("terrains leaves no maps to generate; drop it, or maps and their options")
    given = list(terrains) if isinstance(terrains, Iterable) else []
    if not given:
        raise InputError(f"terrains={terrains!r} lists no maps; give a list of one or more")
    return given
