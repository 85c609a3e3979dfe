import json
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import cellsteer as cs

QUICK = "evolve --size 21 --generations 4 --test-samples 200 --test-sizes 21,31"


def test_every_option_reaches_the_library(cellsteer):
    settings = {
        "size": 23,
        "steps": 30,
        "radius": 2,
        "generations": 6,
        "runs": 3,
        "population": 30,
        "elites": 7,
        "mutations": 1,
        "samples": 40,
        "rings": "mixed",
        "test_samples": 300,
    }
    options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    result = cellsteer.json("evolve --threshold 0.4 --test-sizes 23,33 --seed 5", *options)
    found = cs.evolve(cs.Density(0.4), test_sizes=[23, 33], rng=5, **settings)
    assert result["history"] == found.history.tolist()
    assert result["rules"] == list(map(str, found.rules))
    assert (result["best"], result["score"]["value"]) == (str(found.best), found.score.value)
    assert {score["size"]: score["value"] for score in result["scores"]} == {
        size: score.value.tolist() for size, score in found.scores.items()
    }


def test_the_printed_rule_synchronises_when_scored_afresh(cellsteer):
    text = cellsteer.text(
        "evolve synchronization --size 21 --generations 40 --test-sizes 21 --seed 1"
    )
    facts = dict(line.split(maxsplit=1) for line in text.splitlines())
    (value,) = cellsteer.json("score --task synchronisation --size 21 --seed 2", facts["best"])[
        "value"
    ]
    assert value > 0.5
    assert abs(value - float(facts["score"].split()[0])) < 0.03


def test_the_printed_generations_and_seed_replay_a_search_stopped_by_the_clock(cellsteer):
    line = "evolve --method islands --size 11 --test-samples 200"
    first = cellsteer.json(f"{line} --seconds 0.2")
    again = cellsteer.json(f"{line} --generations {first['generations']} --seed {first['seed']}")
    assert again == first


def test_several_runs_are_summed_up(cellsteer):
    line = f"{QUICK} --runs 3 --seed 1 --test-sizes 599"
    text, result = cellsteer.text(line), cellsteer.json(line)
    assert "3 runs of 4 generations" in text
    assert f"{np.mean(result['scores'][1]['value']):.4f}" in text
    for strategy in result["strategies"]:
        assert f"{result['strategies'].count(strategy)} {strategy}" in text


def test_files_hold_the_same_result(cellsteer):
    result = cellsteer.json(f"{QUICK} --runs 2 -o a.csv -o a.json -o a.png")
    assert json.loads(Path("a.json").read_text()) == result
    table = pd.read_csv("a.csv").pivot(index="run", columns="generation", values="fitness")
    np.testing.assert_allclose(table, result["history"])
    assert Image.open("a.png").format == "PNG"


def test_a_checkpoint_from_other_settings_is_refused_and_kept(cellsteer):
    cellsteer.text(f"{QUICK} --seed 1 --checkpoint saved")
    saved = Path("saved").read_bytes()
    assert "elites" in cellsteer.refusal(f"{QUICK} --seed 1 --checkpoint saved --elites 5")
    assert Path("saved").read_bytes() == saved


TINY = "evolve --generations 2 --population 8 --elites 3 --samples 10 --test-samples 50 --seed 1"


def facts_of(text):
    return {line[:12].strip(): line[12:] for line in text.splitlines()}


def test_the_rules_to_search_reach_the_library(cellsteer):
    space = {
        "neighbourhood": "von_neumann",
        "states": 3,
        "noise": 0.01,
        "update": "mixed",
        "update_probability": 0.9,
    }
    line = f"{TINY} --size 5x7 --test-sizes 9x7,11"
    options = [f"--{name.replace('_', '-')}={value}" for name, value in space.items()]
    result = cellsteer.json(line, *options)
    numbers = {"generations": 2, "population": 8, "elites": 3, "samples": 10, "test_samples": 50}
    found = cs.evolve(size=(5, 7), test_sizes=[(9, 7), 11], rng=1, **space, **numbers)
    assert (result["best"], result["history"]) == (str(found.best), found.history.tolist())
    assert [score["size"] for score in result["scores"]] == [[5, 7], [9, 7], [11, 11]]
    assert result.items() >= (space | {"from_random": True, "symmetry": found.symmetry}).items()
    facts = facts_of(cellsteer.text(line, *options))
    assert facts["space"] == (
        "3 states, von_neumann neighbourhood, mixed update with probability 0.9, noise 0.01"
    )
    assert (facts["from"], facts["success"]) == ("random rules", result["success"])
    assert "size 11x11" in facts


def test_the_space_is_the_one_searched_though_the_winner_reads_less(cellsteer):
    line = f"{TINY} --size 21 --test-sizes 21 --radius 4 --mutations 0 --start W232"
    result, facts = cellsteer.json(line), facts_of(cellsteer.text(line))
    assert (result["best"], result["radius"], result["from_random"]) == ("W232", 4, False)
    assert facts["space"] == "2 states, radius 4, parallel update, noise 0"
    assert facts["from"].startswith("W232 (at best 0.")
    assert "success" not in facts
    assert "mirror" in facts["symmetry"]


def test_a_search_starts_from_several_rules_and_from_files(cellsteer):
    Path("Fall.rule").write_text(
        "@RULE Fall\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,1\n"
    )
    result = cellsteer.json(f"{TINY} --size 5x5 --start toom --start Fall.rule")
    assert list(map(cs.Rule.parse, result["start"])) == [
        cs.Rule.parse("toom"),
        cs.read_rule("Fall.rule"),
    ]
