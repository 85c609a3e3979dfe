"""A world's states as users type them, by number or by name."""

import re
import reprlib
from typing import Any

from cellsteer.base.errors import InputError
from cellsteer.rules import Rule


def parse_states(given: Any, rule: Rule, name: str) -> Any:
    """Read a list, or a text with commas such as `0,recovered`. A refusal calls it `name`."""
    words = given.split(",") if isinstance(given, str) else given
    return (
        [parse_state(word, rule, name) for word in words]
        if isinstance(words, list | tuple | set)
        else given
    )


def parse_state(given: Any, rule: Rule, name: str) -> Any:
    """Return the number of the state that a text names. `World` checks whatever is no text."""
    if not isinstance(given, str):
        return given
    word, names = given.strip().casefold(), [each.casefold() for each in rule.state_names]
    if re.fullmatch(r"[0-9]{1,3}", word) and int(word) < rule.states:
        return int(word)
    if names.count(word) == 1:
        return names.index(word)
    named = "" if names[0] == "0" else f", or one of {reprlib.repr(list(rule.state_names))[1:-1]}"
    raise InputError(
        f"{name}={given!r} is no state of {rule.name}; give 0 to {rule.states - 1}{named}"
    )
