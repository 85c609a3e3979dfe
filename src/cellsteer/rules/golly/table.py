"""`@TABLE`: transitions with variables and symmetries, of which the first that matches counts."""

import math
import re
import reprlib
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STATES, MAX_TRANSITIONS
from cellsteer.rules import neighbourhoods
from cellsteer.rules.golly.matching import Case, tree_of
from cellsteer.rules.golly.sections import Line, Section
from cellsteer.rules.neighbourhoods import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood
from cellsteer.rules.transitions import Tree


class _Layout(NamedTuple):
    neighbourhood: Neighbourhood
    columns: list[int]  # Where a line has each neighbour of reading order: clockwise from north.
    symmetries: str


_LAYOUTS = {
    "vonNeumann": _Layout(VON_NEUMANN, [0, 3, 1, 2], "rotate4 rotate4reflect reflect_horizontal"),
    "Moore": _Layout(
        MOORE,
        [7, 0, 1, 6, 2, 5, 4, 3],
        "rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal",
    ),
    "hexagonal": _Layout(HEXAGONAL, [5, 0, 4, 1, 3, 2], "rotate2 rotate3 rotate6 rotate6reflect"),
    "oneDimensional": _Layout(neighbourhoods.line(1), [0, 1], "reflect"),
}
_SETTINGS = ("n_states", "neighborhood", "symmetries")
_VARIABLE = re.compile(r"var\s+([^\s={},]+)\s*=?(.*)")
_WORD = re.compile(r"[^\s{},]+")
_ENTRY = re.compile(r"\{[^{}]*\}|[^\s,]+")


def read(section: Section) -> tuple[Neighbourhood, Tree]:
    states, layout, symmetry, lines = _settings(section)
    images = _images(layout.columns, symmetry)
    variables: dict[str, list[int]] = {}
    cases: list[Case] = []
    for line in lines:
        if defined := _VARIABLE.fullmatch(line.text):
            variables[defined[1]] = _states(line, defined[2], variables, states)
            continue
        entries = _ENTRY.findall(line.text)
        if len(entries) == 1 and states <= 10 and line.text.isdecimal():
            entries = list(line.text)
        if len(entries) != (needed := len(layout.columns) + 2):
            raise line.mistake(
                f"{reprlib.repr(line.text)} is no transition; give {needed} entries: the cell, "
                "its neighbours and its next state"
            )
        room = (MAX_TRANSITIONS - len(cases)) // len(images)
        for (cell, *around), output in _bindings(line, entries, variables, states, room):
            cases += (Case((cell, *(around[i] for i in image)), output) for image in images)
    try:
        return layout.neighbourhood, tree_of(
            cases, states, len(layout.columns), symmetry == "permute"
        )
    except InputError as error:
        raise section.heading.mistake(str(error)) from None


def _settings(section: Section) -> tuple[int, _Layout, str, list[Line]]:
    """Return the states, the layout, the symmetry and the lines that follow them."""
    given: dict[str, Line] = {}
    for line in section.lines:
        name, _, value = (part.strip() for part in line.text.partition(":"))
        if name not in _SETTINGS:
            break
        given[name] = line._replace(text=value)
    rest = [line for line in section.lines if line.number > _last_number(given)]
    if missing := [name for name in _SETTINGS if name not in given]:
        raise [*rest, section.heading][0].mistake(f"the table has no {missing[0]}: yet; add it")
    count, shape, symmetry = (given[name] for name in _SETTINGS)
    if shape.text not in _LAYOUTS:
        raise shape.mistake(
            f"{reprlib.repr(shape.text)} is no neighborhood; use one of {', '.join(_LAYOUTS)}"
        )
    layout = _LAYOUTS[shape.text]
    if symmetry.text not in (known := ["none", *layout.symmetries.split(), "permute"]):
        raise symmetry.mistake(
            f"{shape.text} has no symmetry {reprlib.repr(symmetry.text)}; "
            f"use one of {', '.join(known)}"
        )
    return count.integer(count.text, "n_states", 2, MAX_STATES), layout, symmetry.text, rest


def _last_number(lines: dict[str, Line]) -> int:
    return max((line.number for line in lines.values()), default=0)


def _images(columns: list[int], symmetry: str) -> list[list[int]]:
    """Return the columns of the neighbours under each turn and reflection."""
    size = len(columns)
    if symmetry == "reflect":
        return [columns, columns[::-1]]
    turns = int(re.sub(r"\D", "", symmetry) or 1)
    senses = (1, -1) if "reflect" in symmetry else (1,)
    return [
        [(sense * column + turn) % size for column in columns]
        for sense in senses
        for turn in range(0, size, size // turns)
    ]


def _states(line: Line, text: str, variables: dict[str, list[int]], states: int) -> list[int]:
    """Return what a state, a variable or a set of both stands for, in its order."""
    listed: list[int] = []
    for word in _WORD.findall(text):
        if word not in variables and not word.isdecimal():
            raise line.mistake(f"{reprlib.repr(word)} is no variable; define it first, with var")
        listed += variables.get(word) or [line.integer(word, "state", 0, states - 1)]
    if not listed or text.count("{") != text.count("}"):
        raise line.mistake(f"{reprlib.repr(text)} is no set of states; write one as {{1,2}}")
    return list(dict.fromkeys(listed))


def _bindings(
    line: Line, entries: list[str], variables: dict[str, list[int]], states: int, room: int
) -> Iterator[tuple[list[int], int]]:
    """Yield the inputs, as a bit for each state, and the output, for each value of what repeats."""
    *inputs, output = entries
    allowed = {entry: _states(line, entry, variables, states) for entry in entries}
    # Under a symmetry two values can match one case. In Golly the first name changes fastest.
    bound = sorted({e for e in inputs if e in variables and entries.count(e) > 1}, reverse=True)
    if output not in bound and len(allowed[output]) > 1:
        raise line.mistake(
            f"the next state {reprlib.repr(output)} has several values; give a state, or a "
            "variable that is among the inputs"
        )
    if math.prod(len(allowed[name]) for name in bound) > room:
        raise line.mistake(
            f"the table stands for more than the limit of {MAX_TRANSITIONS:,} transitions; "
            "repeat fewer variables in a line"
        )
    masks = {entry: sum(1 << state for state in allowed[entry]) for entry in inputs}
    for values in product(*(allowed[name] for name in bound)):
        value_of = dict(zip(bound, values, strict=True))
        masks |= {name: 1 << value for name, value in value_of.items()}
        yield [masks[entry] for entry in inputs], value_of.get(output, allowed[output][0])
