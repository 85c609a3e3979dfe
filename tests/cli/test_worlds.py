"""`learn`, `steer` and `reach` take rings, many states, actuators and a region."""

import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import cellsteer as cs

CHANCES = [1, 1, 0.5, 0, 0, 1, 0, 0, 0, 0]
STRATEGY = ",".join(map(str, CHANCES))
EPIDEMIC = "sirs --shape 8x10 --shares 0.5,0.5 --counted susceptible --written recovered,0"
MASKS = "--actuators edges --region 2:6x:5"


def epidemic():
    edges, region = np.ones((8, 10)), np.zeros((8, 10))
    edges[1:-1, 1:-1], region[2:6, :5] = 0, 1
    options = {"shares": [0.5, 0.5, 0], "counted": 0, "written": (0, 2)}
    return cs.World("sirs", (8, 10), actuators=edges, region=region, **options)


def test_steer_measures_the_counted_state_in_the_region(cellsteer):
    line = f"steer {EPIDEMIC} {MASKS} --strategy {STRATEGY} --steps 7 --replicas 3 --seed 1"
    result = cellsteer.json(line, "-o", "last.npy", "-o", "series.csv", "--every", "2")
    expected = cs.steer(epidemic(), CHANCES, steps=7, replicas=3, rng=1, frames=True)
    assert cs.World(**result["world"]) == epidemic()
    assert np.array_equal(np.load("last.npy"), expected.cells)
    seen = expected.frames[..., 2:6, :5]
    assert result["population"] == (seen[-1] == 0).sum(axis=(1, 2)).tolist()
    assert result["density"] == pytest.approx((seen[-1] == 0).mean(axis=(1, 2)))
    assert np.allclose(result["shares"], np.eye(3)[seen[-1]].mean(axis=(1, 2)))
    series = pd.read_csv("series.csv")
    assert np.allclose(series.density, (seen[::2] == 0).mean(axis=(2, 3)).T.ravel())
    text = cellsteer.text(line)
    for fact in ("actuators +32 of 80 cells", "region +20 of 80 cells", "counted +susceptible"):
        assert re.search(f"^{fact}$", text, re.MULTILINE)


def test_a_ring_is_steered_from_its_ends_and_drawn_in_space_and_time(cellsteer):
    line = "steer W204 --shape 12 --density 0 --actuators 0,-1 --steps 30 --seed 1"
    result = cellsteer.json(line, "--strategy", "1," * 9 + "1", "-o", "a.npy", "-o", "a.gif")
    assert np.load("a.npy").tolist() == [1, *[0] * 10, 1]
    assert (result["shape"], result["sees"]) == ([12], "9-cell count")
    with Image.open("a.gif") as picture:
        assert (picture.n_frames, picture.width * 31) == (1, picture.height * 12)


def test_density_is_that_of_the_counted_state(cellsteer):
    line = f"steer I --shape 6 --counted dead --density 1 --strategy {STRATEGY} --steps 0"
    assert cellsteer.json(line, "-o", "a.npy")["density"] == 1
    assert not np.load("a.npy").any()


def test_every_kind_of_file_is_a_mask(cellsteer):
    mask = np.zeros((4, 5), np.uint8)
    mask[0, 1:3] = mask[1, 0] = 1
    np.save("mask.npy", 7 * mask)
    Image.fromarray(255 - 255 * mask).save("mask.png")
    Path("mask.cells").write_text(".OO..\nO....\n.....\n.....\n")
    np.savetxt("mask.txt", mask)
    cs.Pattern.from_cells(mask, "life", boundary="dead").save("mask.rle")
    line = f"steer sirs --shape 4x5 --strategy {STRATEGY} --steps 0 --region"
    for name in ("mask.npy", "mask.png", "mask.cells", "mask.txt", "mask.rle"):
        assert cellsteer.json(line, name)["world"]["region"] == mask.tolist(), name
    Path("row.cells").write_text("O..O.\n")
    np.savetxt("column.txt", [1, 0, 0, 1, 0])
    cs.Pattern.from_cells([1, 0, 0, 1, 0], "W90", boundary="periodic").save("ring.rle")
    for name in ("row.cells", "column.txt", "ring.rle"):
        ring = cellsteer.json(f"steer W90 --shape 5 --strategy {STRATEGY} --actuators {name}")
        assert ring["world"]["actuators"] == [1, 0, 0, 1, 0], name
    for name, shape in (("mask.npy", "9"), ("mask.txt", "9"), ("mask.cells", "2")):
        assert "change --shape" in cellsteer.refusal(line, name, "--shape", shape)
    assert "mask.npy" in cellsteer.refusal(line, "mask.npy", "--out", "mask.npy")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("sirs --counted ill", "--counted='ill' is no state"),
        ("sirs --written 0,3", "--written='3' is no state"),
        ("sirs --density 0.3", "--shares"),
        ("life --actuators 0,-1", "--actuators='0,-1' is no mask of a 100x100 lattice"),
        ("life --region absent.npy", "cannot read absent.npy"),
        ("W30 --shape 5x5", "1-dimensional"),
    ],
)
def test_a_world_that_cannot_be_is_refused(cellsteer, options, words):
    assert words in cellsteer.refusal(f"steer {options} --strategy {STRATEGY}")


