"""Sweeps over a model's parameters, over noise, and over rules of many states."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from numba.core import event

import cellsteer as cs
from cellsteer.sweeps.functions import fingerprint_of

SMALL = {"shape": 12, "steps": 29}
SHIFT = """@RULE Shift
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:none
0,1,0,0,0,2
2,0,0,0,0,1
"""


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table_of(experiment, vary, fixed, repetitions=1, out="runs"):
    table = cs.sweep(experiment, vary, fixed=fixed, repetitions=repetitions, out=out, rng=0)
    assert not table.failed
    return table.to_frame()


@pytest.mark.parametrize(
    ("start", "shares"),
    [
        ({}, [1 / 3] * 3),
        ({"shares": [0.9, 0.1]}, [0.9, 0.1, 0]),
    ],
)
def test_each_row_is_the_model_with_its_parameters_and_seed(start, shares):
    vary = {"infection": np.array([0.2, 0.6]), "noise": [0, 0.05]}
    table = table_of("run", vary, {"rule": "sirs(0.9)", "waning": 0.3, **SMALL, **start}, 6)
    for row in table.itertuples():
        rule = f"sirs({row.infection}, waning=0.3)@n{row.noise}"
        cells = cs.random_cells((12, 12), shares=shares, rng=row.seed)
        late = cs.history(rule, cells, steps=29, rng=row.seed)[-3:]
        each = np.array([(late == state).mean(axis=(1, 2)) for state in range(3)])
        assert [row.final_share_0, row.final_share_1, row.final_share_2] == each[:, -1].tolist()
        means = [row.mean_share_0, row.mean_share_1, row.mean_share_2, row.mean_density]
        assert means == pytest.approx([*each.mean(axis=1), (late > 0).mean()])
        assert row.order == pytest.approx((3 * each.max(axis=0).mean() - 1) / 2)
        assert row.population == np.count_nonzero(late[-1])
    assert cs.replay("runs", 5).shares[-1, 2] == table.final_share_2[5]


def test_shares_are_an_axis():
    shares = [(0, 0, 0, 1), (1, 0, 0, 0)]
    table = table_of("run", {"shares": shares}, {"rule": "wireworld", **SMALL}, 20)
    assert table.final_density.tolist() == [1] * 20 + [0] * 20


def test_the_update_order_is_an_axis():
    vary = {"update": ["parallel", "serial", "shuffled"]}
    for row in table_of("run", vary, {"rule": "life", **SMALL}, 2).itertuples():
        rule, cells = cs.Rule.parse("life"), cs.random_cells((12, 12), rng=row.seed)
        assert row.population == cs.run(rule.with_update(row.update), cells, 29, rng=row.seed).sum()


@pytest.mark.parametrize(
    ("fixed", "result"),
    [
        ({"rule": "sirs"}, "mean_share_1"),
        ({"rule": "ising"}, "order"),
        ({"rule": "MGE5", "noise": 0.1}, "order"),
        ({"rule": "MGE5"}, "final_density"),
        ({"rule": "life@n0.1"}, "final_density"),
        ({"rule": "contact_process"}, "final_density"),
    ],
)
def test_the_main_result_neither_lumps_states_nor_cancels(fixed, result):
    assert cs.sweep("run", {}, fixed=fixed | SMALL, out="runs").summarise(None)[0] == result


def test_a_state_is_not_guessed_from_its_name():
    swept = cs.sweep("run", {}, fixed={"rule": "sirs", **SMALL}, out="runs")
    with pytest.raises(cs.InputError, match=r"one of mean_share_0, mean_share_1, mean_share_2$"):
        swept.summary("mean_share_infected")


def test_order_cancels_neither_across_runs_nor_in_time():
    fixed = {"rule": "W51", "shape": 8, "steps": 99}  # Every cell flips at every step.
    table = table_of("run", {"density": [0, 1]}, fixed)
    assert table[["mean_density", "order"]].to_numpy().tolist() == [[0.5, 1]] * 2


def test_a_long_run_is_sampled_in_every_phase_of_a_cycle():
    fixed = {"rule": "W51", "shape": 8, "density": 0}
    table = table_of("run", {"steps": [200_000, 200_001]}, fixed, 3)
    assert table.population.tolist() == [0] * 3 + [8] * 3
    assert table.mean_density.tolist() == pytest.approx([0.5] * 6, abs=0.01)


def test_noise_is_an_axis_for_agents_too():
    vary, fixed = {"noise": [0, 0.2]}, {"rule": "life", "shape": 12}
    for row in table_of("steer", vary, fixed | {"steps": 20, "strategy": [0] * 10}, 2).itertuples():
        world = cs.World(f"life@n{row.noise}", (12, 12))
        assert row.held == cs.steer(world, [0] * 10, steps=20, rng=row.seed).held
        assert row.held > 0.15 or not row.noise
    learning = {"epochs": 20, "target_count": 2}
    for row in table_of("learn", vary, fixed | learning, 2, "lessons").itertuples():
        lesson = cs.learn(cs.World(f"life@n{row.noise}", (12, 12)), **learning, rng=row.seed)
        assert row.final_density == lesson.density[-1]


@pytest.mark.parametrize(
    ("vary", "fixed", "reason"),
    [
        ({"infecton": [0.1]}, {"rule": "sirs"}, "did you mean 'infection'"),
        ({"p1": [0.1]}, {"rule": "sirs"}, "sirs has no parameter p1; it takes infection"),
        ({"rule": ["domany_kinzel", "W90"]}, {"p1": 0.5}, "at rule='W90': W90 is no named model"),
        ({"p1": [0.5, 1.5]}, {"rule": "domany_kinzel"}, "at p1=1.5"),
        ({"noise": [0, -0.1]}, {"rule": "life"}, "noise=-0.1 is out of range"),
        ({}, {"rule": "sirs", "shares": [0.25] * 4}, "each of 3 states"),
        ({}, {"rule": "sirs", "shares": [0.5, 0.4, 0]}, "shares sum to 0.9"),
        ({}, {"rule": "sirs", "shares": [1, 0, 0], "density": 0.5}, "either density or shares"),
        ({"density": [0.5]}, {"rule": "sirs"}, "which of the 3 states"),
        ({}, {"rule": "missing.rule"}, "missing.rule"),
    ],
)
def test_mistakes_are_refused_before_any_run(vary, fixed, reason):
    with pytest.raises(cs.InputError, match=reason):
        cs.sweep("run", vary, fixed=fixed, out="runs")
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("rule", "name"),
    [("domany_kinzel", "p1"), ("sirs", "infection"), ("ising", "temperature"), ("toom", "noise")],
)
def test_a_hundred_values_compile_nothing_that_one_has_not(rule, name):
    table_of("run", {name: [0.5]}, {"rule": rule, **SMALL})
    # Numba takes this lock to load a kernel from its cache, as well as to compile one.
    with event.install_recorder("numba:compiler_lock") as recorder:
        table_of("run", {name: np.linspace(0.001, 0.999, 100)}, {"rule": rule, **SMALL})
    assert not recorder.buffer


def test_a_rule_file_is_stored_as_its_rule():
    Path("shift.rule").write_text(SHIFT)
    rule = cs.read_rule("shift.rule")
    sweep = partial(cs.sweep, "run", {"noise": [0, 0.1]}, out="runs")
    assert sweep(fixed={"rule": Path("shift.rule"), **SMALL}).computed == 2
    assert sweep(fixed={"rule": rule, **SMALL}).computed == 0
    Path("shift.rule").write_text(SHIFT + "1,0,0,0,0,0\n")
    with pytest.raises(cs.InputError, match="different sweep") as refusal:
        sweep(fixed={"rule": "shift.rule", **SMALL})
    assert len(str(refusal.value)) < 500
    assert cs.replay("runs", 1).rule == rule.with_noise(0.1)


def test_the_command_finds_a_rule_beside_its_experiment():
    Path("study").mkdir()
    Path("study/shift.rule").write_text(SHIFT)
    Path("study/noise.toml").write_text(
        'experiment = "run"\n[fixed]\nshape = 12\nsteps = 1\nshares = [1, 0, 0, 0]\n[vary]\n'
        'noise = { from = 0, to = 1, step = 1 }\nrule = ["shift.rule", "wireworld"]'
    )
    line = "-m cellsteer sweep study/noise.toml --out runs --result final_share_0"
    shown = subprocess.run([sys.executable, *line.split()], capture_output=True, text=True)
    assert "shares=[1, 0, 0, 0] is not one number for each of 3 states" in shown.stderr
    text = Path("study/noise.toml").read_text().replace("[1, 0, 0, 0]", "[1, 0, 0]")
    Path("study/noise.toml").write_text(text)
    shown = subprocess.run([sys.executable, *line.split()], capture_output=True, text=True)
    assert "3-state rule" in shown.stdout
    assert cs.load_sweep("runs").final_share_0.tolist() == [1, 1, 0, 0]


def test_a_function_is_known_by_the_dynamics_of_the_rules_that_it_reaches():
    def reaching(rule):
        return fingerprint_of(partial(cs.run, rule)).digests

    def model(chance):
        return cs.Rule.from_counts(lambda _, counts: chance * bool(counts[1]), dimensions=1)

    rule = model(0.5)
    assert reaching(rule) == reaching(model(0.5).with_legend(name="mine"))
    for other in (model(0.6), rule.with_noise(0.1), rule.with_update("shuffled")):
        assert reaching(rule) != reaching(other)
