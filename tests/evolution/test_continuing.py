"""A search from given rules says what it had to beat, and never returns less."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.evolution.options import founders_of
from cellsteer.rules.neighbourhoods import line
from cellsteer.rules.spaces import RuleSpace

SMALL = {"size": 49, "test_samples": 2000, "test_sizes": ()}


def test_a_start_that_no_winner_beats_is_the_best():
    # One start a generation, and many mutations, can only lose the good rule.
    ruin = {"samples": 1, "mutations": 30, "elites": 2, "generations": 20}
    found = cs.evolve(start=["W0", "gkl"], rng=0, **ruin, **SMALL)
    assert found.scores[49].value.max() < 0.7
    assert found.best == cs.Rule.parse("gkl")
    assert found.score.value == found.start_score.value > 0.8


def test_a_result_can_be_continued():
    first = cs.evolve(generations=2, rng=0, **SMALL)
    assert first.start_score is None
    assert cs.evolve(start=first, generations=1, rng=1, **SMALL).start == (first.best,)


@pytest.mark.parametrize("states", [3, 4])
def test_a_rule_widened_to_more_states_does_as_it_did(states):
    space, rule = RuleSpace(line(2), states), cs.Rule.parse("W110")
    (table,) = founders_of([rule], space)
    ring = np.random.default_rng(0).integers(0, states, 200)
    assert_array_equal(cs.run(space.rule_of(table), ring, 5), cs.run(rule, ring % 2, 5))
