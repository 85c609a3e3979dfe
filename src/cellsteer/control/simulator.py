"""Replicas of a world that advance one step at a time, under writes from outside."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells, integers, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_VIEW, require_memory
from cellsteer.base.streams import Keys
from cellsteer.control.agents import AgentOptions
from cellsteer.control.controllers import PASS, Setting, Sight
from cellsteer.engines.agents import Directed
from cellsteer.engines.backends import backend
from cellsteer.engines.job import Device, Job


class Simulator:
    """Shows agents no more than their view, and takes no more writes than their budget.

    All the agents of a step see the same lattice. Where two write one cell, the later one wins.
    """

    def __init__(
        self,
        setting: Setting,
        view: int | None,
        options: AgentOptions,
        cells: Cells,
        keys: Keys,
        device: Device = "cpu",
    ) -> None:
        """Take over the (replicas, height, width) `cells`."""
        if view is not None and not whole_number("view", view, 1, MAX_VIEW) % 2:
            raise InputError(f"view={view} has no middle cell; use an odd side such as {view + 1}")
        replicas = setting.replicas
        size = setting.writes * ((view or 0) ** 2 + 64) + 32 * setting.agents
        require_memory(replicas * size, "the agents' views", "use fewer agents or replicas")
        self.setting, self.view, self.step = setting, view, 0
        self._turns = options.turns(keys, resumable=True)._replace(
            actions=setting.writes if view else 0
        )
        self._places_before_look = self._turns.places.copy()
        job = Job(setting.world.boundary == "periodic", setting.threads, None)
        self._replicas = backend(device).stepwise(setting.world.rule, cells.shape, keys, job)
        self.sites = np.empty((replicas, setting.writes, 2), np.int64)
        """With a view, the row and column where the agent of each write has landed."""
        self.load(cells)

    def load(self, cells: Cells) -> None:
        """Take over other `cells`. The step, and where the agents stand, stay as they are."""
        self._turns.places[...] = self._places_before_look
        agents = self._agents(np.empty((len(cells), 0, 3), np.int64))
        self.populations = self._replicas.load(cells, self.step, agents)
        self._cells: Cells | None = cells
        self.sight = self._sight(agents)

    @property
    def cells(self) -> Cells:
        """The lattices now, which later steps leave as they are."""
        if self._cells is None:
            self._cells = self._replicas.cells()
        return self._cells

    def advance(self, answer: ArrayLike) -> NDArray[np.int64]:
        """Make the writes that answer `sight`, take the world's step, and look again.

        Return the writes, as (replicas, writes, 3): a row, a column and a value.
        """
        sites, values = self._checked(answer)
        written = np.concatenate([sites, values[..., None]], axis=-1)
        agents, self._places_before_look = self._agents(written), self._turns.places.copy()
        self._cells = None if self.view else np.empty_like(self.cells)
        self.populations = self._replicas.advance(self.step, 1, agents, self._cells)
        self.step += 1
        self.sight = self._sight(agents)
        return written

    def _agents(self, writes: NDArray[np.int64]) -> Directed:
        views = np.empty((*self.sites.shape[:2], self.view or 0, self.view or 0), np.uint8)
        return Directed(self._turns, np.ascontiguousarray(writes), self.sites, views)

    def _sight(self, agents: Directed) -> Sight:
        seen = self.cells if self.view is None else agents.views
        # Only a view of an immutable buffer cannot be made writable again.
        frozen = np.asarray(seen.data.toreadonly()) if seen.size else seen
        return Sight(self.step, frozen, self._turns.keys)

    def _checked(self, answer: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        array = integers("the controller's answer", answer)
        replicas, budget, _ = self.sites.shape
        chooses = self.view is None
        if array.ndim != 2 + chooses or len(array) != replicas or (chooses and array.shape[2] != 3):
            wanted = f"({replicas}, up to {budget}, 3)" if chooses else f"({replicas}, {budget})"
            raise InputError(f"the controller's answer has shape {array.shape}; give {wanted}")
        if array.shape[1] > budget or (array.shape[1] < budget and not chooses):
            raise InputError(
                f"the controller made {array.shape[1]} writes in step {self.step}, and its budget "
                f"is {budget}; give one for each agent, with PASS for any that declines"
            )
        sites, values = (array[..., :2], array[..., 2]) if chooses else (self.sites, array)
        if (wrong := (values < PASS) | (values > 1)).any():
            raise InputError(f"the controller wrote {values[wrong][0]}; write 0, 1 or PASS (-1)")
        shape = self.setting.world.shape
        if (
            chooses
            and (off := ((sites < 0) | (sites >= shape)).any(axis=-1) & (values != PASS)).any()
        ):
            raise InputError(
                f"the controller wrote at {tuple(sites[off][0].tolist())}, off the lattice; "
                f"keep rows and columns from 0 up to {shape}"
            )
        return sites, values
