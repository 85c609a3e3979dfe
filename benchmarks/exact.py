"""Seconds for exact control, clauses included, against plain clauses in CaDiCaL 1.9.5.

Each problem is solved once by each, in turn, and the answers are compared. The time is that of the
processor. Our replay of each plan counts; the search for a rule's prime implicants does not.
"""

import importlib.util
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

import cellsteer as cs
from benchmarks.harness import Cells, require_agreement
from benchmarks.peers import plain_sat
from benchmarks.table import Row, verdict

BOARDS, SIDE, AGE = 200, 25, 6
RING, PAIRS = 100, 10
SOUP, SOUP_STEPS, SOUP_SEEDS = (12, 12), 3, (0, 3, 4)
SECONDS = 600


def rows() -> Iterator[Row]:
    if not importlib.util.find_spec("pysat"):
        yield Row("exact control", verdict="skipped: python-sat is not installed")
        return
    yield predecessors()
    yield from map(from_the_ends, ("W30", "W150"))
    yield fewest_flips()


def predecessors() -> Row:
    def theirs(board: Cells) -> bool:
        return plain_sat.predecessor(board) is not None

    def ours(board: Cells) -> bool:
        return cs.predecessor("life", board, seconds=SECONDS).status == "found"

    rng, boards = np.random.default_rng(0), []
    while len(boards) < BOARDS:
        board = cs.run("life", rng.random((SIDE, SIDE)) < rng.uniform(0.01, 0.99), AGE)
        boards += [board] * int(board.any())
    name = f"`predecessor`, {BOARDS} Life boards of {SIDE}², all found"
    return _compared(name, ours, theirs, boards, target=3, expected=True)


def from_the_ends(rule: str) -> Row:
    ends = np.isin(np.arange(RING + 2), (0, RING + 1))
    world = cs.World(rule, RING + 2, actuators=ends, region=~ends)

    def theirs(pair: Cells) -> bool:
        return plain_sat.from_the_ends(rule, *pair[:, ~ends], RING)

    def ours(pair: Cells) -> bool:
        return cs.solve_control(world, *pair, steps=RING).status == "found"

    pairs = cs.random_cells((2, RING + 2), replicas=PAIRS, rng=0)
    name = f"`{rule}` from both ends, {RING} cells and steps, {PAIRS} pairs"
    return _compared(name, ours, theirs, list(pairs), target=1, expected=True)


def fewest_flips() -> Row:
    def ours(soup: Cells) -> int | None:
        world = cs.World("life", SOUP)
        answer = cs.solve_control(world, soup, 0 * soup, SOUP_STEPS, None, "writes", SECONDS)
        return answer.lower_bound if answer.least else None

    soups = [np.random.default_rng(seed).integers(0, 2, SOUP) for seed in SOUP_SEEDS]
    name = f"Fewest writes that empty Life on {SOUP[0]}² in {SOUP_STEPS} steps, {len(soups)} soups"
    return _compared(name, ours, partial(plain_sat.fewest_flips, steps=SOUP_STEPS), soups, target=1)


def _compared(
    name: str,
    ours: Callable[[Cells], object],
    theirs: Callable[[Cells], object],
    problems: Sequence[Cells],
    target: float,
    expected: object = None,
) -> Row:
    spent = {ours: 0.0, theirs: 0.0}
    for solve in spent:  # The first call compiles, or finds the prime implicants.
        solve(0 * problems[0])
    for problem in problems:
        answers = []
        for solve in spent:
            began = time.process_time()
            answers.append(solve(problem))
            spent[solve] += time.process_time() - began
        require_agreement(name, answers, expected or answers[0])
    ratio = spent[theirs] / spent[ours]
    our_mean, their_mean = (f"{total / len(problems):.3f} s each" for total in spent.values())
    met = verdict(ratio >= target)
    return Row(name, our_mean, "plain clauses", their_mean, f"{ratio:.2f}x", f"{target}x", met)
