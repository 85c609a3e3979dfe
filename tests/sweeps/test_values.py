"""Values keep their types, and a point is one point however its number was computed."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsteer as cs
from cellsteer.sweeps.grid import ParameterGrid
from cellsteer.sweeps.rounding import aligned

BIG = 2**60 + 1


def returning(results, folder, in_parts):
    """Sweep a function that gives each of `results` in turn, and raises for None."""

    def model(at):
        return {"value": results[at]} if results[at] is not None else 1 / 0

    for count in range(1 if in_parts else len(results), len(results) + 1):
        swept = cs.sweep(model, {"at": range(count)}, out=folder)
    return swept


@pytest.mark.parametrize("in_parts", [False, True])
@pytest.mark.parametrize(
    "results",
    [
        [True, None, False],
        [BIG, None],
        [BIG, 0.5, None],
        [0.5, True],
        [2**70 + 1, None, 1],
        [2**63 + 1, -1],
    ],
    ids=str,
)
def test_numbers_come_back_as_they_were_and_have_a_summary(results, in_parts, tmp_path):
    swept = returning(results, tmp_path / "a", in_parts)
    stored = [None if pd.isna(value) else value for value in swept.to_frame().value.tolist()]
    assert list(map(repr, stored)) == list(map(repr, results))
    assert swept.summary()["mean"].dropna().tolist() == [float(r) for r in results if r is not None]
    swept.to_csv(tmp_path / "a.csv")
    assert f",{results[0]!r}," in (tmp_path / "a.csv").read_text().replace('"', "")


def test_a_column_with_no_gap_has_numpys_type(tmp_path):
    table = cs.sweep(lambda a: {"ok": a > 1, "n": a}, {"a": [1, 2]}, out=tmp_path).to_frame()
    assert table.dtypes[["a", "seed", "ok", "n"]].tolist() == [np.int64, np.int64, bool, np.int64]


def test_a_long_double_is_a_double(tmp_path):
    vary, fixed = {"a": np.array([0.5], np.longdouble)}, {"b": np.longdouble(2)}
    swept = cs.sweep(lambda a, b: np.longdouble(a) * b, vary, fixed=fixed, out=tmp_path)
    assert swept.to_frame().loc[0, ["a", "b", "value"]].tolist() == [0.5, 2, 1]


@pytest.mark.parametrize("in_parts", [False, True])
@pytest.mark.parametrize(
    "values",
    [[1, "1"], ["true", True, 1], [BIG, 0.5], [None, "null", '"null"'], [[1], "[1]"]],
    ids=str,
)
def test_values_that_look_alike_stay_apart(values, in_parts, tmp_path):
    def model(a):
        return {"seen": repr(a), "value": 1}

    for some in [[value] for value in values] if in_parts else [values]:
        swept = cs.sweep(model, {"a": some}, repetitions=2, out=tmp_path)
    assert swept.summary().runs.tolist() == [2] * len(values)
    table = swept.to_frame()
    assert set(table.seen) == set(map(repr, values))
    assert [cs.replay(tmp_path, row, model)["seen"] for row in table.index] == list(table.seen)


def test_a_grid_grows_whichever_way_its_numbers_are_computed(tmp_path):
    def sweep(values, k):
        return cs.sweep(lambda a, k: a, {"a": values}, fixed={"k": k}, out=tmp_path)

    assert 0.12000000000000001 in np.arange(0.1, 0.31, 0.02)
    sweep(np.linspace(0.1, 0.2, 6).round(2), 0.3)
    grown = sweep(np.arange(0.1, 0.31, 0.02), 0.1 + 0.2)
    assert (grown.rows, grown.computed) == (11, 5)


def merged(values, stored):
    return aligned(ParameterGrid.checked({}, {"a": values}, 1), {}, {"a": list(stored)}).vary["a"]


@settings(max_examples=50)
@given(st.integers(-100, 100), st.integers(1, 30), st.integers(3, 60), st.sampled_from([10, 100]))
def test_decimal_ranges_meet_their_twins(first, step, count, unit):
    typed = [(first + step * at) / unit for at in range(count)]
    by_steps = np.arange(typed[0], typed[-1] + step / unit / 2, step / unit).tolist()
    by_ends = np.linspace(typed[0], typed[-1], count).tolist()
    assert merged(by_steps, by_ends) == by_ends
    assert merged(typed, by_steps) == by_steps
    assert len(merged(np.union1d(by_steps, by_ends), [])) == count


@pytest.mark.parametrize(
    "values",
    [[0, 1e-15, 1], [1, 1 + 1e-13, 1 + 2e-13], np.logspace(-30, 0, 99).tolist(), [BIG, BIG + 1]],
)
def test_values_that_are_meant_to_be_close_stay_apart(values):
    assert merged(values, [0, 0.5, 1]) == values
