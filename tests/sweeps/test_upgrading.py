"""Folders from earlier releases. Those in `version-1` must open and grow in every release."""

import json
import runpy
import shutil
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import cellsteer as cs
from cellsteer.sweeps import calls, changes, sweeping

STORED = Path(__file__).with_name("version-1")
SWEEPS = runpy.run_path(str(STORED / "experiments.py"))["SWEEPS"]
# The stored runs that `changes.CHANGES` touches, or whose function gives other results.
REVISED = {"steer": 2, "controllers": 2, "score": 2, "strided": 4, "learner": 2, "islands": 4}


def copy(name, tmp_path):
    return shutil.copytree(STORED / name, tmp_path / name)


def sweep(name, folder, repetitions=2, **vary):
    experiment, usual, fixed = SWEEPS[name]
    return cs.sweep(
        experiment, usual | vary, fixed=fixed, repetitions=repetitions, out=folder, rng=7
    )


def raw(folder):
    """Read the parts with no help from cellsteer."""
    return pd.concat(map(pd.read_parquet, folder.glob("part-*")), ignore_index=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.mark.parametrize("name", SWEEPS)
def test_a_folder_opens_whole_and_unchanged(name, tmp_path):
    folder = copy(name, tmp_path)
    table, stored = (
        t.sort_values("seed").set_index("seed") for t in (cs.load_sweep(folder), raw(folder))
    )
    stored = stored.drop(columns="_identity")
    assert list(table) == list(stored)
    assert_frame_equal(*(t.loc[:, "repetition":] for t in (table, stored)))
    assert contents(folder) == contents(STORED / name)


@pytest.mark.parametrize("name", sorted(SWEEPS.keys() - {"scaled"}))
def test_a_grown_folder_is_as_a_new_one_and_loses_no_number(name, tmp_path):
    """This fails when a release changes results and adds nothing to `changes.CHANGES`."""
    folder = copy(name, tmp_path)
    before, grown = cs.load_sweep(folder), sweep(name, folder, 3)
    revised = REVISED.get(name, 0)
    assert (grown.rows, grown.revised, grown.computed) == (6, revised, 6 - len(before) + revised)
    table, new = grown.to_frame(), sweep(name, tmp_path / "new", 3).to_frame()
    results = list(before.loc[:, "seed":"error"])[1:-1]
    assert_frame_equal(table[["seed", *results]], new[["seed", *results]], rtol=1e-12)
    old_rows = table.set_index("seed").loc[before.seed]
    for result in results:
        kept = old_rows[f"{result}_v1"].fillna(old_rows[result]) if revised else old_rows[result]
        assert kept.tolist() == before[result].tolist()
        assert raw(folder)[result].count() == 6
    assert sweep(name, folder, 3).computed == 0
    assert json.loads((folder / "_sweep.json").read_text())["version"] == 2


def test_a_constant_rule_loses_its_easy_score(tmp_path):
    table = sweep("score", copy("score", tmp_path)).to_frame().query("threshold == 0.3")
    assert table.value_v1.tolist() == [1, 1]
    assert table.value.between(0.4, 0.6).all()
    assert (table.baseline >= table.value).all()


def test_runs_that_are_no_longer_listed_are_revised_too(tmp_path):
    swept = sweep("steer", copy("steer", tmp_path), 1, steps=[10])
    assert (swept.rows, swept.computed) == (5, 3)
    row = swept.to_frame().iloc[-1]
    alone = cs.steer(cs.World("life", (12, 12)), [0.5] * 10, steps=4000, rng=int(row.seed))
    assert row.held == pytest.approx(alone.density[-400:].mean(), abs=1e-12)
    assert row.held != row.held_v1


@pytest.mark.parametrize("name", ["score", "strided"])
@pytest.mark.parametrize("writes", range(4))
def test_an_upgrade_may_break_off_at_any_write(name, writes, tmp_path, monkeypatch):
    whole, left = sweep(name, copy(name, tmp_path / "whole"), 3), iter(range(writes))

    def fsync(_):
        if next(left, None) is None:
            raise OSError(28, "No space left on device")

    folder = copy(name, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fsync)
        with pytest.raises(cs.InputError, match="No space"):
            sweep(name, folder, 3)
    assert len(cs.load_sweep(folder)) == 4
    assert_frame_equal(sweep(name, folder, 3).to_frame(), whole.to_frame())


def test_each_later_change_gets_columns_of_its_own(tmp_path, monkeypatch):
    folder = copy("score", tmp_path)
    second = sweep("score", folder).to_frame()
    later = changes.REVISION + 1
    with monkeypatch.context() as patch:
        patch.setattr(changes, "CHANGES", [changes.Change(later, "score", "why", lambda _: True)])
        patch.setattr(sweeping, "REVISION", later)
        third = sweep("score", folder).to_frame()
    assert third[f"value_v{later - 1}"].equals(second.value)
    assert third.value_v1.equals(second.value_v1)
    with pytest.raises(cs.InputError, match="later release"):
        sweep("score", folder)


def test_of_revision_2_only_the_island_searches_are_made_again(tmp_path, monkeypatch):
    fixed = {"size": 11, "generations": 1, "test_samples": 50}
    search = partial(cs.sweep, "evolve", {"method": ["classic", "islands"]}, fixed=fixed, rng=7)
    scores = partial(cs.sweep, "score", {"size": [11]}, fixed={"rule": "gkl", "samples": 50})
    with monkeypatch.context() as patch:
        patch.setattr(sweeping, "REVISION", 2)
        patch.setattr(calls, "measure_found", lambda _: {"value": -1.0})
        search(out=tmp_path / "search")
        scores(out=tmp_path / "scores")
    assert scores(out=tmp_path / "scores").computed == 0
    swept = search(out=tmp_path / "search")
    assert (swept.rows, swept.revised, swept.computed) == (2, 1, 1)
    (_, classic), (_, islands) = swept.to_frame().iterrows()
    assert classic.value == islands.value_v2 == -1
    assert classic[["value_v2", "symmetry"]].isna().all()
    again = cs.replay(swept.folder, 1)
    assert (islands.value, islands.symmetry) == (again.score.value, again.symmetry)
    assert search(out=tmp_path / "search").computed == 0


def test_a_function_continues_if_it_gives_the_stored_results(tmp_path, monkeypatch):
    folder = copy("scaled", tmp_path)
    with monkeypatch.context() as patch:
        patch.setitem(SWEEPS["scaled"][0].__globals__, "SCALE", 100)
        with pytest.raises(cs.InputError, match="no longer gives the stored value"):
            sweep("scaled", folder, 3)
    assert contents(folder) == contents(STORED / "scaled")
    grown = sweep("scaled", folder, 3)
    assert (grown.rows, grown.computed) == (12, 4)
    lengths = {"1": 1, '"1"': 3, "0.12": 4, "0.12000000000000001": 19}
    assert grown.summary("value").set_index("a")["mean"].to_dict() == lengths


def test_under_another_python_a_function_is_known_by_its_results(tmp_path, monkeypatch):
    cs.sweep(lambda a: a * 2, {"a": [1]}, out=tmp_path)
    monkeypatch.setattr(sys.implementation, "cache_tag", "cpython-399")
    with pytest.raises(cs.InputError, match="no longer gives"):
        cs.sweep(lambda a: a * 3, {"a": [1, 2]}, out=tmp_path)
    assert cs.sweep(lambda a: a + a, {"a": [1, 2]}, out=tmp_path).computed == 1
