"""Each task against its definition and known figures, and users' tasks beside the built-in ones."""

import numpy as np
import pytest
from evolution.truths import Question, all_cells
from numpy.testing import assert_array_equal
from scipy import stats

import cellsteer as cs


def constant(state, states, dimensions=1):
    return cs.Rule.from_counts(lambda *_: state, states=states, dimensions=dimensions, counted=[])


def on_every_start(task, shape, states=2):
    """Return a task whose starts, in each call for 128 or more, are all that there are."""

    def starts(shape, count, difficulty, rng):
        return np.resize(all_cells(shape, states), (count, *shape))

    return Question(task.endings, starts=starts, states=states)


def test_traffic_then_majority_scores_exactly_1():
    assert cs.score(cs.Schedule([("W184", 73), ("W232", 74)]), size=149, rng=0).value == 1
    assert cs.score("W184 for 73 then W232", steps=147, samples=500, rng=0).value == 1
    assert cs.score("W184 for 5 then W232", samples=500, rng=0).value < 0.5


def test_the_parity_rule_of_2013_fails_on_thirteen_rings_and_that_of_2025_on_none():
    result = cs.score(["parity_2025", "parity_2013"], "parity", size=13, samples=2**16, rng=0)
    assert (result.steps, result.value[0]) == (676, 1)
    assert result.low[1] < 1 - 13 / 2**13 < result.high[1]
    assert np.flatnonzero(result.tried - result.solved[1]).tolist() == [6]
    assert result.baseline == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("rule", "steps", "known"), [("toom", 882, 0.490), ("gkl_2d", 200, 0.612)])
def test_known_scores_on_a_lattice(rule, steps, known):
    result = cs.score(rule, size=(21, 21), steps=steps, samples=20_000, rng=0)
    assert result.value == pytest.approx(known, abs=0.012)
    assert result.baseline == pytest.approx(0.5, abs=0.012)


@pytest.mark.parametrize("shape", [(7,), (3, 3), (1, 5), (17, 17)])
def test_votes_and_parity_count_every_cell(shape):
    size = np.prod(shape)
    starts = np.less.outer(np.arange(size), np.arange(size + 1)).T.reshape(-1, *shape)
    ones = np.arange(size + 1)
    for task, answers in (cs.Density(), 2 * ones > size), (cs.Parity(), ones % 2):
        ((last, after),) = task.endings(starts.astype(np.uint8))
        assert_array_equal([np.ravel(last), np.ravel(after)], [answers, answers])


def test_a_lattice_synchronises_if_it_blinks():
    blink = cs.Rule.from_counts(lambda cell, counts: int(cell + counts[1] == 0))
    result = cs.score([blink, constant(0, 2, 2)], "synchronisation", size=(3, 2), rng=0)
    assert (result.value.tolist(), result.baseline) == ([1, 0], 0)


@pytest.mark.parametrize(("shape", "identity"), [((6,), "W204"), ((2, 2), "B/S012345678")])
def test_two_starts_are_already_a_checkerboard(shape, identity):
    result = cs.score(identity, cs.Checkerboard(), size=shape, samples=20_000, rng=0)
    assert result.low < 2 / 2 ** np.prod(shape) < result.high
    assert result.baseline == result.value


def test_a_checkerboard_must_rest_and_stripes_are_none():
    def score(rule, cells):
        task = Question(cs.Checkerboard().endings, starts=lambda _, count, *__: [cells] * count)
        return cs.score(rule, task, size=(4, 6), steps=2, samples=10).value

    rows, columns = np.indices((4, 6))
    keep, invert = "B/S012345678", "B012345678/S"
    assert score(keep, (rows + columns) % 2) == score(keep, (rows + columns + 1) % 2) == 1
    assert score(keep, rows % 2) == score(keep, columns % 2) == 0
    assert score(invert, (rows + columns) % 2) == 0


@pytest.mark.parametrize("states", [3, 4, 5])
def test_any_of_the_commonest_states_wins_a_plurality(states):
    shape = (4,) if states == 3 else (3,)
    cells, task = all_cells(shape, states), cs.Plurality(states)
    votes = np.array([np.bincount(each, minlength=states) for each in cells])
    answers = np.array([np.ravel(last) for last, _ in task.endings(cells.astype(np.uint8))]).T
    assert list(map(set, answers)) == [set(np.flatnonzero(each == each.max())) for each in votes]
    rules = [constant(state, states) for state in range(states)]
    result = cs.score(rules, on_every_start(task, shape, states), size=shape, samples=len(cells))
    assert_array_equal(result.value, (votes.max(axis=1) == votes.T).mean(axis=1))


