"""The laboratory in a real Jupyter."""

import json
import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

pytest.importorskip("notebook")

CELL = {"cell_type": "code", "id": "a", "metadata": {}, "outputs": [], "execution_count": None}
NOTEBOOK = {
    "cells": [CELL | {"source": "from cellsteer.app import laboratory\nlaboratory()"}],
    "metadata": {"kernelspec": {"name": "python3", "display_name": "Python"}},
    "nbformat": 4,
    "nbformat_minor": 5,
}


@pytest.fixture
def notebook_address(tmp_path):
    (tmp_path / "lab.ipynb").write_text(json.dumps(NOTEBOOK))
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    command = [sys.executable, "-m", "notebook", "--no-browser", "--allow-root", "--port=0"]
    command += ["--ip=127.0.0.1", "--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    env = os.environ | dict.fromkeys(folders, str(tmp_path))
    with subprocess.Popen(
        command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (
                re.search(r"(http://127.0.0.1:\d+)\S*(\?token=\w+)", line) for line in server.stderr
            )
            root, token = next(filter(None, found)).groups()
            yield f"{root}/notebooks/lab.ipynb{token}"
        finally:
            server.terminate()
            server.communicate()


@pytest.mark.slow
def test_a_notebook_runs_the_pages_with_no_error_and_keeps_its_own_address(
    notebook_address, browser
):
    tab, faults = browser.new_page(viewport={"width": 1366, "height": 1200}), []
    tab.goto(notebook_address, timeout=120_000)
    expect(tab.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]")).to_be_attached()
    tab.wait_for_timeout(3000)
    # Jupyter Notebook 7 raises an error of its own while it loads its settings, in any notebook.
    tab.on("pageerror", lambda error: faults.append(error.stack or error.message))
    tab.locator(".jp-Cell .cm-content").click()
    tab.keyboard.press("Control+Enter")
    for page in "Simulate", "Rover":
        expect(tab.locator("canvas[data-frame]")).to_be_visible()
        tab.get_by_role("button", name=page, exact=True).click()
        expect(tab.get_by_label("Slip" if page == "Rover" else "Boundary")).to_be_visible()
        tab.get_by_role("button", name="Step", exact=True).click()
        expect(tab.locator(".status")).to_contain_text(re.compile(r"(step|sweep) 1\b"))
    tab.get_by_label("Rows", exact=True).press_sequentially("9")
    tab.keyboard.press("Enter")
    expect(tab.locator(".mistake:visible")).to_contain_text("Rows must be")
    assert faults == []
    assert "page=" not in tab.url
