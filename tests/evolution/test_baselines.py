"""A constant answer must not pass for a computation."""

import numpy as np
import pytest
from scipy import stats

import cellsteer as cs


class Question:
    """Rest at the answer to a question about the start."""

    def __init__(self, ask, **stated):
        self.ask = ask
        vars(self).update(stated)

    def endings(self, rings):
        answer = self.ask(rings)[:, None]
        return [(answer, answer)]


def has_a_run_of_four(rings):
    return np.all([np.roll(rings, shift, axis=1) for shift in range(4)], axis=0).any(axis=1)


LOPSIDED = {
    "above .3": lambda rings: rings.mean(1) > 0.3,
    "below .9": lambda rings: rings.mean(1) < 0.9,
    "in a band": lambda rings: abs(rings.mean(1) - 0.2) < 0.1,
    "near a half": lambda rings: abs(rings.mean(1) - 0.5) < 0.2,
    "any": lambda rings: rings.any(1),
    "all": lambda rings: rings.all(1),
    "a run": has_a_run_of_four,
    "three cells": lambda rings: rings[:, :3].all(1),
}


def test_a_constant_rule_gets_the_binomial_tail_at_the_threshold():
    result = cs.score("W255", cs.Density(0.3), samples=100_000, rng=0)
    assert result.low < stats.binom.sf(44, 149, 0.3) < result.high
    assert (result.baseline, result.critical_density) == (result.value, 0.3)


@pytest.mark.parametrize("size", [149, 256, 5001])
@pytest.mark.parametrize("ask", LOPSIDED.values(), ids=LOPSIDED)
def test_a_users_task_is_scored_where_its_answers_balance(ask, size):
    result = cs.score(["W0", "W255"], Question(ask), size=size, steps=2, samples=2000, rng=0)
    assert 0.5 <= result.baseline == result.value.max() < 0.6


@pytest.mark.parametrize(
    "ask", [lambda r: r.mean(1) > 0.5, lambda r: r.sum(1) % 2, lambda r: r[:, 0]]
)
def test_a_balanced_task_keeps_unbiased_rings(ask):
    usual, unbiased = (
        cs.score("gkl", Question(ask), samples=500, rng=0, **options)
        for options in ({}, {"rings": "unbiased"})
    )
    np.testing.assert_array_equal(usual.solved, unbiased.solved)


@pytest.mark.parametrize("stated", [0.2, lambda size: 20 / size])
def test_a_task_may_state_its_hard_starts(stated):
    task = Question(LOPSIDED["above .3"], critical_density=stated)
    result = cs.score("W0", task, size=100, rng=0)
    assert result.tried @ np.arange(101) / result.samples == pytest.approx(20, abs=0.2)
    with pytest.raises(cs.InputError, match="critical_density=30"):
        cs.score("W0", Question(LOPSIDED["any"], critical_density=30))


@pytest.mark.parametrize("rings", ["critical", "unbiased", "uniform"])
@pytest.mark.parametrize("task", ["density", cs.Density(0.7), "synchronisation"])
def test_the_baseline_is_the_score_of_the_better_constant_rule(task, rings):
    options = {"size": 33, "samples": 1001, "rings": rings, "rng": 1}
    result = cs.score("gkl", task, **options)
    assert result.baseline == cs.score(["W0", "W255"], task, **options).value.max()
    assert type(result.baseline) is float


def test_a_constant_answer_may_be_a_pattern():
    class StripesIfDense:
        def endings(self, rings):
            wanted = (rings.mean(1, keepdims=True) > 0.3) & (np.arange(rings.shape[1]) % 2 == 0)
            return [(wanted, wanted)]

    assert cs.score("W0", StripesIfDense(), rings="unbiased", samples=500, rng=0).baseline == 1
    assert cs.score("W0", StripesIfDense(), rng=0).baseline == pytest.approx(0.5, abs=0.03)


def test_leaving_the_ring_as_it_is_needs_no_computing():
    class KeepIfDense:
        def endings(self, rings):
            wanted = rings * (rings.mean(1, keepdims=True) > 0.3)
            return [(wanted, wanted)]

    easy = cs.score("W204", KeepIfDense(), rings="unbiased", samples=500, rng=0)
    assert easy.value == easy.baseline == 1
    hard = cs.score(["W0", "W204"], KeepIfDense(), samples=2000, rng=0)
    assert hard.critical_density == pytest.approx(0.3, abs=0.01)
    assert 0.5 <= hard.baseline == hard.value.max() < 0.55


@pytest.mark.parametrize("method", ["classic", "islands"])
def test_a_search_for_a_users_task_is_judged_beside_the_baseline(method):
    task = Question(LOPSIDED["above .3"])
    found = cs.evolve(task, method=method, size=49, radius=1, generations=3, rng=0)
    assert found.score.baseline == pytest.approx(0.5, abs=0.03)
    assert found.score.value < 0.7
    assert "baseline" in repr(found)


def test_every_view_of_a_score_has_the_baseline():
    result = cs.score("gkl", samples=1000, rng=0)
    assert f"baseline={result.baseline}" in repr(result)
    assert "baseline" in result._repr_html_()
    assert set(result.to_frame().baseline) == {result.baseline}
    assert f"{result.baseline:.3f}" in result.plot().get_legend().get_texts()[-1].get_text()


@pytest.mark.parametrize("modulus", [3, 5, 10])
def test_a_question_that_density_does_not_settle_is_not_swapped_for_an_easier_one(modulus):
    # W254 only tells whether any cell is alive, which is the whole question on near-empty rings.
    result = cs.score("W254", Question(lambda r: r.sum(1) % modulus > 0), samples=4000, rng=0)
    assert result.value == result.baseline == pytest.approx(1 - 1 / modulus, abs=0.03)
