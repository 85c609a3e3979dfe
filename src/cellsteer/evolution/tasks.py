"""Tasks: what a rule should make of a start."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, TypeAlias, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STATES
from cellsteer.rules import PUBLISHED_SIZES

Ending: TypeAlias = tuple[ArrayLike, ArrayLike]
Shape: TypeAlias = tuple[int, ...]
Method = TypeVar("Method", bound=Callable[..., Sequence[Ending]])


@runtime_checkable
class Task(Protocol):
    """Says how starts should end, on a ring or on a lattice whose edges are joined.

    Any object with a method `endings` is one. It is asked once for many starts, perhaps from
    several threads. It may also have any of these, as the built-in tasks do:

    - `default_size`, and a method `default_steps(shape)`;
    - `states`, if its starts or endings have more than two;
    - `critical_density`, a number or a method of the number of cells: the chance that a cell is
      alive in its hardest starts. Without one, that is the density nearest to a half at which most
      starts are not solved by a constant answer, nor by leaving the start as it is;
    - or a method `starts(shape, count, difficulty, rng)`, which returns (count, *shape) cells drawn
      from a NumPy generator. Difficulty 1 is the task itself, and towards 0 they may be easier;
    - `symmetries`, such as `["mirror+swap"]`. Without them, `endings` is examined for some;
    - `scalable = True`, if it means the same at any size, so that a search may begin on small ones.

    Examples
    --------
    >>> import cellsteer as cs
    >>> class Keep:
    ...     def endings(self, starts):
    ...         return [(starts, starts)]
    >>> print(cs.score("W204", Keep(), size=15, samples=100, rng=0).value)
    1.0
    """

    def endings(self, starts: Cells, /) -> Sequence[Ending]:
        """Return the right endings for some starts; matching any one is success.

        An ending is a pair: the cells at the step limit, and the cells one step later. Each is
        anything that broadcasts to the shape of `starts`.

        Parameters
        ----------
        starts : uint8 array, shape (samples, size) or (samples, height, width)
        """


TaskLike: TypeAlias = Task | str


def ignores_order(endings: Method) -> Method:
    """Mark `endings` that depend only on a start's number of ones, which the GPU can tabulate.

    The mark is on the method, so that a subclass that overrides it does not inherit the promise.
    """
    vars(endings)["ignores_order"] = True
    return endings


def as_size(shape: Shape) -> int | Shape:
    """Return a shape as users give it: a ring's is one number."""
    return shape if len(shape) > 1 else shape[0]


def spell_size(size: int | Shape) -> str:
    return "x".join(map(str, np.ravel(size)))


@dataclass(frozen=True)
class Density:
    """The task of a vote: the cells must come to rest at all ones or all zeros, by their start.

    Parameters
    ----------
    threshold : float, default 0.5
        Above this share of ones, they must end all ones. A size that allows a tie is refused.

    Examples
    --------
    >>> import cellsteer as cs
    >>> print(round(cs.score("gkl", cs.Density(), samples=1000, rng=0).value, 1))
    0.8
    """

    threshold: float = 0.5
    scalable: ClassVar = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "threshold", real_number("threshold", self.threshold, 0, 1))

    def __str__(self) -> str:
        return "density" if self.threshold == 0.5 else f"density above {self.threshold}"

    @property
    def critical_density(self) -> float:
        return self.threshold

    @property
    def published_sizes(self) -> tuple[int, ...]:
        """The rings on which the literature tests the classic search's winners."""
        return PUBLISHED_SIZES if self.threshold == 0.5 else ()

    @property
    def has_strategies(self) -> bool:
        """Whether the literature's kinds of density classifier apply on rings."""
        return self.threshold == 0.5

    @ignores_order
    def endings(self, starts: Cells) -> Sequence[Ending]:
        """Return the one right ending: the answer for each start, twice.

        Parameters
        ----------
        starts : uint8 array, shape (samples, size) or (samples, height, width)
        """
        shape = starts.shape[1:]
        tie = round(self.threshold * math.prod(shape), 9)
        if tie.is_integer():
            fix = _odd_size(shape) if self.threshold == 0.5 else "another size or threshold"
            raise InputError(
                f"size={as_size(shape)} allows a tied vote, with {tie:.0f} ones; use {fix}"
            )
        answer = _count(starts) > int(tie)
        return [(answer, answer)]


