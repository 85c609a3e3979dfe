"""`cellsteer particles`: how does this rule carry and combine information?"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from rich.table import Column
from typer import Argument, Option

import cellsteer as cs
from cellsteer.analysis.particles import Particle
from cellsteer.cli import options, outputs
from cellsteer.cli.display import show_facts, show_table
from cellsteer.cli.options import WORLD
from cellsteer.cli.outputs import attributes
from cellsteer.cli.starts import read_rule

_SHOWN_PARTICLES = 20
_SHOWN_REACTIONS = 12


def particles(
    rule: Annotated[
        str,
        Argument(
            metavar="RULE",
            help="A one-dimensional rule of radius up to 4, such as phi_par or W110.",
        ),
    ],
    size: Annotated[int, Option(help="The length of each ring.", rich_help_panel=WORLD)] = 399,
    steps: options.Steps = 400,
    samples: Annotated[
        int, Option(help="How many random rings to watch.", rich_help_panel=WORLD)
    ] = 50,
    density: options.Density = None,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Find a rule's domains, particles and reactions.

    --out takes png, svg and pdf (a diagram, raw and filtered), csv (the particles) and json.
    """
    paths = outputs.check_outputs(out, outputs.RESULT_FORMATS)
    found = cs.find_particles(
        read_rule(rule),
        size=size,
        steps=steps,
        samples=samples,
        density=0.5 if density is None else density,
        rng=seed,
        threads=threads,
        device=device,
    )
    document = outputs.as_json("particles", _fields(found))
    outputs.write_result(found, paths, document=document, draw=found.figure, title=found.rule.name)
    if as_json:
        print(document)
    else:
        _show(found, paths)


def _fields(found: cs.Particles) -> dict[str, object]:
    return {
        "rule": str(found.rule),
        **attributes(found, "size", "steps", "samples", "density", "seed", "explained"),
        "domains": [
            attributes(domain, "name", "tiles", "spatial_period", "temporal_period", "share")
            for domain in found.domains
        ],
        "particles": [
            {
                **attributes(particle, "name", "period", "forms", "seen"),
                "left": particle.left.name,
                "right": particle.right.name,
                "velocity": None if particle.velocity is None else str(particle.velocity),
            }
            for particle in found.particles
        ],
        "reactions": [
            {
                "inputs": [particle.name for particle in reaction.inputs],
                "outputs": [particle.name for particle in reaction.outputs],
                "seen": reaction.seen,
            }
            for reaction in found.reactions
        ],
    }


def _show(found: cs.Particles, written: Sequence[Path]) -> None:
    commonest = set(sorted(found.particles, key=lambda p: -p.seen)[:_SHOWN_PARTICLES])
    reactions = [r for r in found.reactions if commonest.issuperset(r.inputs + r.outputs)]
    reactions = reactions[:_SHOWN_REACTIONS]
    _table(
        ["domain"],
        ["spatial period", "temporal period", "share"],
        [(d, d.spatial_period, d.temporal_period, f"{d.share:.1%}") for d in found.domains],
    )
    _table(
        ["particle", "left", "right"],
        ["velocity", "period", "seen"],
        [
            (p, p.left, p.right, _velocity(p), p.period or "", f"{p.seen:,}")
            for p in found.particles
            if p in commonest
        ],
    )
    _table(["reaction"], ["seen"], [(reaction, f"{reaction.seen:,}") for reaction in reactions])

    facts: dict[str, object] = {
        "rule": found.rule.name,
        "diagrams": f"{found.samples:,} of {found.size:,} cells and {found.steps:,} steps",
        "domains": len(found.domains) or "none: no periodic pattern is both common and lasting",
    }
    if found.domains:
        facts["particles"] = _tally(len(found.particles), len(commonest), "no wall kept its shape")
    if found.particles:
        facts["reactions"] = _tally(len(found.reactions), len(reactions), "no particle changed")
    facts["explained"] = f"{found.explained:.0%} of the cells lay in a domain or a particle"
    show_facts(facts | {"seed": found.seed}, written)


def _table(texts: Sequence[str], numbers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    columns = [Column(text, overflow="fold") for text in texts]
    columns += [Column(number, justify="right") for number in numbers]
    if rows:
        show_table(columns, [[str(entry) for entry in row] for row in rows])


def _velocity(particle: Particle) -> str:
    if particle.velocity is None:
        return "unstable"
    return f"{'+' if particle.velocity > 0 else ''}{particle.velocity}"


def _tally(count: int, shown: int, why_none: str) -> str:
    if count == 0:
        return f"none: {why_none}"
    return f"{count:,}" if shown == count else f"{count:,} ({shown} shown; --json lists all)"
