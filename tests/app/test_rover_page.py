"""The Rover page, without a browser and then through one."""

import asyncio
import io
import re

import numpy as np
import param
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from cellsteer.app.fields import RefusedError
from cellsteer.app.page import HaltedError
from cellsteer.app.rover import RoverPage
from cellsteer.app.rover_scenes import MAX_SWEEPS, Race
from cellsteer.planning.rovers.names import ROVERS

TEXTBOOK = {"map": "the 4x3 world"}
RACE = {"watch": "a race"}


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


@pytest.mark.parametrize("preset", RoverPage.presets)
def test_a_preset_changes_at_once_and_its_script_repeats_it(preset):
    page = set_up(**RoverPage.presets[preset])
    page.draw()
    before = page.board.frame["shapes"], page.board.frame["data"]
    assert page.advance(1)
    page.draw()
    assert (page.board.frame["shapes"], page.board.frame["data"]) != before
    page.advance(4)
    assert_script_repeats(page)


@pytest.mark.parametrize("kind", ROVERS.names)
def test_every_kind_races_as_its_script_does(kind):
    page = set_up(**RACE, lower=kind, rocks=2, slip=0.1, seed=3)
    page.advance(30)
    assert f"▲ {kind}:" in page.draw()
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


def test_values_that_never_settle_stop_at_the_limit():
    page = set_up(map="open ground", rows=3, columns=3, rocks=0)
    assert finish(page).endswith("reaches no rock or pit; stopped at the limit")
    assert page.scene.plan.sweeps == MAX_SWEEPS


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


def test_a_drawing_lasts_until_another_map_is_asked_for():
    page = set_up(map="open ground")
    paint(page, "#", (0, 0))
    set_up(page, **RACE, slip=0.1)
    assert page.scene.terrain.walls[0, 0]
    assert_script_repeats(page)
    set_up(page, seed=1)
    assert not page.scene.terrain.walls.any()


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
        ({"reward": 0.5}, "reward", "no finite answer"),
        ({"rows": 3, "columns": 3, "rocks": 20}, "rocks", "do not fit"),
    ],
)
def test_a_mistake_shows_beside_its_field_and_the_page_lives_on(values, field, words):
    page = RoverPage()
    with pytest.raises(RefusedError):
        set_up(page, **values)
    assert words in page.fields[field].message.object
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
    lab.get_by_label("Watch").select_option(label="a race")
    expect(lab.locator(".status")).to_contain_text("planner: 0 of 2 rocks")
    lab.get_by_role("button", name="Go").click()
    expect(lab.locator(".status")).to_contain_text("rich: 2 of 2 rocks, done")
