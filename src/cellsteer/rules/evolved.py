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
        (149, 298, 930_350, 2**20),
        (75, 150, 28_006, 2**15),
        (599, 1198, 28_050, 2**15),
        (999, 1998, 27_506, 2**15),
        generations=3500,
        rng=1,
    ),
    _entry(
        "evolved_radius_4",
        "density",
        (149, 298, 949_111, 2**20),
        (75, 150, 28_903, 2**15),
        (599, 1198, 25_934, 2**15),
        (999, 1998, 19_653, 2**15),
        radius=4,
        generations=3560,
        rng=1,
    ),
    _entry(
        "evolved_from_published",
        "density",
        (149, 298, 949_681, 2**20),
        (75, 150, 28_839, 2**15),
        (599, 1198, 24_767, 2**15),
        (999, 1998, 22_516, 2**15),
        radius=4,
        start=["wolz_de_oliveira_4", "wolz_de_oliveira", "wolz_de_oliveira_2"],
        generations=3500,
        rng=0,
    ),
    _entry(
        "evolved_for_noise",
        "density",
        (149, 298, 848_283, 2**20),
        (75, 150, 27_316, 2**15),
        (599, 1198, 20_411, 2**15),
        (999, 1998, 15_158, 2**15),
        noise=0.01,
        start=["gkl", "wolz_de_oliveira_4"],
        generations=200,
        rng=0,
    ),
    _entry(
        "evolved_lattice",
        "density",
        ((21, 21), 200, 915_233, 2**20),
        ((29, 29), 276, 28_038, 2**15),
        ((49, 49), 466, 26_237, 2**15),
        ((99, 99), 942, 22_963, 2**15),
        size=(21, 21),
        steps=200,
        generations=6560,
        rng=1,
    ),
    _entry(
        "evolved_large_lattice",
        "density",
        ((49, 49), 466, 874_991, 2**20),
        ((21, 21), 200, 27_861, 2**15),
        ((29, 29), 276, 27_858, 2**15),
        ((99, 99), 942, 25_196, 2**15),
        size=(49, 49),
        steps=466,
        start=["evolved_lattice"],
        generations=200,
        rng=0,
    ),
    _entry(
        "evolved_synchronisation",
        "synchronisation",
        ((21, 21), 200, 1_048_574, 2**20),
        ((29, 29), 276, 32_768, 2**15),
        ((49, 49), 466, 32_768, 2**15),
        ((99, 99), 942, 32_768, 2**15),
        size=(21, 21),
        steps=200,
        generations=400,
        rng=0,
    ),
)
EVOLVED = MappingProxyType({entry.name: entry for entry in _CATALOGUE})
