"""Agents apply a strategy, or follow a controller, in a world."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, flag, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.html import note
from cellsteer.base.limits import MAX_STEPS, require_memory
from cellsteer.base.streams import RngLike, replica_keys, resolve_seed, thresholds
from cellsteer.control.agents import USUAL_AGENTS, AgentOptions, Move, flat_region
from cellsteer.control.controllers import Controller, Policy, Setting, write_radius_of
from cellsteer.control.lessons import Lesson
from cellsteer.control.simulator import Simulator
from cellsteer.control.strategy import Strategy, is_density, require_meaning
from cellsteer.control.verdicts import density_verdict, is_reached, trend, verdict
from cellsteer.control.words import density_label, unusual
from cellsteer.control.world import Replicas, World, density_from
from cellsteer.engines.agents import COUNTS, Followers, Turns
from cellsteer.engines.backends import allocator, backend
from cellsteer.engines.job import Device, Job, Progress
from cellsteer.engines.record import Record
from cellsteer.rules import Rule
from cellsteer.simulation.trajectory import Trajectory

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STEPS_BETWEEN_REPORTS = 64


@dataclass(frozen=True, eq=False)
class Outcome(Trajectory):
    """What a steered world did, as `steer` returns it. Densities are read after each update.

    Attributes
    ----------
    rule, steps, every, seed, cells, density, populations, frames
        As in a `Trajectory`, but measured in the world's region. The density is the share of its
        counted state.
    world : World
    agents, writes : int
        How many agents there were, and how many cells they could write in a step.
    move : {"jump", "walk", "choose"}
        How they came to their cells.
    sees : str
        What each agent could see, in words, and how far it could write if beyond its own cell.
    held : float, or array with one for each replica
        The mean density over every step of the last tenth of the run.
    target_density : float or None
        That of the controller, lesson or evolved strategy, if it has one.
    reached : bool, array with one for each replica, or None
        Whether it held the target density, or ended in the target pattern. None without a target.
    verdict : str or None
        That in words, with what is known of a miss.

    Examples
    --------
    >>> import cellsteer as cs
    >>> outcome = cs.steer(cs.World("I", (8, 8)), [1] * 10, steps=100, rng=0)
    >>> print(outcome.held, outcome.sees)
    1.0 3x3 count
    """

    _shown = ("held", "rule", "world.shape", "steps", "agents", "writes", "move", "sees", "seed")

    rule: Rule
    world: World
    agents: int
    writes: int
    move: Move | Literal["choose"]
    sees: str
    held: Any
    target_density: float | None = None
    reached: Any = None
    verdict: str | None = None

    @property
    def _measured(self) -> int:
        return self.world.measured

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the region's density against time, or with more than two states the share of each.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, those of a new figure.
        """
        from cellsteer import plots

        ax = super().plot(ax)
        if self.rule.states == 2:
            ax.set_ylabel(plots.literal(density_label(self.world)))
        elif self.world.region is not None:
            ax.set_ylabel("share of the region")
        return ax

    def _facts(self) -> dict[str, Any]:
        return super()._facts() | unusual(self.world)

    def _picture(self) -> str:
        return super()._picture() + (note(self.verdict) if self.verdict else "")


