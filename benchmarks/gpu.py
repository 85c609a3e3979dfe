"""The GPU engine, against JAX on the same card and against two of the processor's cores."""

from collections.abc import Iterator
from functools import partial

import cellsteer as cs
from benchmarks.evolve import restless_tables
from benchmarks.harness import Entrant, Result, optional, race, require_agreement, seconds, timed
from benchmarks.soups import soup
from benchmarks.table import Row, verdict, versus
from cellsteer.engines.cuda.gpu import connect

SCORE_UPDATES, JAX_RINGS = 10**12, 2**17
SIDES, STEPS, JAX_STEPS = (8192, 16384), 4096, 128
CLASSIC_RUNS, CLASSIC_SECONDS = 300, 10
REACH_STEPS = 10_000


def rows() -> Iterator[Row]:
    table = next(restless_tables())
    small, large, jax = race(
        _scoring(table, 149),
        _scoring(table, 999),
        optional("JAX uint8", partial(_jax_rings, table)),
    )
    yield _at_least(small, 5e12)
    yield versus(small, jax, target=15)
    yield versus(large, small, target=0.5)
    for side in SIDES:
        for rule in ("B3/S23", "B3678/S34678"):
            cells = soup(side, side)
            peers = [optional("JAX uint8", partial(_jax_life, cells))] * (rule == "B3/S23")
            ours, *others = race(_running(rule, cells), *peers)
            yield _at_least(ours, 15e12)
            yield from (versus(ours, other, target=50) for other in others)
    yield _classic()
    yield _reach()


def _at_least(result, rate: float) -> Row:
    row = versus(result, Result("", rate), target=1)
    return Row(row.work, row.ours, target=row.theirs, verdict=row.verdict)


def _scoring(table, size: int) -> Entrant:
    def score(samples: int, device: str) -> cs.Score:
        return cs.score(cs.Rule(table), size=size, samples=samples, rng=0, device=device)

    require_agreement("the card", score(999, "cuda").tried, score(999, "cpu").tried)
    samples = SCORE_UPDATES // (2 * size * size)
    name = f"score a rule that never settles, size {size}"
    return timed(name, samples * 2 * size * size, partial(score, samples, "cuda"))


def _jax_rings(table, name: str) -> Entrant:
    from jax import device_put

    from benchmarks.peers import jax_arrays

    rings = device_put(soup(JAX_RINGS, 149))
    return timed(
        name, rings.size * 298, lambda: jax_arrays.rings(table, rings, 298).block_until_ready()
    )


def _running(rule: str, cells) -> Entrant:
    """The cells begin and end on the card, as JAX's do."""
    there = connect().flat(cells).reshape(cells.shape)
    require_agreement(
        "the card", cs.run(rule, there, 17).get()[::97], cs.run(rule, cells, 17)[::97]
    )

    def run() -> None:
        cs.run(rule, there, STEPS)
        connect().wait()

    return timed(f"{rule}, {len(cells)}², {STEPS:,} steps", cells.size * STEPS, run)


def _jax_life(cells, name: str) -> Entrant:
    from jax import device_put

    from benchmarks.peers import jax_arrays

    there = device_put(cells)
    return timed(
        name, cells.size * JAX_STEPS, lambda: jax_arrays.life(there, JAX_STEPS).block_until_ready()
    )


def _classic() -> Row:
    cs.evolve(generations=1, test_samples=1, device="cuda")  # Compiles.
    took = seconds(lambda: cs.evolve(runs=CLASSIC_RUNS, rng=0, device="cuda"))
    name = f"classic, {CLASSIC_RUNS} runs, with the winners scored at three sizes"
    return Row(
        name,
        f"{took:.1f} s",
        target=f"under {CLASSIC_SECONDS} s",
        verdict=verdict(took < CLASSIC_SECONDS),
    )


def _reach() -> Row:
    found = {}

    def reach(device: str) -> None:
        world = cs.World("life", (100, 100))
        found[device] = cs.reach(world, steps=REACH_STEPS, rng=0, threads=2, device=device)

    ours, cores = race(
        timed("reach, Life, 100², 20 agents: steps", REACH_STEPS, partial(reach, "cuda")),
        timed("two cores", REACH_STEPS, partial(reach, "cpu")),
    )
    require_agreement("the card", found["cuda"].densities, found["cpu"].densities)
    return versus(ours, cores, target=20)
