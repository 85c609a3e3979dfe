"""What a rule is called, and how its states are shown. None of it changes the dynamics."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from cellsteer.base.errors import InputError
from cellsteer.rules.updates import PARALLEL, Order

Value: TypeAlias = float | int | str | None


class Legend(NamedTuple):
    name: str | None = None
    state_names: tuple[str, ...] | None = None
    colours: tuple[str, ...] | None = None
    model: str | None = None
    """The named model that made the rule from `parameters`, which is then its text."""
    parameters: tuple[tuple[str, Value], ...] = ()
    order: Order = PARALLEL
    """The model's own, which its text leaves unsaid."""
    file: str | None = None
    """The name of the `.rule` file that it came from, by which a pattern's header calls it."""


def for_each_state(
    what: str, given: Sequence[str], states: int, shape: str = ".+"
) -> tuple[str, ...]:
    listed = () if isinstance(given, str) or not isinstance(given, Sequence) else tuple(given)
    if len(listed) != states or not all(
        isinstance(each, str) and re.fullmatch(shape, each) for each in listed
    ):
        example = "text such as '#117733'" if what == "colours" else "a line of text"
        raise InputError(f"{what} must list {example} for each of the {states} states")
    return listed
