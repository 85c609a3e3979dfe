"""Choose how often to record, so that a long run keeps only what its files need."""

from collections.abc import Set

from cellsteer.base.checks import whole_number
from cellsteer.base.limits import MAX_STEPS
from cellsteer.cli.outputs import FIGURES

_CURVE_POINTS = 5001
_PICTURE_BYTES = 2**29


def series_stride(formats: Set[str], steps: int, every: int, *, numbers_each: int) -> int:
    """Return the stride of a series that holds so many floats for each recorded time."""
    whole_number("every", every, 1, MAX_STEPS)
    if "csv" in formats:
        return every
    if formats & FIGURES:
        return picture_stride(steps, every, records=_CURVE_POINTS, bytes_each=8 * numbers_each)
    return max(steps, 1)


def picture_stride(steps: int, every: int, *, records: int, bytes_each: int) -> int:
    """Return a stride that gives at most `records` records, and fewer if they are large."""
    whole_number("every", every, 1, MAX_STEPS)
    records = max(2, min(records, _PICTURE_BYTES // max(bytes_each, 1)))
    multiple = -(-steps // (every * (records - 1)))
    # The multiple is odd, or a world that blinks with period two would look frozen.
    return max(1, min(every * (multiple | 1), steps))
