"""Write a two-state rule as clauses for a SAT solver, for many cells at once.

A literal is a variable's number, negative if it is negated. Where a textbook has one literal, the
code here has an array of them, and makes a clause for each item. A count is in unary, along a
first axis whose item i says that it is above i.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial, reduce
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Cells, Integers
from cellsteer.rules import Rule
from cellsteer.rules.spaces import RuleSpace
from cellsteer.rules.transitions import Counts

Literals: TypeAlias = NDArray[np.int32]

TRUE, FALSE = 1, -1

_MOST_PRIME_INPUTS = 9  # Past this, a table has more prime implicants than a diagram has clauses.


class Formula:
    """Numbers the variables, and hands `take` the clauses, as rows of literals."""

    def __init__(self, take: Callable[[Literals], object]) -> None:
        self.variables, self.clauses, self._take = 1, 0, take
        take(np.array([[TRUE]], np.int32))

    def new(self, *shape: int) -> Literals:
        first = self.variables + 1
        self.variables += int(np.prod(shape))
        return np.arange(first, self.variables + 1, dtype=np.int32).reshape(shape)

    def add(self, *literals: ArrayLike) -> None:
        """Require one of the literals, which are broadcast together, to hold."""
        columns = np.array(np.broadcast_arrays(*literals), np.int32).reshape(len(literals), -1)
        clauses = columns.T[(columns != TRUE).all(axis=0)]
        self.clauses += len(clauses)
        self._take(clauses)

    def differ(self, a: Literals, b: Literals) -> Literals:
        odd = self.new(*a.shape)
        for sign in (1, -1):
            self.add(sign * a, -sign * b, odd)
            self.add(sign * a, sign * b, -odd)
        return odd

    def total(self, counts: Literals, cap: int, *, exact: bool) -> Literals:
        """Add up the counts along the second axis, as far as `cap`, in a tree (a totalizer).

        Unless `exact`, the result may be too high. That is enough to bound it from above, and takes
        half the clauses.
        """
        width, terms, *rest = counts.shape
        if terms == 1:
            return counts[:, 0]
        if terms % 2:
            return self.plus(
                self.total(counts[:, :-1], cap, exact=exact), counts[:, -1], cap, exact
            )
        halves = counts.reshape(width, 2, terms // 2, *rest).swapaxes(1, 2)
        first, second = self.total(halves, cap, exact=exact).swapaxes(0, 1)
        return self.plus(first, second, cap, exact)

    def plus(self, a: Literals, b: Literals, cap: int, exact: bool) -> Literals:
        total = self.new(min(len(a) + len(b), cap), *a.shape[1:])
        pairs = np.indices((len(a) + 1, len(b) + 1)).reshape(2, -1)
        sums, a, b = pairs.sum(axis=0), at_least(a), at_least(b)
        i, j = pairs[:, (sums > 0) & (sums <= len(total))]
        self.add(-a[i], -b[j], total[i + j - 1])
        if exact:
            i, j = pairs[:, sums < len(total)]
            self.add(a[i + 1], b[j + 1], -total[i + j])
        return total


def constants(cells: NDArray[Any]) -> Literals:
    return np.where(cells, np.int32(TRUE), np.int32(FALSE))


def at_least(count: Literals) -> Literals:
    """Return the literals that say that a count is at least 0, 1, ... up to one past its cap."""
    always = np.full((1, *count.shape[1:]), TRUE, np.int32)
    return np.concatenate([always, count, -always])


def bound_size(terms: int, cap: int) -> int:
    """Estimate the clauses of a `total` of single literals that is not exact."""
    return terms * (min(cap, terms) + 2 * cap.bit_length())


Define: TypeAlias = Callable[[Formula, Literals, Literals], None]


class Encoding(NamedTuple):
    """A rule as clauses."""

    offsets: Integers
    """The cell and its neighbours, in reading order."""
    define: Define
    """Ties (offsets, cells) inputs to (cells,) outputs."""
    clauses: int
    """For one cell, before any are shared."""


@lru_cache(maxsize=512)
def encodings(rule: Rule) -> tuple[Encoding, ...]:
    """Return the encodings of a deterministic two-state rule. The first propagates best."""
    offsets = np.array(RuleSpace(rule.neighbourhood).cells)

    def measured(define: Define) -> Encoding:
        formula = Formula(take=len)
        define(formula, formula.new(len(offsets), 1), formula.new(1))
        return Encoding(offsets, define, formula.clauses)

    return tuple(map(measured, _definitions(rule, offsets)))


def _definitions(rule: Rule, offsets: Integers) -> Iterator[Define]:
    space = RuleSpace(rule.neighbourhood)
    if len(offsets) <= _MOST_PRIME_INPUTS:
        yield partial(_by_primes, _primes(space.table_of(rule)))
    if isinstance(rule.transition, Counts):
        lines, others = offsets[:, 0] * (rule.dimensions == 2), offsets.any(axis=1)
        rows = [np.flatnonzero(others & (lines == line)) for line in np.unique(lines[others])]
        yield partial(_by_counts, rule.transition.rows(), rows, rule.neighbourhood.before_cell)
    elif len(offsets) > _MOST_PRIME_INPUTS:
        yield partial(_by_diagram, *_diagram(space.table_of(rule)))


def _primes(table: Cells) -> Integers:
    """Return the table's prime implicates, as the sign of each input and then of the output.

    With all of them, unit propagation finds everything that one cell's neighbourhood implies.
    """
    inputs = len(table).bit_length() - 1
    # Along each axis, index 2 will stand for either value.
    wrong = np.stack([table == 1, table == 0], axis=-1).reshape((2,) * (inputs + 1))
    for axis in range(inputs + 1):
        wrong = np.concatenate([wrong, wrong.all(axis, keepdims=True)], axis)
    prime = wrong.copy()
    for axis in range(inputs + 1):
        np.moveaxis(prime, axis, 0)[:2] &= ~wrong.take(2, axis)
    signs: Integers = np.array([1, -1, 0])[np.argwhere(prime)]
    return signs


def _by_primes(signs: Integers, formula: Formula, inputs: Literals, outputs: Literals) -> None:
    literals, lengths = np.vstack([inputs, outputs]), np.count_nonzero(signs, axis=1)
    for length in np.unique(lengths):
        alike = signs[lengths == length]
        places = alike.nonzero()[1].reshape(-1, length)
        signed = literals[places] * np.take_along_axis(alike, places, axis=1)[..., None]
        formula.add(*signed.transpose(1, 2, 0))


def _by_counts(
    table: Cells,
    rows: list[Integers],
    centre: int,
    formula: Formula,
    inputs: Literals,
    outputs: Literals,
) -> None:
    """Count the neighbours by rows, whose sums the cells of a column share."""
    dead, alive = table
    cap = 1 + int(np.flatnonzero(np.diff(table).any(axis=0)).max(initial=0))
    parts = []
    for width in sorted({len(row) for row in rows}, reverse=True):
        cells = inputs[np.transpose([row for row in rows if len(row) == width])]
        distinct, which = np.unique(cells.reshape(width, -1), axis=1, return_inverse=True)
        sums = formula.total(distinct[None], cap, exact=True)[:, which.reshape(cells.shape[1:])]
        parts.append(formula.total(sums, cap, exact=True))
    count = at_least(reduce(lambda a, b: formula.plus(a, b, cap, exact=True), parts))
    either = np.where(dead == alive, dead, np.int64(-1))
    for by_count, unless in ((either, FALSE), (dead, inputs[centre]), (alive, -inputs[centre])):
        edges = np.flatnonzero(np.diff(by_count[: cap + 1], prepend=-2, append=-2))
        for low, high in pairwise(edges):
            if by_count[low] >= 0 and (by_count is either or (either[low:high] < 0).any()):
                formula.add(
                    -count[low], count[high], unless, outputs if by_count[low] else -outputs
                )


def _diagram(table: Cells) -> tuple[list[Integers], int]:
    """Return a table's binary decision diagram, from the last input up, and its root.

    Nodes 0 and 1 are the outputs. Each level adds nodes, as the two nodes that they choose between.
    """
    nodes, count, levels = table.astype(np.int64), 2, []
    while len(nodes) > 1:
        nodes, if_set = nodes.reshape(-1, 2).T
        choosing = nodes != if_set
        pairs, which = np.unique((nodes * count + if_set)[choosing], return_inverse=True)
        levels.append(np.array(np.divmod(pairs, count)))
        nodes[choosing] = count + which
        count += len(pairs)
    return levels, int(nodes[0])


def _by_diagram(
    levels: list[Integers], root: int, formula: Formula, inputs: Literals, outputs: Literals
) -> None:
    nodes = constants(np.indices((2, len(outputs)))[0])
    for read, level in zip(inputs[::-1], levels, strict=True):
        if_clear, if_set = nodes[level]
        chosen = formula.new(*if_set.shape)
        for sign in (1, -1):
            formula.add(read, sign * if_clear, -sign * chosen)
            formula.add(-read, sign * if_set, -sign * chosen)
            formula.add(
                sign * if_clear, sign * if_set, -sign * chosen
            )  # Implied, but it propagates.
        nodes = np.vstack([nodes, chosen])
    for sign in (1, -1):
        formula.add(sign * nodes[root], -sign * outputs)
