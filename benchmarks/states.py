"""Cell updates a second for many states, wide ranges and chances, on 1024² from random cells."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import cellsteer as cs
from benchmarks.harness import Cells, Entrant, optional, race, require_agreement, timed
from benchmarks.peers import golly, many_states, upattern
from benchmarks.peers.many_states import limits
from benchmarks.soups import STEPS, running
from benchmarks.table import Row, verdict, versus

SHAPE = (1024, 1024)
PEER_STEPS = 16  # A slow peer's rate does not depend on how long it runs.
GROWTH, LIGHTNING = 0.02, 1e-4


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _generations(folder)
        yield from _wide(folder)
        yield from _table(folder)
    yield _langton()
    yield from _chances()
    yield from _memory()


def _soup(states: int, shape: tuple[int, int] = SHAPE) -> Cells:
    return np.random.default_rng(0).integers(0, states, shape, dtype=np.uint8)


def _loop(loop: Callable[..., Cells], data: object, rule: cs.Rule, cells: Cells) -> Entrant:
    ours, theirs = cs.run(rule, cells, PEER_STEPS, rng=0), loop(cells, data, PEER_STEPS)
    if rule.random:
        ours, theirs = (np.bincount(each.ravel()) / each.size for each in (ours, theirs))
    require_agreement("Numba loop", theirs, ours, within=0.01 * rule.random)
    return timed("Numba loop", cells.size * PEER_STEPS, lambda: loop(cells, data, PEER_STEPS))


def _bgolly(rule: cs.Rule, cells: Cells, folder: Path, text: str, algorithm: str) -> object:
    def enter(name: str) -> Entrant:
        board = golly.Board(cells, folder, text, algorithm)
        require_agreement(name, board.population(4), np.count_nonzero(cs.run(rule, cells, 4)))
        steps = STEPS if algorithm == "Larger than Life" else 4
        return Entrant(name, cells.size * steps, lambda: board.stepping_seconds(steps))

    return optional(f"bgolly, {algorithm}", enter)


def _generations(folder: Path) -> Iterator[Row]:
    for text in "/2/3", "345/2/4", "345/26/8", "wireworld":
        rule = cs.Rule.parse(text)
        cs.compile_rule(rule)
        cells, cell, count = _soup(rule.states), *np.indices((rule.states, 9)).reshape(2, -1)
        table = rule.transition.outcomes_for(cell, (np.arange(8)[:, None] < count) * 1)
        peers = [_loop(many_states.counting, table.reshape(-1, 9), rule, cells)]
        if text == "/2/3":
            peers += [_bgolly(rule, cells, folder, text, "Generations")]
            peers += [optional("lifelib UTile", partial(_lifelib, rule=rule, folder=folder))]
        ours, *results = race(running(rule.name, rule, cells), *peers)
        yield from map(partial(versus, ours), results, (60, None, 2))


def _lifelib(name: str, rule: cs.Rule, folder: Path) -> Entrant:
    torus, cells = upattern.Torus(upattern.BRAIN_TILE_HEIGHT, folder), _soup(3)
    require_agreement(name, torus.run(cells, PEER_STEPS)[1], cs.run(rule, cells, PEER_STEPS))
    return Entrant(name, cells.size * STEPS, lambda: torus.run(cells, STEPS)[0])


def _wide(folder: Path) -> Iterator[Row]:
    """Bosco's rule and a majority vote. Neither dies out, which would leave bgolly no work."""
    for text, target in (
        ("R5,C0,M1,S34..58,B34..45,NM", 10),
        ("R50,C0,M1,S5101..10201,B5101..10201,NM", 5),
    ):
        rule, cells = cs.Rule.parse(text), _soup(2)
        peer = _bgolly(rule, cells, folder, text, "Larger than Life")
        yield versus(*race(running(text, rule, cells), peer), target=target)


