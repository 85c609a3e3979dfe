"""The Rover page: draw a map, watch its values spread, and race two rovers on it."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer.app import fields
from cellsteer.app.board import Board
from cellsteer.app.charts import Curves
from cellsteer.app.choices import ParameterFields
from cellsteer.app.page import Page
from cellsteer.app.rover_art import KEY, ROVER_SIGNS
from cellsteer.app.rover_scenes import Entrant, Race, Spread, spell_call
from cellsteer.app.scripts import Script
from cellsteer.planning.rovers.names import ROVERS

MAX_ROWS, MAX_COLUMNS, MAX_ROCKS = 25, 41, 60

_TEXTBOOK = "the 4x3 world"
_TEXTBOOK_MAP = "...R\n.#.X\nS..."
_LANDSCAPES: dict[str, dict[str, Any]] = {
    "walls and pits": {"walls": 0.14, "pits": 3},
    "open ground": {},
    "clusters": {"clusters": 3},
    "maze": {"maze": True},
}
_PENS = {"places rocks": "R", "places walls": "#", "places pits": "X", "moves the start": "S"}
_PLACES = ("upper", "lower")
_RACE = {"watch": "a race", "rows": 11, "columns": 23, "rocks": 12, "speed": 0.1}


class RoverPage(Page):
    title = "Rover"
    lead = f"Draw, then Go. As values spread, darker ground is worth more.\n{KEY}"
    speeds = (0.05, 0.1, 0.25, 1, 4, 16)
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "Values spread from a rock": {"speed": 0.05},
        "The textbook's slippery world": {"map": _TEXTBOOK, "slip": 0.2, "speed": 0.05},
        "Values fill a maze": {"map": "maze", "rows": 21, "columns": 21, "speed": 0.25},
        "Race: nearest or richest": {**_RACE, "map": "clusters", "rocks": 18},
        "Race: a map or a camera": {**_RACE, "rocks": 5, "lower": "explorer", "seed": 1},
        "Race: on ice": {**_RACE, "lower": "learner", "slip": 0.2},
    }

    scene: Spread | Race

    def __init__(self) -> None:
        self._values = Curves("sweep", "value of the start")
        names = [f"{sign} {place} rover" for sign, place in zip(ROVER_SIGNS, _PLACES, strict=True)]
        self._harvest = Curves("moves", "rocks", names)
        self._parameters = ParameterFields(ROVERS)
        own = {
            "watch": fields.choice("Watch", ["values spread", "a race"]),
            "pen": fields.choice("The mouse", {**_PENS, "erases": "."}, live=True),
            "map": fields.choice("Map", [*_LANDSCAPES, _TEXTBOOK]),
            "rows": fields.whole("Rows", 11, 3, MAX_ROWS),
            "columns": fields.whole("Columns", 11, 3, MAX_COLUMNS),
            "rocks": fields.whole("Rocks", 1, 0, MAX_ROCKS),
            "reward": fields.real("Reward for a move", -0.04, -2, 2, 0.01),
            "discount": fields.real("Discount", 1.0),
            "slip": fields.real("Slip", 0.0),
            "upper": fields.choice("Upper rover", ROVERS.names),
            "lower": fields.choice("Lower rover", ROVERS.names),
            **self._parameters.fields,
        }
        own["upper"].widget.value, own["lower"].widget.value = "planner", "rich"
        self._recipe = self._source = ""
        super().__init__(own, Board("The map", self.paint), [self._values.view, self._harvest.view])

    def setup(self) -> Callable[[], None]:
        self._hide_unused()
        terrain, recipe = self._generate()
        source = recipe
        if recipe == self._recipe:  # What the mouse drew lasts until another map is asked for.
            terrain, source = self.scene.terrain, self._source
        stage = self._stage()
        with self.fields["reward"].blamed():
            scene = stage(terrain)

        def start() -> None:
            self._recipe, self._source, self._restage, self.scene = recipe, source, stage, scene
            self._write_script()

        return start

    def advance(self, amount: int) -> bool:
        try:
            self.scene.advance(amount, self.look_out)
        finally:  # A scene that is halted keeps the steps that it has made.
            self._write_script()
        return not self.scene.done

    def draw(self) -> str:
        return self.scene.draw(self.board)

    def chart(self) -> None:
        racing = isinstance(self.scene, Race)
        self._harvest.view.visible, self._values.view.visible = racing, not racing
        (self._harvest if racing else self._values).show(*self.scene.series())

    def table(self) -> pd.DataFrame:
        return self.scene.table()

    def picture(self) -> Figure:
        return self.scene.picture()

    def subject(self) -> str:
        return "{}x{} map".format(*self.scene.terrain.shape)

    def ending(self) -> str:
        return "print(terrain)\nterrain.plot()"

    def forget(self) -> None:
        self._recipe = ""

    async def paint(self, touched: list[tuple[int, int]]) -> None:
        """Change the map, and begin again on it. In a race, either copy stands for the map."""
        async with self.drawing():
            terrain = _painted(self.scene.terrain, touched, self.fields["pen"].value)
            if terrain != self.scene.terrain:
                self.scene = self._restage(terrain)
                self._source = f'cs.Terrain.parse("""\n{terrain}\n""")'
                self._write_script()

    def _hide_unused(self) -> None:
        racing = self.fields["watch"].value == "a race"
        self._parameters.show(*(self.fields[place].value for place in _PLACES if racing))
        for names, used in [
            (("reward", "discount"), not racing),
            (_PLACES, racing),
            (("rows", "columns", "rocks"), self.fields["map"].value != _TEXTBOOK),
        ]:
            for name in names:
                self.fields[name].view.visible = used

    def _generate(self) -> tuple[cs.Terrain, str]:
        """Return the map that the fields ask for, and its code."""
        if (landscape := self.fields["map"].value) == _TEXTBOOK:
            return cs.Terrain.parse(_TEXTBOOK_MAP), f"cs.Terrain.parse({_TEXTBOOK_MAP!r})"
        rows, columns, rocks, seed = (
            self.fields[name].value for name in ("rows", "columns", "rocks", "seed")
        )
        options = {"rocks": rocks, **_LANDSCAPES[landscape], "rng": seed}
        if "clusters" in options:
            options["clusters"] = min(options["clusters"], rocks)
        with self.fields["rocks"].blamed():
            terrain = cs.Terrain.random((rows, columns), **options)
        return terrain, spell_call("Terrain.random", (rows, columns), **options)

    def _stage(self) -> Callable[[cs.Terrain], Spread | Race]:
        """Return what starts the chosen scene on a map."""
        if self.fields["watch"].value == "a race":
            rovers = [self._rover(self.fields[place]) for place in _PLACES]
            slip, seed = self.fields["slip"].value, self.fields["seed"].value
            return partial(Race, rovers=rovers, slip=slip, seed=seed)
        prices = {name: self.fields[name].value for name in ("reward", "discount", "slip")}
        return partial(Spread, prices=prices)

    def _rover(self, field: fields.Field) -> Entrant:
        with field.blamed():
            make = self._parameters.maker(field.value)
            make()
        return field.value, make

    def _write_script(self) -> None:
        self.script = Script(f"terrain = {self._source}")
        self.scene.write(self.script)


def _painted(terrain: cs.Terrain, touched: list[tuple[int, int]], symbol: str) -> cs.Terrain:
    """Write a symbol on some patches. There is always one start, so nothing covers it."""
    symbols = np.array([list(line) for line in str(terrain).split()])
    for board_row, column in touched:
        row = board_row % (len(symbols) + 1)  # A race's copies have a row between them.
        if row == len(symbols) or column >= symbols.shape[1] or symbols[row, column] == "S":
            continue
        if symbol != "S":
            symbols[row, column] = symbol
        elif symbols[row, column] == ".":
            symbols[symbols == "S"], symbols[row, column] = ".", "S"
    return cs.Terrain.parse("\n".join(map("".join, symbols)))
