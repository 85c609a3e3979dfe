"""The order in which cells update and the noise that follows, as suffixes such as `@m0.3@n0.01`."""

import re
from typing import Literal, NamedTuple

from cellsteer.base.checks import one_of, real_number
from cellsteer.base.errors import InputError
from cellsteer.rules.probabilistic import read_probability, spell_probability

Update = Literal["parallel", "serial", "mixed", "shuffled"]

_BY_LETTER: dict[str, Update] = {"p": "parallel", "s": "serial", "m": "mixed", "r": "shuffled"}
_LETTERS = {update: letter for letter, update in _BY_LETTER.items()}
_DEFAULT_MIXED_PROBABILITY = 0.5


class Order(NamedTuple):
    update: Update
    probability: float

    @property
    def in_turn(self) -> bool:
        """Whether cells update one at a time, so that each sees those before it."""
        return self.update in ("serial", "shuffled")


PARALLEL = Order("parallel", 1.0)


def checked(update: Update, probability: float | None = None) -> Order:
    """Check an update order and return the one form that its dynamics have."""
    update = one_of("update", update, _LETTERS)
    if probability is None:
        return Order(update, _DEFAULT_MIXED_PROBABILITY if update == "mixed" else 1.0)
    probability = real_number("update_probability", probability, 0, 1)
    if update != "mixed" and probability != 1:
        raise InputError(f"{update} update takes no probability; use update='mixed'")
    if update == "mixed" and probability == 1:
        update = "parallel"
    return Order(update, probability + 0.0)  # -0.0 would be spelled with its sign.


def read(suffixes: list[str]) -> tuple[Order | None, float | None]:
    """Read what follows each `@`. Return the order and the noise, where they are given."""
    orders, noises = [], []
    for suffix in suffixes:
        if noise := re.fullmatch(r"n(?:oise=?)?(.+)", suffix):
            noises.append(read_probability(noise[1]))
        elif mixed := re.fullmatch(r"m(?:ixed=?)?(.*)", suffix):
            orders.append(checked("mixed", read_probability(mixed[1]) if mixed[1] else None))
        elif suffix in _BY_LETTER or suffix in _LETTERS:
            orders.append(checked(_BY_LETTER.get(suffix) or one_of("update", suffix, _LETTERS)))
        else:
            raise InputError(
                "the update order must be one of @p, @s, @r, @m, or @m0.3 for a probability; "
                "noise is written as in @n0.01"
            )
    if len(orders) > 1 or len(noises) > 1:
        raise InputError(
            f"it gives the {'update order' if orders[1:] else 'noise'} twice; keep one"
        )
    return next(iter(orders), None), next(iter(noises), None)


def spell(order: Order, noise: float, usual: Order = PARALLEL) -> str:
    chance = spell_probability(order.probability) * (order.update == "mixed")
    return f"@{_LETTERS[order.update]}{chance}" * (order != usual) + (
        f"@n{spell_probability(noise)}" if noise else ""
    )
