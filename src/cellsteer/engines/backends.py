"""What an engine does for the layers above. Each trusts its input, and all give the same bits."""

from collections.abc import Callable
from functools import cache
from typing import Protocol

from cellsteer.base.checks import Cells, Integers, is_on_gpu
from cellsteer.base.streams import Keys, Thresholds
from cellsteer.engines.agents import Agents
from cellsteer.engines.job import Device, Job
from cellsteer.engines.record import Record
from cellsteer.engines.trials import Entrants, Tally, Trials
from cellsteer.rules import Rule


class Stepwise(Protocol):
    """Replicas that wait between steps. A change returns (replicas, states - 1) populations."""

    def load(self, cells: Cells, step: int, agents: Agents) -> Integers:
        """Take these as the cells after `step` steps, and let the agents sense them."""

    def advance(self, step: int, steps: int, agents: Agents, out: Cells | None = None) -> Integers:
        """Take `steps` more, and copy the cells to `out` if that is given."""

    def cells(self) -> Cells: ...


class Backend(Protocol):
    def empty(self, shape: tuple[int, ...], what: str) -> Cells:
        """Return room for cells in this device's memory, or refuse by the name of `what`."""

    def random_cells(
        self, shape: tuple[int, ...], at_least: Thresholds, keys: Keys, threads: int
    ) -> Cells:
        """Return (replicas, *shape) cells, given the thresholds of each from state 1 up."""

    def run(
        self,
        rule: Rule,
        cells: Cells,
        steps: int,
        keys: Keys,
        record: Record,
        job: Job,
        agents: Agents | None = None,
    ) -> Cells:
        """Return (replicas, *shape) `cells` after `steps`, and fill the record.

        Only random rules need keys. With agents, the result takes the place of `cells`.
        """

    def stepwise(
        self, rule: Rule, shape: tuple[int, ...], keys: Keys, region: Cells, job: Job
    ) -> Stepwise:
        """Return room for (replicas, *sides) cells, which are counted in a record's `region`."""

    def tally(
        self,
        trials: Trials,
        entrants: Entrants,
        origins: Keys,
        samples: int,
        by_ones: bool,
        job: Job,
    ) -> Tally:
        """Try each group of rules on the starts that its origin gives.

        Only a single group can be counted `by_ones`.
        """

    def compile_rule(self, rule: Rule) -> None:
        """Give a rule a circuit of its own now, if it would ever get one."""


def allocator(like: object) -> Callable[[tuple[int, ...], str], Cells]:
    """Return the `empty` of the device whose memory holds some cells."""
    return backend("cuda" if is_on_gpu(like) else "cpu").empty


@cache
def backend(device: Device) -> Backend:
    """Return a device's engine, which is imported only now, or say why there is none."""
    if device == "cpu":
        from cellsteer.engines.cpu import backend as cpu

        return cpu
    from cellsteer.engines.cuda.gpu import connect

    connect()
    from cellsteer.engines.cuda import backend as cuda

    return cuda
