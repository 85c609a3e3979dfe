"""Sweeps in one process: the table, its rows alone, and growing or resuming it."""

import json
import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import stats

import cellsteer as cs

HALVES, ONES = [0.5] * 10, [1] * 10
STEER = {"rule": "life", "shape": [12, 20], "steps": 30}


def noisy(a, b="x", *, rng):
    return {"noise": np.random.default_rng(rng).normal(a), "label": f"{a}{b}"}


def fragile(a):
    if a == 2 and not os.environ.get("MENDED"):
        raise ZeroDivisionError("two")
    return a * 10


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_each_steer_row_is_the_public_call_with_its_seed(tmp_path):
    vary = {"agents": [1, 6], "density": [0.2, 0.6], "strategy": [HALVES, ONES]}
    table = cs.sweep("steer", vary, fixed=STEER, repetitions=30, out=tmp_path, rng=0).to_frame()
    assert list(table) == [
        *vary,
        *STEER,
        "repetition",
        "seed",
        "final_density",
        "held",
        "error",
        "version",
    ]
    assert (len(table), table.seed.nunique()) == (240, 240)
    assert table.error.isna().all()
    assert set(table.version) == {cs.__version__}
    for row in table.itertuples():
        world, strategy = cs.World("life", (12, 20), row.density), json.loads(row.strategy)
        alone = cs.steer(world, strategy, agents=row.agents, steps=30, rng=row.seed)
        assert (row.final_density, row.held) == (alone.density[-1], alone.held)


