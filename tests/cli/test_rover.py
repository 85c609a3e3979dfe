"""`cellsteer rover`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import cellsteer as cs

CORRIDOR = "S....R"


def write(text):
    Path("map.txt").write_text(text, encoding="utf-8")


def test_the_planner_stops_next_to_the_rock(cellsteer):
    write(CORRIDOR)
    result = cellsteer.json("rover map.txt")
    assert result["rovers"] == [
        {"rover": "planner", "rocks": 1, "path": [[0, column] for column in range(5)]}
    ]
    assert (result["moves"], result["ending"], result["grabs"]) == (4, "collected", [[4, 0, 0, 5]])
    text = cellsteer.text("rover map.txt")
    assert "0.800 at the start" in text
    assert "1 rock in 4 moves: no rock is left" in text


def test_reward_and_discount_set_the_values(cellsteer):
    write(CORRIDOR)
    (values,) = cellsteer.json("rover map.txt --reward 0 --discount 0.5")["values"]
    assert values == pytest.approx([1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1])


def test_slip_gives_the_textbooks_values(cellsteer):
    write("...R\n.#.X\nS...")
    values = cellsteer.json("rover map.txt --slip 0.2")["values"]
    assert values[2] == pytest.approx([0.705, 0.655, 0.611, 0.388], abs=5e-4)
    assert values[1][1] is None


@pytest.mark.parametrize(("text", "rocks"), [("S.#R", 1), ("S...", 0), ("S", 0)])
def test_a_map_with_nothing_to_reach_ends_at_once(cellsteer, text, rocks):
    write(text)
    result = cellsteer.json("rover map.txt -o a.png -o a.gif -o a.csv")
    assert (result["moves"], result["values"][0][0]) == (0, None)
    assert result["ending"] == ("unreachable" if rocks else "collected")
    compared = cellsteer.json("rover map.txt --maps 2 -o b.svg")
    assert {rover["moves"] for rover in compared["rovers"]} == {0}


def test_a_slow_plan_has_its_exact_value(cellsteer):
    write("R" + "." * 999 + "S")
    result = cellsteer.json("rover map.txt --slip 1 --reward -1 --max-moves 1")
    assert result["values"][0][-1] == pytest.approx(1 - 1000 * 1001, abs=1e-8)


def test_several_rovers_share_a_map(cellsteer):
    write("R..S.S...R")
    result = cellsteer.json("rover map.txt --rover planner --rover rich")
    summary = [(rover["rover"], rover["rocks"], rover["path"][0]) for rover in result["rovers"]]
    assert summary == [("planner", 1, [0, 3]), ("rich", 1, [0, 5])]


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("--shape 9x12 --rocks 6 --clusters 2", {"shape": (9, 12), "rocks": 6, "clusters": 2}),
        ("--walls 0.2 --pits 3 --starts 2", {"walls": 0.2, "pits": 3, "starts": 2}),
        ("--maze --rocks 0", {"maze": True, "rocks": 0}),
    ],
)
def test_the_map_and_the_mission_are_the_librarys(cellsteer, line, options):
    result = cellsteer.json(f"rover {line} --rover explorer --camera 2 --slip 0.1 --seed 4")
    terrain = cs.Terrain.random(**options, rng=4)
    log = cs.Mission(terrain, cs.Explorer(2), slip=0.1, rng=4).run()
    assert "\n".join(result["map"]) == str(terrain)
    assert result["rovers"][0]["path"] == log.paths[0].tolist()


def test_the_learner_practises_unless_told_not_to(cellsteer):
    write("S" + "." * 20 + "R")
    line = "rover map.txt --rover learner --seed 1"
    assert cellsteer.json(line)["moves"] < 30 < cellsteer.json(f"{line} --practice 0")["moves"]


def test_a_fresh_seed_replays(cellsteer):
    first = cellsteer.json("rover --rover random --max-moves 30")
    assert (first["moves"], first["ending"]) == (30, "max_moves")
    assert cellsteer.json(f"rover --rover random --max-moves 30 --seed {first['seed']}") == first


def test_a_mission_writes_every_format(cellsteer):
    write(CORRIDOR)
    line = "rover map.txt --seed 1"
    cellsteer.text(f"{line} -o a.png -o a.svg -o a.gif -o a.csv -o a.json")
    assert json.loads(Path("a.json").read_text(encoding="utf-8")) == cellsteer.json(line)
    assert pd.read_csv("a.csv")["rocks"].tolist() == [0, 0, 0, 0, 1]
    assert "1 rock in 4 moves" in Path("a.svg").read_text(encoding="utf-8")
    with Image.open("a.gif") as film, Image.open("a.png") as picture:
        assert (film.n_frames, picture.format) == (5, "PNG")


def test_a_comparisons_summary_agrees_with_its_missions(cellsteer):
    line = "rover --maps 5 --shape 7 --rocks 3 --practice 500 --seed 1"
    rovers = cellsteer.json(f"{line} -o all.csv -o all.png")["rovers"]
    moves = pd.read_csv("all.csv").groupby("rover", sort=False)["moves"]
    assert [row["rover"] for row in rovers] == ["random", "planner", "rich", "explorer", "learner"]
    assert [row["moves"] for row in rovers] == pytest.approx(moves.mean().tolist())
    margins = [row["moves_high"] - row["moves"] for row in rovers]
    assert margins == pytest.approx(np.multiply(moves.sem().tolist(), 2.776), rel=1e-3)
    assert f"{rovers[1]['moves_low']:.1f} to {rovers[1]['moves_high']:.1f}" in cellsteer.text(line)


def test_a_comparisons_intervals_hold_only_what_is_possible(cellsteer):
    (row,) = cellsteer.json("rover --maps 3 --rover random --max-moves 900 --seed 1")["rovers"]
    assert row["rocks"] < row["rocks_high"] == 10
    assert 0 <= row["moves_low"] <= row["moves_high"] <= 900


def test_a_comparison_on_a_file_repeats_its_map(cellsteer):
    write(CORRIDOR)
    result = cellsteer.json("rover map.txt --maps 20 --rover planner --rover random --seed 1")
    planner, wanderer = result["rovers"]
    assert (result["map"], planner["moves_low"], planner["moves_high"]) == ([CORRIDOR], 4, 4)
    assert 4 < wanderer["moves_low"] < wanderer["moves_high"]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("S.R\n.?.", "map.txt", "map.txt: line 2, column 2"),
        ("S.R\n..", "map.txt", "map.txt: line 2 has 2 patches"),
        ("..R", "map.txt", "map.txt has no start"),
        (CORRIDOR, "missing.txt", "missing.txt"),
        (CORRIDOR, "map.txt --rocks 0", "--rocks is for a generated map"),
        (CORRIDOR, "--reward 0.1", "no finite answer"),
        (CORRIDOR, "--maps 2 --rover planner --discount 2", "discount"),
        (CORRIDOR, "--camera 0", "camera"),
        (CORRIDOR, "--practice -1", "practice"),
        (CORRIDOR, "--slip nan", "slip"),
        (CORRIDOR, "--shape 2", "do not fit"),
        (CORRIDOR, "--shape 2x3x4", "3 sides"),
        (CORRIDOR, "--maps 2 -o film.gif", ".csv, .json, .pdf, .png, .svg"),
    ],
)
def test_mistakes_are_named(cellsteer, text, line, message):
    write(text)
    assert message in cellsteer.refusal(f"rover {line}")
