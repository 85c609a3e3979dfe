"""The best rules that our own search has found. Their tables are in `names.py`."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from cellsteer.base.estimates import wilson
from cellsteer.rules.rule import Rule

TEST_SEED = 2000
"""Of the starts that every score here was measured on. They played no part in any choice."""


@dataclass(frozen=True)
class MeasuredScore:
    """The unbiased starts that a rule solved, of `samples`."""

    size: int | tuple[int, int]
    steps: int
    solved: int
    samples: int

    @property
    def value(self) -> float:
        return self.solved / self.samples

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        _, low, high = wilson(self.solved, self.samples)
        return float(low), float(high)


@dataclass(frozen=True)
class EvolvedRule:
    name: str
    task: str
    arguments: Mapping[str, Any]
    """Those of `evolve` that find it again."""
    scores: tuple[MeasuredScore, ...]
    """At the size that it was bred for, and then at three others."""

    @property
    def rule(self) -> Rule:
        """With the noise that it was bred and scored under. Its name alone has none."""
        return Rule.parse(self.name).with_noise(self.arguments.get("noise", 0))

    @property
    def call(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return f"cs.evolve({self.task!r}, {arguments})"


def _entry(
    name: str, task: str, *scores: tuple[Any, int, int, int], **arguments: Any
) -> EvolvedRule:
    measured = tuple(MeasuredScore(*score) for score in scores)
    return EvolvedRule(name, task, MappingProxyType({"method": "islands", **arguments}), measured)


_CATALOGUE = (
    _entry(
        "evolved_radius_3",
        "density",
        (149, 298, 866, 1000),
        (75, 150, 917, 1000),
        (599, 1198, 431, 1000),
        (999, 1998, 214, 1000),
        generations=3500,
        rng=0,
    ),
    _entry(
        "evolved_radius_4",
        "density",
        (149, 298, 910, 1000),
        (75, 150, 876, 1000),
        (599, 1198, 771, 1000),
        (999, 1998, 590, 1000),
        radius=4,
        generations=3560,
        rng=1,
    ),
    _entry(
        "evolved_from_published",
        "density",
        (149, 298, 919, 1000),
        (75, 150, 885, 1000),
        (599, 1198, 764, 1000),
        (999, 1998, 659, 1000),
        radius=4,
        start=["wolz_de_oliveira_4", "wolz_de_oliveira", "wolz_de_oliveira_2"],
        generations=3500,
        rng=0,
    ),
    _entry(
        "evolved_for_noise",
        "density",
        (149, 298, 717, 1000),
        (75, 150, 757, 1000),
        (599, 1198, 354, 1000),
        (999, 1998, 213, 1000),
        noise=0.01,
        start=["gkl", "wolz_de_oliveira_4"],
        generations=3500,
        rng=0,
    ),
    _entry(
        "evolved_lattice",
        "density",
        ((21, 21), 200, 878, 1000),
        ((29, 29), 276, 866, 1000),
        ((49, 49), 466, 791, 1000),
        ((99, 99), 942, 696, 1000),
        size=(21, 21),
        steps=200,
        generations=6560,
        rng=1,
    ),
    _entry(
        "evolved_synchronisation",
        "synchronisation",
        ((21, 21), 200, 1000, 1000),
        ((29, 29), 276, 1000, 1000),
        ((49, 49), 466, 1000, 1000),
        ((99, 99), 942, 1000, 1000),
        size=(21, 21),
        steps=200,
        generations=400,
        rng=0,
    ),
)
EVOLVED = MappingProxyType({entry.name: entry for entry in _CATALOGUE})
