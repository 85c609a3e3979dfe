"""The rule as an immutable value."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.html import summary
from cellsteer.rules import display, forms, functions, notation, tables, updates
from cellsteer.rules.neighbourhoods import MOORE, Neighbourhood
from cellsteer.rules.tables import Table
from cellsteer.rules.transitions import Counts, Transition
from cellsteer.rules.updates import Order, Update

_MAX_RADIUS = {1: max(tables.LINE_SIZES), 2: 1}  # By dimensions.


@dataclass(frozen=True, init=False, repr=False)
class Rule:
    """States, a neighbourhood, a transition and an update order.

    Build one with `Rule.parse`, `Rule.from_table` or `Rule.from_function`. Rules with the same
    dynamics are equal, and `str(rule)` is a canonical text that `Rule.parse` reads back.

    Parameters
    ----------
    table, update, update_probability
        As for `Rule.from_table`.

    Attributes
    ----------
    neighbourhood : Neighbourhood
        The cells around a cell that it depends on. `.offsets` lists them.
    transition : Transition
        How those cells and the cell itself decide its next state.
    order : Order
        `update` and `update_probability` together.

    Examples
    --------
    >>> import cellsteer as cs
    >>> life = cs.Rule.parse("life")
    >>> str(life), life.states, life.dimensions, len(life.neighbourhood)
    ('B3/S23', 2, 2, 8)
    """

    neighbourhood: Neighbourhood
    transition: Transition
    order: Order

    def __init__(
        self, table: ArrayLike, update: Update = "parallel", update_probability: float | None = None
    ) -> None:
        if isinstance(table, str):
            raise InputError(f"{reprlib.repr(table)} is text, not a table; use Rule.parse")
        form = forms.smallest(*tables.by_code(table))
        self._become(*form, updates.checked(update, update_probability))

    @classmethod
    def _of(cls, neighbourhood: Neighbourhood, transition: Transition, order: Order) -> "Rule":
        """Assemble a rule from parts that are trusted to fit each other."""
        rule = cls.__new__(cls)
        rule._become(neighbourhood, transition, order)
        return rule

    def _become(self, neighbourhood: Neighbourhood, transition: Transition, order: Order) -> None:
        parts = {"neighbourhood": neighbourhood, "transition": transition, "order": order}
        vars(self).update(parts, _hash=hash((neighbourhood, transition, order)))

    def __hash__(self) -> int:
        """Every call of the engine looks its rule up."""
        number: int = vars(self)["_hash"]
        return number

    @staticmethod
    def parse(text: str) -> "Rule":
        """Read a rule in any notation, such as `life`, `B3/S23@s`, `MGE5` or `W110`.

        Parameters
        ----------
        text : str
            Spaces and letter case do not matter, except within a `MAP`.

        Examples
        --------
        >>> import cellsteer as cs
        >>> cs.Rule.parse("23/3") == cs.Rule.parse("life")
        True
        """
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

        Parameters
        ----------
        table : array
            The shape tells the kind: 8, 32 or 128 entries by code in one dimension; in two, 512 by
            code, 10 by the total of the 3x3 block, or (2, 9) by the cell and its live neighbours.
        update : {"parallel", "serial", "mixed"}, default "parallel"
            All cells at once; single cells drawn with replacement; or each at once by chance.
        update_probability : float, optional
            That chance, under mixed update. By default 0.5.

        Examples
        --------
        >>> import cellsteer as cs
        >>> cs.Rule.from_table([0, 1, 1, 1, 0, 1, 1, 0])
        Rule.parse('W110')
        """
        return Rule(table, update, update_probability)

    @staticmethod
    def from_function(
        function: Callable[[NDArray[np.int64]], Any], *, dimensions: int = 2, radius: int = 1
    ) -> "Rule":
        """Tabulate `function`, which gets each 3x3 block, or each row of 2 * radius + 1.

        Parameters
        ----------
        function : callable
            It returns 0, 1 or the probability of a live cell, and draws no random numbers itself.
        dimensions : {1, 2}, default 2
        radius : int, default 1
            Up to 3 in one dimension.

        Examples
        --------
        >>> import cellsteer as cs
        >>> cs.Rule.from_function(lambda row: row[0] ^ row[2], dimensions=1)
        Rule.parse('W90')
        """
        if not callable(function):
            raise InputError(f"function={reprlib.repr(function)} cannot be called; pass a function")
        dimensions = whole_number("dimensions", dimensions, 1, 2)
        radius = whole_number("radius", radius, 1, _MAX_RADIUS[dimensions])
        side = 2 * radius + 1
        blocks = np.array(list(product((0, 1), repeat=side**dimensions)), np.int64)
        return Rule(functions.tabulate(function, blocks.reshape(-1, *(side,) * dimensions)))

    def with_update(self, update: Update, probability: float | None = None) -> "Rule":
        """Return this rule under another update order.

        Parameters
        ----------
        update : {"parallel", "serial", "mixed"}
            All cells at once; single cells drawn with replacement; or each at once by chance.
        probability : float, optional
            That chance, under mixed update. By default 0.5.
        """
        return Rule._of(self.neighbourhood, self.transition, updates.checked(update, probability))

    @cached_property
    def table(self) -> Table:
        """The output for each neighbourhood code, read-only: uint8, or float64 if probabilistic.

        A code is the neighbourhood's cells in reading order, the first most significant.
        """
        return self.table_at(self.radius)

    def table_at(self, radius: int) -> Table:
        """Return the table over a neighbourhood at least as wide as the rule's own.

        Parameters
        ----------
        radius : int
            Up to 3 in one dimension, and 1 in two.
        """
        radius = whole_number("radius", radius, self.radius, _MAX_RADIUS[self.dimensions])
        return tables.read_only(forms.by_block(self.neighbourhood, self.transition, radius))

    @cached_property
    def count_table(self) -> Table | None:
        """The outputs by [cell, live neighbours of eight], or None if they depend on more."""
        counting = isinstance(self.transition, Counts) and self.neighbourhood == MOORE
        return self.transition.outputs if counting else None

    @cached_property
    def states(self) -> int:
        return self.transition.states

    @cached_property
    def dimensions(self) -> int:
        return self.neighbourhood.dimensions

    @cached_property
    def radius(self) -> int:
        """The smallest radius that expresses the table."""
        return self.neighbourhood.radius

    @cached_property
    def probabilistic(self) -> bool:
        """Whether some output is neither 0 nor 1."""
        return self.transition.probabilistic

    @cached_property
    def update(self) -> Update:
        return self.order.update

    @property
    def update_probability(self) -> float:
        """The chance that a cell updates in a step of mixed order; 1.0 in the other orders."""
        return self.order.probability

    @cached_property
    def random(self) -> bool:
        """Whether a step draws random numbers."""
        return self.probabilistic or self.update != "parallel"

    @cached_property
    def _text(self) -> str:
        return notation.spell(self.table, self.dimensions, self.order)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Rule.parse({self._text!r})"

    def _repr_html_(self) -> str:
        facts = {"text": self, "dimensions": self.dimensions, "radius": self.radius}
        facts["update"] = self.update
        return summary("Rule", facts, display.table(self.table, self.dimensions, self.count_table))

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
