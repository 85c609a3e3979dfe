"""MCell's format: settings after `#`, and the runs of RLE on lines that start with `#L`."""

import re

from cellsteer.patterns import headers, rle
from cellsteer.patterns.headers import Header
from cellsteer.patterns.sources import Contents, Source, quote
from cellsteer.patterns.surfaces import Surface

_NO_RUNS = re.compile(rb"(?m)^[ \t]*#L[ \t]|^.+")
# Under a rule with two states, MCell's others, B to jX, only colour live cells by their age.
_AGES = bytes.maketrans(bytes(range(ord("A"), ord("Y"))), b"o" * 24), b"abcdefghij"
_PREFIXES = bytes.maketrans(b"abcdefghij", b"pqrstuvwxy")
_GAMES = (b"life", b"generations", b"larger than life")  # Whose rules Golly spells alike.
_LIFE_AS_TABLE = b"1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1"
_HISTORY_AS_TABLE = b"1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
_MARKS = bytes.maketrans(b"CEH", b"ECD")  # A longer table numbers LifeHistory's marks otherwise.


def read(source: Source) -> Contents:
    named = _setting(source, b"GOLLY|RULE")
    header = _header(source, named)
    runs = _NO_RUNS.sub(b"", source.text)
    if stray := re.search(rb"[a-j](?![A-X])", runs):
        line = runs.count(b"\n", 0, stray.start())
        raise source.mistake_on(line, f"{quote(stray[0])} is no state; use . and A")
    if named and named[1].startswith(_HISTORY_AS_TABLE + b","):
        runs = runs.translate(_MARKS)
    runs = runs.translate(*_AGES) if header.rule.states == 2 else runs.translate(_PREFIXES)
    drawing = rle.read_runs(source._replace(text=runs), header.rule)
    if board := _setting(source, b"BOARD"):
        sides = re.fullmatch(rb"([0-9]+)\s*x\s*([0-9]+)", board[1], re.IGNORECASE)
        if sides is None:
            raise source.mistake(board.start(), f"{quote(board[1])} is no size; write 60x40")
        width, height = (rle.read_side(source, board.start(), side) for side in sides.groups())
        wrap = _setting(source, b"WRAP")
        if width or height:
            wraps = wrap is not None and wrap[1] != b"0"
            surface = Surface(height or None, width or None, "periodic" if wraps else "dead")
            header = header._replace(surface=surface)
            drawing = drawing.moved(
                _centring(height, drawing.box.height), _centring(width, drawing.box.width)
            )
    return Contents(drawing, header)


def _header(source: Source, named: re.Match[bytes] | None) -> Header:
    if named and named[1] == _LIFE_AS_TABLE:
        return headers.default()
    if named and named[1].startswith(_HISTORY_AS_TABLE):
        return source.rule(named.start(), b"LifeHistory")
    game = _setting(source, b"GAME")
    if game and game[1].lower() not in _GAMES and not (named and b"#GOLLY" in named[0]):
        raise source.mistake(
            game.start(),
            f"MCell's game {quote(game[1])} is not supported; give one of Life, Generations or "
            "Larger than Life, or name a rule after #GOLLY",
        )
    return source.rule(named.start(), named[1]) if named else headers.default()


def _setting(source: Source, name: bytes) -> re.Match[bytes] | None:
    return re.search(rb"(?m)^[ \t]*#(?:%b)[ \t]*(\S(?:.*\S)?)" % name, source.text)


def _centring(side: int, size: int) -> int:
    return max(side + 1 - size, 0) // 2 - side // 2
