"""The page and its files, from a small chapter made here."""

import base64
import errno
import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from cellsteer import InputError, plots
from cellsteer.studies import reproduce
from cellsteer.studies.chapter import Chapter, Exhibit, Section
from cellsteer.studies.claims import Estimate, aim_claim, explained, number_claim
from cellsteer.studies.lab import Lab
from cellsteer.studies.writing import write_report

MARKUP = '<script>alert("a, b")</script>'
FIRST_RELEASE = """



<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; \
style-src 'unsafe-inline'">
<title>Reproduction report: rover</title>
<figure id="rover-values"><figcaption><a href="rover-values.csv">CSV</a></figcaption></figure>
"""


def write(folder, text="plain", progress=None, study="toy"):
    figure, ax = plots.figure()
    ax.plot([0, 1], [1, 0])
    data = pd.DataFrame({text: [text], "y": [0.25]})
    exhibits = [Exhibit("figure", text, text, data, figure), Exhibit("table", text, text, data)]
    claims = [
        number_claim(f"{text} {published}", published, Estimate(0.5, 0.499, 0.501, 4), note=text)
        for published in ("0.5", "0.50", "0.9")
    ]
    chapter = Chapter(study, text, text, text, [Section(text, text, exhibits, claims)])
    lab = Lab(np.random.default_rng(0), None, 1.0, progress)
    write_report(folder / "index.html", [chapter], 7, lab)
    return (folder / "index.html").read_text(encoding="utf-8")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_page_embeds_its_figure_and_links_only_to_its_own_files(tmp_path):
    page = write(tmp_path)
    (image,) = re.findall(r'src="([^"]*)"', page)
    embedded = base64.b64decode(image.removeprefix("data:image/svg+xml;base64,"))
    assert embedded == (tmp_path / "toy-figure.svg").read_bytes()
    links = set(re.findall(r'href="([^"]*)"', page))
    anchors = {f"#{name}" for name in re.findall(r'id="([^"]*)"', page)}
    assert links - anchors == set(contents(tmp_path)) - {"index.html"}
    assert not re.search(r"<script|<link|url\(|@import|//", page.replace(image, ""))


def test_the_page_counts_verdicts(tmp_path):
    totals = re.findall(r"<b>(\d+)</b> ([a-z ]+)", write(tmp_path))
    assert totals == [
        ("2", "reproduced"),
        ("0", "close"),
        ("0", "inconclusive"),
        ("1", "not reproduced"),
    ]


def judged(folder, first, second):
    """Write a chapter of two published numbers, where we measured 0.5, and an aim refused."""
    figure, _ = plots.figure(figsize=(12, 4))
    wide = pd.DataFrame([["0123456789abcdef" * 2] * 6])
    exhibits = [Exhibit("figure", "", "", wide, figure), Exhibit("table", "", "", wide)]
    ours = Estimate(0.5, 0.499, 0.501, 4)
    claims = [
        number_claim("Second", second, ours),
        explained(number_claim("First", first, ours), "A misprint."),
        aim_claim("Third", "", None, test="It works."),
    ]
    sections = [Section("", "", exhibits, claims, finding="News.")]
    chapters = [Chapter(name, name, "", "", sections, leading=["First"]) for name in "abcd"]
    write_report(folder / "index.html", chapters, 7, Lab(np.random.default_rng(0), None, 1.0))
    return (folder / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("first", "held", "failed", "causes"),
    [("0.5", "First", "Our aim: Third", 0), ("0.9", "Second", "First", 4)],
)
def test_the_summary_follows_the_verdicts(tmp_path, monkeypatch, first, held, failed, causes):
    monkeypatch.setattr("cellsteer.studies.writing._saved", lambda *_: b"a figure")
    summary, rest = judged(tmp_path, first, "0.5").split('<section id="failures">')
    failures, chapters = rest.split("<article", 1)
    cited = re.findall(r'>(Held|Failed)</dt>\s*<dd>\s*<a href="#a-[^>]*>([^<]*)', summary)
    assert cited == [("Held", held), ("Failed", failed)]
    assert "4 missed" in summary
    assert "News." in summary
    assert failures.count("<li ") == chapters.count("Would pass if") == 4 + causes
    for part in (failures, chapters):
        assert (part.count("A misprint."), part.count("The cause is unknown.")) == (causes, 4)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_reads_on_a_phone(tmp_path):
    judged(tmp_path, "0.9", "0.5")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 390, "height": 664})
        tab.goto((tmp_path / "index.html").as_uri())
        boxes = {
            name: [each.bounding_box() for each in tab.locator(name).all()]
            for name in (".total .verdict", ".claims .verdict", "figure img")
        }
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        assert [box["y"] + box["height"] < 664 for box in boxes[".total .verdict"]] == [True] * 3
        assert max(box["x"] + box["width"] for box in boxes[".claims .verdict"]) < 390
        # Twelve inches are 864 points, so a label is as many pixels high as it has points.
        assert min(box["width"] for box in boxes["figure img"]) >= 864
        tab.locator("#failures a").first.click()
        assert "A misprint." in tab.locator("tr:target").inner_text()


