"""The packed engine gives the bits of the obvious one, however the work is cut up."""

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.engines.cpu import setups
from cellsteer.jit import threads
from examples import (
    boundaries,
    heights,
    in_any_order,
    lattice_rules,
    probabilistic_rules,
    probabilities,
    ring_rules,
    seeds,
    soup,
    widths,
)


def assert_follows_reference(rule, cells, steps, boundary, seed=0, every=1, **options):
    expected = reference.history(rule, cells, steps, boundary, seed)
    if cells.shape[-1] == 1:  # Replicas of that width would look like a channel.
        cells, expected = cells[0], expected[:, 0]
    found = cs.simulate(
        rule, cells, steps, every=every, frames=True, boundary=boundary, rng=seed, **options
    )
    assert_array_equal(found.frames, expected[::every])
    assert_array_equal(found.cells, expected[-1])
    means = expected[::every].mean(axis=tuple(range(-found.rule.dimensions, 0)))
    assert_array_equal(found.density, means.T)


@settings(max_examples=300)
@given(lattice_rules, heights, widths, st.integers(1, 3), boundaries, st.integers(1, 3), seeds)
def test_lattices(rule, height, width, replicas, boundary, every, seed):
    assert_follows_reference(rule, soup((replicas, height, width), seed), 4, boundary, every=every)


@settings(max_examples=300)
@given(ring_rules, widths, st.integers(1, 20), boundaries, seeds)
def test_rings(rule, size, replicas, boundary, seed):
    assert_follows_reference(rule, soup((replicas, size), seed), 4, boundary)


@given(
    in_any_order(lattice_rules | probabilistic_rules), st.integers(1, 10), widths, boundaries, seeds
)
def test_random_updates_of_lattices(rule, height, width, boundary, seed):
    height = min(height, 1 + 200 // width)
    assert_follows_reference(rule, soup((2, height, width), seed), 2, boundary, seed)


@settings(max_examples=50)
@given(in_any_order(ring_rules), widths, st.integers(1, 10), boundaries, seeds)
def test_random_updates_of_rings(rule, size, replicas, boundary, seed):
    assert_follows_reference(rule, soup((replicas, size), seed), 2, boundary, seed)


@given(
    st.tuples(widths) | st.tuples(st.integers(1, 10), widths),
    st.lists(probabilities, min_size=1, max_size=3),
    seeds,
)
def test_random_cells(shape, densities, seed):
    for replica, cells in enumerate(cs.random_cells(shape, densities, rng=seed)):
        key = reference.replica_key(seed, replica)
        expected = reference.coins(np.full(shape, densities[replica]), key, reference.START, 0)
        assert_array_equal(cells, expected)


@settings(max_examples=12)
@given(lattice_rules | ring_rules, widths, boundaries, seeds)
def test_a_rules_own_circuit(rule, width, boundary, seed):
    cs.compile_rule(rule)
    shape = (40, width) if rule.dimensions == 1 else (2, 40, width)
    assert_follows_reference(rule, soup(shape, seed), 3, boundary)


@pytest.fixture
def thin_slabs(monkeypatch):
    """Cut small lattices as if they were large, and use threads for the smallest job."""
    monkeypatch.setattr(setups, "_CACHED_BYTES", 20)
    monkeypatch.setattr(setups, "_FEWEST_SLAB_ROWS", 6)
    monkeypatch.setattr(setups, "_ROWS_A_MARGIN_ROW", 2)
    monkeypatch.setattr(threads, "_SECONDS_WORTH_A_THREAD", 1e-12)


@pytest.mark.usefixtures("thin_slabs")
@pytest.mark.parametrize("boundary", ["periodic", "dead"])
@pytest.mark.parametrize(
    "rule", ["B2-a/S12", "B03/S23", "life@m0.7", "P:" + ",".join(["0.9,0.2"] * 5)]
)
@pytest.mark.parametrize(
    ("shape", "steps", "every", "count"),
    [((1, 13, 70), 10, 1, 1), ((2, 37, 5), 7, 3, 3), ((1, 50, 9), 12, 4, 4), ((3, 24, 3), 0, 1, 2)],
)
def test_slabs(rule, shape, steps, every, count, boundary):
    rule = cs.Rule.parse(rule)
    assert_follows_reference(rule, soup(shape), steps, boundary, every=every, threads=count)


@pytest.mark.parametrize("boundary", ["periodic", "dead"])
def test_a_lattice_that_outgrows_the_cache(boundary):
    life = cs.Rule.parse("life")
    assert_follows_reference(life, soup((1, 701, 7001)), 15, boundary, every=7, threads=3)