@pytest.mark.parametrize(
    ("experiment", "vary", "fixed", "column", "alone"),
    [
        (
            "run",
            {"rule": ["life@m", "W110"], "density": [0.1, 0.5]},
            {"shape": 20, "steps": 9},
            "population",
            lambda row: cs.run(
                row.rule,
                cs.random_cells(
                    (20,) * cs.Rule.parse(row.rule).dimensions, row.density, rng=row.seed
                ),
                9,
                rng=row.seed,
            ).sum(),
        ),
        (
            "learn",
            {"target_count": [2, 4.5], "shared": [True, False]},
            {"rule": "I", "epochs": 50},
            "p4",
            lambda row: (
                cs.learn(
                    cs.World("I", (13, 13)),
                    target_count=row.target_count,
                    shared=row.shared,
                    epochs=50,
                    rng=row.seed,
                )
                .probabilities[..., 4]
                .mean()
            ),
        ),
        (
            "steer",
            {"controller": ["lookahead", "team"]},
            {**STEER, "target_density": 0.1},
            "held",
            lambda row: (
                cs.steer(
                    cs.World("life", (12, 20)),
                    getattr(cs, row.controller.title())(target_density=0.1),
                    steps=30,
                    rng=row.seed,
                ).held
            ),
        ),
        (
            "score",
            {"rings": ["uniform", 0.5]},
            {"rule": "gkl", "size": 21, "samples": 99},
            "value",
            lambda row: (
                cs.score(
                    "gkl",
                    size=21,
                    samples=99,
                    rings=0.5 if row.rings == "0.5" else row.rings,
                    rng=row.seed,
                ).value
            ),
        ),
        (
            "evolve",
            {"elites": [5]},
            {"size": 21, "generations": 2, "test_samples": 99},
            "best",
            lambda row: str(
                cs.evolve(size=21, elites=5, generations=2, test_samples=99, rng=row.seed).best
            ),
        ),
        (
            "rover",
            {"rover": ["random", "planner"]},
            {"shape": 7, "rocks": 3},
            "moves",
            lambda row: (
                cs.Mission(
                    cs.Terrain.random(7, rocks=3, rng=row.seed),
                    cs.Planner() if row.rover == "planner" else cs.RandomRover(),
                    rng=row.seed,
                )
                .run()
                .moves
            ),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_experiment_is_its_public_call(experiment, vary, fixed, column, alone, tmp_path):
    table = cs.sweep(experiment, vary, fixed=fixed, repetitions=12, out=tmp_path, rng=1).to_frame()
    assert table.error.isna().all()
    assert table[column].tolist() == [pytest.approx(alone(row)) for row in table.itertuples()]


def test_any_row_replays_alone(tmp_path):
    vary = {"strategy": [HALVES, ONES], "density": [0.3, 1], "move": ["jump", "walk"]}
    table = cs.sweep("steer", vary, fixed=STEER, repetitions=2, out=tmp_path).to_frame()
    for number, row in table.iterrows():
        assert cs.replay(tmp_path, row).held == cs.replay(tmp_path, number).held == row.held


def test_a_function_replays_and_pandas_reads_the_folder_by_itself(tmp_path):
    table = cs.sweep(noisy, {"a": np.arange(3)}, repetitions=2, out=tmp_path).to_frame()
    assert cs.replay(tmp_path, 4, noisy) == {"noise": table.noise[4], "label": "2x"}
    assert sorted(pd.read_parquet(tmp_path).noise) == sorted(table.noise)
    with pytest.raises(cs.InputError, match="function="):
        cs.replay(tmp_path, 4)


def test_growth_computes_only_what_is_new_and_order_and_threads_change_nothing(tmp_path):
    cs.sweep(noisy, {"a": [2, 1], "b": ["x", "y"]}, repetitions=2, out=tmp_path / "a", rng=3)
    vary = {"b": ["y", "x"], "a": [1, 2, 3]}
    grown = cs.sweep(noisy, vary, repetitions=3, out=tmp_path / "a", threads=4)
    assert (grown.rows, grown.computed, grown.seed) == (18, 10, 3)
    whole = cs.sweep(
        noisy,
        {"a": [1, 2, 3], "b": ["x", "y"]},
        repetitions=3,
        out=tmp_path / "b",
        threads=1,
        rng=3,
    )
    assert_frame_equal(grown.to_frame(), whole.to_frame())
    assert cs.sweep(noisy, vary | {"a": [1.0]}, out=tmp_path / "a").computed == 0


def test_an_interrupted_sweep_is_even_and_resumes(tmp_path):
    def interrupt(done):
        if done > 0.2:
            raise KeyboardInterrupt

    call = partial(cs.sweep, noisy, {"a": range(7)}, repetitions=2000, threads=1, rng=0)
    with pytest.raises(KeyboardInterrupt):
        call(out=tmp_path / "a", progress=interrupt)
    counts = cs.load_sweep(tmp_path / "a").a.value_counts()
    assert 400 <= counts.min() <= counts.max() <= counts.min() + 2 < 2000
    resumed = call(out=tmp_path / "a")
    assert resumed.computed == 14_000 - counts.sum()
    assert_frame_equal(resumed.to_frame(), call(out=tmp_path / "b").to_frame())


def test_a_full_disk_is_named_and_loses_nothing_stored(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    call = partial(cs.sweep, noisy, {"a": [1, 2]}, rng=0)
    call(out=tmp_path / "a")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(cs.InputError, match="No space left"):
        call(out=tmp_path / "a", repetitions=3)
    monkeypatch.undo()
    assert len(cs.load_sweep(tmp_path / "a")) == 2
    assert_frame_equal(*(call(out=tmp_path / name, repetitions=3).to_frame() for name in "ab"))


def test_a_failing_run_is_recorded_costs_no_other_and_can_be_retried(tmp_path, monkeypatch):
    call = partial(cs.sweep, fragile, {"a": range(4)}, repetitions=50, out=tmp_path)
    table = call().to_frame()
    assert table.query("a == 2").error.tolist() == ["ZeroDivisionError: two"] * 50
    assert_array_equal(table.query("a != 2").value, np.repeat([0, 10, 30], 50))
    monkeypatch.setenv("MENDED", "yes")
    assert (call().computed, call().failed) == (0, 50)
    mended = call(retry_failed=True)
    assert (mended.rows, mended.computed, mended.failed) == (200, 50, 0)
    assert mended.to_frame().value.sum() == 3000


def test_results_of_any_plain_kind_are_kept(tmp_path):
    def varied(a):
        return [{"a": 1, "x": 1.5}, {"x": "text", "y": np.arange(2)}, {"x": None}, {"x": print}][a]

    table = cs.sweep(varied, {"a": range(4)}, out=tmp_path).to_frame()
    assert (table.result_a[0], table.x[:2].tolist(), list(table.y[1])) == (
        1,
        ["1.5", "text"],
        [0, 1],
    )
    assert "return numbers, text or arrays" in table.error[3]


def test_the_summary_has_students_intervals(tmp_path):
    result = cs.sweep(noisy, {"a": [0, 5], "b": ["$x", "y"]}, repetitions=6, out=tmp_path, rng=0)
    samples = result.to_frame().query("a == 5 and b == 'y'").noise
    row = result.summary().iloc[3]
    assert (row.a, row.b, row.runs) == (5, "y", 6)
    assert (row.low, row.high) == pytest.approx(stats.ttest_1samp(samples, 0).confidence_interval())
    ax = result.plot()
    ax.figure.canvas.draw()
    assert len(ax.lines) == 2
    band = ax.collections[1].get_paths()[0].vertices
    assert set(band[band[:, 0] == 5, 1]) == {row.low, row.high}


def test_more_curves_than_colours_get_a_scale(tmp_path):
    ax = cs.sweep(noisy, {"a": [0, 1], "b": range(14)}, out=tmp_path).plot()
    scale = ax.figure.axes[1]
    assert len({tuple(line.get_color()) for line in ax.lines}) == 14
    assert (scale.get_ylabel(), scale.get_yticklabels()[1].get_text()) == ("b", "2")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rng": 2}, "seed is 1, not 2"),
        ({"fixed": {"b": "z"}}, 'parameter b is unset, not "z"'),
        ({"vary": {"a": [1], "b": ["x"]}}, "parameter b is unset, not varied"),
        ({"experiment": fragile}, "experiment is noisy"),
        ({"experiment": partial(noisy, b="z")}, "noisy has changed"),
    ],
)
def test_a_folder_from_another_sweep_is_refused_and_left_alone(changes, message, tmp_path):
    arguments = {"experiment": noisy, "vary": {"a": [1]}, "out": tmp_path, "rng": 1}
    cs.sweep(**arguments)
    before = contents(tmp_path)
    with pytest.raises(cs.InputError, match=message):
        cs.sweep(**arguments | changes)
    assert contents(tmp_path) == before


def test_a_folder_in_use_or_with_other_files_is_refused(tmp_path):
    def intrude(done):
        with pytest.raises(cs.InputError, match="in use"):
            cs.sweep(noisy, {"a": [1, 2]}, out=tmp_path / "busy")
        refusals.append(done)

    refusals = []
    assert cs.sweep(noisy, {"a": [1]}, out=tmp_path / "busy", progress=intrude).rows == 1
    assert refusals[-1] == 1
    with pytest.raises(cs.InputError, match="other files"):
        cs.sweep(noisy, {"a": [1]}, out=tmp_path)
    assert list(tmp_path.iterdir()) == [tmp_path / "busy"]


def test_a_damaged_part_is_named(tmp_path):
    cs.sweep(noisy, {"a": [1]}, out=tmp_path)
    (part,) = tmp_path.glob("part-*")
    part.write_bytes(part.read_bytes()[:100])
    with pytest.raises(cs.InputError, match=f"{part.name} cannot be read"):
        cs.load_sweep(tmp_path)


@pytest.mark.parametrize(
    ("experiment", "vary", "fixed", "message"),
    [
        ("stear", {}, {}, "did you mean 'steer'"),
        ("run", {"densty": [0.5]}, {"rule": "life"}, "did you mean 'density'"),
        ("run", {"density": [0.5]}, {}, "needs rule"),
        ("run", {"density": [0.5, 2]}, {"rule": "life"}, "density=2"),
        ("run", {"rule": ["life", "B9/S"]}, {}, "at rule='B9/S'"),
        ("run", {"steps": [5, -1]}, {"rule": "life"}, "steps=-1"),
        ("run", {"rule": "life"}, {}, "list of values"),
        ("run", {"rule": []}, {}, "0 values"),
        ("run", {"rule": ["life"]}, {"rule": "life"}, "both fixed and varied"),
        ("run", {"density": [1, 1.0]}, {"rule": "life"}, "twice"),
        ("run", {"seed": [1]}, {"rule": "life"}, "sweep's own"),
        ("run", {"density": [np.nan]}, {"rule": "life"}, "finite"),
        (
            "run",
            {name: range(10**4) for name in ("steps", "shape", "density")},
            {},
            "past the limit",
        ),
        ("steer", {}, {"rule": "life"}, "either a strategy"),
        ("steer", {"strategy": [ONES, [1, 1]]}, {"rule": "life"}, r"shape \(2,\)"),
        ("score", {"size": [149, 150]}, {"rule": "gkl"}, "at size=150.*tied vote"),
        ("evolve", {"elites": [200]}, {}, "elites=200"),
        ("rover", {"rover": ["planer"]}, {}, "'planner'"),
        (noisy, {"c": [1]}, {"a": 1}, "'c' is not a parameter"),
    ],
)
def test_the_whole_grid_is_checked_before_anything_is_made(
    experiment, vary, fixed, message, tmp_path
):
    with pytest.raises(cs.InputError, match=message):
        cs.sweep(experiment, vary, fixed=fixed, out=tmp_path / "sweep")
    assert not (tmp_path / "sweep").exists()
