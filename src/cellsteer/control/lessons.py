"""What agents learned: to read, draw, save or steer by."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import (
    Cells,
    Floats,
)
from cellsteer.base.files import PathLike
from cellsteer.base.html import note
from cellsteer.control.agents import Move
from cellsteer.control.strategy import Strategy, origin_in
from cellsteer.control.verdicts import density_verdict
from cellsteer.control.words import choice_label
from cellsteer.control.world import World
from cellsteer.displays import Displayed
from cellsteer.engines.agents import COUNTS
from cellsteer.simulation.trajectory import tidy

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

Method: TypeAlias = Literal["flip", "feedback"]


@dataclass(frozen=True, eq=False)
class Lesson(Displayed):
    """What agents learned, and how they came to it, as `learn` returns it.

    The shapes below gain a first axis if there are replicas. If the strategy is not `shared`, an
    axis of agents comes before each axis of 10.

    Attributes
    ----------
    world, method, agents, epochs, rate, move, shared, every, undo, acting
        As given to `learn`.
    seed : int
        Pass it as `rng=` to repeat the lesson.
    probabilities : array of shape (10,)
        P(0) to P(9) after the last epoch: the chance of writing 1 with m live cells in view. From
        feedback, their mean over the last half of the epochs.
    visits : array of shape (10,)
        How often each m was sensed. Where it is 0, P(m) was never learned, and is still its prior.
    targets : array of shape (agents,)
        Each agent's target, as a count. It has no axis of replicas.
    trace : array of shape (times, 10)
        The probabilities at each of `times`.
    density : array of shape (times,)
        The world's density at each of `times`.
    held : float
        Its mean over every epoch of the last half.
    cells : array of the world's shape
        The world after the last epoch.
    sites : array of shape (agents, 2)
        The row and column where each agent last stood. A ring has no row.

    Examples
    --------
    >>> import cellsteer as cs
    >>> lesson = cs.learn(cs.World("I", (13, 13)), target_count=2, epochs=100, every=50, rng=0)
    >>> lesson.times.tolist(), lesson.trace.shape
    ([0, 50, 100], (3, 10))
    """

    world: World
    agents: int
    epochs: int
    rate: float
    move: Move
    shared: bool
    every: int
    seed: int
    probabilities: Floats
    visits: NDArray[np.int64] = field(repr=False)
    targets: Floats = field(repr=False)
    trace: Floats = field(repr=False)
    density: Floats = field(repr=False)
    cells: Cells = field(repr=False)
    sites: NDArray[np.int64] = field(repr=False)
    method: Method
    held: Any
    undo: bool = False
    acting: bool = False

    @property
    def times(self) -> NDArray[np.int64]:
        """The epochs that were recorded."""
        return np.arange(0, self.epochs + 1, self.every)

    @property
    def strategy(self) -> Strategy:
        """The probabilities, with a note of how they were learned."""
        origin = origin_in(self.world) | {"targets": self.targets.tolist()}
        settings = "method", "agents", "epochs", "rate", "move", "seed"
        origin |= {name: getattr(self, name) for name in settings}
        origin |= {name: True for name in ("undo", "acting") if getattr(self, name)}
        return Strategy(self.probabilities, self.shared, origin | {"visits": self.visits.tolist()})

    @property
    def verdict(self) -> str | None:
        """Whether feedback held the agents' common target while they learned, in words."""
        if self.method == "flip" or (target := self.strategy.target_density) is None:
            return None
        return density_verdict(target, self.world, self.held, self.world.density_of(self.cells))

    def _picture(self) -> str:
        return super()._picture() + (note(self.verdict) if self.verdict else "")

    def save(self, path: PathLike) -> None:
        """Write the strategy as JSON, for `load_strategy`.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        self.strategy.save(path)

    def to_frame(self) -> DataFrame:
        """Return the trace: replica, epoch, agent (if not shared), m and probability."""
        agents = {} if self.shared else {"agent": np.arange(self.agents)}
        return tidy(
            {"epoch": self.times, **agents, "m": np.arange(COUNTS)}, "probability", self.trace
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each P(m) against the epochs, as a mean over replicas and agents.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.
        """
        from cellsteer import plots

        trace = self.trace if self.shared else self.trace.mean(axis=-2)
        ax = plots.probabilities(self.times, trace, ax)
        if (written := choice_label(self.world)) != "1":
            ax.set_ylabel(f"probability of writing\n{plots.literal(written)}")
        return ax
