"""A `.rule` file as sections of numbered lines."""

import re
import reprlib
from typing import NamedTuple

from cellsteer.base.errors import InputError


class Line(NamedTuple):
    file: str
    number: int
    text: str

    def mistake(self, message: str) -> InputError:
        return InputError(f"{self.file}, line {self.number}: {message}")

    def integer(self, word: str, what: str, least: int, most: int) -> int:
        if not (re.fullmatch("[0-9]{1,9}", word) and least <= int(word) <= most):
            raise self.mistake(
                f"{reprlib.repr(word)} is no {what}; give a number from {least} to {most}"
            )
        return int(word)


class Section(NamedTuple):
    heading: Line
    lines: list[Line]  # Without comments, and none is blank.


def split(file: str, content: bytes) -> dict[str, Section]:
    """Return the first section of each name, such as "@TABLE", in the order of the file."""
    sections: dict[str, Section] = {}
    lines: list[Line] = []
    for number, text in enumerate(content.splitlines(), 1):
        words = text.decode("utf-8-sig", "replace").partition("#")[0].strip()
        if words.startswith("@"):
            lines = []
            sections.setdefault(words.split()[0], Section(Line(file, number, words), lines))
        elif words:
            lines.append(Line(file, number, words))
    return sections
