"""The Rover page, without a browser and then through one."""

import asyncio
import base64
import io
import re
from urllib.parse import parse_qsl

import matplotlib.pyplot as plt
import numpy as np
import param
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

import cellsteer as cs
from cellsteer.app.fields import RefusedError
from cellsteer.app.page import HaltedError
from cellsteer.app.rover import RoverPage
from cellsteer.app.rover_scenes import MAX_SWEEPS, Race
from cellsteer.planning.rovers.names import ROVERS

TEXTBOOK = {"map": "the 4x3 world"}
RACE = {"watch": "a race"}


def drawn(rows):
    return {"map": "your drawing", "drawing": rows}


def set_up(page=None, **values):
    page = page or RoverPage()
    for name, value in values.items():
        with param.discard_events(page.fields[name].widget):
            page.fields[name].widget.value = value
    page.setup()()
    return page


def paint(page, symbol, *cells):
    with param.discard_events(page.fields["pen"].widget):
        page.fields["pen"].widget.value = symbol
    asyncio.run(page.paint(list(cells)))


def finish(page):
    while page.advance(16):
        pass
    return page.draw()


def assert_script_repeats(page):
    names = {}
    exec(str(page.script), names)
    assert names["terrain"] == page.scene.terrain
    if isinstance(page.scene, Race):
        for again, shown in zip(names["missions"], page.scene.missions, strict=True):
            assert again.moves == shown.moves
            assert (again.positions, again.terrain) == (shown.positions, shown.terrain)
    else:
        assert names["plan"].to_frame().equals(page.table())


def assert_prints_and_draws(page, capsys):
    status = page.draw()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plt, "show", lambda: None)
        exec(page.code, {})
    assert plt.gcf().axes[0].images
    plt.close("all")
    printed = capsys.readouterr().out.splitlines()
    assert len(printed) >= len(status.splitlines())
    assert all(line in status for line in printed)
    return printed


@pytest.mark.parametrize("preset", RoverPage.presets)
def test_a_preset_changes_at_once_and_its_script_repeats_it(preset, capsys):
    page = set_up(**RoverPage.presets[preset])
    page.draw()
    before = page.board.frame["shapes"], page.board.frame["data"]
    assert page.advance(1)
    page.draw()
    assert (page.board.frame["shapes"], page.board.frame["data"]) != before
    page.advance(4)
    assert_script_repeats(page)
    assert_prints_and_draws(page, capsys)


@pytest.mark.parametrize("kind", ROVERS.names)
def test_every_kind_races_as_its_script_does(kind):
    page = set_up(**RACE, lower=kind, rocks=2, slip=0.1, seed=3)
    page.advance(30)
    assert re.search(f"▲ (lower )?{kind}:", page.draw())
    assert_script_repeats(page)


def test_the_board_shows_the_textbooks_values_and_arrows():
    """Russell and Norvig's table for the 4x3 world, to two decimals."""
    page = set_up(**TEXTBOOK, slip=0.2)
    assert finish(page).endswith("the start is worth 0.705; the values have settled")
    numbers = " ".join(mark[3] for mark in page.board.frame["marks"])
    assert numbers == "0.81 0.87 0.92 0.76 0.66 0.71 0.66 0.61 0.39"
    arrows = re.findall(r"M(\S+) (\S+)m(\S+) (\S+?)l", page.board.frame["shapes"][-1][0])
    tips = {(y, x): np.sign([float(down), float(east)]).tolist() for x, y, east, down in arrows}
    assert len(arrows) == 9
    assert tips["2.5", "0.5"] == [-1, 0]
    assert tips["0.5", "0.5"] == [0, 1]
    assert tips["2.5", "3.5"] == [0, -1]


def test_news_of_a_rock_travels_one_patch_a_sweep():
    page = set_up(map="open ground")
    rock = np.argwhere(page.scene.terrain.rocks)[0]
    for sweep in range(1, 6):
        page.advance(1)
        table = page.table()
        away = abs(table[["row", "column"]] - rock).sum(axis=1)
        assert ((table["value"] > 0) == (away <= sweep)).all()


def test_values_that_settle_too_slowly_stop_at_the_limit():
    page = set_up(**drawn("S.R"), reward=0.01, discount=0.9999)
    assert finish(page).endswith("stopped at the limit")
    assert page.scene.plan.sweeps == MAX_SWEEPS


@pytest.mark.parametrize("prices", [{}, {"slip": 0.2}, {"discount": 0.9}])
def test_an_enclosed_patch_changes_neither_the_shades_nor_the_sweeps(prices):
    enclosed, walled = (set_up(**drawn(rows), **prices) for rows in ("S...R#.", "S...R##"))
    assert finish(enclosed) == finish(walled)
    assert "settled" in enclosed.draw()
    ours, theirs = (base64.b64decode(page.board.frame["data"]) for page in (enclosed, walled))
    assert ours[:-1] == theirs[:-1]
    assert ours[-1] not in theirs
    assert enclosed.board.frame["marks"] == walled.board.frame["marks"]
    ours, theirs = (page.picture().axes[0].images[0].get_array() for page in (enclosed, walled))
    np.testing.assert_array_equal(ours[:, :-1], theirs[:, :-1])


