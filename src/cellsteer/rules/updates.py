"""The order in which cells update, and its suffix: `@p`, `@s`, `@m` or `@m0.3`."""

import re
from typing import Literal, NamedTuple

from cellsteer.base.checks import one_of, real_number
from cellsteer.base.errors import InputError
from cellsteer.rules.probabilistic import read_probability, spell_probability
from cellsteer.rules.tables import Table

Update = Literal["parallel", "serial", "mixed"]

_BY_LETTER: dict[str, Update] = {"p": "parallel", "s": "serial", "m": "mixed"}
_DEFAULT_MIXED_PROBABILITY = 0.5


class Order(NamedTuple):
    update: Update
    probability: float

    def chance_alive(self, chances: Table, alive: Table) -> Table:
        """A cell that misses its turn keeps its state, which is one more way to end up alive."""
        return self.probability * chances + (1 - self.probability) * alive


def checked(update: Update, probability: float | None = None) -> Order:
    """Check an update order and return the one form that its dynamics have."""
    update = one_of("update", update, _BY_LETTER.values())
    if probability is None:
        probability = _DEFAULT_MIXED_PROBABILITY if update == "mixed" else 1.0
    probability = real_number("update_probability", probability, 0, 1)
    if update != "mixed" and probability != 1:
        raise InputError(f"{update} update takes no probability; use update='mixed'")
    if update == "mixed" and probability == 1:
        update = "parallel"
    return Order(update, probability + 0.0)  # -0.0 would be spelled with its sign.


def read(suffix: str) -> Order:
    """Read what follows the `@`."""
    if not re.fullmatch(r"[ps]|m[^@]*", suffix):
        raise InputError("the update order must be one of @p, @s, @m, or @m0.3 for a probability")
    letter, number = suffix[0], suffix[1:]
    return checked(_BY_LETTER[letter], read_probability(number) if number else None)


def spell(order: Order) -> str:
    if order.update == "mixed":
        return f"@m{spell_probability(order.probability)}"
    return "@s" if order.update == "serial" else ""
