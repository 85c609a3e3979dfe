"""The control chapter's own measures, against cases worked by hand."""

import numpy as np
import pytest

from cellsteer.studies.control.agents import minority_rule, strategy_claim
from cellsteer.studies.control.curves import STARTS, DensityCurve, changing
from cellsteer.studies.control.passive import epochs_to_learn_ends
from cellsteer.studies.lab import Lab


def test_a_minority_rule_leaves_the_target_itself_open():
    assert minority_rule(2) == {0: 1, 1: 1} | dict.fromkeys(range(3, 10), 0)
    assert list(minority_rule(5.4).values()) == [1] * 6 + [0] * 4


@pytest.mark.parametrize(
    ("entry", "runs", "measured", "verdict"),
    [
        (1, [0.96, 0.96], "P(1): 0.960", "reproduced"),
        (1, [0.94, 0.94], "P(1): 0.940", "not reproduced"),
        (9, [0.06, 0.06], "P(9): 0.060", "not reproduced"),
        (9, [0.0, 0.02], "P(9): 0.010", "inconclusive"),  # Its interval reaches 0.137.
        (2, [0.5, 0.5], "P(0): 1.000", "reproduced"),  # Nothing is claimed of P(2).
    ],
)
def test_a_strategy_stands_or_falls_with_its_worst_entry(entry, runs, measured, verdict):
    perfect = np.tile([1.0, 1.0] + [0.0] * 8, (2, 1))
    flawed = perfect.copy()
    flawed[:, entry] = runs
    claim = strategy_claim("x", "y", minority_rule(2), perfect, flawed)
    assert measured in claim.measured
    assert claim.verdict == verdict


def test_learning_ends_when_both_ends_are_learned_or_time_is_up():
    trace = np.full((2, 4, 10), 0.5)
    trace[:, 1:, 0] = 1
    trace[0, 2:, 9] = 0
    assert epochs_to_learn_ends(np.array([0, 10, 20, 30]), trace).tolist() == [20, 30]


def test_changing_counts_flips_in_both_directions():
    before = np.tile(np.array([[0, 1], [0, 1]], np.uint8), (2, 1, 1, 1))
    after = before.copy()
    after[..., 0, :] ^= 1
    assert changing(before, after).value == 0.5


def test_the_identity_rule_remembers_its_start():
    lab = Lab(np.random.default_rng(0), None, 1.0)
    sweep = DensityCurve.measure(lab, "I")
    assert sweep.density.mean(axis=0) == pytest.approx(STARTS, abs=0.01)
    assert sweep.extreme_starts == (0.05, 0.95)
    assert sweep.spread(lab).value == pytest.approx(0.9, abs=0.005)
