"""Searches on lattices, with more states, under noise, and from given rules."""

import sys

import numpy as np
import pytest
from evolution.truths import Question
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.engines.job import Job
from cellsteer.engines.trials import RADIUS_3
from cellsteer.evolution.genomes import RuleGenomes
from cellsteer.evolution.islands import TrialSet
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.stages import Stage
from cellsteer.rules import names

QUICK = {"test_samples": 500, "test_sizes": (), "rng": 0}
METHODS = pytest.mark.parametrize(
    "method", ["classic", pytest.param("islands", marks=pytest.mark.slow)]
)
SPACES = {
    "moore": ({"size": (3, 5)}, (2, 2, 8, "parallel", 0)),
    "von neumann": ({"size": (3, 5), "neighbourhood": "von_neumann"}, (2, 2, 4, "parallel", 0)),
    "offsets": ({"size": 9, "neighbourhood": [-6, 1, 5]}, (1, 2, 3, "parallel", 0)),
    "radius 4": ({"size": 9, "radius": 4}, (1, 2, 8, "parallel", 0)),
    "memory": ({"size": (3, 3), "states": 3}, (2, 3, 4, "parallel", 0)),
    "plurality": ({"task": cs.Plurality(4), "size": 5}, (1, 4, 4, "parallel", 0)),
    "noise": ({"size": 9, "noise": 0.01}, (1, 2, 6, "parallel", 0.01)),
    "mixed": ({"size": (3, 3), "update_probability": 0.9}, (2, 2, 8, "mixed", 0)),
    "serial": ({"size": 9, "update": "serial", "noise": 0.01}, (1, 2, 6, "serial", 0.01)),
}


@METHODS
@pytest.mark.parametrize(("options", "kind"), SPACES.values(), ids=SPACES)
def test_a_winner_is_of_the_kind_asked_for_whatever_the_threads(method, options, kind):
    found, again = (
        cs.evolve(method=method, steps=6, generations=2, threads=threads, **options, **QUICK)
        for threads in (1, 3)
    )
    best = found.best
    dimensions, states, neighbours, *dynamics = kind
    assert (best.dimensions, best.states, best.update, best.noise) == (
        dimensions,
        states,
        *dynamics,
    )
    assert len(best.neighbourhood) <= neighbours
    assert len(best.neighbourhood) == neighbours or method == "islands"  # They may begin narrow.
    assert (found.from_random, found.start, found.size) == (True, (), options["size"])
    assert again.best == best
    assert_array_equal(again.history, found.history)
    replay = cs.score(
        str(best), found.task, size=found.size, steps=6, samples=500, rng=found.score.seed
    )
    assert_array_equal(replay.solved, found.score.solved)


@METHODS
def test_a_users_task_on_a_lattice_is_solved(method):
    task = Question(lambda cells: [(np.roll(cells, 1, 1), np.roll(cells, 2, 1))])
    options = {"size": (3, 4), "steps": 1, "neighbourhood": [(-1, 0), (0, 1)], "generations": 8}
    found = cs.evolve(task, method=method, **options, **QUICK)
    cells = cs.random_cells((9, 9), rng=0)
    assert_array_equal(cs.run(found.best, cells, 1), np.roll(cells, 1, 0))
    assert (found.score.value, found.symmetry) == (1, "swap")


@METHODS
def test_a_users_task_of_three_states_is_solved(method):
    task = Question(
        lambda cells: [((cells + 1) % 3, (cells + 2) % 3)],
        starts=lambda shape, count, difficulty, rng: rng.integers(0, 3, (count, *shape)),
        states=3,
        default_size=2,
    )
    found = cs.evolve(task, method=method, steps=1, neighbourhood=[1], generations=25, **QUICK)
    assert cs.run(found.best, [0, 0, 1, 2, 2, 1], 1).tolist() == [1, 1, 2, 0, 0, 2]


def test_one_number_tests_a_square_with_steps_in_proportion():
    found = cs.evolve(size=(3, 3), steps=6, generations=1, **QUICK | {"test_sizes": [5, (3, 7)]})
    steps = {size: score.steps for size, score in found.scores.items()}
    assert steps == {(3, 3): 6, (3, 7): 14, (5, 5): 10}
    assert {"score_3x7", "baseline_5x5"} <= set(found.summary())


