"""Files at the edge of their formats, loaded and stepped beside bgolly."""

import subprocess

import numpy as np
import pytest
from oracles import needs_bgolly

import cellsteer as cs

BLOCK = "x = 5, y = 5, rule = B3/S23:P10,10\n5o$5o$5o$5o$5o!"
R = "b2o$2o$bo!"
STEPS = 12


@needs_bgolly
@pytest.mark.parametrize(
    "text",
    [
        "  #\n# #\n ##",
        "#P 0 0\n***\n#P 10 0\n**\n**",
        "#Life 1.02\n0 0\n1 0\n#P 1 1\n**\n*",
        *[f"{line}\n{BLOCK}" for line in ("#R 3 3", "#C\n#P 3 3", "#C\n#CXRLE Pos=3,3")],
        f"#r23/36\n{R}",
        f"#r 23/3:P10,10\n{R}",
        f"#R Written in 1970\nx = 3, y = 3\n{R}",
        "x = 3, y = 3\nb2o$\n#r 23/36\n2o$bo!",
        "3o2b3o",
        "x = 3\nbpq$2w$bo!",
        f"x = -3, y = 3, h = 2, rule = B36/S23, gen = 4\n{R}",
        *[
            f"x = 3, y = 3, rule = {rule}\n{R}"
            for rule in ("B2-3/S", "B36/S23,", "B36/S23 (HighLife)", "B3/S23:", "B3/S23:T")
        ],
        *[
            f"x = 3, y = 3, rule = B3/S23:{grid}\n{R}"
            for grid in ("T10+0,10", "T6,5-10", "T6,", "P,6")
        ],
        "!R\n.2O\n2O\n.O2.3O",
        "#MCell 4.00\n#GAME Life\n#RULE 23/36\n#L .AA$2B\n#L $.A",
        *[
            f"#MCell 4.00\n#RULE 23/3\n#BOARD {board}\n#WRAP {wrap}\n#L $..AA$.2A$..A"
            for board in ("8x7", "9x10")
            for wrap in (0, 1)
        ],
    ],
)
def test_a_file_loads_and_runs_as_in_bgolly(text, tmp_path):
    (tmp_path / "in").write_text(text)
    ours = cs.read_pattern(tmp_path / "in")
    for steps in 0, STEPS:
        command = ["bgolly", "-m", str(steps), "-i", "1", "-o", "out.rle", "in"]
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
        theirs = cs.read_pattern(tmp_path / "out.rle")
        assert (ours.rule, ours.surface) == (theirs.rule, theirs.surface)
        assert np.array_equal(cs.Pattern.from_cells(cs.run(ours, steps=steps)).cells, theirs.cells)
