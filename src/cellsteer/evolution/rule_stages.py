"""The stages that the island search takes for rules. They were chosen on the density task.

Any change here changes what the calls in `rules/evolved.py` find.
"""

from collections.abc import Sequence
from functools import partial

from cellsteer.evolution.stages import Stage
from cellsteer.rules.spaces import RuleSpace

_SHORT, _MIDDLE, _LONG = (64, 128, 256), (64, 256, 768), (64, 512, 2048)

_founding = partial(
    Stage, parents=8, children=24, race=(64, 64), difficulty=0.4, finals=(2048, 8192)
)
_sifting = partial(
    _founding, children=32, race=_SHORT, crossover=0.9, mutations=(0, 2), caution=0.5
)
_climbing = partial(_sifting, parents=24, children=96, finals=(4096, 32768), finals_every=50)
_wandering = partial(_climbing, difficulty=0.92, crossover=0.7, mutations=(0, 3))
_polishing = partial(_climbing, difficulty=0.92, open_to_champion=True, finals_every=25)

RING = (
    _founding(islands=256, generations=30, sides=0.5),
    _sifting(islands=80, generations=50, difficulty=0.9, sides=0.5),
    _wandering(islands=36, generations=420, sides=0.67),
    _polishing(islands=4, generations=200, race=_MIDDLE),
    # A second pass, seven times as long. The best known rules do well only at the real size.
    _founding(islands=320, generations=30),
    _wandering(islands=128, generations=300, mutations=(1, 4)),
    _wandering(islands=24, generations=900, mutations=(1, 4)),
    _wandering(islands=6, generations=1400, open_to_champion=True),
    _polishing(islands=2, generations=170, race=_LONG),
)
WIDE_RING = (
    _founding(islands=200, generations=30, sides=0.5, narrow=True),
    _sifting(islands=48, generations=50, difficulty=0.9, sides=0.5, narrow=True),
    _wandering(islands=16, generations=300, sides=0.67, narrow=True),
    _polishing(islands=3, generations=100, race=_MIDDLE),
    # A second pass, twenty times as long.
    _founding(islands=384, generations=30, sides=0.5, narrow=True),
    _wandering(islands=160, generations=250, sides=0.67, steps=1.2, narrow=True),
    _wandering(islands=32, generations=900, sides=0.8, steps=1.1, narrow=True),
    _wandering(islands=10, generations=1600, open_to_champion=True),
    _polishing(islands=2, generations=300, race=_LONG),
)
LATTICE = (
    _founding(islands=432, generations=50, sides=0.43, steps=0.47),
    _sifting(islands=108, generations=80, difficulty=0.85, sides=0.52, steps=0.58),
    _sifting(islands=24, generations=150, difficulty=0.9, sides=0.71, steps=0.56),
    _polishing(islands=3, generations=120, sides=0.81, steps=0.56),
    # A second pass, seven times as long.
    _founding(islands=256, generations=50, sides=0.43, steps=0.47),
    _sifting(islands=96, generations=100, difficulty=0.85, sides=0.52, steps=0.58),
    _climbing(islands=28, generations=250, difficulty=0.9, sides=0.71, steps=0.5),
    _polishing(islands=10, generations=700, difficulty=0.9, sides=0.81, steps=0.53),
    _polishing(islands=3, generations=400, sides=0.9, steps=0.58, race=_MIDDLE),
    _polishing(islands=1, generations=60, race=_LONG),
    # A third, five times as long again.
    _founding(islands=512, generations=50, sides=0.43, steps=0.47),
    _sifting(islands=192, generations=100, difficulty=0.85, sides=0.52, steps=0.58),
    _climbing(islands=72, generations=350, difficulty=0.9, sides=0.71, steps=0.5),
    _polishing(islands=30, generations=1300, difficulty=0.9, sides=0.81, steps=0.53),
    _polishing(islands=9, generations=1600, sides=0.9, steps=0.58),
    _polishing(islands=3, generations=1000, steps=0.7, race=_MIDDLE),
    _polishing(islands=1, generations=200, race=_LONG),
)
FROM_GIVEN = (
    _wandering(islands=6, generations=150),
    _polishing(islands=2, generations=50, race=_MIDDLE),
    # A second pass, forty times as long.
    _wandering(islands=36, generations=800),
    _wandering(islands=8, generations=2200, open_to_champion=True),
    _polishing(islands=2, generations=300, race=_LONG),
)


def stages_for(space: RuleSpace, founders: int) -> Sequence[Stage]:
    if founders:
        first, *rest = FROM_GIVEN
        return [first._replace(islands=max(first.islands, founders)), *rest]
    if space.neighbourhood.dimensions == 2:
        return LATTICE
    return WIDE_RING if space.neighbourhood.radius > 3 else RING
