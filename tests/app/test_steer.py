"""The Steer page."""

import asyncio
import re
import threading

import numpy as np
import pytest
from playwright.sync_api import expect

import cellsteer as cs
from cellsteer.app.page import HaltedError
from cellsteer.app.steer import Steer


def page_with(preset=None, **values):
    page = Steer()
    page.fill(Steer.presets.get(preset, {}) | values)
    page.setup()()
    return page


def shown(page):
    """Return the frame's cells, and check that the page's script ends in the same state."""
    page.draw()
    scope, screen = {}, dict(page.board.frame)
    exec(str(page.script), scope)
    grid = scope["cells"]
    if grid.ndim == 1:  # The ring is the diagram's latest row.
        grid = page._grid()
        assert (grid[min(page.table()["step"].iloc[-1], len(grid) - 1)] == scope["cells"]).all()
    page.board.show(grid, page._palette)
    assert page.board.frame["data"] == screen["data"]
    assert (page.table().filter(regex=r"p\d").iloc[-1] == scope["p"]).all()
    return scope["cells"]


def paint(page, pen, *touched):
    page.fill({"pen": pen})
    asyncio.run(page._paint(list(touched)))


def test_the_script_repeats_switches_speeds_and_strokes():
    page = page_with(rule="life", size=32, target=0.1, epochs=50)
    for controller in ["learning", "applying", "lookahead", "team", "learning", "applying"]:
        page.fill({"controller": controller})
        for amount, pen in [(1, "noise"), (4, 1), (4, 0)]:
            page.advance(amount)
            paint(page, pen, (0, 31), (1, 30), (2, 29), (15, 15))
            page.advance(amount)
        assert shown(page).any()
    assert page.table()["step"].iloc[-1] == 6 * 18


def test_the_status_says_whether_the_target_is_reached():
    page = page_with("A team tames Life")
    page.advance(5)
    assert "(not reached)" in page.draw()
    assert re.search("target not reached.*picture is unfinished", page.verdict.object)
    page.advance(200)
    assert "(reached)" in page.draw()
    page.fill({"controller": "applying"})
    page.advance(300)
    assert "(not reached)" in page.draw()


def test_what_is_learned_on_screen_is_applied():
    page = page_with()
    for _ in range(8):
        page.advance(256)
    assert abs(shown(page).mean() - 0.5) < 0.03
    page.draw()
    assert len(page.board.frame["marks"]) == 20
    page.fill({"controller": "applying"})
    page.advance(1500)
    assert page.table().filter(regex=r"p\d").iloc[-1].round().tolist() == [1, 1] + [0] * 8
    held = cs.steer(cs.World("I", (64, 64)), [1, 1] + [0] * 8, steps=1500, rng=1).held
    assert abs(shown(page).mean() - held) < 0.02


def test_what_was_learned_outlasts_a_change_of_agents():
    page = page_with(size=16)
    page.advance(200)
    learned = page.table().filter(regex=r"p\d").iloc[-1]
    page.fill({"controller": "applying", "agents": 3})
    page.advance(2)
    shown(page)
    assert len(page._written) == 3
    assert (page.table().filter(regex=r"p\d").iloc[-1] == learned).all()


def test_a_long_table_is_thinned_and_keeps_its_ends(monkeypatch):
    monkeypatch.setattr("cellsteer.app.steer.MAX_RECORDS", 4)
    page = page_with()
    for _ in range(5):
        page.advance(1)
    assert page.table()["step"].tolist() == [0, 2, 4, 5]


def test_a_team_repairs_a_stroke():
    page = page_with("A team tames Life")
    page.advance(200)
    picture = cs.Team(0.3).picture(cs.World("life", (64, 64)))
    assert (shown(page) == picture).all()
    paint(page, 1, (30, 30))
    assert shown(page)[26:35, 26:35].all()
    page.advance(40)
    assert (shown(page) == picture).all()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (Steer.presets["A team finds no way"], "no way"),
        (Steer.presets["Prove that a ring cannot be steered"], "impossible"),
        (Steer.presets["Steer a ring from its ends"] | {"goal": "99"}, "past the end"),
        (Steer.presets["End an epidemic"] | {"controller": "plan"}, "has 3 states"),
    ],
)
def test_a_refusal_stands_beside_the_controller_until_another_is_chosen(values, message):
    page = page_with(**values)
    assert not page.advance(1)
    shown(page)
    assert message in page.fields["controller"].message.object
    page.fill({"controller": "applying"})
    assert page.advance(1)
    shown(page)
    assert not page.fields["controller"].message.visible


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("rule", "B9", "cannot read"),
        ("actuators", "0,-1", "rows x columns"),
        ("counted", "infected", "no state of"),
        ("written", "0, 2", "no state of"),
    ],
)
def test_a_mistake_in_the_world_stands_at_its_field_and_the_old_world_goes_on(name, text, message):
    page = page_with()
    page.fill({name: text})
    asyncio.run(page.restart())
    assert message in page.fields[name].message.object
    assert f"{name}=" not in page.fields[name].message.object
    assert page.advance(1)