@dataclass(frozen=True)
class Plurality:
    """A vote among several states: the cells must come to rest at the commonest, or any so tied.

    Parameters
    ----------
    candidates : int, default 3
        The states that cells begin in, each as likely.

    Examples
    --------
    >>> import cellsteer as cs
    >>> zeros = cs.Rule.from_function(lambda row: 0, states=3, dimensions=1)
    >>> print(round(cs.score(zeros, cs.Plurality(), samples=1000, rng=0).value, 1))
    0.4
    """

    candidates: int = 3
    scalable: ClassVar = True

    def __post_init__(self) -> None:
        checked = whole_number("candidates", self.candidates, 2, MAX_STATES)
        object.__setattr__(self, "candidates", checked)

    def __str__(self) -> str:
        return f"plurality of {self.candidates}"

    @property
    def states(self) -> int:
        return self.candidates

    def starts(
        self, shape: Shape, count: int, difficulty: float, rng: np.random.Generator
    ) -> Cells:
        """Return starts in which, the easier they are, the more cells are given to one state.

        Parameters
        ----------
        shape : tuple of int
        count : int
        difficulty : float
            From 0 to 1, at which no state is favoured.
        rng : numpy.random.Generator
        """
        each = (count,) + (1,) * len(shape)
        favourite, lead = rng.random(each), rng.random(each) * (1 - difficulty)
        draws = np.where(rng.random((count, *shape)) < lead, favourite, rng.random((count, *shape)))
        return (draws * self.candidates).astype(np.uint8)

    def endings(self, starts: Cells) -> Sequence[Ending]:
        """Return an ending for each state: rest at it if it leads, and else at the first that does.

        Parameters
        ----------
        starts : uint8 array, shape (samples, size) or (samples, height, width)
        """
        votes = np.array([_count(starts == state) for state in range(self.candidates)])
        first, most = votes.argmax(axis=0), votes.max(axis=0)
        answers = (np.where(own == most, state, first) for state, own in enumerate(votes))
        return [(answer, answer) for answer in answers]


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
    scalable = True

    def __str__(self) -> str:
        return "synchronisation"

    @ignores_order
    def endings(self, starts: Cells) -> Sequence[Ending]:
        """Return the two right endings: zeros and then ones, or the reverse.

        Parameters
        ----------
        starts : uint8 array, shape (samples, size) or (samples, height, width)
        """
        return [(0, 1), (1, 0)]


@dataclass(frozen=True)
class Parity:
    """The task of resting at all ones if the ones were odd in number, and else at all zeros.

    The number of cells must be odd, or all ones would have to be both an answer and a question
    with the other answer.

    Examples
    --------
    >>> import cellsteer as cs
    >>> print(cs.score("parity_2025", cs.Parity(), size=13, samples=1000, rng=0).value)
    1.0
    """

    critical_density = 0.5
    default_size = 21
    scalable = True

    def __str__(self) -> str:
        return "parity"

    def default_steps(self, shape: Shape) -> int:
        """Return four times the cells times the longest side, since known rules need that order.

        Parameters
        ----------
        shape : tuple of int
        """
        return 4 * math.prod(shape) * max(shape)

    @ignores_order
    def endings(self, starts: Cells) -> Sequence[Ending]:
        """Return the one right ending: the answer for each start, twice.

        Parameters
        ----------
        starts : uint8 array, shape (samples, size) or (samples, height, width)
        """
        if math.prod(shape := starts.shape[1:]) % 2 == 0:
            raise InputError(
                f"size={as_size(shape)} has an even number of cells, on which no rule can solve "
                f"parity, as all ones would have to rest and also to leave; use {_odd_size(shape)}"
            )
        answer = _count(starts) % 2
        return [(answer, answer)]


@dataclass(frozen=True)
class Checkerboard:
    """The task of resting where each cell differs from its nearest neighbours, whatever the start.

    Examples
    --------
    >>> import cellsteer as cs
    >>> contrary = cs.Rule.from_function(lambda row: 1 - row[0], dimensions=1).with_update("serial")
    >>> print(cs.score(contrary, cs.Checkerboard(), size=6, steps=200, samples=100, rng=0).value)
    1.0
    """

    critical_density = 0.5
    default_size = (20, 20)
    scalable = True

    def __str__(self) -> str:
        return "checkerboard"

    @ignores_order
    def endings(self, starts: Cells) -> Sequence[Ending]:
        """Return the two right endings: rest at the pattern, in either position.

        Parameters
        ----------
        starts : uint8 array, shape (samples, size) or (samples, height, width)
        """
        shape = starts.shape[1:]
        if any(side % 2 for side in shape):
            even = as_size(tuple(side + side % 2 for side in shape))
            raise InputError(
                f"size={as_size(shape)} has an odd side, round which a checkerboard does not "
                f"close; use an even size such as {even}"
            )
        board = np.indices(shape).sum(axis=0) % 2
        return [(board, board), (1 - board, 1 - board)]


def _count(cells: NDArray[np.uint8 | np.bool_]) -> NDArray[np.unsignedinteger]:
    """Count the ones of each start, in a shape that broadcasts to the starts."""
    axes, kind = tuple(range(1, cells.ndim)), np.min_scalar_type(math.prod(cells.shape[1:]))
    counts: NDArray[np.unsignedinteger] = cells.sum(axis=axes, keepdims=True, dtype=kind)
    return counts


def _odd_size(shape: Shape) -> str:
    return f"an odd size such as {as_size(tuple(side | 1 for side in shape))}"
