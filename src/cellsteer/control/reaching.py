"""The reach of the paper's agents: every density that a deterministic count strategy can hold."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from cellsteer.base.checks import Floats, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.estimates import student
from cellsteer.base.html import note
from cellsteer.base.limits import MAX_REPETITIONS
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.control.agents import AgentOptions, Move
from cellsteer.control.holding import Holding
from cellsteer.control.racing import STRATEGIES, race
from cellsteer.control.verdicts import WIDE_SCATTER
from cellsteer.control.words import choice_label, density_label
from cellsteer.control.world import World
from cellsteer.displays import Displayed
from cellsteer.engines.job import Device, Job, Progress
from cellsteer.simulation.trajectory import tidy

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

WITHIN, OUT, UNDECIDED = "within reach", "out of reach", "undecided"


@dataclass(frozen=True, eq=False)
class Reach(Displayed):
    """The densities that the 1,024 strategies hold, as `reach` returns them.

    For a list of `agents`, each figure gains a first axis.

    Attributes
    ----------
    lowest, highest : float
        The means of fresh runs, which played no part in choosing the two strategies.
    lowest_interval, highest_interval : float array, shape (2,)
        The ends of each mean's 95% interval.
    limits : float array, shape (2,)
        A floor and a ceiling, beyond which the race has ruled out every strategy's mean.
    lowest_strategy, highest_strategy : float array, shape (10,)
        P(0) to P(9), as `steer` takes them.
    world, agents, steps, move, seed
        The settings.
    runs : int
        How many runs were made.
    densities : float array, shape (1024,)
        The density that each of `strategies` held in one run.
    extremes : float array, shape (2, fresh runs), or a list of them for a list of `agents`
        The runs behind `lowest` and `highest`.
    swinging : bool
        Whether the runs of an extreme end far from the density that they hold on average.

    Examples
    --------
    >>> import cellsteer as cs
    >>> found = cs.reach(cs.World("I", (4, 4)), steps=20, rng=0)
    >>> found.verdict(0.5)
    'within reach'
    """

    lowest: Any
    highest: Any
    lowest_interval: Floats
    highest_interval: Floats
    limits: Floats
    lowest_strategy: Floats
    highest_strategy: Floats
    world: World
    agents: Any
    steps: int
    move: Move
    seed: int
    runs: Any = field(repr=False)
    densities: Floats = field(repr=False)
    extremes: Any = field(repr=False)
    swinging: bool = field(repr=False)

    @property
    def strategies(self) -> Floats:
        return STRATEGIES

    @property
    def caution(self) -> str:
        """What the extremes do not show, or "": that they describe no run, or not every write."""
        if self._is_partial:
            return (
                f"these strategies write {choice_label(self.world)}, and the world allows more; "
                "another pair of written states may reach further"
            )
        if self.swinging:
            return "the density swings within a run, so it need never be near the mean that is held"
        pairs = self.extremes if np.ndim(self.agents) else [self.extremes]
        wide = [runs for pair in pairs for runs in pair if runs.std() > WIDE_SCATTER]
        if not wide:
            return ""
        widest = max(wide, key=np.std)
        return (
            f"runs of one strategy held from {widest.min():.3g} to {widest.max():.3g}, "
            "so a density that is within reach on average need not be held by any run"
        )

    @property
    def _is_partial(self) -> bool:
        return len(self.world.choices) < len(self.world.written)

    def verdict(self, target_density: float) -> Any:
        """Say whether a target is "within reach", "out of reach" or "undecided".

        It is within reach between the two intervals, and out of reach beyond the limits. In a world
        that allows more written states than a strategy uses, none is out of reach.

        Parameters
        ----------
        target_density : float
            From 0 to 1.
        """
        target = real_number("target_density", target_density, 0, 1)
        within = (self.lowest_interval[..., 1] <= target) & (
            target <= self.highest_interval[..., 0]
        )
        out = (target < self.limits[..., 0]) | (self.limits[..., 1] < target)
        words = np.select([within, out & (not self._is_partial)], [WITHIN, OUT], UNDECIDED)
        return words if words.ndim else words.item()

    def includes(self, target_density: float) -> Any:
        """Say whether a target surely lies between the extremes. If not, see `verdict`.

        Parameters
        ----------
        target_density : float
            From 0 to 1.
        """
        return self.verdict(target_density) == WITHIN

    def to_frame(self) -> DataFrame:
        """Return a row for each run of the survey: agents, strategy (P(0) first) and density."""
        names = ["".join(map(str, strategy)) for strategy in STRATEGIES.astype(int)]
        axes = {"agents": np.atleast_1d(self.agents), "strategy": np.array(names)}
        return tidy(axes, "density", np.atleast_2d(self.densities)).drop(columns="replica")

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the densities that were held, against the number of agents.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, those of a new figure.
        """
        from cellsteer import plots

        agents, lowest, highest = np.atleast_1d(self.agents, self.lowest, self.highest)
        intervals = np.stack([self.lowest_interval, self.highest_interval], axis=-2)
        ax = plots.reach(
            *(agents, np.atleast_2d(self.densities), lowest, highest, ax),
            intervals=intervals.reshape(-1, 2, 2),
            limits=np.atleast_2d(self.limits),
        )
        if (label := density_label(self.world)) != "density":
            ax.set_ylabel(plots.literal(f"{label}, as held"))
        return ax

    def _picture(self) -> str:
        return super()._picture() + (note(self.caution) if self.caution else "")


