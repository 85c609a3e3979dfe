"""The control paper's claims under its other readings."""

from dataclasses import asdict
from unittest.mock import Mock

import numpy as np
import pytest

from cellsteer.studies import Verdict, control
from cellsteer.studies.chapter import Section
from cellsteer.studies.control import agents, curves, readings
from cellsteer.studies.control.choices import Reading, ReadingLab
from cellsteer.studies.lab import Lab

YES, CLOSE, NO = Verdict.REPRODUCED, Verdict.CLOSE, Verdict.NOT_REPRODUCED


def lab_with(**choices):
    return ReadingLab(np.random.default_rng(0), 1, 0, reading=Reading(**choices))


def test_each_reading_changes_one_thing():
    ours = asdict(Reading()).items()
    changes = [len(asdict(reading).items() - ours) for reading in readings.READINGS.values()]
    assert changes == [0] + [1] * 8


def test_a_reading_reaches_learning_steering_and_unaided_runs(monkeypatch):
    lab = lab_with(move="walk", writes=1, shape=(7, 7), duration=0.1, undo=True, acting=True)
    lesson = agents.train(lab, "I", 2, agents=1)
    assert (lesson.move, lesson.undo, lesson.acting) == ("walk", True, True)
    assert (lesson.world.shape, lesson.epochs) == ((7, 7), 2000)
    outcome = agents.apply(lab, "I", lesson)
    assert (outcome.move, outcome.writes) == ("walk", 1)
    assert (outcome.world.shape, outcome.steps) == ((7, 7), 5000)
    monkeypatch.setattr(curves, "run", Mock(wraps=curves.run))
    assert curves.settle(lab, "I", [0.5], 2).shape == (2, 1, 7, 7)
    assert curves.run.call_args.kwargs["steps"] == 10


def test_the_table_counts_gains_and_losses_and_our_verdict_where_a_reading_does_not_apply():
    section = readings.comparison(
        {
            "Ours": {"steady": YES, "fragile": CLOSE, "failed": NO, "alone": NO},
            "Trade": {"steady": YES, "fragile": Verdict.INCONCLUSIVE, "failed": YES},
            "Better": {"failed": CLOSE},
        }
    )
    assert section.exhibits[0].data.to_numpy().tolist() == [
        ["failed", "no", "yes▲", "close▲"],
        ["alone", "no", "n/a", "n/a"],
        ["fragile", "close", "?▼", "n/a"],
        ["Other claims, which hold under every reading", "1", "1", "1"],
        ["Total reproduced", "1", "2", "1"],
        ["Total close", "1", "0", "2"],
        ["Total inconclusive", "0", "1", "0"],
        ["Total not reproduced", "2", "1", "1"],
        ["Hold, of 4", "2", "2", "3"],
        ["Gained on ours", "0", "1", "1"],
        ["Lost", "0", "1", "0"],
    ]
    assert "more hold: Better (3). " in section.introduction
    assert section.introduction.count("worsen no verdict: Better. ")
    assert not section.claims  # Other readings stay out of the report's tally.


def test_a_reading_that_makes_a_number_only_close_is_not_better_throughout():
    score = readings.Score({"a": YES, "b": NO}, {"a": CLOSE, "b": YES})
    assert (score.gained, score.lost, score.better_throughout) == (1, 0, False)


def test_only_another_reading_repeats_an_undecided_experiment(monkeypatch):
    def experiment(lab):
        verdict = YES if lab.effort > 1 else Verdict.INCONCLUSIVE
        return Section("", "", [], [Mock(statement="claim", verdict=verdict)])

    two = {name: readings.READINGS[name] for name in ("Ours", "Shorter")}
    monkeypatch.setattr(readings, "READINGS", two)
    *_, table = readings.run_all(Lab(np.random.default_rng(0), 1, 1), [(experiment, 1)])
    assert table.exhibits[0].data.iloc[0].tolist() == ["claim", "?", "yes▲"]


@pytest.mark.slow
def test_the_whole_protocol_adds_the_table_and_changes_nothing_else(monkeypatch):
    two = {name: readings.READINGS[name] for name in ("Ours", "Acting")}
    monkeypatch.setattr(readings, "READINGS", two)
    some = control.patterns.majority, control.active.natural_densities, control.life.learning
    monkeypatch.setattr(control, "_SECTIONS", dict.fromkeys(some, 1))
    done = []
    quick = control.chapter(Lab(np.random.default_rng(1), 1, 0))
    full = control.chapter(Lab(np.random.default_rng(1), 1, 0, done.append, full=True))
    assert full.claims == quick.claims
    assert len(full.sections) == len(quick.sections) + 1
    assert (np.diff(done) > -1e-12).all()

    # Four claims are tested twice, and no row names a setting that a column changes.
    rows = readings.verdicts_of(quick.sections)
    assert len(rows) == len(quick.claims) - 4
    assert not [row for row in rows if "²" in row or "00 steps" in row or "write" in row]
    table = full.sections[-1].exhibits[0].data.set_index("Claim")
    assert table.loc["Lowest natural density of H0HGE1p", "Acting"] == "n/a"
    assert table.loc["Target 9 takes every P to 1", "Acting"] != "n/a"
