"""The Rover page: draw a map, watch its values spread, and race two rovers on it."""

import re
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer.app import fields
from cellsteer.app.board import Board
from cellsteer.app.charts import Curves
from cellsteer.app.choices import ParameterFields
from cellsteer.app.fields import has_mistake
from cellsteer.app.page import Page
from cellsteer.app.rover_art import KEY, ROVER_SIGNS
from cellsteer.app.rover_scenes import PLACES, Entrant, Race, Spread, spell_call
from cellsteer.app.scripts import Script
from cellsteer.app.wording import reworded
from cellsteer.planning.rovers.names import ROVERS

MAX_ROWS, MAX_COLUMNS, MAX_ROCKS, MAX_MAP_NUMBER = 25, 41, 60, 999_999

_TEXTBOOK = "the 4x3 world"
_TEXTBOOK_MAP = "...R\n.#.X\nS..."
_DRAWN = "your drawing"
_BLANK_MAP = " ".join(["." * 9] * 8 + ["S" + "." * 8])
_LANDSCAPES: dict[str, dict[str, Any]] = {
    "walls and pits": {"walls": 0.14, "pits": 3},
    "open ground": {},
    "clusters": {"clusters": 3},
    "maze": {"maze": True},
}
_PENS = {"places rocks": "R", "places walls": "#", "places pits": "X", "moves the start": "S"}
_RACE = {"watch": "a race", "rows": 11, "columns": 23, "rocks": 12, "speed": 0.1}
_WORDS = {
    r"^reward=.* with discount=1 .*": "Reward for a move must be negative while Discount is 1.",
    r".* do not fit on .*": "So many rocks do not fit; use fewer, or more rows or columns.",
    r"^line ": "Row ",
    r", with nothing above or beside the map": ", with a space between rows",
}


