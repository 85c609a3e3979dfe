"""The command takes rules of many states, wide neighbourhoods and noise, and `.rule` files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import cellsteer as cs
from cellsteer.rules import MODELS

# Each cell takes the state of its neighbour to the north.
FALL = """@RULE Fall
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:none
var c={0,1,2}
var n={c}
var e={c}
var s={c}
var w={c}
c,n,e,s,w,n
"""


def shares_of(cells, states):
    return [(cells == state).mean() for state in range(states)]


@pytest.mark.parametrize(
    "rule", ["B2/S/C4", "bosco", "W777,R1,K3,T", "gkl@n0.01", "life@r", "sirs(infection=0.4)"]
)
def test_a_run_is_that_of_the_library_from_equal_shares(cellsteer, rule):
    result = cellsteer.json(f"run {rule} --size 24 --steps 3 --seed 1 -o last.npy")
    parsed = cs.Rule.parse(rule)
    equal = [1 / parsed.states] * parsed.states
    start = cs.random_cells((24,) * parsed.dimensions, shares=equal, rng=1)
    last = cs.run(rule, start, 3, rng=1)
    assert_array_equal(np.load("last.npy"), last)
    assert cs.Rule.parse(result["rule"]) == parsed
    assert result["population"] == np.count_nonzero(last)
    assert result.get("shares") == (shares_of(last, parsed.states) if parsed.states > 2 else None)


def test_shares_are_those_of_the_last_step_even_if_it_has_no_record(cellsteer):
    line = "run sirs --shares 0.9,0.1 --steps 7 --every 3 --replicas 2 --seed 0"
    result = cellsteer.json(f"{line} -o shares.csv -o last.npy")
    assert result["shares"] == [shares_of(cells, 3) for cells in np.load("last.npy")]
    assert result["state_names"] == ["susceptible", "infected", "recovered"]
    first = pd.read_csv("shares.csv").iloc[0]
    assert [first.share_0, first.share_1, first.share_2] == pytest.approx([0.9, 0.1, 0], abs=0.01)


def test_the_text_names_the_rule_and_the_share_of_each_state(cellsteer):
    np.save("wire.npy", [[2, 1, 3, 3, 0]])
    words = " ".join(cellsteer.text("run wireworld --start wire.npy --steps 0").split())
    assert "rule WireWorld" in words
    assert "population 4 density 0.8000" in words
    assert "empty 0.2000 head 0.2000 tail 0.2000 conductor 0.4000" in words


def test_pictures_have_the_rules_colours(cellsteer):
    cellsteer.text("run sirs --size 20 --steps 2 -o a.png -o a.gif -o a.svg")
    for name in "a.png", "a.gif":
        with Image.open(name) as image:
            seen = {f"#{bytes(rgb).hex()}" for _, rgb in image.convert("RGB").getcolors(2**24)}
        assert set(cs.Rule.parse("sirs").colours) <= seen
    assert "recovered" in Path("a.svg").read_text(encoding="utf-8")


@pytest.fixture
def fall(cellsteer):
    Path("rules").mkdir()
    Path("rules/Fall.rule").write_text(FALL, encoding="utf-8")
    Path("drop.rle").write_text("x = 2, y = 1, rule = Fall\nAB!\n", encoding="utf-8")


@pytest.mark.usefixtures("fall")
@pytest.mark.parametrize("rule", ["rules/Fall.rule", "Fall --rules rules"])
def test_a_rule_file_is_a_rule(cellsteer, rule):
    np.save("start.npy", [[1, 2], [0, 0], [0, 0]])
    result = cellsteer.json(f"run {rule} --start start.npy --steps 1 -o last.npy")
    assert np.load("last.npy").tolist() == [[0, 0], [1, 2], [0, 0]]
    assert cs.Rule.parse(result["rule"]) == cs.read_rule("rules/Fall.rule")


@pytest.mark.usefixtures("fall")
@pytest.mark.parametrize("subject", ["drop.rle --rules rules", "rules/Fall.rule --start drop.rle"])
def test_a_pattern_finds_its_rule_file_and_is_written_with_its_states(cellsteer, subject):
    assert "Fall" in cellsteer.text(f"run {subject} --steps 5 -o rules/last.rle")
    assert cs.read_pattern("rules/last.rle").cells.tolist() == [[1, 2]]


@pytest.mark.usefixtures("fall")
@pytest.mark.parametrize("rule", ["rules/Fall.rule@m0.3@n0.1", "Fall@n0.1@m0.3 --rules rules"])
def test_a_rule_file_takes_noise_and_an_order(cellsteer, rule):
    expected = cs.read_rule("rules/Fall.rule").with_noise(0.1).with_update("mixed", 0.3)
    assert cs.Rule.parse(cellsteer.json(f"run {rule} --steps 0")["rule"]) == expected


def test_a_soup_of_many_states_goes_on_from_its_rle(cellsteer):
    line = "run B2/S345/C4 --size 30 --seed 1"
    cellsteer.text(f"{line} --steps 2 -o half.rle")
    whole = cellsteer.json(f"{line} --steps 4")
    assert cellsteer.json("run half.rle --steps 2")["shares"] == whole["shares"]


@pytest.mark.usefixtures("fall")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run sirs --density 0.3", "which of the 3 states"),
        ("run sirs --shares 0.5,0.4", "sum to 0.9"),
        ("run sirs --shares 0.4,0.2,0.2,0.2", "4 numbers"),
        ("run sirs --shares 0.5,0.5 --start single", "either it or the start"),
        ("run life --shares 0.5,0.5 --density 0.5", "either it or --density"),
        ("run sirs --start four.npy", "not among the rule's 3 states"),
        ("run sirs -o a.rle", "a.rle"),
        ("run rules/Fall.rule@x", "update order"),
        ("run Lost.rule", "Lost.rule"),
        ("run drop.rle", "Fall.rule"),
        ("run drop.rle --rules nowhere", "nowhere is no folder"),
        ("score rules/Fall.rule", "Fall is a rule for a lattice"),
        ("particles rules/Fall.rule", "does not cover Fall"),
    ],
)
def test_mistakes_are_named(cellsteer, line, cause):
    np.save("four.npy", [[0, 3]])
    assert cause in cellsteer.refusal(line)


def test_every_model_is_listed_with_its_parameters_and_its_source(cellsteer):
    listed = {model["name"]: model for model in cellsteer.json("models")["models"]}
    assert list(listed) == list(MODELS)
    assert listed["contact_process"]["source"] == "Harris, Annals of Probability 2, 969 (1974)."
    assert listed["bosco"]["source"].startswith("Evans")
    assert listed["ising"]["parameters"] == {"temperature": 2, "field": 0, "noise": 0}
    text = cellsteer.text("models")
    assert "growth=0.02" in text
    assert "Drossel and Schwabl" in text
