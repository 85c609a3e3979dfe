"""`cellsteer sweep`, in this process and, for signals and terminals, in real ones."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from PIL import Image

import cellsteer as cs

EXPERIMENT = """
experiment = "run"
repetitions = 3
seed = 7
[fixed]
shape = 16
steps = 10
[vary]
density = [0.25, 0.5]
rule = ["life", "B36/S23"]
"""
LINE = "sweep experiment.toml --out results"

# Writes a part for every batch, and gets its signal in the middle of writing the fourth.
SIGNALLED = """
import os, signal, sys
from cellsteer.cli import main
from cellsteer.sweeps import sweeping

def on_event(event, arguments, parts=iter(range(1000))):
    if event == "os.rename" and arguments[1].endswith(".parquet") and next(parts) == 3:
        os.kill(os.getpid(), int(sys.argv[1]))

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
sweeping._ROWS_A_PART = 1
sys.addaudithook(on_event)
main(sys.argv[2:])
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and a pseudo-terminal")


@pytest.fixture(autouse=True)
def experiment(tmp_path):
    (tmp_path / "experiment.toml").write_text(EXPERIMENT)


def test_the_summary_and_the_files_show_the_table(cellsteer):
    shown = cellsteer.text(f"{LINE} --result population --out a.csv --out a.png --out a.json")
    table = cs.load_sweep("results")
    mean = table.query("density == 0.5 and rule == 'life'").population.mean()
    assert ["0.5", "life", "3", f"{mean:.4g}"] in [line.split()[:4] for line in shown.splitlines()]
    assert "12, of which 12 computed now" in shown
    assert pd.read_csv("a.csv")[["seed", "population"]].equals(table[["seed", "population"]])
    with Image.open("a.png") as picture:
        assert picture.format == "PNG"
    assert '"rows": 12' in Path("a.json").read_text()


def test_options_override_the_file(cellsteer):
    first = cellsteer.json(f"{LINE} --repetitions 1 --seed 0 --threads 1")
    assert (first["rows"], first["seed"], first["varied"]) == (4, 0, ["density", "rule"])
    assert "seed is 0, not 7" in cellsteer.refusal(LINE)
    assert cellsteer.json(f"{LINE} --seed 0")["computed"] == 8


def test_failed_runs_are_counted_and_retried(cellsteer, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("cellsteer.sweeps.experiments.Experiment.columns", None)
        status, out, err = cellsteer(LINE)
    assert (status, err) == (1, "error: 12 of 12 runs failed\n")
    assert "12; see the column error" in out
    status, out, _ = cellsteer(f"{LINE} --json --out table.csv")
    assert (status, json.loads(out)["failed"], len(pd.read_csv("table.csv"))) == (1, 12, 12)
    assert cellsteer.json(f"{LINE} --retry-failed")["failed"] == 0


def test_a_row_replays(cellsteer):
    cellsteer.text(LINE)
    row, again = cs.load_sweep("results").iloc[5], cellsteer.json(f"{LINE} --replay 5")
    assert (again["settings"]["seed"], again["as_stored"]) == (row.seed, True)
    assert again["results"]["population"] == row.population
    assert str(row.seed) in cellsteer.text("sweep --out results --replay 5")
    assert "row=12" in cellsteer.refusal(f"{LINE} --replay 12")


def test_an_earlier_releases_scores_are_revised_and_kept(cellsteer):
    shutil.copytree(Path(__file__).parents[1] / "sweeps/version-1/score", "results")
    assert "hard ones" in cellsteer.text("sweep --out results --replay 0")
    assert cellsteer.json("sweep --out results --replay 3")["as_stored"]
    Path("experiment.toml").write_text(
        'experiment = "score"\n[fixed]\nrule = "W255"\nsamples = 200\n[vary]\nthreshold = [0.3]'
    )
    assert "2, whose results differ in this release" in cellsteer.text(f"{LINE} --out a.csv")
    row = pd.read_csv("a.csv").iloc[0]
    assert (row.value_v1, row.value) == (1, pytest.approx(0.5, abs=0.1))
    assert cellsteer.json("sweep --out results --replay 0")["as_stored"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sweep experiment.toml", "0 folders"),
        ("sweep --out results", "give an experiment file"),
        ("sweep none.toml --out results", "cannot read none.toml"),
        (f"{LINE} --out table.xlsx", "2 folders"),
        (f"{LINE} --repetitions 0", "repetitions=0"),
        (f"{LINE} --replay 0", "holds no sweep"),
        (f"{LINE} --replay 0 --out a.png", "writes no file"),
    ],
)
def test_mistakes_are_named_and_make_no_folder(cellsteer, line, message):
    assert message in cellsteer.refusal(line)
    assert not Path("results").exists()


@posix
@pytest.mark.parametrize(
    ("name", "status", "advice"),
    [
        ("SIGINT", 130, b"stopped: run the same command again to resume from results\n"),
        ("SIGKILL", -9, b""),
    ],
)
def test_the_same_command_finishes_a_broken_sweep(cellsteer, name, status, advice):
    arguments = f"{LINE} --repetitions 500 --threads 2"
    command = [sys.executable, "-c", SIGNALLED, str(int(getattr(signal, name))), *arguments.split()]
    broken = subprocess.run(command, capture_output=True, timeout=300)
    assert (broken.returncode, broken.stdout, broken.stderr) == (status, b"", advice)
    kept = len(cs.load_sweep("results"))
    assert 0 < kept < 2000

    assert cellsteer.json(arguments)["computed"] == 2000 - kept
    cellsteer.json(arguments.replace("results", "unbroken"))
    assert_frame_equal(cs.load_sweep("results"), cs.load_sweep("unbroken"))
    assert not list(Path("results").glob(".*.part"))


@posix
def test_a_terminal_shows_progress_and_ctrl_c_stops_a_long_run(tmp_path):
    (tmp_path / "experiment.toml").write_text(EXPERIMENT.replace("= 10", "= 1000000000000"))
    screen, terminal = os.openpty()
    command = [sys.executable, "-c", SIGNALLED, "0", *LINE.split(), "--threads", "1"]
    with (
        os.fdopen(screen, "rb", buffering=0) as reader,
        subprocess.Popen(
            command, stderr=terminal, cwd=tmp_path, env=os.environ | {"TERM": "xterm"}
        ) as process,
    ):
        os.close(terminal)
        try:
            shown = b""
            while not (b"Sweeping" in shown and (tmp_path / "results/_sweep.json").exists()):
                shown += reader.read(4096)
            process.send_signal(signal.SIGINT)
            with suppress(OSError):  # Linux reports a closed terminal as an error.
                while chunk := reader.read(4096):
                    shown += chunk
            assert process.wait(timeout=60) in (130, -signal.SIGINT)
        finally:
            process.kill()
    assert b"same command" in shown
    assert b"Traceback" not in shown
