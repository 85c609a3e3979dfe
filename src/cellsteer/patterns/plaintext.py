"""Plaintext: a board, with comments after `!` or `#`."""

import re

from cellsteer.base.checks import Cells
from cellsteer.patterns import boards, headers, rle
from cellsteer.patterns.drawings import Box
from cellsteer.patterns.sources import INTEGER, Contents, Source

# The format has no field for a rule, so ours goes in a comment, with a version.
SETTING = re.compile(rb"(?m)^[ \t]*!cellsteer 1: Pos=%b,%b rule=(.*)" % (INTEGER, INTEGER))

_RULE = re.compile(rb"(?im)^[ \t]*(?:[!#] *rule *[:=]|#r *(?=[bs]?[0-9]*/))(.+)")
# What a spreadsheet shows for a formula that failed. At the start of a row it looks like a comment.
_FAILED = re.compile(r"(?m)^(#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!))(?:[,;\t]|$)")
_INVISIBLE = "\N{VARIATION SELECTOR-15}\N{VARIATION SELECTOR-16}"
_WIDE_SPACES = "\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}"


def read(source: Source) -> Contents:
    text = source.text.decode(errors="surrogateescape")
    if not text.isascii():
        text = text.translate(str.maketrans(_WIDE_SPACES, " " * len(_WIDE_SPACES), _INVISIBLE))
    if failed := _FAILED.search(text):
        line = text.count("\n", 0, failed.start())
        raise source.mistake_on(line, f"{failed[1]} is no cell; mend the spreadsheet's formula")
    if setting := SETTING.search(source.text):
        header = source.rule(setting.start(), setting[3])
        if header.rule.states > 2:
            drawing = rle.read_rows(source, header.rule)
        else:
            drawing, _ = boards.read(source, _without_comments(source, text.split("\n")))
        return Contents(drawing.moved(int(setting[2]), int(setting[1])), header)
    drawing, canvas = boards.read(source, _without_comments(source, text.split("\n")))
    named = _RULE.search(source.text)
    header = source.rule(named.start(), named[1]) if named else headers.default()
    return Contents(drawing, header, canvas=canvas)


def _without_comments(source: Source, lines: list[str]) -> boards.Rows:
    """Tell comments from rows, which start alike where `#` or `!` is the live symbol."""
    starts = [line.lstrip()[:1] for line in lines]
    plain = (line for line, start in zip(lines, starts, strict=True) if start not in ("#", "!"))
    drawn = boards.symbols_in(plain) - boards.SEPARATORS
    live = "#" if "#" in drawn or len(drawn) < 2 else None
    if "!" in drawn or (drawn and drawn <= boards.DEAD and "#" not in starts):
        live = "!"
    known = drawn | boards.SEPARATORS | boards.DEAD | {live}
    numbers, notes = [], []
    for number, (line, start) in enumerate(zip(lines, starts, strict=True)):
        if start not in ("#", "!") or (start == live and len(set(line) - known) < 2):
            numbers.append(number)
        elif start == live:
            notes.append(number)
    if notes and any(starts[number] == live for number in numbers):
        first = next(number for number in numbers if starts[number])
        if notes[-1] > first or lines[first].strip() == live:
            raise source.mistake_on(
                max(first, notes[-1]),
                f"{live} both starts comments and draws cells here; remove the comments",
            )
    return boards.Rows([lines[number].rstrip(" ") for number in numbers], numbers)


def spell(cells: Cells, box: Box, rule: str, states: int) -> bytes:
    """Return a file of `cells`, which lie in `box`. More than two states have RLE's letters."""
    setting = f"!cellsteer 1: Pos={box.left},{box.top} rule={rule}"
    letters = dict(enumerate(".O" if states == 2 else map(bytes.decode, rle.TAGS)))
    rows = (row.tobytes().decode("latin-1").translate(letters).encode() for row in cells)
    return b"\n".join([setting.encode(), *rows, b""])
