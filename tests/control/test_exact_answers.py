"""Answers of exact control: followed, drawn, stored, cut short and refused."""

import json
import re
import signal
import subprocess
import sys
import threading
from functools import cache

import numpy as np
import pytest

import cellsteer as cs
from cellsteer import plots
from cellsteer.control.exact import search, solver

pytest.importorskip("pysat")

ENDS = np.isin(np.arange(12), (0, 11))
RING = cs.World("W30", 12, actuators=ENDS, region=~ENDS)
LIFE = cs.World("life", (8, 8))
SOUP = cs.random_cells((8, 8), rng=0)
EMPTY = 0 * SOUP


@cache
def ring_plan():
    return cs.solve_control(RING, np.zeros(12), np.ones(12), 20, writes=1, fewest="steps")


@cache
def lattice_plan():
    return cs.solve_control(LIFE, SOUP, EMPTY, 2, fewest="writes")


def no_plan():
    return cs.solve_control(RING, np.zeros(12), np.ones(12), 2)


def no_time():
    return cs.solve_control(LIFE, SOUP, EMPTY, 2, fewest="writes", seconds=0)


@pytest.mark.parametrize("solved", [ring_plan, lattice_plan])
def test_steer_follows_a_plan(solved):
    answer = solved()
    options = {"start": answer.start, "steps": answer.steps, "frames": True, "replicas": 2}
    outcome = cs.steer(answer.world, answer, **options)
    assert (outcome.frames == answer.history[:, None]).all()
    assert outcome.reached.tolist() == [True, True]


def test_steer_has_as_many_agents_as_the_plan_needs():
    world = cs.World("I", (8, 8))
    answer = cs.solve_control(world, EMPTY, 1 - EMPTY, 1)
    assert cs.steer(world, answer, start=EMPTY, steps=1).reached
    with pytest.raises(cs.InputError, match=r"64 writes in one step.*agents=64"):
        cs.steer(world, answer, start=EMPTY, steps=1, agents=20)


def test_the_verdict_says_why_a_plan_missed():
    answer = ring_plan()
    run = {"world": RING, "strategy": answer, "start": answer.start, "steps": answer.steps}
    for change, cause in [
        ({"start": np.arange(12) % 2}, "for another start"),
        ({"steps": answer.steps + 1}, f"meets it at step {answer.steps}"),
        ({"world": RING.with_changes(rule="W90")}, "for the rule W30"),
    ]:
        assert re.match(f"target not reached: .*{cause}", cs.steer(**run | change).verdict)


def test_steer_refuses_what_it_cannot_follow():
    for world, answer, message in [
        (RING, no_plan(), "no plan to follow .impossible"),
        (LIFE, no_time(), "no plan to follow .undecided.*more seconds"),
        (cs.World("W30", 13), ring_plan(), "is for the shape"),
    ]:
        for agents in (None, 5):
            with pytest.raises(cs.InputError, match=message):
                cs.steer(world, answer, steps=1, agents=agents)


