"""Scores against the reference engine, mathematics and published figures."""

import os
import platform
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import cellsteer as cs
from cellsteer.base.estimates import wilson
from examples import ring_rules, seeds


class Watched:
    """Passes on another task's endings, and keeps the rings."""

    def __init__(self, endings):
        self._endings, self.rings = endings, None

    def endings(self, rings):
        self.rings = rings.copy()
        return self._endings(rings)


def last_two(rule, rings, steps):
    return reference.history(rule, rings, steps + 1)[-2:]


settling_rules = st.sampled_from(["gkl", "phi_sync", "majority", "W232", "W51", "W0", "W184"])


@settings(max_examples=40)
@given(ring_rules, st.integers(1, 30), st.integers(0, 9), seeds)
def test_any_rule_ends_where_the_reference_does(rule, size, steps, seed):
    def ending(rings, flip):
        states = last_two(rule, rings, steps)
        states[seed % 2, :, seed % size] ^= flip
        return [tuple(states)]

    options = {"size": size, "steps": steps, "samples": 64, "rings": "uniform", "rng": seed}
    assert cs.score(rule, Watched(lambda rings: ending(rings, 0)), **options).value == 1
    assert cs.score(rule, Watched(lambda rings: ending(rings, 1)), **options).value == 0


@settings(max_examples=40)
@given(settling_rules, st.integers(0, 8), st.integers(0, 30), st.integers(1, 70), seeds)
def test_both_tasks_follow_their_definitions(name, half, steps, samples, seed):
    rule, size = cs.Rule.parse(name), 2 * half + 1
    options = {"size": size, "steps": steps, "samples": samples, "rng": seed}
    density = Watched(cs.Density().endings)
    result = cs.score(rule, density, **options)
    rings = density.rings[:samples]
    ones, (last, after) = rings.sum(axis=1, dtype=int), last_two(rule, rings, steps).sum(axis=2)
    right = (last == size * (ones > half)) & (after == last)
    assert_array_equal(result.tried, np.bincount(ones, minlength=size + 1))
    assert_array_equal(result.solved, np.bincount(ones[right], minlength=size + 1))
    blinking = np.isin(last, (0, size)) & (after == size - last)
    assert cs.score(rule, "synchronisation", **options).value == blinking.mean()


def test_blinking_is_not_an_answer():
    assert cs.score("W1", size=1, steps=2, samples=100).value == 0
    assert cs.score("W204", size=1, steps=2, samples=100).value == 1