def reach(
    world: World,
    *,
    agents: int | Iterable[int] = 20,
    steps: int = 10_000,
    writes: int | None = None,
    move: Move = "jump",
    repetitions: int = 16,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Reach:
    """Find the lowest and the highest density at which agents with a `Strategy` can hold a world.

    Such an agent counts the m live cells among the nine in its view, and writes 1 with probability
    P(m). All 1,024 strategies whose P(m) are 0 or 1 are tried. One run of each is a noisy guide, so
    all that might be the lowest or the highest race on, and the two winners are measured afresh.

    Parameters
    ----------
    world : World
        What the agents steer.
    agents : int or list of int, default 20
        How many write. Several numbers are surveyed in turn.
    steps : int, default 10000
        The length of a run. It holds the mean density of its last tenth.
    writes : int, optional
        How many cells the agents write in a step, all together. By default, one each.
    move : {"jump", "walk"}, default "jump"
        Before it writes, an agent lands on any cell, or on a neighbour of its last, at random.
    repetitions : int, default 16
        The fewest fresh runs that measure each winner. Noisy ones get more.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    device : {"cpu", "cuda"}, default "cpu"
        Where to compute. It never changes a result.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    Reach
        The `lowest` and the `highest` density, each with its interval and its strategy.

    Examples
    --------
    >>> import cellsteer as cs
    >>> found = cs.reach(cs.World("I", (4, 4)), steps=20, rng=0)
    >>> found.lowest, found.highest
    (0.0, 1.0)
    """
    listed = np.iterable(agents)
    counts: Any = list(agents) if listed else [agents]  # type: ignore[arg-type]
    if not counts:
        raise InputError("agents is an empty list; give a number of agents, or several")
    holdings = [
        Holding.checked(world, AgentOptions(count, writes, move), steps) for count in counts
    ]
    job = Job.checked(world.boundary, threads, device, progress)
    repetitions = whole_number("repetitions", repetitions, 1, MAX_REPETITIONS)
    seed = resolve_seed(rng)
    spans = pairwise(np.linspace(0, 1, len(holdings) + 1))
    surveys = [
        race(holding, repetitions, seed, job.within(*span))
        for holding, span in zip(holdings, spans, strict=True)
    ]

    def shaped(values: Any) -> Any:
        array = np.array(values)
        return array if listed else array[0] if array.ndim > 1 else array.item()

    extremes = [survey.extremes for survey in surveys]
    # Each of these is (numbers of agents, 2), with the lowest first.
    means, lows, highs = np.array([student(runs, axis=1) for runs in extremes]).swapaxes(0, 1)
    winners = np.array([survey.winners for survey in surveys])
    floors, ceilings = np.array([survey.limits for survey in surveys]).T
    intervals = np.stack([lows, highs], axis=-1).clip(0, 1)
    limits = np.stack([np.minimum(floors, lows[:, 0]), np.maximum(ceilings, highs[:, 1])], axis=-1)
    return Reach(
        lowest=shaped(means[:, 0]),
        highest=shaped(means[:, 1]),
        lowest_interval=shaped(intervals[:, 0]),
        highest_interval=shaped(intervals[:, 1]),
        limits=shaped(limits.clip(0, 1)),
        lowest_strategy=shaped(STRATEGIES[winners[:, 0]]),
        highest_strategy=shaped(STRATEGIES[winners[:, 1]]),
        world=world,
        agents=shaped([holding.options.agents for holding in holdings]),
        steps=holdings[0].steps,
        move=move,
        seed=seed,
        runs=shaped([survey.runs for survey in surveys]),
        densities=shaped([survey.densities for survey in surveys]),
        extremes=extremes if listed else extremes[0],
        swinging=any(survey.swinging for survey in surveys),
    )
