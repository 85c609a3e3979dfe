"""Masks of a world's cells, spelled as short text.

A text is a list of parts with commas, and marks the cells of them all. A part is `all`, `edges`,
`inside`, either of those two with a depth as in `edges:2`, or one range for each axis, joined by
`x`. A range is a Python index or slice: `-1`, `10:20`, `::2` or `:`.
"""

import re

import numpy as np

from cellsteer.base.checks import Mask
from cellsteer.base.errors import InputError

_WORD = re.compile(r"(edges|inside)(?::([0-9]{1,18}))?")
_NUMBER = r"-?[0-9]{1,18}"
_RANGE = re.compile(rf"{_NUMBER}|({_NUMBER})?:({_NUMBER})?(?::([0-9]{{1,18}})?)?")


def parse_mask(text: str, shape: tuple[int, ...], name: str = "mask") -> Mask:
    """Return the cells that a text marks in a ring or a lattice. A refusal calls it `name`."""
    mask = np.zeros(shape, np.bool_)
    try:
        for part in text.lower().split(","):
            _mark(mask, re.sub(r"\s*([:x])\s*", r"\1", part.strip()))
    except InputError as error:
        raise InputError(f"{name}={text!r} is no mask of {_called(shape)}: {error}") from None
    return mask


def _mark(mask: Mask, part: str) -> None:
    if part == "all":
        mask[...] = True
    elif word := _WORD.fullmatch(part):
        depth, inside = int(word[2] or 1), np.zeros_like(mask)
        inside[tuple(slice(depth, max(side - depth, 0)) for side in mask.shape)] = True
        marked = inside if word[1] == "inside" else ~inside
        if not marked.any():
            raise InputError(f"{part} holds no cell; use another depth")
        mask |= marked
    else:
        mask[_ranges(part, mask.shape)] = True


def _ranges(part: str, shape: tuple[int, ...]) -> tuple[slice, ...]:
    ranges = part.split("x")
    if not all(map(_RANGE.fullmatch, ranges)):
        examples = "0,-1 or 10:20" if len(shape) == 1 else "10:20x30:40 (rows x columns)"
        raise InputError(
            f"{part!r} is unknown; write edges, inside, edges:2, or ranges such as {examples}"
        )
    if len(ranges) != len(shape):
        fix = f"rows x columns, as in {part}x: or :x{part}" if len(ranges) == 1 else "one for each"
        raise InputError(f"{part} does not have one range for each axis; give {fix}")
    return tuple(map(_slice, ranges, shape))


def _slice(text: str, side: int) -> slice:
    """Unlike Python, refuse a range that passes an end or is empty: it is surely a slip."""
    first, *rest = (int(number) if number else None for number in text.split(":"))
    if first is not None and not rest:
        if not -side <= first < side:
            raise InputError(f"{first} is past the end; count from 0 to {side - 1}, or from -1")
        return slice(first % side, first % side + 1)
    if any(abs(end or 0) > side for end in (first, rest[0])):
        raise InputError(f"{text} passes the end; keep it within 0:{side}")
    if rest[1:] == [0] or not range(side)[slice(first, *rest)]:
        raise InputError(f"{text} holds no cell; write the first cell, and then one past the last")
    return slice(first, *rest)


def _called(shape: tuple[int, ...]) -> str:
    return f"a ring of {shape[0]}" if len(shape) == 1 else f"a {shape[0]}x{shape[1]} lattice"
