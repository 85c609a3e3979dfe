"""Print to a terminal or a pipe whose encoding lacks some of our characters."""

import codecs
import io
import sys
import unicodedata

_HANDLER = "cellsteer"
_LOOKALIKES = {
    "\N{HORIZONTAL ELLIPSIS}": "~",  # One character, so that a table's columns stay in line.
    "\N{EN DASH}": "-",
    "\N{MINUS SIGN}": "-",
    "\N{MULTIPLICATION SIGN}": "x",
}
_UNDECODED = range(0xDC80, 0xDD00)  # How Python keeps the bytes of a file's name that are no text.


def print_anything() -> None:
    """Make stdout and stderr spell what they cannot encode: é as e, and at worst as an escape."""
    codecs.register_error(_HANDLER, _respell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def _respell(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    character, rest = error.object[error.start], error.start + 1
    if ord(character) in _UNDECODED and not error.encoding.startswith(("utf-16", "utf-32")):
        return character.encode(errors="surrogateescape"), rest
    letter = unicodedata.normalize("NFD", character)[0]
    spelled = letter if letter.isascii() else character.encode("unicode_escape").decode()
    return _LOOKALIKES.get(character, spelled), rest
