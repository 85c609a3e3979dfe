"""Exact control as a user would write it: a clause for each prime implicant, cell and step."""

import itertools
from functools import cache

import numpy as np
from numpy.typing import NDArray

import cellsteer as cs

MOST_WRITES = 12


@cache
def prime_implicants(rule: str) -> list[tuple[list[tuple[int, int]], int]]:
    """Return each as the places and signs of a clause's inputs, and the output that it forces."""
    table = cs.Rule.parse(rule).table.tolist()
    inputs = len(table).bit_length() - 1
    cubes, primes = set(zip(itertools.product((0, 1), repeat=inputs), table, strict=True)), []
    while cubes:
        wider = {
            (cube, out): [
                ((*cube[:i], 2, *cube[i + 1 :]), out)
                for i, bit in enumerate(cube)
                if bit < 2 and ((*cube[:i], 1 - bit, *cube[i + 1 :]), out) in cubes
            ]
            for cube, out in cubes
        }
        primes += sorted(cube for cube, merged in wider.items() if not merged)
        cubes = set(itertools.chain(*wider.values()))
    return [
        ([(i, 1 - 2 * bit) for i, bit in enumerate(cube) if bit < 2], out) for cube, out in primes
    ]


def predecessor(cells: NDArray) -> NDArray | None:
    """Return a predecessor in Life, on a torus."""
    before, after = _variables(2, *cells.shape)
    with _solver() as solver:
        _fix(solver, after, cells)
        for cell, block in zip(np.ndindex(cells.shape), _blocks(before), strict=True):
            _define(solver, "life", block, int(after[cell]), known=int(cells[cell]))
        return np.array(solver.get_model())[before - 1] > 0 if solver.solve() else None


def from_the_ends(rule: str, start: NDArray, target: NDArray, steps: int) -> bool:
    """Say whether free cells at both ends can take the cells between them to the target."""
    rows = _variables(steps + 1, len(start) + 2)
    with _solver() as solver:
        for row, following in itertools.pairwise(rows.tolist()):
            for x in range(len(start)):
                _define(solver, rule, row[x : x + 3], following[x + 1])
        _fix(solver, rows[0, 1:-1], start)
        _fix(solver, rows[-1, 1:-1], target)
        return solver.solve()


def fewest_flips(soup: NDArray, steps: int) -> int | None:
    """Return the fewest flips that empty a Life torus, trying 0, 1, 2 and so on."""
    from pysat.card import ITotalizer

    cells, flips, flipped = variables = _variables(3, steps + 1, *soup.shape)
    with _solver() as solver:
        _fix(solver, cells[0], soup)
        _fix(solver, cells[-1], 0 * soup)
        for step in range(steps):
            triples = variables[:, step].reshape(3, -1).T.tolist()
            outputs = cells[step + 1].ravel().tolist()
            for (a, b, c), block, out in zip(triples, _blocks(flipped[step]), outputs, strict=True):
                solver.append_formula([[-a, -b, -c], [a, b, -c], [a, -b, c], [-a, b, c]])
                _define(solver, "life", block, out)
        above = ITotalizer(flips[:-1].ravel().tolist(), MOST_WRITES, variables.size)
        solver.append_formula(above.cnf.clauses)
        return next((n for n in range(MOST_WRITES) if solver.solve([-above.rhs[n]])), None)


def _solver():
    from pysat.solvers import Solver

    return Solver("cadical195")


def _variables(*shape: int) -> NDArray:
    return np.arange(np.prod(shape)).reshape(shape) + 1


def _blocks(lattice: NDArray) -> list[list[int]]:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(lattice, 1, "wrap"), (3, 3))
    return windows.reshape(-1, 9).tolist()


def _fix(solver, variables: NDArray, cells: NDArray) -> None:
    solver.append_formula(np.where(cells, variables, -variables).reshape(-1, 1).tolist())


def _define(solver, rule: str, inputs: list[int], output: int, known: int | None = None) -> None:
    solver.append_formula(
        [sign * inputs[place] for place, sign in signs] + [output if state else -output]
        for signs, state in prime_implicants(rule)
        if state != known
    )
