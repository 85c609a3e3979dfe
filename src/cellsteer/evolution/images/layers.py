"""Threshold decomposition: run a two-state rule on every level of a grey picture, and add up."""

from collections.abc import Iterator

import numpy as np

from cellsteer.engines.job import Job
from cellsteer.evolution.images.pictures import WHITE, Shades
from cellsteer.rules import Rule
from cellsteer.simulation.runs import stepped

_CELLS_A_BATCH = 1 << 24


def mirrored(shades: Shades, margin: int) -> Shades:
    """Surround a picture with its reflections.

    A symmetric rule keeps them reflections, so for `margin` steps the pixels just beyond the
    border equal those just inside it, and nothing arrives from the opposite side.
    """
    return np.pad(shades, margin, mode="symmetric")


def filtered(rule: Rule, shades: Shades, steps: int, job: Job) -> Shades:
    """Return, for each pixel, how many of the layers `shades >= level` end white there."""
    padded = mirrored(shades, steps)
    total = np.zeros_like(padded)
    for levels, repeats in _distinct_levels(shades, max(1, _CELLS_A_BATCH // padded.size)):
        layers = padded >= levels[:, None, None]
        final = stepped(rule, layers.view(np.uint8), steps, threads=job.threads, device=job.device)
        total += np.einsum("l,lyx->yx", repeats, final)
        if job.progress is not None:
            job.progress(int(levels[-1]) / WHITE)
    return total[steps:-steps, steps:-steps].copy()


def _distinct_levels(shades: Shades, batch: int) -> Iterator[tuple[Shades, Shades]]:
    """Yield batches of the levels whose layers differ, and how many of the 255 each stands for."""
    present = np.zeros(WHITE + 1, np.bool_)
    present[shades] = True
    present[[0, WHITE]] = False, True
    levels = np.flatnonzero(present).astype(np.uint8)
    repeats = np.diff(levels, prepend=np.uint8(0))
    for first in range(0, len(levels), batch):
        yield levels[first : first + batch], repeats[first : first + batch]
