"""Scores under noise, chances and update orders, against the exact Markov chain."""

import math
import tracemalloc

import numpy as np
import pytest
from evolution.truths import MOORE, VON_NEUMANN, Lookup, Question, all_cells, line, transitions
from numpy.testing import assert_array_equal
from scipy import stats

import cellsteer as cs
from cellsteer.base.streams import replica_keys
from cellsteer.engines.job import Job
from cellsteer.engines.trials import Tables
from cellsteer.evolution.problems import Problem
from cellsteer.rules.spaces import RuleSpace

WORLDS = {
    "radius 3": (line(3), 2, (5,)),
    "radius 4": (line(4), 2, (5,)),
    "moore": (MOORE, 2, (3, 2)),
    "3 states": (line(1), 3, (3,)),
    "4 states": (VON_NEUMANN, 4, (1, 3)),
}
# An order and its probability, the noise, the steps, and how many of those are noisy.
DYNAMICS = [
    (("parallel",), 0.1, 3, 2),
    (("parallel",), 1, 2, 1),
    (("parallel",), 0.02, 11, 9),
    (("mixed", 0.3), 0, 3, 0),
    (("mixed", 0.7), 0.2, 3, 2),
    (("mixed", 0.1), 0, 20, 0),
    (("serial",), 0, 2, 0),
    (("serial",), 0.2, 3, 2),
    (("shuffled",), 0, 2, 0),
    (("shuffled",), 0.2, 3, 2),
    (("shuffled",), 1, 2, 1),
]
ONE_THREAD = Job(True, 1, None)


def by_score(rule, task, shape, steps, start):
    samples = 4096
    return cs.score(rule, task, size=shape, steps=steps, samples=samples, rng=0).value, samples


def as_schedule(rule, *others):
    return by_score(cs.Schedule([(rule, 1), rule]), *others)


def as_genome(rule, task, shape, steps, start):
    """A batch takes its turns together, so it is worth only one sample."""
    space, groups = RuleSpace(rule.neighbourhood, rule.states, rule.order, rule.noise), 1000
    tables = Tables(np.tile(space.table_of(rule), (groups, 1, 1)), space)
    starts = np.repeat(start.astype(np.uint8).reshape(-1, 1), 64, axis=1)
    problem, origins = Problem.checked(task, shape, steps), replica_keys(0, groups)
    solved = problem.successes(tables, origins, 64, lambda *_: starts, ONE_THREAD)
    return solved.mean() / 64, groups * (1 if rule.order.in_turn else 64)


def from_one(start, states, endings):
    def starts(shape, count, difficulty, rng):
        return np.broadcast_to(start, (count, *shape))

    return Question(lambda _: endings, starts=starts, states=states)


def assert_likely(share, samples, chance):
    assert abs(share - chance) <= 4 * math.sqrt(abs(chance * (1 - chance)) / samples) + 1e-9


@pytest.mark.parametrize(
    "world",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name in ("radius 4", "moore")))
        for name in WORLDS
    ],
)
@pytest.mark.parametrize(("order", "noise", "steps", "noisy"), DYNAMICS, ids=str)
def test_every_path_follows_the_markov_chain(world, order, noise, steps, noisy):
    offsets, states, shape = WORLDS[world]
    truth, cells = Lookup(offsets, states, 3, calm=0.3), all_cells(shape, states)
    rule, outputs = truth.rule.with_update(*order).with_noise(noise), truth.step(cells)
    loud, quiet = (transitions(outputs, states, rule, each) for each in (noise, 0))
    first = int((outputs != cells).reshape(len(cells), -1).sum(axis=1).argmax())
    chances = np.linalg.multi_dot([np.eye(len(cells)), *[loud] * noisy, *[quiet] * (steps - noisy)])
    ranked = np.argsort(-chances[first])
    for chosen in ranked[:1], ranked[1:5]:
        task = from_one(cells[first], states, [(cells[each], outputs[each]) for each in chosen])
        for path in by_score, as_schedule, as_genome:
            result = path(rule, task, shape, steps, cells[first])
            assert_likely(*result, chances[first, chosen].sum())


@pytest.mark.parametrize("path", [by_score, as_schedule, as_genome])
@pytest.mark.parametrize("update", ["parallel", "shuffled"])
@pytest.mark.parametrize(("steps", "noisy"), [(0, 0), (1, 0), (2, 1), (10, 9), (11, 9), (21, 18)])
def test_noise_stops_for_the_last_tenth_of_the_steps(path, update, steps, noisy):
    rule, start = cs.Rule.parse("W204@n1").with_update(update), np.array([0, 1, 1, 0, 1])
    end = start ^ noisy % 2
    assert path(rule, from_one(start, 2, [(end, end)]), 5, steps, start)[0] == 1


