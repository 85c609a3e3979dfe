"""The board: what it hears, and in a browser, that each way of pointing hits the right cell."""

import asyncio
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from cellsteer.app.board import Board

SIDE = 32


def heard(*messages):
    calls = []

    async def note(*cells):
        calls.append(cells)

    async def send():
        board = Board("cells", note, note)
        board.show(np.zeros((2, 3)))
        for message in messages:
            board._handle_msg(message)
        await asyncio.sleep(0.01)

    asyncio.run(send())
    return calls


def test_only_cells_of_the_grid_are_heard():
    assert heard({"cells": [[1, 2], [2, 1], [-1, 0]]}, {"cells": [[0, 3]]}) == [([(1, 2)],)]


def test_clear_is_offered_only_to_a_page_that_hears_it():
    assert heard({"clear": True}) == [()]
    assert not Board("cells").clearable


class Screen:
    """A tab on an empty lattice. Places are shares of the canvas's height and width."""

    def __init__(self, browser, address, **options):
        self.tab = browser.new_page(**options)
        self.faults, self.drawn = [], set()
        self.tab.on("pageerror", lambda error: self.faults.append(error))
        self.tab.goto(f"{address}?page=simulate&size={SIDE}&density=0")
        expect(self.tab.locator(".code")).to_contain_text(f"({SIDE}, {SIDE})")
        self.canvas = self.tab.locator("canvas[data-frame]")

    def at(self, down, across):
        self.tab.evaluate("new Promise(done => setTimeout(() => requestAnimationFrame(done), 50))")
        box = self.canvas.bounding_box()
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def cell(self, row, column):
        """Where a cell lies while the whole board shows."""
        return self.at((row + 0.5) / SIDE, (column + 0.5) / SIDE)

    def press(self, name):
        self.tab.get_by_role("button", name=name, exact=True).click()

    def pointed(self):
        return tuple(map(int, re.findall(r"\d+", self.tab.locator(".place").inner_text())))

    def gains(self, *cells):
        """These cells, and no others, have been drawn since the last call."""
        self.drawn |= set(cells)
        share = f"density {len(self.drawn) / SIDE**2:.3f}"
        expect(self.tab.locator(".status")).to_contain_text(share, timeout=20_000)
        expect(self.tab.locator(".code")).to_contain_text(f"{cells[-1][1]}]] = 1", timeout=20_000)
        names = {}
        exec(self.tab.locator(".code pre").inner_text().partition("import matplotlib")[0], names)
        assert set(map(tuple, np.argwhere(names["cells"]).tolist())) == self.drawn
        assert self.faults == []


@pytest.mark.slow
def test_the_mouse_and_the_keys_hit_the_right_cell(browser, address):
    screen = Screen(browser, address, viewport={"width": 1366, "height": 768})
    mouse, keys = screen.tab.mouse, screen.tab.keyboard
    mouse.click(**screen.cell(3, 3), button="right")
    mouse.click(**screen.cell(4, 4), button="middle")
    mouse.click(**(spot := screen.cell(10, 20)))
    screen.gains((10, 20))

    keys.down("Control")
    for _ in range(3):
        mouse.wheel(0, -100)
    keys.up("Control")
    mouse.move(**screen.at(0.01, 0.01))
    assert min(screen.pointed()) > 5
    mouse.move(**spot)
    assert screen.pointed() == (10, 20)
    mouse.down(button="right")
    mouse.move(**(spot := screen.at(0.6, 0.3)), steps=3)
    mouse.up(button="right")
    assert screen.pointed() == (10, 20)
    side = screen.tab.locator(".cursor").bounding_box()["width"]
    mouse.click(spot["x"] + 2 * side, spot["y"] - side)
    screen.gains((9, 22))
    ink = """(canvas, { x, y }) => {
      const box = canvas.getBoundingClientRect();
      return canvas.getContext("2d").getImageData(x - box.left, y - box.top, 1, 1).data[0] < 128;
    }"""
    assert [screen.canvas.evaluate(ink, spot | {"x": spot["x"] + n * side}) for n in (0, 1)] == [
        True,
        False,
    ]

    for key in "+", "Shift+ArrowDown", "ArrowLeft", "Space", "-", "ArrowLeft", "Enter":
        keys.press(key)
    screen.gains((19, 21), (19, 20))
    screen.press("Fit")
    mouse.click(**screen.cell(31, 0))
    screen.gains((31, 0))


@pytest.mark.slow
def test_fingers_draw_pinch_and_scroll(browser, address):
    phone = {"viewport": {"width": 390, "height": 700}, "device_scale_factor": 2}
    screen = Screen(browser, address, **phone, has_touch=True, is_mobile=True)
    session = screen.tab.context.new_cdp_session(screen.tab)

    def swipe(*fingers):
        """Each finger has a start and an end."""
        for share in np.linspace(0, 1, 7):
            points = [
                {"id": at} | {k: start[k] + share * (end[k] - start[k]) for k in "xy"}
                for at, (start, end) in enumerate(fingers)
            ]
            kind = "touchMove" if share else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            screen.tab.wait_for_timeout(30)
        screen.tab.wait_for_timeout(150)  # A finger that has stopped does not fling the page.
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    screen.tab.touchscreen.tap(**screen.cell(2, 30))
    swipe((screen.cell(5, 3), screen.cell(5, 9)))
    screen.gains((2, 30), *[(5, column) for column in range(3, 10)])
    top = screen.at(0, 0)["y"]
    swipe((screen.cell(25, 12), screen.cell(15, 12)))
    assert screen.at(0, 0)["y"] < top - 50
    screen.press("Draw")
    swipe((screen.cell(20, 14), screen.cell(24, 14)))
    screen.gains(*[(row, 14) for row in range(20, 25)])
    screen.press("Draw")

    swipe((screen.cell(16, 13), screen.cell(16, 7)), (screen.cell(16, 19), screen.cell(16, 25)))
    screen.press("Move")
    swipe((screen.cell(16, 16), spot := screen.at(0.2, 0.5)))
    screen.press("Move")
    screen.tab.touchscreen.tap(**spot)
    screen.gains((16, 16))
    assert screen.tab.locator(".cursor").bounding_box()["width"] > 25