@pytest.mark.parametrize("rows", ["S..", "S#.R"])
def test_a_start_that_reaches_nothing_says_so(rows, capsys):
    page = set_up(**drawn(rows))
    assert "the start reaches no rock or pit" in finish(page)
    assert page.scene.plan.sweeps < 3
    assert_prints_and_draws(page, capsys)


@pytest.mark.parametrize("values", [{"lower": "planner"}, {}, {"lower": "explorer", "slip": 0.5}])
def test_the_winner_has_most_rocks_or_else_had_them_first(values, capsys):
    page = set_up(**RACE, map="clusters", rocks=8, **values)
    page.advance(1)
    assert page.draw().startswith("move 1\n")
    status, table = finish(page), page.table()
    first = table[table["rocks"] == table["rocks"].max()].groupby("kind")["move"].min()
    outcome = f"{first.idxmin()} wins" if first.nunique() > 1 else "a draw"
    assert outcome in status.splitlines()[0]
    assert len(status.splitlines()) < page.status_lines
    assert assert_prints_and_draws(page, capsys)[-1] == outcome


def test_a_rover_that_falls_early_does_not_win_by_its_few_moves():
    class East:
        def act(self, percept):
            return 1

    race = Race(cs.Terrain.parse("R..SX"), [("east", East), ("planner", cs.Planner)], 0, 0)
    race.advance(9, lambda: None)
    assert "planner wins, with more rocks" in race.draw(RoverPage().board)


def test_the_trails_differ_in_colour():
    page = set_up(**RACE)
    page.advance(3)
    assert len({line.get_color() for line in page.picture().axes[0].lines}) == 2


def test_each_rover_has_its_own_copy_of_the_rocks():
    page = set_up(**RACE, map="open ground", rocks=6, lower="explorer")
    assert finish(page).count("6 of 6 rocks, done") == 2
    for _, rows in page.table().groupby("rover"):
        assert rows["rocks"].iloc[-1] == 6
        assert (abs(rows[["row", "column"]].diff()).sum(axis=1) <= 1).all()
    moves, *rocks = page.scene.series()
    assert [(len(curve), curve[-1]) for curve in rocks] == [(len(moves), 6)] * 2


def test_the_mouse_edits_either_copy_and_never_covers_the_start():
    page = set_up(**TEXTBOOK, **RACE)
    page.advance(1)
    paint(page, "R", (0, 0), (2, 0), (3, 1))
    paint(page, "X", (4, 1))
    paint(page, ".", (1, 3))
    paint(page, "#", (6, 3))
    paint(page, "S", (2, 1), (2, 2), (2, 3))
    assert str(page.scene.terrain).split() == ["RX.R", ".#..", "..S#"]
    assert page.table()["move"].tolist() == [0, 0]


def test_the_seed_changes_the_luck_and_the_number_changes_the_map():
    page = set_up(**RACE, slip=0.5)
    terrain = page.scene.terrain
    assert set_up(page, seed=1).scene.terrain == terrain != set_up(page, number=1).scene.terrain
    paint(page, "R", (0, 0), (0, 1))
    terrain, trails = page.scene.terrain, []
    for seed in 1, 2:
        set_up(page, seed=seed).advance(9)
        assert page.scene.terrain == terrain
        trails.append(page.scene.trails)
    assert trails[0] != trails[1]
    assert set_up(page, map="maze").scene.terrain != terrain
    assert set_up(page, map="your drawing").scene.terrain == terrain


def test_the_largest_drawing_comes_back_from_its_address():
    page, other = set_up(rows=25, columns=41), RoverPage()
    paint(page, "X", (0, 0), (24, 40))
    query, whole = page.address()
    other.follow({name: text for name, text in parse_qsl(query) if name != "page"})
    asyncio.run(other.restart())
    assert whole
    assert other.scene.terrain == page.scene.terrain
    assert other.code == page.code


def choose_textbook(page):
    page._preset.widget.value = "The textbook's slippery world"


def test_the_textbook_preset_drops_a_drawing():
    page = set_up(**TEXTBOOK)
    paint(page, "X", (0, 1))
    choose_textbook(page)
    assert "0.705" in finish(page)


@pytest.mark.parametrize("watch", [{}, RACE])
@pytest.mark.parametrize("change", ["stroke", "field", "preset"])
def test_undo_and_redo_bring_back_the_screen_and_the_run_goes_on(watch, change):
    def state():
        return page.draw(), page.board.frame | {"serial": 0}, page.code, page.address()

    page, unbroken = set_up(**watch, slip=0.3), set_up(**watch, slip=0.3)
    asyncio.run(page.restart())
    page.advance(2)
    before = state()
    if change == "stroke":
        asyncio.run(page.paint([(0, 0), (0, 1)]))
    elif change == "field":
        page.fields["rows"].widget.value = 5
    else:
        choose_textbook(page)
    page.advance(3)
    after = state()
    asyncio.run(page.undo())
    assert state() == before != after
    asyncio.run(page.redo())
    assert state() == after
    asyncio.run(page.undo())
    page.advance(2)
    unbroken.advance(4)
    assert (page.draw(), page.code) == (unbroken.draw(), unbroken.code)


