"""The engine against other programs, and against mathematics."""

import math

import cellpylib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import bgolly, needs_bgolly
from scipy import ndimage, stats

import cellsteer as cs
from cellsteer.base import streams
from examples import soup


@needs_bgolly
@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (33, 130), (64, 64)])
@pytest.mark.parametrize("rule", ["B3/S23", "B3678/S34678", "B2/S013V", "B2/S34H", "B3-j4z/S2-a3"])
def test_golly_agrees(rule, shape):
    cells = soup(shape, seed=1)
    assert_array_equal(cs.run(rule, cells, steps=50), bgolly(rule, cells, 50))


@pytest.mark.parametrize("number", [30, 54, 110, 151])
def test_cellpylib_agrees_on_rings(number):
    cells = soup((1, 101)).astype(int)
    expected = cellpylib.evolve(cells, 40, lambda n, c, t: cellpylib.nks_rule(n, number))
    assert_array_equal(cs.history(f"W{number}", cells[0], steps=39), expected)


def test_cellpylib_agrees_on_life():
    cells = soup((1, 12, 17)).astype(int)
    expected = cellpylib.evolve2d(cells, 9, cellpylib.game_of_life_rule)
    assert_array_equal(cs.history("life", cells[0], steps=8), expected)


def test_rule_90_draws_pascals_triangle():
    start = np.zeros(301, np.uint8)
    start[150] = 1
    row = cs.run("W90", start, steps=101, boundary="dead")
    assert row[49:252:2].tolist() == [math.comb(101, k) % 2 for k in range(102)]


def test_a_glider_crosses_a_torus_and_every_band_of_it():
    cells = np.zeros((1500, 2100), np.uint8)
    cells[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    assert_array_equal(cs.run("life", cells, steps=4 * 2200), np.roll(cells, 2200, axis=(0, 1)))


def test_a_b0_rule_fills_empty_space():
    assert cs.history("B0/S", np.zeros((5, 5)), steps=3).mean(axis=(1, 2)).tolist() == [0, 1, 0, 1]


def test_draws_are_splitmix64():
    origin = np.array([1234567], np.uint64)
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert streams.draw(origin, np.arange(3)).tolist() == published


@pytest.mark.parametrize("density", [0.001, 0.3, 0.5, 0.97])
def test_random_cells_are_independent_coins(density):
    cells = cs.random_cells((300, 333), density, replicas=20, rng=1)
    assert stats.binomtest(int(cells.sum()), cells.size, density).pvalue > 1e-3
    for axis, distance in [(0, 1), (1, 1), (1, 8), (2, 1), (2, 64)]:
        other = np.roll(cells, distance, axis)
        assert abs(np.corrcoef(cells.ravel(), other.ravel())[0, 1]) < 4 / math.sqrt(cells.size)


def test_a_probabilistic_rule_has_its_probabilities():
    wanted = np.linspace(0, 1, 10)
    cells = soup((1000, 1000))
    totals = ndimage.convolve(cells, np.ones((3, 3), np.uint8), mode="wrap")
    after = cs.run(cs.Rule.from_table(wanted), cells, steps=1, rng=0)
    assert_allclose([after[totals == m].mean() for m in range(10)], wanted, atol=0.01)


@pytest.mark.parametrize(("suffix", "missed"), [("@s", math.exp(-1)), ("@m0.3", 0.7)])
def test_the_share_of_cells_that_a_step_misses(suffix, missed):
    start = np.ones((400, 500), np.uint8)
    density = cs.simulate(f"B/S{suffix}", start, steps=3, rng=0).density
    assert_allclose(density, missed ** np.arange(4), atol=0.004)


def test_one_seed_gives_unrelated_starts_and_turns():
    start = cs.random_cells((500, 500), rng=3)
    assert cs.run("B/S@m", start, steps=1, rng=3).mean() == pytest.approx(0.25, abs=0.004)
