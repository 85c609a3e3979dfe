"""Filters against SciPy and a slow, obvious version, and their file."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import cellsteer as cs
from cellsteer.evolution.images import layers
from cellsteer.evolution.images.fitness import (
    Example,
    LayerFitness,
    ThresholdFitness,
    TileFitness,
    rule_of,
)
from cellsteer.evolution.images.symmetry import GENES, SYMMETRIC
from cellsteer.evolution.islands import TrialSet

MAJORITY = cs.Rule.from_function(lambda block: block.sum() >= 5)
WEIGHTS = 2 ** np.arange(8, -1, -1).reshape(3, 3)
cases = given(
    seed=st.integers(0, 2**32),
    shape=st.tuples(st.integers(1, 40), st.integers(1, 32)),
    steps=st.integers(1, 4),
)


def slow_layers(rule, shades, steps):
    cells = (shades >= np.arange(1, 256)[:, None, None]).astype(int)
    for _ in range(steps):
        cells = rule.table[ndimage.correlate(cells, WEIGHTS[None], mode="nearest")].astype(int)
    return cells


def random_case(seed, shape):
    rng = np.random.default_rng(seed)
    return rng.integers(2, size=GENES, dtype=np.uint8), *rng.integers(2, 256, (2, *shape), np.uint8)


def test_the_classes_are_the_orbits_of_the_square():
    assert GENES == 2 * (256 + 2 * 4 + 16 + 4 * 32) // 8  # Burnside's lemma: 51 for each centre.
    for code in range(512):
        block = (code & WEIGHTS) > 0
        for image in (block.T, block[::-1]):
            assert SYMMETRIC.labels[WEIGHTS[image].sum()] == SYMMETRIC.labels[code]


def test_majority_on_every_layer_is_the_median_filter(monkeypatch):
    monkeypatch.setattr(layers, "_CELLS_A_BATCH", 50_000)
    shades = np.random.default_rng(0).integers(256, size=(37, 70), dtype=np.uint8)
    done = []
    twice = cs.ImageFilter(MAJORITY, 2).apply(shades, progress=done.append)
    assert np.array_equal(twice, ndimage.median_filter(ndimage.median_filter(shades, 3), 3))
    assert len(done) > 1
    assert done == sorted(done)
    assert done[-1] == 1


@cases
def test_any_rule_agrees_with_all_255_layers_run_slowly(seed, shape, steps):
    genome, shades, _ = random_case(seed, shape)
    found = cs.ImageFilter(rule_of(genome), steps)
    slow = slow_layers(found.rule, shades, steps)
    assert np.array_equal(found.apply(shades), slow.sum(axis=0))
    assert np.array_equal(found.apply(shades >= 128), slow[127])


@cases
def test_fitness_is_kappa_over_all_layers(seed, shape, steps):
    genome, shades, wanted = random_case(seed, shape)
    examples = [Example(shades, wanted), Example(shades.T, wanted.T)]
    fitness = LayerFitness(examples) if steps == 1 else TileFitness(examples, steps, 0)
    ours = slow_layers(rule_of(genome), shades, steps)
    theirs = slow_layers(rule_of(genome), wanted, 0)
    assert fitness(genome[None], TrialSet(1, 1.0, np.uint64(0))) == pytest.approx(
        [slow_kappa(ours, theirs)], abs=1e-9
    )


@cases
def test_a_thresholded_fitness_is_kappa_at_the_best_threshold(seed, shape, steps):
    genome, shades, wanted = random_case(seed, shape)
    ours = slow_layers(rule_of(genome), shades, 1).sum(axis=0)
    best = max(slow_kappa(ours >= level, wanted > 127) for level in range(1, 256))
    fitness = ThresholdFitness([Example(shades, wanted)], 0)
    assert fitness(genome[None], TrialSet(1, 1.0, np.uint64(0))) == pytest.approx([best], abs=1e-9)


def slow_kappa(ours, theirs):
    right, p, q = (ours == theirs).mean(), ours.mean(), theirs.mean()
    by_chance = p * q + (1 - p) * (1 - q)
    return (right - by_chance) / (1 - by_chance) if 0 < q < 1 else right


def test_a_version_1_file_keeps_its_meaning(tmp_path):
    document = {"format": "cellsteer-filter", "version": 1, "rule": "B5678/S45678", "steps": 1}
    (tmp_path / "filter.json").write_text(json.dumps(document))
    _, shades, _ = random_case(0, (9, 9))
    result = cs.load_filter(tmp_path / "filter.json").apply(shades)
    assert np.array_equal(result, ndimage.median_filter(shades, 3))


@pytest.mark.parametrize("rule", ["W110", "life@s", cs.Rule.from_function(lambda b: b[0, 0])])
def test_a_rule_that_cannot_filter_is_refused(rule):
    with pytest.raises(cs.InputError, match=r"(cannot filter|filtering) pictures"):
        cs.ImageFilter(rule)


def test_a_saved_filter_loads(tmp_path):
    saved = cs.ImageFilter(rule_of(random_case(0, (1, 1))[0]), 3, {"seed": 7}, threshold=9)
    saved.save(tmp_path / "filter.json")
    loaded = cs.load_filter(tmp_path / "filter.json")
    assert (loaded, loaded.origin) == (saved, {"seed": 7})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "cellsteer-strategy"}, "not a filter file"),
        ({"version": 3}, "upgrade cellsteer"),
        ({"threshold": 0}, "threshold=0 is out of range"),
        ({"version": "1"}, "not an integer"),
        ({"steps": 0}, "steps=0 is out of range"),
        ({"steps": "2"}, "not an integer"),
        ({"rule": 110}, "not a rule's text"),
        ({"rule": "W110"}, "is one-dimensional"),
        ({"origin": []}, "not a JSON object"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, change, message):
    document = {"format": "cellsteer-filter", "version": 1, "rule": "life", "steps": 1}
    (tmp_path / "filter.json").write_text(json.dumps(document | change))
    with pytest.raises(cs.InputError, match=rf"filter\.json.*{message}"):
        cs.load_filter(tmp_path / "filter.json")
