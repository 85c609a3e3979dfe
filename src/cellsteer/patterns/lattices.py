"""Find a finite lattice on which a pattern runs as it does on an unbounded surface."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.engines.job import Progress
from cellsteer.patterns.drawings import Box, Drawing
from cellsteer.patterns.surfaces import Surface
from cellsteer.rules import Rule
from cellsteer.rules.backgrounds import background

Advance: TypeAlias = Callable[[Cells, int], Cells]  # Cells after some steps, by the same rule.

# Even, as a blinking background needs, and multiples of the common periods.
_SMALL_RULES_LEG = 120
_MARGIN = 48  # Under other rules a cell costs more, so it pays to fit the lattice more closely.


class Scouted(NamedTuple):
    frame: Box  # A lattice that serves for the whole run.
    drawing: Drawing  # The cells as far as they were followed.
    steps: int  # Those that lead from there to the run's last cells.


def is_scouted(rule: Rule, steps: int) -> bool:
    """Whether a run on an unbounded surface is first made in legs, to see how far it spreads."""
    return steps > _leg(rule) and not background(rule, _leg(rule))


def _leg(rule: Rule) -> int:
    return _SMALL_RULES_LEG if rule.form.is_small else 2 * max(_MARGIN // rule.radius // 2, 1)


def scout(
    drawing: Drawing,
    rule: Rule,
    surface: Surface,
    steps: int,
    advance: Advance,
    progress: Progress | None = None,
) -> Scouted:
    """Find a lattice whose open edges the pattern cannot feel within `steps`.

    News travels one radius a step, so that margin always serves. Most patterns spread far more
    slowly, and a long run is scouted in legs, each on the margin that it alone needs.
    """
    is_line = rule.dimensions == 1
    if is_line:
        surface = surface._replace(height=1)
    if surface.bounded:
        return Scouted(surface.frame(drawing.box), drawing, steps)
    if rule.random or (background(rule, 1) and surface.boundary == "dead"):
        raise InputError(
            f"{rule.name} cannot run on an unbounded {surface.kind}, where no finite lattice is "
            "exact for it; give the pattern a bounded grid"
        )
    if not is_scouted(rule, steps):
        return Scouted(surface.frame(drawing.box, steps * rule.radius), drawing, steps)
    leg = _leg(rule)
    whole = frame = surface.frame(drawing.box, leg * rule.radius)
    for remaining in range(steps - leg, 0, -leg):
        before = drawing.framed(frame)
        after = advance(before, leg)
        if progress:
            progress(1 - remaining / steps)
        drawing = Drawing.of_cells(after, frame.top, frame.left)
        if not drawing.population or np.array_equal(after, before):
            break  # Every further leg ends as this one did.
        frame = surface.frame(drawing.box, min(remaining, leg) * rule.radius)
        whole = Box.around([whole, frame])
        whole.require_room()
    return Scouted(whole, drawing, steps % leg or leg)