@pytest.mark.parametrize("option", ["undo", "acting"])
def test_learn_takes_the_options_of_flips(cellsteer, option):
    result = cellsteer.json(f"learn I --target-count 2 --epochs 20 --seed 1 --{option}")
    lesson = cs.learn(cs.World("I", (13, 13)), target_count=2, epochs=20, rng=1, **{option: True})
    assert result["probabilities"] == lesson.probabilities.tolist()
    assert result[option]


def test_learn_takes_a_method_and_its_hint_surveys_the_same_world(cellsteer):
    line = f"learn {EPIDEMIC} {MASKS} --target-count 2 --method feedback --epochs 20 --seed 1"
    result = cellsteer.json(line)
    lesson = cs.learn(epidemic(), target_count=2, method="feedback", epochs=20, rng=1)
    assert result["probabilities"] == lesson.probabilities.tolist()
    assert (result["method"], result["rate"]) == ("feedback", lesson.rate)
    text = cellsteer.text(line)
    assert "the chance of writing recovered, else susceptible" in text
    _, *hint = shlex.split(text.splitlines()[-1])
    surveyed = cellsteer.json("", *hint, "--steps", "1", "--repetitions", "2", "--threads", "1")
    assert cs.World(**surveyed["world"]) == epidemic()


def test_reach_evolves_a_strategy_for_a_ring(cellsteer):
    line = "reach W204 --shape 8 --density 0 --actuators :4 --region 2:6 --steps 20 --seed 1"
    result = cellsteer.json(f"{line} --target-density 0.5 --evolve s.json --generations 1")
    assert (result["lowest"], result["highest"]) == ([0], [0.5])
    assert result["sees"] == result["evolved"]["sees"] == "9-cell count"


def test_an_exact_plan_brings_its_world_start_and_steps(cellsteer):
    world = cs.World("W30", 6, boundary="dead", actuators="edges", region="inside")
    start = [0, 1, 0, 0, 1, 0]
    plan = cs.solve_control(world, start, [1] * 6, steps=8)
    plan.save("plan.json")
    result = cellsteer.json("steer W30 --strategy plan.json -o last.npy")
    assert (cs.World(**result["world"]), result["steps"], result["reached"]) == (world, 8, True)
    assert np.load("last.npy")[1:-1].all()
    other = cellsteer.json("steer W204 --strategy plan.json --steps 0 --region all --replicas 2")
    assert (other["population"], other["reached"]) == ([2, 2], False)
    for wrong in ("life", "W30 --shape 7"):
        assert "W30 on 6 cells" in cellsteer.refusal(f"steer {wrong} --strategy plan.json")


OWN = """
from dataclasses import dataclass
import numpy as np

@dataclass
class Constant:
    value: int
    target_density: float | None = None
    view = 1

    def begin(self, setting):
        return lambda sight: np.full((setting.replicas, setting.writes), self.value)

eraser = Constant(0)
def nothing():
    pass
"""


@pytest.fixture
def own(cellsteer, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("own_controllers.py").write_text(OWN)
    yield "steer I --shape 4 --steps 40 --seed 1 --controller"
    sys.modules.pop("own_controllers", None)


def test_the_users_own_controller_is_imported_by_module_or_by_file(cellsteer, own):
    assert cellsteer.json(own, "own_controllers:eraser")["density"] == 0
    result = cellsteer.json(own, "own_controllers.py:Constant(value=1)", "--target-density", "1")
    assert (result["density"], result["target"], result["reached"]) == (1, 1, True)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("absent.py:A", "no such file"),
        ("absent.module:A", "there is no module absent.module"),
        ("a/b:A", "no module's name"),
        ("own_controllers:", "write module:Name"),
        ("own_controllers:Absent", "has no Absent"),
        ("own_controllers:np", "not a controller"),
        ("own_controllers:nothing", "made None"),
        ("own_controllers:Constant", "missing a required argument: 'value'"),
        ("own_controllers:Constant(1)", "name=value"),
        ("own_controllers:Constant(value=abs(1))", "a Python literal"),
        ("own_controllers:eraser(value=1)", "a controller already"),
        ("own_controllers:eraser --target-density 0", "leave out --target-density"),
    ],
)
def test_a_controller_that_cannot_be_made_is_refused(cellsteer, own, given, words):
    assert words in cellsteer.refusal(f"{own} {given}")


SWEEP = 'experiment = "steer"\n[fixed]\nrule = "I"\nshape = 4\nsteps = 40\ncontroller = "{}"\n'


def test_a_sweep_adds_the_controllers_that_the_command_line_names(cellsteer, own):
    Path("a.toml").write_text(SWEEP.format("lookahead") + "target_density = 0\nvalue = 1")
    given = "--out results --controller own_controllers.py:Constant"
    cellsteer.text(f"sweep a.toml {given} --threads 1")
    table = cs.load_sweep("results")
    assert dict(zip(table.controller, table.held, strict=True)) == {"Constant": 1, "lookahead": 0}
    assert cellsteer.json(f"sweep {given} --replay 0")["as_stored"]
    assert cellsteer.json("sweep --out results --replay 1")["as_stored"]
    assert "your controller Constant" in cellsteer.refusal("sweep --out results --replay 0")


def test_a_sweeps_file_runs_no_code(cellsteer):
    Path("mine.py").write_text("open('ran', 'w').close()")
    Path("a.toml").write_text(SWEEP.format("mine.py:Mine"))
    assert "--controller" in cellsteer.refusal("sweep a.toml --out results")
    assert not Path("ran").exists()
