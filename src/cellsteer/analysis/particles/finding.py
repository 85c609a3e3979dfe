"""`find_particles` and its result."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.analysis.particles.domains import STRETCH, Domain, find_domains
from cellsteer.analysis.particles.filtering import WALL, Labels, filter_rings, match_windows
from cellsteer.analysis.particles.reactions import Reaction, find_reactions
from cellsteer.analysis.particles.species import NONE, Particle, find_species
from cellsteer.analysis.particles.walls import Indices, find_walls
from cellsteer.base.checks import Cells, binary_cells, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_REPLICAS, MAX_SIDE, MAX_STEPS, require_memory
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.displays import Displayed
from cellsteer.engines.job import Device
from cellsteer.rules import Rule, RuleLike
from cellsteer.rules.coverage import covered
from cellsteer.simulation.runs import history, random_cells

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

_MIN_SIZE = 2 * STRETCH  # On a shorter ring every stretch would hold most of the ring.
_MAX_RADIUS = 4  # A wall has a margin of the radius, so wider ones would run together.
_BYTES_A_CELL = 80  # At the worst, when nearly every cell lies in a wall.


@dataclass(frozen=True, eq=False)
class Particles(Displayed):
    """What a rule's space-time diagrams are made of, as `find_particles` returns it.

    Attributes
    ----------
    rule, size, steps, samples, density
        As given to `find_particles`.
    seed : int
        Pass it as `rng=` to repeat the search.
    domains : tuple of Domain
        The repeating backgrounds. Each has a `name`, a `tile` spelled in its smallest rotation, the
        `tiles` that it goes through, a `spatial_period`, a `temporal_period`, and its `share` of
        the stretches of 32 cells. The name "0*/1*" means tiles that take turns.
    particles : tuple of Particle
        The walls between domains. Each has a `name`, a `left` and a `right` domain, a `velocity`
        (a Fraction, in cells a step to the right), a `period`, its number of `forms`, and how often
        it was `seen` to appear. An unstable particle's velocity and period are None.
    reactions : tuple of Reaction
        The commonest first. Each has `inputs` and `outputs`, from left to right, and how often it
        was `seen`.
    explained : float
        The share of cells that lay in a domain or a particle. Well below 1, the lists tell only
        part of the story.
    diagram : array of shape (steps + 1, size)
        The sample that shows the most kinds of particle.

    Examples
    --------
    >>> import cellsteer as cs
    >>> traffic = cs.find_particles("W184", size=99, steps=50, samples=5, rng=0)
    >>> traffic.filter([0, 1] * 8).tolist() == [0] * 16  # All of it is the first domain.
    True
    """

    _shown = ("rule", "domains", "particles", "explained", "size", "steps", "samples", "seed")

    rule: Rule
    size: int
    steps: int
    samples: int
    density: float
    seed: int
    domains: tuple[Domain, ...]
    particles: tuple[Particle, ...]
    reactions: tuple[Reaction, ...] = field(repr=False)
    explained: float
    diagram: Cells = field(repr=False)

    def filter(self, diagram: ArrayLike | None = None) -> Labels:
        """Return each cell's index in `domains`, or -1 in a wall.

        Parameters
        ----------
        diagram : array of shape (..., size), optional
            A ring, or a history of one. By default, the attribute `diagram`.
        """
        rings = self.diagram if diagram is None else binary_cells("diagram", diagram)
        if rings.ndim == 0:
            raise InputError("diagram is a single cell; give a ring, or a history of one")
        require_memory(_BYTES_A_CELL * rings.size, "filtering", "filter fewer rows at a time")
        return filter_rings(rings, self.domains)

    def to_frame(self) -> DataFrame:
        """Return a row for each particle. An unstable one has no velocity and no period."""
        import pandas as pd

        types = {
            "particle": "str",
            "left": "str",
            "right": "str",
            "velocity": "float",
            "period": "Int64",
            "forms": "int",
            "seen": "int",
        }
        rows = [
            (p.name, p.left.name, p.right.name, p.velocity, p.period, p.forms, p.seen)
            for p in self.particles
        ]
        return pd.DataFrame(rows, columns=list(types)).astype(types)

    def plot(self, ax: Axes | None = None, *, diagram: ArrayLike | None = None) -> Axes:
        """Draw a diagram of this rule, filtered: domains in pale colours and walls dark.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.
        diagram : array of shape (times, size), optional
            A history of a ring under this rule. By default, the attribute `diagram`.
        """
        from cellsteer import plots

        names = [domain.name for domain in self.domains]
        return plots.filtered(self.filter(diagram), names, ax)

    def figure(self, diagram: ArrayLike | None = None) -> Figure:
        """Return a figure of a diagram of this rule, raw beside filtered.

        Parameters
        ----------
        diagram : array of shape (times, size), optional
            A history of a ring under this rule. By default, the attribute `diagram`.
        """
        from cellsteer import plots

        rows = self.diagram if diagram is None else binary_cells("diagram", diagram)
        figure, (raw, filtered) = plots.figure(ncols=2, figsize=(10, 6))
        self.plot(filtered, diagram=rows).set(title="filtered", ylabel="")
        plots.space_time(np.arange(len(rows)), rows, raw).set_title("raw")
        return figure


def find_particles(
    rule: RuleLike,
    *,
    size: int = 399,
    steps: int = 400,
    samples: int = 50,
    density: float = 0.5,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
) -> Particles:
    """Find a one-dimensional rule's domains, the particles between them, and their reactions.

    A domain is a pattern that repeats in space and time. A particle is a wall between two domains,
    and a reaction turns some particles into others. They are read from runs on random rings: what
    is listed is exact, but what is rare may be missed.

    Parameters
    ----------
    rule : str or Rule
        A one-dimensional rule of radius up to 4 with parallel update, such as "W110" or "phi_par".
    size : int, default 399
        The cells in a ring, from 64 up.
    steps : int, default 400
        The length of each run.
    samples : int, default 50
        The number of rings.
    density : float, default 0.5
        The chance that a cell begins alive.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    device : {"cpu", "cuda"}, default "cpu"
        Where to compute. It never changes a result.

    Returns
    -------
    Particles

    Examples
    --------
    >>> import cellsteer as cs
    >>> traffic = cs.find_particles("W184", size=99, steps=50, samples=5, rng=0)
    >>> [domain.name for domain in traffic.domains]
    ['(01)*']
    >>> [int(particle.velocity) for particle in traffic.particles]
    [-1, 1]
    """
    rule = covered(rule, "the search for particles", dimensions=1, radius=_MAX_RADIUS)
    size = whole_number("size", size, _MIN_SIZE, MAX_SIDE)
    steps = whole_number("steps", steps, 1, MAX_STEPS)
    samples = whole_number("samples", samples, 1, MAX_REPLICAS)
    density = real_number("density", density, 0, 1)
    require_memory(
        _BYTES_A_CELL * samples * size * (steps + 1),
        f"{samples:,} diagrams of {size:,} cells and {steps:,} steps",
        "use fewer samples or steps, or a smaller size",
    )
    seed = resolve_seed(rng)
    starts = random_cells(size, density, replicas=samples, rng=seed, threads=threads, device=device)
    diagrams = history(rule, starts, steps, threads=threads, device=device)

    domains = find_domains(rule, diagrams)
    particles: tuple[Particle, ...] = ()
    reactions: tuple[Reaction, ...] = ()
    shown, explained = 0, float(bool(domains))
    windows = match_windows(diagrams, domains)
    if domains and (windows.labels == WALL).any():
        walls = find_walls(windows, rule.radius)
        particles, species = find_species(walls, domains)
        reactions = find_reactions(walls, particles, species, steps)
        shown = _most_varied(walls.sample, species, samples)
        explained -= int(walls.width[species == NONE].sum()) / diagrams.size
    diagram = diagrams[:, shown].copy()
    return Particles(
        rule, size, steps, samples, density, seed, domains, particles, reactions, explained, diagram
    )


def _most_varied(sample: Indices, species: Indices, samples: int) -> int:
    """Return the sample with the most kinds of particle that are there for long."""
    known = species != NONE
    rows = np.zeros((samples, species.max() + 1))
    np.add.at(rows, (sample[known], species[known]), 1)
    return int(np.log1p(rows).sum(axis=1).argmax())
