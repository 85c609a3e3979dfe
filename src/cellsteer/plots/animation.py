"""Write a history as an animated GIF, with a whole number of pixels to a cell."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image, ImageOps

from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, replacing
from cellsteer.plots.figures import FRAME
from cellsteer.plots.keys import StateKey
from cellsteer.plots.lattices import SHADES, block_colours, block_density, block_side, keyed_cells
from cellsteer.rules import RuleLike

MAX_FRAMES = 500
_ENLARGED_SIDE = 600  # Pixels. Smaller lattices are enlarged up to this.
_FRAME_MILLISECONDS = 80
_LAST_FRAME_MILLISECONDS = 1000
_LEVELS = 256
_NEAREST = Image.Resampling.NEAREST
_KEY_INCHES, _KEY_DOTS_PER_INCH = (3, 3), 120
_GREYS = 16  # For the letters of a key.


def save_animation(frames: ArrayLike, path: PathLike, *, rule: RuleLike | None = None) -> None:
    """Write the history of a lattice as a GIF that loops. More than two states have a key.

    Parameters
    ----------
    frames : array_like of states, shape (T, rows, columns)
        The lattice at each time, of which there are at most `MAX_FRAMES` (500).
    path : str or os.PathLike
        The file to write, which ends in `.gif`.
    rule : Rule or str, optional
        It names and colours the states. By default they are numbered, up to the highest there.

    Examples
    --------
    >>> import numpy as np
    >>> from cellsteer import plots
    >>> blinker = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
    >>> plots.save_animation([blinker, blinker.T], "blinker.gif")
    """
    frames, key = keyed_cells(frames, "frames", ("times", "rows", "columns"), rule)
    if len(frames) > MAX_FRAMES:
        raise InputError(
            f"{len(frames):,} frames are past the limit of {MAX_FRAMES} for a GIF; "
            f"pass frames[::{-(-len(frames) // MAX_FRAMES)}], or record with a larger every="
        )
    images = map(_shaded, frames) if key.is_plain else _coloured(frames, key)
    write_gif(images, len(frames), path)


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


def _shaded(cells: Cells) -> Image.Image:
    block = block_side(max(cells.shape))
    shade = cells if block == 1 else block_density(cells, block, block)
    image = Image.fromarray(np.rint(shade * (_LEVELS - 1)).astype(np.uint8))
    image.putpalette(SHADES(np.arange(_LEVELS), bytes=True)[:, :3].tobytes())
    return _enlarged(image)


def _coloured(frames: Cells, key: StateKey) -> Iterator[Image.Image]:
    """Yield each frame with the key at its right."""
    if (block := block_side(max(frames.shape[1:]))) > 1:
        blends = (Image.fromarray(block_colours(cells, key, block, block)) for cells in frames)
        for image in _beside(blends, _drawn(key)):
            yield image.quantize(_LEVELS, Image.Quantize.FASTOCTREE)
        return
    # A state is its own place in the palette, so its colour is exact. Greys take any room left.
    greys = np.linspace(255, 0, min(_GREYS, _LEVELS - len(key.colours)), dtype=np.uint8)
    palette = Image.new("P", (1, 1))
    palette.putpalette(key.rgb.tobytes() + greys.repeat(3).tobytes())
    drawn = _drawn(key).quantize(palette=palette, dither=Image.Dither.NONE)
    yield from _beside((_enlarged(Image.fromarray(cells)) for cells in frames), drawn)


def _drawn(key: StateKey) -> Image.Image:
    figure, file = Figure(figsize=_KEY_INCHES), io.BytesIO()
    ax = figure.add_subplot()
    key.draw(ax)
    ax.set_axis_off()
    figure.draw_without_rendering()
    box = (ax.get_legend() or ax.child_axes[0]).get_tightbbox()
    assert box is not None
    inches = box.transformed(figure.dpi_scale_trans.inverted()).padded(0.1)
    figure.savefig(file, format="png", dpi=_KEY_DOTS_PER_INCH, bbox_inches=inches, facecolor="w")
    return ImageOps.expand(Image.open(file).convert("RGB"), (1, 0, 0, 0), FRAME)


def _beside(images: Iterator[Image.Image], key: Image.Image) -> Iterator[Image.Image]:
    for image in images:
        # The key's top row is blank but for the line at its left. Stretched, it fills all below.
        height = max(image.height, key.height)
        column = key.crop((0, 0, key.width, 1)).resize((key.width, height), _NEAREST)
        column.paste(key)
        whole = key.crop((1, 0, 2, 1)).resize((image.width + key.width, height), _NEAREST)
        whole.paste(image)
        whole.paste(column, (image.width, 0))
        yield whole


def _enlarged(image: Image.Image) -> Image.Image:
    scale = max(1, _ENLARGED_SIDE // max(image.size))
    return image.resize((image.width * scale, image.height * scale), _NEAREST)
