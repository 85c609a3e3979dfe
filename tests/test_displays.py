"""What a notebook shows. IPython calls `_repr_html_` with no arguments, and takes the text."""

import base64
import io
import re
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

import cellsteer as cs

WORLD = cs.World("life", (8, 8))
TERRAIN = cs.Terrain.random((7, 9), rocks=3, rng=0)
MAKERS = {
    "Trajectory": lambda _: cs.simulate("life", cs.random_cells((16, 16), rng=0), 20),
    "Pattern": lambda _: cs.Pattern.from_cells([[0, 1, 0], [0, 0, 1], [1, 1, 1]]),
    "Terrain": lambda _: TERRAIN,
    "Plan": lambda _: cs.plan(TERRAIN),
    "MissionLog": lambda _: cs.Mission(TERRAIN, cs.Planner(), rng=0).run(),
    "Comparison": lambda _: cs.compare_rovers({"a": cs.Planner}, maps=3, rng=0),
    "MdpSolution": lambda _: cs.solve_mdp([np.eye(2)], [0, 1], discount=0.5),
    "Score": lambda _: cs.score(["gkl", "phi_par"], samples=200, rng=0),
    "Found": lambda _: cs.evolve(size=15, generations=5, test_samples=99, test_sizes=[], rng=0),
    "Particles": lambda _: cs.find_particles("phi_par", size=99, steps=60, samples=4, rng=0),
    "Outcome": lambda _: cs.steer(WORLD, [0.5] * 10, steps=20, replicas=12, rng=0),
    "Lesson": lambda _: cs.learn(WORLD, target_count=2, epochs=50, rng=0),
    "Reach": lambda _: cs.reach(WORLD, agents=1, steps=10, rng=0),
    "Bred": lambda _: cs.evolve_strategy(WORLD, target_density=0.3, steps=9, generations=2, rng=0),
    "ControllerComparison": lambda _: cs.compare_controllers(
        WORLD, {"a": None, "b": [1] * 10}, steps=9, rng=0
    ),
    "ControlAnswer": lambda _: cs.solve_control(WORLD, np.eye(8), np.zeros((8, 8)), steps=2),
    "Predecessor": lambda _: cs.predecessor("W30", [0, 1, 1, 1, 0]),
    "Optimum": lambda _: cs.optimum(cs.World("life", (3, 3)), target_density=0.3),
    "Sweep": lambda folder: cs.sweep(
        "score", vary={"size": [9, 11]}, fixed={"rule": "gkl", "samples": 50}, out=folder, rng=0
    ),
}


class Shown(HTMLParser):
    def __init__(self, value):
        super().__init__()
        self.texts, self.tags, self.images = [], set(), []
        self.feed(value._repr_html_())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "img":
            data = dict(attrs)["src"].removeprefix("data:image/png;base64,")
            self.images.append(Image.open(io.BytesIO(base64.b64decode(data))))

    def handle_data(self, data):
        self.texts.append(data)

    def after(self, label):
        return self.texts[self.texts.index(label) + 1]


def test_everything_with_a_plot_is_tried():
    assert {name for name in cs.__all__ if hasattr(getattr(cs, name), "plot")} == set(MAKERS)


@pytest.mark.parametrize("name", MAKERS)
def test_a_result_shows_facts_and_a_picture(name, tmp_path):
    shown = Shown(MAKERS[name](tmp_path / "runs"))
    (image,) = shown.images
    assert shown.texts[0] == name
    assert "td" in shown.tags
    assert np.ptp(np.asarray(image.convert("L"))) > 128


def test_the_numbers_are_the_results_own():
    found, outcome = MAKERS["Found"](None), MAKERS["Outcome"](None)
    assert cs.Rule.parse(Shown(found).after("best")) == found.best
    assert float(Shown(found).after("score value")) == pytest.approx(found.score.value, rel=1e-3)
    held = [float(number) for number in re.findall(r"[\d.]+", Shown(outcome).after("held"))]
    expected = [12, outcome.held.min(), outcome.held.max(), outcome.held.mean()]
    assert held == pytest.approx(expected, rel=1e-3)


def test_a_ring_rule_reads_as_its_number():
    shown = Shown(cs.Rule.parse("W110"))
    assert "".join(shown.texts[-15::2]) == f"{110:08b}"
    assert shown.texts[-16] == "111\n"


def test_life_is_shown_by_counts():
    texts = Shown(cs.Rule.parse("life")).texts[-36:]
    living = [case for case, state in zip(texts[::2], texts[1::2], strict=True) if state == "1"]
    assert living == ["dead, 3\n", "live, 2\n", "live, 3\n"]


def test_any_other_rule_is_shown_by_blocks():
    shown = Shown(cs.Rule.from_function(lambda block: block[0, 1]))
    assert (shown.after("010\n000\n000\n"), shown.after("000\n100\n000\n")) == ("1", "0")


def test_names_stay_text():
    name = "<script>a & $b_$</script>"
    shown = Shown(cs.compare_rovers({name: cs.Planner}, maps=2, rng=0))
    assert "script" not in shown.tags
    assert shown.after("names") == name


def test_what_is_too_large_keeps_its_facts_without_a_picture(tmp_path):
    (tmp_path / "far.rle").write_text("x = 0, y = 0, rule = B3/S23\no99999$99999bo!")
    far = Shown(cs.read_pattern(tmp_path / "far.rle"))
    many = Shown(cs.score([f"W{number}" for number in range(11)], size=9, samples=9, rng=0))
    assert (far.images, many.images, far.after("population")) == ([], [], "2")


def test_an_empty_pattern_is_shown():
    assert Shown(cs.Pattern.from_cells([[0]])).after("population") == "0"


def test_matplotlib_waits_for_a_picture_and_pyplot_is_never_loaded():
    program = """
import sys, cellsteer as cs
terrain = cs.Terrain.parse("S.R")
cs.Rule.parse("life")._repr_html_()
assert "matplotlib" not in sys.modules
terrain._repr_html_()
assert "matplotlib" in sys.modules and not {"matplotlib.pyplot", "panel"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
