"""The rule as an immutable value."""

import hashlib
import reprlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from cellsteer.base.checks import flag, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.html import summary
from cellsteer.base.limits import MAX_RADIUS, MAX_STATES
from cellsteer.rules import (
    building,
    calls,
    display,
    encoded,
    forms,
    names,
    neighbourhoods,
    notation,
    one_dimensional,
    tables,
    updates,
)
from cellsteer.rules.building import Counted
from cellsteer.rules.forms import Form
from cellsteer.rules.legends import Legend, Value, for_each_state
from cellsteer.rules.neighbourhoods import Neighbourhood, NeighbourhoodLike
from cellsteer.rules.tables import Table
from cellsteer.rules.transitions import Transition
from cellsteer.rules.updates import PARALLEL, Order, Update

_NO_LEGEND = Legend()


@dataclass(frozen=True, init=False, repr=False)
class Rule:
    """States, a neighbourhood, a transition, an update order and noise.

    Build one with `Rule.parse`, `Rule.from_counts`, `Rule.from_function`, `Rule.from_wolfram`,
    `Rule.from_table` or `read_rule`. `str(rule)` is a text that `Rule.parse` reads back.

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
    noise : float
        The chance that an update gives some other state instead, each as likely.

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
    noise: float

    def __init__(
        self, table: ArrayLike, update: Update = "parallel", update_probability: float | None = None
    ) -> None:
        vars(self).update(
            vars(Rule.from_table(table, update=update, update_probability=update_probability))
        )

    @staticmethod
    def parse(text: str) -> "Rule":
        """Read a rule in any notation, or a named model.

        Parameters
        ----------
        text : str
            Such as `life`, `B3/S23@s`, `B2/S/C3`, `W110`, `gkl@n0.01` or `sirs(infection=0.4)`.
            Spaces and letter case do not matter, except within base64.

        Examples
        --------
        >>> import cellsteer as cs
        >>> cs.Rule.parse("23/3") == cs.Rule.parse("life")
        True
        >>> cs.Rule.parse("forest_fire(growth=0.05)").state_names
        ('empty', 'tree', 'fire')
        """
        if not isinstance(text, str):
            if hasattr(text, "rule_at"):
                raise _not_single(str(text))
            raise InputError(
                f"rule={reprlib.repr(text)} is not a rule's text, such as 'B3/S23' or 'W110'; "
                "for a table or a function use Rule.from_table or Rule.from_function"
            )
        return _parse(text)

    @staticmethod
    def from_table(
        table: ArrayLike,
        *,
        dimensions: int | None = None,
        update: Update = "parallel",
        update_probability: float | None = None,
    ) -> "Rule":
        """Build a two-state rule from its outputs: 0, 1, or the probability of a live cell.

        Parameters
        ----------
        table : array
            The shape tells the kind: 8, 32, 128 or more entries by code in one dimension; in two,
            512 by code, 10 by the total of the 3x3 block, or (2, 9) by the cell and its live
            neighbours.
        dimensions : {1, 2}, optional
            With 1, a table of 512 entries has radius 4.
        update, update_probability
            As for `with_update`.

        Examples
        --------
        >>> import cellsteer as cs
        >>> cs.Rule.from_table([0, 1, 1, 1, 0, 1, 1, 0])
        Rule.parse('W110')
        """
        if isinstance(table, str):
            raise InputError(f"{reprlib.repr(table)} is text, not a table; use Rule.parse")
        dimensions = (
            dimensions if dimensions is None else whole_number("dimensions", dimensions, 1, 2)
        )
        outputs, dimensions, radius = tables.by_code(table, dimensions)
        forms.require_entries(len(outputs), "the table", "use a smaller radius")
        order = updates.checked(update, update_probability)
        rule = assemble(forms.of_block_table(outputs, dimensions, radius), order)
        if rule.radius == radius:
            vars(rule)["table"] = tables.read_only(outputs)
        return rule

    @staticmethod
    def from_function(
        function: Callable[[Any], Any],
        *,
        states: int = 2,
        dimensions: int | None = None,
        radius: int | None = None,
        neighbourhood: NeighbourhoodLike = "moore",
    ) -> "Rule":
        """Tabulate a function of the cells around a cell. It is never called during a run.

        Parameters
        ----------
        function : callable
            Takes the square, or on a ring the row, of 2 * radius + 1 cells a side, in which any
            that are no neighbours are 0. Returns the next state, or a chance for each state as a
            list or a dict, or with two states the chance of 1. It draws no random numbers itself.
        states : int, default 2
            Up to 256.
        dimensions : {1, 2}, default 2
        radius : int, default 1
        neighbourhood : str or array of offsets, default "moore"
            "moore" (the whole square), "von_neumann", "hexagonal" or "circular". Offsets are
            numbers on a ring and (row, column) pairs on a lattice, and tell the radius themselves.

        Examples
        --------
        >>> import cellsteer as cs
        >>> cs.Rule.from_function(lambda row: row[0] ^ row[2], dimensions=1)
        Rule.parse('W90')
        >>> cs.Rule.from_function(lambda row: row.sum() % 3, states=3, dimensions=1)
        Rule.parse('W588,R1,K3,T')
        """
        seen = neighbourhoods.checked(neighbourhood, radius, dimensions)
        return assemble(building.of_function(function, _states(states), seen))

    @staticmethod
    def from_counts(
        function: Callable[[int, Any], Any],
        *,
        states: int = 2,
        dimensions: int | None = None,
        radius: int | None = None,
        neighbourhood: NeighbourhoodLike = "moore",
        counted: Counted = None,
    ) -> "Rule":
        """Tabulate a function of a cell's state and of how many neighbours have each state.

        Parameters
        ----------
        function : callable
            Takes `cell` and `counts`, where `counts[s]` leaves out the cell itself. Returns what
            the function of `from_function` does.
        states, dimensions, radius, neighbourhood
            As for `from_function`. The radius may be up to 500.
        counted : int, list of ints or callable, optional
            The states whose counts matter, or a function of `cell` that gives them. Neighbours in
            any other state are then counted under the lowest such state, which keeps the table
            small. A function that is seen to tell them apart is refused.

        Examples
        --------
        >>> import cellsteer as cs
        >>> def brain(cell, counts):
        ...     return (cell + 1) % 3 if cell or counts[1] == 2 else 0
        >>> cs.Rule.from_counts(brain, states=3)
        Rule.parse('B2/S/C3')
        """
        seen = neighbourhoods.checked(neighbourhood, radius, dimensions)
        return assemble(building.of_counts(function, _states(states), seen, counted))

    @staticmethod
    def from_wolfram(
        number: int,
        *,
        radius: int = 1,
        states: int = 2,
        totalistic: bool = False,
        dimensions: int = 1,
    ) -> "Rule":
        """Build a rule from its Wolfram number, whose digit i in base `states` is the output for i.

        Parameters
        ----------
        number : int
        radius : int, default 1
        states : int, default 2
            The colours.
        totalistic : bool, default False
            Whether i is the sum of the cells, and not their code.
        dimensions : {1, 2}, default 1
            In two, the cells are those of the square.

        Examples
        --------
        >>> import cellsteer as cs
        >>> rule = cs.Rule.from_wolfram(777, states=3, totalistic=True)
        >>> print(cs.history(rule, [0, 0, 1, 0, 0], steps=2))
        [[0 0 1 0 0]
         [0 1 1 1 0]
         [1 2 1 2 1]]
        """
        seen = neighbourhoods.checked("moore", radius, dimensions)
        number, totalistic = whole_number("number", number), flag("totalistic", totalistic)
        return assemble(one_dimensional.of_number(number, seen, _states(states), totalistic))

    def with_update(self, update: Update, probability: float | None = None) -> "Rule":
        """Return this rule under another update order.

        Parameters
        ----------
        update : {"parallel", "serial", "shuffled", "mixed"}
            All cells at once; single cells drawn with replacement; every cell once in a fresh
            random order; or each at once by chance.
        probability : float, optional
            That chance, under mixed update. By default 0.5.
        """
        return assemble(self.form, updates.checked(update, probability), self.noise, self._legend)

    def with_noise(self, noise: float) -> "Rule":
        """Return this rule with other noise.

        Parameters
        ----------
        noise : float
            The chance that an update gives some other state instead, each as likely.

        Examples
        --------
        >>> import cellsteer as cs
        >>> cs.Rule.parse("W110").with_noise(0.01)
        Rule.parse('W110@n0.01')
        """
        return assemble(
            self.form, self.order, real_number("noise", noise, 0, 1) + 0.0, self._legend
        )

    def with_parameters(self, **parameters: Value) -> "Rule":
        """Return this rule with other values for some of its `parameters`.

        Parameters
        ----------
        **parameters
            `noise`, or those of a named model.

        Examples
        --------
        >>> import cellsteer as cs
        >>> cs.Rule.parse("ising").with_parameters(temperature=2.5)
        Rule.parse('ising(temperature=2.5,field=0)')
        """
        rule = self.with_noise(real_number("noise", parameters.pop("noise", self.noise)))
        legend = self._legend
        if not parameters:
            return rule
        if legend.model is None:
            raise InputError(
                f"{self.name} is no named model, so it has no {min(parameters)}, only noise"
            )
        made = _of_model(legend.model, dict(legend.parameters) | parameters)
        kept = legend._replace(parameters=made._legend.parameters)
        legend = kept if made.states == self.states else made._legend
        return assemble(made.form, self.order, rule.noise, legend)

    def with_legend(
        self,
        *,
        name: str | None = None,
        state_names: Sequence[str] | None = None,
        colours: Sequence[str] | None = None,
    ) -> "Rule":
        """Return an equal rule that pictures and tables show otherwise.

        Parameters
        ----------
        name : str, optional
        state_names : list of str, optional
            One for each state.
        colours : list of str, optional
            One for each state, such as "#117733".
        """
        legend = self._legend._replace(name=name or self._legend.name)
        if not isinstance(legend.name, str | None):
            raise InputError(f"name={name!r} is not text; give the rule's name")
        if state_names is not None:
            legend = legend._replace(
                state_names=for_each_state("state_names", state_names, self.states)
            )
        if colours is not None:
            legend = legend._replace(
                colours=for_each_state("colours", colours, self.states, "#[0-9a-fA-F]{6}")
            )
        return assemble(self.form, self.order, self.noise, legend)

    @cached_property
    def table(self) -> Table:
        """The output for each code of the whole row or square, read-only.

        A code is those cells in reading order as a number in base `states`, the first most
        significant. An output is the next state; if probabilistic, it is the chance of a live cell,
        or with more states a row of chances. Noise is not in it.
        """
        return self.table_at(self.radius)

    def table_at(self, radius: int) -> Table:
        """Return the table over a row or square at least as wide as the rule's own.

        Parameters
        ----------
        radius : int
        """
        radius = whole_number("radius", radius, self.radius, MAX_RADIUS)
        return tables.read_only(self.form.by_block(radius))

    @cached_property
    def count_table(self) -> Table | None:
        """Two-state outputs by [cell, live neighbours of eight], or None for any other rule."""
        if not notation.is_outer_totalistic(self.form):
            return None
        return tables.read_only(tables.OUTER_TOTALISTIC.condense(self.table)).reshape(2, 9)  # type: ignore[arg-type]

    @cached_property
    def form(self) -> Form:
        """The neighbourhood and the transition together."""
        return Form(self.neighbourhood, self.transition)

    @cached_property
    def states(self) -> int:
        """How many states a cell has. They are numbered from 0."""
        return self.transition.states

    @cached_property
    def dimensions(self) -> int:
        return self.neighbourhood.dimensions

    @cached_property
    def radius(self) -> int:
        """How far the furthest neighbour lies, along any axis."""
        return self.neighbourhood.radius

    @cached_property
    def probabilistic(self) -> bool:
        """Whether the transition itself gives chances."""
        return self.transition.chances is not None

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
        return self.probabilistic or self.update != "parallel" or self.noise > 0

    @property
    def parameters(self) -> dict[str, Value]:
        """What `with_parameters` can change, and a sweep can vary."""
        return {**dict(self._legend.parameters), "noise": self.noise}

    @cached_property
    def name(self) -> str:
        """A short text for people. Unlike `str(rule)`, it need not be one that can be parsed."""
        legend = self._legend
        body = legend.name or calls.spell(legend.model or "", dict(legend.parameters))
        if (
            not body
            and len(body := names.of_table(notation.spell(self.form))) > notation.LONGEST_TEXT
        ):
            body = f"{self.states}-state rule {hashlib.sha256(body.encode()).hexdigest()[:8]}"
        return body + updates.spell(self.order, self.noise, legend.order)

    @property
    def state_names(self) -> tuple[str, ...]:
        plain = ("dead", "alive") if self.states == 2 else tuple(map(str, range(self.states)))
        return self._legend.state_names or plain

    @property
    def colours(self) -> tuple[str, ...] | None:
        """The colour of each state, as in "#117733", if the rule has its own."""
        return self._legend.colours

    @property
    def _legend(self) -> Legend:
        legend: Legend = vars(self)["legend"]
        return legend

    @cached_property
    def _text(self) -> str:
        legend, brief = self._legend, None
        if not legend.parameters:
            brief = notation.spell_briefly(self.form) if legend.model else notation.spell(self.form)
        if brief or not legend.model:
            return f"{brief}{updates.spell(self.order, self.noise)}"
        body = calls.spell(legend.model, dict(legend.parameters))
        return body + updates.spell(self.order, self.noise, legend.order)

    def __hash__(self) -> int:
        """Every call of the engine looks its rule up."""
        number: int = vars(self)["hash"]
        return number

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        if self._text.startswith(encoded.PREFIX) and len(self._text) > notation.LONGEST_TEXT:
            return f"<Rule {self.name}>"
        return f"Rule.parse({self._text!r})"

    def _repr_html_(self) -> str:
        facts = {"name": self.name, "states": self.state_names, "dimensions": self.dimensions}
        facts |= {"neighbourhood": self.neighbourhood, "update": self.update, "noise": self.noise}
        small = self.form.is_small
        cases = display.table(self.table, self.dimensions, self.count_table) if small else ""
        return summary("Rule", facts, cases)

    def __reduce__(self) -> tuple[Callable[[str, Legend], "Rule"], tuple[str, Legend]]:
        # Copying the attributes instead would make the tables writable.
        return _restore, (self._text, self._legend)


RuleLike: TypeAlias = Rule | str


def as_rule(rule: RuleLike) -> Rule:
    """Return `rule` itself, or the rule that its text spells."""
    return rule if isinstance(rule, Rule) else Rule.parse(rule)


def shortened(value: object) -> object:
    """Return a rule's name in place of its encoded table, and any other value as it is."""
    if isinstance(value, str) and value.startswith(encoded.PREFIX):
        with suppress(InputError):
            return _parse(value).name
    return value


