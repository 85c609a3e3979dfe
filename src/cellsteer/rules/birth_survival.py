"""Golly's `B3/S23` and `23/3`, with the suffixes `V` and `H` or with Hensel's letters."""

import re
from itertools import compress
from typing import NamedTuple

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.rules import hensel
from cellsteer.rules.tables import (
    NE,
    NEIGHBOURS,
    SW,
    E,
    N,
    Partition,
    S,
    Table,
    W,
    by_cell_and,
    live_among,
)

# Loose enough that a mistake in this notation is not reported as an unknown name.
SHAPE = re.compile(r"[bs]{0,2}[0-9/_].*|(b|s|bs|sb)[vh]?")


class _Neighbourhood(NamedTuple):
    name: str
    suffix: str
    classes: list[tuple[int, str]]  # A count, and a letter where it has several arrangements.
    partition: Partition

    def letters(self, count: int) -> list[str]:
        return [letter for other, letter in self.classes if other == count]


def _counting(name: str, suffix: str, cells: int) -> _Neighbourhood:
    classes = [(count, "") for count in range(cells.bit_count() + 1)]
    return _Neighbourhood(name, suffix, classes, by_cell_and(live_among(cells)))


_MOORE = _Neighbourhood("Moore", "", hensel.CLASSES, by_cell_and(hensel.class_labels()))
_BY_SUFFIX = {
    "v": _counting("von Neumann", "V", N | W | E | S),
    "h": _counting("hexagonal", "H", NEIGHBOURS & ~(NE | SW)),
}


def read(text: str) -> Table:
    neighbourhood = _BY_SUFFIX.get(text[-1], _MOORE)
    sides = _birth_and_survival(text.removesuffix(neighbourhood.suffix.lower()))
    return neighbourhood.partition.expand([_read_side(side, neighbourhood) for side in sides])


def spell(table: Table) -> str | None:
    """Return the first spelling that fits among plain counts, V, H and Hensel's letters."""
    spellings = []
    for neighbourhood in (_MOORE, *_BY_SUFFIX.values()):
        if (outputs := neighbourhood.partition.condense(table)) is not None:
            birth, survival = (_spell_side(side, neighbourhood) for side in np.split(outputs, 2))
            spellings.append(f"B{birth}/S{survival}{neighbourhood.suffix}")
    return min(spellings, key=lambda text: not text.isupper(), default=None)


def _birth_and_survival(text: str) -> tuple[str, str]:
    if match := re.fullmatch(r"b([^bs/_]*)(?:[/_]?s|[/_]|$)([^bs/_]*)", text):
        return match[1], match[2]
    if match := re.fullmatch(r"s([^bs/_]*)(?:[/_]?b|[/_]|$)([^bs/_]*)", text):
        return match[2], match[1]
    if match := re.fullmatch(r"([^bs/_]*)[/_]([bs]?)([^bs/_]*)", text):
        return (match[1], match[3]) if match[2] == "s" else (match[3], match[1])
    if text.isdecimal():
        raise InputError(
            "a bare number is ambiguous; write B3/S23 or 23/3 in two dimensions, and in one W110, "
            "or hex: before a table"
        )
    raise InputError("it needs one list of births and one of survivals, as in B3/S23")


def _read_side(text: str, neighbourhood: _Neighbourhood) -> list[bool]:
    """Return whether each class of the neighbourhood is listed."""
    for low, high in re.findall(r"([0-9])-(?=([0-9]))", text):
        if between := "".join(map(str, range(int(low) + 1, int(high)))):
            raise InputError(
                f"{low}-{high} looks like a range, but Golly skips the hyphen; write "
                f"{low}{between}{high} or {low}{high}"
            )
    if not re.fullmatch(r"([0-9]-?[a-z]*)*", text):
        raise InputError(
            "births and survivals are digits, each with optional Hensel letters, as in B2-a/S12ce"
        )
    listed: set[tuple[int, str]] = set()
    for digit, minus, written in re.findall(r"([0-9])(-?)([a-z]*)", text):
        count = int(digit)
        known = neighbourhood.letters(count)
        _check_term(count, written, neighbourhood)
        kept = set(known) - set(written) if minus or not written else set(written)
        listed.update((count, letter) for letter in kept)
    return [each in listed for each in neighbourhood.classes]


def _check_term(count: int, written: str, neighbourhood: _Neighbourhood) -> None:
    most, _ = neighbourhood.classes[-1]
    if count > most:
        raise InputError(
            f"a cell has {most} {neighbourhood.name} neighbours, so a count cannot be {count}"
        )
    if written and neighbourhood is not _MOORE:
        raise InputError(f"{neighbourhood.name} rules take counts only; remove the letters")
    known = "".join(neighbourhood.letters(count))
    if unknown := sorted(set(written) - set(known)):
        allowed = f"only {known}" if known else "no letters"
        raise InputError(f"{count}{unknown[0]} is not a Hensel class; {count} takes {allowed}")


def _spell_side(outputs: Table, neighbourhood: _Neighbourhood) -> str:
    listed = list(compress(neighbourhood.classes, outputs))
    terms = []
    for count in sorted({count for count, _ in listed}):
        letters = neighbourhood.letters(count)
        kept = "".join(letter for letter in letters if (count, letter) in listed)
        dropped = "".join(letter for letter in letters if (count, letter) not in listed)
        terms.append(f"{count}{min(kept, f'-{dropped}', key=len) if dropped else ''}")
    return "".join(terms)
