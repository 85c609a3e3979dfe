"""No command writes over its input, its other output, or a sweep's own files."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cellsteer as cs

SWEEP = """
experiment = "steer"
[fixed]
rule = "life"
shape = [8, 8]
steps = 2
strategy = "s.json"
[vary]
agents = [1]
"""


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def work(cellsteer):
    Image.fromarray(np.eye(8, dtype=bool)).save("in.png")
    Image.fromarray(np.eye(8, dtype=bool)).save("wanted.png")
    np.save("start.npy", np.eye(8, dtype=np.uint8))
    cs.ImageFilter("life", 1).save("f.json")
    cs.Strategy([0.5] * 10).save("s.json")
    Path("a.toml").write_text(SWEEP)
    Path("map.csv").write_text("S.R\n")
    Path("soft.png").symlink_to("in.png")
    Path("hard.png").hardlink_to("in.png")
    Path("dangling.csv").symlink_to("new.json")
    Path("here").symlink_to(".")


@pytest.mark.parametrize(
    "line",
    [
        "image apply f.json in.png --out in.png",
        "image apply f.json in.png --out soft.png",
        "image apply f.json soft.png --out hard.png",
        "image apply f.json in.png --out here/absent/../in.png",
        "image apply f.json in.png --wanted wanted.png --out wanted.png",
        "rover map.csv --out map.csv",
        "run life --start start.npy --out start.npy",
        "run life --out a.csv --out here/a.csv",
        "score gkl --out new.json --out dangling.csv",
        "evolve --checkpoint new.json --out dangling.csv",
        "reach life --target-density 0.1 --evolve new.json --out dangling.csv",
        "sweep a.toml --out Y --out Y/_sweep.json",
        "sweep a.toml --out Y --out s.json",
    ],
)
def test_a_clash_is_refused_before_anything_is_written(cellsteer, line):
    before = contents()
    assert "would overwrite" in cellsteer.refusal(line)
    assert contents() == before


def test_nothing_else_may_write_the_files_of_a_sweep(cellsteer):
    cellsteer.text("sweep a.toml --out Y --out Y/table.csv --out Y/summary.pdf")
    assert Path("Y/summary.pdf").read_bytes().startswith(b"%PDF")
    Path("link.json").symlink_to("Y/_sweep.json")
    (part,) = Path("Y").glob("part-*")
    before = contents()
    for line in ("run life --out link.json", "evolve --checkpoint Y/part-1.parquet"):
        assert "a sweep's own file" in cellsteer.refusal(line)
    for path in ("Y/_sweep.json", "link.json", part):
        with pytest.raises(cs.InputError, match="a sweep's own file"):
            cs.Strategy([0.5] * 10).save(path)
    assert contents() == before


def test_an_earlier_output_is_replaced(cellsteer):
    for _ in range(2):
        cellsteer.text("image apply f.json in.png --wanted wanted.png --out out.png")
        cellsteer.text(
            "evolve density --checkpoint density --size 15 --generations 1 --test-sizes 15 "
            "--test-samples 10 --out a.csv"
        )


def test_a_read_only_output_is_refused_before_the_work(cellsteer):
    Path("s.json").chmod(0o444)
    assert "read-only" in cellsteer.refusal("run life --steps 1000000000000 --out s.json")


def test_a_filter_keeps_its_input_in_python_too(tmp_path):
    path, blank = tmp_path / "in.png", cs.ImageFilter("B/S", 1)
    Image.new("1", (4, 4), 1).save(path)
    before = path.read_bytes()
    with Image.open(path) as opened:
        for image in path, str(path), opened:
            with pytest.raises(cs.InputError, match="would overwrite the input"):
                blank.apply(image, out=path)
    assert path.read_bytes() == before
