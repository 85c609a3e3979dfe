"""The stages that the island search takes for rules. They were chosen on the density task."""

from collections.abc import Sequence
from functools import partial

from cellsteer.evolution.stages import Stage
from cellsteer.rules.spaces import RuleSpace

_SHORT, _MIDDLE, _LONG = (64, 128, 256), (64, 256, 768), (64, 512, 2048)

_founding = partial(
    Stage, parents=8, children=24, race=(64, 64), difficulty=0.4, finals=(2048, 8192)
)
_climbing = partial(
    Stage,
    parents=24,
    children=96,
    race=_SHORT,
    crossover=0.9,
    mutations=(0, 2),
    finals=(4096, 32768),
    finals_every=50,
)

RING = (
    _founding(islands=128, generations=30, sides=0.5, narrow=True),
    _climbing(islands=32, generations=100, difficulty=0.92, sides=0.67, narrow=True),
)
LATTICE = RING
FROM_GIVEN = RING


def stages_for(space: RuleSpace, founders: int) -> Sequence[Stage]:
    if founders:
        first, *rest = FROM_GIVEN
        return [first._replace(islands=max(first.islands, founders)), *rest]
    return RING if space.neighbourhood.dimensions == 1 else LATTICE