def test_clear_leaves_only_the_start_and_can_be_undone():
    page = set_up(**TEXTBOOK)
    asyncio.run(page.restart())
    asyncio.run(page.clear())
    assert str(page.scene.terrain).split() == ["....", "....", "S..."]
    asyncio.run(page.undo())
    assert page.scene.terrain.rocks.any()


def test_a_touch_that_changes_nothing_leaves_the_run_and_undo_alone():
    page = set_up(**TEXTBOOK)
    page.advance(2)
    paint(page, "#", (1, 1))
    assert page.draw().startswith("sweep 2")
    assert not page._history.past


@settings(max_examples=8, deadline=None, derandomize=True)
@given(
    st.sampled_from([{}, RACE]),
    st.lists(
        st.tuples(st.sampled_from("R#XS."), st.integers(0, 6), st.integers(0, 3)), max_size=12
    ),
)
def test_any_drawing_runs_and_is_repeated(watch, strokes):
    page = set_up(**TEXTBOOK, **watch)
    for symbol, *cell in strokes:
        paint(page, symbol, cell)
        page.advance(2)
    assert len(page.scene.terrain.starts) == 1
    assert_script_repeats(page)


@pytest.mark.parametrize("watch", [{}, RACE])
def test_a_halt_keeps_the_script_true(watch):
    page, looks = set_up(**watch), iter(range(3))

    def look_out():
        if next(looks) == 2:
            raise HaltedError

    page.look_out = look_out
    with pytest.raises(HaltedError):
        page.advance(16)
    assert page.scene.series()[0][-1] == 2
    assert_script_repeats(page)


@pytest.mark.parametrize(
    ("values", "field", "words"),
    [
        ({"reward": 0.5}, "reward", "must be negative"),
        ({"rows": 3, "columns": 3, "rocks": 20}, "rocks", "do not fit"),
        ({**RACE, "rich.horizon": 0}, "rich.horizon", "horizon must be"),
        (drawn('S..""");print(1'), "drawing", "unknown symbol"),
        (drawn("S.. .."), "drawing", "Row 2 has 2 patches"),
        (drawn("..R"), "drawing", "one start"),
        (drawn("S.S"), "drawing", "one start"),
        (drawn(""), "drawing", "empty"),
        (drawn("S" + "." * 41), "drawing", "up to 25 rows of 41"),
        (drawn("S" + " ." * 25), "drawing", "up to 25 rows of 41"),
    ],
)
def test_a_mistake_shows_beside_its_field_and_the_page_lives_on(values, field, words):
    page = RoverPage()
    with pytest.raises(RefusedError):
        set_up(page, **values)
    assert words in page.fields[field].message.object
    assert "=" not in page.fields[field].message.object
    assert page.advance(1)
    assert_script_repeats(page)


@pytest.mark.parametrize(("watch", "marks"), [({}, "images"), (RACE, "lines")])
def test_the_picture_can_be_saved(watch, marks):
    page = set_up(**watch)
    page.advance(3)
    figure, file = page.picture(), io.BytesIO()
    figure.savefig(file, format="png", dpi=30)
    assert getattr(figure.axes[0], marks)
    assert file.getvalue().startswith(b"\x89PNG")


def test_in_a_browser_values_settle_and_a_drawn_rock_is_raced_for(lab):
    lab.get_by_role("button", name="Rover").click()
    expect(lab.locator(".status")).to_contain_text("sweep 0")
    lab.get_by_label("Preset").select_option(label="The textbook's slippery world")
    expect(lab.locator(".code")).to_contain_text("slip=0.2")
    lab.get_by_label("Speed").select_option(label="4")
    lab.get_by_role("button", name="Go").click()
    expect(lab.locator(".status")).to_contain_text("worth 0.705; the values have settled")

    lab.locator("canvas[data-frame]").click(position={"x": 10, "y": 10})
    expect(lab.locator(".code")).to_contain_text("R..R")
    lab.wait_for_function("location.search.includes('drawing=R..R')")
    lab.reload()
    expect(lab.locator(".code")).to_contain_text("R..R")
    lab.get_by_label("Watch").select_option(label="a race")
    expect(lab.locator(".status")).to_contain_text("planner: 0 of 2 rocks")
    lab.get_by_role("button", name="Go").click()
    expect(lab.locator(".status")).to_contain_text("rich: 2 of 2 rocks, done")
    lab.get_by_role("button", name="Clear").click()
    expect(lab.get_by_label("The drawing's rows")).to_have_value(".... .... S...")
