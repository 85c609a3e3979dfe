"""What evolution learns from examples, judged on pictures that it never saw."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data, feature

import cellsteer as cs

SEEN, UNSEEN = (cs.random_cells((96, 96), rng=seed) > 0 for seed in (0, 1))


def outline(picture):
    return picture & ~ndimage.binary_erosion(picture, border_value=1)


def test_edge_finding_is_learned_exactly():
    found = cs.evolve_filter(SEEN, outline(SEEN), rng=0)
    assert (found.steps, found.origin["error_after"]) == (1, 0)
    assert np.array_equal(found.apply(UNSEEN), outline(UNSEEN))


def test_grey_examples_teach_the_median_filter():
    shades = np.random.default_rng(0).integers(256, size=(40, 40))
    found = cs.evolve_filter(shades, ndimage.median_filter(shades, 3), rng=0)
    assert found.rule == cs.Rule.from_function(lambda block: block.sum() >= 5)


def test_a_task_that_reaches_two_pixels_gets_two_steps():
    sparse = cs.random_cells((96, 96), 0.03, rng=0)
    found = cs.evolve_filter(sparse, ndimage.maximum_filter(sparse, 5), rng=0)
    assert (found.steps, found.origin["error_after"]) == (2, 0)


def test_what_the_examples_never_show_is_left_alone():
    blank = np.zeros((8, 8))
    assert np.array_equal(cs.evolve_filter(blank, blank, rng=0).apply(UNSEEN), UNSEEN)


@pytest.mark.parametrize("grey", [False, True])
def test_denoising_beats_the_median_filter_and_the_input(grey):
    seen, unseen = (p if grey else p > p.mean() for p in (data.camera(), data.coins()))
    found = cs.evolve_filter(cs.salt_and_pepper(seen, 0.05, rng=0), seen, steps=1, rng=0)
    noisy = cs.salt_and_pepper(unseen, 0.05, rng=1)
    ours, *peers = (
        cs.image_error(result, unseen)
        for result in (found.apply(noisy), ndimage.median_filter(noisy, 3), noisy)
    )
    assert ours < min(peers)


@pytest.mark.parametrize("ink", [True, False], ids=["white lines", "black lines"])
def test_thin_edges_are_found_in_a_grey_photograph(ink):
    seen, unseen = data.camera()[60:260, 130:330], data.coins()
    edges = feature.canny(seen)
    found = cs.evolve_filter(seen, edges == ink, steps=1, generations=30, rng=0)
    assert found.origin["baseline"] == edges.mean()
    drawn, wanted = found.apply(unseen) == ink, feature.canny(unseen)
    assert (drawn & wanted).sum() > 0.4 * max(drawn.sum(), wanted.sum())


def test_the_recorded_measures_follow_their_definitions():
    given, wanted = np.random.default_rng(0).integers(256, size=(2, 12, 12, 3))
    found = cs.evolve_filter(given, wanted, steps=1, generations=5, rng=0)
    result = found.apply(given).astype(int)
    error, shuffled = abs(result - wanted).mean(), abs(np.subtract.outer(result, wanted)).mean()
    assert found.origin["error_after"] == pytest.approx(error / 255)
    assert found.origin["baseline"] == pytest.approx(abs(wanted - np.median(wanted)).mean() / 255)
    assert found.origin["agreement"] == pytest.approx(1 - error / shuffled)


def test_the_recorded_seed_replays_a_search_on_any_threads():
    pairs, done = ([SEEN, UNSEEN[:50]], [UNSEEN, SEEN[:50]]), []
    first = cs.evolve_filter(*pairs, steps=2, generations=3, threads=1, progress=done.append)
    again = cs.evolve_filter(*pairs, steps=2, generations=3, threads=2, rng=first.origin["seed"])
    assert (first, first.origin) == (again, again.origin)
    assert done == sorted(done)
    assert done[-1] == 1


@pytest.mark.parametrize(
    ("inputs", "wanted", "options", "message"),
    [
        ([SEEN], [SEEN[:5]], {}, r"inputs\[0\] is 96 wide and 96 high, but wanted\[0\] .* 5 high"),
        ([SEEN, SEEN], SEEN, {}, "inputs has 2 pictures and wanted has 1"),
        ([], [], {}, r"inputs has shape \(0,\)"),
        (np.zeros((3, 4, 5)), SEEN, {}, "give one picture"),
        (SEEN, SEEN, {"generations": 10**11}, "generations=1000"),
        (SEEN, SEEN, {"steps": 65}, "steps=65"),
        (SEEN, SEEN, {"generations": 0}, "generations=0"),
    ],
)
def test_mistakes_are_named(inputs, wanted, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.evolve_filter(inputs, wanted, **options)


@pytest.mark.parametrize("dark", [False, True])
def test_grey_edges_are_learned_though_no_layer_of_them_matches(dark):
    given = np.random.default_rng(0).integers(0, 256, (12, 12), np.uint8).repeat(3, 0).repeat(3, 1)
    given = ndimage.uniform_filter(given, 4)
    edges = ndimage.morphological_gradient(given, 3)
    wanted = 255 - edges if dark else edges
    found = cs.evolve_filter(given, wanted, steps=1, generations=60, rng=0)
    assert cs.image_error(found.apply(given), wanted) < found.origin["baseline"] / 10
