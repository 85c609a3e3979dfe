"""Public pattern files, in the folder that CELLSTEER_PATTERNS names, against its expected.tsv."""

import csv
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from golly_oracle import RULES, cropped, needs_collection, run_file

import cellsteer as cs
from cellsteer.cli import main

FOLDER = os.environ.get("CELLSTEER_PATTERNS")
if FOLDER is None:
    pytest.skip("CELLSTEER_PATTERNS names no folder of patterns", allow_module_level=True)

ROWS = list(csv.DictReader(Path(FOLDER, "expected.tsv").read_text().splitlines(), delimiter="\t"))
STEPS = (0, 1, 10, 100)
for row in ROWS:
    if row["verdict"] == "refuse" and not row["note"].startswith("two states"):
        row["verdict"] = "many states"
MOST_CELLS = 10**8  # A larger box is read, and not run.


def rows(verdict):
    chosen = [row for row in ROWS if row["verdict"] == verdict]
    return pytest.mark.parametrize("row", chosen, ids=[row["file"] for row in chosen])


def command(capsys, row, steps):
    with pytest.raises(SystemExit) as stop:
        main(["run", str(Path(FOLDER, row["file"])), "--steps", str(steps), "--json"])
    return stop.value.code, *capsys.readouterr()


@rows("read")
def test_a_file_has_its_rule_surface_box_and_populations(row, capsys):
    pattern = cs.read_pattern(Path(FOLDER, row["file"]))
    kind, *sides = re.split("[ x]", row["topology"])
    assert pattern.rule == cs.Rule.parse(row["rule"])
    assert pattern.surface.kind == kind
    assert [side for side in pattern.shape[::-1] if side] == list(map(int, sides))
    assert pattern.box[2:] == (int(row["height"]), int(row["width"]))
    assert pattern.population == int(row["pop0"])
    if pattern.box.height * pattern.box.width > MOST_CELLS:
        return
    assert (pattern.cells.shape, pattern.cells.sum()) == (pattern.box[2:], pattern.population)

    frames = cs.history(pattern, steps=100)
    for steps in STEPS:
        expected = int(row[f"pop{steps}"]) if row[f"pop{steps}"] else None
        if pattern.rule.dimensions == 1:  # Golly counts the whole history.
            assert frames[: steps + 1].sum() == expected
            expected = frames[steps].sum()
        assert pattern.is_infinite(steps) == (expected is None)
        if expected is not None:
            assert frames[steps].sum() == cs.run(pattern, steps=steps).sum() == expected
        assert json.loads(command(capsys, row, steps)[1])["population"] == expected


@needs_collection
@rows("many states")
def test_a_file_of_many_states_runs_as_in_bgolly(row, tmp_path):
    path = Path(FOLDER, row["file"])
    pattern = cs.read_pattern(path, rules=RULES)
    algorithm = "Generations" if "/" in row["rule"] else "RuleLoader"
    for steps in STEPS:
        theirs = run_file(path, steps, algorithm, tmp_path)
        assert np.array_equal(cropped(cs.run(pattern, steps=steps)), theirs)


@rows("refuse")
def test_a_refusal_names_the_rule_and_the_line(row, capsys):
    with pytest.raises(cs.InputError, match=r", line \d+: .*" + re.escape(row["rule"])) as error:
        cs.read_pattern(Path(FOLDER, row["file"]))
    status, out, err = command(capsys, row, 1)
    assert (status, out) == (2, "")
    assert str(error.value) in err
