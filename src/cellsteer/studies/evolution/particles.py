"""Domains and particles, found from diagrams alone and compared with the published tables."""

from fractions import Fraction

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.legend import Legend

from cellsteer import plots
from cellsteer.analysis.particles import Domain, Particle, Particles, find_particles
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, list_claim
from cellsteer.studies.drawing import WIDTH, keep_sharp, name_panel
from cellsteer.studies.lab import Lab

_DIAGRAMS = {"phi_par": 200, "phi_sync": 30, "W54": 30, "W110": 30}  # One reaction is rare.
_SIZE = 199
_STEPS = 200
# Each tile is in its smallest rotation, as `Domain` has it.
_DOMAINS = {
    "phi_par": ["0*", "1*", "(01)*"],
    "phi_sync": ["0*/1*", "(0001)*/(0111)*"],
    "W54": ["(0001)*/(0111)*"],
    "W110": ["(00010011011111)*"],
}
_VELOCITIES = {"phi_sync": ["-3", "-1", "+1", "+3"], "W54": ["-1", "+1"]}
# The paper's names for the particles of phi_par: the domains to left and right, and the velocity.
_PARTICLES = {
    "\N{GREEK SMALL LETTER ALPHA}": ("0*", "1*", "unstable"),
    "β": ("1*", "0*", "0"),
    "\N{GREEK SMALL LETTER GAMMA}": ("0*", "(01)*", "-1"),
    "δ": ("(01)*", "0*", "-3"),
    "η": ("1*", "(01)*", "+3"),
    "μ": ("(01)*", "1*", "+1"),
}
_NAMES = {kind: name for name, kind in _PARTICLES.items()}
_ALPHA, _BETA, _GAMMA, _DELTA, _ETA, _MU = _PARTICLES
_REACTIONS = [
    ([_ALPHA], [_GAMMA, _MU]),
    ([_BETA, _GAMMA], [_ETA]),
    ([_MU, _BETA], [_DELTA]),
    ([_ETA, _DELTA], [_BETA]),
    ([_ETA, _MU], []),
    ([_GAMMA, _DELTA], []),
]


def section(lab: Lab) -> Section:
    found = {
        rule: find_particles(
            rule,
            size=_SIZE,
            steps=_STEPS,
            samples=lab.runs(diagrams),
            rng=part.rng,
            threads=lab.threads,
        )
        for part, (rule, diagrams) in lab.each(list(_DIAGRAMS.items()))
    }
    return Section(
        "Domains and particles",
        "A domain is a pattern that repeats in space and time. Filter the domains out, and what "
        "remains are walls that move at fixed speeds and react when they meet. In phi_par, a "
        "checkerboard marks a local tie, and its walls race to close off the smaller region. "
        "Everything here is found from the diagrams, with no table of known rules.",
        [_figure(found)],
        [
            *_density_claims(found["phi_par"]),
            *(claim for rule in list(found)[1:] for claim in _other_claims(rule, found[rule])),
        ],
    )


def _figure(found: dict[str, Particles]) -> Exhibit:
    figure, axes = plots.figure(figsize=(WIDTH, 7.2), nrows=2, ncols=len(found))
    for (raw, filtered), (rule, each) in zip(axes.T, found.items(), strict=True):
        plots.space_time(np.arange(len(each.diagram)), each.diagram, ax=raw)
        name_panel(raw, rule)
        _narrow_legend(each.plot(filtered))
        for ax in (raw, filtered):
            keep_sharp(ax)
            ax.set(xlabel="")
            ax.label_outer()
    tables = [each.to_frame().assign(rule=rule) for rule, each in found.items()]
    return Exhibit(
        "particles",
        "Four rules, raw and filtered",
        f"Rings of {_SIZE} cells for {_STEPS} steps. Below, domains are pale and walls are dark. "
        "A slash joins tiles that take turns. W54 and W110 are not from the paper; their domains "
        "are well known, and check the method. The CSV lists every particle.",
        pd.concat(tables),
        figure,
    )


def _narrow_legend(ax: Axes) -> None:
    (legend,) = ax.findobj(Legend)
    ax.legend(
        legend.get_patches(),
        [text.get_text() for text in legend.get_texts()],
        loc="upper center",
        bbox_to_anchor=(0.5, -0.08),
        ncols=1,
        frameon=False,
        fontsize=9,
    )


def _density_claims(found: Particles) -> list[Claim]:
    def spell(kind: tuple[str, str, str]) -> str:
        left, right, velocity = kind
        return f"{_NAMES.get(kind, '')} {left}|{right} {velocity}".strip()

    def name(particle: Particle) -> str:
        return _NAMES.get(_kind(particle), "?")

    seen = [(list(map(name, r.inputs)), list(map(name, r.outputs))) for r in found.reactions]
    return [
        _domains_claim("phi_par", found.domains),
        list_claim(
            "Particles of phi_par: the domains on either side, and the velocity",
            [spell(kind) for kind in _PARTICLES.values()],
            list(dict.fromkeys(spell(_kind(particle)) for particle in found.particles)),
        ),
        list_claim(
            "Reactions of phi_par",
            [_equation(*reaction) for reaction in _REACTIONS],
            # Rare meetings of three or more particles would swamp the list.
            [_equation(*reaction) for reaction in seen if len(reaction[0]) <= 2],
        ),
    ]


def _other_claims(rule: str, found: Particles) -> list[Claim]:
    claims = [_domains_claim(rule, found.domains)]
    if rule in _VELOCITIES:
        velocities = sorted({p.velocity for p in found.particles if p.velocity is not None})
        statement = f"Velocities of the particles of {rule}"
        claims.append(list_claim(statement, _VELOCITIES[rule], list(map(_velocity, velocities))))
    return claims


def _domains_claim(rule: str, domains: tuple[Domain, ...]) -> Claim:
    return list_claim(f"Domains of {rule}", _DOMAINS[rule], [domain.name for domain in domains])


def _kind(particle: Particle) -> tuple[str, str, str]:
    return particle.left.name, particle.right.name, _velocity(particle.velocity)


def _velocity(velocity: Fraction | None) -> str:
    if velocity is None:
        return "unstable"
    return f"+{velocity}" if velocity > 0 else str(velocity)


def _equation(inputs: list[str], outputs: list[str]) -> str:
    return f"{'+'.join(inputs)}→{'+'.join(outputs) or '∅'}"