@pytest.mark.parametrize("states", [3, 9])
@pytest.mark.parametrize("shape", [(49,), (5, 7)])
def test_the_baseline_of_a_plurality_is_the_best_constant_rule(states, shape):
    rules = [constant(state, states, len(shape)) for state in range(states)]
    for seed in range(3):
        result = cs.score(rules, cs.Plurality(states), size=shape, steps=1, samples=200, rng=seed)
        assert result.baseline == result.value.max()


def test_plurality_starts_are_fair_and_easier_ones_have_a_clearer_winner():
    hard, easy = (
        cs.Plurality().starts((9, 11), 2000, difficulty, np.random.default_rng(0))
        for difficulty in (1, 0)
    )
    assert stats.chisquare(np.bincount(hard.ravel())).pvalue > 1e-3
    votes = np.array([np.bincount(each.ravel(), minlength=3) for each in easy])
    assert stats.chisquare(np.bincount(votes.argmax(axis=1))).pvalue > 1e-3
    assert votes.max(axis=1).mean() / 99 == pytest.approx(2 / 3, abs=0.03)


@pytest.mark.parametrize(
    ("task", "rule", "size", "steps"),
    [
        ("density", "gkl", 149, 298),
        ("parity", "gkl", 21, 4 * 21**2),
        ("checkerboard", "toom", (20, 20), 200),
        (Question(lambda _: [(0, 0)], default_size=(3, 8)), "toom", (3, 8), 80),
        (Question(lambda _: [(0, 0)], default_size=8, default_steps=sum), "gkl", 8, 8),
    ],
)
def test_a_task_has_its_own_size_and_steps(task, rule, size, steps):
    result = cs.score(rule, task, samples=1)
    assert (result.size, result.steps) == (size, steps)


@pytest.mark.parametrize(("rings", "difficulty"), [("critical", 1), ("uniform", 0), (0.25, 0.25)])
def test_a_tasks_own_starts_are_the_ones_tried(rings, difficulty):
    def starts(shape, count, difficulty, rng):
        return np.broadcast_to(2 * (np.arange(8) < 8 * difficulty), (count, 8))

    task = Question(lambda cells: [(cells, cells)], starts=starts, states=3)
    rule = cs.Rule.from_function(lambda row: row[1], states=3, dimensions=1)
    result = cs.score(rule, task, size=8, samples=300, rings=rings, rng=0)
    assert result.solved[int(8 * difficulty)] == 300
    assert (result.critical_density, result.baseline) == (None, 1)


def test_a_tasks_own_starts_do_not_repeat():
    seen = []

    def starts(shape, count, difficulty, rng):
        seen.append(rng.integers(0, 2, (count, *shape)))
        return seen[-1]

    for seed in (0, 1):
        cs.score("W0", Question(lambda _: [(0, 0)], starts=starts), size=64, samples=500, rng=seed)
    assert len(np.unique(np.vstack(seen), axis=0)) >= 1000


class Vote:
    scalable = True

    def endings(self, starts):
        answer = starts.mean(axis=tuple(range(1, starts.ndim)), keepdims=True) > 0.5
        return [(answer, answer)]


def copy_of(task, *names):
    own = {name: getattr(task, name) for name in ("scalable", *names)}
    return Question(lambda starts: task.endings(starts), **own)


COPIES = {
    "density on a ring": ("density", Vote(), 21),
    "density on a lattice": ("density", Vote(), (3, 5)),
    "synchronisation": ("synchronisation", Question(lambda _: [(0, 1), (1, 0)], scalable=True), 9),
    "parity": ("parity", copy_of(cs.Parity(), "default_steps"), 3),
    "checkerboard": ("checkerboard", copy_of(cs.Checkerboard()), (2, 4)),
    "plurality": ("plurality", copy_of(cs.Plurality(), "states", "starts"), 5),
}


@pytest.mark.parametrize("method", ["classic", pytest.param("islands", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("name", "copy", "size"), COPIES.values(), ids=COPIES)
def test_a_users_copy_of_a_task_gets_the_very_same_search_and_score(name, copy, size, method):
    built_in, own = (
        cs.evolve(task, method=method, size=size, generations=2, test_sizes=[], rng=0)
        for task in (name, copy)
    )
    assert (own.best, own.symmetry) == (built_in.best, built_in.symmetry)
    assert_array_equal(own.history, built_in.history)
    assert_array_equal(own.score.solved, built_in.score.solved)
    assert own.score.baseline == built_in.score.baseline
