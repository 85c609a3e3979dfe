"""Strategies, and the file that stores them."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeGuard

from numpy.typing import ArrayLike

from cellsteer.base.checks import Floats, flag, real_numbers
from cellsteer.base.documents import Format, plain_origin
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike
from cellsteer.control.world import World
from cellsteer.engines.agents import COUNTS

VIEWS = 512

_FITTED = ("feedback", "evolution")
_FORMAT = Format("strategy", version=1, required=("shared", "probabilities"))


@dataclass(frozen=True, eq=False, init=False)
class Strategy:
    """For each count m of live cells among the nine in view, the probability P(m) of writing 1.

    The nine are a 3x3 square, or on a ring a row. Agents count the world's `counted` state, and
    write its `choices`.

    Parameters
    ----------
    probabilities : array of shape (10,) or (replicas, 10)
        P(0) to P(9). With 512 in place of 10, there is a probability for each whole 3x3 view,
        numbered as in a rule's table.
    shared : bool, default True
        If false, each agent has its own, and the shape is (agents, 10) or (replicas, agents, 10).
    origin : dict, optional
        How the strategy was made, as plain data that its file keeps.

    Examples
    --------
    >>> import cellsteer as cs
    >>> erase = cs.Strategy([0] * 10)
    >>> float(cs.steer(cs.World("I", (8, 8)), erase, steps=100, rng=0).held)
    0.0
    """

    probabilities: Floats
    shared: bool
    origin: dict[str, Any]

    def __init__(
        self, probabilities: ArrayLike, shared: bool = True, origin: dict[str, Any] | None = None
    ) -> None:
        array = real_numbers("strategy", probabilities, 0, 1)
        shared = flag("shared", shared)
        if (
            array.shape[-1:] not in ((COUNTS,), (VIEWS,))
            or array.ndim + shared not in (2, 3)
            or not array.size
        ):
            wanted = (
                "(10,) or (replicas, 10)" if shared else "(agents, 10) or (replicas, agents, 10)"
            )
            hint = "; for one each, pass the lesson or Strategy(..., shared=False)"
            raise InputError(
                f"strategy has shape {array.shape}; give P(0) to P(9), of shape {wanted}"
                + hint * (shared and array.ndim == 3)
            )
        array.setflags(write=False)
        object.__setattr__(self, "probabilities", array)
        object.__setattr__(self, "shared", shared)
        object.__setattr__(self, "origin", plain_origin(origin))

    @property
    def replicas(self) -> int | None:
        """The number of replicas that have a strategy each, or None if it serves any number."""
        return len(self.probabilities) if self.probabilities.ndim + self.shared == 3 else None

    @property
    def target_density(self) -> float | None:
        """The one density that its `origin` says it was learned or evolved for, if any."""
        target, counts = self.origin.get("target_density"), self.origin.get("targets")
        if isinstance(counts, list) and counts and counts.count(counts[0]) == len(counts):
            target = counts[0] / (COUNTS - 1) if isinstance(counts[0], float) else None
        return target if is_density(target) else None

    @property
    def usual_agents(self) -> int | None:
        """How many agents feedback or evolution fitted it to. Others would hold other densities."""
        agents, fitted = self.origin.get("agents"), self.origin.get("method") in _FITTED
        return agents if fitted and type(agents) is int else None

    def save(self, path: PathLike) -> None:
        """Write the strategy as JSON, for `load_strategy`.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        probabilities = self.probabilities.tolist()
        _FORMAT.save(path, origin=self.origin, shared=self.shared, probabilities=probabilities)


def origin_in(world: World) -> dict[str, Any]:
    """Describe the world that a strategy was made in, and what its P(m) mean there."""
    return world.description() | {"meaning": _meaning(world)}


def require_meaning(strategy: Strategy, world: World) -> None:
    """Refuse a strategy whose P(m) would count or write something else in this world."""
    if (made := strategy.origin.get("meaning", _meaning(world))) != _meaning(world):
        raise InputError(
            f"the strategy {made}, but in this world it would be one that {_meaning(world)}; give "
            "the world the same counted and written states, or pass only the ten probabilities"
        )


def _meaning(world: World) -> str:
    """Files hold these words, so they must not change."""
    cells = "a row" if len(world.shape) == 1 else "a square"
    other, chosen = ("nothing", *world.choices)[-2:]
    return f"counts state {world.counted} in {cells} and writes {chosen}, else {other}"


def is_density(value: object) -> TypeGuard[float]:
    return isinstance(value, Real) and 0 <= float(value) <= 1


def load_strategy(path: PathLike) -> Strategy:
    """Read a file that `Strategy.save` or `Lesson.save` wrote.

    Parameters
    ----------
    path : str or path
        The JSON file.

    Returns
    -------
    Strategy

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.Strategy([1, 1, 0, 0, 0, 0, 0, 0, 0, 0]).save("sparse.json")
    >>> cs.load_strategy("sparse.json").probabilities[:3].tolist()
    [1.0, 1.0, 0.0]
    """
    return _FORMAT.load(
        path,
        lambda stored: Strategy(stored["probabilities"], stored["shared"], stored.get("origin")),
    )