@pytest.mark.parametrize("path", [by_score, as_schedule, as_genome])
@pytest.mark.parametrize("rule", ["W170@s", "W170@r@n0.5", "W170@m0"])
def test_the_confirming_step_is_parallel_and_quiet(path, rule):
    start = np.array([0, 1, 1, 0, 1])
    task = from_one(start, 2, [(start, np.roll(start, -1))])
    assert path(cs.Rule.parse(rule), task, 5, 0, start)[0] == 1


@pytest.mark.parametrize("path", [by_score, as_schedule, as_genome])
@pytest.mark.parametrize("noise", [1e-300, 1e-9, 2e-4])
def test_tiny_noise_is_as_rare_as_it_should_be(path, noise):
    start = np.zeros(75, int)
    task, rule = from_one(start, 2, [(0, 0)]), cs.Rule.parse("W204").with_noise(noise)
    unchanged = (1 + (1 - 2 * noise) ** 27) / 2
    assert_likely(*path(rule, task, 75, 30, start), unchanged**75)


def test_each_cell_of_a_long_ring_takes_its_own_turns():
    start = np.zeros(75, int)
    rule, task = cs.Rule.parse("W255@m0.8"), from_one(start, 2, [(1, 1)])
    assert_likely(*by_score(rule, task, 75, 3, start), (1 - 0.2**3) ** 75)


def test_the_starts_of_a_batch_meet_independent_noise():
    space, groups = RuleSpace(cs.Rule.parse("W204").neighbourhood, noise=0.1), 4000
    tables = Tables(np.tile(space.table_of(cs.Rule.parse("W204")), (groups, 1, 1)), space)
    problem = Problem.checked(Question(lambda starts: [(starts, starts)]), 5, 2)
    starts = problem.mixed_starts("unbiased", 0.5)
    solved = problem.successes(tables, replica_keys(0, groups), 64, starts, ONE_THREAD)
    assert solved.var() == pytest.approx(stats.binom.var(64, 0.9**5), rel=0.1)


def test_a_rules_own_chances_act_in_every_step():
    rule = cs.Rule.from_function(lambda row: 0.9 if row[1] else 0.6, dimensions=1)
    start, alive = np.zeros(3, int), 0.6 * 0.9 + 0.4 * 0.6
    assert_likely(*by_score(rule, from_one(start, 2, [(1, 1)]), 3, 2, start), (alive * 0.9) ** 3)


RANDOM = ["gkl@n0.01", "gkl@m0.9@n0.003", "parity_2025@n0.001", "gkl@s", "gkl@n0.01 for 9 then gkl"]


@pytest.mark.parametrize("task", ["density", cs.Plurality(2)], ids=str)
def test_lists_and_threads_change_no_result(task, monkeypatch):
    options = {"task": task, "size": 21, "samples": 1000, "rng": 3}
    alone = [cs.score(rule, threads=1, **options).solved for rule in RANDOM]
    monkeypatch.setattr("cellsteer.engines.cpu.trials._CELLS_A_TILE", 21 * 64 * 3)
    assert_array_equal(cs.score(RANDOM * 2, threads=3, **options).solved, alone * 2)


@pytest.mark.parametrize("task", ["density", cs.Plurality(2)], ids=str)
def test_one_more_sample_adds_one_result_and_changes_no_other(task):
    counts = [1, 2, 3, 63, 64, 65, 66, 127, 128, 129, 130]
    results = {n: cs.score(RANDOM, task, size=21, samples=n, rng=4) for n in counts}
    for count in (n for n in counts if n + 1 in counts):
        fewer, more = results[count], results[count + 1]
        added, gained = more.tried - fewer.tried, more.solved - fewer.solved
        assert np.abs(added).sum() == 1
        assert ((gained == 0) | (gained == added)).all()


@pytest.mark.parametrize(
    ("rule", "task"),
    [("toom@n0.01", "density"), ("toom@s", "density"), ("toom", cs.Plurality(2))],
)
def test_memory_does_not_grow_with_the_samples(rule, task, monkeypatch):
    def peak(samples):
        tracemalloc.start()
        cs.score(rule, task, size=(9, 9), steps=2, samples=samples, threads=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    monkeypatch.setattr("cellsteer.engines.cpu.trials._CELLS_A_TILE", 2**17)
    peak(1)
    assert peak(40_000) < 1.3 * peak(4000)
