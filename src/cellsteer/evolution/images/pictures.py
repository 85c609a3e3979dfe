"""Pictures from arrays and files, in one form: channels of bytes, from black 0 to white 255."""

import os
import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import numeric, real_number, real_numbers
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.evolution.images.picture_files import WHITE as WHITE
from cellsteer.evolution.images.picture_files import (
    describe_size,
    pixels_of,
    read_pixels,
    require_few_pixels,
)

Shades: TypeAlias = NDArray[np.uint8]
ImageLike: TypeAlias = ArrayLike | PathLike


class Example(NamedTuple):
    """One channel of a picture, and what it should be."""

    given: Shades
    wanted: Shades


class Picture(NamedTuple):
    name: str
    channels: Shades
    """(1, height, width) if it is grey, and else red, green and blue."""
    two_tone: bool
    """Whether it came as 0 and 1."""
    alpha: Shades | None = None

    @classmethod
    def of(cls, name: str, image: ImageLike) -> "Picture":
        """Read a file, which goes by its path, or check an array, which goes by `name`."""
        if isinstance(image, str | os.PathLike):
            name, pixels = str(image), read_pixels(image)
        elif is_pillow_image(image):
            pixels = pixels_of(name, image)  # type: ignore[arg-type]
        else:
            pixels = _checked_array(name, image)
        two_tone = pixels.dtype == np.bool_
        bands = np.moveaxis(np.atleast_3d(pixels), -1, 0) * np.uint8(WHITE if two_tone else 1)
        if len(bands) % 2:
            return cls(name, bands, two_tone)
        # What is stored under a transparent pixel is arbitrary, and must not reach its neighbours.
        channels = np.where(bands[-1] > 0, bands[:-1], np.uint8(WHITE))
        if channels.min() == WHITE > bands[-1].min():
            raise InputError(f"{name} is only white and transparent; flatten it onto a background")
        return cls(name, channels, two_tone, bands[-1])

    @property
    def in_colour(self) -> bool:
        return len(self.channels) > 1

    @property
    def shades(self) -> Shades:
        """The brightness of each pixel."""
        if not self.in_colour:
            return np.asarray(self.channels[0])
        from PIL import Image

        return np.array(Image.fromarray(np.dstack(tuple(self.channels))).convert("L"))

    @property
    def pixels(self) -> NDArray[Any]:
        """The array in the form that it came in."""
        bands = [*self.channels, *([] if self.alpha is None else [self.alpha])]
        pixels = np.dstack(bands) if len(bands) > 1 else bands[0]
        return np.asarray(pixels > 0 if self.two_tone else pixels)

    def paired(self, wanted: "Picture") -> list[Example]:
        """Pair the channels of two colour pictures, and the brightness of any other two."""
        sizes = [describe_size(*picture.channels.shape[1:]) for picture in (self, wanted)]
        if sizes[0] != sizes[1]:
            raise InputError(
                f"{self.name} is {sizes[0]}, but {wanted.name} is {sizes[1]}; "
                "crop or scale the pair to one size"
            )
        if self.in_colour and wanted.in_colour:
            return list(map(Example, self.channels, wanted.channels))
        return [Example(self.shades, wanted.shades)]


def salt_and_pepper(image: ImageLike, share: float, *, rng: RngLike = None) -> NDArray[Any]:
    """Return a picture with noise: some pixels, at random, turn black or white.

    Parameters
    ----------
    image : array, Pillow image or path
        A picture of shape (height, width), or with a last axis of 3 for RGB or 4 for RGBA; or a
        PNG or JPEG file. Its values are 0 and 1, or shades from 0 (black) to 255 (white).
    share : float
        The chance that a pixel is set. In a black-and-white picture, half of those stay the same.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one.

    Returns
    -------
    array
        Booleans for a picture of 0 and 1, and else shades.

    Examples
    --------
    >>> import cellsteer as cs
    >>> import numpy as np
    >>> noisy = cs.salt_and_pepper(np.full((100, 100), 128), 0.1, rng=0)
    >>> np.unique(noisy).tolist(), round(float(np.mean(noisy != 128)), 1)
    ([0, 128, 255], 0.1)
    """
    picture, share = Picture.of("image", image), real_number("share", share, 0, 1)
    draws = np.random.default_rng(resolve_seed(rng)).random(picture.channels.shape[1:])
    noise = (draws < share / 2) * np.uint8(WHITE)
    return picture._replace(channels=np.where(draws < share, noise, picture.channels)).pixels


def is_pillow_image(image: object) -> bool:
    """As an array, such an image would give its palette's indices, or inks, for shades."""
    return "PIL.Image" in sys.modules and isinstance(image, sys.modules["PIL.Image"].Image)


def _checked_array(name: str, image: ArrayLike) -> NDArray[Any]:
    """Return Booleans if there are only 0 and 1, and else bytes."""
    pixels = numeric(name, image)
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)) or pixels.size == 0:
        raise InputError(
            f"{name} has shape {pixels.shape}; give one picture, of shape (height, width), "
            "or with a last axis of 3 for RGB or 4 for RGBA"
        )
    require_few_pixels(name, *pixels.shape[:2])
    if (
        pixels.dtype not in (np.uint8, np.bool_)
        and (real_numbers(name, pixels, 0, WHITE) % 1).any()
    ):
        raise InputError(f"{name} has fractions; scale it to run from 0 to {WHITE}, and round it")
    return pixels.astype(np.bool_ if pixels.max() <= 1 else np.uint8)
