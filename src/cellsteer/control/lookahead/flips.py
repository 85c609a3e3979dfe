"""The fast designs, for two-state 3x3 rules: an agent flips its own cell, or declines."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cellsteer.base.checks import Integers, Mask
from cellsteer.control.controllers import Sight
from cellsteer.control.lookahead.agents import DOWN, VIEW, Chooser, Push, shares
from cellsteer.rules import Rule
from cellsteer.simulation.runs import random_cells
from cellsteer.simulation.trajectory import simulate

if TYPE_CHECKING:
    from cellsteer.control.lookahead.rollouts import Samples

_SAMPLE_DENSITIES = (0.25, 0.35, 0.5, 0.65)
_STEPS_A_PICTURE = 7  # Odd, so that both phases of whatever blinks are in the samples.
_WORK = 4_000  # As long as the engine takes for so many updates.


class Flips(NamedTuple):
    """Forecast on packed bits, under the rule without its noise and in parallel."""

    weights: tuple[int, ...]
    """Of the populations after one step, two steps, and so on."""
    guesses: int
    """At the cells outside the view. With none, the view's rim is taken to hold still."""
    least_gain: float
    """In cells, for which an agent flips."""
    pair_worth: float = 0.0
    """In cells, of each pair of live cells that touch after the last step."""

    def work(self, push: Push) -> int:
        return _WORK

    def chooser(self, push: Push) -> Chooser:
        from cellsteer.control.lookahead.rollouts import Rollouts

        world, rule = push.world, Rule.from_table(push.world.rule.table)
        rollouts = Rollouts(rule, self.weights, self.guesses, _samples(rule), self.pair_worth)
        way = push.way if world.counted else -push.way  # That of the live cells.
        blank = int(way == DOWN)
        stays_blank = rule.table[-blank] == blank

        def choose(sight: Sight, inside: Mask | None, pushing: Mask, answer: Integers) -> None:
            flipped = sight.cells[..., VIEW // 2, VIEW // 2] ^ 1
            if len(world.written) == 1:
                pushing = pushing & (flipped == world.written[0])
            # In a blank view that the rule keeps, one flip may fade where several together would
            # grow. None can lose anything there, so every agent makes it.
            seeding = pushing & (shares(sight.cells) == blank) & stays_blank
            growth = rollouts.growth(sight.cells, inside, pushing & ~seeding, sight.step)
            worthwhile = way * growth >= self.least_gain
            np.copyto(answer[..., -1], flipped, where=seeding | pushing & worthwhile)

        return choose


FLIPS = (
    Flips(weights=(0, 0, 1, 1, 1, 1, 1, 1, 1), guesses=64, least_gain=0.3),
    # A settled world improves only if agents also make flips that gain nothing yet.
    Flips(weights=(-1, 0, 9), guesses=0, least_gain=0.0),
    # Where live cells must cover the lattice, those that bunch together are the next to be spared.
    Flips(weights=(0, 1, 1), guesses=0, least_gain=-0.22, pair_worth=-0.15),
)


def can_flip(rule: Rule) -> bool:
    return (rule.dimensions, rule.states, rule.radius, rule.probabilistic) == (2, 2, 1, False)


@lru_cache(maxsize=2)
def _samples(rule: Rule) -> "Samples":
    """Return pictures of the rule left to itself, from a few random starts."""
    from cellsteer.control.lookahead.rollouts import SAMPLES_SHAPE, Samples

    pictures, *shape = SAMPLES_SHAPE
    starts = [random_cells(shape, start, rng=seed) for seed, start in enumerate(_SAMPLE_DENSITIES)]
    steps = pictures // len(starts) * _STEPS_A_PICTURE
    film = simulate(rule, starts, steps, every=_STEPS_A_PICTURE, frames=True, threads=1)
    return Samples.of(np.asarray(film.frames)[1:].reshape(SAMPLES_SHAPE))
