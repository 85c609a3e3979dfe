import re

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image, ImageSequence

from cellsteer import plots
from cellsteer.base.errors import InputError


def read_gif(path):
    """Return the grey level of each pixel of each frame, and each frame's duration."""
    with Image.open(path) as gif:
        shown = [
            (frame.convert("L"), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)
        ]
    return np.array([image for image, _ in shown]), [duration for _, duration in shown]


def test_only_a_missing_ax_involves_pyplot_and_no_setting_changes(tmp_path):
    pyplot.switch_backend("agg")
    settings, known = dict(matplotlib.rcParams), pyplot.get_fignums()
    figure, ax = plots.figure()
    assert plots.lattice([[0, 1]], ax) is ax
    plots.save_figure(figure, tmp_path / "a.svg")
    assert pyplot.get_fignums() == known
    assert plots.density([0], [0.5]) is pyplot.gca()
    pyplot.close()
    assert dict(matplotlib.rcParams) == settings


@pytest.mark.parametrize(
    ("suffix", "start"), [("PNG", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_extension_picks_the_format_and_the_bytes_repeat(tmp_path, suffix, start):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        plots.save_figure(plots.lattice(np.eye(3), plots.figure()[1]).figure, path)
    assert paths[0].read_bytes().startswith(start)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert not re.search(rb"/CreationDate|dc:date|/Type3", paths[0].read_bytes())


@pytest.mark.parametrize("count", [1, 5])
def test_a_gif_shows_each_cell_as_a_crisp_square(tmp_path, count):
    frames = np.random.default_rng(0).integers(0, 2, (count, 20, 30))
    plots.save_animation(frames, tmp_path / "a.gif")
    grey, _ = read_gif(tmp_path / "a.gif")
    assert len(np.unique(grey)) == 2
    assert np.array_equal(grey < 128, frames.repeat(20, axis=1).repeat(20, axis=2))


def test_a_gif_keeps_time_through_frames_that_do_not_change(tmp_path):
    plots.save_animation([[[0]], [[0]], [[0]], [[1]]], tmp_path / "a.gif")
    grey, durations = read_gif(tmp_path / "a.gif")
    assert (grey[:, 0, 0] < 128).tolist() == [False, True]
    assert durations == [240, 1000]


def test_a_large_lattice_is_averaged_into_a_gif(tmp_path):
    frames = np.zeros((1, 2048, 1000), np.uint8)
    frames[:, ::2] = 1
    plots.save_animation(frames, tmp_path / "a.gif")
    grey, _ = read_gif(tmp_path / "a.gif")
    assert grey.shape == (1, 1024, 500)
    assert 130 < grey.min() == grey.max() < 160


def test_what_cannot_be_saved_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match=r"limit of 500.*frames\[::2\]"):
        plots.save_animation(np.zeros((501, 2, 2)), tmp_path / "a.gif")
    with pytest.raises(InputError, match=r"\.gif"):
        plots.save_animation(np.zeros((1, 2, 2)), tmp_path / "a.png")
    with pytest.raises(InputError, match=r"\.png, \.svg or \.pdf"):
        plots.save_figure(plots.figure()[0], tmp_path / "a.jpg")
    assert not list(tmp_path.iterdir())
