"""The Simulate page, and through it what every page shares."""

import asyncio
import base64
import io
import threading

import numpy as np
import pytest
from PIL import Image

import cellsteer as cs
from cellsteer.app import scripts, simulate
from cellsteer.app.simulate import Simulate
from cellsteer.app.upload import MAX_UPLOAD_BYTES, uploaded

GLIDER = b"x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\n"
# Every cell takes the state of the one to its west.
DRIFT = b"""@RULE Drift
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:none
var c={0,1,2}
var n={c}
var e={c}
var s={c}
var w={c}
c,n,e,s,w,w
@COLORS
1 255 0 0
2 0 0 255
"""


def on_screen(page):
    frame = page.board.frame
    data = np.frombuffer(base64.b64decode(frame["data"]), np.uint8)
    cells = np.unpackbits(data) if frame["bits"] else data
    return cells[: frame["rows"] * frame["columns"]].reshape(frame["rows"], -1)


def replayed(page):
    names = {}
    exec(str(page.script), names)
    return names["cells"]


async def settled():
    """Wait for all that a change of a field has started."""
    await asyncio.sleep(0)
    while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
        await asyncio.gather(*tasks)


def changed(page, **values):
    async def change():
        for name, value in values.items():
            own = {"order": page._rules.order, **page._rules.parameters}
            (page.fields | own)[name].widget.value = value
            await settled()

    asyncio.run(change())
    return page


def upload(content, name="glider.rle"):
    return uploaded(name, content)


@pytest.mark.parametrize("preset", Simulate.presets)
def test_the_script_repeats_the_screen(preset):
    page = changed(Simulate(), **{**Simulate.presets[preset], "size": 45, "seed": 3})
    page.advance(2)
    page.advance(2)
    asyncio.run(page._paint([(1, 2), (3, 4)]))
    page.advance(5)
    page.draw()
    cells, screen = replayed(page), on_screen(page)
    assert cells.any()
    assert np.array_equal(cells, screen if cells.ndim == 2 else screen[9])
    states = range(page._rule.states if page._rule.states > 2 else 0)
    shares = [(cells == state).mean() for state in states]
    assert page.table().iloc[-1].tolist() == pytest.approx([9, (cells > 0).mean(), *shares])


def test_a_parameter_rewrites_the_rule_and_keeps_the_cells():
    page = changed(Simulate(), rule="sirs(waning=0)", size=9, shares="0, 1, 0")
    assert list(page._rules.parameters) == ["infection", "recovery", "waning", "noise"]
    changed(page, recovery=0).advance(3)
    changed(page, recovery=1, order="shuffled")
    assert page.fields["rule"].value == "sirs(infection=0.3,recovery=1,waning=0)@r"
    assert (on_screen(page) == 1).all()
    asyncio.run(page.step())
    assert (on_screen(page) == 2).all()
    asyncio.run(changed(page, noise=0.5).step())
    assert page.table()["step"].tolist() == [0, 3, 4, 5]
    assert np.array_equal(replayed(page), on_screen(page))
    changed(page, infection=2)
    assert "infection" in page._rules.parameters["infection"].message.object
    assert page._rule.parameters["infection"] == 0.3


def test_other_states_start_afresh_with_their_own_key_and_shares():
    page = changed(Simulate(), rule="cyclic(states=3)", shares="0.5 0 0.5")
    assert np.unique(on_screen(page)).tolist() == [0, 2]
    changed(page, states=256)
    assert len(np.unique(on_screen(page))) == len(page._key.colours) == 256
    assert np.array_equal(replayed(page), on_screen(page))


@pytest.mark.parametrize(
    ("shares", "message"), [("1, 0", "3 states"), ("a b c", "3 states"), ("1 1 1", "sum to 3")]
)
def test_wrong_shares_are_named(shares, message):
    page = changed(Simulate(), rule="sirs", shares=shares)
    assert message in page.fields["shares"].message.object


