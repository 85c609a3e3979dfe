"""A rule's table, as a notebook shows it."""

import textwrap

import numpy as np

from cellsteer.base.html import tiles
from cellsteer.rules.tables import Table


def table(outputs: Table, dimensions: int, by_count: Table | None) -> str:
    """Return a small rule's cases over their outputs: by live neighbours, if only they matter."""
    if by_count is not None:
        states = ("dead", "live")
        counts = [(f"{states[cell]}, {n}", out) for (cell, n), out in np.ndenumerate(by_count)]
        return tiles("The next state, by the cell and its live neighbours", counts, across=9)
    cells = len(outputs).bit_length() - 1
    width, across = (3, 16) if dimensions == 2 else (cells, 8)
    blocks = [
        (textwrap.fill(f"{code:0{cells}b}", width), outputs[code])
        for code in reversed(range(len(outputs)))  # Wolfram's order.
    ]
    return tiles("The next state, by the neighbourhood", blocks, across)
