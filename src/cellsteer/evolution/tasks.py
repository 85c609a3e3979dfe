"""Tasks: what a rule should make of a ring."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, binary_cells, real_number
from cellsteer.base.errors import InputError
from cellsteer.rules import PUBLISHED_SIZES

Ending: TypeAlias = tuple[ArrayLike, ArrayLike]
Method = TypeVar("Method", bound=Callable[..., Sequence[Ending]])


@runtime_checkable
class Task(Protocol):
    """Says how rings should end. A ring is a row of cells whose ends are joined.

    Any object with a method `endings` is one. It is asked once for many rings, perhaps from several
    threads.

    A task may also have a `critical_density`, a number or a method of the ring's size: the chance
    that a cell is alive in its hardest starts. Without one, that is the density nearest to a half
    at which most starts are not solved by a constant answer, nor by leaving the ring as it is.

    Examples
    --------
    >>> import cellsteer as cs
    >>> class Keep:
    ...     def endings(self, rings):
    ...         return [(rings, rings)]
    >>> print(cs.score("W204", Keep(), size=15, samples=100, rng=0).value)
    1.0
    """

    def endings(self, rings: Cells) -> Sequence[Ending]:
        """Return the right endings for some starts; matching any one is success.

        An ending is a pair: the cells at the step limit, and the cells one step later. Each is
        anything of 0 and 1 that broadcasts to the shape of `rings`.

        Parameters
        ----------
        rings : uint8 array, shape (samples, size)
            The starts.
        """


TaskLike: TypeAlias = Task | str


def ignores_order(endings: Method) -> Method:
    """Mark `endings` that depend only on a ring's number of ones, which the GPU can tabulate.

    The mark is on the method, so that a subclass that overrides it does not inherit the promise.
    """
    vars(endings)["ignores_order"] = True
    return endings


@dataclass(frozen=True)
class Density:
    """The task of a vote: a ring must come to rest at all ones or all zeros, by its start.

    Parameters
    ----------
    threshold : float, default 0.5
        Above this share of ones, a ring must end all ones. A size that allows a tie is refused.

    Examples
    --------
    >>> import cellsteer as cs
    >>> print(round(cs.score("gkl", cs.Density(), samples=1000, rng=0).value, 1))
    0.8
    """

    threshold: float = 0.5

    def __post_init__(self) -> None:
        object.__setattr__(self, "threshold", real_number("threshold", self.threshold, 0, 1))

    def __str__(self) -> str:
        return "density" if self.threshold == 0.5 else f"density above {self.threshold}"

    @property
    def critical_density(self) -> float:
        return self.threshold

    @property
    def published_sizes(self) -> tuple[int, ...]:
        """The sizes at which the literature tests the classic search's winners."""
        return PUBLISHED_SIZES if self.threshold == 0.5 else ()

    @property
    def has_strategies(self) -> bool:
        """Whether the literature's kinds of density classifier apply."""
        return self.threshold == 0.5

    @ignores_order
    def endings(self, rings: Cells) -> Sequence[Ending]:
        """Return the one right ending: the answer for each ring, twice.

        Parameters
        ----------
        rings : uint8 array, shape (samples, size)
            The starts.
        """
        size = rings.shape[1]
        tie = round(self.threshold * size, 9)
        if tie.is_integer():
            fix = (
                f"an odd size such as {size + 1}"
                if self.threshold == 0.5
                else "another size or threshold"
            )
            raise InputError(f"size={size} allows a tied vote, with {tie:.0f} ones; use {fix}")
        answer = rings.sum(axis=1, keepdims=True, dtype=np.min_scalar_type(size)) > int(tie)
        return [(answer, answer)]


@dataclass(frozen=True)
class Synchronisation:
    """The task of blinking between all zeros and all ones, whatever the start.

    Examples
    --------
    >>> import cellsteer as cs
    >>> print(cs.score("phi_sync", cs.Synchronisation(), samples=100, rng=0).value)
    1.0
    """

    critical_density = 0.5
    published_sizes = PUBLISHED_SIZES

    def __str__(self) -> str:
        return "synchronisation"

    @ignores_order
    def endings(self, rings: Cells) -> Sequence[Ending]:
        """Return the two right endings: zeros and then ones, or the reverse.

        Parameters
        ----------
        rings : uint8 array, shape (samples, size)
            The starts.
        """
        return [(0, 1), (1, 0)]


def stated_density(task: Task, size: int) -> float | None:
    """Return the task's `critical_density` at this size, if it has one."""
    stated = getattr(task, "critical_density", None)
    if stated is None:
        return None
    return real_number("critical_density", stated(size) if callable(stated) else stated, 0, 1)


def ending_table(task: Task, rings: Cells) -> Cells:
    """Return the endings of (size, samples) rings, as (endings, 2, size or 1, samples)."""
    starts = rings.T
    starts.setflags(write=False)
    endings = task.endings(starts)
    if not (isinstance(endings, Sequence) and endings and all(map(_is_pair, endings))):
        raise InputError(f"{task!r}.endings must return a list of pairs, as in [(wanted, wanted)]")
    states = [binary_cells("an ending", state) for ending in endings for state in ending]
    cells = len(rings) if any(state.ndim and state.shape[-1] > 1 for state in states) else 1
    table = np.empty((len(states), cells, len(starts)), np.uint8)
    for row, state in zip(table, states, strict=True):
        try:
            row.T[...] = state
        except ValueError as error:
            raise InputError(
                f"{task!r}.endings gave cells of shape {state.shape} for rings of shape "
                f"{starts.shape}; for one value a ring, use the shape ({len(starts)}, 1)"
            ) from error
    return table.reshape(-1, 2, *table.shape[1:])


def _is_pair(ending: object) -> bool:
    return isinstance(ending, tuple | list) and len(ending) == 2
