import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import cellsteer as cs


def test_published_rules_get_their_published_scores(cellsteer):
    result = cellsteer.json("score gkl phi_par majority --seed 1")
    np.testing.assert_allclose(result["value"], [0.816, 0.769, 0], atol=0.015)
    assert result["rules"][0] == "hex:005f005f005f005f005fff5f005fff5f"


def test_every_option_reaches_the_library(cellsteer):
    line = "score gkl --threshold 0.4 --size 31 --steps 9 --samples 700 --rings 0.25 --seed 3"
    result = cellsteer.json(line)
    score = cs.score("gkl", cs.Density(0.4), size=31, steps=9, samples=700, rings=0.25, rng=3)
    assert result["value"] + result["low"] + result["high"] == [score.value, score.low, score.high]
    assert (result["task"], result["threshold"], result["rings"]) == ("density", 0.4, 0.25)


@pytest.mark.parametrize("task", ["synchronisation", "synchronization"])
def test_either_spelling_of_synchronisation(cellsteer, task):
    result = cellsteer.json(f"score phi_sync gkl --task {task} --samples 200 --seed 1")
    assert (result["task"], result["value"]) == ("synchronisation", [1, 0])


def test_the_printed_seed_replays_the_printed_scores(cellsteer):
    text = cellsteer.text("score gkl --samples 500")
    result = cellsteer.json(f"score gkl --samples 500 --seed {text.split()[-1]}")
    value, low, high = (f"{result[name][0]:.4f}" for name in ("value", "low", "high"))
    assert f"gkl {value} {low} to {high}" in " ".join(text.split())


def test_files_hold_the_same_result(cellsteer):
    result = cellsteer.json("score gkl W184 --samples 500 -o a.csv -o a.json -o a.png -o a.svg")
    assert json.loads(Path("a.json").read_text()) == result
    table = pd.read_csv("a.csv")
    solved = (table.value * table.samples).groupby(table.rule, sort=False).sum()
    np.testing.assert_allclose(solved / 500, result["value"])
    assert Image.open("a.png").format == "PNG"
    assert "share of starts solved" in Path("a.svg").read_text()


def test_the_list_cites_every_published_rule(cellsteer):
    text, listed = cellsteer.text("score --list"), cellsteer.json("score --list")["rules"]
    assert [entry["name"] for entry in listed] == list(cs.PUBLISHED)
    paragraphs, ours = text.strip().split("\n\n"), cellsteer.json("score --list")["evolved"]
    for entry, paragraph in zip(ours, paragraphs[len(listed) :], strict=True):
        assert entry["call"] == cs.EVOLVED[entry["name"]].call
        assert f"{entry['scores'][0]['value']:.3f} at size" in paragraph
    for entry, paragraph in zip(listed, paragraphs[: len(listed)], strict=True):
        assert cs.Rule.parse(entry["rule"]) == cs.Rule.parse(entry["name"])
        assert all(entry[field] in paragraph for field in ("name", "rule", "citation", "caveat"))
    assert "0.769 at size 149" in text


def test_a_constant_rule_is_at_the_baseline_whatever_the_threshold(cellsteer):
    line = "score W255 --threshold 0.3 --seed 0"
    result = cellsteer.json(line)
    assert result["value"] == [result["baseline"]] == pytest.approx([0.51], abs=0.02)
    assert f"baseline {result['baseline']:.4f}" in " ".join(cellsteer.text(line).split())
    assert cellsteer.json(f"{line} --rings unbiased")["baseline"] == 1


def test_a_lattice_is_scored_as_the_library_does(cellsteer):
    line = "score toom gkl_2d --size 7x9 --samples 300 --seed 2"
    result, score = (
        cellsteer.json(line),
        cs.score(["toom", "gkl_2d"], size=(7, 9), samples=300, rng=2),
    )
    assert (result["size"], result["steps"], result["value"]) == ([7, 9], 90, score.value.tolist())
    assert "density, 7x9 cells, 90 steps" in cellsteer.text(line)


def test_traffic_and_then_majority_settle_every_vote(cellsteer):
    result = cellsteer.json("score --samples 200 W184", "W184 for 73 then W232")
    assert (result["rules"][1], result["value"]) == ("W184 for 73 then W232", [0, 1])


def test_the_size_is_the_tasks_own(cellsteer):
    parity = cellsteer.json("score parity_2025 --task parity --samples 50")
    assert (parity["size"], parity["value"]) == (21, [1])
    board = cellsteer.json("score life --task checkerboard --samples 50")
    assert (board["size"], board["value"]) == ([20, 20], [0])


@pytest.mark.parametrize(
    ("rule", "noisy"), [("gkl", False), ("gkl@n0.001", True), ("W184@n0.01 for 5 then W232", True)]
)
def test_success_is_explained_under_noise_alone(cellsteer, rule, noisy):
    line = "score --size 21 --samples 20"
    assert ("without noise" in cellsteer.text(line, rule)) == noisy
    assert ("success" in cellsteer.json(line, rule)) == noisy
