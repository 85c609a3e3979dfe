"""The Evolve page shows the library's own search, and its script repeats the screen."""

import asyncio
import base64
import itertools
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from playwright.sync_api import expect

import cellsteer as cs
from cellsteer.app import evolve
from cellsteer.app.attempts import attempt, laid_out
from cellsteer.app.evolve import Evolve
from cellsteer.app.fields import RefusedError
from cellsteer.app.page import HaltedError
from cellsteer.engines.trials import noisy_steps
from cellsteer.evolution.problems import Problem


def started(**values):
    page = Evolve()
    page.fill({"size": 65, "method": "classic", **values})
    page.setup()()
    return page


def screen(page):
    page.draw()
    frame = page.board.frame
    data = np.frombuffer(base64.b64decode(frame["data"]), np.uint8)
    cells = np.unpackbits(data, count=frame["rows"] * frame["columns"]) if frame["bits"] else data
    return cells.reshape(frame["rows"], frame["columns"])


def repeated(page):
    names = {}
    exec(str(page.script), names)
    return names


def assert_repeated(page):
    """The steps that the status names are on the board, as the script makes them."""
    shown, status, names = screen(page), page.draw(), repeated(page)
    assert f"score {names['score'].value:.3f}" in status
    assert ("this start is solved" in status) == names["solved"]
    caption, key = page._key.object.split("<br>")
    frames = names["labels"] + 1 if "wall" in key else names["frames"]
    numbers = list(map(int, re.findall(r"\d+", caption)))
    assert f"best so far: {names['rule'].name}" in status
    if frames.ndim == 3:
        side = frames.shape[1]
        tiles = np.pad(shown, (0, 1)).reshape(3, side + 1, 3, side + 1).swapaxes(1, 2)
        np.testing.assert_array_equal(np.vstack(tiles)[:, :-1, :-1], frames[numbers])
        assert numbers[-1] == names["score"].steps
    else:
        cells = frames.shape[1]
        strips = [shown[:, at : at + cells] for at in range(0, shown.shape[1], cells + 2)]
        np.testing.assert_array_equal(np.vstack(strips)[: len(frames)], frames)
        assert len(frames) - 1 == names["score"].steps


def assert_prints_and_draws(page, capsys):
    status = page.draw().splitlines()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plt, "show", lambda: None)
        exec(page.code, {})
    assert plt.gcf().axes[0].images
    plt.close("all")
    shown = status if len(page.table()) else status[:1]
    assert capsys.readouterr().out.splitlines() == [line.split(" (the last")[0] for line in shown]


OTHERS = {
    "own starts": {"task": "plurality", "world": "lattice", "side": 5, "states": 4},
    "in turn": {"size": 15, "update": "shuffled", "noise": 0.01},
    "small ring": {"size": 9, "radius": 4, "start": "gkl W232"},
}


@pytest.mark.slow
@pytest.mark.parametrize("preset", Evolve.presets | OTHERS)
def test_the_script_repeats_the_screen(preset, capsys):
    page = started(**(Evolve.presets | OTHERS)[preset], seed=4)
    shown, start = screen(page), np.atleast_2d(repeated(page)["start"])
    np.testing.assert_array_equal(shown[: len(start), : start.shape[1]], start)
    assert len(page.picture().axes) == 2
    page.advance(1)
    page.advance(1)
    for filtering in False, True:
        page.fill({"density": 0.55, "filter": filtering})
        assert_repeated(page)
        assert len(page.picture().axes) == 2
    assert_prints_and_draws(page, capsys)


def test_the_lines_print_and_draw_before_any_generation(capsys):
    assert_prints_and_draws(started(), capsys)


@pytest.mark.parametrize(("cells", "steps"), [(149, 298), (11, 485), (35, 4900), (9, 3)])
def test_a_rings_diagram_has_every_step_and_is_never_a_thread(cells, steps):
    grid, _ = laid_out(np.zeros((steps + 1, cells), np.uint8), gap=2)
    assert (grid == 0).sum() == (steps + 1) * cells
    assert len(grid) < 4 * grid.shape[1]


def test_the_filter_has_a_key_and_leaves_the_rule_in_sight(monkeypatch):
    monkeypatch.setattr(cs.Evolution, "leader", cs.Rule.parse("gkl"))
    page = started(filter=True)
    page.advance(1)
    assert "best so far: gkl" in page.draw()
    assert page.subject() == "density by gkl"
    domains = repeated(page)["particles"].domains
    swatches = re.findall(r"background: #(\w+)'></span>&nbsp;(.+?)<", page._key.object)
    assert len(swatches) == len(domains) + 1 > 2
    on_board = [bytes(map(int, rgba[:3])).hex() for rgba in page.board.frame["palette"][:-1]]
    assert [colour for colour, _ in swatches] == on_board
    assert all(name.endswith(d.name) for (_, name), d in zip(swatches[1:], domains, strict=True))


@pytest.mark.parametrize("change", [{"seed": 5}, Evolve.presets["Parity"]])
def test_undo_and_redo_bring_back_the_screen_and_the_search_goes_on(change):
    def state():
        return screen(page).tobytes(), page.draw(), page.code

    async def act():
        await page.restart()
        await page.step()
        before = state()
        page.fill(change)
        await page.restart()
        await page.step()
        after = state()
        await page.undo()
        assert state() == before != after
        await page.redo()
        assert state() == after
        await page.undo()
        await page.step()

    page, unbroken = started(), started()
    asyncio.run(act())
    unbroken.advance(2)
    assert (page.draw(), page.code) == (unbroken.draw(), unbroken.code)


