"""The Simulate page, and through it what every page shares."""

import asyncio
import base64
import io
import threading
from urllib.parse import parse_qsl

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import cellsteer as cs
from cellsteer.app import scripts, simulate
from cellsteer.app.common_patterns import COMMON_PATTERNS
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


def following(values):
    """Return a page with all these fields at once, as a preset or a link gives them."""
    page = Simulate()
    page.fill(page._usual | values)
    asyncio.run(page.restart())
    return page


def said(page, *names):
    return [page.fields[name].value for name in names]


def upload(content, name="glider.rle"):
    return uploaded(name, content)


@pytest.mark.parametrize("preset", Simulate.presets)
def test_the_script_repeats_the_screen(preset):
    page = following(Simulate.presets[preset] | {"size": 45, "rows": 40, "seed": 3})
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
    page = following(Simulate.presets["A WireWorld circuit"])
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
    assert (
        "state 2, which the Rule lacks" in changed(page, rule="life").fields["file"].message.object
    )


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
        (upload(b"x = 4097, y = 1, rule = B2/S\n4097o!"), "4,097 columns by 1 rows"),
        (upload(b"x = 1, y = 1, rule = B2/S:T3000\no!"), "4,194,304 in all"),
    ],
    ids=["empty", "large", "wide", "vast"],
)
def test_a_bad_file_is_named_and_changes_no_field(file, message):
    page = changed(Simulate(), file=file)
    assert message in page.fields["file"].message.object
    assert said(page, "rule", "size", "boundary") == ["life", 128, "periodic"]


@pytest.mark.parametrize(
    ("header", "board"),
    [
        ("B3/S23:T7,5", [7, 5, "periodic"]),
        ("B3/S23:P6", [6, None, "dead"]),
        ("B3/S23:T0,5", [128, 5, "periodic"]),
        ("B3/S23", [128, None, "dead"]),
    ],
)
def test_a_file_runs_on_its_own_surface(header, board):
    text = f"x = 3, y = 3, rule = {header}\nbo$2bo$3o!"
    page = changed(Simulate(), file=upload(text.encode()))
    assert said(page, "size", "rows", "boundary") == board
    page.advance(40)
    page.draw()
    truth = cs.Pattern.from_cells(cs.run(cs.Pattern.parse(text), steps=40))
    assert np.array_equal(cs.Pattern.from_cells(on_screen(page)).cells, truth.cells)
    assert np.array_equal(replayed(page), on_screen(page))


@pytest.mark.parametrize(("width", "board"), [(800, [1000, 201]), (4090, [4096, 128])])
def test_the_board_grows_with_as_much_margin_as_it_may(width, board):
    page = changed(Simulate(), file=upload(f"x = {width}, y = 1\n{width}o!".encode()))
    assert said(page, "size", "rows") == board
    assert on_screen(page).sum() == width


@pytest.mark.parametrize(
    ("values", "field", "message"),
    [
        ({"size": 2}, "file", "needs 3 columns by 3 rows"),
        ({"rule": "W110"}, "file", "Rule of a lattice"),
        ({"size": 3000}, "size", "not 3,000 columns by 3,000 rows"),
    ],
)
def test_a_board_that_cannot_be_is_named_in_the_pages_words(values, field, message):
    page = changed(Simulate(), file=upload(GLIDER), **values)
    assert message in page.fields[field].message.object


def test_a_link_and_undo_keep_their_own_fields_beside_a_file():
    page = changed(Simulate(), file=upload(GLIDER), rule="B2/S", size=9, rows=7)
    other = Simulate()
    other.follow({k: v for k, v in parse_qsl(page.address()[0]) if k != "page"})
    asyncio.run(other.restart())
    asyncio.run(changed(page, file={}).undo())
    for each in page, other:
        assert said(each, "rule", "size", "rows") == ["B2/S", 9, 7]
        assert (on_screen(each).shape, on_screen(each).sum()) == ((7, 9), 5)


def test_undo_brings_back_a_rule_of_other_states():
    page = changed(Simulate(), rule="cyclic(states=3)", size=9, states=5)
    asyncio.run(page.undo())
    assert cs.Rule.parse(page.fields["rule"].value).states == page._rule.states == 3


def frames_of(name, steps):
    page = changed(Simulate(), rule="B2/S")
    asyncio.run(page._choose_pattern(name))
    rule, boundary = said(page, "rule", "boundary")
    return cs.history(rule, on_screen(page), steps, boundary=boundary)


@pytest.mark.parametrize(
    ("name", "period", "shift"),
    [
        ("Glider", 4, (1, 1)),
        ("Lightweight spaceship", 4, (0, 2)),
        ("Blinker", 2, (0, 0)),
        ("Pulsar", 3, (0, 0)),
        ("Pentadecathlon", 15, (0, 0)),
    ],
)
def test_the_common_ships_and_oscillators_have_their_periods(name, period, shift):
    frames = frames_of(name, period)
    again = (frames == np.roll(frames[0], shift, (0, 1))).all(axis=(1, 2))
    assert np.flatnonzero(again[1:]).tolist() == [period - 1]


def test_the_gun_fires_for_ever_and_diehard_dies_at_130():
    gun = frames_of("Glider gun", 1200)
    assert gun[[0, 30, 60]].sum(axis=(1, 2)).tolist() == [36, 41, 46]
    assert (gun[1200] >= gun[0]).all()
    assert frames_of("Diehard", 130)[-2:].any(axis=(1, 2)).tolist() == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "steps", "left"), [("R-pentomino", 1103, 116), ("Acorn", 5206, 633)]
)
def test_the_long_lived_patterns_end_as_is_known_on_the_plane(name, steps, left):
    cells = cs.Pattern.parse(base64.b64decode(COMMON_PATTERNS[name]["content"])).cells
    assert cs.run(cs.Pattern.from_cells(cells), steps=steps).sum() == left


@pytest.mark.parametrize("rule", ["life", "W110"])
def test_clear_is_undone_alone(rule):
    page = changed(Simulate(), rule=rule, size=12)
    asyncio.run(page.step())
    asyncio.run(page._paint([(1, column) for column in range(12)]))
    drawn = on_screen(page)
    asyncio.run(page._clear())
    assert on_screen(page).sum() == replayed(page).sum() == 0
    asyncio.run(page.undo())
    assert np.array_equal(on_screen(page), drawn)


@pytest.mark.parametrize("rule", ["life", "W110"])
def test_the_lines_print_and_draw_the_screen_and_a_ring_has_its_true_steps(
    rule, capsys, monkeypatch
):
    monkeypatch.setattr(plt, "show", lambda: None)
    page = changed(Simulate(), rule=rule, size=20)
    page.advance(100)
    status = page.draw()
    exec(page.code, {})
    assert status == f"step 100, {capsys.readouterr().out.strip()}"
    for figure in plt.gcf(), page.picture():
        [image] = figure.axes[0].images
        assert image.get_extent()[2:] == pytest.approx(
            (100.5, 85.5) if rule == "W110" else (19.5, -0.5)
        )
        pixels = image.to_rgba(image.get_array(), bytes=True)
        assert np.array_equal(pixels[..., 0] < 128, on_screen(page))
    plt.close("all")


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
