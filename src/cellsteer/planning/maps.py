"""Maps as text."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.base.limits import require_patches
from cellsteer.base.patches import GROUND, PIT, ROCK, WALL

START = 4  # Ground, once it has been noted.
SYMBOLS = {".": GROUND, "#": WALL, "R": ROCK, "X": PIT, "S": START}
LAKE_SYMBOLS = {"F": GROUND, "H": PIT, "G": ROCK, "S": START}

_SEPARATORS = " \t\N{NO-BREAK SPACE},;"
_WRAPPING = re.compile(r"\s*(sep=.?|```\w*)[\s,;]*")  # Excel's first line, or a Markdown fence.


def parse(text: str, symbols: dict[str, int]) -> tuple[Cells, tuple[tuple[int, int], ...]]:
    """Return the kinds and the starts. Case, blank lines and separators make no difference."""
    if not isinstance(text, str):
        raise InputError(f"a map is text with a row on each line, not {type(text).__name__}")
    allowed = "".join(symbols)
    unknown = re.compile(f"[^{re.escape(allowed + allowed.lower() + _SEPARATORS)}]")
    tidying = str.maketrans(allowed.lower(), allowed, _SEPARATORS)
    rows: list[str] = []
    drawn: dict[int, str] = {}
    # Spreadsheets may quote, and editors turn three dots into one character.
    text = text.removeprefix("\ufeff").replace('"', " ").replace("\N{HORIZONTAL ELLIPSIS}", "...")
    for number, line in enumerate(text.splitlines(), 1):
        if _WRAPPING.fullmatch(line):
            continue
        if wrong := unknown.search(line):
            raise InputError(
                f"line {number}, column {wrong.start() + 1} has the unknown symbol "
                f"{wrong.group()!r}; use {' '.join(allowed)}, with nothing above or beside the map"
            )
        row = line.translate(tidying)
        if row and len(row) < len(line.strip().rstrip(_SEPARATORS)):
            _require_even_separators(line, number, allowed[0])
        if row and rows and len(row) != len(rows[0]):
            raise InputError(
                f"line {number} has {len(row)} patches, and the first row has {len(rows[0])}; "
                f"make the rows equal, with {allowed[0]} for open ground"
            )
        if row:
            rows.append(row)
            drawn[number] = line
    if not rows:
        raise InputError(f"the map is empty; give rows of {' '.join(allowed)}")
    _require_even_margins(drawn, allowed[0])
    require_patches((len(rows), len(rows[0])))
    codes = (
        "".join(rows).encode().translate(bytes.maketrans(allowed.encode(), bytes(symbols.values())))
    )
    kinds = np.frombuffer(bytearray(codes), np.uint8).reshape(len(rows), -1)
    starts = tuple((row, column) for row, column in np.argwhere(kinds == START).tolist())
    kinds[kinds == START] = GROUND
    return kinds, starts


def _require_even_separators(line: str, number: int, ground: str) -> None:
    """A separator must stand between every two patches. Any other gap may be meant as a patch."""
    line = line.rstrip(_SEPARATORS)
    fix = f"use {ground} for open ground"
    if empty := re.search(r"(?:^|[,;\t]) *(?=[,;])|(?<=\S)\t(?=\t)", line):
        raise InputError(f"line {number}, column {empty.end() + 1} is an empty field; {fix}")
    if re.search(r"[^\s,;]{2}", line) and (gap := re.search(r"(?<=\S)[\s,;]", line)):
        raise InputError(
            f"line {number}, column {gap.end()} has a space or separator, but not every patch "
            f"has one; remove it, or {fix}"
        )


def _require_even_margins(lines: dict[int, str], ground: str) -> None:
    """Rows that fill one rectangle, but begin in different columns, have blanks for patches."""
    margins = {number: len(line) - len(line.lstrip()) for number, line in lines.items()}
    if len(set(map(len, lines.values()))) == 1 and len(set(margins.values())) > 1:
        raise InputError(
            f"line {max(margins, key=margins.__getitem__)} begins with a blank where another row "
            f"has a patch; use {ground} for open ground"
        )


def spell(kinds: Cells, starts: Iterable[tuple[int, int]]) -> str:
    letters = np.frombuffer("".join(SYMBOLS).encode(), np.uint8)[kinds]
    for start in starts:
        letters[start] = ord("S")
    return "\n".join(row.tobytes().decode() for row in letters)


def lake_text(lake: Any) -> str:
    """Return the text of a FrozenLake map, in any of the forms that Gymnasium keeps one in."""
    rows = getattr(getattr(lake, "unwrapped", None), "desc", lake)
    if isinstance(rows, str):
        return rows
    try:
        return "\n".join("".join(np.atleast_1d(row).astype(str)) for row in rows)
    except TypeError as error:
        raise InputError(f"lake={lake!r} is not a FrozenLake map; give its rows as text") from error
