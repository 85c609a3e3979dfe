"""Evolve a filter from pairs of given and wanted pictures."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from cellsteer.base.checks import Cells, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_GENERATIONS
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.engines.job import Device, Job, Progress, not_on_gpu, within
from cellsteer.evolution.driver import Budget, drive
from cellsteer.evolution.genes import Genes
from cellsteer.evolution.images.filters import MAX_FILTER_STEPS, ImageFilter
from cellsteer.evolution.images.fitness import (
    LayerFitness,
    ShadeFitness,
    ThresholdFitness,
    TileFitness,
    rule_of,
)
from cellsteer.evolution.images.layers import filtered
from cellsteer.evolution.images.measures import Confusion, comparison
from cellsteer.evolution.images.pictures import WHITE, Example, ImageLike, Picture, is_pillow_image
from cellsteer.evolution.images.symmetry import GENES, UNCHANGING
from cellsteer.evolution.islands import Fitness, Islands
from cellsteer.evolution.stages import Stage

GENERATIONS = 100

_CHILDREN = 24
_CHEAP_CHILDREN = 256  # For one step, whose fitness is a table.
_STEPS_TO_TRY = (1, 2, 4, 8)
_CLOSE = 0.9  # With this agreement, matching layer by layer has done the job.
_LEAST_GAIN = 0.02  # The share of the disagreement that twice the steps must remove.


def evolve_filter(
    inputs: ImageLike | Sequence[ImageLike],
    wanted: ImageLike | Sequence[ImageLike],
    *,
    steps: int | None = None,
    generations: int = GENERATIONS,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> ImageFilter:
    """Evolve a filter that turns the pictures `inputs` into `wanted`, as nearly as it can.

    Parameters
    ----------
    inputs : array, Pillow image or path
        A picture of shape (height, width), or with a last axis of 3 for RGB or 4 for RGBA; or a
        PNG or JPEG file. Its values are 0 and 1, or shades from 0 (black) to 255 (white).
        It may also be a list of pictures.
    wanted : array, Pillow image or path
        What each input should become, at the same height and width.
    steps : int, optional
        The filter's steps, from 1 to 64. By default 1, 2, 4 and 8 are tried in turn, until one
        removes less than 2% of the remaining disagreement with `wanted`.
    generations : int, default 100
        The length of each search.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    device : {"cpu"}, default "cpu"
        This search runs only on the CPU.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    ImageFilter
        It has a `threshold` if black and white agree better with `wanted` than shades do. Its
        `origin` has the "seed" and, measured on the examples, the `image_error` as "error_before"
        and "error_after", that of the best constant picture as "baseline", and the "agreement"
        (Cohen's kappa, linearly weighted: 1 if exact, and 0 for any constant picture).

    Examples
    --------
    >>> import cellsteer as cs
    >>> import numpy as np
    >>> clean = np.tri(64, dtype=bool)
    >>> noisy = cs.salt_and_pepper(clean, 0.1, rng=0)
    >>> denoise = cs.evolve_filter(noisy, clean, steps=1, generations=30, rng=0)
    >>> denoise.origin["error_after"] < denoise.origin["error_before"] / 5
    True
    """
    job = Job.checked("periodic", threads, device, progress)
    if job.device != "cpu":
        raise not_on_gpu("the search for image filters")
    tries = _STEPS_TO_TRY if steps is None else (whole_number("steps", steps, 1, MAX_FILTER_STEPS),)
    generations = whole_number("generations", generations, 1, MAX_GENERATIONS)
    seed = resolve_seed(rng)
    pairs = _pairs(inputs, wanted)
    examples = [example for given, goal in pairs for example in given.paired(goal)]
    before, in_colour = Confusion.of(examples), any(goal.in_colour for _, goal in pairs)
    origin = {"seed": seed, "generations": generations, "pairs": len(pairs)}

    def search(fitness: Fitness, around: Cells, children: int, turn: int) -> Cells:
        """Evolve changes to the genome `around`, so that the sparser founders start near it."""
        stages, turns = _stages(generations, children), 3 + len(tries)
        islands = Islands(
            lambda changes, on: fitness(around ^ changes, on), Genes.bits(GENES), stages, seed
        )
        part = within(progress, turn / turns, (turn + 1) / turns)
        (changes,), _ = drive(islands, Budget(generations, progress=part))
        return np.asarray(around ^ changes)

    def judged(genome: Cells, steps: int) -> ImageFilter:
        rule, quiet = rule_of(genome), job._replace(progress=None)
        after = Confusion.of(Example(filtered(rule, a, steps, quiet), b) for a, b in examples)
        threshold: int | None = None
        cut = after.cut(best := after.best_threshold())
        if cut.agreement > after.agreement and not in_colour:
            after, threshold = cut, best
        return ImageFilter(rule, steps, origin | comparison(before, after), threshold=threshold)

    first = search(LayerFitness(examples), UNCHANGING, _CHEAP_CHILDREN, 0)
    one_step = judged(first, 1)
    rivals = []
    if one_step.threshold is not None:
        rivals.append(search(ThresholdFitness(examples, seed), first, 2 * _CHILDREN, 1))
    if one_step.origin["agreement"] < _CLOSE and any((b % WHITE).any() for _, b in examples):
        rivals.append(search(ShadeFitness(examples, seed), np.zeros_like(first), 2 * _CHILDREN, 2))
    for rival in rivals:
        if _disagreement(refined := judged(rival, 1)) < _disagreement(one_step):
            first, one_step = rival, refined
    filters = (
        one_step
        if n == 1
        else judged(search(TileFitness(examples, n, seed), first, _CHILDREN, turn), n)
        for turn, n in enumerate(tries, 3)
    )
    best = _last_gain(filters)
    if progress is not None:
        progress(1.0)
    return best


def _last_gain(filters: Iterator[ImageFilter]) -> ImageFilter:
    """Take filters for as long as each is clearly better than the one before."""
    best = next(filters)
    while _disagreement(best) > 0:
        longer = next(filters, best)
        if _disagreement(longer) > (1 - _LEAST_GAIN) * _disagreement(best):
            break
        best = longer
    return best


def _stages(generations: int, children: int) -> list[Stage]:
    """Let several islands explore for a fifth of the time, and then the best alone."""
    exploring = -(-generations // 5)
    stage = partial(Stage, race=(1,), finals=(4,))
    return [
        stage(islands=6, parents=6, children=children // 4, generations=exploring),
        stage(islands=1, parents=3, children=children, generations=generations - exploring),
    ]


def _disagreement(found: ImageFilter) -> float:
    return float(1 - found.origin["agreement"])


def _pairs(
    inputs: ImageLike | Sequence[ImageLike], wanted: ImageLike | Sequence[ImageLike]
) -> list[tuple[Picture, Picture]]:
    befores, afters = _pictures("inputs", inputs), _pictures("wanted", wanted)
    if len(befores) != len(afters):
        raise InputError(
            f"inputs has {len(befores)} pictures and wanted has {len(afters)}; "
            "give one wanted picture for each input"
        )
    return list(zip(befores, afters, strict=True))


def _pictures(name: str, images: Any) -> list[Picture]:
    # An array of three axes is one picture, in colour, and never a stack.
    if isinstance(images, list | tuple) and images and _is_picture(images[0]):
        return [Picture.of(f"{name}[{index}]", image) for index, image in enumerate(images)]
    return [Picture.of(name, images)]


def _is_picture(item: Any) -> bool:
    """Tell a picture from one row of a picture."""
    if isinstance(item, list | tuple):
        return bool(item) and not np.isscalar(item[0])
    return isinstance(item, str | os.PathLike) or is_pillow_image(item) or np.ndim(item) > 1
