"""The board that a pattern needs, and how large a board may be."""

import math
from typing import Any

import cellsteer as cs
from cellsteer.base.checks import Cells

MAX_SIDE = 4096
MAX_CELLS = 2**22
LIMITS = f"{MAX_SIDE:,} cells a side and {MAX_CELLS:,} in all"

_LEAST_OPEN_SIDE = 128
_MARGIN_SHARE = 1 / 8  # Of a pattern's longer side, on each open edge.


def is_allowed(shape: tuple[int, ...]) -> bool:
    return max(shape) <= MAX_SIDE and math.prod(shape) <= MAX_CELLS


def spelled_size(shape: tuple[int, ...]) -> str:
    return (
        f"{shape[0]:,} cells" if len(shape) == 1 else f"{shape[1]:,} columns by {shape[0]:,} rows"
    )


def fields_for(pattern: cs.Pattern) -> dict[str, Any]:
    """Return the size, rows and boundary: the pattern's grid, with a margin where it is open."""
    extent = _extent(pattern)

    def widened(margin: int, least: int) -> tuple[int, ...]:
        sides = zip(pattern.shape, extent, strict=True)
        return tuple(own or max(least, side + 2 * margin) for own, side in sides)

    if not is_allowed(tight := widened(0, 1)):
        raise cs.InputError(
            f"This pattern needs {spelled_size(tight)}, and the board holds {LIMITS}. "
            "Choose a smaller one, or run this one with the command `cellsteer run`."
        )
    margins = range(int(_MARGIN_SHARE * max(extent)), -1, -1)
    shape = next(filter(is_allowed, (widened(each, _LEAST_OPEN_SIDE) for each in margins)), tight)
    # On a torus, what leaves would come back. But a dead edge would disturb a live background.
    is_quiet_plane = pattern.surface.kind == "plane" and not pattern.is_infinite(1)
    return {
        "size": shape[-1],
        "rows": None if shape[0] == shape[-1] else shape[0],
        "boundary": "dead" if is_quiet_plane else pattern.surface.boundary,
    }


def placed(pattern: cs.Pattern, shape: tuple[int, ...], rule: cs.Rule) -> Cells:
    """Return the pattern on a board, or say which field is in the way."""
    extent, highest = _extent(pattern), pattern.drawing.highest
    if len(extent) != len(shape):
        kind = "ring" if len(extent) == 1 else "lattice"
        raise cs.InputError(
            f"This pattern needs the Rule of a {kind}. Type one, or clear the file."
        )
    if highest >= rule.states:
        raise cs.InputError(
            f"This pattern has cells in state {highest}, which the Rule lacks. Type a rule with "
            "more states, or clear the file."
        )
    if any(side < needed for side, needed in zip(shape, extent, strict=True)):
        raise cs.InputError(
            f"This pattern needs {spelled_size(extent)}. Make the board larger, or clear the file."
        )
    return pattern.centred(shape)


def _extent(pattern: cs.Pattern) -> tuple[int, ...]:
    box = pattern.box
    if pattern.rule.dimensions == 2:
        return box.height, box.width
    is_column = pattern.canvas and pattern.canvas.width == 1  # That too spells a ring.
    return (box.height if is_column else box.width,)
