"""What `run`, `history`, `simulate` and `random_cells` promise about their arguments."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.base import limits
from examples import soup

CELLS = soup((6, 7))
RANDOM_RULES = ["life@s", "life@m0.4", "P:" + ",".join(["0.3,0.8"] * 5)]


@pytest.mark.parametrize("rule", ["life", *RANDOM_RULES])
@pytest.mark.parametrize("shape", [(1, 700, 900), (9, 150, 150)])
def test_threads_change_no_bit(rule, shape):
    cells, steps = soup(shape), 3 if rule.endswith("s") else 150
    one, *others = (cs.simulate(rule, cells, steps, rng=5, threads=n) for n in (1, 2, 5))
    for other in others:
        assert_array_equal(other.cells, one.cells)
        assert_array_equal(other.density, one.density)


@pytest.mark.parametrize("rule", RANDOM_RULES)
def test_replicas_differ_and_do_not_depend_on_later_ones(rule):
    cells = np.broadcast_to(soup((20, 20)), (11, 20, 20))
    many = cs.run(rule, cells, steps=2, rng=1)
    assert_array_equal(many[:4], cs.run(rule, cells[:4], steps=2, rng=1))
    assert_array_equal(many[0], cs.run(rule, cells[0], steps=2, rng=1))
    assert len(np.unique(many, axis=0)) == 11


def test_a_recorded_seed_repeats_a_run_and_a_generator_moves_on():
    generator = np.random.default_rng(0)
    runs = [
        cs.simulate("life@m", soup((30, 30)), 2, rng=rng) for rng in (generator, generator, None)
    ]
    assert len({run.cells.tobytes() for run in runs}) == 3
    for run in runs:
        assert_array_equal(cs.run("life@m", soup((30, 30)), 2, rng=run.seed), run.cells)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        np.bool_,
        np.float32,
        np.int64,
        lambda a: a.astype(">i2"),
    ],
)
def test_cells_may_come_in_any_form(convert):
    final = cs.run("life", convert(CELLS), steps=2)
    assert final.dtype == np.uint8
    assert_array_equal(final, cs.run("life", CELLS, steps=2))


def test_input_is_neither_changed_nor_returned():
    cells = CELLS.copy()
    for steps in (0, 3):
        assert not np.shares_memory(cs.run("life", cells, steps), cells)
    assert_array_equal(cells, CELLS)
    assert cells.flags.writeable


def test_every_leading_axis_is_a_replica():
    cells = soup((2, 3, 6, 7))
    result = cs.simulate("life", cells, steps=5, every=2, frames=True)
    assert (result.frames.shape, result.density.shape) == ((3, 2, 3, 6, 7), (2, 3, 3))
    assert_array_equal(result.cells[1, 2], cs.run("life", cells[1, 2], steps=5))
    row = result.to_frame().query("replica == 5 and step == 4")
    assert row.density.item() == cs.run("life", cells[1, 2], steps=4).mean()
    assert result.plot().lines


@pytest.mark.parametrize(("shape", "steps"), [((3, 9, 9), 1000), ((3000, 3000), 100), ((9, 9), 0)])
def test_progress_rises_to_one(shape, steps):
    fractions = []
    cs.run("life", soup(shape), steps, progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rule": "B9/S"}, "9"),
        ({"cells": [[0, 1], [2, 0]]}, r"cells\[1, 0\]=2 is neither 0 nor 1"),
        ({"cells": np.full((2, 2), 255, np.uint8)}, r"cells\[0, 0\]=255"),
        ({"cells": [[0, np.nan]]}, "=nan"),
        ({"cells": [[0, 256]]}, "=256"),
        ({"cells": [[0, 1], [1]]}, "ragged"),
        ({"cells": [["0", "1"]]}, "numbers"),
        ({"cells": [0, 1, 1]}, "2-dimensional"),
        ({"cells": np.broadcast_to(False, (10**7, 10**7))}, "GiB"),
        ({"cells": 1}, "2-dimensional"),
        ({"cells": np.zeros((0, 4))}, "empty"),
        ({"steps": -1}, "steps=-1"),
        ({"steps": 2.5}, "steps=2.5"),
        ({"steps": 10**12}, "GiB.*every="),
        ({"every": 0}, "every=0"),
        ({"boundary": "open"}, "'periodic' or 'dead'"),
        ({"threads": 0}, "threads=0"),
        ({"device": "tpu"}, "device='tpu'"),
        ({"rng": -1}, "rng=-1"),
        ({"rng": "seed"}, "rng='seed'"),
        ({"progress": True}, "progress=True"),
    ],
)
def test_mistakes_in_a_run_are_named(changes, message):
    with pytest.raises(cs.InputError, match=message):
        cs.history(**{"rule": "life", "cells": CELLS, "steps": 1, **changes})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"shape": (2, 3, 4)}, "replicas="),
        ({"shape": (0, 3)}, "shape=0"),
        ({"shape": (10**7, 10**7)}, "GiB"),
        ({"density": 1.5}, "density=1.5"),
        ({"density": float("nan")}, "density=nan"),
        ({"density": [0.1, 0.2], "replicas": 3}, "one for each replica"),
        ({"shape": (10**5, 10**5), "replicas": np.int32(10**4)}, "GiB"),
        ({"replicas": 0}, "replicas=0"),
    ],
)
def test_mistakes_in_a_start_are_named(changes, message):
    with pytest.raises(cs.InputError, match=message):
        cs.random_cells(**{"shape": (4, 4), **changes})


def test_working_copies_count_against_the_memory_limit(monkeypatch):
    monkeypatch.setattr(limits, "memory_limit", lambda: 2_800_000)
    cells = soup((1000, 1000))
    cs.run("life", cells, steps=1, threads=1)
    with pytest.raises(cs.InputError, match="working copies"):
        cs.run("life@s", cells, steps=1, threads=1)


@pytest.mark.parametrize("call", [cs.run, cs.history, cs.simulate])
@pytest.mark.parametrize(
    ("rule", "shape"), [("life", (5, 5, 1)), ("life", (2, 5, 5, 1)), ("W30", (9, 1))]
)
def test_a_channel_axis_is_not_taken_for_a_width(call, rule, shape):
    with pytest.raises(cs.InputError, match=r"channel.*cells\[\.\.\., 0\]"):
        call(rule, np.ones(shape), 1)
