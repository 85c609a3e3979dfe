import re
from pathlib import Path

import numpy as np
import pytest

import cellsteer as cs

BLOCK = np.pad(np.ones((2, 2), np.uint8), 1)


@pytest.mark.parametrize(
    ("name", "kind", "sees", "move"),
    [("lookahead", "Lookahead", "7x7 view", "jump"), ("team", "Team", "whole lattice", "choose")],
)
def test_a_controller_steers_as_in_the_library(cellsteer, name, kind, sees, move):
    result = cellsteer.json(
        f"steer life --size 24 --controller {name} --target-density 0.2 --agents 7 --steps 30 "
        "--replicas 2 --seed 3 --out last.npy --out film.gif"
    )
    controller = getattr(cs, kind)(target_density=0.2)
    outcome = cs.steer(
        cs.World("life", (24, 24)), controller, agents=7, steps=30, replicas=2, rng=3
    )
    assert np.array_equal(np.load("last.npy"), outcome.cells)
    assert (result["controller"], result["sees"], result["move"]) == (name, sees, move)


def test_a_missed_target_is_told(cellsteer):
    line = "steer life --size 40 --controller team --target-density 0.3 --steps 10 --seed 0"
    assert cellsteer.json(line)["reached"] is False
    assert re.search("target not reached.*allow only 200 writes", cellsteer.text(line))
    assert cellsteer.json(f"{line} --steps 300")["reached"] is True
    cellsteer.text("learn I --target-count 9 --epochs 2000 --seed 0 --out lesson.json")
    text = cellsteer.text("steer I --strategy lesson.json --seed 0 --steps 300")
    assert re.search("target not reached.*still rising", text)


def test_a_team_builds_a_pattern_where_it_is_asked_to(cellsteer):
    np.save("block.npy", BLOCK)
    cellsteer.text(
        "steer life --size 16 --controller team --target-pattern block.npy --at 3 8 --steps 200 "
        "--seed 1 --out last.npy"
    )
    assert np.array_equal(np.load("last.npy")[3:7, 8:12], BLOCK)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("", "--strategy"),
        ("--strategy s.json --controller team", "either"),
        ("--strategy s.json --target-density 0.1", "no target"),
        ("--controller crew --target-density 0.1", "lookahead"),
        ("--controller lookahead", "--target-density"),
        (
            "--controller lookahead --target-pattern block.npy",
            "--target-pattern belongs to the team",
        ),
        ("--controller lookahead --target-density 2", "--target-density=2.0 is out of range"),
        ("--controller team", "--target-density"),
        ("--controller team --target-density 0.1 --at 1 1", "--at"),
        (
            "--controller team --target-density 0.1 --move walk",
            "move='walk' is for agents that land",
        ),
        ("--controller team --target-pattern block.txt", "cannot read block.txt"),
        ("--controller team --target-pattern absent.npy", "absent.npy"),
        ("--controller team --target-pattern block.npy --size 3", "lattice"),
        ("--controller team --target-pattern block.npy --out block.npy", "overwrite"),
    ],
)
def test_a_mistake_is_refused(cellsteer, options, named):
    np.save("block.npy", BLOCK)
    assert named in cellsteer.refusal(f"steer life {options}")


@pytest.mark.parametrize(
    ("command", "powers"),
    [
        ("steer life --controller team --target-density 0 --steps 5", "whole lattice and choose"),
        ("steer life --strategy 0,0,0,1,0,0,0,0,0,0 --move walk --steps 5", "3x3 count and walk"),
        ("learn life --target-count 2 --epochs 5", "3x3 count and jump"),
    ],
)
def test_a_picture_says_what_agents_see_and_how_they_move(cellsteer, command, powers):
    cellsteer.text(f"{command} --size 12 --seed 1 --out picture.svg")
    assert f"agents see the {powers}" in Path("picture.svg").read_text(encoding="utf-8")
