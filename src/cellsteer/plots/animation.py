"""Write a history as an animated GIF, with a whole number of pixels to a cell."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, replacing
from cellsteer.plots.lattices import SHADES, as_cells, block_density, block_side

MAX_FRAMES = 500
_ENLARGED_SIDE = 600  # Pixels. Smaller lattices are enlarged up to this.
_FRAME_MILLISECONDS = 80
_LAST_FRAME_MILLISECONDS = 1000
_LEVELS = 256


def save_animation(frames: ArrayLike, path: PathLike) -> None:
    """Write the history of a lattice as a GIF that loops.

    Parameters
    ----------
    frames : array_like of 0 and 1, shape (T, rows, columns)
        The lattice at each time, of which there are at most `MAX_FRAMES` (500).
    path : str or os.PathLike
        The file to write, which ends in `.gif`.

    Examples
    --------
    >>> import numpy as np
    >>> from cellsteer import plots
    >>> blinker = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
    >>> plots.save_animation([blinker, blinker.T], "blinker.gif")
    """
    frames = as_cells(frames, "frames", ("times", "rows", "columns"))
    if len(frames) > MAX_FRAMES:
        raise InputError(
            f"{len(frames):,} frames are past the limit of {MAX_FRAMES} for a GIF; "
            f"pass frames[::{-(-len(frames) // MAX_FRAMES)}], or record with a larger every="
        )
    write_gif(map(_image, frames), len(frames), path)


def write_gif(images: Iterator[Image.Image], count: int, path: PathLike) -> None:
    """Write `count` images as a GIF that rests on the last one, and loops."""
    if Path(path).suffix.lower() != ".gif":
        raise InputError(f"cannot save an animation as {path}; end the name with .gif")
    with replacing(path) as file:
        next(images).save(
            file,
            format="GIF",
            save_all=True,
            append_images=images,
            duration=[_FRAME_MILLISECONDS] * (count - 1) + [_LAST_FRAME_MILLISECONDS],
            loop=0,
            optimize=False,
        )


def _image(cells: Cells) -> Image.Image:
    side = max(cells.shape)
    block, scale = block_side(side), max(1, _ENLARGED_SIDE // side)
    shade = cells if block == 1 else block_density(cells, block, block)
    image = Image.fromarray(np.rint(shade * (_LEVELS - 1)).astype(np.uint8))
    image.putpalette(SHADES(np.arange(_LEVELS), bytes=True)[:, :3].tobytes())
    return image.resize((image.width * scale, image.height * scale), Image.Resampling.NEAREST)
