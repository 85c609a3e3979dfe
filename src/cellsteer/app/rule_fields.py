"""The fields of a rule. Its text is the authority, and the others read and rewrite that text."""

import math
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, get_args

import panel as pn

from cellsteer.app import fields
from cellsteer.app.fields import Field
from cellsteer.app.number_box import NumberBox
from cellsteer.base.errors import InputError
from cellsteer.rules import Rule, notation, updates
from cellsteer.rules.legends import Value

Edit = Callable[[Callable[[], str]], Coroutine[Any, Any, None]]
"""Takes a function that returns the rule's new text, and may be slow."""

_LONGEST_TEXT = 100_000  # The text of a table is long.


class Spelled(NamedTuple):
    """A rule, and the Python expression that makes it."""

    rule: Rule
    code: str


class RuleFields:
    def __init__(self, text: str, on_edit: Edit) -> None:
        """`on_edit` hears that a parameter or the order has changed."""
        self.text = fields.text("Rule", text, _LONGEST_TEXT)
        self.order = fields.choice("Update order", list(get_args(updates.Update)))
        self.parameters: dict[str, Field] = {}
        self._from_file: Spelled | None = None
        self._column = pn.Column(sizing_mode="stretch_width")
        self.text.view.extend([self._column, self.order.view])
        self._on_edit, self._showing = on_edit, False
        self._shown = Rule.parse(text)
        self._watch(self.order, _with_order)

    def read(self) -> Spelled:
        with self.text.blamed():
            return self._parse(self.text.widget.value)

    def show(self, rule: Rule) -> None:
        """Give each of the rule's parameters a field. Those that stay keep the cursor."""
        self._shown, self._showing = rule, True
        try:
            if list(rule.parameters) != list(self.parameters):
                self.parameters = {key: _field(key, was) for key, was in _defaults(rule).items()}
                self._column[:] = [field.view for field in self.parameters.values()]
                for key, field in self.parameters.items():
                    self._watch(field, partial(_with_parameter, key))
            for key, value in rule.parameters.items():
                self.parameters[key].widget.value = value
            self.order.widget.value = rule.update
        finally:
            self._showing = False

    def adopt(self, spelled: Spelled) -> str:
        """Return the text for a file's rule, which from now on stands for that rule."""
        self._from_file = None if _is_named(spelled.rule, Rule.parse) else spelled
        return spelled.rule.name

    def forget_file(self) -> None:
        self._from_file = None

    def _text_of(self, rule: Rule) -> str:
        """Prefer the rule's name, which keeps the names and colours of its states."""
        return rule.name if _is_named(rule, lambda text: self._parse(text).rule) else str(rule)

    def _parse(self, text: str) -> Spelled:
        if not (self._from_file and f"{text}@".startswith(f"{self._from_file.rule.name}@")):
            return Spelled(Rule.parse(text), f"cs.Rule.parse({text!r})")
        rule, code = self._from_file
        order, noise = updates.read(notation.split_suffixes(text.removeprefix(rule.name))[1])
        if order:
            rule, code = rule.with_update(*order), f"{code}.with_update{tuple(order)}"
        if noise:
            rule, code = rule.with_noise(noise), f"{code}.with_noise({noise})"
        return Spelled(rule, code)

    def _watch(self, field: Field, change: Callable[[Rule, Any], Rule]) -> None:
        def rewrite() -> str:
            with field.blamed():
                return self._text_of(change(self._shown, field.value))

        def edit(_: Any) -> None:
            if not self._showing:
                pn.state.execute(partial(self._on_edit, rewrite))

        field.widget.param.watch(edit, "value")


def _is_named(rule: Rule, parse: Callable[[str], Rule]) -> bool:
    """Whether a rule's name brings it back, with its own colours."""
    with suppress(InputError):
        named = parse(rule.name)
        return named == rule and rule.colours in (None, named.colours)
    return False


def _with_order(rule: Rule, update: updates.Update) -> Rule:
    return rule.with_update(update)


def _with_parameter(key: str, rule: Rule, value: Value) -> Rule:
    return rule.with_parameters(**{key: value})


def _defaults(rule: Rule) -> dict[str, Value]:
    """Only they tell a parameter's kind, since the text of 2.0 is 2."""
    is_model = len(rule.parameters) > 1
    return Rule.parse(rule.name.partition("(")[0]).parameters if is_model else {"noise": 0.0}


def _field(key: str, value: Value) -> Field:
    """The model checks the value, so the field has no bounds."""
    label = key.capitalize().replace("_", " ")
    if isinstance(value, str):
        return fields.text(label, value)
    whole, unset = isinstance(value, int), "default" * (value is None)
    return Field(
        NumberBox(label=label, value=value, step=_step(value), whole=whole, placeholder=unset)
    )


def _step(default: float | None) -> float:
    """Return 1 for a count, and otherwise a power of ten below the default."""
    if isinstance(default, int):
        return 1
    return 10.0 ** math.ceil(math.log10(abs(default)) - 1.5) if default else 0.01
