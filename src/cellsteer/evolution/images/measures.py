"""How far pictures are from the wanted ones, and how far a guess would be."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Floats, Integers
from cellsteer.evolution.images.pictures import WHITE, Example, ImageLike, Picture

_SHADES = np.arange(WHITE + 1)
DISTANCES = np.abs(_SHADES[:, None] - _SHADES)
_PIXELS_A_BAND = 1 << 20


class Confusion(NamedTuple):
    """How many pixels have each shade (the row) where each shade is wanted (the column)."""

    counts: Integers

    @classmethod
    def of(cls, examples: Iterable[Example]) -> "Confusion":
        counts = np.zeros(DISTANCES.size, np.int64)
        for given, wanted in examples:
            pairs = (given.astype(np.uint16) << 8 | wanted).ravel()
            for first in range(0, pairs.size, _PIXELS_A_BAND):
                counts += np.bincount(pairs[first : first + _PIXELS_A_BAND], minlength=counts.size)
        return cls(counts.reshape(DISTANCES.shape))

    @property
    def error(self) -> float:
        """The mean absolute difference, from 0 to 1."""
        return self._mean((self.counts * DISTANCES).sum())

    @property
    def baseline(self) -> float:
        """The error of the best picture of one shade."""
        return self._mean((DISTANCES @ self.counts.sum(axis=0)).min())

    @property
    def agreement(self) -> float:
        """Cohen's kappa, linearly weighted: 1 if exact, and 0 for a constant or a shuffle."""
        shares = self.counts.sum(axis=1) / self.counts.sum()
        by_chance = self._mean(shares @ DISTANCES @ self.counts.sum(axis=0))
        return 1 - self.error / by_chance if by_chance else 1.0

    def cut(self, threshold: int) -> "Confusion":
        """Return the counts if pixels turn white from `threshold` up, and else black."""
        counts = np.zeros_like(self.counts)
        counts[[0, WHITE]] = np.add.reduceat(self.counts, [0, threshold])
        return Confusion(counts)

    def best_threshold(self) -> int:
        whites = self.counts @ _SHADES / WHITE
        return 1 + int(kappas_by_threshold(self.counts.sum(axis=1) - whites, whites).argmax())

    def _mean(self, total: Any) -> float:
        return float(total) / (WHITE * int(self.counts.sum()))


def kappa(wrong: ArrayLike, white: ArrayLike, wanted_white: float) -> Floats:
    """Return Cohen's kappa, from the shares of pixels that are wrong, white, and wanted white.

    If one colour alone is wanted, kappa tells no picture from another, and this is the share right.
    """
    by_chance = wanted_white + np.multiply(white, 1 - 2 * wanted_white)
    kappas: Floats = 1 - np.divide(wrong, by_chance if 0 < wanted_white < 1 else 1)
    return kappas


def kappas_by_threshold(blacks: NDArray[np.floating], whites: NDArray[np.floating]) -> Floats:
    """Return kappa at thresholds 1 to 255, from the weight wanted black and white at each shade."""
    total = blacks.sum() + whites.sum()
    false, true = (weights[:0:-1].cumsum()[::-1] / total for weights in (blacks, whites))
    wanted_white = float(whites.sum() / total)
    return kappa(false + wanted_white - true, false + true, wanted_white)


def comparison(before: Confusion, after: Confusion) -> dict[str, float]:
    """Describe what a filter did."""
    return {
        "error_before": before.error,
        "error_after": after.error,
        "baseline": after.baseline,
        "agreement": after.agreement,
    }


def image_error(image: ImageLike, wanted: ImageLike) -> float:
    """Return the mean absolute difference of two pictures, from 0 to 1 for black against white.

    For black-and-white pictures that is the share of wrong pixels. Two colour pictures are compared
    in each channel, and a colour one and a grey one in their brightness.

    Parameters
    ----------
    image : array, Pillow image or path
        A picture of shape (height, width), or with a last axis of 3 for RGB or 4 for RGBA; or a
        PNG or JPEG file. Its values are 0 and 1, or shades from 0 (black) to 255 (white).
    wanted : array, Pillow image or path
        What it should be, at the same height and width.

    Returns
    -------
    float

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.image_error([[0, 1], [1, 1]], [[0, 0], [1, 1]])
    0.25
    """
    return Confusion.of(Picture.of("image", image).paired(Picture.of("wanted", wanted))).error
