"""Wolfram's numbers (`W110`, `W777,K3,T`) and `hex:` tables, which list the code 0...0 first."""

import math
import re
from decimal import Decimal

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_RADIUS
from cellsteer.rules import forms, generations
from cellsteer.rules.forms import Form
from cellsteer.rules.neighbourhoods import Neighbourhood, line
from cellsteer.rules.tables import LINE_SIZES, Partition, Table
from cellsteer.rules.transitions import Counts

WOLFRAM_SHAPE = re.compile(r"(?:w|rule)(-?[0-9].*)?")
# Without a letter, 32 digits could as well be a Wolfram number, or a table in binary.
BARE_HEX = re.compile(r"(?![0-9]*\Z)[0-9a-f]{32}")
HEX_RADIUS = 5  # The widest whose text is its table.

_MOST_LISTED = 2**16
_LONGEST_NUMBER = 300  # In digits.


def of_number(number: int, neighbourhood: Neighbourhood, states: int, totalistic: bool) -> Form:
    """Digit i of the number, in base `states`, is the next state for the code or the total i."""
    size = len(neighbourhood)
    entries = (size + 1) * (states - 1) + 1 if totalistic else states ** min(size + 1, 64)
    forms.require_entries(
        entries * (states if totalistic else 1), "the table", "use fewer states or a smaller radius"
    )
    if number >= states ** min(entries, number.bit_length()):
        raise InputError(
            f"a table of {entries:,} entries in {states} states has numbers below "
            f"{states}^{entries:,}; give the rule's radius and states"
        )
    digits = _digits(number, states, entries)
    if not totalistic:
        return forms.of_table(neighbourhood, states, digits)
    if _is_listable(neighbourhood, states):
        return forms.of_table(
            neighbourhood, states, digits[forms.arrangements(states, size + 1).sum(axis=0)]
        )
    length = entries - states + 1
    rows = [digits[state : state + length] for state in range(states)]
    if states == 2:
        return forms.of_counts(neighbourhood, [(np.arange(2), row) for row in rows])
    values, starts = np.tile(np.arange(states), (states, 1)), np.arange(states) * length
    return Form(neighbourhood, Counts(values, starts, np.concatenate(rows)))


def _is_listable(neighbourhood: Neighbourhood, states: int) -> bool:
    return bool(states ** min(len(neighbourhood) + 1, 64) <= _MOST_LISTED)


def spell_number(form: Form) -> str | None:
    """Return the text of a ring's rule of many states, if its number is short."""
    radius, states = form.neighbourhood.radius, form.transition.states
    if not _is_listable(line(radius), states):
        return None
    table, sums = form.by_block(radius), forms.arrangements(states, 2 * radius + 1).sum(axis=0)
    by_sum = Partition(sums).condense(table)
    digits = table if by_sum is None else by_sum
    if len(digits) * math.log10(states) > _LONGEST_NUMBER:
        return None
    number = sum(digit * states**place for place, digit in enumerate(digits.tolist()))
    return f"W{number},R{radius},K{states}" + ",T" * (by_sum is not None)


def _digits(number: int, base: int, count: int) -> Table:
    """Return `count` digits, the lowest first. Halving keeps a long number from taking minutes."""
    if count == 1 or not number:
        return np.full(count, number, np.uint8)
    high, low = divmod(number, base ** (count // 2))
    return np.concatenate([_digits(low, base, count // 2), _digits(high, base, count - count // 2)])


def read_wolfram(text: str) -> Form:
    """Read what follows `W` or `Rule`: a number, then any of `,R2`, `,K3` and `,T`."""
    digits, *options = text.split(",")
    given = dict(re.findall(r",([rkt])([0-9]{0,9})(?=,|$)", text))
    if (
        not re.fullmatch("[0-9]+", digits)
        or len(given) != len(options)
        or any(bool(value) == (name == "t") for name, value in given.items())
    ):
        raise InputError(
            "W takes a whole number from 0 to 255, or another with its radius, its colours or T "
            "for totalistic, as in W777,R1,K3,T"
        )
    number, radius = int(Decimal(digits)), int(given.get("r", 1))  # `int` limits its digits.
    if not 1 <= radius <= MAX_RADIUS:
        raise InputError(f"the radius R is from 1 to {MAX_RADIUS}, not {radius}")
    if not options and number > 255:
        raise InputError(f"W takes a whole number from 0 to 255{_advice(number)}")
    return of_number(
        number, line(radius), generations.checked_states(given.get("k", "2")), "t" in given
    )


def _advice(number: int) -> str:
    """A number does not tell its radius, and its bits run the other way than those of `hex:`."""
    for radius, size in LINE_SIZES.items():
        if number >> size == 0:
            table = _digits(number, 2, size)
            return f"; at radius {radius}, this Wolfram number is {spell(table)}, or add ,R{radius}"
    return "; give a larger number its radius and colours, as in W...,R2,K3"


def read_hex(digits: str) -> Form:
    """Read what follows `hex:`."""
    if stray := re.search(r"[^0-9a-f]", digits):
        raise InputError(f"hex: takes the digits 0-9 and a-f, not {stray[0]!r}")
    radius = len(digits).bit_length() // 2
    if len(digits) != 4**radius // 2 or not radius:
        raise InputError(
            f"hex: takes 2, 8 or 32 digits (radius 1, 2 or 3), and four times as many for each "
            f"further cell, not {len(digits)}"
        )
    return forms.of_block_table(
        np.unpackbits(np.frombuffer(bytes.fromhex(digits), np.uint8)), 1, radius
    )


def spell(table: Table) -> str:
    if table.size == LINE_SIZES[1]:
        return f"W{np.packbits(table, bitorder='little')[0]}"
    return f"hex:{np.packbits(table).tobytes().hex()}"
