"""The surface that a pattern lives on, which Golly spells after the rule, as in `:T30,20`."""

import re
import reprlib
from typing import NamedTuple

from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_PATTERN_SIDE
from cellsteer.engines.job import Boundary
from cellsteer.patterns.drawings import Box

_SUFFIX = re.compile(r"(.*?):([tpkcs][0-9*+,-]*|)", re.IGNORECASE)
_SIDE = r"([0-9]{0,18})([-+][0-9]{1,18})?"
_GRID = re.compile(rf"([TP]?){_SIDE}(?:,{_SIDE})?")
_OTHERS = {"K": "a Klein bottle", "C": "a cross-surface", "S": "a sphere"}


class Surface(NamedTuple):
    """A grid's sides, where None is unbounded, and what lies beyond those that are not."""

    height: int | None = None
    width: int | None = None
    boundary: Boundary = "periodic"

    @property
    def bounded(self) -> bool:
        return bool(self.height and self.width)

    @property
    def kind(self) -> str:
        """`plane`; `torus` or `tube`, which wrap; `bounded` or `strip`, with a dead border."""
        if not (self.height or self.width):
            return "plane"
        if self.boundary == "periodic":
            return "torus" if self.bounded else "tube"
        return "bounded" if self.bounded else "strip"

    def frame(self, box: Box, margin: int = 0) -> Box:
        """Return the whole grid along a bounded axis, and along an open one `box` with a margin."""

        def span(side: int | None, start: int, size: int) -> tuple[int, int]:
            return (-(side // 2), side) if side else (start - margin, max(size, 1) + 2 * margin)

        top, height = span(self.height, box.top, box.height)
        left, width = span(self.width, box.left, box.width)
        return Box(top, left, height, width)

    def suffix(self) -> str:
        if self.kind == "plane":
            return ""
        return f":{'T' if self.boundary == 'periodic' else 'P'}{self.width or 0},{self.height or 0}"


PLANE = Surface()


def read_suffix(text: str) -> tuple[str, Surface]:
    """Return a rule's text without any suffix, and the surface that the suffix stands for."""
    match = _SUFFIX.fullmatch("".join(text.split()))
    if match is None or match[1].lower() in ("hex", "p"):
        return text, PLANE
    rule, quoted = match[1], reprlib.repr(match[0])
    suffix = match[2].upper()
    grid = _GRID.fullmatch(suffix)
    if grid is None:
        raise _unsupported(quoted, _OTHERS.get(suffix[0], "malformed"))
    width, height = int(grid[2] or 0), int(grid[4] or grid[2] or 0)
    for side, shift in (width, int(grid[3] or 0)), (height, int(grid[5] or 0)):
        if shift % side if side else shift:  # A shift by whole turns is none.
            raise _unsupported(quoted, "a shifted torus" if grid[1] == "T" else "malformed")
    if max(width, height) > MAX_PATTERN_SIDE:
        raise InputError(
            f"the grid of {quoted} is past the limit of {MAX_PATTERN_SIDE:,} cells a side; "
            "use a smaller one"
        )
    if not (width or height):
        return rule, PLANE
    return rule, Surface(height or None, width or None, "periodic" if grid[1] == "T" else "dead")


def _unsupported(quoted: str, what: str) -> InputError:
    return InputError(
        f"the surface of {quoted} is {what}; use the plane, a torus such as :T30,20, or a dead "
        "border such as :P30,20"
    )
