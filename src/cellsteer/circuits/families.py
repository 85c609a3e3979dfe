"""The circuits that step a two-state rule: one for a whole family of rules, or a rule's own.

A circuit's inputs are the block around a cell, in reading order: 3x3 on a lattice, and seven cells
on a ring. On a lattice its next wires are the `ROW_SUMS` of each row. Those serve three rows in
turn, so a stepper may pass them in as further inputs.
"""

from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Floats
from cellsteer.base.streams import THRESHOLD_BITS, thresholds
from cellsteer.circuits.gates import Builder, Circuit, Wire
from cellsteer.circuits.source import python_function
from cellsteer.circuits.synthesis import expand, polynomial
from cellsteer.rules import Rule
from cellsteer.rules.forms import SMALL_RADIUS
from cellsteer.rules.neighbourhoods import Neighbourhood
from cellsteer.rules.tables import CODES, C
from cellsteer.rules.transitions import Counts

ROW_SUMS = 4  # The ones and twos bits of west + east, then of all three.


class Family(NamedTuple):
    """Rules that can share one circuit."""

    neighbourhood: Neighbourhood
    counting: bool

    @classmethod
    def of(cls, rule: Rule) -> "Family":
        return cls(rule.neighbourhood, isinstance(rule.transition, Counts))


class Terms(Enum):
    """How a family's circuit reads the rule: each term is a function of the last few variables."""

    ENTRIES = "entries", 0
    PRODUCTS = "products", 1
    SINGLES = "singles", 1
    PAIRS = "pairs", 2

    @property
    def variables(self) -> int:
        return self.value[1]


def has_circuit(rule: Rule) -> bool:
    """Whether circuits can step the rule, when its cells update together."""
    return rule.form.is_small and (is_tossed(rule) or not rule.probabilistic)


def is_tossed(rule: Rule) -> bool:
    """Whether its chances are settled by tossing coins, a binary digit at a time."""
    return rule.probabilistic and rule.count_table is not None


def chances_alive(rule: Rule, chances: Floats, alive: NDArray[np.integer]) -> Floats:
    """Take in the noise, and that a cell which misses its turn keeps its state."""
    turn, noisy = rule.update_probability, chances * (1 - rule.noise) + (1 - chances) * rule.noise
    return turn * noisy + (1 - turn) * alive


@cache
def family_circuit(family: Family, terms: Terms) -> Circuit:
    """Return the circuit that runs any rule of `family`, given its `rule_data`."""
    builder, variables = _variables(family)
    split = len(variables) - terms.variables
    reached = _codes(family).reshape(2**split, -1).max(axis=1) >= 0

    def term(index: int) -> Wire | None:
        if not reached[index]:
            return None
        if terms is Terms.ENTRIES:
            return builder.gate("entry", slot=index)
        if terms is Terms.PRODUCTS:
            return builder.gate("product", variables[-1], slot=index)
        return builder.gate("pick", builder.gate("functions", *variables[split:]), slot=index)

    output = polynomial(builder, variables[:split], term)
    assert output is not None
    return builder.finish(output)