def test_text_stays_text(tmp_path):
    page = write(tmp_path, MARKUP)
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert pd.read_csv(tmp_path / "toy-table.csv").to_dict("list") == {
        MARKUP: [MARKUP],
        "y": [0.25],
    }


def test_claims_are_written_with_their_numbers(tmp_path):
    write(tmp_path)
    last = pd.read_csv(tmp_path / "claims.csv").iloc[-1]
    columns = ["study", "published", "value", "low", "high", "runs", "verdict"]
    assert last[columns].tolist() == ["toy", 0.9, 0.5, 0.499, 0.501, 4, "not reproduced"]


def test_an_interrupted_report_leaves_the_older_one(tmp_path):
    def interrupt(fraction):
        if fraction == 1:
            raise KeyboardInterrupt

    write(tmp_path, "older")
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, "newer", interrupt)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("call", "count"), [("fsync", 5), ("replace", 10)])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_failure_at_any_file_leaves_the_older_report(tmp_path, monkeypatch, call, count, error):
    write(tmp_path, "older", study="other")
    before, real = contents(tmp_path), getattr(os, call)
    monkeypatch.setattr("cellsteer.studies.writing._saved", lambda *_: b"a figure")
    for failing in range(count):
        calls = iter(range(99))

        def faulty(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise error
            return real(*arguments)

        monkeypatch.setattr(os, call, faulty)
        with pytest.raises((InputError, KeyboardInterrupt)):
            write(tmp_path, "newer")
        assert contents(tmp_path) == before


def test_a_report_replaces_the_whole_of_an_earlier_one_and_nothing_else(tmp_path):
    page = write(tmp_path, study="other")
    (tmp_path / "index.html").write_text(page + '<a href="other-notes.csv">CSV</a>', "utf-8")
    (tmp_path / "other-notes.csv").write_text("mine")
    write(tmp_path)
    ours = {"index.html", "claims.csv", "toy-figure.csv", "toy-figure.svg", "toy-table.csv"}
    assert set(contents(tmp_path)) == ours | {"other-notes.csv"}


def test_a_report_of_the_first_release_is_ours(tmp_path):
    (tmp_path / "index.html").write_text(FIRST_RELEASE)
    for name in ("claims.csv", "rover-values.csv"):
        (tmp_path / name).touch()
    assert "toy" in write(tmp_path)
    assert not (tmp_path / "rover-values.csv").exists()


@pytest.mark.parametrize("name", ["index.html", "claims.csv", "toy-table.csv"])
def test_a_file_of_the_user_is_not_replaced(tmp_path, name):
    (tmp_path / name).write_text("<title>Reproduction report: mine</title>")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"would overwrite .*{name}"):
        write(tmp_path)
    assert contents(tmp_path) == before


def test_a_page_of_the_user_is_refused_before_any_computing(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="would overwrite"):
        reproduce("rover", tmp_path, progress=lambda _: pytest.fail("it started"))


def test_several_chapters_get_a_list_of_contents_and_their_own_labels(tmp_path):
    chapters = [Chapter("one", "First", "", "", []), Chapter("two", "Second", "", "", [], "Fewer.")]
    write_report(tmp_path / "index.html", chapters, 7, Lab(np.random.default_rng(0), None, 1.0))
    head, first, second = (tmp_path / "index.html").read_text(encoding="utf-8").split("<article")
    assert re.findall(r"<b>(\d\. \w+)</b>", head) == ["1. First", "2. Second"]
    assert "Quick setting" not in first
    assert "<b>Quick setting.</b> Fewer." in second
