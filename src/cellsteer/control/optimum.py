"""The best that one agent can do in a small world, found exactly.

Writing a cell either flips it or changes nothing, so an agent's options are the lattices whose
codes are one bit away.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Floats, one_of, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.estimates import student
from cellsteer.base.limits import MAX_REPETITIONS, MAX_SOLVED_CELLS, require_memory
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.control.codes import Codes, cell_bits, codes_of, densities_by_code, successor_codes
from cellsteer.control.controllers import Controller, Policy, Setting, Sight
from cellsteer.control.lessons import Lesson
from cellsteer.control.steering import steer
from cellsteer.control.strategy import Strategy
from cellsteer.control.world import Replicas, World
from cellsteer.displays import Displayed
from cellsteer.engines.job import Job, Progress, within
from cellsteer.planning import solve_mdp
from cellsteer.rules.coverage import covered

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

Agent: TypeAlias = Literal["lands", "chooses"]

_MAX_DISCOUNT = 0.9999
_TOLERANCE = 1e-9
_TAIL = 1e-6  # The weight of all the steps that a measurement does not run.
_BYTES_A_TRANSITION = 40  # With the solver's working copies.
_SOLVING = (0.05, 0.98)  # The solver's part of the progress.
_FEW_CELLS = 16  # Up to these, a world is solved quickly without its mirror images.


@dataclass(frozen=True)
class Shortfall:
    """A controller's distance from the target beside the least possible, from `Optimum.evaluate`.

    Attributes
    ----------
    distance, low, high : float
        The controller's mean distance, as `Optimum` defines it, and its 95% interval.
    least : float
        The distance that the best agent keeps.
    move, sees : str
        How the controller's agent moves, and how much it sees, as in `Outcome`.
    samples : int
        The runs that were measured.
    seed : int
        Pass it as `rng=` to repeat them.

    Examples
    --------
    >>> import cellsteer as cs
    >>> best = cs.optimum(cs.World("life", (3, 3)), target_density=0.25, discount=0.9)
    >>> always_one = best.evaluate([1] * 10, samples=100, rng=0)
    >>> always_one.low > always_one.least
    True
    """

    distance: float
    low: float
    high: float
    least: float
    move: str
    sees: str
    samples: int
    seed: int

    @property
    def gap(self) -> float:
        """How much further from the target it stays than the best agent does."""
        return self.distance - self.least


@dataclass(frozen=True, eq=False)
class Optimum(Displayed):
    """The least distance from a target density that one agent can keep, as `optimum` returns it.

    The distance of a run is the mean of |density - target| after steps 1, 2, 3, ..., with weights
    in proportion to 1, discount, discount**2, ...

    Attributes
    ----------
    distance : float
        The least expected distance, over the world's random start.
    world, target_density, agent, discount
        As given to `optimum`.
    error : float
        No distance is further than this from the exact one, rounding apart. It is at most 1e-9.
    values : array of shape (2**cells,)
        The least expected distance from each start. A start's index, or code, is its cells read row
        by row as a binary number, with the first cell highest.
    controller : Controller
        Plays a best policy, in `steer(world, controller, agents=1, ...)`.

    Examples
    --------
    >>> import cellsteer as cs
    >>> best = cs.optimum(cs.World("life", (3, 3)), target_density=0.25, discount=0.9)
    >>> best.values.shape
    (512,)
    >>> round(float(best.values[0]), 2)  # One write cannot revive an empty world.
    0.25
    """

    distance: float
    world: World
    target_density: float
    agent: Agent
    discount: float
    error: float
    values: Floats = field(repr=False)
    controller: Controller = field(repr=False)

    def evaluate(
        self,
        strategy: Controller | Lesson | Strategy | ArrayLike,
        *,
        samples: int = 1000,
        rng: RngLike = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Shortfall:
        """Measure the distance that one agent keeps under anything that `steer` takes.

        Parameters
        ----------
        strategy : array of shape (10,), Strategy, Lesson or Controller
            What the agent follows.
        samples : int, default 1000
            The number of runs. Each lasts until the weight of the remaining steps is a millionth.
        rng : int or numpy.random.Generator, optional
            The seed. By default a fresh one, which the result records.
        threads : int, optional
            By default, all the cores that this process may use. It never changes a result.
        progress : callable, optional
            Called now and then with the fraction done.

        Returns
        -------
        Shortfall
            The distance, with its interval and its `gap` from the optimum.
        """
        samples, seed = whole_number("samples", samples, 2, MAX_REPETITIONS), resolve_seed(rng)
        job = Job.checked(self.world.boundary, threads, "cpu", None)
        starts = Replicas.checked(self.world, samples, None).cells(seed, job)
        steps = math.ceil(math.log(_TAIL, max(self.discount, _TAIL)))
        outcome = steer(
            self.world,
            strategy,
            steps=steps,
            agents=1,
            start=starts,
            rng=seed,
            threads=threads,
            progress=progress,
        )
        weights = self.discount ** np.arange(steps)
        misses = np.abs(outcome.density[:, 1:] - self.target_density)
        # Measuring each run against the best from its own start removes the luck of the start.
        gaps = np.average(misses, axis=1, weights=weights) - self.values[codes_of(starts)]
        mean, low, high = (self.distance + float(gap) for gap in student(gaps))
        return Shortfall(mean, low, high, self.distance, outcome.move, outcome.sees, samples, seed)

    def to_frame(self) -> DataFrame:
        """Return a row for each start: its code, its density and its least distance."""
        import pandas as pd

        codes, densities = np.arange(len(self.values)), densities_by_code(self.world)
        return pd.DataFrame({"code": codes, "density": densities, "distance": self.values})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the least distance against the density of the start.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.
        """
        from cellsteer import plots

        return plots.least_distances(densities_by_code(self.world), self.values, ax)


