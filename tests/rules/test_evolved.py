"""The catalogue of our own rules, against a plain NumPy stepper and against the search."""

import numpy as np
import pytest
from scipy import stats

import cellsteer as cs
from cellsteer.rules.evolved import TEST_SEED

ENTRIES = pytest.mark.parametrize("entry", cs.EVOLVED.values(), ids=cs.EVOLVED)


def step(table, cells):
    """Step (*sides, samples) cells by a table of the whole row or square."""
    axes = tuple(range(cells.ndim - 1))
    side = round(np.log2(len(table)) ** (1 / len(axes)))
    wrapped = np.pad(cells, [(side // 2,) * 2] * len(axes) + [(0, 0)], mode="wrap")
    codes = np.zeros(cells.shape, np.uint16)
    for corner in np.ndindex((side,) * len(axes)):
        codes += codes
        codes += wrapped[tuple(map(slice, corner, np.add(corner, cells.shape[:-1])))]
    return table.take(codes)


def solved_by_numpy(entry, score, samples):
    rng, rule = np.random.default_rng(0), entry.rule
    cells = start = rng.integers(0, 2, (*np.ravel(score.size), samples), np.uint8)
    for time in range(score.steps):
        cells = step(rule.table, cells)
        if rule.noise and time < score.steps * 9 // 10:
            cells ^= rng.random(cells.shape, np.float32) < rule.noise
    first, last, after = (
        each.reshape(-1, samples).mean(axis=0) for each in (start, cells, step(rule.table, cells))
    )
    if entry.task == "synchronisation":
        return np.sum(abs(last - after) == 1)
    return np.sum((last == (first > 0.5)) & (after == last))


@ENTRIES
@pytest.mark.parametrize("updates", [10**7, pytest.param(10**9, marks=pytest.mark.slow)])
def test_a_plain_stepper_agrees_with_the_score(entry, updates):
    score = entry.scores[0]
    samples = max(20, updates // (np.prod(score.size) * score.steps))
    solved = solved_by_numpy(entry, score, samples)
    assert stats.binomtest(solved, samples, score.value).pvalue > 1e-3


@ENTRIES
def test_an_entry_is_whole(entry):
    own, *others = entry.scores
    assert len({score.size for score in entry.scores}) == 4
    assert own.size == entry.arguments.get("size", 149)
    assert own.samples >= 2**20
    assert all(score.interval[0] <= score.value <= score.interval[1] for score in others)
    assert entry.name not in cs.PUBLISHED
    assert entry.rule.with_noise(0).name == entry.name


@pytest.mark.slow
@ENTRIES
def test_the_smallest_size_gives_the_recorded_count(entry):
    score = min(entry.scores, key=lambda each: each.samples * each.steps * np.prod(each.size))
    options = {"size": score.size, "steps": score.steps, "samples": score.samples}
    assert cs.score(entry.rule, entry.task, **options, rng=TEST_SEED).solved.sum() == score.solved


@pytest.mark.slow
def test_the_shortest_call_finds_its_rule_again():
    """The others take many minutes. If this one fails, the search has changed under them all."""
    entry = cs.EVOLVED["evolved_synchronisation"]
    assert eval(entry.call).best == entry.rule
