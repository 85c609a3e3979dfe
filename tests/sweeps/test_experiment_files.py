"""Experiment files."""

import pytest

import cellsteer as cs

FILE = """
experiment = "Steer"
repetitions = 3
seed = 7
[fixed]
rule = "life"
strategy = "strategy.json"
[vary]
agents = { from = 5, to = 1, step = -2 }
density = { from = 0.1, to = 0.45, step = 0.1 }
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_file_gives_the_arguments_of_sweep(encoding, newline, tmp_path):
    cs.Strategy([1] * 10).save(tmp_path / "strategy.json")
    (tmp_path / "a.toml").write_text(FILE, encoding=encoding, newline=newline)
    arguments = cs.read_experiment(tmp_path / "a.toml")
    assert arguments["vary"] == {"agents": [5, 3, 1], "density": [0.1, 0.2, 0.3, 0.4]}
    arguments["fixed"]["steps"] = 2
    result = cs.sweep(**arguments, out=tmp_path / "out")
    assert (result.rows, result.failed, result.seed) == (36, 0, 7)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("experiment = steer", "not valid TOML.*line 1"),
        ("", "not named"),
        ('seed = 1\nexperiment =\xa0"run"', r"line 2.*correct 'experiment =\\xa0"),
        ('experiment = "run"\nrepetition = 2', "did you mean 'repetitions'"),
        ('experiment = "run"\nrule = "life"', r"under \[fixed\]"),
        ('experiment = "run"\nfixed = 1', "tables"),
        ('experiment = "run"\n[vary]\nseed = 1', "move it above"),
        ('experiment = "run"\n[vary]\nsteps = {from = 1}', "steps.to"),
        ('experiment = "run"\n[vary]\nsteps = {from = 5, to = 1}', "change its step"),
        ('experiment = "run"\n[vary]\ndensity = {from = 0.1, to = 0.5}', "has no step"),
        pytest.param(f"seed = {'9' * 5000}", "not valid TOML", id="endless number"),
        ('experiment = "rover"\n[fixed]\nmap = "none.txt"', "cannot read .*none.txt"),
    ],
)
def test_mistakes_are_named(text, message, tmp_path):
    (tmp_path / "a.toml").write_text(text, encoding="utf-8")
    with pytest.raises(cs.InputError, match=rf"a\.toml.*{message}"):
        cs.read_experiment(tmp_path / "a.toml")
