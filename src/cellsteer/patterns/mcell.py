"""MCell's format: settings after `#`, and the runs of RLE on lines that start with `#L`."""

import re

from cellsteer.patterns import rle
from cellsteer.patterns.sources import Contents, Source, default_rule, quote
from cellsteer.patterns.surfaces import Surface

_NO_RUNS = re.compile(rb"(?m)^[ \t]*#L[ \t]|^.+")
# Under a rule with two states, MCell's others, B to jX, only colour live cells by their age.
_AGES = bytes.maketrans(bytes(range(ord("A"), ord("Y"))), b"o" * 24), b"abcdefghij"
_GAMES = (b"life", b"generations", b"larger than life")  # Whose rules Golly spells alike.
_LIFE_AS_TABLE = b"1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1"


def read(source: Source) -> Contents:
    rule, surface = default_rule()
    named, game = _setting(source, b"GOLLY|RULE"), _setting(source, b"GAME")
    if named is None or named[1] != _LIFE_AS_TABLE:
        if game and game[1].lower() not in _GAMES and not (named and b"#GOLLY" in named[0]):
            raise source.mistake(
                game.start(), f"MCell's game {quote(game[1])} is not supported; give one of Life"
            )
        if named:
            rule, surface = source.rule(named.start(), named[1])
    runs = _NO_RUNS.sub(b"", source.text)
    if stray := re.search(rb"[a-j](?![A-X])", runs):
        line = runs.count(b"\n", 0, stray.start())
        raise source.mistake_on(line, f"{quote(stray[0])} is no state; use . and A")
    drawing = rle.read_runs(source._replace(text=runs.translate(*_AGES)))
    if board := _setting(source, b"BOARD"):
        sides = re.fullmatch(rb"([0-9]+)\s*x\s*([0-9]+)", board[1], re.IGNORECASE)
        if sides is None:
            raise source.mistake(board.start(), f"{quote(board[1])} is no size; write 60x40")
        width, height = (rle.read_side(source, board.start(), side) for side in sides.groups())
        wrap = _setting(source, b"WRAP")
        if width or height:
            wraps = wrap is not None and wrap[1] != b"0"
            surface = Surface(height or None, width or None, "periodic" if wraps else "dead")
            drawing = drawing.moved(
                _centring(height, drawing.box.height), _centring(width, drawing.box.width)
            )
    return Contents(drawing, rule, surface)


def _setting(source: Source, name: bytes) -> re.Match[bytes] | None:
    return re.search(rb"(?m)^[ \t]*#(?:%b)[ \t]*(\S(?:.*\S)?)" % name, source.text)


def _centring(side: int, size: int) -> int:
    return max(side + 1 - size, 0) // 2 - side // 2
