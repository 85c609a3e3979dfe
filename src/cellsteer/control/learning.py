"""Agents learn a strategy by writing cells and seeing what comes of it."""

from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import (
    Floats,
    flag,
    one_of,
    real_number,
    real_numbers,
    whole_number,
)
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_AGENTS, MAX_STEPS, require_memory
from cellsteer.base.streams import RngLike, replica_keys, resolve_seed
from cellsteer.control.agents import AgentOptions, Move, flat_region
from cellsteer.control.lessons import Lesson, Method
from cellsteer.control.regulation import regulators, usual_rate
from cellsteer.control.world import Replicas, World, density_from
from cellsteer.engines.agents import COUNTS, SLOTS, Learners, Regulators, VariantLearners, X, Y
from cellsteer.engines.backends import allocator, backend
from cellsteer.engines.job import Device, Job, Progress
from cellsteer.engines.record import Record

_CELLS_IN_VIEW = 9
_FLIP_RATE = 0.01


def learn(
    world: World,
    *,
    target_count: ArrayLike | None = None,
    target_density: ArrayLike | None = None,
    method: Method = "flip",
    agents: int = 10,
    epochs: int = 20_000,
    rate: float | None = None,
    shared: bool = True,
    move: Move = "jump",
    undo: bool = False,
    acting: bool = False,
    prior: ArrayLike = 0.5,
    start: ArrayLike | None = None,
    every: int = 1,
    replicas: int | None = None,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Lesson:
    """Teach agents to bring the number of live cells around them to a target.

    An agent senses m, the count of live cells among the nine in its view. Its strategy is P(m), the
    chance that it writes 1 in its own cell. In an epoch each agent in turn moves, senses m and
    writes; the world takes a step; and each agent senses again. `steer` applies what was learned.

    Parameters
    ----------
    world : World
        Where the agents learn.
    target_count : float or array of shape (agents,), optional
        The count to aim for, from 0 to 9: one for all agents, or one for each.
    target_density : float or array of shape (agents,), optional
        The same as a share, from 0 to 1. Give exactly one of the two.
    method : {"flip", "feedback"}, default "flip"
        How they learn. By "flip", the published way, an agent flips its cell, and moves P(m)
        towards the write that brought its count closer to the target. By "feedback" it follows its
        strategy, and shifts that until its counts average to the target, so the density is held.
    agents : int, default 10
        How many learn.
    epochs : int, default 20000
        How long they learn.
    rate : float, optional
        One flip moves P(m) by up to twice this, and by default it is 0.01. Feedback shifts the
        strategy by this for each cell that a count is off, and by default suits the world.
    shared : bool, default True
        If false, each agent learns a strategy of its own.
    move : {"jump", "walk"}, default "jump"
        To any actuator at random, or to a nearest cell. A dead boundary blocks a walker, and so
        does a cell that is no actuator.
    undo : bool, default False
        Begin each epoch by giving the cells flipped in the last one their former states. What the
        flips did to other cells stays. For "flip", in a world of two states, both written.
    acting : bool, default False
        Write as the strategy says instead of always flipping, and learn from the writes that flip
        the cell. For "flip".
    prior : float or array, default 0.5
        The first P(m): one number, ten, or the `probabilities` of a lesson to go on with. Feedback
        takes one number, for the m at the target.
    start : array of the world's shape or (replicas, *shape), optional
        The first cells. By default they are random, at the world's density.
    every : int, default 1
        Record the probabilities and the density at every so many epochs.
    replicas : int, optional
        Independent copies of the lesson. Results gain a first axis.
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
    Lesson
        The learned `probabilities`, and how they changed over the epochs.

    Examples
    --------
    The identity rule keeps whatever agents write. They learn to write 1 below the target, and 0
    above it.

    >>> import cellsteer as cs
    >>> lesson = cs.learn(cs.World("I", (13, 13)), target_count=4, epochs=2000, rng=0)
    >>> lesson.probabilities[[2, 6]].round().tolist()
    [1.0, 0.0]
    """
    copies = Replicas.checked(world, replicas, start)
    job = Job.checked(world.boundary, threads, device, progress).holding(copies.start)
    agents = whole_number("agents", agents, 1, MAX_AGENTS)
    epochs = whole_number("epochs", epochs, 0, MAX_STEPS)
    every = whole_number("every", every, 1, MAX_STEPS)
    flipping = one_of("method", method, get_args(Method)) == "flip"
    usual = _FLIP_RATE if flipping else usual_rate(world, agents, shared)
    rate = usual if rate is None else real_number("rate", rate, 0, 1)
    undo, acting = flag("undo", undo), flag("acting", acting)
    _check_flips(world, flipping, undo, acting)
    options = AgentOptions(agents, move=move)
    targets = _targets(target_count, target_density, agents)
    shared, seed = flag("shared", shared), resolve_seed(rng)
    count, learners = len(copies), 1 if shared else agents
    traced = count * learners * COUNTS * np.float64().nbytes
    require_memory(
        6 * traced + 8 * SLOTS * count * agents,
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
        states=world.rule.states,
        tail=(epochs + 1) // 2,
        bytes_a_time=traced,
        region=flat_region(world),
        empty=allocator(None),
    )

    times, strategy_axes = epochs // every + 1, (COUNTS,) if shared else (agents, COUNTS)
    keys, places = replica_keys(seed, count), np.empty((count, agents, SLOTS), np.int64)
    flippers = Learners(
        options.turns(world, keys)._replace(places=places),
        targets,
        rate,
        probabilities=_prior(prior, (*copies.axes, *strategy_axes)).reshape(count, -1, COUNTS),
        visits=np.zeros((count, learners, COUNTS), np.int64),
        trace=np.empty((count, times, learners, COUNTS)),
        every=every,
    )
    variant = VariantLearners(*flippers, undo, acting) if undo or acting else flippers
    learning = variant if flipping else regulators(flippers, world, prior, record.tail)
    cells = backend(job.device).run(
        world.rule, copies.cells(seed, job), epochs, keys, record, job, learning
    )
    cells = cells.reshape(*copies.axes, *world.shape)
    learned, late = learning.probabilities, epochs + 1 - record.tail
    if isinstance(learning, Regulators):
        learned = learning.sums / late
    return Lesson(
        *(world, agents, epochs, rate, move, shared, every, seed),
        probabilities=learned.reshape(*copies.axes, *strategy_axes),
        visits=learning.visits.reshape(*copies.axes, *strategy_axes),
        targets=targets,
        trace=learning.trace.reshape(*copies.axes, times, *strategy_axes),
        density=density_from(world, record.counts_of(cells, len(world.shape))),
        cells=cells,
        sites=places[..., [Y, X][-len(world.shape) :]].reshape(*copies.axes, agents, -1),
        method=method,
        held=density_from(world, record.totals.reshape(*copies.axes, -1), late),
        undo=undo,
        acting=acting,
    )


def _check_flips(world: World, flipping: bool, undo: bool, acting: bool) -> None:
    if (undo or acting) and not flipping:
        name = "undo" if undo else "acting"
        raise InputError(f"{name} is an option of method='flip'; leave it out, or use that method")
    if undo and not world.rule.states == len(world.choices) == 2:
        raise InputError(
            "undo needs a world of two states, both of which agents may write; leave it out"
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
