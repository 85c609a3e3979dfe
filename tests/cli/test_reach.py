import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cellsteer as cs

STILL = "reach I --size 6 --steps 100 --seed 1"


def test_the_options_reach_the_library(cellsteer):
    result = cellsteer.json(
        "reach life --shape 9x11 --density 0.3 --boundary dead --agents 5,2 --writes 4 --move walk "
        "--steps 30 --repetitions 3 --seed 4 --out all.csv --out reach.png"
    )
    world = cs.World("life", (9, 11), density=0.3, boundary="dead")
    found = cs.reach(world, agents=[5, 2], writes=4, move="walk", steps=30, repetitions=3, rng=4)
    for name in ("agents", "lowest", "highest", "lowest_strategy", "highest_strategy"):
        assert np.array_equal(result[name], getattr(found, name))
    table = pd.read_csv("all.csv")
    assert table["density"].tolist() == pytest.approx(found.densities.ravel())
    assert (result["sees"], result["move"]) == ("3x3 count", "walk")
    assert set(zip(table["sees"], table["move"], strict=True)) == {("3x3 count", "walk")}
    assert Path("reach.png").read_bytes().startswith(b"\x89PNG")


def test_a_still_world_is_within_reach_of_some_agents_and_not_of_none(cellsteer):
    line = f"{STILL} --agents 0,20 --target-density 0.95"
    assert cellsteer.json(line)["within_reach"] == [False, True]
    verdicts = re.findall(
        r"^With (\d+) agents, 0.95 is (.* reach)", cellsteer.text(line), re.MULTILINE
    )
    assert verdicts == [("0", "out of reach"), ("20", "within reach")]


def test_a_target_that_the_runs_cannot_place_is_undecided(cellsteer):
    line = "reach I --size 3 --agents 0 --steps 1 --seed 1 --target-density 0.5"
    result = cellsteer.json(line)  # With no agents, every mean is exactly 0.5.
    assert (result["within_reach"], result["verdict"]) == ([None], ["undecided"])
    text = cellsteer.text(line)
    assert "0.5 is undecided" in text
    assert "{:.4f} to {:.4f}".format(*result["lowest_interval"][0]) in text


def test_steer_takes_a_printed_strategy(cellsteer):
    (strategy,) = re.findall(r"lowest +0\.0000 +(\S+)", cellsteer.text(STILL))
    assert cellsteer.json(f"steer I --size 6 --seed 1 --strategy {strategy}")["density"] == 0


@pytest.mark.parametrize(("senses", "sees"), [("count", "3x3 count"), ("view", "3x3 view")])
def test_an_evolved_file_steers(cellsteer, senses, sees):
    evolved = cellsteer.json(
        f"{STILL} --target-density 0.8 --evolve s.json --senses {senses} --generations 2"
    )["evolved"]
    bred = cs.evolve_strategy(
        cs.World("I", (6, 6)), target_density=0.8, senses=senses, steps=100, generations=2, rng=1
    )
    assert (evolved["sees"], evolved["density"]) == (sees, bred.density)
    assert (evolved["distance"], evolved["verdict"]) == (bred.distance, bred.verdict)
    assert np.array_equal(cs.load_strategy("s.json").probabilities, bred.strategy.probabilities)
    assert cellsteer.json("steer I --size 6 --steps 5 --strategy s.json")["sees"] == sees


def test_learn_prints_a_command_that_surveys_its_world(cellsteer):
    text = cellsteer.text(
        "learn life --shape 5x7 --boundary dead --move walk --agents 3 --target-count 9 --epochs 9"
    )
    program, *words = shlex.split(text.splitlines()[-1])
    result = cellsteer.json("", *words, "--steps", "20")
    asked = [result[name] for name in ("shape", "boundary", "move", "agents", "target_density")]
    assert (program, asked) == ("cellsteer", [[5, 7], "dead", "walk", [3], 1])
    assert result["within_reach"] == [False]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--agents 2.5", "--agents"),
        ("--agents -1", "agents"),
        ("--target-density 2", "--target-density"),
        ("--out a.gif", "a.gif"),
        ("--evolve s.json", "--target-density"),
        ("--target-density 0.1 --evolve s.txt", "s.txt"),
        ("--target-density 0.1 --evolve s.json --agents 1,2", "single number"),
        ("--target-density 0.1 --evolve s.json --generations 0", "--generations"),
        ("--target-density 0.1 --evolve s.json --out ./s.json", "overwrite"),
    ],
)
def test_a_mistake_is_refused_and_leaves_no_file(cellsteer, options, named):
    assert named in cellsteer.refusal(f"reach life {options}")
    assert not list(Path().iterdir())
