"""A steered world that waits between steps, to be looked at and disturbed."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells, checked_cells, numeric, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STEPS
from cellsteer.base.streams import (
    Keys,
    RngLike,
    replica_keys,
    resolve_seed,
)
from cellsteer.control.agents import AgentOptions, Move, flat_region
from cellsteer.control.controllers import PASS, Controller, Policy, Setting, write_radius_of
from cellsteer.control.lessons import Lesson
from cellsteer.control.simulator import Simulator
from cellsteer.control.steering import (
    agents_for,
    as_guide,
    explanation,
    followers,
    policy_of,
    powers,
)
from cellsteer.control.strategy import Strategy
from cellsteer.control.world import Replicas, World
from cellsteer.engines.backends import backend
from cellsteer.engines.job import Job


class Steering:
    """One run of `steer`, taken a few steps at a time. Undisturbed, it gives the same cells.

    Parameters
    ----------
    world : World
    strategy : Controller, Strategy, Lesson, Bred or array_like
        What decides the writes. An array is P(0) to P(9), or anything else that `Strategy` takes.
    agents : int, optional
        By default, as for `steer`.
    writes : int, optional
        How many cells the agents write in a step, all together. By default, one each.
    move : {"jump", "walk"}, default "jump"
        Before it writes, an agent lands on any cell, or on a neighbour of its last, at random.
    start : array_like, of the world's shape, optional
        Cells, in place of a random start.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.

    Attributes
    ----------
    written : int array, shape (writes, 3)
        The row, column and value (a state or PASS) of each write in the last step. A ring has no
        row.
    world, move, sees, seed
        As in an `Outcome`.

    Examples
    --------
    >>> import cellsteer as cs
    >>> steering = cs.Steering(cs.World("I", (2, 3)), [1] * 10, rng=0)
    >>> steering.advance(10).tolist()
    [[1, 1, 1], [1, 1, 1]]
    >>> steering.disturb([[0, 0, 0], [1, 1, 1]])
    >>> print(steering.step, steering.cells.mean())
    10 0.5
    """

    def __init__(
        self,
        world: World,
        strategy: Controller | Lesson | Strategy | ArrayLike,
        *,
        agents: int | None = None,
        writes: int | None = None,
        move: Move = "jump",
        start: ArrayLike | None = None,
        rng: RngLike = None,
    ) -> None:
        guide = as_guide(strategy)
        table = guide if isinstance(guide, Strategy) else None
        start = None if start is None else numeric("start", start)
        copies = Replicas.checked(world, None, start, table.replicas if table else None)
        if len(copies) > 1:
            raise InputError(
                f"Steering runs one world, and was given {len(copies)} replicas; "
                "give one start and one replica's strategy, or use steer"
            )
        options = AgentOptions(agents_for(agents, guide), writes, move)
        self.move, self.sees = powers(guide, options.move, world.rule.dimensions)
        self.world, self.seed = world, resolve_seed(rng)
        self.written: NDArray[np.int64] = np.empty((0, len(world.shape) + 1), np.int64)
        cells = copies.cells(self.seed, Job.checked(world.boundary, 1, "cpu", None))
        keys = replica_keys(self.seed, 1)
        self._run: _Following | Simulator
        self._policy: Policy | None = None
        if isinstance(guide, Strategy):
            self._run = _Following(guide, world, options, cells, keys)
        else:
            setting = Setting(world, 1, options.agents, options.writes, threads=1)
            radius = write_radius_of(guide)
            self._run = Simulator(setting, guide.view, options, cells, keys, write_radius=radius)
            self._policy = policy_of(guide, setting)

    @property
    def step(self) -> int:
        """How many steps have been taken."""
        return self._run.step

    @property
    def cells(self) -> Cells:
        """A copy of the lattice as it is now."""
        return np.array(self._run.cells[0])

    def explain(self) -> str:
        """Return what the controller knows of why the lattice is not at its target, or ""."""
        return explanation(self._policy, self._run.cells, self.step)

    def advance(self, steps: int = 1) -> Cells:
        """Take some steps, and return `cells`.

        Parameters
        ----------
        steps : int, default 1
        """
        run, policy, steps = self._run, self._policy, whole_number("steps", steps, 0, MAX_STEPS)
        if isinstance(run, _Following) and steps:
            self.written = run.advance(steps)[0, :, -1 - len(self.world.shape) :]
        elif isinstance(run, Simulator) and policy:
            for _ in range(steps):
                (written,) = run.advance(policy(run.sight))
                # An agent that chooses its cell, and passes, stands nowhere.
                self.written = written[written[:, -1] != PASS] if self.move == "choose" else written
        return self.cells

    def disturb(self, cells: ArrayLike) -> None:
        """Replace the lattice. The agents keep their places and their memory.

        Parameters
        ----------
        cells : array_like, of the world's shape
        """
        cells = checked_cells("cells", cells, self.world.rule.states)
        if cells.shape != self.world.shape:
            raise InputError(f"cells has shape {cells.shape}; give the world's {self.world.shape}")
        self._run.load(cells[None].copy())


class _Following:
    """A strategy's agents, whose turns the engine takes itself."""

    def __init__(
        self, strategy: Strategy, world: World, options: AgentOptions, cells: Cells, keys: Keys
    ) -> None:
        written = np.empty((1, options.writes, 3), np.int64)
        agents = followers(strategy, world, options.turns(world, keys, resumable=True))
        self._agents, self.step = agents._replace(written=written), 0
        job = Job(world.boundary == "periodic", 1, None)
        self._replicas = backend("cpu").stepwise(
            world.rule, cells.shape, keys, flat_region(world), job
        )
        self.load(cells)

    @property
    def cells(self) -> Cells:
        return self._replicas.cells()

    def load(self, cells: Cells) -> None:
        self._replicas.load(cells, self.step, self._agents)

    def advance(self, steps: int) -> NDArray[np.int64]:
        self._replicas.advance(self.step, steps, self._agents)
        self.step += steps
        return self._agents.written.copy()
