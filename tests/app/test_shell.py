"""The server, the notebook, and the first page as a browser meets it."""

import re
import signal
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from cellsteer.app import laboratory
from cellsteer.app.shell import is_our_page
from cellsteer.app.upload import MAX_UPLOAD_BYTES

DARK_PIXELS = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return [canvas.width, data.filter((_, at) => at % 4 === 0).map((red) => red < 128).join("")];
}"""


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def enter(tab, label, text):
    tab.get_by_label(label, exact=True).fill(text)
    tab.keyboard.press("Enter")


def choose(tab, name, content, label="pattern file"):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    tab.get_by_label(label).set_input_files(file)


def test_the_canvas_shows_what_the_script_computes(lab):
    enter(lab, "Cells a side", "21")
    expect(lab.locator(".code")).to_contain_text("(21, 21)")
    press(lab, "Step")
    expect(lab.locator(".status")).to_contain_text("step 1,")
    canvas = lab.locator("canvas[data-frame]")
    canvas.click(position={"x": 5, "y": 40})
    expect(lab.locator(".code")).to_contain_text("cells[[1], [0]] = 1")
    names = {}
    exec(lab.locator(".code pre").inner_text(), names)
    width, dark = canvas.evaluate(DARK_PIXELS)
    centres = ((np.arange(21) + 0.5) * width / 21).astype(int)
    pixels = np.array(list(dark), int).reshape(width, width)
    assert np.array_equal(pixels[np.ix_(centres, centres)], names["cells"])

    for label, name in ("Data (CSV)", "simulate.csv"), ("Picture (PNG)", "simulate.png"):
        with lab.expect_download() as download:
            lab.get_by_text(label).click()
        assert download.value.suggested_filename == name
        assert download.value.path().read_bytes().startswith((b"step,density", b"\x89PNG"))


def test_many_states_are_drawn_in_the_colours_of_the_key(lab):
    lab.get_by_label("Preset").select_option(label="Forest fire")
    expect(lab.get_by_label("Growth")).to_have_value("0.005")
    enter(lab, "Cells a side", "9")
    expect(lab.locator(".code")).to_contain_text("(9, 9)")
    enter(lab, "Lightning", "1e-7")
    expect(lab.get_by_label("Rule", exact=True)).to_have_value(re.compile("lightning=1e-07"))
    lab.get_by_label("fire", exact=True).check()
    canvas = lab.locator("canvas[data-frame]")
    canvas.click(position={"x": 5, "y": 5})
    expect(lab.locator(".code")).to_contain_text("cells[[0], [0]] = 2")
    corner = "canvas => [...canvas.getContext('2d').getImageData(0, 0, 1, 1).data]"
    assert canvas.evaluate(corner) == [0xD5, 0x5E, 0x00, 255]

    tree = b"@RULE <i>Still\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n"
    nodes = b"1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n@NAMES\n1 <b>bold</b>\n"
    choose(lab, "still.rule", tree + nodes, ".rule file")
    expect(lab.get_by_label("<b>bold</b>")).to_be_checked()
    expect(lab.get_by_label("Rule", exact=True)).to_have_value("<i>Still")


def test_the_page_lives_on_after_mistakes(lab):
    enter(lab, "Rule", "<b>B9")
    expect(lab.locator(".mistake:visible")).to_contain_text("<b>B9")
    choose(lab, "huge.rle", b"o" * 3 * MAX_UPLOAD_BYTES)
    expect(lab.get_by_text("huge.rle is past the limit")).to_be_visible()
    choose(lab, "row.rle", b"x = 100, y = 1, rule = B36/S23\n100o!")
    expect(lab.get_by_label("Rule", exact=True)).to_have_value("B36/S23")
    expect(lab.locator(".status")).to_contain_text("density 0.006")
    press(lab, "Rover")
    lab.get_by_label("Slip").wait_for()
    press(lab, "Simulate")
    press(lab, "Clear row.rle")
    expect(lab.locator(".code")).to_contain_text("random_cells")
    unlabelled = "all => all.filter(control => !control.labels[0]?.textContent).length"
    assert lab.locator("input, select").evaluate_all(unlabelled) == 0


def test_tabs_share_nothing(open_tab):
    first, second = open_tab(), open_tab()
    press(first, "Go")
    expect(first.locator(".status")).to_contain_text(re.compile(r"step \d\d"))
    press(first, "Pause")
    expect(first.get_by_role("button", name="Go", exact=True)).to_be_enabled()
    first.close()
    press(second, "Step")
    expect(second.locator(".status")).to_contain_text("step 1,")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_is_quiet_during_a_run(serving, browser, capfd):
    with serving("--host", "localhost") as (server, address):
        tab = browser.new_page()
        tab.set_default_timeout(120_000)
        tab.goto(address)
        press(tab, "Go")
        expect(tab.locator(".status")).to_contain_text(re.compile(r"step \d\d"))
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    assert capfd.readouterr().err == ""


def test_the_default_is_loopback_and_a_taken_port_is_named(address):
    place = urlsplit(address)
    assert place.hostname == "127.0.0.1"
    command = [sys.executable, "-m", "cellsteer", "app", "--no-open", "--port", str(place.port)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "choose another --port" in done.stderr


@pytest.mark.parametrize(
    ("origin", "asked", "ours"),
    [
        ("http://localhost:8080", "localhost:8080", True),  # A tunnel, or a container.
        ("http://192.168.1.20:81", "192.168.1.20:81", True),
        ("http://[::1]:81", "[::1]:81", True),
        ("http://lab", "Lab", True),
        (f"http://{socket.gethostname()}:81", f"{socket.gethostname()}:81", True),
        ("http://localhost:8888", "localhost:5006", False),  # Another program's page.
        ("http://example.invalid:81", "example.invalid:81", False),  # Its name points here.
        ("http://[", "[", False),
        ("null", "", False),
    ],
)
def test_only_our_own_pages_may_connect_on_whatever_port(origin, asked, ours):
    assert is_our_page(origin, asked, "Lab") is ours


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['panel'] = None; from cellsteer.cli import main; main(['app'])"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 2
    assert "'.[app]'" in done.stderr


def test_a_laboratory_holds_the_first_page():
    root = laboratory().get_root()
    assert {"Setup", "Step", "Go", "Pause"} <= {getattr(m, "label", "") for m in root.references()}


def test_a_page_from_another_site_cannot_connect(address):
    def status(origin, **more):
        headers = more | {"Upgrade": "websocket", "Connection": "Upgrade", "Origin": origin}
        with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
            connection.request("GET", "/ws", headers=headers)
            return connection.getresponse().status

    assert status("http://example.invalid") == 403
    assert status("http://localhost:8080", Host="localhost:8080") == 426
    assert status(address) == 426  # Past the check of origins, it lacks a protocol's version.
