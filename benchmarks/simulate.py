"""Cell updates a second through `cellsteer.run`, from random cells."""

import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import cellsteer as cs
from benchmarks.harness import (
    Cells,
    Entrant,
    Result,
    Skipped,
    optional,
    race,
    require_agreement,
    timed,
)
from benchmarks.peers import golly, loops, upattern
from benchmarks.soups import HUGE, LIFE, REPLICAS, STEPS, running, soup
from benchmarks.table import Row, versus

SOUP = (2048, 2048)
RANDOM_RULES = 6
# Shorter than STEPS: the check is exact, and one wrong cell shows.
CHECKED_STEPS = 16


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lifelib = _lifelib(upattern.PORTABLE_TILE_HEIGHT, folder)
        yield from _as_data(lifelib)
        yield from _life(lifelib, folder)
        yield from _outer_totalistic(lifelib)
        yield from _shapes(lifelib)
    yield from _random_updates()


def _as_data(lifelib: Entrant | Skipped) -> Iterator[Row]:
    cells = soup(*SOUP)
    field = [running("Life, 2048², rule as data", LIFE, cells), *_rule_field("rule as data")]
    # A rule's first call may compile a general circuit; a later kernel would be the rule's own.
    for rule in LIFE, *_random_rules():
        cs.run(rule, cells, steps=1, threads=1)
    general = _cached_kernels()
    peer, life, *others = race(lifelib, *field)
    for ours in life, *_slowest_and_others(others):
        if _cached_kernels() != general:
            ours = Skipped(ours.name, "a rule ran long enough to be compiled")
        yield versus(ours, peer, target=3 if ours is life else 2)


def _cached_kernels() -> set[Path]:
    return set(Path(os.environ["CELLSTEER_CACHE"]).rglob("*"))


def _life(lifelib: Entrant | Skipped, folder: Path) -> Iterator[Row]:
    cs.compile_rule(LIFE)
    ours, narrow_tiles, wide_tiles, jax, bgolly, cellpylib = race(
        running("Life, 2048², once compiled", LIFE, soup(*SOUP)),
        lifelib,
        _lifelib(upattern.AVX512_TILE_HEIGHT, folder),
        optional("JAX uint8", _jax),
        optional("bgolly", partial(_bgolly, folder=folder)),
        optional("CellPyLib, 64², 16 steps", _cellpylib),
    )
    yield versus(ours, narrow_tiles, target=5)
    yield versus(ours, wide_tiles)
    yield versus(ours, jax, target=20)
    yield versus(ours, bgolly)
    yield versus(ours, cellpylib)


def _outer_totalistic(lifelib: Entrant | Skipped) -> Iterator[Row]:
    for rule in _random_rules():
        cs.compile_rule(rule)
    peer, *results = race(lifelib, *_rule_field("once compiled"))
    for ours in _slowest_and_others(results):
        yield versus(ours, peer, target=1)


def _random_rules() -> list[str]:
    """Return RANDOM_RULES Moore rules, then a von Neumann and a hexagonal one."""
    rng = np.random.default_rng(0)

    def counts(neighbours: int) -> str:
        return "".join(map(str, np.flatnonzero(rng.integers(0, 2, neighbours + 1))))

    kinds = [(8, "")] * RANDOM_RULES + [(4, "V"), (6, "H")]
    return [f"B{counts(size)}/S{counts(size)}{suffix}" for size, suffix in kinds]


def _rule_field(circuit: str) -> list[Entrant]:
    cells = soup(*SOUP)
    return [running(f"{rule}, 2048², {circuit}", rule, cells) for rule in _random_rules()]


def _slowest_and_others(results: list[Result | Skipped]) -> list[Result | Skipped]:
    moore = [result for result in results[:RANDOM_RULES] if isinstance(result, Result)]
    slowest = min(moore, key=lambda result: result.rate)
    named = Result(f"Slowest of {RANDOM_RULES}: {slowest.name}", slowest.rate)
    return [named, *results[RANDOM_RULES:]]


