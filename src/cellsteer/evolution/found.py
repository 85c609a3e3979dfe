"""What a search found, and what kind of rule each winner is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from cellsteer.base.checks import Floats
from cellsteer.displays import Displayed
from cellsteer.evolution.scoring import Score
from cellsteer.evolution.tasks import Task, spell_size
from cellsteer.rules import Rule
from cellsteer.rules.spaces import RuleSpace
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
    """The winners of a search, scored on starts that it never saw, as `evolve` returns them.

    Attributes
    ----------
    best : Rule
        Of the winners and the rules of `start`, the one with the highest score at `size`.
    score : Score
        Of `best`, on starts that played no part in choosing it either.
    method, task, size, steps
        As given to `evolve`.
    generations : int
        How many were bred.
    seed : int
        Pass it as `rng=`, with `generations=`, to repeat the search, even one stopped by the clock.
    space : named tuple
        The rules that were searched: their `neighbourhood`, `states`, `order` and `noise`. A winner
        may ignore some of its neighbours.
    start : tuple of Rule
        The rules that the search began from, if any.
    start_score : Score or None
        Of the best of those, as the search would run it, on the same starts as `score`.
    from_random : bool
        Whether it began from random rules alone.
    symmetry : str
        Those of the task's symmetries that `best` has, such as "mirror+swap", or "none".
    rules : tuple of Rule
        The winner of each run.
    scores : dict
        The `Score` of `rules` at each size. These chose `best`, so `score` is on other starts, and
        differs by chance.
    strategies : tuple of str, or None
        How each winner classifies density: "default", "block-expanding" or "particle". It needs
        the classic search on the density task at 0.5, and a test size of 599 or more.
    history : array of shape (runs, generations)
        The best fitness in training.

    Examples
    --------
    >>> import cellsteer as cs
    >>> found = cs.evolve(size=21, runs=2, generations=5, test_sizes=[49], rng=0)
    >>> found.best in found.rules, found.history.shape, list(found.scores)
    (True, (2, 5), [21, 49])
    """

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
        "from_random",
        "symmetry",
        "seed",
    )

    best: Rule
    score: Score
    method: Method
    task: Task
    size: Any
    steps: int
    generations: int
    seed: int
    space: RuleSpace = field(repr=False)
    start: tuple[Rule, ...]
    start_score: Score | None = field(repr=False)
    symmetry: str
    rules: tuple[Rule, ...] = field(repr=False)
    scores: Mapping[Any, Score] = field(repr=False)
    strategies: tuple[Kind, ...] | None = field(repr=False)
    history: Floats = field(repr=False)

    @property
    def from_random(self) -> bool:
        return not self.start

    def to_frame(self) -> DataFrame:
        """Return the history, with the columns run, generation and fitness."""
        table = tidy({"generation": np.arange(1, self.generations + 1)}, "fitness", self.history)
        return table.rename(columns={"replica": "run"})

    def summary(self) -> DataFrame:
        """Return a row for each run: its rule, a score and baseline for each size, its strategy."""
        import pandas as pd

        columns = {"run": range(len(self.rules)), "rule": list(map(str, self.rules))}
        scores = {f"score_{spell_size(size)}": score.value for size, score in self.scores.items()}
        baselines = {
            f"baseline_{spell_size(size)}": score.baseline for size, score in self.scores.items()
        }
        return pd.DataFrame(
            columns
            | scores
            | baselines
            | ({"strategy": self.strategies} if self.strategies else {})
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the best fitness against the generations, and the winner's score and baseline.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.
        """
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