def steer(
    world: World,
    strategy: Controller | Lesson | Strategy | ArrayLike,
    *,
    steps: int,
    agents: int | None = None,
    writes: int | None = None,
    move: Move = "jump",
    start: ArrayLike | None = None,
    every: int = 1,
    frames: bool = False,
    replicas: int | None = None,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Outcome:
    """Let agents write to a world while it runs.

    In a step the agents take `writes` turns in rotation, and then the rule updates the lattice. In
    its turn an agent moves, counts the live cells m among the nine around it, and writes 1 with
    probability P(m), else 0; or it does what a controller says. A `World` may name other states.

    Parameters
    ----------
    world : World
        The rule, the cells and their random start, and what agents may write.
    strategy : Controller, Strategy, Lesson, Bred or array_like
        What decides the writes. An array is P(0) to P(9), or anything else that `Strategy` takes.
        Replica i of a strategy steers replica i of the world.
    steps : int
        How many times the agents write and the rule updates the lattice.
    agents : int, optional
        How many write. By default 20; one for each row of a strategy that is not shared; or as
        many as feedback or evolution fitted it to.
    writes : int, optional
        How many cells the agents write in a step, all together. By default, one each.
    move : {"jump", "walk"}, default "jump"
        Before it writes, an agent lands on any actuator, or on a neighbour of its last, at random.
    start : array_like, of the world's shape or (replicas, *shape), optional
        Cells, in place of a random start.
    every : int, default 1
        The steps from one record to the next.
    frames : bool, default False
        Whether to record the cells, as well as their density.
    replicas : int, optional
        How many independent copies to run. They give each result a first axis.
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
    Outcome
        The last cells, the density over time, and `held`: its mean over the last tenth of the run.

    Examples
    --------
    Rule "I" keeps every cell, so agents that always write 0 empty the lattice.

    >>> import cellsteer as cs
    >>> outcome = cs.steer(cs.World("I", (8, 8)), [0] * 10, steps=100, replicas=2, rng=0)
    >>> outcome.held
    array([0., 0.])
    """
    guide = as_guide(strategy)
    table = guide if isinstance(guide, Strategy) else None
    copies = Replicas.checked(world, replicas, start, table.replicas if table else None)
    job = Job.checked(world.boundary, threads, device, progress).holding(copies.start)
    steps = whole_number("steps", steps, 0, MAX_STEPS)
    every = whole_number("every", every, 1, MAX_STEPS)
    options = AgentOptions(agents_for(agents, guide), writes, move)
    frames, seed = flag("frames", frames), resolve_seed(rng)
    last_tenth = max(1, (steps + 1) // 10)
    tail = steps + 1 - last_tenth
    record = Record.allocate(
        len(copies),
        world.shape,
        steps,
        every,
        density=True,
        frames=frames,
        states=world.rule.states,
        tail=tail,
        region=flat_region(world),
        empty=allocator(copies.start),
    )

    abilities = powers(guide, options.move, world.rule.dimensions)
    setting = Setting(world, len(copies), options.agents, options.writes, job.threads)
    cells, keys = copies.cells(seed, job), replica_keys(seed, len(copies))
    policy = None
    if isinstance(guide, Strategy):
        acting = followers(guide, world, options.turns(world, keys))
        cells = backend(job.device).run(world.rule, cells, steps, keys, record, job, acting)
    else:
        radius = write_radius_of(guide)
        simulator = Simulator(setting, guide.view, options, cells, keys, job.device, radius)
        policy = policy_of(guide, setting)
        cells = _follow(policy, simulator, steps, record, job)

    cells = cells.reshape(*copies.axes, *world.shape)
    populations = record.counts_of(cells, world.rule.dimensions)
    kept = record.frames_of(cells) if frames else None
    run = world.rule, steps, every, seed, cells, density_from(world, populations), kept, populations
    held = density_from(world, record.totals.reshape(*copies.axes, -1), last_tenth)
    outcome = Outcome(*run, world, options.agents, options.writes, *abilities, held)
    return _judged(outcome, guide, policy)


def _judged(outcome: Outcome, guide: Controller | Strategy, policy: Policy | None) -> Outcome:
    """Add the verdict on the guide's target, if it has one."""
    world, target = outcome.world, getattr(guide, "target_density", None)
    if is_density(target):
        last = world.density_of(outcome.cells)
        reached = is_reached(target, world, outcome.held, last)
    elif hasattr(policy, "reached"):
        target, reached = None, cast(Any, policy).reached(outcome.cells)
    else:
        return outcome
    notes, missed = [], ~np.ravel(reached)
    if missed.any():
        notes.append("" if outcome.writes else "no agent wrote")
        if target is not None:
            notes.append(trend(outcome.times, np.atleast_2d(outcome.density)[missed]))
        if policy is not None:
            cells = outcome.cells.reshape(-1, *world.shape)[missed]
            notes.append(explanation(policy, cells, outcome.steps))
    if target is None:
        words = verdict(~missed, notes or ["the pattern stands"])
    else:
        words = density_verdict(target, world, outcome.held, last, notes)
    return replace(outcome, target_density=target, reached=reached, verdict=words)


def explanation(policy: Policy | None, cells: Cells, steps: int) -> str:
    """Return what a policy knows of why these (replicas, *shape) cells miss its target."""
    return str(policy.explain(cells, steps)) if policy and hasattr(policy, "explain") else ""


def powers(
    guide: Controller | Strategy, move: Move = "jump", dimensions: int = 2
) -> tuple[Move | Literal["choose"], str]:
    """Return how agents move under a strategy or a controller, and what they see."""
    if isinstance(guide, Strategy):
        sense = "count" if guide.probabilities.shape[-1] == COUNTS else "view"
        return move, f"{'3x3' if dimensions == 2 else '9-cell'} {sense}"
    if guide.view is None:
        if move == "walk":
            raise InputError("move='walk' is for agents that land, and these choose; leave it out")
        return "choose", "whole lattice" if dimensions == 2 else "whole ring"
    sees = f"{guide.view}x{guide.view} view" if dimensions == 2 else f"{guide.view}-cell view"
    radius = write_radius_of(guide)
    return move, f"{sees}, writes within {radius}" if radius else sees


def followers(strategy: Strategy, world: World, turns: Turns) -> Followers:
    require_meaning(strategy, world)
    entries = strategy.probabilities.shape[-1]
    shape = (len(turns.keys), 1 if strategy.shared else turns.agents, entries)
    require_memory(8 * math.prod(shape), "the strategies", "use fewer agents or replicas")
    return Followers(
        turns, np.full(shape, thresholds(strategy.probabilities).reshape(-1, *shape[1:]))
    )


def _follow(policy: Policy, simulator: Simulator, steps: int, record: Record, job: Job) -> Cells:
    watch = job.watcher(0, steps)
    for step in range(steps + 1):
        if step:
            simulator.advance(policy(simulator.sight))
        record.note(step, simulator.populations, lambda: simulator.cells)
        if watch and (step % _STEPS_BETWEEN_REPORTS == 0 or step == steps):
            watch(step)
    return simulator.cells


def policy_of(controller: Controller, setting: Setting) -> Policy:
    policy = controller.begin(setting)
    if not callable(policy):
        raise InputError(f"{controller!r}.begin returned {policy!r}; return a function of a sight")
    return policy


def as_guide(strategy: Controller | Lesson | Strategy | ArrayLike) -> Controller | Strategy:
    if isinstance(made := getattr(strategy, "strategy", None), Strategy):  # Learned, or evolved.
        return made
    if isinstance(strategy, str | os.PathLike):
        raise InputError(
            f"strategy={strategy!r} is text; read a file with load_strategy(path), or make a "
            "controller, as in Greedy(0.3)"
        )
    if strategy is None:
        raise InputError("there is no strategy; to leave a world alone, give any with agents=0")
    if isinstance(strategy, Strategy | Controller) and not isinstance(strategy, type):
        return strategy
    if hasattr(strategy, "begin") or callable(strategy):
        raise InputError(f"{strategy!r} is not a controller; give an object with .view and .begin")
    return Strategy(cast(ArrayLike, strategy))


def own_agents(guide: Controller | Strategy | None) -> int | None:
    """Return the number of agents that a guide was made for, if any."""
    if isinstance(guide, Strategy) and not guide.shared:
        return int(guide.probabilities.shape[-2])
    return getattr(guide, "usual_agents", None)


def agents_for(agents: int | None, guide: Controller | Strategy) -> int:
    own = own_agents(guide)
    if agents is None:
        return own or USUAL_AGENTS
    if isinstance(guide, Strategy) and not guide.shared and whole_number("agents", agents) != own:
        raise InputError(
            f"agents={agents}, but the strategy has one for each of {own} agents; use agents={own}"
        )
    return agents