def test_traffic_then_majority_classifies_every_odd_ring():
    """Fukś, Physical Review E 55 (1997)."""
    size = 13
    rings = np.arange(2**size)[:, None] >> np.arange(size) & 1
    final = cs.run("W232", cs.run("W184", rings, (size - 2) // 2), (size - 1) // 2)
    assert (final == (rings.sum(axis=1, keepdims=True) > size // 2)).all()


@pytest.mark.parametrize(
    ("name", "size", "published"),
    [("majority", 149, 0), ("phi_exp", 149, 0.652), ("gkl", 149, 0.816), ("phi_par", 599, 0.725)],
)
def test_published_scores(name, size, published):
    assert cs.score(name, size=size, samples=20_000, rng=0).value == pytest.approx(
        published, abs=0.015
    )


def test_a_rule_that_always_says_no_scores_the_binomial_tail():
    result = cs.score("W0", cs.Density(0.45), size=51, samples=200_000, rings="unbiased", rng=0)
    assert result.low < stats.binom.cdf(22, 51, 0.5) < result.high


@pytest.mark.parametrize(
    ("rings", "share"), [("unbiased", 1), ("uniform", 0), ("mixed", 0.5), (0.2, 0.2)]
)
def test_every_ring_comes_as_often_as_it_should(rings, share):
    task, ones = Watched(lambda rings: [(0, 0)]), np.bitwise_count(np.arange(32))
    cs.score("W0", task, size=5, steps=1, samples=64_000, rings=rings, rng=1)
    counts = np.bincount(task.rings @ 2 ** np.arange(5), minlength=32)
    chances = share / 32 + (1 - share) / 6 / np.bincount(ones)[ones]
    assert stats.chisquare(counts, 64_000 * chances).pvalue > 1e-3


def test_intervals_are_wilsons():
    for successes in (0, 1, 37, 100):
        expected = stats.binomtest(successes, 100).proportion_ci(method="wilson")
        assert_allclose(wilson(successes, 100)[1:], expected, atol=1e-12)


def test_lists_and_threads_change_nothing():
    names = ["gkl", "W184", "phi_par"] * 20
    together = cs.score(names, size=61, samples=5000, threads=5, rng=3)
    for index in (0, 1, 59):
        alone = cs.score(names[index], size=61, samples=5000, threads=1, rng=3)
        assert_array_equal(together.solved[index], alone.solved)
        assert (together.low[index], together.high[index]) == (alone.low, alone.high)
    table = together.to_frame()
    assert table.samples.sum() == 60 * 5000
    assert (table.value * table.samples).sum() == pytest.approx(together.value.sum() * 5000)


def test_memory_does_not_grow_with_the_samples():
    def peak(samples):
        tracemalloc.start()
        cs.score("W0", samples=samples, threads=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(1_000_000) < 1.2 * peak(50_000)


RADIUS_3 = "[cs.score(['gkl', 'das'], size=33, samples=999, rng=0)]"
OTHER_STEPPERS = """[
    cs.score(['parity_2025', 'parity_2025@m0.99', 'gkl@n0.01'], size=5, samples=999, rng=0),
    cs.score(['gkl_2d', 'toom@m@n0.01'], size=(7, 5), samples=999, rng=0),
    cs.score(
        cs.Rule.from_function(lambda row: sorted(row)[2], states=4, dimensions=1, radius=2),
        cs.Plurality(4), size=7, samples=999, rng=0,
    ),
    cs.evolve(size=7, update='serial', noise=0.01, generations=3, test_sizes=[], rng=0).score,
]"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names the features of x86")
@pytest.mark.parametrize("feature", ["sse2", "ssse3", "avx2", "avx512bw"])
@pytest.mark.parametrize(
    "scores",
    [RADIUS_3, pytest.param(OTHER_STEPPERS, marks=pytest.mark.slow)],
    ids=["radius 3", "others"],
)
def test_older_processors_give_the_same_bits(feature, scores):
    from llvmlite.binding import get_host_cpu_features

    if not get_host_cpu_features()[feature]:
        pytest.skip(f"this processor lacks {feature}")
    expression = f"[score.solved.tolist() for score in {scores}]"
    older = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": f"+{feature}"}
    command = [sys.executable, "-c", f"import cellsteer as cs; print({expression})"]
    assert subprocess.check_output(command, env=older, text=True).strip() == str(eval(expression))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"size": 150}, "tied vote.*151"),
        ({"size": 15, "task": cs.Density(0.2)}, "tied vote, with 3 ones"),
        ({"size": 10**7 + 1}, "size="),
        ({"rule": "life"}, "a rule for a lattice, and size=149 is a ring"),
        ({"rule": "hex:005f0"}, "hex"),
        ({"rule": []}, "empty"),
        ({"rule": [0, 1] * 64}, "from_table"),
        ({"samples": 0}, "samples=0"),
        ({"samples": 10**11}, "samples=100000000000 is out of range"),
        ({"steps": 10**11}, "lower samples, steps or size"),
        ({"rings": "easy"}, "'unbiased' or 'uniform'"),
        ({"task": "sorting"}, "task='sorting'"),
        ({"task": cs.Density}, "not a task"),
        ({"task": Watched(lambda rings: rings)}, "list of pairs"),
        ({"task": Watched(lambda rings: [(2, 2)])}, "neither 0 nor 1"),
        ({"task": Watched(lambda rings: [(rings[:, 0], 0)])}, "one value a start"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(cs.InputError, match=message):
        cs.score(**{"rule": "gkl", **changes})


def test_a_plot_pools_rare_densities():
    result = cs.score("W0", samples=2000, rng=0)
    densities, values = result.plot().lines[0].get_data()
    assert 15 < len(densities) < len(result.to_frame()) - 10
    assert_array_equal(values, densities < 0.5)
