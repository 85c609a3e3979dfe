"""Golly's macrocell format: a quadtree whose equal squares are listed once."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.base.limits import MAX_MACROCELL_LEVEL
from cellsteer.patterns import headers
from cellsteer.patterns.drawings import Box, Drawing
from cellsteer.patterns.sources import Contents, Source, quote

_TILE_LEVEL = 3  # Of the leaves in two states. In more, a leaf lists four cells at level 1.
_TILE = re.compile(rb"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?")
_BRANCH = re.compile(rb"[0-9]{1,18}(?:\s+[0-9]{1,18}){4}")
_GENERATION = re.compile(rb"#G\s*[0-9]*([0-9])")  # Only its parity matters.


class _Node(NamedTuple):
    """A square of side 2**level. Places in it count from its top left corner."""

    level: int
    box: Box
    population: int
    children: Sequence[tuple[int, int, int]] = ()  # The number, top and left of each live one.
    leaf: Drawing | None = None
    highest: int = 1


def read(source: Source) -> Contents:
    header, generation = headers.default(), 0
    nodes = [_Node(_TILE_LEVEL, Box(0, 0, 0, 0), 0)]  # Number 0 is empty, at any level.
    known: dict[bytes, _Node] = {}  # A node takes far more memory than its line, if that repeats.
    for place, line in source.lines():
        if line in known:
            nodes.append(known[line])
        elif named := source.rule_comment(place, line):
            header = named
        elif found := _GENERATION.match(line):
            generation = int(found[1])
        elif _TILE.fullmatch(line):
            nodes.append(known.setdefault(line, _leaf(_TILE_LEVEL, _tile(line))))
        elif _BRANCH.fullmatch(line):
            level, *numbers = map(int, line.split())
            if level != 1:
                node = _branch(source, place, level, numbers, nodes)
            elif max(numbers) < header.rule.states:
                node = _leaf(1, np.array(numbers, np.uint8).reshape(2, 2))
            else:
                raise source.no_state(place, str(max(numbers)), header.rule)
            nodes.append(known.setdefault(line, node))
        elif not line.startswith((b"#", b"[M2]")):
            raise source.mistake(
                place,
                f"{quote(line)} is neither a tile of 8 x 8 nor a level with four children; "
                "check that the file is undamaged",
            )
    root = nodes[-1]
    half = 1 << (root.level - 1)
    drawing = Drawing(root.box, root.population, partial(_paint, nodes), root.highest)
    return Contents(drawing.moved(1 - half, -half), header, generation)


def _tile(line: bytes) -> Cells:
    tile = b"".join(row.ljust(8) for row in line.split(b"$"))
    live: Cells = (np.frombuffer(tile, np.uint8).reshape(-1, 8) == ord("*")).view(np.uint8)
    return live


def _leaf(level: int, cells: Cells) -> _Node:
    drawing = Drawing.of_cells(cells, 0, 0)
    return _Node(level, drawing.box, drawing.population, leaf=drawing, highest=drawing.highest)


def _branch(
    source: Source, place: int, level: int, numbers: Sequence[int], nodes: Sequence[_Node]
) -> _Node:
    if level == 0:
        raise source.mistake(place, "no node has level 0; check that the file is undamaged")
    if level > MAX_MACROCELL_LEVEL:
        raise source.mistake(
            place,
            f"level {level} is past the limit of {MAX_MACROCELL_LEVEL}; use a smaller pattern",
        )
    half, children = 1 << (level - 1), []
    for quarter, number in enumerate(numbers):
        if number and (number >= len(nodes) or nodes[number].level != level - 1):
            raise source.mistake(
                place,
                f"child {number} is no earlier node of level {level - 1}; "
                "check that the file is undamaged",
            )
        if nodes[number].population:
            children.append((number, quarter // 2 * half, quarter % 2 * half))
    box = Box.around(nodes[number].box.moved(top, left) for number, top, left in children)
    population = sum(nodes[number].population for number in numbers)
    return _Node(level, box, population, children, None, max(nodes[n].highest for n in numbers))


def _paint(nodes: Sequence[_Node]) -> Cells:
    """Paint each node once, and copy it from there to wherever else it stands."""
    frame = nodes[-1].box
    cells = np.zeros((frame.height, frame.width), np.uint8)
    painted: dict[int, Cells] = {}

    def paint(number: int, top: int, left: int) -> None:
        node = nodes[number]
        area = cells[node.box.moved(top, left).within(frame)]
        if number in painted:
            area[:] = painted[number]
            return
        if node.leaf is not None:
            area[:] = node.leaf.paint()
        for child, down, right in node.children:
            paint(child, top + down, left + right)
        painted[number] = area

    paint(len(nodes) - 1, 0, 0)
    return cells
