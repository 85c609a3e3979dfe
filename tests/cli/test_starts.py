from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cellsteer as cs

GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
IDLE = "--strategy 0,0,0,0,0,0,0,0,0,0 --writes 0"


@pytest.fixture(autouse=True)
def files(cellsteer):
    Path("glider.rle").write_text("bo$2bo$3o!")
    Path("boxed.rle").write_text("x = 3, y = 3, rule = B36/S23:P10,7\nbo$2bo$3o!")
    Path("b0.rle").write_text("x = 1, y = 1, rule = B01/S\no!")
    Path("block.cells").write_text("OO\nOO\n")
    np.save("glider.npy", GLIDER)
    Image.fromarray(np.pad(GLIDER, 2) == 0).save("glider.png")
    Image.fromarray(np.full((4, 4), 100, np.uint8)).save("grey.png")


@pytest.mark.parametrize("subject", ["glider.rle", "life --start glider.rle", "bo$2bo$3o!"])
@pytest.mark.parametrize("name", ["end.rle", "end.cells"])
def test_a_glider_crosses_the_plane(cellsteer, subject, name):
    result = cellsteer.json(f"run {subject} --steps 1000 --out {name}")
    assert (result["population"], result["surface"]) == (5, "plane")
    end = cs.read_pattern(name)
    assert (end.box, end.surface.kind) == ((250, 250, 3, 3), "plane")
    assert np.array_equal(end.cells, GLIDER)


@pytest.mark.parametrize("command", ["run", f"steer {IDLE}"])
@pytest.mark.parametrize(
    "subject", ["boxed.rle", "glider.rle --shape 6x9", "life --start glider.png --replicas 2"]
)
def test_a_saved_run_continues(cellsteer, command, subject):
    whole = cellsteer.json(f"{command} {subject} --steps 30 --out whole.npy")
    cellsteer.text(f"{command} {subject} --steps 3 --out part.rle")
    rest = cellsteer.json("run part.rle --steps 27 --out rest.npy")
    assert all(rest[key] == whole[key] for key in ("rule", "shape", "boundary"))
    assert np.array_equal(np.load("rest.npy"), np.load("whole.npy").reshape(-1, *rest["shape"])[0])


@pytest.mark.parametrize(
    ("line", "lattice"),
    [
        (f"steer boxed.rle {IDLE}", ("B36/S23", [7, 10], "dead")),
        (f"steer glider.rle {IDLE}", ("B3/S23", [100, 100], "periodic")),
        ("run seeds --start boxed.rle --boundary periodic", ("B2/S", [7, 10], "periodic")),
        ("learn life --start glider.rle --target-count 1", ("B3/S23", [13, 13], "periodic")),
        ("learn life --start boxed.rle --target-count 1", ("B3/S23", [7, 10], "dead")),
        ("learn boxed.rle --target-count 1", ("B36/S23", [7, 10], "dead")),
    ],
)
def test_a_file_gives_what_the_options_leave_open(cellsteer, line, lattice):
    result = cellsteer.json(line, "--epochs" if "learn" in line else "--steps", "1")
    assert (result["rule"], result["shape"], result["boundary"]) == lattice


def test_black_is_live(cellsteer):
    cellsteer.text("run life --start glider.png --steps 0 --out a.npy")
    assert np.array_equal(np.load("a.npy"), np.pad(GLIDER, 2))


def test_an_infinite_population(cellsteer):
    assert cellsteer.json("run b0.rle --steps 3")["population"] is None
    assert "infinite" in cellsteer.text("run b0.rle --steps 3")


def test_a_team_builds_a_pattern_file(cellsteer):
    cellsteer.text(
        "steer life --size 16 --controller team --target-pattern block.cells --at 3 8 "
        "--steps 200 --seed 1 --out last.npy"
    )
    assert np.argwhere(np.load("last.npy")).tolist() == [[3, 8], [3, 9], [4, 8], [4, 9]]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("run absent.rle", "cannot read absent.rle"),
        ("run glider.png", "--start glider.png"),
        ("run glider.rle --start single", "--start"),
        ("run glider.rle --density 0.2", "--density"),
        ("run glider.rle --shape 2", "cannot hold"),
        ("run glider.rle --out glider.rle", "overwrite"),
        ("run life --start glider.png --out glider.png", "overwrite"),
        ("learn life --start glider.png --target-count 1 --out glider.png", "overwrite"),
        ("learn life --start glider.npy --target-count 1 --out glider.npy", "overwrite"),
        ("run life --start grey.png", "grey or coloured pixels"),
        ("run W30 --start glider.png", "1-dimensional"),
        ("run b0.rle --steps 1 --out a.rle", "infinitely many"),
        ("run MLE3s --steps 1000000000000 --out a.rle", "Golly has no rule"),
    ],
)
def test_mistakes(cellsteer, line, named):
    assert named in cellsteer.refusal(line)


@pytest.mark.parametrize("command", ["run", f"steer {IDLE}"])
@pytest.mark.parametrize("subject", ["xq4_153", "life --start xq4_153"])
def test_a_catagolue_code_stands_for_a_file(cellsteer, command, subject):
    cellsteer.text(f"{command} {subject} --steps 4 --out end.rle")
    assert cs.read_pattern("end.rle").cells.tolist() == [[1, 1, 1], [0, 0, 1], [0, 1, 0]]
    assert "promises 5 cells" in cellsteer.refusal("run xs5_33")


@pytest.mark.parametrize(("runs", "population"), [("3o2b3o", 6), ("bo$2bo$3o", 5)])
def test_runs_need_no_last_mark(cellsteer, runs, population):
    assert cellsteer.json(f"run {runs} --steps 0")["population"] == population


def test_a_file_comes_before_the_code_that_its_name_spells(cellsteer):
    Path("xs4_33").write_text("3o!")
    assert cellsteer.json("run xs4_33 --steps 0")["population"] == 3


def test_a_team_builds_a_catagolue_code(cellsteer):
    line = "steer I --controller team --target-pattern xs4_33 --shape 9 --density 0 --steps 20"
    cellsteer.text(line, "--out", "end.rle")
    assert cs.read_pattern("end.rle").cells.tolist() == [[1, 1], [1, 1]]


def test_a_saved_table_keeps_its_place_on_a_lattice_of_its_shape(cellsteer):
    cells = np.pad(GLIDER, ((0, 4), (1, 5)))
    np.savetxt("board.txt", cells)
    cellsteer.text("run board.txt --shape 7x9 --steps 0 --out same.npy")
    assert np.array_equal(np.load("same.npy"), cells)
