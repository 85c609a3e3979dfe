"""Life 1.05, which has blocks of plain text, and Life 1.06, which lists coordinates."""

import re
from array import array

import numpy as np

from cellsteer.patterns import headers
from cellsteer.patterns.drawings import Drawing
from cellsteer.patterns.sources import INTEGER, Contents, Source, quote

BLOCK_START = re.compile(rb"(?m)^[ \t]*#P[ \t]*(?:[-+]?[0-9].*)?$")

_PAIR = re.compile(rb"%b(?:\s*,\s*|\s+)%b" % (INTEGER, INTEGER))
_ROW = re.compile(rb"[.*Oo]+")


def read(source: Source) -> Contents:
    """Read either version, or a mixture, as Golly does."""
    header, left, row = headers.default(), 0, 0
    points = array("q")  # Of x and y, by turns.
    for place, line in source.lines():
        if line.startswith(b"#"):
            if BLOCK_START.match(line):
                left, row = _pair(source, place, line[2:].strip() or b"0 0")
            elif named := source.rule_comment(place, line):
                header = named
            elif line == b"#N":
                header = headers.default()
        elif _ROW.fullmatch(line):
            for column, symbol in enumerate(line, left):
                if symbol != ord("."):
                    points.extend((column, row))
            row += 1
        elif line[0] in b"+-0123456789":
            points.extend(_pair(source, place, line))
        else:
            raise source.mistake(place, f"{quote(line)} is no row; use . for dead and * for live")
    columns, rows = np.frombuffer(points, np.int64).reshape(-1, 2).T
    return Contents(Drawing.of_points(rows, columns), header)


def _pair(source: Source, place: int, text: bytes) -> tuple[int, int]:
    pair = _PAIR.fullmatch(text)
    if pair is None:
        raise source.mistake(
            place, f"{quote(text)} is no position; give x and y, as integers of at most 18 digits"
        )
    return int(pair[1]), int(pair[2])
