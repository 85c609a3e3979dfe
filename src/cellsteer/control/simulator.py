"""Replicas of a world that advance one step at a time, under writes from outside."""

import math
import reprlib

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells, Floats, integers, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STATES, MAX_VIEW, require_memory
from cellsteer.base.streams import Keys
from cellsteer.control.agents import AgentOptions, flat_region
from cellsteer.control.controllers import PASS, Setting, Sight
from cellsteer.control.world import density_from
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
        write_radius: int = 0,
    ) -> None:
        """Take over the (replicas, *shape) `cells`."""
        if view is not None and not whole_number("view", view, 1, MAX_VIEW) % 2:
            raise InputError(f"view={view} has no middle cell; use an odd side such as {view + 1}")
        world, replicas = setting.world, setting.replicas
        self._view_shape = (view or 0,) * len(world.shape)
        size = setting.writes * (math.prod(self._view_shape) + 64) + 32 * setting.agents
        require_memory(replicas * size, "the agents' views", "use fewer agents or replicas")
        self.setting, self.view, self.step = setting, view, 0
        self._write_radius = write_radius
        self._turns = options.turns(world, keys, resumable=True)._replace(
            actions=setting.writes if view else 0
        )
        self._places_before_look = self._turns.places.copy()
        job, region = Job(world.boundary == "periodic", setting.threads, None), flat_region(world)
        self._replicas = backend(device).stepwise(world.rule, cells.shape, keys, region, job)
        self._allowed = np.isin(np.arange(PASS - 1, MAX_STATES + 1), (PASS, *world.written))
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

    @property
    def density(self) -> Floats:
        density: Floats = density_from(self.setting.world, self.populations)
        return density

    def advance(self, answer: ArrayLike) -> NDArray[np.int64]:
        """Make the writes that answer `sight`, take the world's step, and look again.

        Return the writes, as (replicas, writes, dimensions + 1): a cell's place and a value.
        """
        sites, values = self._checked(answer)
        written = np.zeros((*values.shape, 3), np.int64)
        written[..., -1 - sites.shape[-1] : -1], written[..., -1] = sites, values
        agents, self._places_before_look = self._agents(written), self._turns.places.copy()
        self._cells = None if self.view else np.empty_like(self.cells)
        self.populations = self._replicas.advance(self.step, 1, agents, self._cells)
        self.step += 1
        self.sight = self._sight(agents)
        return written[..., -1 - sites.shape[-1] :]

    def _agents(self, writes: NDArray[np.int64]) -> Directed:
        turns = self.setting.replicas, self.setting.writes
        views = np.empty((*turns, *(1, *self._view_shape)[-2:]), np.uint8)
        return Directed(self._turns, writes, np.empty((*turns, 2), np.int64), views)

    def _sight(self, agents: Directed) -> Sight:
        world = self.setting.world
        self.sites = agents.sites[..., -len(world.shape) :]
        """With a view, the cell where the agent of each write has landed."""
        if self.view is None:
            seen, sites = self.cells, None
        else:
            seen, sites = agents.views.reshape(*self.sites.shape[:2], *self._view_shape), self.sites
        # Only a view of an immutable buffer cannot be made writable again.
        frozen = np.asarray(seen.data.toreadonly()) if seen.size else seen
        return Sight(self.step, frozen, self._turns.keys, world, sites)

    def _checked(self, answer: ArrayLike | None) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        if answer is None:
            raise InputError("the controller answered None; return its writes from the function")
        array = integers("the controller's answer", answer)
        replicas, budget, axes = self.sites.shape
        chooses = self.view is None
        place = (axes + 1,) if chooses or self._write_radius else ()
        if array.shape[:1] + array.shape[2:] != (replicas, *place) or array.ndim < 2:
            sides = replicas, f"up to {budget}" if chooses else budget, *place
            wanted = f"({', '.join(map(str, sides))})"
            raise InputError(f"the controller's answer has shape {array.shape}; give {wanted}")
        if array.shape[1] > budget or (array.shape[1] < budget and not chooses):
            raise InputError(
                f"the controller made {array.shape[1]} writes in step {self.step}, and its budget "
                f"is {budget}; give one for each agent, with PASS for any that declines"
            )
        sites, values = (array[..., :-1], array[..., -1]) if place else (self.sites, array)
        if not (allowed := self._allowed.take(values - (PASS - 1), mode="clip")).all():
            states = reprlib.repr(list(self.setting.world.written))[1:-1]
            raise InputError(
                f"the controller wrote {values[~allowed][0]}; write {states} or PASS (-1)"
            )
        if self._write_radius:
            sites = self._near_landing(sites * (values != PASS)[..., None])
        if place:
            self._require_actuators(sites[values != PASS])
        return sites, values

    def _near_landing(self, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
        world, radius = self.setting.world, self._write_radius
        if (far := ((offsets < -radius) | (offsets > radius)).any(axis=-1)).any():
            raise InputError(
                f"the controller wrote {tuple(offsets[far][0].tolist())} from where an agent "
                f"landed; keep within its write_radius of {radius}"
            )
        sites = self.sites + offsets
        return sites % world.shape if world.boundary == "periodic" else sites

    def _require_actuators(self, sites: NDArray[np.int64]) -> None:
        world = self.setting.world
        if (off := ((sites < 0) | (sites >= world.shape)).any(axis=-1)).any():
            raise InputError(
                f"the controller wrote at {tuple(sites[off][0].tolist())}, off the lattice; "
                f"keep rows and columns from 0 up to {world.shape}"
            )
        if world.actuators is not None and (barred := ~world.actuators[tuple(sites.T)]).any():
            raise InputError(
                f"the controller wrote at {tuple(sites[barred][0].tolist())}, which is no "
                "actuator; write only where sight.writable is true"
            )
