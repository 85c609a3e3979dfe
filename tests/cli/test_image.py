from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data, feature

import cellsteer as cs


@pytest.fixture(autouse=True)
def _pictures(cellsteer):
    for name, shape in (("seen", (60, 80)), ("new", (20, 30))):
        shades = np.random.default_rng(shape).integers(256, size=shape, dtype=np.uint8)
        Image.fromarray(shades).save(f"{name}.png")
        Image.fromarray(ndimage.median_filter(shades, 3)).save(f"{name}-median.png")
    cs.ImageFilter("life").save("life.json")


def test_a_filter_is_evolved_saved_and_applied(cellsteer):
    found = cellsteer.json("image evolve seen.png seen-median.png --seed 3 --out filter.json")
    assert (found["steps"], found["error_after"], found["seed"]) == (1, 0, 3)
    applied = cellsteer.json("image apply filter.json new.png -o out.png --wanted new-median.png")
    assert applied["error_before"] > applied["error_after"] == 0
    with Image.open("out.png") as out, Image.open("new-median.png") as median:
        assert np.array_equal(out, median)


def test_edges_of_a_colour_jpeg_are_shown_beside_the_constant_picture(cellsteer):
    photograph = Image.fromarray(data.astronaut()[:200, 120:320])
    photograph.save("photo.jpg")
    edges = feature.canny(np.array(photograph.convert("L")))
    Image.fromarray(edges).save("edges.png")
    line = "image evolve photo.jpg edges.png --steps 1 --generations 20 --seed 0 -o f.json"
    assert f"{edges.mean():.3%}, the error of the best constant" in cellsteer.text(line)
    applied = cellsteer.json("image apply f.json photo.jpg -o out.png --wanted edges.png")
    assert (applied["baseline"], applied["agreement"] > 0.35) == (edges.mean(), True)
    with Image.open("out.png") as out:
        assert np.array(out)[edges].mean() > 0.5


def test_results_are_readable(cellsteer):
    assert "0.000% after" in cellsteer.text("image evolve seen.png seen-median.png --seed 0")
    assert "wrote       out.png" in cellsteer.text("image apply life.json new.png -o out.png")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evolve seen.png", "seen.png has no partner"),
        ("evolve seen.png new.png", "seen.png is 80 wide and 60 high, but new.png is 30 wide"),
        ("evolve seen.png none.png", "cannot read none.png"),
        ("evolve seen.png seen.png -o out.png", "one of .json"),
        ("apply life.json new.png -o out.jpg", "one of .png"),
        ("apply new.png life.json -o out.png", "new.png is not valid JSON"),
        ("apply life.json new.png -o out.png --wanted seen.png", "but seen.png is 80 wide"),
    ],
)
def test_mistakes_are_named_and_write_nothing(cellsteer, line, message):
    assert message in cellsteer.refusal(f"image {line}")
    assert not list(Path().glob("out.*"))
