"""`evolve`: its results, its repeatability and its checkpoints."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.engines.job import Job
from cellsteer.engines.trials import RADIUS_3
from cellsteer.evolution.found import kinds
from cellsteer.evolution.genomes import RuleGenomes
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.symmetries import named, tie_of

SMALL = {"size": 21, "test_samples": 500, "test_sizes": ()}
METHODS = pytest.mark.parametrize("method", ["classic", "islands"])


class ShiftLeft:
    def endings(self, rings):
        return [(np.roll(rings, -3, axis=1), np.roll(rings, -4, axis=1))]


def assert_same(one, other):
    assert (one.rules, one.score.value) == (other.rules, other.score.value)
    assert_array_equal(one.history, other.history)


def test_the_published_protocol_mostly_finds_rules_that_expand_blocks():
    found = cs.evolve(runs=5, test_samples=1000, rng=0)
    assert found.history.shape == (5, 100)
    assert 0.6 < np.median(found.scores[149].value) < 0.7
    assert found.strategies.count("block-expanding") >= 3
    assert found.best == found.rules[found.scores[149].value.argmax()]
    assert found.score.seed != found.scores[149].seed
    assert found.scores[999].steps == 1998
    assert list(found.summary()) == [
        "run",
        "rule",
        "score_149",
        "score_599",
        "score_999",
        "baseline_149",
        "baseline_599",
        "baseline_999",
        "strategy",
    ]
    assert (
        found.to_frame().query("run == 4 and generation == 100").fitness.item()
        == found.history[4, 99]
    )


def test_published_rules_are_sorted_as_their_authors_sort_them():
    rules, options = ["W0", "phi_exp", "phi_par", "gkl"], {"samples": 1000, "rng": 0}
    easy, long = cs.score(rules, rings="uniform", **options), cs.score(rules, size=999, **options)
    assert kinds(easy.value, long.value) == ("default", "block-expanding", "particle", "particle")


@METHODS
def test_a_users_task_is_solved(method):
    found = cs.evolve(ShiftLeft(), method=method, radius=1, steps=3, generations=9, rng=0, **SMALL)
    assert (found.best, found.score.value) == (cs.Rule.parse("W170"), 1)


@METHODS
def test_a_constant_rule_does_not_win_at_another_threshold(method):
    task = cs.Density(0.3)
    found = cs.evolve(task, method=method, generations=60, rng=0, **SMALL)
    assert found.score.rings == "critical"
    constants = cs.score(["W0", "W255"], task, size=21, rings="critical", rng=0).value
    assert constants == pytest.approx([0.55, 0.45], abs=0.02)  # The binomial tails at 6 ones.
    assert found.score.value > 0.6


def test_only_a_symmetric_task_gets_symmetric_islands():
    def symmetry(task):
        genomes = RuleGenomes(Problem.checked(task, 149, None), RADIUS_3, Job(True, 1, None), 0.5)
        group = frozenset({named(1)[""], named(1)["mirror+swap"]})
        return tie_of(group, RADIUS_3) if group in genomes.kinds() else None

    assert symmetry(cs.Density(0.3)) is None
    assert all(symmetry(cs.Density(ones / 149 + 0.001)) is None for ones in (72, 73, 75, 76))
    assert symmetry(ShiftLeft()) is None
    tie, gkl = symmetry("density"), cs.Rule.parse("gkl").table
    assert len(set(tie.sources)) == 64
    assert_array_equal(gkl[tie.sources] ^ tie.swaps, gkl)


def test_threads_and_later_runs_change_nothing():
    few = cs.evolve(runs=2, generations=8, threads=1, rng=5, **SMALL)
    many = cs.evolve(runs=9, generations=8, threads=3, rng=5, **SMALL)
    assert few.rules == many.rules[:2]
    assert_array_equal(few.history, many.history[:2])


def test_generations_replay_a_search_that_the_clock_stopped():
    timed = cs.evolve(method="islands", seconds=0.3, **SMALL)
    replay = cs.evolve(
        method="islands", generations=timed.generations, rng=timed.seed, threads=1, **SMALL
    )
    assert_same(timed, replay)


@METHODS
def test_an_interrupted_search_resumes_to_the_same_result(method, tmp_path):
    def interrupt(generation, fitness, rule):
        if generation == 3:
            raise KeyboardInterrupt

    options, heard = {"method": method, "generations": 5, **SMALL}, []
    with pytest.raises(KeyboardInterrupt):
        cs.evolve(checkpoint=tmp_path / "search", watch=interrupt, rng=1, **options)
    resumed = cs.evolve(
        checkpoint=tmp_path / "search", watch=lambda n, *_: heard.append(n), **options
    )
    assert heard == [4, 5]
    assert_same(resumed, cs.evolve(rng=1, **options))


@METHODS
def test_version_1_checkpoints_resume(method, tmp_path):
    """These files were saved at generation 2, and must open in every release."""
    stored = Path(__file__).with_name(f"{method}-version-1.npz")
    checkpoint = shutil.copy(stored, tmp_path)
    found = cs.evolve(method=method, radius=1, generations=3, checkpoint=checkpoint, **SMALL)
    assert (found.seed, found.generations) == (7, 3)
    assert_array_equal(found.history[:, :2], np.load(stored)["history"].T)


class Above:
    def endings(self, rings):
        answer = rings.mean(1, keepdims=True) > 0.3
        return [(answer, answer)]


@pytest.mark.parametrize(
    ("name", "task", "history"),
    [
        ("own-task", Above(), [0.73, 0.7, 0.77, 0.8, 0.75, 0.74]),
        ("threshold", cs.Density(0.3), [0.59, 0.78, 0.81, 0.81, 0.83, 0.82]),
    ],
)
def test_version_1_checkpoints_go_on_with_their_own_rings(name, task, history, tmp_path):
    """The histories are those of unbroken runs in the release that saved generation 2."""
    checkpoint = shutil.copy(Path(__file__).with_name(f"{name}-version-1.npz"), tmp_path)
    options = {"radius": 2, "population": 20, "elites": 5, "checkpoint": checkpoint, **SMALL}
    with pytest.raises(cs.InputError, match="was made with"):
        cs.evolve(cs.Density(0.35), **options)
    for generations in (4, 6):
        found = cs.evolve(task, generations=generations, **options)
    assert found.history.tolist() == [history]
    assert found.score.baseline < 0.6


@pytest.fixture
def checkpoint(tmp_path):
    cs.evolve(generations=2, checkpoint=tmp_path / "search.npz", rng=1, **SMALL)
    return tmp_path / "search.npz"


def assert_refused_and_unharmed(checkpoint, message, **changes):
    content = checkpoint.read_bytes()
    with pytest.raises(cs.InputError, match=message):
        cs.evolve(**{"generations": 3, "checkpoint": checkpoint, **SMALL, **changes})
    assert checkpoint.read_bytes() == content


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"size": 23}, "size=21, not 23"),
        ({"rng": 2}, "seed=1, not 2"),
        ({"elites": 10}, "elites=20, not 10"),
        ({"task": "synchronisation"}, "task='Density'"),
        ({"method": "islands"}, "method='classic'"),
        ({"generations": 1}, "at generation 2"),
    ],
)
def test_a_checkpoint_from_other_settings_is_refused(checkpoint, changes, message):
    assert_refused_and_unharmed(checkpoint, message, **changes)


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b"",
        lambda b: b"my notes",
        lambda b: b[:-40],
        lambda b: b[:150] + bytes(20) + b[170:],
    ],
)
def test_a_damaged_checkpoint_is_refused(checkpoint, damage):
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    assert_refused_and_unharmed(checkpoint, "damaged")


def test_a_checkpoint_tells_a_users_task_from_one_with_the_next_threshold(tmp_path):
    class AtLeast:
        def __init__(self, ones):
            self.ones = ones

        def endings(self, rings):
            answer = rings.sum(axis=1, keepdims=True) >= self.ones
            return [(answer, answer)]

    for ones in range(60, 70):
        path = tmp_path / f"{ones}.npz"
        cs.evolve(AtLeast(ones), generations=1, test_samples=1, checkpoint=path, rng=0)
        assert_refused_and_unharmed(path, "endings=", task=AtLeast(ones + 1), size=149)


def test_a_checkpoint_from_a_later_release_is_refused(checkpoint):
    np.savez(checkpoint, header=json.dumps({"format": "cellsteer-checkpoint", "version": 4}))
    assert_refused_and_unharmed(checkpoint, "upgrade")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"size": 148}, "tied vote"),
        ({"elites": 101}, "elites=101"),
        ({"mutations": 129}, "mutations=129"),
        ({"checkpoint": 5}, "not a path"),
        ({"radius": 5}, "radius=5"),
        ({"generations": 0}, "generations=0"),
        ({"seconds": -1}, "seconds=-1"),
        ({"runs": 10**9}, "GiB"),
        ({"population": 10**400}, "population="),
        ({"samples": 10**11}, "samples=100000000000 is out of range"),
        ({"test_samples": 10**11}, "test_samples=100000000000 is out of range"),
        ({"steps": 10**11}, "a generation could take"),
        ({"runs": 1000, "samples": 10**7}, "a generation could take"),
        ({"method": "islands", "size": 100_001}, "a generation could take"),
        ({"test_sizes": range(1, 10**11, 2)}, "test_sizes=100003 is out of range"),
        ({"test_sizes": range(1, 10**5, 2)}, "testing the winners could take"),
        ({"method": "annealing"}, "'classic' or 'islands'"),
        ({"method": "islands", "elites": 3}, "elites= belongs"),
        ({"test_sizes": [600]}, "tied vote"),
        ({"test_sizes": 599}, "list"),
        ({"test_sizes": "599"}, "'599' is not a list"),
        ({"test_sizes": np.array(599)}, "is not a list"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(cs.InputError, match=message):
        cs.evolve(**changes)
