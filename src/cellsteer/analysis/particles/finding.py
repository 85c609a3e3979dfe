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
from cellsteer.rules import Rule, RuleLike, as_rule
from cellsteer.simulation.runs import history, random_cells

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

_MIN_SIZE = 2 * STRETCH  # On a shorter ring every stretch would hold most of the ring.
_BYTES_A_CELL = 80  # At the worst, when nearly every cell lies in a wall.


@dataclass(frozen=True, eq=False)
class Particles(Displayed):
    """What a rule's space-time diagrams are made of."""

    _shown = ("rule", "domains", "particles", "explained", "size", "steps", "samples", "seed")

    rule: Rule
    size: int
    steps: int
    samples: int
    density: float
    seed: int
    """Pass it as `rng=` to repeat the search."""
    domains: tuple[Domain, ...]
    particles: tuple[Particle, ...]
    reactions: tuple[Reaction, ...] = field(repr=False)
    """The commonest first."""
    explained: float
    """The share of the diagrams' cells that lay in a domain or a particle, not in a tangle."""
    diagram: Cells = field(repr=False)
    """The sample that shows the most kinds of particle, of shape (steps + 1, size)."""

    def filter(self, diagram: ArrayLike | None = None) -> Labels:
        """Return each cell's index in `domains`, or -1 in a wall. The last axis is a ring."""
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
        """Draw a diagram of this rule, filtered: domains in pale colours and walls dark."""
        from cellsteer import plots

        names = [domain.name for domain in self.domains]
        return plots.filtered(self.filter(diagram), names, ax)

    def figure(self, diagram: ArrayLike | None = None) -> Figure:
        """Return a figure of a diagram of this rule, raw beside filtered."""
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

    It watches `samples` random rings of `size` cells, alive with probability `density`, for
    `steps` steps. What it lists is exact, but what is rare may be missed.
    """
    rule = _checked_rule(rule)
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


def _checked_rule(given: RuleLike) -> Rule:
    rule = as_rule(given)
    if rule.dimensions != 1:
        raise InputError(
            f"{rule} is a two-dimensional rule, and particles are sought on rings; "
            "use a one-dimensional rule such as W110 or phi_par"
        )
    if rule.random:
        raise InputError(
            f"{rule} updates at random, so its walls have no exact velocity; "
            f"use the parallel rule, {rule.with_update('parallel')}"
        )
    return rule


def _most_varied(sample: Indices, species: Indices, samples: int) -> int:
    """Return the sample with the most kinds of particle that are there for long."""
    known = species != NONE
    rows = np.zeros((samples, species.max() + 1))
    np.add.at(rows, (sample[known], species[known]), 1)
    return int(np.log1p(rows).sum(axis=1).argmax())
