"""Generations: a cell that does not survive ages through further states before it is dead.

Only state 1 counts as a live neighbour, and only state 0 can be born.
"""

import re
from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Mask
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STATES
from cellsteer.rules import forms
from cellsteer.rules.forms import Form
from cellsteer.rules.neighbourhoods import Neighbourhood
from cellsteer.rules.tables import Table
from cellsteer.rules.transitions import Arrangements, Counts, Lookup


class Lives(NamedTuple):
    """Where a dead cell is born and a live one survives, by the count or the arrangement."""

    states: int
    born: Mask
    survives: Mask


def split(text: str) -> tuple[str, int]:
    """Return a two-state rule's text, and the states that its last part or a leading G gives."""
    if match := re.fullmatch(r"g([0-9]+)/?([bs].*)", text, re.IGNORECASE):
        return match[2], checked_states(match[1])
    # Base64 has slashes and digits of its own, but a fixed length.
    body = r"map(?:.{6}|.{86})(?:==)?" if text[:3].lower() == "map" else "[^/]*/[^/]*"
    if match := re.fullmatch(rf"({body})/[cg]?([0-9]+)([vh]?)", text, re.IGNORECASE):
        return match[1] + match[3], checked_states(match[2])
    return text, 2


def checked_states(digits: str) -> int:
    if len(digits) > 9 or not 2 <= int(digits) <= MAX_STATES:
        raise InputError(f"a rule has from 2 to {MAX_STATES} states, not {digits}")
    return int(digits)


def of_table(table: Table, states: int) -> Form:
    """Add ageing to a two-state rule of the 3x3 block."""
    neighbourhood, transition = form = forms.of_block_table(table, 2, 1)
    if states == 2:
        return form
    assert isinstance(transition, Lookup)
    lives = Lives(states, *transition.outcomes.reshape(2, -1).astype(np.bool_))
    return form_of(neighbourhood, lives, isinstance(transition, Counts))


def form_of(neighbourhood: Neighbourhood, lives: Lives, counting: bool = True) -> Form:
    states, born, survives = lives
    alive = (np.arange(states) == 1).astype(np.int64)
    rows = [born.astype(np.uint8), np.where(survives, 1, 2 % states).astype(np.uint8)]
    rows += [
        np.full(1 if counting else len(born), (s + 1) % states, np.uint8) for s in range(2, states)
    ]
    if counting:
        return forms.of_counts(neighbourhood, [(alive, row) for row in rows])
    return forms.of_cube(
        neighbourhood, np.reshape(rows, (states, *[2] * len(neighbourhood))), alive
    )


def lives_of(form: Form) -> Lives | None:
    """Undo `form_of`, if the rule is of this family. Every two-state rule without chances is."""
    neighbourhood, transition = form
    states, alive = transition.states, np.arange(transition.states) == 1
    if not isinstance(transition, Lookup) or transition.chances is not None:
        return None
    size = (
        2 ** len(neighbourhood) if isinstance(transition, Arrangements) else len(neighbourhood) + 1
    )
    born, survives, *ageing = np.split(transition.outcomes, transition.starts[1:])
    if (
        all(not values.any() or (values == alive).all() for values in transition.values)
        and born.max() <= 1
        and np.isin(survives, (1, 2 % states)).all()
        and all((row == (state + 1) % states).all() for state, row in enumerate(ageing, 2))
    ):
        return Lives(states, *(np.broadcast_to(row == 1, size) for row in (born, survives)))
    return None


def two_state_table(form: Form, lives: Lives) -> Table:
    """Return the table of the 3x3 block that `of_table` would take."""
    outcomes = np.r_[lives.born, lives.survives].astype(np.uint8)
    kind = Arrangements if isinstance(form.transition, Arrangements) else Counts
    return Form(form.neighbourhood, kind.of_two_states(outcomes)).by_block(1)
