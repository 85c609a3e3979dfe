"""Sweeps of scores and searches: on lattices, of schedules, under noise and from given rules."""

from pathlib import Path

import pytest

import cellsteer as cs

TINY = {"generations": 2, "population": 8, "elites": 3, "samples": 10, "test_samples": 50}
FALL = "@RULE Fall\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,1\n"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_lattice_sizes_are_stored_resumed_and_plotted_in_order():
    fixed = {"rule": "gkl_2d", "samples": 200}
    cs.sweep("score", {"size": [(11, 11), (5, 7)]}, fixed=fixed, out="runs", rng=0)
    Path("a.toml").write_text(
        'experiment = "score"\n[fixed]\nrule = "gkl_2d"\nsamples = 200\n'
        "[vary]\nsize = [[5, 7], [9, 9], [11, 11]]"
    )
    swept = cs.sweep(**cs.read_experiment("a.toml"), out="runs")
    assert (swept.rows, swept.computed) == (3, 1)
    row = swept.to_frame().set_index("size", drop=False).loc["[5, 7]"]
    alone = cs.score("gkl_2d", size=(5, 7), samples=200, rng=int(row.seed))
    assert row.value == alone.value == cs.replay("runs", row).value
    labels = [label.get_text() for label in swept.plot().get_xticklabels()]
    assert labels == ["[5, 7]", "[9, 9]", "[11, 11]"]
    assert swept.summary()["mean"][0] == alone.value


def test_noise_and_order_go_to_every_rule_of_a_schedule():
    fixed = {"rule": cs.Schedule([("W184", 9), "W232"]), "size": 21, "samples": 100}
    vary = {"noise": [0, 0.05], "update": ["parallel", "shuffled"]}
    table = cs.sweep("score", vary, fixed=fixed, out="runs", rng=0).to_frame()
    assert table.value[0] == 1 > table.value[1:].max()
    assert str(cs.replay("runs", 3).rules[0]) == "W184@r@n0.05 for 9 then W232@r@n0.05"


def test_a_probability_alone_means_mixed_update():
    fixed = {"rule": "W232", "size": 21, "samples": 10}
    cs.sweep("score", {"update_probability": [0.25, 1]}, fixed=fixed, out="runs")
    assert [str(cs.replay("runs", row).rules[0]) for row in (0, 1)] == ["W232@m0.25", "W232"]


def test_only_a_score_takes_a_schedule():
    with pytest.raises(cs.InputError, match="schedule"):
        cs.sweep("run", {"rule": ["W184 for 9 then W232"]}, out="runs")


def test_a_search_takes_its_space_and_its_task_from_the_grid():
    space = {"neighbourhood": "von_neumann", "states": 3, "update": "mixed"}
    fixed = TINY | space | {"size": (5, 5), "update_probability": 0.9}
    vary = {"noise": [0, 0.01], "candidates": [2, 3]}
    swept = cs.sweep("evolve", vary, fixed=fixed | {"task": "plurality"}, out="runs")
    for row in swept.to_frame().itertuples():
        found = cs.evolve(cs.Plurality(row.candidates), noise=row.noise, rng=row.seed, **fixed)
        assert (row.best, row.symmetry) == (str(found.best), found.symmetry)
        assert (row.value, found.best.noise) == (found.score.value, row.noise)


def test_the_rules_to_start_from_may_be_files():
    Path("folder").mkdir()
    Path("folder/Fall.rule").write_text(FALL)
    Path("folder/a.toml").write_text(
        'experiment = "evolve"\n[vary]\nstart = ["toom", ["toom", "Fall.rule"]]'
    )
    fixed, both = TINY | {"size": (5, 5)}, ["toom", "folder/Fall.rule"]
    cs.sweep(**cs.read_experiment("folder/a.toml") | {"fixed": fixed}, out="runs")
    assert cs.sweep("evolve", {"start": [both]}, fixed=fixed, out="runs").computed == 0
    toom, fall = cs.Rule.parse("toom"), cs.read_rule("folder/Fall.rule")
    Path("folder/Fall.rule").unlink()
    assert {cs.replay("runs", row).start for row in (0, 1)} == {(toom,), (toom, fall)}
