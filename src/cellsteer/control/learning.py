"""Agents learn a strategy by flipping cells and seeing what comes of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import (
    Cells,
    Floats,
    flag,
    one_of,
    real_number,
    real_numbers,
    whole_number,
)
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike
from cellsteer.base.limits import MAX_AGENTS, MAX_STEPS, require_memory
from cellsteer.base.streams import RngLike, replica_keys, resolve_seed
from cellsteer.control.strategy import Strategy
from cellsteer.control.world import MOVES, Move, Replicas, World
from cellsteer.displays import Displayed
from cellsteer.engines.agents import COUNTS, SLOTS, Learners, Turns, X, Y
from cellsteer.engines.backends import allocator, backend
from cellsteer.engines.job import Device, Job, Progress
from cellsteer.engines.record import Record
from cellsteer.simulation.trajectory import tidy

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_CELLS_IN_VIEW = 9


@dataclass(frozen=True, eq=False)
class Lesson(Displayed):
    """What agents learned, and how they came to it.

    Arrays have a first axis of replicas if there are any, and an axis of agents before the last if
    the strategy is not `shared`.
    """

    world: World
    agents: int
    epochs: int
    rate: float
    move: Move
    shared: bool
    every: int
    seed: int
    """Pass it as `rng=` to repeat the lesson."""
    probabilities: Floats
    """P(0) to P(9) after the last epoch."""
    visits: NDArray[np.int64] = field(repr=False)
    """How often each count was sensed. Where it is 0, the probability was never learned."""
    targets: Floats = field(repr=False)
    """Each agent's target, as a count."""
    trace: Floats = field(repr=False)
    """The probabilities at each of `times`, along the axis after the replicas."""
    density: Floats = field(repr=False)
    """The world's density at each of `times`."""
    cells: Cells = field(repr=False)
    """The world after the last epoch."""
    sites: NDArray[np.int64] = field(repr=False)
    """The (agents, 2) rows and columns where the agents last stood."""

    @property
    def times(self) -> NDArray[np.int64]:
        """The epochs that were recorded."""
        return np.arange(0, self.epochs + 1, self.every)

    @property
    def strategy(self) -> Strategy:
        """The probabilities, with a note of how they were learned."""
        origin = self.world.description() | {"targets": self.targets.tolist()}
        origin |= {
            name: getattr(self, name) for name in ("agents", "epochs", "rate", "move", "seed")
        }
        return Strategy(self.probabilities, self.shared, origin | {"visits": self.visits.tolist()})

    def save(self, path: PathLike) -> None:
        """Write the strategy as JSON, for `load_strategy`."""
        self.strategy.save(path)

    def to_frame(self) -> DataFrame:
        """Return the trace: replica, epoch, agent (if not shared), m and probability."""
        agents = {} if self.shared else {"agent": np.arange(self.agents)}
        return tidy(
            {"epoch": self.times, **agents, "m": np.arange(COUNTS)}, "probability", self.trace
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each P(m) against the epochs, as a mean over replicas and agents."""
        from cellsteer import plots

        trace = self.trace if self.shared else self.trace.mean(axis=-2)
        return plots.probabilities(self.times, trace, ax)


def learn(
    world: World,
    *,
    target_count: ArrayLike | None = None,
    target_density: ArrayLike | None = None,
    agents: int = 10,
    epochs: int = 20_000,
    rate: float = 0.01,
    shared: bool = True,
    move: Move = "jump",
    prior: ArrayLike = 0.5,
    start: ArrayLike | None = None,
    every: int = 1,
    replicas: int | None = None,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Lesson:
    """Teach agents to bring the count of live cells in their view to a target.

    In an epoch each agent in turn moves, senses its count m and flips its cell; the world takes a
    step; and each agent senses again, and moves P(m) by up to twice `rate` towards the write that
    brought the count closer to its target. P(m) starts at `prior`: to go on with a lesson, give
    its probabilities.

    Give one target, as a count from 0 to 9 or as a density, or one for each agent. `start`
    replaces the random start, and `every` thins the trace.
    """
    copies = Replicas.checked(world, replicas, start)
    job = Job.checked(world.boundary, threads, device, progress).holding(copies.start)
    agents = whole_number("agents", agents, 1, MAX_AGENTS)
    epochs = whole_number("epochs", epochs, 0, MAX_STEPS)
    every = whole_number("every", every, 1, MAX_STEPS)
    rate, move = real_number("rate", rate, 0, 1), one_of("move", move, MOVES)
    targets = _targets(target_count, target_density, agents)
    shared, seed = flag("shared", shared), resolve_seed(rng)
    count, learners = len(copies), 1 if shared else agents
    traced = count * learners * COUNTS * np.float64().nbytes
    require_memory(
        3 * traced + 8 * SLOTS * count * agents,
        "the strategies",
        "use fewer agents or replicas, or shared=True",
    )
    record = Record.allocate(
        count,
        world.shape,
        epochs,
        every,
        density=True,
        frames=False,
        bytes_a_time=traced,
        empty=allocator(None),
    )

    times, strategy_axes = epochs // every + 1, (COUNTS,) if shared else (agents, COUNTS)
    keys, places = replica_keys(seed, count), np.empty((count, agents, SLOTS), np.int64)
    learning = Learners(
        Turns(agents, agents, move == "walk", keys, places),
        targets,
        rate,
        probabilities=_prior(prior, (*copies.axes, *strategy_axes)).reshape(count, -1, COUNTS),
        visits=np.zeros((count, learners, COUNTS), np.int64),
        trace=np.empty((count, times, learners, COUNTS)),
        every=every,
    )
    cells = backend(job.device).run(
        world.rule, copies.cells(seed, job), epochs, keys, record, job, learning
    )
    cells = cells.reshape(*copies.axes, *world.shape)
    return Lesson(
        *(world, agents, epochs, rate, move, shared, every, seed),
        probabilities=learning.probabilities.reshape(*copies.axes, *strategy_axes),
        visits=learning.visits.reshape(*copies.axes, *strategy_axes),
        targets=targets,
        trace=learning.trace.reshape(*copies.axes, times, *strategy_axes),
        density=record.density_of(cells, dimensions=2),
        cells=cells,
        sites=places[..., [Y, X]].reshape(*copies.axes, agents, 2),
    )


def _prior(prior: ArrayLike, shape: tuple[int, ...]) -> Floats:
    probabilities = real_numbers("prior", prior, 0, 1)
    if probabilities.shape not in ((), (COUNTS,), shape):
        raise InputError(
            f"prior has shape {probabilities.shape}; give one probability, P(0) to P(9), "
            f"or those of a lesson like this one, of shape {shape}"
        )
    return np.full(shape, probabilities)


def _targets(count: ArrayLike | None, density: ArrayLike | None, agents: int) -> Floats:
    if count is not None and density is None:
        targets = real_numbers("target_count", count, 0, _CELLS_IN_VIEW)
    elif density is not None and count is None:
        # Meeting the target exactly is a case of its own, so 7/9 must give 7 and not nearly 7.
        targets = np.round(real_numbers("target_density", density, 0, 1) * _CELLS_IN_VIEW, 12)
    else:
        raise InputError("give exactly one of target_count (0 to 9) and target_density (0 to 1)")
    if targets.shape not in ((), (1,), (agents,)):
        raise InputError(
            f"the targets have shape {targets.shape}, and agents={agents}; "
            "give one target, or one for each agent"
        )
    return np.full(agents, targets)
