"""The notation of Bagnoli and others (arXiv:2604.10066): `M56789`, `MGE5`, `H3H23` and `I`.

M counts the whole 3x3 block. H counts the eight neighbours, for a dead cell and then a live one.
"""

import re

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.rules.tables import OUTER_TOTALISTIC, TOTALISTIC, Table

# Loose enough that a mistake in this notation is not reported as an unknown name.
SHAPE = re.compile(r"i|[mh][gleh]*([0-9].*)?")
_COMPARISONS = {"ge": np.greater_equal, "g": np.greater, "le": np.less_equal, "l": np.less}


def split_update(text: str) -> tuple[str, str]:
    """Split off the bare `p`, `s` or `m` that this notation alone may end with."""
    if text.endswith(("p", "s", "m")) and SHAPE.fullmatch(text[:-1]):
        return text[:-1], text[-1]
    return text, ""


def read(text: str) -> Table:
    if text == "i":
        return read("hhge0")
    if text.startswith("m"):
        return TOTALISTIC.expand(_read_counts(text[1:], "M", most=9))
    lists = text.split("h")[1:]
    if len(lists) != 2:
        raise InputError(
            "it needs H twice, before the counts for a dead cell and for a live one, as in H3H23"
        )
    return OUTER_TOTALISTIC.expand([_read_counts(counts, "H", most=8) for counts in lists])


def _read_counts(text: str, letter: str, most: int) -> Table:
    """Return whether each count from 0 to `most` gives a live cell."""
    match = re.fullmatch(r"([gl]e?)([0-9])|([0-9]*)", text)
    if not match:
        raise InputError(
            f"{letter} takes a list of digits ({letter}235), or GE, G, LE or L and one digit "
            f"({letter}GE5); only p, s, m or a suffix such as @m0.3 may follow"
        )
    comparison, bound, listed = match.groups()
    digits = [int(digit) for digit in bound or listed]
    if max(digits, default=0) > most:
        raise InputError(f"{letter} counts {most} cells, so it cannot be {max(digits)}")
    counts = np.arange(most + 1)
    chosen: Table = _COMPARISONS[comparison](counts, digits) if bound else np.isin(counts, digits)
    return chosen
