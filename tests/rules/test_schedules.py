"""Rules in turn: which rule makes which step, and the text that says so."""

import dataclasses
import pickle

import numpy as np
import pytest
import reference

import cellsteer as cs
from cellsteer.rules import as_rule, as_rule_or_schedule

FUKS = cs.Schedule([("W184", 73), ("W232", 74)])


def test_spans_and_steps_match_a_list_of_every_step():
    schedule = cs.Schedule([("W30", 2), ("W90", 0), ("W110", np.int64(3)), ("W184", 1)])
    each = ["W30"] * 2 + ["W110"] * 3 + ["W184"] * 5
    assert [str(schedule.rule_at(step)) for step in range(10)] == each
    for steps in range(11):
        spans = schedule.spans(steps)
        assert all(count > 0 for _, count in spans)
        assert [str(rule) for rule, count in spans for _ in range(count)] == each[:steps]


@pytest.mark.parametrize("last", ["W232", ("W232",), ("W232", None), [cs.Rule.parse("W232"), 0]])
def test_the_last_count_changes_nothing(last):
    assert {cs.Schedule([("W184", 73), last])} == {FUKS}


def test_a_schedule_is_a_value():
    assert pickle.loads(pickle.dumps(FUKS)) == FUKS != cs.Schedule([("W184", 72), "W232"])
    assert str(FUKS) == FUKS.name == "W184 for 73 then W232"
    with pytest.raises(dataclasses.FrozenInstanceError):
        FUKS.rules = ()
    growing = cs.Schedule([("life", 1), "brians_brain"])
    assert (growing.dimensions, growing.states) == (2, 3)


@pytest.mark.parametrize(
    "text",
    [" w184  FOR\t73\nThen W232 ", "W184for73thenW232", "W184 for73 then W232 for 74"],
)
def test_case_and_spacing_do_not_matter(text):
    assert cs.Schedule.parse(text) == as_rule_or_schedule(text) == FUKS


def test_the_text_reads_back():
    table = cs.Rule.from_table(np.random.default_rng(0).integers(2, size=512))
    tabulated = cs.Rule.from_function(lambda block: block[0].sum() % 3, states=3)
    rules = [table, "life@s@n0.01", "forest_fire(growth=0.1)", tabulated]
    for first in range(len(rules)):
        schedule = cs.Schedule([(rule, 5) for rule in rules[first:]])
        assert cs.Schedule.parse(str(schedule)) == schedule


def test_a_rule_stays_a_rule():
    assert as_rule_or_schedule("forest_fire") == cs.Rule.parse("forest_fire")
    assert as_rule_or_schedule(FUKS) is FUKS


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ([], "empty"),
        ("W184", "not a list"),
        (None, "not a list"),
        (("W184", 73), "not a rule and its steps"),
        ([(73, "W184")], "not a rule and its steps"),
        (["W184", "W232"], "W184 has no count"),
        ([("W184", -1), "W232"], "out of range"),
        ([("W184", 1.5), "W232"], "not an integer"),
        ([("W184", 1), ("W232", -1)], "out of range"),
        ([("W184", 1), "life"], "same dimensions"),
        ([("brians_brain", 1), "life"], "cannot follow"),
    ],
)
def test_bad_turns_are_refused(turns, message):
    with pytest.raises(cs.InputError, match=message):
        cs.Schedule(turns)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("W184 then W232", "W184 has no count"),
        ("W184 for -1 then W232", "no count of steps"),
        ("W184 for 1.5 then W232", "no count of steps"),
        ("W184 for many then W232", "each rule with its steps"),
        ("W184 for 73 then", "each rule with its steps"),
        ("W184 for 73 then lyfe", "did you mean 'life'"),
    ],
)
def test_bad_texts_are_refused(text, message):
    with pytest.raises(cs.InputError, match=message):
        as_rule_or_schedule(text)


@pytest.mark.parametrize("given", [FUKS, str(FUKS)])
@pytest.mark.parametrize("call", [cs.Rule.parse, as_rule, cs.compile_rule])
def test_calls_for_one_rule_say_so(call, given):
    with pytest.raises(cs.InputError, match="this call takes a single rule"):
        call(given)


def slow_history(turns, starts, seed):
    keys = [reference.replica_key(seed, replica) for replica in range(len(starts))]
    frames = [starts]
    for span, (text, count) in enumerate(turns):
        rule = cs.Rule.parse(text)
        own = [reference.stream(key, reference.REPLICA, span) if span else key for key in keys]
        for time in range(count):
            pairs = zip(frames[-1], own, strict=True)
            frames.append([reference.step(rule, cells, key=key, time=time) for cells, key in pairs])
    return np.array(frames, np.uint8)


@pytest.mark.parametrize("every", [1, 2, 5, 7, 20])
@pytest.mark.parametrize(
    ("turns", "shape"),
    [
        ([("W184", 5), ("gkl", 1), ("W30", 7)], 31),
        ([("W30@m", 3), ("W110", 1), ("W30@m", 4), ("W90@s", 5)], 31),
        ([("life", 6), ("seeds@m", 7)], (6, 9)),
    ],
)
def test_runs_match_the_reference_however_often_they_record(turns, shape, every):
    schedule, starts = cs.Schedule(turns), cs.random_cells(shape, replicas=3, rng=0)
    truth = slow_history(turns, starts, seed=5)
    for steps in (0, 4, 13):
        frames = truth[: steps + 1 : every]
        assert np.array_equal(cs.run(str(schedule), starts, steps, rng=5), truth[steps])
        assert np.array_equal(cs.history(schedule, starts, steps, every=every, rng=5), frames)
        result = cs.simulate(schedule, starts, steps, every=every, rng=5)
        assert np.allclose(result.density, frames.reshape(len(frames), 3, -1).mean(axis=2).T)


def test_spans_do_not_repeat_each_others_draws():
    # With the same draws, the second step would undo each flip of the first.
    cells = cs.run("W204@n0.5 for 1 then W204@n0.5", np.zeros(10_000), 2, rng=0)
    assert cells.mean() == pytest.approx(0.5, abs=0.02)


def test_a_later_rule_may_add_states():
    start, fractions = cs.random_cells((12, 12), rng=0), []
    schedule = "life for 3 then brians_brain"
    result = cs.simulate(schedule, start, 6, every=2, frames=True, progress=fractions.append)
    assert np.array_equal(result.cells, cs.run("brians_brain", cs.run("life", start, 3), 3))
    counts = [np.bincount(frame.ravel(), minlength=3) for frame in result.frames]
    assert np.allclose(result.shares * 144, counts)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    assert "B3/S23 for 3 then brians_brain" in result._repr_html_()
    with pytest.raises(cs.InputError, match="neither 0 nor 1"):
        cs.run(schedule, 2 * start, 6)


def test_fuks_pair_finds_every_majority():
    rings = np.arange(2**13)[:, None] >> np.arange(13) & 1
    final = cs.run(cs.Schedule([("W184", 5), "W232"]), rings, 11)
    assert (final == (rings.sum(axis=1, keepdims=True) > 6)).all()