def rule_data(family: Family, tables: NDArray[np.integer], terms: Terms) -> NDArray[np.int64]:
    """Return what a family's circuit reads, for tables of 0 and 1 along the last axis."""
    leading, width = tables.shape[:-1], 2**terms.variables
    entries = tables.take(_codes(family), axis=-1).reshape(-1, width)
    data: NDArray[np.int64] = entries @ (1 << np.arange(width))  # A truth table for each term.
    for bit in range((len(_codes(family)) // width).bit_length() - 1):
        halves = data.reshape(-1, 2, 1 << bit)
        halves[:, 1] ^= halves[:, 0]  # A term holds only the change that its variables make.
    if terms is Terms.ENTRIES:
        data = -data
    if terms is Terms.PRODUCTS:  # 0 or -1, plus a word times 0, 1 or -1: nothing, all, w or ~w.
        data = np.stack([-(data & 1), (data >> 1) - (data & 1)], axis=-1)
    return data.reshape(*leading, -1)


def digit_tables(rule: Rule) -> NDArray[np.int64]:
    """Return a probabilistic rule as a table for each binary digit, the units first."""
    alive = CODES // C & 1
    limits = thresholds(chances_alive(rule, rule.table, alive)).astype(np.int64)
    digits: NDArray[np.int64] = limits >> np.arange(THRESHOLD_BITS, -1, -1)[:, None] & 1
    return digits[: np.flatnonzero(digits.any(axis=1)).max(initial=0) + 1]


def own_circuit(rule: Rule) -> Circuit:
    """Return the cheapest circuit found for one deterministic rule."""
    family = Family.of(rule)

    def circuits(carried: bool) -> Iterable[Circuit]:
        codes = _codes(family, carried)
        entries = np.where(codes < 0, np.array(None), rule.table[codes])
        cube = entries.reshape((2,) * (len(codes).bit_length() - 1))
        for order in _orders(cube.ndim):
            builder, variables = _variables(family, carried)
            table = cube.transpose(order).ravel().tolist()
            yield builder.finish(expand(builder, [variables[axis] for axis in order], table))

    candidates = [*circuits(carried=True), *(circuits(carried=False) if family.counting else ())]
    return min(candidates, key=Circuit.cost)


def mapping_circuit(table: NDArray[np.integer], outputs: int, inputs: int) -> Circuit:
    """Return the lowest bits of `table[state, answer]`, given a state's bits and the answer."""
    planes = (len(table) - 1).bit_length()
    entries = np.full((outputs, 2 << planes), None)
    entries[:, : table.size] = table.ravel() >> np.arange(outputs)[:, None] & 1

    def circuit(order: Sequence[int]) -> Circuit:
        builder = Builder(inputs)
        variables = [*builder.inputs[planes - 1 :: -1], builder.inputs[-1]]
        tables = (row.reshape((2,) * len(variables)).transpose(order).ravel() for row in entries)
        ordered = [variables[axis] for axis in order]
        return builder.finish(*(expand(builder, ordered, each.tolist()) for each in tables))

    return min(map(circuit, _orders(planes + 1)), key=Circuit.cost)


def _orders(bits: int) -> Iterable[Sequence[int]]:
    """Return the orders of expansion worth trying: all if they are few, else the rotations."""
    if bits <= 5:
        return permutations(range(bits))
    return (np.roll(range(bits), shift).tolist() for shift in range(bits))


def _variables(family: Family, carried: bool = True) -> tuple[Builder, list[Wire]]:
    """Start a circuit, and return the wires that its outcome is a function of.

    Those are the cells, or the bits of the count of neighbours and then the cell. Unless the sum
    is fully `carried`, it has two fours bits, of which some rules need only one.
    """
    dimensions = family.neighbourhood.dimensions
    seen = family.neighbourhood.block(SMALL_RADIUS[dimensions])
    builder = Builder(seen.size)
    block, centre = np.reshape(builder.inputs, seen.shape), seen.size // 2
    for west, middle, east in block.tolist() if dimensions == 2 else ():
        builder.add(west, east)
        builder.add(west, east, middle)
    if not family.counting:
        return builder, sorted([*block[seen].tolist(), centre])
    rows = [
        row[[0, 2, 1]][cells[[0, 2, 1]]].tolist() for row, cells in zip(block, seen, strict=True)
    ]
    sums = [builder.add(*row) for row in rows]
    ones, carry = builder.add(*(bit for row_ones, _ in sums for bit in row_ones))
    some_twos, fours = builder.add(*(bit for _, row_twos in sums for bit in row_twos))
    twos, more_fours = builder.add(*some_twos, *carry)
    high = [*fours, *more_fours]
    if carried:
        fours, eights = builder.add(*high)
        high = eights * (len(family.neighbourhood) == 8) + fours
    return builder, [*high, *twos, *ones, centre]


@cache
def _codes(family: Family, carried: bool = True) -> NDArray[np.intp]:
    """For each value of the `_variables`, return the code of a block that gives it, or -1."""
    builder, variables = _variables(family, carried)
    side = 2 * family.neighbourhood.radius + 1
    cells = side**family.neighbourhood.dimensions
    codes = np.arange(2**cells)
    block = codes >> np.arange(cells)[::-1, None] & 1
    margin = [codes * 0] * ((len(builder.inputs) - cells) // 2)
    majority = {"majority": lambda a, b, c: (a + b + c) // 2}
    bits = python_function("variables", builder.finish(*variables), majority)
    examples = np.full(2 ** len(variables), -1)
    examples[np.ravel_multi_index(bits(None, *margin, *block, *margin), (2,) * len(variables))] = (
        codes
    )
    return examples
