"""World steps a second through `cellsteer.reach`, and under the controllers at one replica."""

from collections.abc import Iterator
from functools import partial

import cellsteer as cs
from benchmarks.harness import Entrant, optional, race, timed
from benchmarks.soups import LIFE
from benchmarks.steer import AGENTS, MESA_STEPS, SIDE, mesa_agents
from benchmarks.table import Row, versus
from cellsteer.control.reaching import STRATEGIES

WORLD = cs.World(LIFE, (SIDE, SIDE))
STEPS, GREEDY_STEPS, REACH_STEPS, REPETITIONS = 10_000, 1000, 2000, 16


def rows() -> Iterator[Row]:
    cs.compile_rule(LIFE)
    yield _reach()
    *ours, mesa = race(
        _following(cs.Lookahead(target_density=0.0), "Lookahead to density 0"),
        _following(cs.Lookahead(target_density=1.0), "Lookahead to density 1"),
        _following(cs.Team(target_density=0.3), "Team to density 0.3"),
        optional(f"Mesa with SciPy, simple agents, {MESA_STEPS:,} steps", mesa_agents),
    )
    for result in ours:
        yield versus(result, mesa, target=1)
    for result in race(_greedy("life"), _greedy("sirs")):
        yield versus(result, mesa)


def _reach() -> Row:
    """Race `steer` over the same strategies, since what agents write changes what a step costs."""
    survey = partial(
        cs.reach, WORLD, agents=AGENTS, steps=REACH_STEPS, repetitions=REPETITIONS, rng=0, threads=1
    )
    ours, plain = race(
        timed(
            f"reach Life, {SIDE}², {AGENTS} agents, {REACH_STEPS:,} steps",
            survey().runs * REACH_STEPS,  # The noise at these settings decides how many runs.
            survey,
        ),
        timed(
            f"steer, the same {len(STRATEGIES):,} strategies",
            len(STRATEGIES) * REACH_STEPS,
            lambda: cs.steer(WORLD, STRATEGIES, agents=AGENTS, steps=REACH_STEPS, rng=0, threads=1),
        ),
    )
    return versus(ours, plain, target=1)


def _following(controller: cs.Controller, label: str) -> Entrant:
    return timed(
        f"{label}, Life, {SIDE}², {AGENTS} agents, {STEPS:,} steps",
        STEPS,
        lambda: cs.steer(WORLD, controller, agents=AGENTS, steps=STEPS, rng=0, threads=1),
    )


def _greedy(rule: str) -> Entrant:
    """The target lies between the ends, so that the agents never rest."""
    world, greedy = cs.World(rule, (SIDE, SIDE)), cs.Greedy(target_density=0.1)
    return timed(
        f"Greedy to density 0.1, {rule}, {SIDE}², {AGENTS} agents, {GREEDY_STEPS:,} steps",
        GREEDY_STEPS,
        lambda: cs.steer(world, greedy, agents=AGENTS, steps=GREEDY_STEPS, rng=0, threads=1),
    )
