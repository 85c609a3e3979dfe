"""Catagolue's codes, such as `xq4_153`: strips five rows high, with a character a column."""

import re

import numpy as np

from cellsteer.patterns import headers
from cellsteer.patterns.drawings import Drawing
from cellsteer.patterns.sources import Contents, Source, quote

# A rule may follow, as it does in the address of the object's page.
CODE = re.compile(rb"\s*(x[spq]|yl|ov|zz)([0-9]{0,18})_(\w{0,65536}+)(?:/(\S+))?\s*", re.IGNORECASE)

_STRIP = 5
_BLANKS = re.compile(r"[wx]|y(.?)")


def read(source: Source) -> Contents:
    code = CODE.fullmatch(source.text)
    assert code is not None
    place, kind, body = code.start(1), code[1].lower(), code[3].decode().lower()
    if not kind.startswith(b"x"):
        raise source.mistake(place, "this code lists no cells; give one that starts xs, xp or xq")
    if "_" in body:
        raise source.mistake(place, "only codes of two states are supported; give the RLE")
    if not (code[2] and re.fullmatch(r"(?:[^y]|y.)++", body)):
        raise source.mistake(place, f"{quote(code[0].strip())} is cut short; copy the whole code")
    strips = _BLANKS.sub(_spell_blanks, body).split("z")
    masks = np.array([int(column, 32) for strip in strips for column in strip], np.uint8)
    widths = [len(strip) for strip in strips]
    places, rows = np.nonzero(np.unpackbits(masks[:, None], axis=1, bitorder="little"))
    strip = np.repeat(np.arange(len(widths)), widths)[places]
    drawing = Drawing.of_points(_STRIP * strip + rows, places - np.cumsum([0, *widths])[strip])
    if kind == b"xs" and drawing.population != int(code[2]):
        raise source.mistake(
            place,
            f"this code promises {int(code[2])} cells and lists {drawing.population}; "
            "copy the whole code",
        )
    return Contents(drawing, source.rule(place, code[4]) if code[4] else headers.default())


def _spell_blanks(run: re.Match[str]) -> str:
    return "0" * (4 + int(run[1], 36) if run[1] else 2 + (run[0] == "x"))
