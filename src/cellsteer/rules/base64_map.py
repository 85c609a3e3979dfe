"""Golly's `MAP`: any two-dimensional table, in base64."""

import base64
import re

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.rules.tables import CODES, C, E, N, Partition, S, Table, W, live_among

_VON_NEUMANN = Partition(
    np.ravel_multi_index([live_among(cell) for cell in (N, W, C, E, S)], (2,) * 5)
)
_BY_LENGTH = {6: _VON_NEUMANN, 86: Partition(CODES)}
_HEXAGONAL_LENGTH = 22


def read(characters: str) -> Table:
    """Read what follows `MAP`. Its letter case matters."""
    characters = characters.removesuffix("==")
    if stray := re.search(r"[^A-Za-z0-9+/]", characters):
        raise InputError(f"MAP takes base64 (A-Z, a-z, 0-9, + and /), which has no {stray[0]!r}")
    if len(characters) == _HEXAGONAL_LENGTH:
        raise InputError(
            "the 22-character hexagonal MAP is not supported, as its bit order is unsettled; "
            "write the rule as an 86-character MAP"
        )
    if len(characters) not in _BY_LENGTH:
        raise InputError(
            f"MAP takes 86 characters (Moore) or 6 (von Neumann), not {len(characters)}"
        )
    packed = np.frombuffer(base64.b64decode(characters + "=="), np.uint8)
    return _BY_LENGTH[len(characters)].expand(np.unpackbits(packed))


def spell(table: Table) -> str:
    short = _VON_NEUMANN.condense(table)
    packed = np.packbits(table if short is None else short)
    return "MAP" + base64.b64encode(packed.tobytes()).decode().removesuffix("==")
