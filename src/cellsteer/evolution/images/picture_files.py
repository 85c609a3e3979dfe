"""Read PNG and JPEG files as viewers show them, and write PNG files."""

import io
import struct
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, read_bytes, replacing

if TYPE_CHECKING:
    from PIL import Image

WHITE = 255
MAX_PIXELS = 1 << 26

_BIT_DEPTH = 24  # Where a PNG's header keeps it. Pillow drops the low byte of 16-bit colour.
_DARK = 16  # Below this shade lie all the values of a 12-bit camera in a 16-bit file.


def read_pixels(path: PathLike) -> NDArray[Any]:
    """Return a file's pixels, as `pixels_of` does."""
    from PIL import Image, UnidentifiedImageError

    content = read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=["PNG", "JPEG"])
        # The later frames of a camera's JPEG are previews.
        if image.format == "PNG" and getattr(image, "is_animated", False):
            raise InputError(f"{path} is an animation; save one frame of it")
        pixels = pixels_of(str(path), image)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{path} is past the limit of {MAX_PIXELS:,} pixels; crop it or scale it down"
        ) from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path} is not a PNG or JPEG file; convert it to one") from error
    except (OSError, SyntaxError, ValueError, TypeError, struct.error) as error:
        raise InputError(f"{path} is a damaged picture ({error}); save it again") from error
    if image.format == "PNG" and content[_BIT_DEPTH] > 8:
        _require_bright(str(path), pixels)
    return pixels


def pixels_of(name: str, image: "Image.Image") -> NDArray[Any]:
    """Return upright Booleans or bytes: (height, width) grey, or a last axis of LA, RGB or RGBA."""
    from PIL import ImageOps

    require_few_pixels(name, image.height, image.width)
    if image.mode == "F":
        raise InputError(f"{name} has fractions; scale it to run from 0 to {WHITE}, and round it")
    image = ImageOps.exif_transpose(image) or image
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16 bits, and does not scale.
        deep = np.array(image)
        grey = (deep >> 8).clip(0, WHITE).astype(np.uint8)
        _require_bright(name, grey)
        opaque = deep != image.info.get("transparency", -1)
        return grey if opaque.all() else np.dstack([grey, opaque * np.uint8(WHITE)])
    if image.mode in ("1", "L") and not image.has_transparency_data:
        return np.array(image)
    pixels = np.array(image.convert("RGBA"))
    bands = [0] if (pixels[..., 1:3] == pixels[..., :1]).all() else [0, 1, 2]
    bands += [3] if pixels[..., 3].min() < WHITE else []
    return pixels[..., bands if len(bands) > 1 else 0]


def write_pixels(pixels: NDArray[Any], path: PathLike) -> None:
    from PIL import Image

    if Path(path).suffix.lower() != ".png":
        raise InputError(f"cannot save a picture as {path}; end the name with .png")
    if pixels.dtype == np.bool_ and pixels.ndim > 2:
        pixels = pixels * np.uint8(WHITE)
    with replacing(path) as file:
        Image.fromarray(pixels).save(file, format="PNG")


def require_few_pixels(name: str, height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise InputError(
            f"{name} is {describe_size(height, width)}, past the limit of {MAX_PIXELS:,} pixels; "
            "crop it or scale it down"
        )


def describe_size(height: int, width: int) -> str:
    return f"{width:,} wide and {height:,} high"


def _require_bright(name: str, pixels: NDArray[np.uint8]) -> None:
    bands = np.atleast_3d(pixels)
    if bands[..., : 3 if bands.shape[-1] > 2 else 1].max() < _DARK:  # Alpha is no shade.
        raise InputError(
            f"{name} uses at most 12 of its 16 bits, and filters read the top 8; "
            "stretch its contrast, or save it with 8 bits"
        )
