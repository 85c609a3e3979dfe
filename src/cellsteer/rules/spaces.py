"""A space of rules: all those of one neighbourhood and number of states, each as a plain table."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from cellsteer.base.checks import Cells, Integers
from cellsteer.rules import forms
from cellsteer.rules.neighbourhoods import Neighbourhood
from cellsteer.rules.rule import Rule, assemble
from cellsteer.rules.updates import PARALLEL, Order

Offset: TypeAlias = tuple[int, ...]


class RuleSpace(NamedTuple):
    """A table lists the next state for each arrangement of `cells`, the first most significant."""

    neighbourhood: Neighbourhood
    states: int = 2
    order: Order = PARALLEL
    noise: float = 0.0

    @property
    def cells(self) -> list[Offset]:
        """The cell and its neighbours, in reading order."""
        itself = (0,) * self.neighbourhood.dimensions
        return sorted([itself, *map(tuple, self.neighbourhood.offsets.tolist())])

    @property
    def entries(self) -> int:
        return int(self.states ** (len(self.neighbourhood) + 1))

    @property
    def random(self) -> bool:
        return self.order != PARALLEL or self.noise > 0

    def holds(self, rule: Rule) -> bool:
        """Say whether a table can stand for the rule, whatever its order and noise."""
        own, kind = RuleSpace(rule.neighbourhood), (self.states, self.neighbourhood.dimensions)
        if (rule.states, rule.dimensions) != kind or rule.probabilistic:
            return False
        if len(rule.neighbourhood) <= len(self.neighbourhood) and {*own.cells} <= {*self.cells}:
            return True
        # A small rule has one of a few neighbourhoods, which may list cells that it ignores.
        return rule.form.is_small and np.array_equal(
            own.table_of(rule), self.table_of(rule)[self.places(own.cells)]
        )

    def places(self, cells: Sequence[Offset]) -> Integers:
        """Return the entry for each arrangement of some cells. Any that they leave out is 0."""
        return _places(self.states, tuple(self.cells), tuple(cells))

    def table_of(self, rule: Rule) -> Cells:
        """Return the table of a rule that the space `holds`."""
        cells, own = self.cells, rule.neighbourhood.offsets.tolist()
        states = dict(zip(cells, forms.arrangements(self.states, len(cells)), strict=True))
        itself = states[(0,) * rule.dimensions]
        ignored = np.zeros_like(itself)
        neighbours = np.array([states.get(tuple(offset), ignored) for offset in own])
        return rule.transition.outcomes_for(itself, neighbours)

    def rule_of(self, table: Cells) -> Rule:
        form = forms.of_table(self.neighbourhood, self.states, table)
        return assemble(form, self.order, self.noise)


@lru_cache(maxsize=256)
def _places(states: int, own: tuple[Offset, ...], given: tuple[Offset, ...]) -> Integers:
    weights = {cell: states**power for power, cell in enumerate(reversed(own))}
    places: Integers = np.array([weights.get(cell, 0) for cell in given]) @ forms.arrangements(
        states, len(given)
    )
    places.setflags(write=False)
    return places