@pytest.mark.parametrize("scalable", [False, True])
def test_only_a_scalable_task_is_practised_on_smaller_starts(scalable):
    sizes = []

    def endings(starts):
        sizes.append(starts.shape[1])
        return cs.Density().endings(starts)

    problem = Problem.checked(Question(endings, scalable=scalable), 101, None)
    genomes = RuleGenomes(problem, RADIUS_3, Job(True, 1, None), 0.5)
    trials = TrialSet(64, Stage(1, 1, 1, 1, sides=0.5), np.uint64(0))
    assert genomes.fitness(cs.Rule.parse("gkl").table[None], trials)[0] > 0.7
    assert sizes[-1] == (51 if scalable else 101)


@METHODS
@pytest.mark.parametrize("radius", [None, 4])
def test_a_search_from_given_rules_is_as_good_at_once_and_says_so(method, radius):
    options = {"method": method, "size": 21, "radius": radius, "generations": 1}
    found = cs.evolve(start=["W232", "gkl"], **options, **QUICK)
    assert found.start == (cs.Rule.parse("W232"), cs.Rule.parse("gkl"))
    assert not found.from_random
    assert found.score.value > 0.7


@pytest.mark.parametrize(
    ("start", "options"),
    [
        ("W110", {"size": 9, "radius": 4}),
        ("parity_2025", {"size": 9}),
        ("gkl@m0.8@n0.01", {"size": 9}),
        ("toom", {"size": (3, 3)}),
        ("W777,R1,K3,T", {"size": 9}),
    ],
)
def test_a_widened_rule_runs_as_it_did(start, options):
    found = cs.evolve(start=start, mutations=0, generations=1, **options, **QUICK)
    rule = cs.Rule.parse(start)
    cells = np.random.default_rng(0).integers(0, rule.states, (40,) * rule.dimensions)
    assert (found.best.order, found.best.noise) == (rule.order, rule.noise)
    assert_array_equal(cs.run(found.best, cells, 3, rng=1), cs.run(rule, cells, 3, rng=1))


@pytest.mark.parametrize(
    ("size", "neighbourhood"), [(9, [-3, 1]), ((3, 3), [(-1, 1), (0, 1), (1, 0)])]
)
def test_a_winner_can_start_another_search_of_its_neighbourhood(size, neighbourhood):
    options = {"size": size, "neighbourhood": neighbourhood, "generations": 1, **QUICK}
    best = cs.evolve(**options).best
    assert cs.evolve(start=best, mutations=0, **options).best == best


def test_the_children_of_a_widened_rule_read_the_further_cells():
    hopeless = Question(lambda cells: [(1 - cells, cells)])
    options = {"size": 9, "steps": 0, "radius": 4, "elites": 1, "generations": 1}
    assert cs.evolve(hopeless, start="gkl", **options, **QUICK).best.radius == 4


def test_given_noise_and_order_replace_those_of_the_start():
    options = {"noise": 0, "update": "parallel", "mutations": 0, "generations": 1}
    found = cs.evolve(size=9, start=["gkl@s@n0.1", "gkl"], **options, **QUICK)
    assert found.best == cs.Rule.parse("gkl")


@METHODS
def test_a_search_from_random_rules_reads_no_named_rule(method):
    readers, files = [], (names.__file__, sys.modules["cellsteer.rules.published"].__file__)

    def notice(frame, event, _):
        if event == "call" and (frame.f_code.co_filename in files or frame.f_code is parse):
            readers.append(frame.f_code.co_name)

    parse = cs.Rule.parse.__code__
    search = {"method": method, "size": 9, "generations": 1, "threads": 1, **QUICK}
    cs.evolve(**search)  # The compiler is slow under a profiler.
    sys.setprofile(notice)
    try:
        cs.evolve(**search)
        from_random = list(readers)
        cs.evolve(start="gkl", **search)
    finally:
        sys.setprofile(None)
    assert from_random == [] != readers
