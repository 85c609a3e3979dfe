"""`@TREE`: a decision tree, with each node listed after its children."""

from collections.abc import Sequence

import numpy as np

from cellsteer.base.limits import MAX_STATES, MAX_TABLE
from cellsteer.rules.golly.sections import Section
from cellsteer.rules.neighbourhoods import MOORE, VON_NEUMANN, Neighbourhood
from cellsteer.rules.transitions import CELL, Tree

# By their number: the neighbours, and the order in which the tree reads them.
_NEIGHBOURS = {4: (VON_NEUMANN, [0, 1, 2, 3]), 8: (MOORE, [0, 2, 5, 7, 1, 3, 4, 6])}
_SETTINGS = {"num_states": (2, MAX_STATES), "num_neighbors": (4, 8), "num_nodes": (1, MAX_TABLE)}


def read(section: Section) -> tuple[Neighbourhood, Tree]:
    settings: dict[str, int] = {}
    for line in section.lines[: len(_SETTINGS)]:
        name, _, value = (part.strip() for part in line.text.partition("="))
        if name not in _SETTINGS or name in settings:
            raise line.mistake(f"a tree starts with {'=, '.join(_SETTINGS)}=; give each once")
        settings[name] = line.integer(value, name, *_SETTINGS[name])
        if name == "num_neighbors" and settings[name] not in _NEIGHBOURS:
            raise line.mistake(f"a tree has 4 or 8 neighbours, not {value}")
    lines = section.lines[len(_SETTINGS) :]
    if not lines or len(lines) != settings["num_nodes"]:
        raise section.heading.mistake(
            f"the tree has {len(lines):,} nodes, which is not its num_nodes; "
            "check that the file is whole"
        )
    states, (neighbourhood, order) = settings["num_states"], _NEIGHBOURS[settings["num_neighbors"]]
    if len(lines) * states > MAX_TABLE:
        raise section.heading.mistake(
            f"the tree is past the limit of {MAX_TABLE:,} entries; use fewer states or nodes"
        )
    depths: list[int] = []
    nodes = []
    for line in lines:
        first, *words = line.text.split()
        if len(words) != states:
            raise line.mistake(f"a node has a depth and {states} numbers, one for each state")
        depth = line.integer(first, "depth", 1, len(order) + 1)
        what, count = ("state", states) if depth == 1 else ("node", MAX_TABLE)
        nodes.append([line.integer(word, what, 0, count - 1) for word in words])
        if depth > 1 and any(depths[child : child + 1] != [depth - 1] for child in nodes[-1]):
            raise line.mistake(f"a child is no earlier node of depth {depth - 1}; mend its number")
        depths.append(depth)
    if depths[-1] != len(order) + 1:
        raise lines[-1].mistake(f"the last node is the root; give it depth {len(order) + 1}")
    return neighbourhood, from_leaves([*order, CELL], nodes, depths)


def from_leaves(
    reads: Sequence[int], nodes: Sequence[Sequence[int]], depths: Sequence[int]
) -> Tree:
    """Take nodes that end with the root. Those of depth 1 hold states."""
    rows = np.array(nodes, np.int64)
    inner = np.array(depths) > 1
    rows[inner] = len(rows) - 1 - rows[inner]
    return Tree(np.array(reads), rows[::-1].copy())
