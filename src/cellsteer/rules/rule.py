"""The rule as an immutable value."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.cards import card
from cellsteer.checks import whole_number
from cellsteer.errors import InputError
from cellsteer.rules import display, functions, notation, tables, updates
from cellsteer.rules.tables import Table
from cellsteer.rules.updates import Order, Update

_MAX_RADIUS = {1: max(tables.LINE_SIZES), 2: 1}  # By dimensions.


@dataclass(frozen=True, init=False, repr=False)
class Rule:
    """A table of next states and an update order. Rules with the same dynamics are equal.

    Build one with `Rule.parse`, `Rule.from_table` or `Rule.from_function`. `str(rule)` is its
    canonical text, which `Rule.parse` reads back.
    """

    # Bytes cannot change and remember their hash. Their length tells the kinds of table apart.
    _entries: bytes
    _order: Order

    def __init__(
        self, table: ArrayLike, update: Update = "parallel", update_probability: float | None = None
    ) -> None:
        if isinstance(table, str):
            raise InputError(f"{reprlib.repr(table)} is text, not a table; use Rule.parse")
        object.__setattr__(self, "_entries", tables.normalised(table).tobytes())
        object.__setattr__(self, "_order", updates.checked(update, update_probability))

    @staticmethod
    def parse(text: str) -> "Rule":
        """Read a rule in any notation, such as `life`, `B3/S23@s`, `MGE5` or `W110`."""
        if not isinstance(text, str):
            raise InputError(
                f"rule={reprlib.repr(text)} is not a rule's text, such as 'B3/S23' or 'W110'; "
                "for a table or a function use Rule.from_table or Rule.from_function"
            )
        return _parse(text)

    @staticmethod
    def from_table(
        table: ArrayLike, *, update: Update = "parallel", update_probability: float | None = None
    ) -> "Rule":
        """Build a rule from its outputs: 0, 1, or the probability of a live cell.

        The shape tells the kind: 8, 32 or 128 entries by code in one dimension; in two, 512 by
        code, 10 by the total of the 3x3 block, or (2, 9) by the cell and its live neighbours.
        """
        return Rule(table, update, update_probability)

    @staticmethod
    def from_function(
        function: Callable[[NDArray[np.int64]], Any], *, dimensions: int = 2, radius: int = 1
    ) -> "Rule":
        """Tabulate `function`, which gets each 3x3 block, or each row of 2 * radius + 1.

        It returns 0, 1 or the probability of a live cell, and draws no random numbers itself.
        """
        if not callable(function):
            raise InputError(f"function={reprlib.repr(function)} cannot be called; pass a function")
        dimensions = whole_number("dimensions", dimensions, 1, 2)
        radius = whole_number("radius", radius, 1, _MAX_RADIUS[dimensions])
        side = 2 * radius + 1
        blocks = np.array(list(product((0, 1), repeat=side**dimensions)), np.int64)
        return Rule(functions.tabulate(function, blocks.reshape(-1, *(side,) * dimensions)))

    def with_update(self, update: Update, probability: float | None = None) -> "Rule":
        """Return this table under another update order. Mixed defaults to probability 0.5."""
        return Rule(self.table, update, probability)

    @cached_property
    def table(self) -> Table:
        """The output for each neighbourhood code, read-only: uint8, or float64 if probabilistic.

        A code is the neighbourhood's cells in reading order, the first most significant.
        """
        return np.frombuffer(self._entries, np.float64 if self.probabilistic else np.uint8)

    def table_at(self, radius: int) -> Table:
        """Return the table over a neighbourhood at least as wide as the rule's own."""
        radius = whole_number("radius", radius, self.radius, _MAX_RADIUS[self.dimensions])
        if radius == self.radius:
            return self.table
        return _read_only(tables.inner_cells(self.radius, radius).expand(self.table))

    @cached_property
    def count_table(self) -> Table | None:
        """The outputs by [cell, live neighbours of eight], or None if they depend on more."""
        outputs = tables.OUTER_TOTALISTIC.condense(self.table) if self.dimensions == 2 else None
        return None if outputs is None else _read_only(outputs).reshape(2, 9)

    @property
    def dimensions(self) -> int:
        return 1 if len(self._entries) < tables.PLANE_SIZE else 2

    @cached_property
    def radius(self) -> int:
        """The smallest radius that expresses the table."""
        return tables.radius_of(self.table)

    @property
    def probabilistic(self) -> bool:
        """Whether some output is neither 0 nor 1."""
        return len(self._entries) > tables.PLANE_SIZE

    @property
    def update(self) -> Update:
        return self._order.update

    @property
    def update_probability(self) -> float:
        """The chance that a cell updates in a step of mixed order; 1.0 in the other orders."""
        return self._order.probability

    @property
    def random(self) -> bool:
        """Whether a step draws random numbers."""
        return self.probabilistic or self.update != "parallel"

    @cached_property
    def _text(self) -> str:
        return notation.spell(self.table, self._order)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Rule.parse({self._text!r})"

    def _repr_html_(self) -> str:
        facts = {"text": self, "dimensions": self.dimensions, "radius": self.radius}
        facts["update"] = self.update
        return card("Rule", facts, display.table(self.table, self.count_table))

    def __reduce__(self) -> tuple[Callable[[str], "Rule"], tuple[str]]:
        # Copying the attributes instead would make the cached tables writable.
        return Rule.parse, (self._text,)


RuleLike: TypeAlias = Rule | str


def as_rule(rule: RuleLike) -> Rule:
    """Return `rule` itself, or the rule that its text spells."""
    return rule if isinstance(rule, Rule) else Rule.parse(rule)


@lru_cache(maxsize=1024)
def _parse(text: str) -> Rule:
    table, order = notation.read(text)
    return Rule(table, *order)


def _read_only(table: Table) -> Table:
    return np.frombuffer(table.tobytes(), table.dtype)
