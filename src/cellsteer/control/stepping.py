"""A steered world that waits between steps, to be looked at and disturbed."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.checks import Cells, binary_cells, one_of, whole_number
from cellsteer.control.controllers import PASS, Controller, Policy, Setting, Sight
from cellsteer.control.learning import Lesson
from cellsteer.control.simulator import Simulator
from cellsteer.control.steering import (
    agents_for,
    as_guide,
    crew_size,
    explanation,
    policy_of,
    powers,
)
from cellsteer.control.strategy import VIEWS, Strategy
from cellsteer.control.world import MOVES, Move, Replicas, World
from cellsteer.engines.job import Job
from cellsteer.errors import InputError
from cellsteer.limits import MAX_STEPS
from cellsteer.streams import (
    CERTAIN,
    WRITE,
    Keys,
    RngLike,
    replica_keys,
    resolve_seed,
    thresholds,
    uniforms,
)

_AROUND = np.indices((3, 3)).reshape(2, -1).T - 1
_PLACE_VALUES = 2 ** np.arange(len(_AROUND))[::-1]


class Steering:
    """One run of `steer`, taken a few steps at a time. Undisturbed, it gives the same cells."""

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
        if start is not None:
            start = binary_cells("start", start)
        copies = Replicas.checked(world, None, start, table.replicas if table else None)
        if len(copies) > 1:
            raise InputError(
                f"Steering runs one world, and was given {len(copies)} replicas; "
                "give one start and one replica's strategy, or use steer"
            )
        setting = Setting(world, 1, *crew_size(agents_for(agents, table), writes), threads=1)
        self.move, self.sees = powers(guide, one_of("move", move, MOVES))
        self.world, self.seed = world, resolve_seed(rng)
        self.written: NDArray[np.int64] = np.empty((0, 3), np.int64)
        """The row, column and value (0, 1 or PASS) of each write in the last step."""
        cells = copies.cells(self.seed, Job.checked(world.boundary, 1, "cpu", None))
        keys = replica_keys(self.seed, 1)
        view = 1 if isinstance(guide, Strategy) else guide.view
        self._simulator = Simulator(setting, view, move, cells, keys)
        self._policy: Policy = (
            partial(_in_turn, guide, self._simulator, keys)
            if isinstance(guide, Strategy)
            else policy_of(guide, setting)
        )

    @property
    def step(self) -> int:
        """How many steps have been taken."""
        return self._simulator.step

    @property
    def cells(self) -> Cells:
        """A copy of the lattice as it is now."""
        return np.array(self._simulator.cells[0])

    def explain(self) -> str:
        """Return what the controller knows of why the lattice is not at its target, or ""."""
        return explanation(self._policy, self._simulator.cells, self.step)

    def advance(self, steps: int = 1) -> Cells:
        """Take some steps, and return `cells`."""
        for _ in range(whole_number("steps", steps, 0, MAX_STEPS)):
            (written,) = self._simulator.advance(self._policy(self._simulator.sight))
            # An agent that chooses its cell, and passes, stands nowhere.
            self.written = written[written[:, 2] != PASS] if self.move == "choose" else written
        return self.cells

    def disturb(self, cells: ArrayLike) -> None:
        """Replace the lattice. The agents keep their places and their memory."""
        cells = binary_cells("cells", cells)
        if cells.shape != self.world.shape:
            raise InputError(f"cells has shape {cells.shape}; give the world's {self.world.shape}")
        self._simulator.load(cells[None].copy())


def _in_turn(strategy: Strategy, simulator: Simulator, keys: Keys, sight: Sight) -> Any:
    """Answer as the kernels of `steer` do: each agent sees what those before it wrote."""
    setting, (sites,) = simulator.setting, simulator.sites
    entries = strategy.probabilities.shape[-1]
    tables = strategy.probabilities.reshape(-1, entries)
    weights = _PLACE_VALUES if entries == VIEWS else np.ones_like(_PLACE_VALUES)
    around = sites[:, None] + _AROUND
    if setting.world.boundary == "periodic":
        around %= setting.world.shape
    # Rows and columns just off either edge fall on this one dead margin.
    cells = np.pad(simulator.cells[0], (0, 1))
    (luck,) = uniforms(keys, WRITE, sight.step, (setting.writes,)) * CERTAIN
    values = np.empty((1, setting.writes), np.int64)
    for turn, (row, column) in enumerate(sites):
        table = tables[(sight.step * setting.writes + turn) % len(tables)]
        sensed = cells[around[turn, :, 0], around[turn, :, 1]] @ weights
        cells[row, column] = values[0, turn] = luck[turn] < thresholds(table[sensed])
    return values
