import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cellsteer as cs


def test_the_options_of_learn_reach_the_library(cellsteer):
    result = cellsteer.json(
        "learn life --shape 9x11 --density 0.3 --boundary dead --target-count 1,2,7 --agents 3 "
        "--epochs 200 --rate 0.05 --no-shared --move walk --replicas 2 --every 50 --seed 4 "
        "--out s.json --out p.npy --out trace.csv --out lesson.png"
    )
    lesson = cs.learn(
        cs.World("life", (9, 11), density=0.3, boundary="dead"),
        target_count=[1, 2, 7],
        agents=3,
        epochs=200,
        rate=0.05,
        shared=False,
        move="walk",
        replicas=2,
        rng=4,
    )
    saved = cs.load_strategy("s.json").probabilities
    for probabilities in (result["probabilities"], np.load("p.npy"), saved):
        assert np.array_equal(probabilities, lesson.probabilities)
    assert np.array_equal(result["visits"], lesson.visits)
    assert set(pd.read_csv("trace.csv")["epoch"]) == {0, 50, 100, 150, 200}
    assert Path("lesson.png").read_bytes().startswith(b"\x89PNG")


def test_counts_that_no_agent_saw_are_marked(cellsteer):
    # Every cell dies in every step, so the one agent sees only m = 0.
    text = cellsteer.text("learn B/S --density 0 --target-density 0.5 --agents 1 --epochs 1200")
    assert re.search(r"^0 +0\.500 +1,200 +not learned *$", text, re.MULTILINE)
    assert re.findall(r"^(\d) +0\.500 +0 +not learned *$", text, re.MULTILINE) == list("123456789")


@pytest.mark.parametrize("options", ["", "--replicas 3", "--no-shared --replicas 2"])
def test_a_probability_that_no_trial_moved_is_marked(cellsteer, options):
    line = f"--density 0 --target-count 9 --agents 2 --epochs 30 --seed 1 {options}"
    marked = re.compile(r"^0 +0\.500 +[1-9][\d,]* +not learned *$", re.MULTILINE)
    assert marked.search(cellsteer.text(f"learn B/S {line}"))  # This world undoes every flip.
    assert not re.search(r"(?m)^0 .*not learned", cellsteer.text(f"learn I {line}"))


def test_the_options_of_steer_reach_the_library(cellsteer):
    result = cellsteer.json(
        "steer life --shape 9x11 --density 0.3 --boundary dead --agents 3 --writes 5 --move walk "
        "--steps 40 --replicas 2 --seed 4 --out last.npy --strategy",
        "[1, 1, .5, 0, 0, 0, 0, 0, 1e-1, 0]",
    )
    outcome = cs.steer(
        cs.World("life", (9, 11), density=0.3, boundary="dead"),
        [1, 1, 0.5, 0, 0, 0, 0, 0, 0.1, 0],
        agents=3,
        writes=5,
        move="walk",
        steps=40,
        replicas=2,
        rng=4,
    )
    assert np.array_equal(np.load("last.npy"), outcome.cells)
    assert result["density"] == pytest.approx(outcome.density[:, -1])


@pytest.mark.parametrize(("sharing", "agents"), [("--shared", 20), ("--no-shared", 4)])
def test_a_learned_file_steers_with_its_replicas_and_agents(cellsteer, sharing, agents):
    cellsteer.text(
        f"learn I --target-count 0 --agents 4 --replicas 3 {sharing} --seed 0 --out s.json"
    )
    np.save("start.npy", np.eye(8))
    result = cellsteer.json("steer I --strategy s.json --start start.npy --steps 50 --out a.gif")
    assert (result["agents"], len(result["population"])) == (agents, 3)


def test_agents_that_always_write_one_fill_a_still_world(cellsteer):
    result = cellsteer.json(
        "steer I --size 6 --start single --seed 0 --strategy 1,1,1,1,1,1,1,1,1,1"
    )
    assert result["density"] == 1


def test_steer_does_not_overwrite_its_strategy(cellsteer):
    cs.Strategy([0.25] * 10).save("s.json")
    assert "overwrite" in cellsteer.refusal("steer life --strategy s.json --out ./s.json")
    assert list(cs.load_strategy("s.json").probabilities) == [0.25] * 10
