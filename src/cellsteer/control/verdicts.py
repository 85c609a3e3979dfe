"""Whether runs held their target, and what is known of those that did not."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellsteer.base.checks import Floats
from cellsteer.control.world import World

TOLERANCE = 0.01

WIDE_SCATTER = 0.1
"""Densities that lie this far from their mean are not described by it."""

_PARTS = 5  # Of the last half of a run. Noise puts them in rising order once in 120.


def usual_tolerance(world: World) -> float:
    """A small lattice has few densities that last, so half a line of cells is allowed."""
    line = max(world.shape) if world.region is None else world.measured ** (1 / len(world.shape))
    return max(TOLERANCE, 0.5 / line)


def tolerance_of(target: float, world: World) -> float:
    """Return how far from the target a run may stay. Nearly extinct is not extinct."""
    return min(usual_tolerance(world), min(target, 1 - target) / 2)


def swings(world: World, held: ArrayLike, last: ArrayLike) -> Any:
    """Mark the runs whose last density is far from their mean, as in a world that flashes."""
    by_chance = 2 / math.sqrt(world.measured)  # Four standard deviations of fair coins.
    return np.abs(np.subtract(last, held)) > max(WIDE_SCATTER, by_chance)


def distances(target: float, world: World, held: ArrayLike, last: ArrayLike) -> Any:
    """Judge each run alone, and one that swings by its end too: either can average to a target."""
    of_mean, of_last = (np.abs(np.subtract(each, target)) for each in (held, last))
    return np.maximum(of_mean, of_last * swings(world, held, last))


def is_reached(target: float, world: World, held: ArrayLike, last: ArrayLike) -> Any:
    return distances(target, world, held, last).round(12) <= tolerance_of(target, world)


def density_verdict(
    target: float, world: World, held: ArrayLike, last: ArrayLike, notes: Iterable[str] = ()
) -> str:
    """Say what the runs held against the target. The `notes` are told only of a miss."""
    runs, ends = np.ravel(held), np.ravel(last)
    reached, swinging = is_reached(target, world, runs, ends), swings(world, runs, ends)
    margin = tolerance_of(target, world)
    bound = f"within {margin:.2g} of {target:.4g}" if margin else f"exactly {target:g}"
    if reached.all():
        return verdict(reached, [f"held {_span(runs)}, {bound}"])
    missed = runs[~reached & ~swinging]
    sides = [
        _span(side) for side in (missed[missed < target], missed[missed > target]) if len(side)
    ]
    facts = [f"held {' or '.join(sides)}, not {bound}"] if sides else []
    if swinging.any():
        facts.append(
            f"the density swings, so {_span(runs[swinging])} is only its mean, "
            f"and it ended at {_span(ends[swinging])}"
        )
    for end, fate in ((0, "died out"), (1, "filled up")):
        if count := np.count_nonzero(missed == end):
            facts.append(f"{'the world' if len(runs) == 1 else f'{count:,}'} {fate}")
    return verdict(reached, [*facts, *notes])


def verdict(reached: NDArray[np.bool_], facts: Iterable[str]) -> str:
    missed, runs = np.count_nonzero(~reached), reached.size
    where = f" in {missed:,} of {runs:,} runs" if missed and runs > 1 else ""
    return f"target {'not ' * bool(missed)}reached{where}: {'; '.join(filter(None, facts))}"


def trend(times: NDArray[np.int64], density: Floats) -> str:
    """Say how (runs, times) densities moved in their last half, if enough of it was recorded."""
    parts = np.ceil(times / max(times[-1], 1) * 2 * _PARTS) - _PARTS - 1
    if not np.isin(range(_PARTS), parts).all():
        return ""
    means = np.array([density[:, parts == part].mean(axis=1) for part in range(_PARTS)])
    # Runs that part ways have no trend in common, though their mean may have one.
    change, together = np.sign(means[-1] - means[0]), np.diff(means.mean(axis=1))
    for way, word in ((1, "rising"), (-1, "falling")):
        if (way * together > 0).all() and (change != -way).all():
            return f"the density was still {word}"
    late = density[:, parts >= 0]
    if np.ptp(means, axis=0).max() <= TOLERANCE and late.std(axis=1).max() <= TOLERANCE:
        return f"the density stayed within {TOLERANCE} through the last half of the run"
    return "the density showed no steady trend"


def _span(values: Floats) -> str:
    return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (values.min(), values.max())))
