"""The Simulate page: any rule, on a lattice or as a space-time diagram."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer import plots
from cellsteer.app import fields, pattern_boards
from cellsteer.app.board import Board
from cellsteer.app.charts import Shares
from cellsteer.app.common_patterns import COMMON_PATTERNS
from cellsteer.app.file_fields import FileFields
from cellsteer.app.key import Key
from cellsteer.app.page import MAX_RECORDS, Page, rewinding
from cellsteer.app.pattern_boards import MAX_CELLS, MAX_SIDE
from cellsteer.app.rule_fields import RuleFields
from cellsteer.app.scripts import Script
from cellsteer.app.simulate_presets import PRESETS
from cellsteer.base.checks import Cells, Floats

_DIAGRAM_SHARE = 0.75  # Its steps for each cell of the ring.


class Simulate(Page):
    title = "Simulate"
    lead = (
        "Type any rule, such as B36/S23, B2/S/C3, W110 or sirs. Draw on the cells or change a "
        "parameter, also while they run."
    )
    presets = PRESETS

    def __init__(self) -> None:
        self._rules, self._files = RuleFields("life", self._change_rule), FileFields()
        self._key, self._chart, self._last_shares = Key(), Shares(), ""
        own = {
            "rule": self._rules.text,
            "size": fields.whole("Cells a side", 128, 1, MAX_SIDE),
            "rows": fields.whole("Rows, if not a square", 1, 1, MAX_SIDE),
            "density": fields.real("Density at the start", 0.5),
            "shares": fields.text("Shares of the states at the start", "", 10_000),
            "boundary": fields.choice("Boundary", ["periodic", "dead"]),
            "rule_file": self._files.rule_field,
            "file": self._files.pattern_field,
        }
        own["shares"].widget.placeholder = "equal, or such as 0.9, 0.1, 0"
        own["rows"].widget.param.update(placeholder="as many as columns", value=None)
        self._new_files: set[str] = set()
        for name in "rule_file", "file":
            own[name].widget.param.watch(partial(self._note_file, name), "value")
        board = Board("The cells", self._paint, self._clear)
        super().__init__(own, board, [self._pattern_buttons(), self._key, self._chart.view])

    async def prepare(self) -> None:
        await asyncio.to_thread(self._files.read)
        self._files.read()  # Another may have been chosen meanwhile.
        rules, new = self._files.rules, self._new_files
        brought = [spelled.rule.name for name, spelled in rules.items() if name in new]
        values: dict[str, Any] = {"rule": brought[-1]} if brought else {}
        if "file" in new and self._files.pattern:
            with self.fields["file"].blamed():
                values |= pattern_boards.fields_for(self._files.pattern)
        self.fill(values)
        new.clear()
        self._rules.forget_file()
        for spelled in rules.values():
            if f"{self.fields['rule'].value}@".startswith(f"{spelled.rule.name}@"):
                self._rules.adopt(spelled)
        await asyncio.to_thread(self._rules.read)  # `Rule.parse` remembers it.

    def setup(self) -> Callable[[], None]:
        seed, boundary = (self.fields[name].value for name in ("seed", "boundary"))
        rule, code = self._rules.read()
        self._rules.show(rule)
        pattern = self._files.pattern
        self.fields["rows"].view.visible = rule.dimensions == 2
        self.fields["density"].view.visible = not pattern and rule.states == 2
        self.fields["shares"].view.visible = not pattern and rule.states > 2
        shape = self._shape(rule.dimensions)
        script = Script(
            "import numpy as np", f"rule = {code}", f"rng = np.random.default_rng({seed})"
        )
        rng = np.random.default_rng(seed)
        if pattern:
            with self.fields["file"].blamed():
                cells = pattern_boards.placed(pattern, shape, rule)
            script.add(f"cells = {self._files.pattern_code}.centred({shape})")
        else:
            cells = self._random_cells(shape, rule.states, rng, script)
        if rule.dimensions == 1:
            script.add("diagram = cells[None]")

        def start() -> None:
            self._follow(rule)
            self._boundary, self._rng, self.script = boundary, rng, script
            self._cells, self._past = cells, np.zeros((0, shape[-1]), np.uint8)
            self._times, self._shares = [0], [self._measure()]

        return start

    def advance(self, amount: int) -> bool:
        options: dict[str, Any] = {
            "boundary": self._boundary,
            "rng": self._rng if self._rule.random else None,  # As in the script.
            "progress": self.look_out,
        }
        with rewinding(self._rng):
            if self._rule.dimensions == 1:
                frames = cs.history(self._rule, self._cells, amount, **options)
                self._past = np.concatenate([self._past, frames[:-1]])[-self._diagram_rows + 1 :]
                self._cells = frames[-1]
            else:
                self._cells = cs.run(self._rule, self._cells, amount, **options)
        if len(self._times) == MAX_RECORDS:
            del self._times[1:-1:2], self._shares[1:-1:2]
        self._times.append(self._times[-1] + amount)
        self._shares.append(self._measure())
        self._add_to_script(amount)
        return True

    def draw(self) -> str:
        self.board.show(self._grid(), self._colours)
        return f"step {self._times[-1]:,}, density {self._shares[-1][1:].sum():.3f}"

    def chart(self) -> None:
        self._key.describe(self._rule.state_names, self._colours)
        self._chart.show(self._times, self._shares, self._colours)

    def table(self) -> pd.DataFrame:
        shares = np.array(self._shares)
        table = pd.DataFrame({"step": self._times, "density": shares[:, 1:].sum(axis=1)})
        each = pd.DataFrame(shares).add_prefix("share_")
        return table.join(each) if self._rule.states > 2 else table

    def picture(self) -> Figure:
        figure, (left, right) = plots.figure(ncols=2, figsize=(10, 4.4))
        if self._rule.dimensions == 2:
            plots.lattice(self._cells, left, rule=self._rule)
        else:
            steps = range(self._first_row, self._times[-1] + 1)
            plots.space_time(steps, self._diagram(), left, rule=self._rule)
        if self._rule.states > 2:
            plots.shares(self._times, self._shares, right, rule=self._rule)
        else:
            plots.density(self._times, self.table()["density"], right)
        return figure

    def subject(self) -> str:
        return self._rule.name

    def ending(self) -> str:
        plot = "lattice(cells"
        if self._rule.dimensions == 1:
            plot = f"space_time({self._first_row} + np.arange(len(diagram)), diagram"
        return f'print(f"density {{(cells > 0).mean():.3f}}")\nplots.{plot}, rule=rule)'

    @property
    def _diagram_rows(self) -> int:
        width = len(self._cells)
        return max(2, min(int(_DIAGRAM_SHARE * width), MAX_CELLS // width))

    @property
    def _first_row(self) -> int:
        """The step at the top of a ring's diagram."""
        return self._times[-1] - len(self._past)

    def _pattern_buttons(self) -> pn.FlexBox:
        buttons = [
            pn.widgets.Button(label=name, on_click=partial(self._choose_pattern, name), margin=2)
            for name in COMMON_PATTERNS
        ]
        return pn.FlexBox(*buttons, margin=(6, 8), sizing_mode="stretch_width")

    async def _choose_pattern(self, name: str, _: object = None) -> None:
        self.fill({"file": COMMON_PATTERNS[name]})
        self._new_files.add("file")
        await self.restart()

    def _note_file(self, name: str, _: object) -> None:
        """A file that the user chooses sets fields. A preset, a link or Undo brings its own."""
        if self._filling:
            self._new_files.discard(name)
        else:
            self._new_files.add(name)

    def _shape(self, dimensions: int) -> tuple[int, ...]:
        size = self.fields["size"].value
        if dimensions == 1:
            return (size,)
        rows = self.fields["rows"].value
        shape = (rows or size, size)
        with self.fields["rows" if rows else "size"].blamed():
            if not pattern_boards.is_allowed(shape):
                raise cs.InputError(
                    f"The board holds {pattern_boards.LIMITS}, so not "
                    f"{pattern_boards.spelled_size(shape)}. Make it smaller."
                )
        return shape

    def _follow(self, rule: cs.Rule) -> None:
        self._rule, self._colours = rule, plots.state_colours(rule)

    def _measure(self) -> Floats:
        """Return the share of each state. Live cells alone are far quicker to count."""
        cells, states = self._cells, self._rule.states
        if states > 2:
            return np.bincount(cells.ravel(), minlength=states) / cells.size
        live = np.count_nonzero(cells)
        return np.array([cells.size - live, live]) / cells.size

    def _random_cells(
        self, shape: tuple[int, ...], states: int, rng: np.random.Generator, script: Script
    ) -> Cells:
        name = "density" if states == 2 else "shares"
        with self.fields[name].blamed():
            value = self.fields[name].value if states == 2 else self._starting_shares(states)
            options: dict[str, Any] = {name: value}
            cells = cs.random_cells(shape, **options, rng=rng)
        code = f"[1 / {states}] * {states}" if value == [1 / states] * states else value
        script.add(f"cells = cs.random_cells({shape}, {name}={code}, rng=rng)")
        if len(shape) == 1 and not cells.any():
            cells[len(cells) // 2] = 1
            script.add(f"cells[{len(cells) // 2}] = 1")
        return cells

    def _starting_shares(self, states: int) -> list[float]:
        text = self.fields["shares"].value
        words = text.replace(",", " ").split()
        if len(words) != states and text == self._last_shares:  # They were for another rule.
            self.fill({"shares": ""})
            words = []
        try:
            shares = [float(word) for word in words] or [1 / states] * states
        except ValueError:
            shares = []
        if len(shares) != states or not all(0 <= share <= 1 for share in shares):
            raise cs.InputError(
                f"{text!r} is not a number from 0 to 1 for each of the {states} states; leave it "
                "empty for equal shares"
            )
        self._last_shares = text
        return shares

    def _add_to_script(self, steps: int) -> None:
        options = f"boundary={self._boundary!r}" + (", rng=rng" if self._rule.random else "")
        if self._rule.dimensions == 1:
            self.script.add(
                f"rows = cs.history(rule, cells, steps={steps}, {options})\n"
                f"diagram = np.vstack([diagram, rows[1:]])[-{self._diagram_rows}:]\n"
                "cells = diagram[-1]"
            )
        elif self._rule.random:
            self.script.add(f"cells = cs.run(rule, cells, steps={steps}, {options})")
        else:
            self.script.accumulate(
                f"cells = cs.run(rule, cells, steps={{amount}}, {options})", steps
            )

    def _diagram(self) -> Cells:
        return np.vstack([self._past, self._cells])

    def _grid(self) -> Cells:
        if self._rule.dimensions == 2:
            return self._cells
        diagram = self._diagram()
        return np.pad(diagram, ((0, self._diagram_rows - len(diagram)), (0, 0)))

    async def _paint(self, touched: list[tuple[int, int]]) -> None:
        async with self.drawing():
            places = (np.array(touched)[:, -self._rule.dimensions :] % self._cells.shape).T
            self._cells[tuple(places)] = pen = self._key.value % self._rule.states
            self._shares[-1] = self._measure()
            self.script.add(f"cells[{', '.join(map(str, places.tolist()))}] = {pen}")

    async def _clear(self) -> None:
        async with self.drawing(alone=True):
            self._cells, self._past = np.zeros_like(self._cells), self._past[:0]
            self._shares[-1] = self._measure()
            self.script.add("cells = np.zeros_like(cells)")
            if self._rule.dimensions == 1:
                self.script.add("diagram = cells[None]")

    async def _change_rule(self, rewrite: Callable[[], str]) -> None:
        """Keep the cells under the changed rule, unless they do not fit it."""
        unfit = None
        async with self.editing():
            before, text = self.fields["rule"].value, await asyncio.to_thread(rewrite)
            self.fill({"rule": text})
            rule, code = self._rules.read()
            self._rules.show(rule)
            if (rule.states, rule.dimensions) == (self._rule.states, self._rule.dimensions):
                self._follow(rule)
                self.script.add(f"rule = {code}")
            else:
                unfit = text
                self.fill({"rule": before})  # Undo must find the old cells under the old rule.
        if unfit:
            self.fill({"rule": unfit})
            await self.restart()
