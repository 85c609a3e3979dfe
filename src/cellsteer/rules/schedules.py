"""Rules that take turns."""

import re
import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from cellsteer.base.checks import whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STEPS
from cellsteer.rules import notation
from cellsteer.rules.rule import Rule, RuleLike, as_rule

Turn: TypeAlias = tuple[RuleLike, int | None] | tuple[RuleLike] | RuleLike

_PAIRS = "[('W184', 73), ('W232', None)]"
_TEXT = "'W184 for 73 then W232'"
_COUNT = re.compile(r"for([-+]?[\d.]+)(?:then(?=.)|$)", re.IGNORECASE)


@dataclass(frozen=True, init=False, repr=False)
class Schedule:
    """Rules in turn, each for a number of steps. The last goes on for ever.

    `str(schedule)` is a text that `Schedule.parse` reads back, and that any call which takes a
    schedule takes too.

    Parameters
    ----------
    turns : list of (rule, steps)
        The rules have the same dimensions, and none has fewer states than the one before it. The
        last one's steps change nothing, and may be None or left out.

    Attributes
    ----------
    rules : tuple of Rule
    counts : tuple of int
        The steps of each rule but the last.

    Examples
    --------
    >>> import cellsteer as cs
    >>> schedule = cs.Schedule([("W184", 73), ("W232", 74)])
    >>> print(schedule)
    W184 for 73 then W232
    >>> schedule.spans(100)
    [(Rule.parse('W184'), 73), (Rule.parse('W232'), 27)]
    """

    rules: tuple[Rule, ...]
    counts: tuple[int, ...]

    def __init__(self, turns: Iterable[Turn]) -> None:
        if isinstance(turns, str) or not isinstance(turns, Iterable):
            raise InputError(
                f"turns={reprlib.repr(turns)} is not a list of (rule, steps); give one such as "
                f"{_PAIRS}, or read a text with Schedule.parse({_TEXT})"
            )
        pairs = [_checked(f"turns[{index}]", turn) for index, turn in enumerate(turns)]
        if not pairs:
            raise InputError(f"the schedule is empty; give rules and their steps, such as {_PAIRS}")
        rules, counts = zip(*pairs, strict=True)
        for before, count, after in zip(rules, counts, rules[1:], strict=False):
            _require_handover(before, count, after)
        vars(self).update(rules=rules, counts=counts[:-1])

    @staticmethod
    def parse(text: str) -> "Schedule":
        """Read a schedule's text.

        Parameters
        ----------
        text : str
            Such as `W184 for 73 then W232`, with rules as `Rule.parse` reads them. Spaces and
            letter case do not matter, except within base64.

        Examples
        --------
        >>> import cellsteer as cs
        >>> cs.Schedule.parse("life for 10 then seeds").rule_at(10)
        Rule.parse('B2/S')
        """
        if not isinstance(text, str):
            raise InputError(f"{reprlib.repr(text)} is not a schedule's text, such as {_TEXT}")
        # Split at the word first, so that a rule with no count is told apart from the next.
        parts = re.split(r"\s+then\s+", text.strip(), flags=re.IGNORECASE)
        try:
            return Schedule([turn for part in parts for turn in _read(part)])
        except InputError as error:
            raise InputError(f"cannot read the schedule {notation.quote(text)}: {error}") from None

    @property
    def dimensions(self) -> int:
        return self.rules[0].dimensions

    @property
    def states(self) -> int:
        """The most states of any rule, which are those of the last."""
        return self.rules[-1].states

    @property
    def random(self) -> bool:
        """Whether any rule draws random numbers."""
        return any(rule.random for rule in self.rules)

    @property
    def name(self) -> str:
        """A short text for people. Unlike `str(schedule)`, it need not be one to parse."""
        return self._spell([rule.name for rule in self.rules])

    def spans(self, steps: int) -> list[tuple[Rule, int]]:
        """Return the rules that make up the first `steps` steps, each with its one or more steps.

        Parameters
        ----------
        steps : int
        """
        left = whole_number("steps", steps)
        spans = []
        for rule, count in zip(self.rules, (*self.counts, left), strict=True):
            if taken := min(count, left):
                spans.append((rule, taken))
                left -= taken
        return spans

    def rule_at(self, step: int) -> Rule:
        """Return the rule that makes a step.

        Parameters
        ----------
        step : int
            The first is 0.
        """
        return self.spans(whole_number("step", step) + 1)[-1][0]

    def _spell(self, names: list[str]) -> str:
        turns = [f"{name} for {count}" for name, count in zip(names, self.counts, strict=False)]
        return " then ".join([*turns, names[-1]])

    def __str__(self) -> str:
        return self._spell([str(rule) for rule in self.rules])

    def __repr__(self) -> str:
        if any(repr(rule).startswith("<") for rule in self.rules):
            return f"<Schedule {self.name}>"
        return f"Schedule.parse({str(self)!r})"


def as_rule_or_schedule(given: RuleLike | Schedule) -> Rule | Schedule:
    """Return a rule or a schedule itself, or whichever of the two a text spells."""
    if isinstance(given, Rule | Schedule):
        return given
    if isinstance(given, str) and notation.is_schedule(given):
        return Schedule.parse(given)
    return as_rule(given)


def first_rule(given: Rule | Schedule) -> Rule:
    """Return the rule that makes the first step, whose states a start may have."""
    return given.rule_at(0) if isinstance(given, Schedule) else given


def last_rule(given: Rule | Schedule) -> Rule:
    """Return the rule that goes on for ever, which has every state that a run may show."""
    return given.rules[-1] if isinstance(given, Schedule) else given


def _read(part: str) -> list[tuple[str, int | None]]:
    """Return the turns of a text in which "then" has no spaces around it."""
    *counted, last = _COUNT.split("".join(part.split()))
    turns: list[tuple[str, int | None]] = []
    for rule, count in zip(counted[::2], counted[1::2], strict=True):
        if not re.fullmatch(r"\d{1,20}", count):
            raise InputError(
                f"{reprlib.repr(count)} is no count of steps; use an integer from 0 up"
            )
        turns.append((rule, int(count)))
    if not turns and notation.is_schedule(part):
        raise InputError(f"write each rule with its steps, as in {_TEXT}")
    return [*turns, (last, None)] if last else turns


def _checked(name: str, turn: object) -> tuple[Rule, int | None]:
    match turn:
        case (Rule() | str() as rule) | [Rule() | str() as rule] | [Rule() | str() as rule, None]:
            return as_rule(rule), None
        case [Rule() | str() as rule, count]:
            return as_rule(rule), whole_number(f"{name}[1]", count, 0, MAX_STEPS)
    raise InputError(f"{name}={reprlib.repr(turn)} is not a rule and its steps; give {_PAIRS}")


def _require_handover(before: Rule, count: int | None, after: Rule) -> None:
    if count is None:
        raise InputError(
            f"{before.name} has no count of steps, so {after.name} would never begin; only the "
            f"last rule may go without one, as in {_TEXT}"
        )
    if before.dimensions != after.dimensions:
        raise InputError(
            f"{before.name} is {before.dimensions}-dimensional and {after.name} is "
            f"{after.dimensions}-dimensional; give rules of the same dimensions"
        )
    if after.states < before.states:
        raise InputError(
            f"{after.name} has {after.states} states, and cannot follow {before.name}, which "
            f"leaves {before.states}; give each rule at least the states of the one before it"
        )
