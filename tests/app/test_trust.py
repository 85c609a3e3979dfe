"""What every page promises: its fields are what runs, nothing is lost, and its lines answer."""

import asyncio
import re
import subprocess
import sys
from urllib.parse import parse_qsl

import numpy as np
import pytest
from playwright.sync_api import expect

import cellsteer as cs
from cellsteer.app.number_box import NumberBox
from cellsteer.app.page import HaltedError
from cellsteer.app.shell import PAGES
from cellsteer.app.steer import Steer

SHARE, COUNT = {"low": 0, "high": 5000}, {"low": 1, "high": 5000, "whole": True}


@pytest.mark.parametrize(
    ("kind", "text", "meaning"),
    [
        (SHARE, " 0,1 ", 0.1),
        (SHARE, "0,125", 0.125),
        (SHARE, "1E-3", 0.001),
        (SHARE, "1,250", "could mean two numbers"),
        (SHARE, "nan", "must be a number from 0 to 5,000, not nan"),
        (COUNT, "1,250", 1250),
        (COUNT, "50.0", 50),
        (COUNT, "50.7", "must be a whole number from 1 to 5,000, not 50.7"),
        (COUNT, "0", "not 0"),
        (COUNT, "", r"Size must be a whole number from 1 to 5,000\.$"),
        ({}, "\N{MINUS SIGN}2", -2),
        ({}, "1e999", "must be a number, not"),
        ({"placeholder": "default"}, "", None),
    ],
)
def test_a_typed_number_means_what_it_says_or_is_refused(kind, text, meaning):
    box = NumberBox(label="Size", value=text, **kind)
    if isinstance(meaning, str):
        with pytest.raises(cs.InputError, match=meaning):
            box.number()
    else:
        assert box.number() == meaning


def test_a_things_field_shows_the_range_that_the_thing_takes():
    assert Steer().fields["lookahead.write_radius"].widget.range == "0 to 3"


def changed(page, **values):
    page.fill(values)
    asyncio.run(page.restart())
    return page


def screen(page):
    return page.board.frame["data"], page.code, page.address()[0], page.table().to_csv()


def test_undo_and_redo_bring_back_the_screen_and_the_run_goes_on_from_there():
    page, twin = (changed(Steer(), size=12, rule="life", controller="applying") for _ in "ab")
    screens = []
    for change in (
        lambda: asyncio.run(page._paint([(3, 3)])),
        lambda: changed(page, agents="7", rule="sirs"),
    ):
        asyncio.run(page.step())
        screens.append(screen(page))
        change()
    last = screen(page)
    for earlier in reversed(screens):
        asyncio.run(page.undo())
        assert screen(page) == earlier
    for _ in screens:
        asyncio.run(page.redo())
    assert screen(page) == last
    for act in page.undo, page.undo, page.step, twin.step, twin.step:
        asyncio.run(act())
    assert screen(page) == screen(twin)


def test_undo_takes_back_another_controller_and_not_the_run_before_it():
    async def lesson(page):
        await page.step()
        before = screen(page)
        page.fields["controller"].widget.value = "applying"
        await asyncio.sleep(0.05)
        await page.step()
        assert page._preset.value == "Your own settings"
        await page.undo()
        assert screen(page) == before
        assert page._preset.value == "Learn, then apply"

    asyncio.run(lesson(Steer()))


def test_nothing_runs_under_a_mistake_and_undo_mends_it():
    page = changed(Steer(), size=12)
    asyncio.run(page.step())
    before = screen(page)
    changed(page, agents="0", size=20)
    for act in page.step, page.go:
        asyncio.run(act())
    assert page.table()["step"].tolist() == [0, 1]
    asyncio.run(page.undo())
    assert screen(page) == before


@pytest.mark.parametrize("kind", PAGES)
def test_an_address_brings_back_every_presets_fields(kind):
    page, other = kind(), kind()
    usual = {name: field.widget.value for name, field in page.fields.items()}
    for preset in kind.presets.values():
        page.fill(usual | preset)
        query = dict(parse_qsl(page.address()[0], keep_blank_values=True))
        assert query.pop("page") == kind.title.lower()
        other.follow(query)
        assert {k: f.value for k, f in other.fields.items()} == {
            k: f.value for k, f in page.fields.items()
        }