@pytest.mark.parametrize("solved", [ring_plan, lattice_plan, no_plan, no_time])
def test_an_answer_is_shown_and_stored(solved, tmp_path):
    answer, path = solved(), tmp_path / "plan.json"
    frame = answer.to_frame()
    assert frame.to_numpy().tolist() == ([] if answer.writes is None else answer.writes.tolist())
    assert list(frame)[-2] == ("cell" if answer.world is RING else "column")
    assert answer.verdict in answer._repr_html_()
    answer.save(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    loaded = cs.load_control(path)
    for name in ("world", "verdict", "steps", "budget", "fewest", "least", "lower_bound"):
        assert getattr(loaded, name) == getattr(answer, name)
    for name in ("start", "target", "writes", "history"):
        assert np.array_equal(getattr(loaded, name), getattr(answer, name))


def test_the_picture_marks_exactly_the_writes():
    answer = ring_plan()
    ax = answer.plot(plots.figure()[1])
    steps, cells = ax.collections[0].get_offsets().T[::-1]
    assert np.column_stack([steps, cells]).tolist() == answer.writes[:, :2].tolist()
    assert ax.get_yticklabels()[-1].get_text() == "target"


def test_a_long_plan_on_a_lattice_shows_its_ends_and_its_writes():
    ax = plots.control_plan(
        np.zeros((60, 4, 4)), np.eye(4), plots.figure()[1], writes=[[37, 0, 0, 1]]
    )
    titles = [text.get_text() for text in ax.texts]
    assert {"step 0", "step 37", "step 59", "target"} <= {*titles}
    assert len(titles) == 12


def test_a_predecessor_is_shown():
    found, none = cs.predecessor("life", cs.run("life", SOUP, 2), 2), cs.predecessor("W0", [1, 1])
    assert (cs.history("life", found.cells, 2) == found.history).all()
    assert found.to_frame().to_numpy().tolist() == np.argwhere(found.cells).tolist()
    assert "<img" in found._repr_html_()
    assert none.to_frame().empty
    assert "impossible" in none._repr_html_()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"version": 2}, "upgrade cellsteer"),
        ({"format": "cellsteer-strategy"}, "not a control file"),
        ({"world": None}, "is damaged"),
        ({"world": {"rule": "W30", "size": 12}}, "is damaged"),
        ({"asked": {}}, "is damaged"),
        ({"status": "solved"}, "status='solved' is unknown"),
        ({"status": "impossible"}, "yet there are writes"),
        ({"status": "undecided"}, "yet there are writes"),
        ({"least": False}, "least=False contradicts"),
        ({"steps": 1}, "step of a write at least 0 and below 1, the plan's steps"),
        ({"start": [0] * 11}, "start has shape"),
        ({"steps": 21}, "steps=21 is out of range"),
        ({"lower_bound": 99}, "lower_bound=99 is out of range"),
        ({"writes": None}, "writes holds something other"),
        ({"writes": [[0, 1]]}, "writes has shape"),
        ({"writes": [[0, 12, 1]]}, r"writes\[0, 1\]=12 is out of range"),
        ({"writes": [[0, 0, 1], [0, 0, 0]]}, "twice"),
        ({"writes": []}, "misses the target"),
        ({"world": RING.with_changes(actuators=~ENDS).description()}, "no actuator"),
        ({"world": RING.with_changes(written=1).description()}, "may not be written"),
        ({"asked": {"steps": 20, "writes": 0, "fewest": "steps"}}, "over the budget"),
    ],
)
def test_a_damaged_file_is_named(damage, message, tmp_path):
    ring_plan().save(path := tmp_path / "plan.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(cs.InputError, match=f"plan.json.*{message}"):
        cs.load_control(path)


def wide(side, steps):
    world, empty = cs.World("life", (side, side)), np.zeros((side, side))
    return {"world": world, "start": empty, "target": 1 - empty, "steps": steps}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"world": "life"}, "is not a World"),
        ({"world": cs.World("life@n0.01", (8, 8))}, "draws random numbers"),
        ({"world": cs.World("life@s", (8, 8))}, "draws random numbers"),
        ({"world": cs.World("majority_vote@p", (8, 8))}, "draws random numbers"),
        ({"world": cs.World("brians_brain", (8, 8))}, "has 3 states"),
        ({"world": cs.World("R20,C0,M1,S34..58,B34..45,NM", (8, 8))}, "1,680 neighbours"),
        ({"start": SOUP[1:]}, r"start has shape \(7, 8\)"),
        ({"start": 2 * SOUP}, "neither 0 nor 1"),
        ({"target": SOUP[None]}, r"target has shape \(1, 8, 8\)"),
        ({"target": SOUP / 2}, "not an integer"),
        ({"target": SOUP - 1}, "255 is no state.*signed"),
        ({"steps": -1}, "steps=-1"),
        ({"steps": 10**5}, "steps=100000"),
        ({"writes": 1.5}, "writes=1.5"),
        ({"fewest": "cells"}, "fewest='cells'"),
        ({"seconds": -1}, "seconds=-1"),
        ({"progress": True}, "progress=True"),
        (wide(100, 50), "clauses, past the limit of 20,000,000"),
        (wide(100, 5) | {"writes": 2000}, "clauses, past the limit"),
        (wide(1000, 50), "51,000,000 cells over steps"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(cs.InputError, match=message):
        cs.solve_control(**{"world": LIFE, "start": SOUP, "target": EMPTY, "steps": 2} | change)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("life", [0, 1]), r"cells has shape \(2,\)"),
        (("W30", SOUP), "give W30 one ring"),
        (("W30", []), r"cells has shape \(0,\)"),
        (("W30", [0, 2]), r"cells\[1\]=2"),
        (("W30@n0.1", [0, 1]), "draws random numbers"),
        (("W30", [0, 1], 1, "open"), "boundary='open'"),
    ],
)
def test_bad_input_for_a_predecessor_is_refused(arguments, message):
    with pytest.raises(cs.InputError, match=message):
        cs.predecessor(*arguments)


def test_a_missing_extra_is_named_but_not_needed_to_load(monkeypatch, tmp_path):
    ring_plan().save(tmp_path / "plan.json")
    monkeypatch.setitem(sys.modules, "pysat.solvers", None)
    with pytest.raises(cs.InputError, match=r"pip install '.\[sat\]'"):
        no_plan()
    assert cs.load_control(tmp_path / "plan.json").status == "found"


def test_a_plan_that_the_engine_does_not_confirm_is_never_returned(monkeypatch):
    monkeypatch.setattr(solver.Solver, "values", lambda self, literals: literals != 0)
    with pytest.raises(RuntimeError, match="misses the target"):
        cs.predecessor("W204", [0, 1, 0])