def _shapes(lifelib: Entrant | Skipped) -> Iterator[Row]:
    peer, *results = race(
        lifelib,
        running("Life, 256 replicas of 100²", LIFE, soup(*REPLICAS)),
        running("Life, 1000x999", LIFE, soup(1000, 999)),
        running("Life, 16384²", LIFE, soup(*HUGE)),
    )
    for ours in results:
        yield versus(ours, peer, target=4)
    cs.compile_rule("W110")
    ring = running("W110, one ring of a million cells", "W110", soup(10**6))
    yield versus(*race(ring, running("Life, 2048²", LIFE, soup(*SOUP))), target=1)


def _random_updates() -> Iterator[Row]:
    minority = (np.arange(10) <= 2).astype(np.uint8)
    noisy_life = np.where(loops.LIFE, 0.9, 0.05)
    probabilistic = "P:" + ",".join(map(str, noisy_life.flat))
    for name, rule, loop in (
        ("Serial MLE2s", "MLE2s", partial(loops.serial, minority)),
        ("Mixed Life", f"{LIFE}@m0.5", partial(loops.mixed, loops.LIFE, 0.5)),
        ("Probabilistic Life", probabilistic, partial(loops.probabilistic, noisy_life)),
    ):
        for side, steps in (100, 1000), (1024, 16):
            yield _against_loop(f"{name}, {side}², {steps:,} steps", rule, loop, side, steps)


def _against_loop(name: str, rule: str, loop: Callable[..., Cells], side: int, steps: int) -> Row:
    cells, rng = soup(side, side), np.random.default_rng(0)
    cs.compile_rule(rule)
    ours = cs.run(rule, cells, steps=steps, rng=0, threads=1)
    # A final density varies between seeds by about 1 / side.
    require_agreement(name, loop(cells, steps, rng).mean(), ours.mean(), within=4 / side)
    entrant = timed("Numba loop", cells.size * steps, lambda: loop(cells, steps, rng))
    result, peer = race(running(name, rule, cells, steps), entrant)
    return versus(result, peer, target=2)


def _life_after(cells: Cells) -> Cells:
    return cs.run(LIFE, cells, steps=CHECKED_STEPS, threads=1)


def _lifelib(tile_height: int, folder: Path) -> Entrant | Skipped:
    def enter(name: str) -> Entrant:
        torus = upattern.Torus(tile_height, folder)
        cells = soup(*torus.shape)
        require_agreement(name, torus.run(cells, CHECKED_STEPS)[1], _life_after(cells))
        return Entrant(name, cells.size * STEPS, lambda: torus.run(cells, STEPS)[0])

    height, width = upattern.torus_shape(tile_height)
    return optional(f"lifelib VTile{tile_height}, Life, {height}x{width}", enter)


def _jax(name: str) -> Entrant:
    from benchmarks.peers import jax_arrays

    cells = soup(*SOUP)
    require_agreement(name, jax_arrays.life(cells, CHECKED_STEPS), _life_after(cells))
    return timed(name, cells.size * STEPS, lambda: np.asarray(jax_arrays.life(cells, STEPS)))


def _bgolly(name: str, folder: Path) -> Entrant:
    cells = soup(*SOUP)
    board = golly.Board(cells, folder)
    require_agreement(name, board.population(CHECKED_STEPS), np.count_nonzero(_life_after(cells)))
    return Entrant(name, cells.size * STEPS, lambda: board.stepping_seconds(STEPS))


def _cellpylib(name: str) -> Entrant:
    from benchmarks.peers import cellpy

    cells = soup(64, 64)
    life = partial(cellpy.life, cells, CHECKED_STEPS)
    require_agreement(name, life(), _life_after(cells))
    return timed(name, cells.size * CHECKED_STEPS, life)
