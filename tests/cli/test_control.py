"""`cellsteer control` gives the library's answers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cellsteer as cs
from cellsteer.control.exact import search

pytest.importorskip("pysat")

RING = "control W30 --shape 12 --actuators edges --region inside --target full --seed 3"


def test_a_plan_is_the_librarys_and_steer_follows_its_file(cellsteer):
    outs = "--out plan.json --out plan.csv --out plan.npy --out plan.png"
    printed = cellsteer.json(f"{RING} --fewest steps --writes 1 {outs}")
    ends = np.isin(np.arange(12), (0, 11))
    world = cs.World("W30", 12, actuators=ends, region=~ends)
    answer = cs.solve_control(world, cs.random_cells(12, rng=3), np.ones(12), 50, 1, "steps")
    assert answer.description().items() <= printed.items()
    assert pd.read_csv("plan.csv").equals(answer.to_frame())
    assert (np.load("plan.npy") == answer.history).all()
    assert Path("plan.png").stat().st_size
    assert cellsteer.json("steer W30 --strategy plan.json")["reached"]
    assert answer.verdict in cellsteer.text(f"{RING} --fewest steps --writes 1")


def test_each_kind_of_target_is_read(cellsteer):
    drawn = [[0, 1, -1], [1, 1, 0]]
    np.save("target.npy", drawn)
    for text in ("01?/110", "target.npy"):
        assert cellsteer.json("control I --steps 1 --target", text)["target"] == drawn
    block = cellsteer.json("control life --shape 4 --steps 1 --target xs4_33")["target"]
    assert block == np.pad(np.ones((2, 2)), 1).tolist()
    assert cellsteer.json("control W30 --steps 1 --target 01?1")["target"] == [0, 1, -1, 1]


def test_an_impossible_problem_writes_only_its_json(cellsteer):
    status, out, err = cellsteer(f"{RING} --steps 1 --out none.json --out none.csv")
    assert (status, err) == (0, "none.csv was not written, since nothing was found\n")
    assert "impossible" in out
    assert not Path("none.csv").exists()
    assert "no plan" in cellsteer.refusal("steer W30 --strategy none.json")


def test_a_predecessor_of_a_pattern_or_of_a_target(cellsteer):
    for subject in ("xq4_153", "life --target xq4_153"):
        cellsteer.text(f"control {subject} --predecessor --shape 7 --steps 2 --out before.npy")
        glider = cs.Pattern.parse("xq4_153").centred((7, 7))
        assert (cs.run("life", np.load("before.npy"), 2) == glider).all()
    assert cellsteer.json("control W90 --predecessor --target 1000")["status"] == "impossible"


def write_glider(name, grid):
    Path(name).write_text(f"x = 3, y = 3, rule = B3/S23:{grid}\nbo$2bo$3o!")


def test_a_targets_file_brings_its_grid_as_a_start_does(cellsteer):
    write_glider("torus.rle", "T3,3")
    write_glider("bounded.rle", "P8,8")
    np.savetxt("board.csv", np.eye(6, 8), fmt="%d", delimiter=",")
    for name, shape, boundary in [
        ("torus.rle", (3, 3), "periodic"),
        ("bounded.rle", (8, 8), "dead"),
        ("board.csv", (6, 8), "periodic"),
    ]:
        printed = cellsteer.json(f"control life --target {name} --predecessor")
        assert printed == cellsteer.json(f"control {name} --predecessor")
        world = cs.World(**printed["world"])
        assert (world.shape, world.boundary) == (shape, boundary)
    plan = cellsteer.json("control xs4_33 --target bounded.rle --steps 1")
    assert cs.World(**plan["world"]) == cs.World("life", (8, 8), boundary="dead")


def test_a_start_and_a_target_must_agree(cellsteer):
    for name, grid in [("a.rle", "T8,8"), ("b.rle", "P8,8"), ("c.rle", "T9,8")]:
        write_glider(name, grid)
    assert "boundary dead" in cellsteer.refusal("control a.rle --target b.rle")
    assert "side of 9" in cellsteer.refusal("control a.rle --target c.rle")
    assert cellsteer.json("control a.rle --target b.rle --steps 1 --boundary dead")


@pytest.mark.parametrize("side", [7, 8])
def test_rows_are_centred_as_a_pattern_is(cellsteer, side):
    line = f"control life --shape {side} --steps 0 --seconds inf --target"
    rows, runs = (cellsteer.json(line, text)["target"] for text in ("010/001/111", "bo$2bo$3o!"))
    assert rows == runs


def test_a_predecessor_is_saved_as_a_pattern(cellsteer):
    write_glider("glider.rle", "P8,8")
    cellsteer.text("control glider.rle --predecessor --out a.rle --out a.cells --out a.npy")
    for name in ("a.rle", "a.cells"):
        saved = cs.read_pattern(name)
        assert saved.surface == (8, 8, "dead")
        assert (saved.centred(8) == np.load("a.npy")).all()


def test_ctrl_c_keeps_the_best_plan(cellsteer, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(search.Cores, "relax", interrupt)
    line = "control life --shape 8 --target empty --steps 2 --fewest writes --seed 0 --out a.json"
    status, out, _ = cellsteer(line)
    plan = cs.load_control("a.json")
    assert (status, plan.least) == (130, False)
    assert plan.verdict in out
    with pytest.raises(KeyboardInterrupt):
        cs.solve_control(plan.world, plan.start, plan.target, 2, fewest="writes")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("life", "give a --target"),
        ("sirs --target empty", "has 3 states"),
        ("life@n0.1 --target empty", "draws random numbers"),
        ("life --target 01/1", "ragged"),
        ("life --target 010/101/010 --shape 2", "has shape (3, 3)"),
        ("life --target empty --out plan.rle", "names no format"),
        ("W30 --target 01/10", "one ring"),
        ("life --target missing.rle", "missing.rle"),
        ("life --target empty --shape 200", "past the limit"),
        ("life --target empty --out plan.gif", "names no format"),
        ("life --predecessor", "to go back from"),
        ("life --predecessor --target empty --writes 2", "leave out --writes"),
    ],
)
def test_mistakes_are_named(cellsteer, line, message):
    assert message in cellsteer.refusal(f"control {line}")
