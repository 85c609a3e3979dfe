"""Let several controllers steer the same replicas, and say which differences are more than luck."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Floats, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.estimates import student
from cellsteer.base.html import note
from cellsteer.base.limits import MAX_STEPS, require_memory
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.control.agents import USUAL_AGENTS, AgentOptions, Move
from cellsteer.control.controllers import Controller
from cellsteer.control.steering import Outcome, as_guide, own_agents, steer
from cellsteer.control.strategy import Strategy, is_density
from cellsteer.control.team import NoWayError
from cellsteer.control.verdicts import distances, is_reached
from cellsteer.control.words import density_label
from cellsteer.control.world import Replicas, World
from cellsteer.displays import Displayed
from cellsteer.engines.agents import COUNTS
from cellsteer.engines.job import Job, Progress, within

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_USUAL_REPLICAS = 16


@dataclass(frozen=True, eq=False)
class ControllerComparison(Displayed):
    """What each controller did to the same replicas, as `compare_controllers` returns it.

    Every run has the measure `held`, the mean density of its last tenth. With a target it has two
    more, for which less is better: `distance`, how far that is from the target, and `overall`, the
    mean distance over all the steps, which rewards getting there soon. Intervals are Student's, at
    95% each.

    Attributes
    ----------
    world : World
    steps, replicas, agents, writes, seed : int
    target_density : float or None
    outcomes : dict of str to Outcome
        By name, those that ran.
    refusals : dict of str to str
        By name, the reason of each that found no way.

    Examples
    --------
    >>> import cellsteer as cs
    >>> strategies = {"erase": [0] * 10, "fill": [1] * 10}
    >>> result = cs.compare_controllers(cs.World("I", (4, 4)), strategies, steps=50, rng=0)
    >>> result.differences()
       first second measure  difference  low  high  clear
    0  erase   fill    held        -1.0 -1.0  -1.0   True
    """

    _shown = ("world.rule", "world.shape", "steps", "replicas", "agents", "target_density", "seed")

    world: World
    steps: int
    replicas: int
    agents: int
    writes: int
    target_density: float | None
    seed: int
    outcomes: dict[str, Outcome] = field(repr=False)
    refusals: dict[str, str]

    def summary(self) -> DataFrame:
        """Return a row for each controller: its powers, and each measure with `_low` and `_high`.

        With a target, `reached` is the share of its runs that reached it.
        """
        import pandas as pd

        rows = []
        for name, outcome in self.outcomes.items():
            row: dict[str, Any] = {"controller": name, "agents": outcome.agents}
            powers = (outcome.sees, outcome.move) if outcome.agents else ("nothing", "none")
            row.update(zip(("sees", "move"), powers, strict=True))
            for measure, runs in self._measures(outcome).items():
                ends = np.clip(student(runs), 0, 1)
                row.update(zip((measure, f"{measure}_low", f"{measure}_high"), ends, strict=True))
            rows.append(row | {key: runs.mean() for key, runs in self._reached(outcome).items()})
        return pd.DataFrame(rows)

    def differences(self) -> DataFrame:
        """Return a row for each pair and measure: the `first` less the `second`, run by run.

        A difference is `clear` if its interval, from `low` to `high`, leaves out 0.
        """
        import pandas as pd

        measures = {name: self._measures(outcome) for name, outcome in self.outcomes.items()}
        rows = [
            (first, second, measure, *student(runs - measures[second][measure]))
            for first, second in combinations(measures, 2)
            for measure, runs in measures[first].items()
        ]
        table = pd.DataFrame(
            rows, columns=["first", "second", "measure", "difference", "low", "high"]
        )
        return table.assign(clear=(table["low"] > 0) | (table["high"] < 0))

    def to_frame(self) -> DataFrame:
        """Return a row for each run: controller, replica and the measures."""
        import pandas as pd

        tables = [
            pd.DataFrame(
                {"controller": name, "replica": np.arange(self.replicas)}
                | self._measures(outcome)
                | self._reached(outcome)
            )
            for name, outcome in self.outcomes.items()
        ]
        return pd.concat(tables, ignore_index=True)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each controller's density against time, in a band that holds all its runs.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, those of a new figure.
        """
        from cellsteer.plots.comparisons import densities

        curves = {name: outcome.density for name, outcome in self.outcomes.items()}
        axes = densities(curves, self.target_density, ax)
        axes.set_ylabel(density_label(self.world))
        return axes

    def _measures(self, outcome: Outcome) -> dict[str, Floats]:
        target, held = self.target_density, outcome.held
        if target is None:
            return {"held": held}
        distance = distances(target, self.world, held, outcome.density[:, -1])
        overall = np.abs(outcome.density[:, 1:] - target).mean(axis=1)
        return {"held": held, "distance": distance, "overall": overall}

    def _reached(self, outcome: Outcome) -> dict[str, Any]:
        if (target := self.target_density) is None:
            return {}
        return {"reached": is_reached(target, self.world, outcome.held, outcome.density[:, -1])}

    def _picture(self) -> str:
        tables = (table.to_html(index=False) for table in (self.summary(), self.differences()))
        notes = (note(f"{name}: {reason}") for name, reason in self.refusals.items())
        return "".join([super()._picture(), *tables, *notes])


