"""The values of one policy, whose transitions are a Markov chain."""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from scipy import sparse

from cellsteer.base.checks import Floats
from cellsteer.base.limits import memory_limit
from cellsteer.planning.accuracy import ROUNDING, magnitude
from cellsteer.planning.mdp.process import Matrix, expected

_BURST = 2  # Steps of a policy between two looks at its progress.
_MAX_BURSTS = 8
_FEW_STATES = 400  # Even a full factorisation of these takes milliseconds.
_KRYLOV_TOLERANCE = 1e-5  # The caller refines.
_QUICK_CYCLES = 3  # Of about 30 products each.
_MAX_CYCLES = 30
_CYCLE_COST = 50  # For each entry, in the units in which a factorisation costs width ** 3.
_FACTOR_BYTES = 400  # For each width ** 2.
_HUBS = 200
_SECONDS_UNNOTICED = 0.05


def take_steps(
    chain: Matrix, rewards: Floats, values: Floats, settled: Callable[[Floats], bool]
) -> Floats:
    """Follow a discounted chain for a few steps, or until the changes of a step are `settled`."""
    for _ in range(_MAX_BURSTS):
        for _ in range(_BURST):
            previous, values = values, expected(chain, values)
            values += rewards
        if settled(values - previous):
            break
    return values


def sum_paths(chain: Matrix, rewards: Floats, discount: float) -> Floats:
    """Evaluate a policy that leaves nothing to chance. Each round doubles the steps summed."""
    end = len(rewards)
    successors, values = np.full(end + 1, end), np.append(rewards, 0)
    successors[np.flatnonzero(np.diff(chain.indptr))] = chain.indices
    while discount > math.ulp(1):
        values += discount * values.take(successors)
        successors, discount = successors.take(successors), discount**2
    return values[:end]


class Evaluator:
    """Solves the linear systems of successive policies.

    Narrow graphs, such as chains and grids, mix slowly but factorise with little fill-in. Wide
    ones, such as random graphs, would fill in, but have few slow modes, which suits Krylov methods.
    """

    def __init__(self) -> None:
        self._mixes = True

    def solve(self, chain: Matrix, rewards: Floats, discount: float, damping: float) -> Floats:
        """Return the chain's values, nearly, if each step also ends it with chance `damping`."""
        scale = magnitude(rewards)
        if not scale:
            return rewards
        return scale * self._solve(_system(chain, discount, damping), rewards / scale)

    def _solve(self, system: Matrix, rewards: Floats) -> Floats:
        if len(rewards) <= _FEW_STATES:
            return _factorised(system, rewards)
        if self._mixes:
            scaling = sparse.diags_array(1 / system.diagonal())
            values, self._mixes = _krylov(system, rewards, scaling, _QUICK_CYCLES)
            if self._mixes:
                return values
        width = _width(system)
        cycles = width**3 // (_CYCLE_COST * system.nnz)
        if cycles >= _QUICK_CYCLES:
            values, solved = _krylov(system, rewards, _tree(system), min(cycles, _MAX_CYCLES))
            if solved or cycles > _MAX_CYCLES**2 or _FACTOR_BYTES * width**2 > memory_limit():
                return values
        return _interruptibly(lambda: _factorised(system, rewards))


def _system(chain: Matrix, discount: float, damping: float) -> Matrix:
    """Return I - discount * chain. Its diagonal is summed, since 1 - p would lose a rare exit."""
    away = sparse.csr_array(chain - sparse.diags_array(chain.diagonal()))
    leaving = np.where(np.diff(chain.indptr) == 0, 1, away.sum(axis=1))
    diagonal = (1 - discount + discount * leaving) * (1 + ROUNDING) + damping
    return sparse.csr_array(sparse.diags_array(diagonal) - discount * away)


def _factors(system: Matrix) -> Any:
    from scipy.sparse.linalg import splu

    # The diagonal dominates, so no pivoting is needed.
    columns = sparse.csc_array(system)
    columns.indices, columns.indptr = (a.astype(np.intc) for a in (columns.indices, columns.indptr))
    return splu(columns, diag_pivot_thresh=0, relax=1, panel_size=4)


def _factorised(system: Matrix, rewards: Floats) -> Floats:
    return np.asarray(_factors(system).solve(rewards))


def _krylov(system: Matrix, rewards: Floats, inverse: Any, cycles: int) -> tuple[Floats, bool]:
    from scipy.sparse.linalg import gcrotmk

    values, failure = gcrotmk(
        system, rewards, rtol=_KRYLOV_TOLERANCE, atol=0, maxiter=cycles, M=inverse
    )
    return values, not failure


def _links(system: Matrix) -> Matrix:
    """Return the undirected graph, with weights that are lower for likelier steps."""
    upper = sparse.triu(system + system.T, 1, format="csr")
    indices, rows = upper.indices.astype(np.intc), upper.indptr.astype(np.intc)
    return sparse.csr_array((upper.data, indices, rows), shape=upper.shape)


def _tree(system: Matrix) -> Any:
    """Precondition by the likeliest spanning tree, which has no fill-in and spans any corridor."""
    from scipy.sparse.csgraph import minimum_spanning_tree
    from scipy.sparse.linalg import LinearOperator

    tree = minimum_spanning_tree(_links(system))
    kept = (tree + tree.T + sparse.eye_array(system.shape[0])).astype(bool)
    return LinearOperator(system.shape, _factors(system * kept).solve, dtype=np.float64)


def _width(system: Matrix) -> int:
    """Estimate the largest dense block of a factorisation, by the bandwidth without the hubs."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    links = _links(system)
    links = sparse.csr_array(links + links.T)
    degrees = np.diff(links.indptr)
    plain = np.flatnonzero(degrees <= np.partition(degrees, -_HUBS)[-_HUBS])
    links = links[plain][:, plain]
    ranks = np.argsort(reverse_cuthill_mckee(links, symmetric_mode=True))
    rows, columns = links.nonzero()
    return int(np.abs(ranks[rows] - ranks[columns]).max(initial=0))


def _interruptibly(work: Callable[[], Floats]) -> Floats:
    """Ctrl-C cannot reach SuperLU, so it runs on a thread that is left to end by itself."""
    pool = ThreadPoolExecutor(1)
    try:
        future = pool.submit(work)
    except RuntimeError:  # No thread can start, as once the main one has ended.
        return work()
    finally:
        pool.shutdown(wait=False)
    while not future.done():
        wait([future], _SECONDS_UNNOTICED)
    return future.result()
