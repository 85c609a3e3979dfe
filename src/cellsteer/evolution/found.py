"""What a search found, and what kind of rule each winner is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from cellsteer.base.checks import Floats
from cellsteer.displays import Displayed
from cellsteer.evolution.scoring import Score
from cellsteer.evolution.tasks import Task
from cellsteer.rules import Rule
from cellsteer.simulation.trajectory import tidy

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

Method: TypeAlias = Literal["classic", "islands"]
Kind: TypeAlias = Literal["default", "block-expanding", "particle"]

LONG_RING = 599
"""From this size on, expanding blocks scores hardly more than a guess."""

_ABOVE_CHANCE = 0.6


@dataclass(frozen=True, eq=False)
class Found(Displayed):
    """The winners of a search, scored on rings that it never saw."""

    _shown = (
        "best",
        "score.value",
        "score.low",
        "score.high",
        "score.baseline",
        "method",
        "task",
        "size",
        "steps",
        "generations",
        "seed",
    )

    best: Rule
    score: Score
    """Of `best`, on rings that played no part in choosing it either."""
    method: Method
    task: Task
    size: int
    steps: int
    generations: int
    seed: int
    """With `generations=`, pass it as `rng=` to repeat the search."""
    rules: tuple[Rule, ...] = field(repr=False)
    """The winner of each run."""
    scores: Mapping[int, Score] = field(repr=False)
    """Of `rules`, by ring size."""
    strategies: tuple[Kind, ...] | None = field(repr=False)
    """How each winner classifies density, after the classic search on that task."""
    history: Floats = field(repr=False)
    """The best fitness in training, (runs, generations)."""

    def to_frame(self) -> DataFrame:
        """Return the history, with the columns run, generation and fitness."""
        table = tidy({"generation": np.arange(1, self.generations + 1)}, "fitness", self.history)
        return table.rename(columns={"replica": "run"})

    def summary(self) -> DataFrame:
        """Return a row for each run: its rule, a score and baseline for each size, its strategy."""
        import pandas as pd

        columns = {"run": range(len(self.rules)), "rule": list(map(str, self.rules))}
        scores = {f"score_{size}": score.value for size, score in self.scores.items()}
        baselines = {f"baseline_{size}": score.baseline for size, score in self.scores.items()}
        return pd.DataFrame(
            columns
            | scores
            | baselines
            | ({"strategy": self.strategies} if self.strategies else {})
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the best fitness against the generations, and the winner's score and baseline."""
        from cellsteer import plots

        return plots.fitness(self.history, ax, score=self.score.value, baseline=self.score.baseline)


def kinds(on_uniform_rings: Floats, on_long_rings: Floats) -> tuple[Kind, ...]:
    """Sort density classifiers by two scores.

    A default rule is near chance even on density-uniform rings, most of which are easy. A particle
    rule is above chance even on long unbiased rings. What lies between expands blocks.
    """
    return tuple(
        "default"
        if easy < _ABOVE_CHANCE
        else "block-expanding"
        if long < _ABOVE_CHANCE
        else "particle"
        for easy, long in zip(on_uniform_rings, on_long_rings, strict=True)
    )
