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
from cellsteer.engines.job import Device, Job, Progress
from cellsteer.evolution.images import layers
from cellsteer.evolution.images.picture_files import write_pixels
from cellsteer.evolution.images.pictures import WHITE, ImageLike, Picture
from cellsteer.evolution.images.symmetry import SYMMETRIC
from cellsteer.rules import Rule, RuleLike
from cellsteer.rules.coverage import covered

MAX_FILTER_STEPS = 64

_FORMAT = Format("filter", version=2, required=("rule", "steps"))


@dataclass(frozen=True, init=False)
class ImageFilter:
    """A rule that filters pictures, in which white pixels are the live cells.

    A grey picture is cut into 255 black-and-white layers, `picture >= level`. The rule runs on each
    layer, and the results are added up. `evolve_filter` finds a filter from examples.

    Parameters
    ----------
    rule : str or Rule
        A 3x3 rule that draws no random numbers, and is the same when turned or mirrored.
    steps : int, default 1
        How many steps of it to take, from 1 to 64.
    origin : dict, optional
        How the filter was made, as plain data that its file keeps.
    threshold : int, optional
        If given, the result is black and white: white from this shade up.

    Examples
    --------
    The majority rule is the median filter, which removes a speck.

    >>> import cellsteer as cs
    >>> median = cs.ImageFilter("B5678/S45678")
    >>> median.apply([[90, 90, 90], [90, 255, 90], [90, 90, 90]]).tolist()
    [[90, 90, 90], [90, 90, 90], [90, 90, 90]]
    """

    rule: Rule
    steps: int
    threshold: int | None
    origin: dict[str, Any] = field(compare=False, repr=False)

    def __init__(
        self,
        rule: RuleLike,
        steps: int = 1,
        origin: dict[str, Any] | None = None,
        *,
        threshold: int | None = None,
    ) -> None:
        rule = covered(rule, "filtering pictures", dimensions=2)
        if SYMMETRIC.condense(rule.table) is None:
            raise InputError(
                f"{rule.name} cannot filter pictures; use a rule that is the same when turned or "
                "mirrored"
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
        """Return a picture filtered. Each colour is filtered on its own, and alpha is kept.

        Parameters
        ----------
        image : array, Pillow image or path
            A picture of shape (height, width), or with a last axis of 3 for RGB or 4 for RGBA; or a
            PNG or JPEG file. Its values are 0 and 1, or shades from 0 (black) to 255 (white).
        out : str or path, optional
            A PNG file to write the result to as well.
        threads : int, optional
            By default, all the cores that this process may use. It never changes a result.
        device : {"cpu", "cuda"}, default "cpu"
            Where to compute. It never changes a result.
        progress : callable, optional
            Called now and then with the fraction done.

        Returns
        -------
        array
            Booleans for a picture of 0 and 1, and else shades. A filter with a `threshold` reads
            the brightness, and returns (height, width) Booleans.
        """
        job = Job.checked("periodic", threads, device, progress)
        source = getattr(image, "filename", image)  # Pillow's images know their file.
        if out is not None and isinstance(source, str | os.PathLike) and source:
            require_apart([("out", as_path(out))], [("the input", as_path(source))])
        picture = Picture.of("image", image)
        if self.threshold is None:
            channels = np.empty_like(picture.channels)
            for index, shades in enumerate(picture.channels):
                part = job.within(index / len(channels), (index + 1) / len(channels))
                channels[index] = layers.filtered(self.rule, shades, self.steps, part)
            pixels = picture._replace(channels=channels).pixels
        else:
            pixels = layers.filtered(self.rule, picture.shades, self.steps, job) >= self.threshold
        if out is not None:
            write_pixels(pixels, out)
        return pixels

    def save(self, path: PathLike) -> None:
        """Write the filter as JSON, for `load_filter`.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        _FORMAT.save(
            path,
            rule=str(self.rule),
            steps=self.steps,
            threshold=self.threshold,
            origin=self.origin,
        )


def load_filter(path: PathLike) -> ImageFilter:
    """Read a file that `ImageFilter.save` wrote.

    Parameters
    ----------
    path : str or path
        The JSON file.

    Returns
    -------
    ImageFilter

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.ImageFilter("B5678/S45678", steps=2).save("median.json")
    >>> cs.load_filter("median.json").steps
    2
    """
    return _FORMAT.load(
        path,
        lambda stored: ImageFilter(
            stored["rule"], stored["steps"], stored.get("origin"), threshold=stored.get("threshold")
        ),
    )
