"""Golly's own rules and patterns against bgolly: a few, or with CELLSTEER_ALL_OF_GOLLY set, all."""

import os

import numpy as np
import pytest
from golly_oracle import FOLDER, RULES, cropped, needs_collection, run_file, run_torus

import cellsteer as cs

pytestmark = needs_collection

EVERYTHING = FOLDER and "CELLSTEER_ALL_OF_GOLLY" in os.environ
RULE_FILES = ["Banks-I", "Langtons-Loops", "LifeHistory", "Perrier", "Sand-Margolus-emulated"]
PATTERNS = [
    "Generations/Nova.mcl",
    "Larger-than-Life/ModernArt.mcl",
    "Loops/Langtons-Loops.rle",
    "WireWorld/gate-NOT.mcl",
]
if EVERYTHING:
    RULE_FILES = sorted(path.stem for path in RULES.glob("*.rule"))
    PATTERNS = sorted(
        str(path.relative_to(FOLDER / "Patterns"))
        for path in (FOLDER / "Patterns").rglob("*")
        if path.suffix in (".rle", ".mc", ".mcl", ".gz")
    )
MOST_CELLS = 3 * 10**8
REFUSED = ("built into Golly", "Klein bottle", "cross-surface", "sphere", "shifted torus")


@pytest.mark.parametrize("name", RULE_FILES)
def test_a_rule_file_steps_soups_as_bgolly_does(name, tmp_path):
    rule, rng = cs.read_rule(RULES / f"{name}.rule"), np.random.default_rng(0)
    side = 200 if EVERYTHING else 48
    # Few cases of a table come up in an even soup, so each band favours other states.
    shares = rng.dirichlet(np.full(rule.states, 1 / rule.states), side // 4)
    soup = np.vstack([rng.choice(rule.states, (4, side), p=each) for each in shares])
    soup[:, : side // 4] = rng.integers(rule.states, size=(side, side // 4))
    for steps in 1, 6:
        theirs = run_torus(name, soup, steps, "RuleLoader", tmp_path)
        assert np.array_equal(cropped(cs.run(rule, soup, steps)), theirs)


@pytest.mark.parametrize("name", PATTERNS)
def test_a_pattern_loads_runs_and_saves_as_in_bgolly(name, tmp_path):
    path = FOLDER / "Patterns" / name
    try:
        pattern = cs.read_pattern(path, rules=RULES)
    except cs.InputError as error:
        if cause := next((each for each in REFUSED if each in str(error)), None):
            pytest.skip(f"refused by name: {cause}")
        raise
    rule, area = pattern.rule, pattern.box.height * pattern.box.width
    if (RULES / f"{rule.name}.rule").exists():
        algorithm = "RuleLoader"
    elif "Larger" in name:
        algorithm = "Larger than Life"
    elif rule.states > 2:
        algorithm = "Generations"
    else:
        pytest.skip("Life-like")
    if area > MOST_CELLS:
        pytest.skip("too large for an array")
    assert np.array_equal(pattern.cells, run_file(path, 0, algorithm, tmp_path))
    steps = 2 if area > 10**6 or rule.radius > 10 else 60
    theirs = run_file(path, steps, algorithm, tmp_path)
    assert np.array_equal(cropped(cs.run(pattern, steps=steps)), theirs)
    pattern.save(tmp_path / "ours.rle")
    if rule.radius == 1 and algorithm == "Larger than Life":
        algorithm = "QuickLife"
    assert np.array_equal(run_file(tmp_path / "ours.rle", steps, algorithm, tmp_path), theirs)


def test_files_of_built_in_rules_equal_them():
    for name, text in ("WireWorld", "wireworld"), ("Life", "life"), ("StarWars", "345/2/4"):
        assert cs.read_rule(RULES / f"{name}.rule") == cs.Rule.parse(text)
