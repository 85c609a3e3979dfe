"""Frames a second that Chromium paints, and the time from a click on Pause until the page stands.

A page stands when Go is enabled again and its last frame is drawn. The figure is the worst of five.
The server and the browser share all the cores. Each page runs its first preset, unless named.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks import machine
from benchmarks.harness import ROUNDS
from benchmarks.table import Row, verdict
from cellsteer.app.shell import PAGES

LEAST_FRAMES, MOST_MILLISECONDS = 30, 200
PATIENCE = 120_000  # Milliseconds, which allow for the compiler.
WORLDS = (("life", 1), ("life", 64), ("life", 1024), ("MLE4s", 1))

# Frames that arrive between two paints count as one, and a run that ends stops the clock.
COUNT_FRAMES = """async (canvas, go) => {
  const began = performance.now();
  let [frames, last] = [0, canvas.dataset.frame];
  do {
    await new Promise(requestAnimationFrame);
    frames += canvas.dataset.frame !== last;
    last = canvas.dataset.frame;
  } while (go.disabled && performance.now() - began < 3000);
  return (1000 * frames) / (performance.now() - began);
}"""
TIME_PAUSE = """async (canvas, [go, pause]) => {
  if (pause.disabled) return null;
  const began = performance.now();
  let [moved, last] = [began, canvas.dataset.frame];
  pause.click();
  while (performance.now() - moved < 1000) {
    await new Promise(requestAnimationFrame);
    if (go.disabled || canvas.dataset.frame !== last) moved = performance.now();
    last = canvas.dataset.frame;
  }
  return moved - began;
}"""


def rows() -> Iterator[Row]:
    if not (chromium := shutil.which("chromium")):
        yield Row("The laboratory", verdict="skipped: Chromium is not installed")
        return
    with (
        machine.pinned(machine.ALL_CORES),
        served() as (_, address),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium)
        tab = browser.new_page(viewport={"width": 1366, "height": 768})
        tab.set_default_timeout(PATIENCE)
        tab.goto(address)
        for rule, speed in WORLDS:
            for label, value in ("Rule", rule), ("Cells a side", "512"):
                tab.get_by_label(label, exact=True).fill(value)
                tab.keyboard.press("Enter")
            tab.get_by_label("Speed").select_option(label=str(speed))
            yield from _measure(tab, f"Simulate {rule}, 512², speed {speed}", LEAST_FRAMES)
        for page in PAGES[1:]:
            tab.get_by_role("button", name=page.title, exact=True).click()
            tab.get_by_text(page.lead).wait_for()
            yield from _measure(tab, page.title)


@contextmanager
def served() -> Iterator[tuple[subprocess.Popen[str], str]]:
    command = [sys.executable, "-m", "cellsteer", "app", "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def _measure(tab: Page, work: str, least_frames: int | None = None) -> Iterator[Row]:
    canvas, status = tab.locator("canvas[data-frame]").first, tab.locator(".status > div")
    setup, go, pause = (
        tab.get_by_role("button", name=name, exact=True) for name in ("Setup", "Go", "Pause")
    )
    rates, waits = [], []
    for _ in range(ROUNDS):
        setup.click()
        tab.wait_for_timeout(500)
        expect(status).not_to_contain_text("Setting up", timeout=PATIENCE)
        before = status.inner_text()
        go.click()
        expect(status).not_to_have_text(before, timeout=PATIENCE)
        rates.append(canvas.evaluate(COUNT_FRAMES, go.element_handle()))
        waits.append(canvas.evaluate(TIME_PAUSE, [go.element_handle(), pause.element_handle()]))
    rate = sorted(rates)[ROUNDS // 2]
    row = Row(f"{work}: frames, median", f"{rate:.1f} /s")
    if least_frames:
        row = row._replace(target=f"{least_frames} /s", verdict=verdict(rate >= least_frames))
    yield row
    row = Row(f"{work}: Pause", target=f"{MOST_MILLISECONDS} ms")
    if timed := [wait for wait in waits if wait is not None]:
        yield row._replace(
            ours=f"{max(timed):.0f} ms", verdict=verdict(max(timed) <= MOST_MILLISECONDS)
        )
    else:
        yield row._replace(verdict="skipped: the run ended first")
