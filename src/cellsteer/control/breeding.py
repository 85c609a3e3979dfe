"""Evolve a strategy that holds a world at a target density."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np

from cellsteer.base.checks import Cells, Floats, Integers, one_of, real_number, whole_number
from cellsteer.base.limits import MAX_GENERATIONS
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.control.agents import AgentOptions, Move
from cellsteer.control.holding import Holding
from cellsteer.control.strategy import VIEWS, Strategy, origin_in
from cellsteer.control.verdicts import density_verdict, distances
from cellsteer.control.world import World
from cellsteer.displays import Displayed
from cellsteer.engines.agents import COUNTS
from cellsteer.engines.job import Device, Job, Progress
from cellsteer.evolution.driver import Budget, drive
from cellsteer.evolution.genes import Genes
from cellsteer.evolution.images.symmetry import SYMMETRIC
from cellsteer.evolution.islands import Islands, TrialSet
from cellsteer.evolution.stages import Stage

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

Senses: TypeAlias = Literal["count", "view"]

_BITS_A_PROBABILITY = 5
_FRESH_RUNS = 16
_STAGES = (
    Stage(islands=8, parents=4, children=8, generations=6, race=(1,), finals=(8,)),
    Stage(islands=2, parents=4, children=16, generations=14, race=(1, 2), finals=(8,)),
)


@dataclass(frozen=True, eq=False)
class Bred(Displayed):
    """An evolved strategy, as `evolve_strategy` returns it. `steer` takes it as it is.

    Attributes
    ----------
    target_density : float
    distance : float
        How far a run stays from the target: the mean over `densities`, each taken alone.
    verdict : str
        In how many of those runs the target was reached, and what they held.
    generations, seed : int
    strategy : Strategy
    densities : float array, shape (16,)
        What it held in each of 16 runs that the search never saw.
    distances : float array, shape (generations,)
        The best strategy's distance from the target in training, after each generation.

    Examples
    --------
    >>> import cellsteer as cs
    >>> world = cs.World("I", (4, 4))
    >>> bred = cs.evolve_strategy(world, target_density=1, steps=20, generations=8, rng=0)
    >>> bred.densities.shape, bred.distances.shape
    ((16,), (8,))
    """

    target_density: float
    distance: float
    verdict: str
    generations: int
    seed: int
    strategy: Strategy = field(repr=False)
    densities: Floats = field(repr=False)
    distances: Floats = field(repr=False)

    @property
    def density(self) -> float:
        """The mean of `densities`, which in a bistable world no run need be near."""
        return float(self.densities.mean())

    def to_frame(self) -> DataFrame:
        """Return a table with the columns generation and distance."""
        import pandas as pd

        return pd.DataFrame(
            {"generation": range(1, self.generations + 1), "distance": self.distances}
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the distance from the target against the generations.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, those of a new figure.
        """
        from cellsteer import plots

        axes = plots.fitness(self.distances[None], ax)
        axes.set_ylabel("distance from the target")
        return axes


def evolve_strategy(
    world: World,
    *,
    target_density: float,
    senses: Senses = "count",
    agents: int = 20,
    steps: int = 10_000,
    writes: int | None = None,
    move: Move = "jump",
    generations: int = 20,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Bred:
    """Search for the strategy that holds a world nearest to a density, with the island search.

    Fitness is the mean over runs of each one's distance from the target.

    Parameters
    ----------
    world : World
    target_density : float
        From 0 to 1.
    senses : {"count", "view"}, default "count"
        With "count", a strategy is ten probabilities, each in 28 levels from 0 to 1. With "view",
        it is a write of 0 or 1 for each of the 512 views, alike for turned and mirrored ones.
    agents : int, default 20
    steps : int, default 10000
        The length of a run, of which the last tenth counts. A strategy is fitted to that length.
    writes : int, optional
        How many cells the agents write in a step, all together. By default, one each.
    move : {"jump", "walk"}, default "jump"
        Before it writes, an agent lands on any cell, or on a neighbour of its last, at random.
    generations : int, default 20
        How many times the population is bred.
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
    Bred

    Examples
    --------
    >>> import cellsteer as cs
    >>> world = cs.World("I", (4, 4))
    >>> bred = cs.evolve_strategy(world, target_density=1, steps=20, generations=8, rng=0)
    >>> round(bred.density, 1) >= 0.9
    True
    """
    holding = Holding.checked(world, AgentOptions(agents, writes, move), steps)
    job = Job.checked(world.boundary, threads, device, progress)._replace(progress=None)
    target, seed = real_number("target_density", target_density, 0, 1), resolve_seed(rng)
    generations = whole_number("generations", generations, 1, MAX_GENERATIONS)
    counting = one_of("senses", senses, get_args(Senses)) == "count"

    views = SYMMETRIC.labels if len(world.shape) == 2 else _mirrored_rows()

    def decode(genomes: Cells) -> Floats:
        return _probabilities(genomes) if counting else genomes[:, views].astype(float)

    def fitness(genomes: Cells, trials: TrialSet) -> Floats:
        held, last = holding.densities(decode(genomes), trials.count, [int(trials.key)], job)
        nearness: Floats = -distances(target, world, held, last).mean(axis=1)
        return nearness

    genes = Genes.bits(COUNTS * _BITS_A_PROBABILITY if counting else int(views.max()) + 1)
    search = Islands(fitness, genes, _STAGES, seed)
    winners, history = drive(search, Budget(generations, progress=progress))

    best = decode(winners)
    (fresh,), (last,) = holding.densities(best, _FRESH_RUNS, [seed], job)
    origin = origin_in(world) | {
        "method": "evolution",
        **vars(holding.options),
        "target_density": target,
        "steps": holding.steps,
        "generations": generations,
        "seed": seed,
    }
    strategy = Strategy(best[0], origin=origin)
    distance = float(distances(target, world, fresh, last).mean())
    verdict = density_verdict(target, world, fresh, last)
    return Bred(target, distance, verdict, generations, seed, strategy, fresh, -history[0])


def _mirrored_rows() -> Integers:
    """Give each row of nine cells the number that it shares with its mirror image."""
    mirrors = [int(f"{code:09b}"[::-1], 2) for code in range(VIEWS)]
    return np.unique(np.minimum(range(VIEWS), mirrors), return_inverse=True)[1]


def _probabilities(genomes: Cells) -> Floats:
    """Read each probability from a Gray code, in which one flip can always make a small change.

    The lowest and highest few codes give exactly 0 and 1, which is where the extremes lie.
    """
    digits = np.bitwise_xor.accumulate(genomes.reshape(len(genomes), COUNTS, -1), axis=-1)
    place_values = 0.5 ** np.arange(1, _BITS_A_PROBABILITY + 1)
    shares = digits @ place_values + place_values[-1] / 2
    probabilities: Floats = np.clip(1.25 * shares - 0.125, 0, 1)
    return probabilities