def _table(folder: Path) -> Iterator[Row]:
    table, cells = np.random.default_rng(1).integers(0, 8, (8,) * 5, dtype=np.uint8), _soup(8)
    table.flat[0] = 0
    # A tree of Golly's reads north, west, east, south and the cell.
    leaves = table.transpose(0, 1, 3, 4, 2).reshape(-1, 8)
    nodes, first = [f"1 {' '.join(map(str, row))}" for row in leaves], 0
    for level in range(2, 6):
        children = np.arange(first, first := len(nodes)).reshape(-1, 8)
        nodes += [f"{level} {' '.join(map(str, row))}" for row in children]
    header = f"@RULE Random\n@TREE\nnum_states=8\nnum_neighbors=4\nnum_nodes={len(nodes)}\n"
    (folder / "Random.rule").write_text(header + "\n".join(nodes) + "\n")
    rule = cs.read_rule(folder / "Random.rule")
    ours, loop, bgolly = race(
        running("A random table of 8 states", rule, cells),
        _loop(many_states.eight_states, table.ravel(), rule, cells),
        _bgolly(rule, cells, folder, "Random", "RuleLoader"),
    )
    yield versus(ours, loop, target=1)
    yield versus(ours, bgolly, target=10)


def _langton() -> Row:
    """Langton's loops from Golly's collection, on the plane. The rate is in steps a second."""
    work, steps = "Langton's loops, 2,000 steps: steps a second", 2000
    folder = golly.collection()
    if folder is None:
        return Row(work, "skipped: Golly's collection is not installed")
    path, rules = folder / "Patterns/Loops/Langtons-Loops.rle", folder / "Rules"
    pattern = cs.read_pattern(path, rules=rules)
    board = golly.PatternFile(path, "RuleLoader", rules)
    ours = partial(cs.run, pattern, steps=steps, threads=1)
    require_agreement("bgolly", board.population(steps), np.count_nonzero(ours()))
    peer = Entrant("bgolly, RuleLoader", steps, lambda: board.stepping_seconds(steps))
    return versus(*race(timed(work, steps, ours), peer), target=1)


def _chances() -> Iterator[Row]:
    by_count = np.array([1 - 0.7 ** np.arange(5), [0.2] * 5, [0.05] * 5]) * 2**53
    for text, loop, data in (
        (f"forest_fire({GROWTH},{LIGHTNING})", many_states.forest_fire, limits(GROWTH, LIGHTNING)),
        ("sirs(0.3,0.2,0.05)", many_states.sirs, by_count.astype(np.uint64)),
        ("domany_kinzel(0.72,0.8)", many_states.domany_kinzel, limits(0.72, 0.8)),
        ("toom@n0.05", many_states.toom, limits(0.05)),
    ):
        rule = cs.Rule.parse(text)
        cs.compile_rule(rule)
        cells = _soup(rule.states)
        peers = [_loop(loop, data, rule, cells)]
        if loop is many_states.forest_fire:
            numpy = partial(many_states.numpy_fire, cells, GROWTH, LIGHTNING, PEER_STEPS)
            peers += [timed("NumPy", cells.size * PEER_STEPS, numpy), optional("Mesa, 100²", _mesa)]
        ours, *results = race(running(rule.name, rule, cells), *peers)
        yield from map(partial(versus, ours), results, (3, None, None))


def _mesa(name: str) -> Entrant:
    from benchmarks.peers.mesa_fire import Forest

    cells = _soup(3, (100, 100))
    forest = Forest(cells, GROWTH, LIGHTNING)
    require_agreement(
        name, forest.run(8).mean(), cs.run("forest_fire", cells, 8, rng=0).mean(), within=0.03
    )
    return timed(name, cells.size * PEER_STEPS, lambda: forest.run(PEER_STEPS))


def _memory() -> Iterator[Row]:
    for text in "B2/S/C8", "sirs", "bosco":
        cells = _soup(2, (8192, 8192))
        cs.run(text, cells[:64], 1, rng=0)
        tracemalloc.start()
        cs.run(text, cells, 64, rng=0, threads=1)
        size = tracemalloc.get_traced_memory()[1] / cells.size - 1
        tracemalloc.stop()
        work = f"{text}, 8192², memory beyond input and output"
        yield Row(
            work, f"{size:.2f} bytes a cell", target="2, halos apart", verdict=verdict(size < 2.05)
        )
