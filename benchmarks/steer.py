"""World steps a second through `cellsteer.steer`, over all replicas, and epochs through `learn`."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import cellsteer as cs
from benchmarks.harness import Cells, Entrant, optional, race, require_agreement, timed
from benchmarks.peers import loops, steered
from benchmarks.soups import LIFE, soup
from benchmarks.table import Row, versus

SIDE, AGENTS, STEPS, REPLICAS = 100, 20, 5000, 64
MESA_STEPS = 1000
STRATEGY = np.array([0.5, 0, 0, 0, 1, 0, 0, 0, 0, 0])  # As the paper learns it in Life.

Steer = Callable[[loops.Probabilities, int, int], Cells]  # (strategy, agents, steps) -> cells

LEARNING_SIDE, TARGET, EPOCHS, RATE = 13, 2, 20_000, 0.01


def rows() -> Iterator[Row]:
    cs.compile_rule(LIFE)
    start, rng = soup(SIDE, SIDE), np.random.default_rng(0)

    def loop(strategy: loops.Probabilities, agents: int, steps: int) -> Cells:
        return loops.steer(loops.LIFE, start, strategy, agents, steps, rng)

    many, one, numba, mesa = race(
        _steering(f"{REPLICAS} replicas", REPLICAS),
        _steering("one replica", 1),
        _steering_peer("Numba loop", loop, STEPS),
        optional(f"Mesa with SciPy, {MESA_STEPS:,} steps", mesa_agents),
    )
    yield versus(many, numba, target=8)
    yield versus(many, mesa, target=150)
    yield versus(one, numba)
    yield versus(one, mesa)
    yield from other_worlds()
    yield _learning("one agent", 1)
    yield _learning("10 agents", 10)


def other_worlds() -> Iterator[Row]:
    epidemic = cs.World("sirs(0.3,0.2,0.05)", (SIDE, SIDE), written=(0, 2))
    yield _elsewhere(f"SIRS, {SIDE}²", epidemic, steered.epidemic, target=5)
    cs.compile_rule("W110")
    loop = partial(steered.ring, cs.Rule.parse("W110").table.copy())
    for size, target in (SIDE * SIDE, 5), (1000, None), (100, None):
        yield _elsewhere(f"W110, {size:,} cells", cs.World("W110", size), loop, target)


def _elsewhere(label: str, world: cs.World, loop: Callable[..., Cells], target: int | None) -> Row:
    """Check the peer by the density that a crowd of agents keeps."""
    slope, rng = np.linspace(0.9, 0.1, 10), np.random.default_rng(0)
    starts = cs.random_cells(world.shape, shares=world.shares, replicas=REPLICAS, rng=0)
    crowd = world.measured // 4
    theirs = world.density_of([loop(start, slope, crowd, 8, rng) for start in starts]).mean()
    ours = cs.steer(world, slope, agents=crowd, steps=8, start=starts, rng=0).held.mean()
    require_agreement("Numba loop", theirs, ours, within=0.5 / world.measured**0.5)
    options = {"agents": AGENTS, "steps": STEPS, "start": starts[0], "rng": 0, "threads": 1}
    result, peer = race(
        timed(
            f"steer {label}, {AGENTS} agents, {STEPS:,} steps, one replica",
            STEPS,
            lambda: cs.steer(world, slope, **options),
        ),
        timed("Numba loop", STEPS, lambda: loop(starts[0], slope, AGENTS, STEPS, rng)),
    )
    return versus(result, peer, target=target)


def _steering(label: str, replicas: int) -> Entrant:
    world = cs.World(LIFE, (SIDE, SIDE))
    return timed(
        f"steer Life, {SIDE}², {AGENTS} agents, {STEPS:,} steps, {label}",
        replicas * STEPS,
        lambda: cs.steer(
            world, STRATEGY, agents=AGENTS, steps=STEPS, replicas=replicas, rng=0, threads=1
        ),
    )


def _steering_peer(name: str, steer: Steer, steps: int) -> Entrant:
    """Check the peer's world exactly, with no agents, and its agents by the density they keep."""
    start, world = soup(SIDE, SIDE), cs.World(LIFE, (SIDE, SIDE))
    require_agreement(name, steer(STRATEGY, 0, 16), cs.run(LIFE, start, steps=16))
    crowd, slope = SIDE * SIDE, np.linspace(0.9, 0.1, 10)
    ours = cs.steer(world, slope, agents=crowd, steps=8, start=start, rng=0)
    require_agreement(name, steer(slope, crowd, 8).mean(), ours.cells.mean(), within=4 / SIDE)
    return timed(name, steps, lambda: steer(STRATEGY, AGENTS, steps))


def mesa_agents(name: str) -> Entrant:
    from benchmarks.peers import mesa_model

    return _steering_peer(name, partial(mesa_model.steer, soup(SIDE, SIDE)), MESA_STEPS)


def _learning(label: str, agents: int) -> Row:
    start, rng = soup(LEARNING_SIDE, LEARNING_SIDE), np.random.default_rng(0)

    def ours(rule: str) -> cs.Lesson:
        world = cs.World(rule, start.shape)
        return cs.learn(
            world, target_count=TARGET, agents=agents, epochs=EPOCHS, rate=RATE, rng=0, threads=1
        )

    def loop(table: Cells) -> loops.Probabilities:
        return loops.learn(table, start, TARGET, agents, EPOCHS, RATE, rng)

    # In the identity world, learning settles on the same strategy whatever the seed.
    require_agreement("Numba loop", loop(loops.IDENTITY), ours("I").probabilities, within=0.2)
    name = f"learn Life, {LEARNING_SIDE}², {EPOCHS:,} epochs, {label}"
    result, peer = race(
        timed(name, EPOCHS, lambda: ours(LIFE)),
        timed("Numba loop", EPOCHS, lambda: loop(loops.LIFE)),
    )
    return versus(result, peer, target=2)
