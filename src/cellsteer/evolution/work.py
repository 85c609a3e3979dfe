"""Limits of work. Rings take no memory, so without these a slip of the finger runs for years."""

from cellsteer.base.errors import InputError
from cellsteer.base.limits import require_memory

MAX_TEST_RINGS = 10**9  # Their interval is narrower than the fourth decimal of a score.
MAX_TRAINING_RINGS = 10**7  # Of one generation.
MAX_UPDATES = 10**16  # Between two results: most of a day on one core.

_LEAST_RINGS = 64  # Fewer take as long.


def require_work(rules: int, rings: int, size: int, steps: int, what: str, *causes: str) -> None:
    """Refuse to try so many rules on so many rings. `causes` are further arguments to lower."""
    if (updates := rules * max(rings, _LEAST_RINGS) * size * (steps + 1)) > MAX_UPDATES:
        raise InputError(
            f"{what} could take {updates:.1e} cell updates, past the limit of {MAX_UPDATES:.0e}; "
            f"lower {', '.join([*causes, 'steps'])} or size"
        )


def require_scores(rules: int, size: int, fewer: str) -> None:
    """Refuse scores whose counts by density, for rings of `size` cells in all, would not fit."""
    require_memory(8 * rules * size, "the scores by density", f"use fewer {fewer}")