@pytest.mark.parametrize("fewest", ["steps", "writes"])
def test_whenever_time_runs_out_the_answer_is_true(fewest, monkeypatch):
    """Time runs out at each question in turn."""
    monkeypatch.setattr(search, "_FIRST_CONFLICTS", 100)
    question = (LIFE, SOUP, EMPTY, *{"steps": (8, 1), "writes": (2, None)}[fewest], fewest)
    least, solve, seen = cs.solve_control(*question).lower_bound, solver.Solver.solve, set()
    for allowed in (0, 1, 2, 3, 5, 8, 13, 21):
        turns = iter(range(allowed))

        def limited(self, *arguments, turns=turns):
            if next(turns, None) is None:
                raise solver.OutOfTimeError
            return solve(self, *arguments)

        monkeypatch.setattr(solver.Solver, "solve", limited)
        answer = cs.solve_control(*question)
        seen.add((answer.status, answer.least))
        assert answer.lower_bound <= least
        if answer.least is False:
            assert least <= (answer.steps if fewest == "steps" else len(answer.writes))
            assert f"not proved the fewest {fewest}" in answer.verdict
            assert f"fewer than {answer.lower_bound}" in answer.verdict
    assert {("undecided", None), ("found", False)} <= seen


def test_masked_cells_are_free():
    for values in ([1, 1, 0], np.uint8([1, 9, 0]), [True, True, False], [1, np.nan, 0]):
        target = np.ma.array(values, mask=[0, 1, 0])
        answer = cs.solve_control(cs.World("W204", 3), [0, 0, 0], target, 1, seconds=np.inf)
        assert answer.target.tolist() == cs.predecessor("W204", target).target.tolist()
        assert answer.target.tolist() == [1, -1, 0]


def test_quick_plans_serve_only_a_search_that_is_cut_short(monkeypatch):
    finished = lattice_plan()
    one_step = cs.solve_control(LIFE, SOUP, EMPTY, 1, fewest="writes")
    monkeypatch.setattr(search, "_QUICK_AFTER_SECONDS", 0)
    assert np.array_equal(lattice_plan.__wrapped__().writes, finished.writes)

    def give_up(*_):
        raise solver.OutOfTimeError

    monkeypatch.setattr(search, "Cores", give_up)
    answer = cs.solve_control(LIFE, SOUP, EMPTY, 5, fewest="writes")
    assert len(answer.writes) <= len(one_step.writes)
    assert not answer.history[-1].any()


def solver_has_stopped():
    threads = [thread for thread in threading.enumerate() if thread.name == "cellsteer-sat"]
    for thread in threads:
        thread.join(30)
    return not any(thread.is_alive() for thread in threads)


@pytest.mark.parametrize("side", [20, 26], ids=["CaDiCaL", "Glucose"])
def test_the_deadline_stops_the_solver(side):
    cells, reports = cs.run("life", cs.random_cells((side, side), rng=0), 6), []
    assert (
        cs.predecessor("life", cells, 6, seconds=0.6, progress=reports.append).status == "undecided"
    )
    assert reports == sorted(reports)
    assert 0 < reports[0] < reports[-1] == 1
    assert solver_has_stopped()


INTERRUPTED = """
import itertools, sys, threading
import cellsteer as cs

def solvers():
    return [thread for thread in threading.enumerate() if thread.name == "cellsteer-sat"]

cancelled, announced = threading.Event(), threading.Event()

def progress(_):
    if cancelled.is_set():
        sys.exit()
    if solvers() and not announced.is_set():
        announced.set()
        print("solving", flush=True)

def solve(side):
    cells = cs.run("life", cs.random_cells((side, side), rng=0), 6)
    cs.predecessor("life", cells, 6, seconds=1000, progress=progress)

for where, side in itertools.product(("main", "thread"), (20, 26)):  # A size for each solver.
    try:
        if where == "main":
            solve(side)
        threading.Thread(target=solve, args=[side]).start()
        threading.Event().wait()
    except KeyboardInterrupt:
        cancelled.set()
        for thread in set(threading.enumerate()) - {threading.main_thread()}:
            thread.join()
        cancelled.clear()
        announced.clear()
        print(cs.predecessor("W30", [0, 1, 1, 1, 0]).status, flush=True)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_stops_the_solver_and_leaves_the_process_healthy():
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", restore + INTERRUPTED]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        watchdog = threading.Timer(120, child.kill)
        watchdog.start()
        try:
            for _ in range(4):
                assert child.stdout.readline() == "solving\n"
                child.send_signal(signal.SIGINT)
                assert child.stdout.readline() == "found\n"
            assert child.wait() == 0
        finally:
            watchdog.cancel()
            child.kill()
