"""Golly's macrocell format: a quadtree whose equal squares are listed once."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from cellsteer.base.checks import Cells
from cellsteer.base.limits import MAX_MACROCELL_LEVEL
from cellsteer.patterns.drawings import Box, Drawing
from cellsteer.patterns.sources import MULTI_STATE, Contents, Source, default_rule, quote

_LEAF_LEVEL = 3
_LEAF = re.compile(rb"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?")
_BRANCH = re.compile(rb"[0-9]{1,18}(?:\s+[0-9]{1,18}){4}")
_GENERATION = re.compile(rb"#G\s*[0-9]*([0-9])")  # Only its parity matters.


class _Node(NamedTuple):
    """A square of side 2**level. Places in it count from its top left corner."""

    level: int
    box: Box
    population: int
    children: Sequence[tuple[int, int, int]] = ()  # The number, top and left of each live one.
    leaf: Drawing | None = None


def read(source: Source) -> Contents:
    setting, generation = default_rule(), 0
    nodes = [_Node(_LEAF_LEVEL, Box(0, 0, 0, 0), 0)]  # Number 0 is empty, at any level.
    known: dict[bytes, _Node] = {}  # A node takes far more memory than its line, if that repeats.
    for place, line in source.lines():
        if line in known:
            nodes.append(known[line])
        elif named := source.rule_comment(place, line):
            setting = named
        elif found := _GENERATION.match(line):
            generation = int(found[1])
        elif _LEAF.fullmatch(line):
            nodes.append(known.setdefault(line, _leaf(line)))
        elif _BRANCH.fullmatch(line):
            nodes.append(known.setdefault(line, _branch(source, place, line, nodes)))
        elif not line.startswith((b"#", b"[M2]")):
            raise source.mistake(
                place,
                f"{quote(line)} is neither a tile of 8 x 8 nor a level with four children; "
                "check that the file is undamaged",
            )
    root = nodes[-1]
    half = 1 << (root.level - 1)
    drawing = Drawing(root.box, root.population, partial(_paint, nodes))
    return Contents(drawing.moved(1 - half, -half), *setting, generation)


def _leaf(line: bytes) -> _Node:
    tile = b"".join(row.ljust(8) for row in line.split(b"$"))
    live = np.frombuffer(tile, np.uint8).reshape(-1, 8) == ord("*")
    drawing = Drawing.of_cells(live.view(np.uint8), 0, 0)
    return _Node(_LEAF_LEVEL, drawing.box, drawing.population, leaf=drawing)


def _branch(source: Source, place: int, line: bytes, nodes: Sequence[_Node]) -> _Node:
    level, *numbers = map(int, line.split())
    if level <= _LEAF_LEVEL:
        raise source.mistake(place, f"level {level} is for multi-state files; {MULTI_STATE}")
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
    return _Node(level, box, sum(nodes[number].population for number, _, _ in children), children)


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
