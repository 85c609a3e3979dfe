"""The figures and animations that --out writes. Importing this loads Matplotlib."""

import re
import textwrap
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer import plots
from cellsteer.base.checks import Cells
from cellsteer.cli.display import steered
from cellsteer.control.steering import powers
from cellsteer.control.words import density_label
from cellsteer.rules.schedules import last_rule

_TITLE_COLUMNS = 70


def write_world(result: cs.Trajectory, path: Path) -> None:
    """Draw the first replica's last lattice beside the density, or the shares, of all."""
    figure, (left, right) = plots.figure(ncols=2, figsize=(10, 4.4), width_ratios=(4, 5))
    first = "first replica, " if result.cells.ndim > 2 else ""
    plots.lattice(result.cells[(0,) * (result.cells.ndim - 2)], left, rule=last_rule(result.rule))
    left.set_xlabel(f"{first}step {result.steps:,}")
    result.plot(right)
    save(figure, _subject(result), result.seed, path)


def write_space_time(film: cs.Trajectory, path: Path) -> None:
    figure, ax = plots.figure(figsize=(8, 6))
    plots.space_time(film.times, _frames(film), ax, rule=last_rule(film.rule))
    save(figure, _subject(film), film.seed, path)


def write_animation(film: cs.Trajectory, path: Path) -> None:
    """Write a GIF that ends on the last step. A ring's is its space-time diagram, as a still."""
    frames = _frames(film)
    if film.rule.dimensions == 1:
        frames = frames[np.newaxis]
    elif film.times[-1] < film.steps:
        frames = np.concatenate([frames, film.cells.reshape(frames[:1].shape)])
    plots.save_animation(frames, path, rule=last_rule(film.rule))


def write_lesson(lesson: cs.Lesson, path: Path) -> None:
    figure, (left, right) = plots.figure(ncols=2, figsize=(10, 4.4), width_ratios=(3, 2))
    lesson.plot(left)
    plots.density(lesson.times, lesson.density, right)
    right.set(xlabel="epoch", ylabel=plots.literal(density_label(lesson.world)))
    rule = lesson.world.rule
    subject = steered(rule, *powers(lesson.strategy, lesson.move, rule.dimensions))
    save(figure, subject, lesson.seed, path)


def _subject(result: cs.Trajectory) -> str:
    if isinstance(result, cs.Outcome):
        return steered(result.rule, result.move, result.sees)
    return result.rule.name


def _frames(film: cs.Trajectory) -> Cells:
    """Return the frames of a run of one replica, without the replica's axis."""
    assert film.frames is not None
    return film.frames.reshape(len(film.times), *film.cells.shape[-film.rule.dimensions :])


def save(figure: Figure, subject: str, seed: int, path: Path) -> None:
    subject = re.sub(r",(?=\w+=)", ", ", subject)  # So that a line may end after a parameter.
    figure.suptitle(plots.literal(textwrap.fill(f"{subject}, seed {seed}", _TITLE_COLUMNS)))
    plots.save_figure(figure, path)
