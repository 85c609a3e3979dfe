"""Wolfram's numbers (`W110`) and `hex:` tables, which list neighbourhood 0...0 first."""

import re

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.rules.tables import LINE_SIZES, Table

WOLFRAM_SHAPE = re.compile(r"(?:w|rule)(-?[0-9].*)?")
# Without a letter, 32 digits could as well be a Wolfram number, or a table in binary.
BARE_HEX = re.compile(r"(?![0-9]*\Z)[0-9a-f]{32}")


def read_wolfram(number: str) -> Table:
    """Read what follows `W` or `Rule`."""
    advice = ""
    if re.fullmatch(r"[0-9]{1,39}", number):
        for radius, size in LINE_SIZES.items():
            if int(number) >> size == 0:
                table = np.array([int(number) >> code & 1 for code in range(size)], np.uint8)
                if radius == 1:
                    return table
                # A number does not tell its radius, and its bits run the other way than hex:'s.
                advice = f"; at radius {radius}, this Wolfram number is {spell(table)}"
                break
    raise InputError(f"W takes a whole number from 0 to 255{advice}")


def read_hex(digits: str) -> Table:
    """Read what follows `hex:`."""
    if stray := re.search(r"[^0-9a-f]", digits):
        raise InputError(f"hex: takes the digits 0-9 and a-f, not {stray[0]!r}")
    if 4 * len(digits) not in LINE_SIZES.values():
        raise InputError(f"hex: takes 2, 8 or 32 digits (radius 1, 2 or 3), not {len(digits)}")
    return np.unpackbits(np.frombuffer(bytes.fromhex(digits), np.uint8))


def spell(table: Table) -> str:
    if table.size == LINE_SIZES[1]:
        return f"W{np.packbits(table, bitorder='little')[0]}"
    return f"hex:{np.packbits(table).tobytes().hex()}"