def test_an_epidemic_ends_and_a_stroke_starts_another():
    page = page_with("End an epidemic", size=40)
    page.advance(60)
    assert not (shown(page) == 1).any()
    assert "share infected 0.000, target 0 (reached)" in page.draw()
    paint(page, "noise", (20, 20))
    assert page.table()["density"].iloc[-1] == (shown(page) == 1).mean() > 0


def test_a_plan_stops_at_its_goal_and_is_made_again_after_a_stroke():
    page, goal = page_with("Steer a ring from its ends"), [0] * 10 + [1] * 20 + [0] * 10
    assert not page.advance(256)
    assert shown(page)[1:-1].tolist() == goal
    assert page.verdict.object.startswith("goal met")
    paint(page, 0, (3, 20))
    assert shown(page)[1:-1].tolist() != goal
    assert not page.advance(256)
    assert shown(page)[1:-1].tolist() == goal


@pytest.mark.parametrize("controller", ["learning", "applying"])
def test_a_halted_frame_leaves_the_script_true(controller):
    page = page_with(controller=controller)
    page.advance(3)
    page.close()
    with pytest.raises(HaltedError):
        page.advance(3)
    shown(page)


@pytest.mark.parametrize(("controller", "panels"), [("applying", 3), ("team", 2)])
def test_the_picture_has_bars_only_for_a_strategy(controller, panels):
    page = page_with(controller=controller, rule="life", size=32, target=0.1)
    page.advance(2)
    axes = page.picture().axes
    assert len(axes) == panels
    assert np.array_equal(axes[1].lines[0].get_ydata(), page.table()["density"])


def test_in_a_browser_a_team_refuses_builds_and_repairs(lab):
    lab.get_by_role("button", name="Steer").click()
    lab.get_by_label("Target density").wait_for()
    lab.get_by_label("Preset").select_option(label="A team finds no way")
    expect(lab.locator(".mistake:visible")).to_contain_text("no way")
    lab.get_by_label("Preset").select_option(label="A team tames Life")
    status = lab.locator(".status")
    expect(status).to_contain_text("target 0.3")
    lab.get_by_label("Speed").select_option(label="16")
    lab.get_by_label("The mouse").select_option(label="fills")
    density = cs.Team(0.3).picture(cs.World("life", (64, 64))).mean()
    built = re.compile(rf"step [\d,]{{3,}}, density {density:.3f}")
    lab.get_by_role("button", name="Go").click()
    expect(status).to_contain_text(built)
    lab.get_by_role("button", name="Pause").click()
    expect(lab.get_by_role("button", name="Go")).to_be_enabled()
    lab.locator("canvas[data-frame]").click()
    expect(status).not_to_contain_text(built)
    lab.get_by_role("button", name="Go").click()
    expect(status).to_contain_text(built)


def test_a_stroke_enters_the_data_at_once():
    page = page_with(size=8)
    paint(page, 1, (1, 1), (4, 4), (6, 6))
    assert page.table()["density"].tolist() == [shown(page).mean()]
    asyncio.run(page._clear())
    assert page.table()["density"].tolist() == [shown(page).mean()] == [0]


def test_go_and_pause_during_a_setup_let_it_finish():
    began, paused = threading.Event(), threading.Event()

    class Slow(Steer):
        def look_out(self, *_):
            began.set()
            paused.wait(10)
            super().look_out()

    async def impatient():
        page = Slow()
        page.fill({"size": 16, "epochs": 50})
        setting_up = asyncio.create_task(page.restart())
        await asyncio.to_thread(began.wait)
        going = asyncio.create_task(page.go())
        await asyncio.sleep(0)
        page.pause()
        paused.set()
        await asyncio.gather(setting_up, going)
        return page

    assert shown(asyncio.run(impatient())).shape == (16, 16)
