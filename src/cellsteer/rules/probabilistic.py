"""`P:` and the chances of a live cell: ten by the 3x3 total, or nine dead then nine live."""

import re
import reprlib

from cellsteer.base.errors import InputError
from cellsteer.rules.tables import OUTER_TOTALISTIC, TOTALISTIC, Table

_BY_LENGTH = {10: TOTALISTIC, 18: OUTER_TOTALISTIC}
_DECIMAL = re.compile(r"([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?")


def read(numbers: str) -> Table:
    """Read what follows `P:`."""
    words = numbers.split(",") if numbers else []
    if len(words) not in _BY_LENGTH:
        raise InputError(
            "P: takes 10 probabilities (totalistic) or 18 (nine for a dead cell, then nine for a "
            f"live one) with commas between them, not {len(words)}"
        )
    return _BY_LENGTH[len(words)].expand([read_probability(word) for word in words])


def spell(table: Table) -> str:
    forms = (partition.condense(table) for partition in _BY_LENGTH.values())
    shortest = next(chances for chances in forms if chances is not None)
    return "P:" + ",".join(map(spell_probability, shortest.tolist()))


def read_probability(word: str) -> float:
    if not _DECIMAL.fullmatch(word) or float(word) > 1:
        raise InputError(f"{reprlib.repr(word)} is not a probability; write a number from 0 to 1")
    return float(word)


def spell_probability(probability: float) -> str:
    """Return the shortest text that reads back as the same float."""
    return repr(probability).removesuffix(".0")
