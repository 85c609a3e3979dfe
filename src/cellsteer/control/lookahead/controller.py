"""Agents that land at random, and simulate a write before they make it."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells, Floats, real_number
from cellsteer.control.controllers import PASS, Policy, Setting, Sight
from cellsteer.control.feedback import Feedback
from cellsteer.control.steering import steer
from cellsteer.control.world import World
from cellsteer.rules import Rule
from cellsteer.rules.coverage import covered
from cellsteer.simulation.runs import random_cells
from cellsteer.simulation.trajectory import simulate

if TYPE_CHECKING:
    from cellsteer.control.lookahead.rollouts import Rollouts, Samples

_VIEW = 7
_DOWN, _UP = -1, 1

_SAMPLE_DENSITIES = (0.25, 0.35, 0.5, 0.65)
_STEPS_A_PICTURE = 7  # Odd, so that both phases of whatever blinks are in the samples.
_PILOT_SHAPE, _PILOT_STEPS, _PILOT_AGENTS = (48, 48), 1_000, 20
_TRIALS, _LOSSES_TO_GIVE_UP = 8, 7


class _Design(NamedTuple):
    weights: tuple[int, ...]
    """Of the populations after one step, two steps, and so on."""
    guesses: int
    """At the cells outside the view. With none, the view's rim is taken to hold still."""
    least_gain: float
    """In cells, for which an agent flips."""


_DESIGNS = (
    _Design(weights=(0, 0, 1, 1, 1, 1, 1, 1, 1), guesses=64, least_gain=0.3),
    # A settled world improves only if agents also make flips that gain nothing yet.
    _Design(weights=(-1, 0, 9), guesses=0, least_gain=0.0),
)
_IDLE = _Design(weights=(1,), guesses=0, least_gain=math.inf)


@dataclass(frozen=True)
class Lookahead:
    """A controller whose agents flip a cell if, a few steps on, that moves the density their way.

    An agent lands at random. It knows the rule, the target, its 7x7 view, and two running means of
    its own views. The rule must be deterministic, with parallel updates.

    Parameters
    ----------
    target_density : float, default 0
        The density to hold. 0 and 1 mean as low or as high as the agents can push it.

    Examples
    --------
    >>> import cellsteer as cs
    >>> outcome = cs.steer(cs.World("I", (8, 8)), cs.Lookahead(0), steps=100, rng=0)
    >>> print(outcome.sees, outcome.held)
    7x7 view 0.0
    """

    target_density: float = 0.0
    view: ClassVar[int] = _VIEW

    def __post_init__(self) -> None:
        real_number("target_density", self.target_density, 0, 1)

    def begin(self, setting: Setting) -> Policy:
        """Return the policy of one run. The first run under a rule studies the rule.

        Parameters
        ----------
        setting : Setting
        """
        rule = covered(setting.world.rule, "Lookahead", dimensions=2)
        target = float(self.target_density)
        ways = [way for way, needed in ((_DOWN, target < 1), (_UP, target > 0)) if needed]
        agents = math.ceil(
            setting.writes * math.prod(_PILOT_SHAPE) / math.prod(setting.world.shape)
        )
        designs = {
            way: _IDLE if _backfires(rule, way, agents) else _best_design(rule, way) for way in ways
        }
        return _Agents(setting, target, designs)


@dataclass(frozen=True)
class _Pilot:
    """Pushes one way with one design."""

    way: int
    design: _Design
    view: ClassVar[int] = _VIEW

    def begin(self, setting: Setting) -> Policy:
        return _Agents(setting, self.way == _UP, {self.way: self.design})