def compare_controllers(
    world: World,
    controllers: Mapping[str, Any],
    *,
    steps: int,
    target_density: float | None = None,
    agents: int | None = None,
    writes: int | None = None,
    move: Move = "jump",
    start: ArrayLike | None = None,
    replicas: int | None = None,
    rng: RngLike = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> ControllerComparison:
    """Let several controllers steer one world, from the same starts and with the same noise.

    Agents that land do so on the same cells too, so much of the luck drops out of a difference.

    Parameters
    ----------
    world : World
    controllers : dict
        For each name, anything that `steer` takes, or None for the world left alone.
    steps : int
        The length of a run.
    target_density : float, optional
        What all are judged by. By default the controllers' own, if those that have one agree.
    agents : int, optional
        How many each controller has. By default 20, or as many as one of them was made for.
    writes : int, optional
        How many cells the agents write in a step, all together. By default, one each.
    move : {"jump", "walk"}, default "jump"
        How agents move, unless they choose their cells.
    start : array_like, of the world's shape or (replicas, *shape), optional
        Cells, in place of random starts.
    replicas : int, default 16
        The runs of each controller: two or more.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    ControllerComparison
        See its `summary()` and `differences()`.

    Examples
    --------
    >>> import cellsteer as cs
    >>> rivals = {"alone": None, "erase": [0] * 10}
    >>> world = cs.World("I", (8, 8))
    >>> result = cs.compare_controllers(world, rivals, steps=50, target_density=0, rng=0)
    >>> result.summary()[["controller", "reached"]]
      controller  reached
    0      alone      0.0
    1      erase      1.0
    """
    guides = _guides(controllers)
    count = _replicas(world, replicas, start, guides)
    steps, seed = whole_number("steps", steps, 1, MAX_STEPS), resolve_seed(rng)
    options = AgentOptions(_agents(guides) if agents is None else agents, writes, move)
    Job.checked(world.boundary, threads, "cpu", progress)
    size = 8 * len(guides) * count * steps * (world.rule.states + 1)
    require_memory(size, "the densities of all the runs", "use fewer steps or replicas")
    target = _target(target_density, guides)

    outcomes, refusals = {}, {}
    for index, (name, guide) in enumerate(guides.items()):
        acting: dict[str, Any] = {"agents": 0} if guide is None else vars(options)
        if guide is not None and not isinstance(guide, Strategy) and guide.view is None:
            acting = acting | {"move": "jump"}
        try:
            outcomes[name] = steer(
                world,
                [0] * COUNTS if guide is None else guide,
                steps=steps,
                **acting,
                start=start,
                replicas=count,
                rng=seed,
                threads=threads,
                progress=within(progress, index / len(guides), (index + 1) / len(guides)),
            )
        except NoWayError as error:
            refusals[name] = str(error)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
    if not outcomes:
        raise NoWayError("; ".join(f"{name}: {reason}" for name, reason in refusals.items()))
    return ControllerComparison(
        world, steps, count, options.agents, options.writes, target, seed, outcomes, refusals
    )


_Guides = dict[str, Controller | Strategy | None]


def _guides(controllers: Mapping[str, Any]) -> _Guides:
    if not (isinstance(controllers, Mapping) and all(isinstance(key, str) for key in controllers)):
        raise InputError(
            "controllers is not a dict of names; give one like {'alone': None, 'team': Team(0.3)}"
        )
    if len(controllers) < 2:
        raise InputError("a comparison needs two controllers or more; None is the world left alone")
    return {name: None if each is None else as_guide(each) for name, each in controllers.items()}


def _replicas(world: World, replicas: int | None, start: ArrayLike | None, guides: _Guides) -> int:
    own = (guide.replicas for guide in guides.values() if isinstance(guide, Strategy))
    axes = Replicas.checked(world, replicas, start, next(filter(None, own), None)).axes
    if axes == (1,):
        raise InputError("one replica gives no interval; use replicas=2 or more")
    return max(axes, default=_USUAL_REPLICAS)


def _agents(guides: _Guides) -> int:
    wanted = {name: count for name, guide in guides.items() if (count := own_agents(guide))}
    if len(set(wanted.values())) > 1:
        listed = ", ".join(f"{name} for {count}" for name, count in wanted.items())
        raise InputError(f"these were made for unequal agents: {listed}; give agents= for all")
    return max(wanted.values(), default=USUAL_AGENTS)


def _target(given: float | None, guides: _Guides) -> float | None:
    if given is not None:
        return real_number("target_density", given, 0, 1)
    own = (getattr(guide, "target_density", None) for guide in guides.values())
    targets = {round(float(target), 12) for target in own if is_density(target)}
    return targets.pop() if len(targets) == 1 else None