class RoverPage(Page):
    title = "Rover"
    lead = f"Draw, then Go, to watch a race or values spread. Darker ground is worth more.\n{KEY}"
    status_lines = 4
    speeds = (0.05, 0.1, 0.25, 1, 4, 16)
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "Values spread from a rock": {"speed": 0.05},
        "The textbook's slippery world": {"map": _TEXTBOOK, "slip": 0.2, "speed": 0.05},
        "Values fill a maze": {"map": "maze", "rows": 21, "columns": 21, "speed": 0.25},
        "Race: nearest or richest": {**_RACE, "map": "clusters", "rocks": 18},
        "Race: a map or a camera": {**_RACE, "rocks": 5, "lower": "explorer", "number": 1},
        "Race: on ice": {**_RACE, "lower": "learner", "slip": 0.2},
    }

    scene: Spread | Race

    def __init__(self) -> None:
        self._values = Curves("sweep", "value of the start")
        names = [f"{sign} {place} rover" for sign, place in zip(ROVER_SIGNS, PLACES, strict=True)]
        self._harvest = Curves("moves", "rocks", names)
        self._parameters = ParameterFields(ROVERS)
        own = {
            "watch": fields.choice("Watch", ["values spread", "a race"]),
            "pen": fields.choice("The mouse", {**_PENS, "erases": "."}, live=True),
            "map": fields.choice("Map", [*_LANDSCAPES, _TEXTBOOK, _DRAWN]),
            "drawing": fields.text("The drawing's rows", _BLANK_MAP, MAX_ROWS * (MAX_COLUMNS + 1)),
            "number": fields.whole("Map number", 0, 0, MAX_MAP_NUMBER),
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
        board = Board("The map", self.paint, self.clear)
        super().__init__(own, board, [self._values.view, self._harvest.view])

    def setup(self) -> Callable[[], None]:
        self._hide_unused()
        terrain, source = self._map()
        scene = self._scene(terrain)

        def start() -> None:
            self._source, self.scene = source, scene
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
        kind, (rows, columns) = self.fields["map"].value, self.scene.terrain.shape
        number = f" no. {self.fields['number'].value}" if kind in _LANDSCAPES else ""
        return f"{kind.capitalize()}{number}, {rows} rows of {columns}"

    def ending(self) -> str:
        return self.scene.ending()

    def address(self) -> tuple[str, bool]:
        """A drawing is a field here, so the address holds it too."""
        return super().address()[0], True

    async def paint(self, touched: list[tuple[int, int]]) -> None:
        """In a race, either copy stands for the map."""
        await self._alter(lambda terrain: _painted(terrain, touched, self.fields["pen"].value))

    async def clear(self) -> None:
        await self._alter(
            lambda terrain: re.sub("[#RX]", ".", str(terrain)).replace("\n", " "), alone=True
        )

    async def _alter(self, change: Callable[[cs.Terrain], str], *, alone: bool = False) -> None:
        """Write the changed map into its field, and begin again on it."""
        mistaken = any(has_mistake(field.view) for field in self.fields.values())
        if mistaken or change(self.scene.terrain).split() == str(self.scene.terrain).split():
            return
        async with self.drawing(in_address=True, alone=alone):
            self.fill({"map": _DRAWN, "drawing": change(self.scene.terrain)})
            self.setup()()

    def _hide_unused(self) -> None:
        racing = self.fields["watch"].value == "a race"
        kind = self.fields["map"].value
        self._parameters.show(*(self.fields[place].value for place in PLACES if racing))
        for names, used in [
            (("reward", "discount"), not racing),
            ((*PLACES, "seed"), racing),
            (("number", "rows", "columns", "rocks"), kind in _LANDSCAPES),
            (("drawing",), kind == _DRAWN),
        ]:
            for name in names:
                self.fields[name].view.visible = used

    def _map(self) -> tuple[cs.Terrain, str]:
        """Return the map that the fields ask for, and its code."""
        if (landscape := self.fields["map"].value) == _TEXTBOOK:
            return cs.Terrain.parse(_TEXTBOOK_MAP), f"cs.Terrain.parse({_TEXTBOOK_MAP!r})"
        if landscape == _DRAWN:
            with reworded(self.fields["drawing"], _WORDS):
                terrain = _drawn(self.fields["drawing"].value)
            return terrain, f'cs.Terrain.parse("""\n{terrain}\n""")'
        rows, columns, rocks, number = (
            self.fields[name].value for name in ("rows", "columns", "rocks", "number")
        )
        options = {"rocks": rocks, **_LANDSCAPES[landscape], "rng": number}
        if "clusters" in options:
            options["clusters"] = min(options["clusters"], rocks)
        with reworded(self.fields["rocks"], _WORDS):
            terrain = cs.Terrain.random((rows, columns), **options)
        return terrain, spell_call("Terrain.random", (rows, columns), **options)

    def _scene(self, terrain: cs.Terrain) -> Spread | Race:
        if self.fields["watch"].value == "a race":
            rovers = [self._rover(self.fields[place]) for place in PLACES]
            return Race(terrain, rovers, self.fields["slip"].value, self.fields["seed"].value)
        prices = {name: self.fields[name].value for name in ("reward", "discount", "slip")}
        with reworded(self.fields["reward"], _WORDS):
            return Spread(terrain, prices)

    def _rover(self, field: fields.Field) -> Entrant:
        with reworded(field):
            make = self._parameters.maker(field.value)
            make()
        return field.value, make

    def _write_script(self) -> None:
        self.script = Script(f"terrain = {self._source}")
        self.scene.write(self.script)


def _drawn(text: str) -> cs.Terrain:
    """Read rows that have spaces between them. They may have come from a link."""
    rows = text.split()
    if len(rows) > MAX_ROWS or any(len(row) > MAX_COLUMNS for row in rows):
        raise cs.InputError(f"A drawing may have up to {MAX_ROWS} rows of {MAX_COLUMNS} patches.")
    terrain = cs.Terrain.parse("\n".join(rows))
    if len(terrain.starts) != 1:
        raise cs.InputError(f"A drawing needs one start, S, and this has {len(terrain.starts)}.")
    return terrain


def _painted(terrain: cs.Terrain, touched: list[tuple[int, int]], symbol: str) -> str:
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
    return " ".join(map("".join, symbols))