def optimum(
    world: World,
    *,
    target_density: float,
    agent: Agent = "lands",
    discount: float = 0.99,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Optimum:
    """Find exactly how close to a target density one agent can keep a small world.

    Before each step the agent sees the whole lattice, and writes one cell or declines.

    Parameters
    ----------
    world : World
        Of at most 20 cells, with a rule that draws no random numbers.
    target_density : float
        The share of live cells to aim for, from 0 to 1.
    agent : {"lands", "chooses"}, default "lands"
        Whether the agent lands on a random cell, or chooses its cell.
    discount : float, default 0.99
        The weight of each step against the one before, from 0 to 0.9999.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    Optimum
        The least distance from the target, and a controller that keeps it.

    Examples
    --------
    >>> import cellsteer as cs
    >>> world = cs.World("life", (3, 3))
    >>> lands = cs.optimum(world, target_density=0.25, discount=0.9)
    >>> chooses = cs.optimum(world, target_density=0.25, discount=0.9, agent="chooses")
    >>> chooses.distance < lands.distance
    True
    """
    Replicas.checked(world, None, None)
    Job.checked(world.boundary, threads, "cpu", progress)
    target = real_number("target_density", target_density, 0, 1)
    agent = one_of("agent", agent, get_args(Agent))
    discount = real_number("discount", discount, 0, _MAX_DISCOUNT)
    covered(world.rule, "optimum", dimensions=2)
    if world != World(world.rule, world.shape, world.density, world.boundary):
        raise InputError(
            "optimum does not cover actuators, a region, or other counted or written states; leave "
            "them out of the world, or use solve_control"
        )
    size = math.prod(world.shape)
    if size > MAX_SOLVED_CELLS:
        raise InputError(
            f"a world of {world.shape[0]:,} x {world.shape[1]:,} has 2**{size} lattices, too many "
            f"to solve exactly; use at most {MAX_SOLVED_CELLS} cells, as in (4, 4)"
        )

    if progress:
        progress(0.0)
    densities, flips = densities_by_code(world), cell_bits(size)
    # Only lattices that a step can make need solving; `successors` indexes these.
    following = successor_codes(world, threads, mirrors=size > _FEW_CELLS)
    made, successors = np.unique(following, return_inverse=True)
    costs = (1 - discount) * np.abs(densities[made] - target)
    kept, flipped = successors[made, None], successors[made[:, None] ^ flips]
    solve = _solve_landing if agent == "lands" else _solve_choosing
    onward, error = solve(kept, flipped, costs, discount, within(progress, *_SOLVING))

    prospects, codes = (costs + discount * onward)[successors], np.arange(2**size)
    values = np.zeros(2**size) if agent == "lands" else prospects.copy()
    for flip in flips:
        if agent == "lands":
            values += np.minimum(prospects, prospects[codes ^ flip]) / size
        else:
            np.minimum(values, prospects[codes ^ flip], out=values)
    values.clip(0, 1, out=values)
    alive = np.bitwise_count(codes)
    chances = world.density**alive * (1 - world.density) ** (size - alive)
    if progress:
        progress(1.0)
    best = BestAgent(world, agent, prospects)
    return Optimum(float(chances @ values), world, target, agent, discount, error, values, best)


@dataclass(frozen=True, eq=False)
class BestAgent:
    """Writes whatever leaves the lattice with the best prospect."""

    world: World
    agent: Agent
    prospects: Floats = field(repr=False)
    """By code, the least expected distance of a lattice that is about to step."""

    @property
    def view(self) -> int | None:
        # No view tells where a dead boundary lies, so there the agent draws its cell by lot.
        lands = self.agent == "lands" and self.world.boundary == "periodic"
        return max(self.world.shape) | 1 if lands else None

    def begin(self, setting: Setting) -> Policy:
        ours, theirs = ((w.rule, w.shape, w.boundary) for w in (self.world, setting.world))
        if ours != theirs or setting.writes != 1:
            raise InputError(
                f"this policy is for one write a step in {self.world}; "
                "steer that world with agents=1"
            )
        return self._pick if self.view is None else self._answer

    def _answer(self, sight: Sight) -> Codes:
        """A corner of the view is the whole torus, shifted, which changes no prospect."""
        (height, width), middle = self.world.shape, sight.cells.shape[-1] // 2
        codes = codes_of(sight.cells[..., :height, :width])
        flip = cell_bits(height * width)[middle % height * width + middle % width]
        return np.asarray(self.prospects[codes | flip] < self.prospects[codes & ~flip], np.int64)

    def _pick(self, sight: Sight) -> Codes:
        codes, flips = codes_of(sight.cells)[:, None], cell_bits(math.prod(self.world.shape))
        if self.agent == "lands":
            sites = (sight.random(1) * len(flips)).astype(np.int64)
        else:
            sites = self.prospects[codes ^ flips].argmin(axis=1, keepdims=True)
        values = self.prospects[codes | flips[sites]] < self.prospects[codes & ~flips[sites]]
        return np.stack([*np.divmod(sites, self.world.shape[1]), values], axis=-1)


def _solve_choosing(
    kept: Codes, flipped: Codes, costs: Floats, discount: float, progress: Progress | None
) -> tuple[Floats, float]:
    """A state is a lattice, and an action is the flip of one cell or of none."""
    options = np.hstack([kept, flipped])
    return _solve(options, np.arange(len(costs))[:, None], costs, discount, progress)


def _solve_landing(
    kept: Codes, flipped: Codes, costs: Floats, discount: float, progress: Progress | None
) -> tuple[Floats, float]:
    """A state is the pair of successors between which an agent that has landed must decide."""
    pairs = np.minimum(kept, flipped) * len(costs) + np.maximum(kept, flipped)
    distinct, landings = np.unique(pairs, return_inverse=True)
    options = np.column_stack(np.divmod(distinct, len(costs)))
    return _solve(options, landings.reshape(pairs.shape), costs, discount, progress)


def _solve(
    options: Codes, arrivals: Codes, costs: Floats, discount: float, progress: Progress | None
) -> tuple[Floats, float]:
    """Return the least distance onward from each lattice, and a bound on its error.

    Action a in state s makes the lattice `options[s, a]`, which leads to any of its `arrivals`.
    """
    from scipy import sparse

    ways = arrivals.shape[1]
    entries = options.size * ways
    require_memory(_BYTES_A_TRANSITION * entries, "the transitions", "use a smaller world")
    states = arrivals.astype(np.int32)[options].ravel()
    rows = np.arange(0, entries + 1, ways, dtype=np.int32)
    shape = (options.size, len(options))
    transitions = sparse.csr_array((np.full(entries, 1 / ways), states, rows), shape=shape)
    transitions.sum_duplicates()
    solution = solve_mdp(
        transitions, -costs[options], discount=discount, tolerance=_TOLERANCE, progress=progress
    )
    return -solution.values[arrivals].mean(axis=1), solution.error
