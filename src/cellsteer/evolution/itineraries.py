"""The stages that the island search takes for rules. They were chosen on the density task."""

from collections.abc import Sequence
from functools import partial

from cellsteer.evolution.stages import Stage
from cellsteer.rules.spaces import RuleSpace

_SHORT, _MIDDLE, _LONG = (64, 128, 256), (64, 256, 768), (64, 512, 2048)

_founding = partial(
    Stage, parents=8, children=24, race=(64, 64), difficulty=0.4, finals=(2048, 8192)
)
_sifting = partial(_founding, children=32, race=_SHORT, crossover=0.9, mutations=(0, 2), caution=0.5)
_climbing = partial(_sifting, parents=24, children=96, finals=(4096, 32768), finals_every=50)

RING = (
    _founding(islands=128, generations=30, sides=0.5, narrow=True),
    _climbing(islands=32, generations=100, difficulty=0.92, sides=0.67, narrow=True),
    _climbing(islands=4, generations=100, difficulty=0.92, race=_MIDDLE),
)
LATTICE = (
    _founding(islands=432, generations=50, sides=0.43, steps=0.47),
    _sifting(islands=160, generations=100, difficulty=0.85, sides=0.52, steps=0.58),
    _climbing(islands=48, generations=300, difficulty=0.87, sides=0.62, steps=0.53),
    _climbing(islands=16, generations=700, difficulty=0.9, sides=0.71, steps=0.56),
    _climbing(islands=4, generations=600, difficulty=0.91, sides=0.81, steps=0.68, race=_MIDDLE),
    _climbing(islands=1, generations=200, difficulty=0.92, race=_LONG, open_to_champion=True),
)
FROM_GIVEN = (
    _climbing(islands=12, generations=100, difficulty=0.92),
    _climbing(islands=2, generations=100, difficulty=0.92, race=_MIDDLE),
)


def stages_for(space: RuleSpace, founders: int) -> Sequence[Stage]:
    if founders:
        first, *rest = FROM_GIVEN
        return [first._replace(islands=max(first.islands, founders)), *rest]
    return RING if space.neighbourhood.dimensions == 1 else LATTICE
