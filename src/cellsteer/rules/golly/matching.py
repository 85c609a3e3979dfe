"""Turn an ordered list of cases into a decision tree, without listing every neighbourhood.

A node stands for the cases that still match, less the inputs already read. Nodes that leave the
same cases are one node, so the work follows the size of the table and not the number of states.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_MATCHES, MAX_TABLE
from cellsteer.rules.golly.tree import from_leaves
from cellsteer.rules.transitions import CELL, Tree

Inputs: TypeAlias = tuple[int, ...]  # For each cell still to be read, a bit for each state.
# Outputs by priority, each with the inputs that lead to it. The last takes any input.
_Choices: TypeAlias = tuple[tuple[int, frozenset[Inputs]], ...]


class Case(NamedTuple):
    inputs: Inputs  # The cell, and then its neighbours in reading order.
    output: int


def tree_of(cases: Sequence[Case], states: int, neighbours: int, any_order: bool) -> Tree:
    """Return the tree of the first case that matches. Under none, the cell stays as it is."""
    builder = _Builder(states, any_order)
    by_cell: list[list[Case]] = [[] for _ in range(states)]
    for (cell, *around), output in cases:
        case = Case(tuple(sorted(around) if any_order else around), output)
        for state in builder.allowed(cell):
            by_cell[state].append(case)
        builder.count(cell.bit_count())
    anything = (builder.any_state,) * neighbours
    children = [
        builder.node(_choices([*own, Case(anything, state)], anything), neighbours)
        for state, own in enumerate(by_cell)
    ]
    builder.number(children, neighbours + 1)
    depths, nodes = zip(*builder.numbers, strict=True)
    return from_leaves(range(CELL, neighbours), nodes, depths)


def _choices(cases: Iterable[tuple[Inputs, int]], anything: Inputs) -> _Choices:
    """Drop the cases that an earlier one plainly hides, and group the rest by their outputs."""
    groups: list[tuple[int, set[Inputs]]] = []
    seen = set()
    for inputs, output in cases:
        if inputs in seen:
            continue
        seen.add(inputs)
        if not groups or groups[-1][0] != output:
            groups.append((output, set()))
        groups[-1][1].add(inputs)
        if inputs == anything:
            groups[-1] = output, {anything}
            break
    return tuple((output, frozenset(group)) for output, group in groups)


class _Builder:
    def __init__(self, states: int, any_order: bool) -> None:
        self.states, self.any_order, self.any_state = states, any_order, 2**states - 1
        self.allowed = cache(lambda mask: [s for s in range(states) if mask >> s & 1])
        self.numbers: dict[tuple[int, tuple[int, ...]], int] = {}  # By depth and children.
        self.known: dict[_Choices, int] = {}
        self.matches = 0

    def node(self, choices: _Choices, depth: int) -> int:
        """Return the number of the node with `depth` cells to read, or with none the output."""
        if depth == 0:
            return choices[0][0]
        if choices not in self.known:
            anything = (self.any_state,) * (depth - 1)
            rests = self._rests(choices)
            nodes = {each: self.node(_choices(each, anything), depth - 1) for each in set(rests)}
            self.known[choices] = self.number([nodes[each] for each in rests], depth)
        return self.known[choices]

    def number(self, children: list[int], depth: int) -> int:
        return self.numbers.setdefault((depth, tuple(children)), len(self.numbers))

    def count(self, matches: int) -> None:
        self.matches += matches
        if self.matches > MAX_MATCHES or len(self.numbers) * self.states > MAX_TABLE:
            raise InputError(
                f"the table's tree is past the limit of {MAX_TABLE:,} entries, or of "
                f"{MAX_MATCHES:,} matches to build it; use fewer states or transitions"
            )

    def _rests(self, choices: _Choices) -> list[tuple[tuple[Inputs, int], ...]]:
        """Return what is left of the cases that match, for each state of the next cell."""
        rests: list[list[tuple[Inputs, int]]] = [[] for _ in range(self.states)]
        for output, group in choices:
            for inputs in group:
                for at in map(inputs.index, set(inputs)) if self.any_order else (0,):
                    rest = inputs[:at] + inputs[at + 1 :], output
                    for state in self.allowed(inputs[at]):
                        rests[state].append(rest)
        self.count(sum(map(len, rests)))
        return list(map(tuple, rests))
