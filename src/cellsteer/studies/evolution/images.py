"""Evolved rules that remove noise, find edges and thin strokes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import cbook
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from cellsteer import plots
from cellsteer.evolution.images import ImageFilter, evolve_filter, image_error, salt_and_pepper
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, bounded_claim, weakest
from cellsteer.studies.drawing import WIDTH, keep_sharp, name_panel
from cellsteer.studies.intervals import mean_of
from cellsteer.studies.lab import Lab

Pixels = NDArray[Any]

NOISES = (0.02, 0.05, 0.1)
DENOISING_STEPS = 2
THINNING_STEPS = 3
STROKES_SHAPE = (320, 256)
_SHOWN = np.s_[120:312, :192]
_CREDIT = "The photograph is of Grace Hopper (US Navy), from Matplotlib's sample data."


class Scene(NamedTuple):
    """A filter at work on a picture that its training never saw."""

    title: str
    found: ImageFilter
    given: Pixels
    result: Pixels
    wanted: Pixels

    @classmethod
    def of(cls, lab: Lab, title: str, found: ImageFilter, given: Pixels, wanted: Pixels) -> "Scene":
        return cls(title, found, given, found.apply(given, threads=lab.threads), wanted)


class Denoising(NamedTuple):
    kind: str
    noise: float
    scene: Scene
    errors: pd.DataFrame  # A row for each draw of the noise.


def section(lab: Lab) -> Section:
    grey = _photograph()
    kinds = {"black and white": grey > grey.mean(), "grey": grey}
    settings = [(kind, noise) for kind in kinds for noise in NOISES]
    trials = [
        _denoise(part, kind, kinds[kind], noise) for part, (kind, noise) in lab.each(settings)
    ]
    scenes = [trial.scene for trial in trials if trial.noise == max(NOISES)]
    scenes += [_find_edges(lab, kinds["black and white"]), _thin(lab)]
    return Section(
        "Rules that process pictures",
        "The text suggests that evolution could find rules for image processing. Following Rosin "
        "(2006), a rule here sees a 3x3 block and is the same when turned or mirrored, and a grey "
        "picture is filtered one threshold at a time. Each rule learns from one pair of pictures.",
        [_figure(scenes), _table(trials)],
        [_claim([trial for trial in trials if trial.kind == kind]) for kind in kinds],
    )


def _photograph() -> Pixels:
    with Image.open(str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))) as image:
        return np.array(image.convert("L"))


def _evolve(lab: Lab, given: Pixels, wanted: Pixels, steps: int) -> ImageFilter:
    generations = lab.setting(quick=30, full=200)
    return evolve_filter(
        given, wanted, steps=steps, generations=generations, rng=lab.rng, threads=lab.threads
    )


def _denoise(lab: Lab, kind: str, picture: Pixels, noise: float) -> Denoising:
    seen, unseen = np.hsplit(picture, 2)
    found = _evolve(lab, salt_and_pepper(seen, noise, rng=lab.rng), seen, DENOISING_STEPS)
    title = f"{noise:.0%} noise, {kind}"
    scenes = [
        Scene.of(lab, title, found, salt_and_pepper(unseen, noise, rng=lab.rng), unseen)
        for _ in range(lab.runs(5))
    ]
    errors = [
        {
            "noisy input": image_error(scene.given, unseen),
            "median filter": image_error(ndimage.median_filter(scene.given, 3), unseen),
            "evolved rule": image_error(scene.result, unseen),
        }
        for scene in scenes
    ]
    return Denoising(kind, noise, scenes[0], pd.DataFrame(errors))


def _find_edges(lab: Lab, picture: Pixels) -> Scene:
    seen, unseen = np.hsplit(picture, 2)
    found = _evolve(lab, seen, _outline(seen), steps=1)
    return Scene.of(lab, "Edges", found, unseen, _outline(unseen))


def _outline(picture: Pixels) -> Pixels:
    return np.asarray(picture & ~ndimage.binary_erosion(picture, border_value=1))


def _thin(lab: Lab) -> Scene:
    found = _evolve(lab, *_strokes(lab.rng), THINNING_STEPS)
    return Scene.of(lab, "Thinning", found, *_strokes(lab.rng))


def _strokes(rng: np.random.Generator) -> tuple[Pixels, Pixels]:
    """Return random ellipses drawn with a wide pen, and with a pen of one pixel."""
    canvas = Image.new("1", STROKES_SHAPE[::-1])
    for _ in range(14):
        centre, radii = rng.integers(STROKES_SHAPE[::-1]), rng.integers(10, 60, 2)
        ImageDraw.Draw(canvas).ellipse([*(centre - radii), *(centre + radii)], outline=1)
    thin = np.array(canvas) > 0
    return ndimage.binary_dilation(thin, iterations=2), thin


def _figure(scenes: list[Scene]) -> Exhibit:
    figure, axes = plots.figure(figsize=(WIDTH, 9.0), nrows=3, ncols=len(scenes))
    for column, scene in zip(axes.T, scenes, strict=True):
        for ax, pixels in zip(column, (scene.given, scene.result, scene.wanted), strict=True):
            ax.imshow(pixels[_SHOWN], cmap="gray", vmin=0, vmax=1 if pixels.dtype == bool else 255)
            ax.set(xticks=[], yticks=[])
            keep_sharp(ax)
        name_panel(column[0], scene.title)
    for ax, label in zip(axes[:, 0], ("input", "evolved rule", "wanted"), strict=True):
        ax.set_ylabel(label)
    rows = [
        {
            "task": scene.title,
            "rule": str(scene.found.rule),
            "steps": scene.found.steps,
            "error before": image_error(scene.given, scene.wanted),
            "error after": image_error(scene.result, scene.wanted),
        }
        for scene in scenes
    ]
    return Exhibit(
        "image-filters",
        "Four evolved filters",
        "Details of pictures that training never saw: the rules learned from the photograph's left "
        f"half and from other ellipses. {_CREDIT}",
        pd.DataFrame(rows),
        figure,
    )


def _table(trials: list[Denoising]) -> Exhibit:
    rows = [
        {"picture": trial.kind, "noise": f"{trial.noise:.0%}"}
        | (100 * trial.errors.mean()).round(3).to_dict()
        for trial in trials
    ]
    return Exhibit(
        "image-denoising",
        "Error after removing salt-and-pepper noise",
        "Wrong pixels, or mean absolute error for grey, in per cent, on the photograph's right "
        f"half. Each row has its own rule, of {DENOISING_STEPS} steps.",
        pd.DataFrame(rows),
    )


def _claim(trials: list[Denoising]) -> Claim:
    ratios = {
        trial.noise: mean_of(
            trial.errors["evolved rule"]
            / trial.errors[["noisy input", "median filter"]].min(axis=1)
        )
        for trial in trials
    }
    return weakest(
        bounded_claim(
            f"Evolution finds a rule for an image task: denoising, in {trials[0].kind}",
            "possible",
            ratios[noise],
            test="At each noise, the rule's error over the lesser of the 3x3 median filter's and "
            "the input's is below 1.",
            below=1,
            of=f"{noise:.0%} noise",
            note="The interval is over draws of the noise, for one rule and one photograph.",
        )
        for noise in sorted(ratios, key=lambda noise: -ratios[noise].high)
    )
