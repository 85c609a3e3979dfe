"""Cells and masks in files: `.npy` arrays, black-and-white pictures, and patterns."""

import re
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Mask, checked_cells
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STATES
from cellsteer.evolution.images.pictures import WHITE, Picture
from cellsteer.patterns import Pattern, read_pattern
from cellsteer.patterns.drawings import Box

EXTENSION = re.compile(r"\.[a-z][a-z0-9]+\Z", re.IGNORECASE)  # No rule or mask's text ends so.

# Other images count too, so that the reader of pictures takes or refuses them.
_ARRAYS = (".npy", ".png", ".bmp", ".gif", ".jpeg", ".jpg", ".tif", ".tiff", ".webp")


def holds_array(path: str) -> bool:
    return Path(path).suffix.lower() in _ARRAYS


def is_picture(path: str) -> bool:
    return holds_array(path) and Path(path).suffix.lower() != ".npy"


def read_array(path: str) -> NDArray[Any]:
    """Return a file's values, unchecked. Black is 1, as in the pictures that we draw."""
    if is_picture(path):
        shades = Picture.of("image", path).shades
        if ((shades != 0) & (shades != WHITE)).any():
            raise InputError(
                f"{path} has grey or coloured pixels; threshold it to black (live) and white (dead)"
            )
        return np.equal(shades, 0)
    try:
        # Mapping unpickles nothing, and allocates nothing on the word of a damaged header.
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    except (ValueError, OverflowError, SyntaxError, TokenError, TypeError) as error:
        raise InputError(
            f"{path} is damaged or is no array of numbers; write it with numpy.save"
        ) from error


def read_mask(path: str, shape: tuple[int, ...] = (), rules: Path | None = None) -> Mask:
    """Return a file's cells other than 0, for a world of this shape if that is known.

    One row or column is a ring. A pattern is never centred, as a start is, since a mask that had
    moved would still look right. Without a grid of its own, it begins at the world's corner.
    """
    if holds_array(path):
        cells = checked_cells(path, read_array(path), MAX_STATES)
    else:
        cells = _in_place(read_pattern(path, rules=rules), shape)
    mask: Mask = (cells.ravel() if len(shape) < 2 and 1 in cells.shape else cells) != 0
    return mask


def _in_place(pattern: Pattern, shape: tuple[int, ...]) -> NDArray[Any]:
    if pattern.canvas is None and None not in pattern.shape:
        return pattern.centred(tuple(side or 0 for side in pattern.shape))
    world = Box(0, 0, *(1, 1, *shape)[-2:])
    return pattern.drawing.framed(pattern.canvas or Box.around([world, pattern.box]))