def test_pause_cuts_short_a_controllers_first_study():
    class Impatient(Steer):
        patience = np.inf

        def look_out(self, *_):
            self.patience -= 1
            if self.patience < 0:
                raise HaltedError

    page = changed(Impatient(), rule="B3/S238", size=23, target=0.1)
    page.fill({"controller": "team"})
    page.patience = 3
    with pytest.raises(HaltedError) as halted:
        page.advance(1)
    assert any("team" in str(entry.path) for entry in halted.traceback)


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True)


def enter(tab, label, text):
    tab.get_by_label(label, exact=True).fill(text)
    tab.keyboard.press("Enter")


@pytest.mark.slow
def test_a_link_a_mistake_a_reload_and_the_lines_in_a_browser(lab, address, tmp_path):
    lab.goto(f"{address}?page=steer&size=16&target=0.4&pen=<b>x</b>")
    status = lab.locator(".status")
    expect(status).to_contain_text("target 0.4")
    expect(lab.locator(".notice")).to_contain_text("pen=<b>x</b>")
    expect(lab.get_by_label("Preset")).to_have_value("Your own settings")
    expect(button(lab, "Undo")).to_be_disabled()
    for text in "0", "50.7", "":
        enter(lab, "Agents", text)
        expect(lab.locator(".mistake:visible")).to_have_text(
            f"Agents must be a whole number from 1 to 400{f', not {text}' * bool(text)}."
        )
        expect(button(lab, "Go")).to_be_disabled()
    enter(lab, "Agents", "3")
    enter(lab, "Target density", "0,1")
    expect(status).to_contain_text("target 0.1")
    expect(lab).to_have_url(re.compile("target=0%2C1"))
    lab.reload()
    expect(status).to_contain_text("target 0.1")
    expect(lab.get_by_label("Agents", exact=True)).to_have_value("3")

    button(lab, "Step").press("Enter")
    expect(status).to_contain_text("step 1,")
    with lab.expect_download() as download:
        button(lab, "Python (PY)").press("Enter")
    download.value.save_as(script := tmp_path / "steer.py")
    assert script.read_text() == lab.locator(".code pre").text_content()
    lab.context.grant_permissions(["clipboard-read"])
    button(lab, "Copy the Python lines").click()
    assert lab.evaluate("navigator.clipboard.readText()") == script.read_text()
    script.write_text(f"{script.read_text()}print(len(plt.gca().images), 'picture')")
    printed = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, check=True
    ).stdout.split()
    expect(status).to_contain_text(f"density {float(printed[1]):.3f}")
    assert printed[-2:] == ["1", "picture"]


AXIS_END = """() => [...Bokeh.index.all_views()].find(view => view.model.type == "Figure")
  .frame.x_range.end"""


@pytest.mark.slow
def test_a_chart_follows_its_curve_after_an_absence(lab):
    """Bokeh's script forgets what has been off the page for half a minute, and gets it anew."""
    lab.clock.install()
    button(lab, "Step").click()
    expect(lab.locator(".status")).to_contain_text("step 1,")
    button(lab, "Rover").click()
    lab.get_by_label("Slip").wait_for()
    lab.clock.fast_forward(60_000)
    lab.wait_for_timeout(500)
    button(lab, "Simulate").click()
    lab.get_by_label("Rule", exact=True).wait_for()
    lab.get_by_label("Speed").select_option(label="64")
    button(lab, "Go").click()
    lab.wait_for_function(f"({AXIS_END})() > 64")


@pytest.mark.slow
def test_on_a_phone_the_board_comes_first_and_a_lost_server_is_announced(serving, browser):
    with serving() as (server, address):
        tab = browser.new_page(viewport={"width": 390, "height": 800}, is_mobile=True)
        tab.goto(address, timeout=120_000)
        board = tab.locator("canvas[data-frame]")
        expect(board).to_be_in_viewport()
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        assert board.bounding_box()["width"] > 300
        server.kill()
        expect(tab.get_by_role("alert")).to_contain_text("The server is gone")