def test_the_circuit_passes_the_pulses_of_two_clocks_unless_they_meet():
    page = changed(Simulate(), **Simulate.presets["A WireWorld circuit"])
    frames = cs.history("wireworld", replayed(page), 72 + 35)[72:]
    outputs = frames[:, :, np.nonzero(frames[0])[1].max()] == 1
    assert outputs.sum() == 3 * (36 // 12 + 36 // 18 - 2)


def test_a_pattern_waits_for_its_rule_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pair = b"x = 2, y = 1, rule = Drift\nAB!"
    (tmp_path / "pair.rle").write_bytes(pair)
    (tmp_path / "Drift.rule").write_bytes(DRIFT)
    page = changed(Simulate(), size=5, file=upload(pair, "pair.rle"))
    assert page.fields["file"].message.object.startswith("pair.rle")
    assert "no Drift.rule in the chosen files; choose" in page.fields["file"].message.object
    before = on_screen(changed(page, rule_file=upload(DRIFT, "Drift.rule")))
    asyncio.run(page.step())
    assert before.sum() == 3
    assert np.array_equal(on_screen(page), np.roll(before, 1, axis=1))
    assert page._key.colours[1:] == ["#ff0000", "#0000ff"]
    asyncio.run(changed(page, noise=0.3, order="mixed").step())
    assert page.fields["rule"].value == "Drift@m0.5@n0.3"
    assert np.array_equal(replayed(page), on_screen(page))
    assert "neither 0 nor 1" in changed(page, rule="life").fields["file"].message.object


def test_a_bad_rule_file_is_named_with_its_line():
    page = changed(Simulate(), rule_file=upload(DRIFT.replace(b"w,w", b"w,7"), "Drift.rule"))
    assert page.fields["rule_file"].message.object.startswith("Drift.rule, line 11")


@pytest.mark.parametrize(("field", "value"), [("rule", "<b>B9"), ("size", "0,5")])
def test_a_mistake_shows_beside_its_field_and_keeps_the_world(field, value):
    page = Simulate()
    before, good = on_screen(page), page.fields[field].value
    message = changed(page, **{field: value}).fields[field].message
    assert message.visible
    assert str(value) in message.object
    assert np.array_equal(on_screen(page), before)
    changed(page, **{field: good})
    assert not message.visible


def test_an_upload_brings_its_rule_and_can_be_cleared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "glider.rle").write_bytes(GLIDER)
    page = changed(Simulate(), file=upload(GLIDER))
    assert page.fields["rule"].value == "B36/S23"
    assert on_screen(page).sum() == 5
    assert np.array_equal(replayed(page), on_screen(page))
    assert on_screen(changed(page, file={})).mean() > 0.3


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (upload(b"", "none.rle"), "none.rle is empty"),
        ({**upload(b""), "size": MAX_UPLOAD_BYTES + 1}, "past the limit"),
        (upload(b"x = 200, y = 1\n200o!"), "cannot hold the pattern"),
    ],
    ids=["empty", "large", "wide"],
)
def test_a_bad_file_is_named(file, message):
    assert message in changed(Simulate(), file=file).fields["file"].message.object


def test_a_long_run_keeps_a_bounded_record(monkeypatch):
    monkeypatch.setattr(simulate, "MAX_RECORDS", 10)
    page = changed(Simulate(), size=8)
    for _ in range(100):
        page.advance(1)
    steps = page.table()["step"].tolist()
    assert len(steps) <= 10
    assert (steps[0], steps[-1]) == (0, 100)


def test_a_script_says_when_it_is_full():
    script = scripts.Script()
    for number in range(scripts.MAX_CHARACTERS):
        script.add(f"x = {number}")
    assert len(str(script)) < scripts.MAX_CHARACTERS + 100
    assert str(script).splitlines()[-1].startswith("# The rest is too long")


def test_a_page_waits_for_its_browser():
    async def watch():
        page = Simulate()
        going = asyncio.create_task(page.go())
        while page.board.behind < 2:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.1)
        page.close()
        await going
        return page.table()["step"].tolist()

    assert asyncio.run(watch()) == [0, 1]


@pytest.mark.parametrize("action", ["pause", "close", "restart"])
def test_endless_work_is_given_up_and_leaves_no_trace(action):
    began = threading.Event()

    class Endless(Simulate):
        def advance(self, amount):
            return super().advance(10**11)

        def look_out(self, *_):
            began.set()
            super().look_out()

    async def interrupt():
        page = Endless()
        page.fill({"rule": "MLE4s"})
        page.setup()()
        going = asyncio.create_task(page.go())
        await asyncio.to_thread(began.wait)
        if waiting := getattr(page, action)():
            await waiting
        await going
        await settled()
        return page

    page = asyncio.run(interrupt())
    assert page.table()["step"].max() == 0
    assert np.array_equal(replayed(page), on_screen(page))


def test_the_downloads():
    page = changed(Simulate(), size=10, density=1.0)
    asyncio.run(page.step())
    assert asyncio.run(page._csv()).split() == [b"step,density", b"0,1.0", b"1,0.0"]
    assert Image.open(io.BytesIO(asyncio.run(page._png()))).format == "PNG"
    asyncio.run(changed(page, rule="sirs(waning=1)", shares="0 0 1").step())
    assert asyncio.run(page._csv()).split() == [
        b"step,density,share_0,share_1,share_2",
        b"0,1.0,0.0,0.0,1.0",
        b"1,0.0,1.0,0.0,0.0",
    ]
    assert Image.open(io.BytesIO(asyncio.run(page._png()))).format == "PNG"


@pytest.mark.parametrize("amounts", [(), (1, 1, 4), (16, 16, 1)])
def test_the_script_repeats_the_whole_diagram(amounts):
    page = changed(Simulate(), rule="W110", size=20)
    for amount in amounts:
        page.advance(amount)
    asyncio.run(page._paint([(0, 3), (0, 4), (0, 5)]))
    asyncio.run(page.step())
    names = {}
    exec(str(page.script), names)
    rows = min(sum(amounts) + 2, len(on_screen(page)))
    assert np.array_equal(names["diagram"], on_screen(page)[:rows])


def test_slow_work_is_announced_until_it_ends(monkeypatch):
    monkeypatch.setattr("cellsteer.app.page._SECONDS_OF_SILENCE", 0)
    announced = threading.Event()

    class Slow(Simulate):
        def advance(self, amount):
            assert announced.wait(10)
            return super().advance(amount)

    page = Slow()
    page._status.param.watch(lambda event: "working" in event.new and announced.set(), "object")
    asyncio.run(page.step())
    assert page._status.object == page.draw()
