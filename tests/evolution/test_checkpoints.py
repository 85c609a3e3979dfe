"""A checkpoint continues any search as if unbroken, and those of version 2 still do."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from evolution.truths import Question
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.engines.job import Job
from cellsteer.engines.trials import RADIUS_4
from cellsteer.evolution.checkpoints import CheckpointFile, load_checkpoint
from cellsteer.evolution.driver import Budget, Driver
from cellsteer.evolution.genomes import RuleGenomes
from cellsteer.evolution.islands import Islands
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.stages import Stage

QUICK = {"test_samples": 100, "test_sizes": ()}
SEARCHES = {
    "lattice": {"size": (3, 5)},
    "offsets": {"size": (3, 3), "neighbourhood": [(0, 1), (2, 0)]},
    "states": {"task": "plurality", "size": 5},
    "noise": {"size": 9, "noise": 0.01, "update": "shuffled"},
    "start": {"size": 9, "radius": 4, "start": ["gkl", "W232"]},
}


@pytest.mark.parametrize("method", ["classic", pytest.param("islands", marks=pytest.mark.slow)])
@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_a_resumed_search_equals_an_unbroken_one(method, search, tmp_path):
    options = {"method": method, "steps": 6, **search, **QUICK}
    cs.evolve(generations=1, checkpoint=tmp_path / "search", rng=1, **options)
    resumed = cs.evolve(generations=3, checkpoint=tmp_path / "search", **options)
    whole = cs.evolve(generations=3, rng=1, **options)
    assert (resumed.best, resumed.start) == (whole.best, whole.start)
    assert_array_equal(resumed.history, whole.history)


def stage(islands, **others):
    return Stage(islands, 3, 6, generations=2, race=(8, 16), finals=(32, 64), **others)


@pytest.mark.parametrize("founded", [False, True])
def test_islands_resume_at_every_change_of_stage_width_and_pass(founded, tmp_path):
    genomes = RuleGenomes(Problem.checked("density", 31, None), RADIUS_4, Job(True, 1, None), 0.5)
    narrow = not founded
    stages = [
        stage(6, narrow=narrow, sides=0.7, difficulty=0.3),
        stage(4, narrow=narrow),
        stage(2),
        stage(5, narrow=narrow),
        stage(2, open_to_champion=True),
    ]
    founders = (cs.Rule.parse("gkl").table_at(4)[None], np.zeros(1, int)) if founded else None
    search = Islands(genomes.fitness, genomes.genes(genomes.kinds()), stages, 0, founders)
    whole, path, widths = Driver(search), tmp_path / "search", set()
    for generation in range(1, 14):
        whole.run(Budget(generation))
        part = Driver(search, CheckpointFile(path, {}, load_checkpoint(path)))
        part.run(Budget(generation))
        np.testing.assert_equal(part.state._asdict(), whole.state._asdict())
        widths.add(part.state.genomes.shape[-1])
    assert_array_equal(part.history(), whole.history())
    assert widths == ({512} if founded else {128, 512})


def biased(chance):
    def starts(shape, count, difficulty, rng):
        return rng.random((count, *shape)) < chance

    return Question(lambda _: [(0, 1)], starts=starts)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({"size": (3, 5)}, {"size": (5, 3)}, r"size=\[3, 5\]"),
        ({}, {"size": (3, 3)}, "size=9"),
        ({"size": (3, 3)}, {"size": (3, 3), "neighbourhood": "von_neumann"}, "neighbourhood="),
        ({"neighbourhood": [-2, 1]}, {"neighbourhood": [-1, 2]}, "neighbourhood="),
        ({}, {"radius": 4}, "radius=3"),
        ({"radius": 1}, {"radius": 1, "states": 3}, "states=2"),
        ({"noise": 0.01}, {}, "noise=0.01"),
        ({}, {"update": "serial"}, "update='parallel'"),
        ({"update": "mixed"}, {"update_probability": 0.4}, "update_probability=0.5"),
        ({"start": "gkl"}, {}, "start="),
        ({"start": "gkl"}, {"start": "das"}, "start="),
        ({"task": biased(0.3)}, {"task": biased(0.4)}, "endings="),
    ],
)
def test_other_settings_are_refused(first, second, message, tmp_path):
    path = tmp_path / "search"
    cs.Evolution(**{"size": 9, **first}, checkpoint=path).advance()
    with pytest.raises(cs.InputError, match=message):
        cs.Evolution(**{"size": 9, **second}, checkpoint=path)


def version_2(method, tmp_path):
    """These files were saved at generation 2, and must open in every release."""
    return shutil.copy(Path(__file__).with_name(f"{method}-version-2.npz"), tmp_path)


def test_a_classic_checkpoint_of_version_2_goes_on_as_in_the_release_that_saved_it(tmp_path):
    options = {"size": 21, "radius": 2, "population": 20, "elites": 5, **QUICK}
    path = version_2("classic", tmp_path)
    with pytest.raises(cs.InputError, match=r"noise=0\.0, not 0\.1"):
        cs.evolve(checkpoint=path, noise=0.1, **options)
    for generations in (4, 6):
        found = cs.evolve(generations=generations, checkpoint=path, **options)
    assert found.history.tolist() == [[0.56, 0.67, 0.72, 0.69, 0.84, 0.86]]
    assert str(found.best) == "hex:150353df"


@pytest.mark.parametrize("version", [1, 2])
def test_old_islands_keep_their_history_and_their_ties(version, tmp_path):
    stored = Path(__file__).with_name(f"islands-version-{version}.npz")
    path, old = shutil.copy(stored, tmp_path), np.load(stored)
    for generations in (3, 4):
        options = {"method": "islands", "size": 21, "radius": 1, **QUICK}
        found = cs.evolve(generations=generations, checkpoint=path, **options)
    assert (found.seed, found.generations, found.from_random) == (7, 4, True)
    assert_array_equal(found.history[:, :2], old["history"].T)
    tied = np.load(path)["genomes"][old["tied"]]
    mirrored_and_swapped = [7 - int(f"{code:03b}"[::-1], 2) for code in range(8)]
    assert len(tied)
    assert_array_equal(tied[..., mirrored_and_swapped], 1 - tied)
