"""`cellsteer compare` gives what `compare_controllers` does."""

from pathlib import Path

import pandas as pd
import pytest

import cellsteer as cs

FILL = ",".join("1" * 10)
MINE = """
class Eraser:
    view = 1

    def begin(self, setting):
        return lambda sight: 0 * sight.cells[..., 0, 0]
"""


def test_strategies_and_a_users_controller_meet_the_world_left_alone(cellsteer):
    Path("mine.py").write_text(MINE)
    line = f"compare I@n0.01 --shape 8 --strategy {FILL} --controller mine.py:Eraser --steps 30"
    line += " --target-density 0.1 --agents 3 --replicas 5 --seed 2"
    result = cellsteer.json(line, "--out", "runs.csv", "--out", "runs.png")
    rivals = {FILL: [1] * 10, "mine.py:Eraser": [0] * 10, "alone": None}
    options = {"steps": 30, "target_density": 0.1, "agents": 3, "replicas": 5, "rng": 2}
    expected = cs.compare_controllers(cs.World("I@n0.01", (8, 8)), rivals, **options)
    assert result["differences"] == expected.differences().to_dict("records")
    assert [row["sees"] for row in result["summary"]] == ["3x3 count", "1x1 view", "nothing"]
    pd.testing.assert_frame_equal(pd.read_csv("runs.csv"), expected.to_frame())
    assert f"{expected.summary().held[0]:.4f}" in cellsteer.text(line)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "nothing to compare"),
        (f"--strategy {FILL} --no-alone", "nothing to compare"),
        (f"--strategy {FILL} --strategy {FILL}", "given twice"),
        (f"--strategy {FILL} --at 1 1", "leave out --at"),
        ("--controller lookahead", "needs --target-density"),
        (f"--strategy {FILL} --replicas 1", "no interval"),
    ],
)
def test_mistakes_are_named(cellsteer, options, message):
    assert message in cellsteer.refusal(f"compare I --shape 8 --steps 2 {options}")