@pytest.mark.parametrize(
    ("values", "solved"),
    [
        ({"start": "gkl", "density": 0.7}, True),
        ({"start": "gkl", "density": 0.3, "noise": 0.002}, True),
        ({"start": "phi_sync", "task": "synchronisation"}, True),
        ({"start": "W204"}, False),
        ({"start": "toom", "world": "lattice", "side": 9, "density": 0.7}, True),
        ({"start": "life", "world": "lattice", "side": 9, "density": 0.7}, False),
    ],
)
def test_the_page_says_whether_its_start_is_solved(values, solved, monkeypatch):
    monkeypatch.setattr(
        cs.Evolution,
        "leader",
        property(lambda search: search._start[0].with_noise(values.get("noise", 0))),
    )
    page = started(**values)
    page.advance(1)
    assert ("this start is solved" in page.draw()) == repeated(page)["solved"] == solved


def test_noise_stops_when_it_does_in_a_score():
    problem, start = Problem.checked("density", 65, 131), np.zeros(65, np.uint8)
    frames = attempt(cs.Rule.parse("W0@n1"), problem, start, seed=0).frames
    assert frames.all(axis=1).sum() == noisy_steps(problem.steps)


def test_the_filter_says_which_rules_it_needs():
    page = started(noise=0.01, filter=True)
    page.advance(1)
    page.draw()
    assert "the filter needs" in page._key.object


def test_only_the_fields_that_apply_are_shown_and_used():
    page = started(world="lattice", side=7, radius=4, neighbourhood="von_neumann")
    names = ("size", "radius", "filter", "side", "neighbourhood")
    assert [name for name in names if page.fields[name].view.visible] == ["side", "neighbourhood"]
    page.advance(1)
    page.draw()
    assert len(repeated(page)["rule"].neighbourhood) <= 4


def test_the_data_are_those_of_evolve():
    page = started(seed=7)
    page.advance(6)
    found = cs.evolve(size=65, generations=6, test_samples=1, test_sizes=[], rng=7)
    assert page.table().equals(found.to_frame().drop(columns="run"))
    assert str(found.best) in page.draw()


@pytest.mark.parametrize("within", ["the search", "the score"])
def test_a_pause_keeps_the_screen_and_a_step_is_then_one_generation(within, monkeypatch):
    looks = itertools.count()

    def look_out(_, *fraction):
        if bool(fraction) == (within == "the score") and next(looks) == 3 * (not fraction):
            raise HaltedError

    monkeypatch.setattr(Evolve, "look_out", look_out)
    page = started()
    with pytest.raises(HaltedError):
        page.advance(6)
    assert page.table().empty
    page.advance(1)
    assert len(page.table()) == 1
    assert_repeated(page)


def test_closing_gives_up_the_generation_under_way():
    page = started(method="islands")
    page.close()
    asyncio.run(page.step())
    assert page.table().empty


def test_the_search_ends(monkeypatch):
    monkeypatch.setattr(evolve, "LAST_GENERATION", 3)
    page = started()
    assert [page.advance(2) for _ in range(3)] == [True, False, False]
    assert len(page.table()) == 3
    assert "the search has ended" in page.draw()


@pytest.mark.parametrize(
    ("values", "field", "words"),
    [
        ({"size": 100}, "size", "101"),
        ({"world": "lattice", "task": "checkerboard"}, "side", "odd side"),
        ({"task": "parity"}, "size", "too slow"),
        ({"size": 299, "update": "serial"}, "size", "random order"),
        ({"states": 3, "radius": 4}, "states", "up to radius 2"),
        ({"start": "toom"}, "start", "a lattice"),
        ({"start": "gkl", "radius": 1}, "start", "cannot start"),
        ({"start": "gkl');print('"}, "start", "cannot read"),
        ({"world": "lattice", "side": 10}, "side", "odd number such as 11"),
        ({"world": "lattice", "states": 3, "neighbourhood": "moore"}, "states", "the von Neumann"),
        ({"task": "plurality", "states": 2}, "states", "at least 3 states"),
        ({"density.threshold": 2}, "density.threshold", "threshold must be a number from 0 to 1"),
        ({"start": "gkl " * 21}, "start", "at most 20 rules"),
        ({"start": "W1 " * 1001}, "start", "at most 1,000 rules"),
    ],
)
def test_a_mistake_is_named_beside_its_field(values, field, words):
    page = started()
    page.fill(values)
    with pytest.raises(RefusedError):
        page.setup()
    assert words in page.fields[field].message.object
    assert not re.search(r"\w=|cellsteer\.", page.fields[field].message.object)


def test_a_search_runs_pauses_and_is_filtered_in_a_browser(lab):
    lab.get_by_role("button", name="Evolve").click()
    expect(lab.locator(".status")).to_contain_text("generation 0")
    lab.get_by_role("button", name="Go").click()
    expect(lab.get_by_text("search.advance(")).to_be_visible()
    lab.get_by_role("button", name="Pause").click()
    expect(lab.get_by_role("button", name="Go")).to_be_enabled()
    lab.get_by_label("Particle filter").select_option(label="on")
    expect(lab.get_by_text("particles.filter(frames)")).to_be_visible()
    lab.get_by_label("Preset").select_option(label="A checkerboard")
    expect(lab.get_by_label("Cells a side")).to_have_value("12")
    expect(lab.get_by_label("Neighbourhood").locator("option:checked")).to_have_text("the usual")
    lab.get_by_role("button", name="Step").click()
    expect(lab.get_by_text("in reading order")).to_be_visible()
