import json
import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import cellsteer as cs

GLIDER = np.pad([[0, 1, 0], [0, 0, 1], [1, 1, 1]], ((0, 7), (0, 9)))


def gif_frame(path, index, shape):
    with Image.open(path) as gif:
        gif.seek(index % gif.n_frames)
        return np.asarray(gif.convert("L").resize(shape[::-1], Image.Resampling.NEAREST)) < 128


def test_a_glider_from_a_file_moves_one_cell_diagonally_in_four_steps(cellsteer):
    np.save("start.npy", GLIDER)
    result = cellsteer.json("run life --start start.npy --steps 4 --out last.npy --out r.json")
    assert np.array_equal(np.load("last.npy"), np.roll(GLIDER, (1, 1), (0, 1)))
    assert (result["shape"], result["population"], result["density"]) == ([10, 12], 5, 5 / 120)
    assert json.loads(Path("r.json").read_text()) == result


def test_rule_90_draws_pascals_triangle_from_a_single_cell(cellsteer):
    cellsteer.text("run W90 --size 41 --start single --steps 13 --out a.gif --out a.svg")
    diagram = gif_frame("a.gif", 0, (14, 41))
    for step, row in enumerate(diagram):
        assert list(row[20 - step : 21 + step : 2]) == [
            math.comb(step, k) % 2 for k in range(step + 1)
        ]
    assert "<image" in Path("a.svg").read_text()


def test_the_options_reach_the_library(cellsteer):
    cellsteer.text(
        "run MLE3s --shape 9x14 --density 0.2 --boundary dead --steps 6 --every 2 --replicas 3 "
        "--threads 1 --seed 5 --out new/last.npy --out density.CSV"
    )
    start = cs.random_cells((9, 14), density=0.2, replicas=3, rng=5)
    frames = cs.history("MLE3s", start, steps=6, every=2, boundary="dead", rng=5)
    assert np.array_equal(np.load("new/last.npy"), frames[-1])
    table = pd.read_csv("density.CSV").pivot(index="step", columns="replica", values="density")
    assert list(table.index) == [0, 2, 4, 6]
    np.testing.assert_allclose(table, frames.mean(axis=(2, 3)))


@pytest.mark.parametrize(
    ("rule", "text", "shape"),
    [("life", "7", [7, 7]), ("life", "3x5", [3, 5]), ("life", "3, 5", [3, 5]), ("W30", "9", [9])],
)
def test_spellings_of_a_shape(cellsteer, rule, text, shape):
    assert cellsteer.json(f"run {rule} --steps 0 --shape", text)["shape"] == shape


def test_the_printed_seed_replays_the_run(cellsteer):
    first = cellsteer.text("run MLE3s --size 30 --steps 3")
    seed = re.search(r"^seed +(\d+)$", first, re.MULTILINE)[1]
    assert cellsteer.text("run MLE3s --size 30 --steps 3 --seed", seed) == first


def test_replicas_repeat_a_given_start(cellsteer):
    np.save("start.npy", GLIDER.astype(bool))
    assert cellsteer.json("run life --start start.npy --replicas 3")["population"] == [5, 5, 5]


@pytest.mark.parametrize("replicas", ["", "--replicas 1", "--replicas 3"])
@pytest.mark.parametrize("command", ["run MLE2s", "steer life --strategy 1,1,1,1,1,0,0,0,0,0"])
def test_pictures_change_nothing_and_end_on_the_result(cellsteer, command, replicas):
    line = f"{command} {replicas} --size 12 --steps 700 --seed 3"
    plain = cellsteer.json(f"{line} --out plain.csv --out last.npy")
    assert cellsteer.json(f"{line} --out alone.gif") == plain
    assert cellsteer.json(f"{line} --out a.gif --out a.png --out a.csv") == plain
    assert Path("a.csv").read_bytes() == Path("plain.csv").read_bytes()
    assert Path("a.gif").read_bytes() == Path("alone.gif").read_bytes()
    first = np.load("last.npy").reshape(-1, 12, 12)[0]
    assert np.array_equal(gif_frame("a.gif", -1, (12, 12)), first)


@pytest.mark.parametrize(
    ("line", "most"), [("life", 2), ("life --out a.png", 5001), ("W30 --out a.png", 1024)]
)
def test_a_long_run_records_only_what_its_files_need(cellsteer, monkeypatch, line, most):
    simulate, recorded = cs.simulate, []

    def watched(*arguments, **keywords):
        trajectory = simulate(*arguments, **keywords)
        recorded.append(len(trajectory.times))
        return trajectory

    monkeypatch.setattr(cs, "simulate", watched)
    cellsteer.text(f"run {line} --size 8 --steps 100000")
    (count,) = recorded
    assert most // 2 < count <= most


def test_a_file_name_is_printed_as_it_was_typed(cellsteer):
    name = f"[bold]:smile:{'a' * 100}.npy"
    assert cellsteer.text("run life --size 4 --out", name).endswith(f" {name}\n")


def test_rules_take_turns(cellsteer):
    np.save("start.npy", np.arange(13) < 7)
    line = "run W184for5thenW232 --start start.npy --steps 11"
    result = cellsteer.json(f"{line} --out a.png --out a.gif --out a.csv")
    assert (result["rule"], result["population"]) == ("W184 for 5 then W232", 13)
    assert pd.read_csv("a.csv").density[:6].tolist() == pytest.approx([7 / 13] * 6)


def test_a_schedule_starts_from_a_pattern_and_saves_its_last_rule(cellsteer):
    line = "run --start 2o$2o! --steps 3 --out a.rle --out a.png"
    result = cellsteer.json(line, "life for 2 then brians_brain")
    # The block rests, and then fades while the eight cells beside it fire.
    assert result["shares"][1:] == [8 / 100**2, 4 / 100**2]
    assert cs.read_pattern("a.rle").rule == cs.Rule.parse("brians_brain")
