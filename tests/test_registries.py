"""A controller, a task or a rover takes one line in its registry, and then works everywhere."""

import inspect
import json
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pytest

import cellsteer as cs
from cellsteer.app.evolve import Evolve
from cellsteer.app.fields import RefusedError
from cellsteer.app.rover import RoverPage
from cellsteer.app.steer import Steer
from cellsteer.base.checks import whole_number
from cellsteer.base.parameters import parameters_of
from cellsteer.cli import main
from cellsteer.control.agents import AgentOptions
from cellsteer.control.names import CONTROLLERS
from cellsteer.evolution.names import TASKS
from cellsteer.planning.rovers.names import ROVERS
from cellsteer.sweeps.specs import read_experiment


class Painter:
    """Write one value along the top row.

    Parameters
    ----------
    width : int, default 1
        How many cells
        to paint. More words.
    """

    view = None

    def __init__(self, width=1, ink: bool = True, hook=print):
        self.width, self.ink = whole_number("width", width), ink

    def begin(self, setting):
        writes = [(0, column, int(self.ink)) for column in range(self.width)]
        return lambda _: [writes] * setting.replicas


@dataclass(frozen=True)
class Constant:
    colour: Literal["black", "white"] = "white"

    def endings(self, rings):
        return [(self.colour == "black",) * 2]


@dataclass
class Straight:
    heading: int = 0

    def __post_init__(self):
        whole_number("heading", self.heading, 0, 3)

    def act(self, percept):
        return self.heading


@pytest.fixture(autouse=True)
def toys(monkeypatch, tmp_path):
    monkeypatch.setitem(CONTROLLERS.makers, "painter", Painter)
    monkeypatch.setitem(TASKS.makers, "constant", Constant)
    monkeypatch.setitem(ROVERS.makers, "straight", Straight)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "map.txt").write_text("S...R")


@pytest.fixture
def command(capsys):
    def run(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return json.loads(out) if "--json" in line else " ".join((out + err).split())

    return run


def test_parameters_come_from_the_signature_and_the_docstring():
    assert parameters_of(Painter)["width"] == (int, 1, "How many cells to paint.")
    assert parameters_of(cs.Team)["at"][:2] == (tuple[int, int], None)


def test_the_calls_take_every_option_of_the_agents():
    options = set(parameters_of(AgentOptions))
    assert options == set(vars(AgentOptions())) <= set(inspect.signature(cs.steer).parameters)


@pytest.mark.parametrize(
    ("subcommand", "words"),
    [
        ("steer", ["team, painter.", "--width", "--no-ink", "How many cells", "--writes"]),
        ("score", ["plurality, constant.", "--colour", "black"]),
        ("evolve", ["plurality, constant.", "--colour"]),
        ("rover", ["learner, straight.", "--heading"]),
    ],
)
def test_the_help_lists_them(command, subcommand, words, monkeypatch):
    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 200)
    text = command(f"{subcommand} --help").replace("│ │ ", "")
    assert [word for word in words if word not in text] == []


def test_the_command_makes_them(command):
    steer = "steer I --size 8 --density 0 --steps 1 --controller painter"
    result = command(f"{steer} --width 5 --json")
    assert (result["population"], result["width"]) == (5, 5)
    assert command(f"{steer} --no-ink --json")["population"] == 0
    assert "--width=-1 is out of range" in command(f"{steer} --width -1", 2)
    assert "belongs to the greedy or lookahead or team" in command(f"{steer} --target-density 0", 2)

    score = "score W255 --task constant --samples 9 --json"
    assert command(score)["value"] == [0]
    result = command(f"{score} --colour black")
    assert (result["value"], result["task"], result["colour"]) == ([1], "constant", "black")
    evolve = "evolve constant --colour black --size 9 --radius 1 --generations 2 --test-samples 9"
    assert cs.run(command(f"{evolve} --json")["best"], [0, 1, 0, 0, 1, 1, 0, 0, 0], 18).all()

    rover = "rover map.txt --rover straight --max-moves 9 --json"
    assert (command(rover)["moves"], command(f"{rover} --heading 1")["moves"]) == (9, 3)


def test_the_command_describes_them_by_what_they_have(command, monkeypatch):
    class Plain:
        endings = Constant().endings

    class Aimed(Painter):
        target_density = 0.25

    monkeypatch.setitem(TASKS.makers, "plain", Plain)
    monkeypatch.setitem(CONTROLLERS.makers, "aimed", Aimed)
    assert "task Plain, 149 cells" in command("score W255 --task plain --samples 9")
    steer = "steer I --size 8 --steps 1 --controller"
    assert "target" not in command(f"{steer} painter")
    assert command(f"{steer} aimed --json")["target"] == 0.25


def test_a_parameter_may_not_take_the_name_of_an_option(monkeypatch):
    monkeypatch.setitem(TASKS.makers, "clash", lambda size=3: Constant())
    with pytest.raises(TypeError, match="size is an option of score already"):
        main(["--help"])


def test_sweeps_vary_and_fix_their_parameters(tmp_path):
    world = {"rule": "I", "shape": 4, "density": 0, "steps": 1}
    table = cs.sweep("steer", {"width": [2, 4]}, fixed=world | {"controller": "painter"}, out="a")
    assert table.to_frame()["final_density"].tolist() == [2 / 16, 4 / 16]
    both = world | {"width": 4, "target_density": 0}
    table = cs.sweep("steer", {"controller": ["painter", "team"]}, fixed=both, out="b")
    assert table.to_frame()["final_density"].tolist() == [4 / 16, 0]
    with pytest.raises(cs.InputError, match="width belongs to the painter"):
        cs.sweep("steer", {"controller": ["team"]}, fixed=both, out="c")

    fixed = {"rule": "W255", "task": "constant", "samples": 9}
    table = cs.sweep("score", {"colour": ["black", "white"]}, fixed=fixed, out="d")
    assert table.to_frame()["value"].tolist() == [1, 0]

    (tmp_path / "a.toml").write_text(
        'experiment = "rover"\n[fixed]\nrover = "straight"\nmap = "map.txt"\nmax_moves = 9\n'
        "[vary]\nheading = [0, 1]"
    )
    assert cs.sweep(**read_experiment("a.toml"), out="e").to_frame()["moves"].tolist() == [9, 3]


def played(page, values):
    """Return what the page's script makes, after one step of the page."""
    page.fill(values)
    page.setup()()
    page.advance(1)
    page.draw()
    scope = {}
    exec(str(page.script), scope)
    return scope


def test_the_laboratory_offers_them():
    page = Steer()
    assert not page.fields["painter.width"].view.visible
    assert played(page, {"controller": "painter", "painter.width": 20})["cells"][0, :20].all()
    assert page.fields["painter.width"].view.visible

    scope = played(Evolve(), {"task": "constant", "constant.colour": "black", "size": 65})
    assert scope["task"] == Constant("black")

    race = {"watch": "a race", "map": "the 4x3 world", "lower": "straight"}
    page = RoverPage()
    assert np.array_equal(
        played(page, race | {"straight.heading": 1})["missions"][1].positions, [(2, 1)]
    )
    with pytest.raises(RefusedError):
        played(page, {"straight.heading": 4})
    assert "from 0 to 3, not 4" in page.fields["straight.heading"].message.object