def assemble(
    form: Form, order: Order = PARALLEL, noise: float = 0.0, legend: Legend = _NO_LEGEND
) -> Rule:
    """Make a rule of parts that are trusted to fit each other."""
    rule = object.__new__(Rule)
    vars(rule).update(form._asdict(), order=order, noise=noise, legend=legend)
    vars(rule)["hash"] = hash((form, order, noise))
    return rule


def _states(states: int) -> int:
    return whole_number("states", states, 2, MAX_STATES)


def _not_single(schedule: str) -> InputError:
    return InputError(
        f"{notation.quote(schedule)} is a schedule, and this call takes a single rule; give one of "
        "its rules"
    )


def _restore(text: str, legend: Legend) -> Rule:
    rule = _parse(text)
    return assemble(rule.form, rule.order, rule.noise, legend)


@lru_cache(maxsize=1024)
def _parse(text: str) -> Rule:
    from cellsteer.rules.models import MODELS

    try:
        body, suffixes = notation.split_suffixes("".join(text.split()))
        order, noise = updates.read(suffixes)
        if call := calls.read(body, MODELS):
            name, given = call
            if noise is not None and "noise" in given:
                raise InputError("it gives the noise twice; keep one")
            noise = real_number("noise", given.pop("noise", noise or 0), 0, 1)
            rule = _of_model(name, given)
        else:
            rule = assemble(notation.read(body))
    except InputError as error:
        if notation.is_schedule(text):
            raise _not_single(text) from None
        raise InputError(f"cannot read the rule {notation.quote(text)}: {error}") from None
    return assemble(rule.form, order or rule.order, noise or 0.0, rule._legend)


def _of_model(name: str, given: dict[str, Value]) -> Rule:
    from cellsteer.rules.models import MODELS

    values = calls.with_defaults(name, MODELS[name], given)
    rule = MODELS[name](**values)
    legend = rule._legend._replace(model=name, parameters=tuple(values.items()), order=rule.order)
    return assemble(rule.form, rule.order, 0.0, legend)