class _Agents:
    """The agents of one run, with a design for each way that they may have to push."""

    def __init__(self, setting: Setting, target: float, designs: dict[int, _Design]) -> None:
        self._rule, self._target, self._designs = setting.world.rule, target, designs
        self._feedback = (
            Feedback(setting, target, _VIEW) if len(designs) > 1 and setting.writes else None
        )
        self._everybody = np.ones((setting.replicas, setting.writes), np.bool_)
        self._growth = np.zeros(self._everybody.shape)

    def __call__(self, sight: Sight) -> ArrayLike:
        answer = np.full(self._growth.shape, PASS)
        flipped = sight.cells[..., _VIEW // 2, _VIEW // 2] ^ 1
        densities = np.einsum("...ij->...", sight.cells) / _VIEW**2
        sides = self._sides(sight.step, densities)
        for way, rollouts in self._rollouts.items():
            # In a blank view that the rule keeps, one flip may fade where several together would
            # grow. None can lose anything there, so every agent makes it.
            blank, pushing = int(way == _DOWN), sides[way]
            seeding = pushing & (densities == blank) & (self._rule.table[-blank] == blank)
            rollouts.predict(sight.cells, pushing & ~seeding, sight.step, self._growth)
            worthwhile = way * self._growth >= self._designs[way].least_gain
            np.copyto(answer, flipped, where=seeding | pushing & worthwhile)
        return answer

    def explain(self, cells: Cells, steps: int) -> str:
        """Tell of a push that was needed, and that the pilot ruled out."""
        densities = cells.mean(axis=(1, 2))
        return "; ".join(
            f"the agents never push {word}, since in trials so few did worse than none"
            for way, word in ((_DOWN, "down"), (_UP, "up"))
            if self._designs.get(way) == _IDLE and (way * (self._target - densities) > 0).any()
        )

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the rollouts, which hold addresses of this process's compiled code."""
        return {name: value for name, value in vars(self).items() if name != "_rollouts"}

    @cached_property
    def _rollouts(self) -> dict[int, "Rollouts"]:
        from cellsteer.control.lookahead.rollouts import Rollouts

        return {
            way: Rollouts(self._rule, design.weights, design.guesses, _samples(self._rule))
            for way, design in self._designs.items()
            if design != _IDLE
        }

    def _sides(self, step: int, densities: Floats) -> dict[int, NDArray[np.bool_]]:
        """Return who pushes which way."""
        if self._feedback is None:
            return dict.fromkeys(self._designs, self._everybody)
        rising = self._feedback.wants_more(step, densities)
        return {_DOWN: ~rising, _UP: rising}


@lru_cache(maxsize=1024)
def _best_design(rule: Rule, way: int) -> _Design:
    """Return the design that pushes a small world of this rule the farthest."""
    return max(_DESIGNS, key=lambda design: _push(rule, way, design, _PILOT_AGENTS, 1).item())


@lru_cache(maxsize=1024)
def _backfires(rule: Rule, way: int, agents: int) -> bool:
    """Say whether so few agents do worse than none: a gain soon can be a loss later."""
    if not 0 < agents <= _PILOT_AGENTS:
        return False
    pushed = _push(rule, way, _best_design(rule, way), agents, _TRIALS)
    alone = _push(rule, way, _IDLE, 0, _TRIALS)
    return bool(np.count_nonzero(pushed < alone) >= _LOSSES_TO_GIVE_UP)


def _push(rule: Rule, way: int, design: _Design, agents: int, replicas: int) -> Floats:
    """Return how far each replica of a small world goes this way, always from the same starts."""
    world, pilot = World(rule, _PILOT_SHAPE), _Pilot(way, design)
    outcome = steer(
        world, pilot, steps=_PILOT_STEPS, agents=agents, replicas=replicas, rng=0, threads=1
    )
    return np.asarray(way * outcome.density[:, _PILOT_STEPS // 2 :].mean(axis=1))


@lru_cache(maxsize=2)
def _samples(rule: Rule) -> "Samples":
    """Return pictures of the rule left to itself, from a few random starts."""
    from cellsteer.control.lookahead.rollouts import SAMPLES_SHAPE, Samples

    pictures, *shape = SAMPLES_SHAPE
    starts = [random_cells(shape, start, rng=seed) for seed, start in enumerate(_SAMPLE_DENSITIES)]
    steps = pictures // len(starts) * _STEPS_A_PICTURE
    film = simulate(rule, starts, steps, every=_STEPS_A_PICTURE, frames=True, threads=1)
    return Samples.of(np.asarray(film.frames)[1:].reshape(SAMPLES_SHAPE))
