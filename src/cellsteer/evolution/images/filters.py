"""Image filters, and the file that stores them."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import whole_number
from cellsteer.base.clashes import require_apart
from cellsteer.base.documents import Format, plain_origin
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, as_path
from cellsteer.engines.job import Device, Job, Progress, within
from cellsteer.evolution.images import layers
from cellsteer.evolution.images.picture_files import write_pixels
from cellsteer.evolution.images.pictures import WHITE, ImageLike, Picture
from cellsteer.evolution.images.symmetry import SYMMETRIC
from cellsteer.rules import Rule, RuleLike, as_rule

MAX_FILTER_STEPS = 64

_FORMAT = Format("filter", version=2, required=("rule", "steps"))


@dataclass(frozen=True, init=False)
class ImageFilter:
    """A symmetric 3x3 rule, and how many steps of it to take. White pixels are the live cells."""

    rule: Rule
    steps: int
    threshold: int | None
    """If set, the result is black and white: white from this shade up."""
    origin: dict[str, Any] = field(compare=False, repr=False)
    """How the filter was made, as plain data that its file keeps."""

    def __init__(
        self,
        rule: RuleLike,
        steps: int = 1,
        origin: dict[str, Any] | None = None,
        *,
        threshold: int | None = None,
    ) -> None:
        rule = as_rule(rule)
        if rule.dimensions != 2 or rule.random or SYMMETRIC.condense(rule.table) is None:
            raise InputError(
                f"{rule} cannot filter pictures; use a two-dimensional rule that draws no random "
                "numbers and is the same when turned or mirrored"
            )
        object.__setattr__(self, "rule", rule)
        object.__setattr__(self, "steps", whole_number("steps", steps, 1, MAX_FILTER_STEPS))
        if threshold is not None:
            threshold = whole_number("threshold", threshold, 1, WHITE)
        object.__setattr__(self, "threshold", threshold)
        object.__setattr__(self, "origin", plain_origin(origin))

    def apply(
        self,
        image: ImageLike,
        *,
        out: PathLike | None = None,
        threads: int | None = None,
        device: Device = "cpu",
        progress: Progress | None = None,
    ) -> NDArray[Any]:
        """Return an array or a picture file filtered, and write it to `out` too if that is given.

        A picture of 0 and 1 comes back as Booleans, and any other as shades from 0 to 255. Each
        colour is filtered on its own, and alpha is kept. A filter with a `threshold` reads the
        brightness instead, and returns Booleans.
        """
        job = Job.checked("periodic", threads, device, progress)
        source = getattr(image, "filename", image)  # Pillow's images know their file.
        if out is not None and isinstance(source, str | os.PathLike) and source:
            require_apart([("out", as_path(out))], [("the input", as_path(source))])
        picture = Picture.of("image", image)
        if self.threshold is None:
            channels = np.empty_like(picture.channels)
            for index, shades in enumerate(picture.channels):
                part = within(progress, index / len(channels), (index + 1) / len(channels))
                channels[index] = layers.filtered(
                    self.rule, shades, self.steps, job._replace(progress=part)
                )
            pixels = picture._replace(channels=channels).pixels
        else:
            pixels = layers.filtered(self.rule, picture.shades, self.steps, job) >= self.threshold
        if out is not None:
            write_pixels(pixels, out)
        return pixels

    def save(self, path: PathLike) -> None:
        """Write the filter as JSON, for `load_filter`."""
        _FORMAT.save(
            path,
            rule=str(self.rule),
            steps=self.steps,
            threshold=self.threshold,
            origin=self.origin,
        )


def load_filter(path: PathLike) -> ImageFilter:
    """Read a file that `ImageFilter.save` wrote."""
    return _FORMAT.load(
        path,
        lambda stored: ImageFilter(
            stored["rule"], stored["steps"], stored.get("origin"), threshold=stored.get("threshold")
        ),
    )
