"""What the readers of all formats share: the text, its mistakes, and what is found in it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cellsteer.base.errors import InputError
from cellsteer.patterns import headers
from cellsteer.patterns.drawings import Box, Drawing
from cellsteer.patterns.headers import Header
from cellsteer.rules import Rule

INTEGER = rb"([-+]?[0-9]{1,18})"  # Sums of a few of these fit 64 bits.
FORMATS = "RLE, Life 1.05, Life 1.06, MCell, macrocell or a Catagolue code"

_LINE = re.compile(rb"\S(?:.*\S)?")
# Neither a word that starts with r nor XLife's `#R x y` names a rule.
_RULE_COMMENT = re.compile(
    rb"#(?:[rR]ule\b[\s=:]*|r(?![a-z]{2})|R(?![a-z]{2})(?=\s*\S+$|.*[0-9]\s*/|\s*[BS][0-9]))(.+)"
)
_REMARK = re.compile(rb"([^\s/]*+/\S*+)\s[^0-9$!/:@]+")  # Golly ends a rule at the first space.
_LONGEST_QUOTE = 40


class Contents(NamedTuple):
    drawing: Drawing
    header: Header
    generation: int = 0
    canvas: Box | None = None  # The rectangle of a board that spells out its dead cells.


class Source(NamedTuple):
    """A file's text, whose lines all end in LF. A place in it is an offset."""

    name: str
    text: bytes
    folders: tuple[Path, ...] = ()  # Where its .rule file may be.

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """Yield the place and the text of each line that is not blank, stripped."""
        return ((line.start(), line[0]) for line in _LINE.finditer(self.text))

    def mistake(self, place: int, message: str) -> InputError:
        return self.mistake_on(self.text.count(b"\n", 0, place), message)

    def mistake_on(self, line: int, message: str) -> InputError:
        """Lines count from 0."""
        return InputError(f"{self.name}, line {line + 1}: {message}")

    def no_pattern(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name} is no pattern: on line {line + 1}, {message}")

    def no_state(self, place: int, state: str, rule: Rule) -> InputError:
        return self.mistake(
            place,
            f"{state} is a state above {rule.states - 1}, the last of {rule.name}; "
            "name the pattern's own rule in the file",
        )

    def rule(self, place: int, text: bytes) -> Header:
        text = text.strip(b" \t,;")
        try:
            return headers.read(text.decode(errors="replace"), self.folders)
        except InputError as error:
            if remarked := _REMARK.fullmatch(text):
                return self.rule(place, remarked[1])
            raise self.mistake(place, str(error)) from None

    def rule_comment(self, place: int, line: bytes) -> Header | None:
        """Return the rule of a line such as `#r 23/36`, and None for any other comment."""
        named = _RULE_COMMENT.match(line)
        return self.rule(place, named[1]) if named else None


def quote(text: bytes) -> str:
    """Return a piece of a file in a form that is safe to print."""
    return repr(text[:_LONGEST_QUOTE])[1:] + "..." * (len(text) > _LONGEST_QUOTE)
