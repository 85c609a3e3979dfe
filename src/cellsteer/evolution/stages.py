"""A stage of the island search."""

from collections.abc import Sequence
from typing import NamedTuple


class Stage(NamedTuple):
    islands: int
    parents: int
    children: int
    generations: int
    race: tuple[int, ...] = (64, 192)
    """The trials in each heat. The field shrinks from all the children to the parents' number."""
    difficulty: float = 1.0
    """Of the starts, from 0 to 1, which is the real problem."""
    sides: float = 1.0
    """The share of the real problem's sides, if it can be posed smaller."""
    steps: float = 1.0
    """The share of that smaller problem's steps."""
    crossover: float = 0.4
    mutations: tuple[int, int] = (1, 3)
    """The fewest and the most in a child."""
    narrow: bool = False
    """Whether it breeds shorter genomes, if there are any, for a later stage to widen.

    Such stages come first in a pass from random founders, and are not open to the champion.
    """
    open_to_champion: bool = False
    """Whether the champion of an earlier pass may win an island."""
    caution: float = 0.0
    """The error of one trial, by which an island's leader must be sure, and not only ahead."""
    finals: tuple[int, ...] = (8192,)
    """The trials in each of the heats that a rival must win to become the champion."""
    finals_every: int = 8

    def on_the_real_problem(self) -> "Stage":
        return self._replace(difficulty=1.0, sides=1.0, steps=1.0, narrow=False)


def first_pass(stages: Sequence[Stage]) -> int:
    """Return the generations before the search first begins again from new founders."""
    ends = (n for n in range(1, len(stages)) if stages[n].islands > stages[n - 1].islands)
    return sum(stage.generations for stage in stages[: next(ends, None)])
