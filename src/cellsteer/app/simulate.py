"""The Simulate page: any rule, on a lattice or as a space-time diagram."""

import asyncio
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer import plots
from cellsteer.app import fields
from cellsteer.app.board import Board
from cellsteer.app.charts import Shares
from cellsteer.app.file_fields import FileFields
from cellsteer.app.key import Key
from cellsteer.app.page import MAX_RECORDS, Page, rewinding
from cellsteer.app.rule_fields import RuleFields
from cellsteer.app.scripts import Script
from cellsteer.app.simulate_presets import PRESETS
from cellsteer.base.checks import Cells, Floats, checked_cells

MAX_SIDE = 1024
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
            "size": fields.whole("Cells a side", 128, 3, MAX_SIDE),
            "density": fields.real("Density at the start", 0.5),
            "shares": fields.text("Shares of the states at the start", "", 10_000),
            "boundary": fields.choice("Boundary", ["periodic", "dead"]),
            "rule_file": self._files.rule_field,
            "file": self._files.pattern_field,
        }
        own["shares"].widget.placeholder = "equal, or such as 0.9, 0.1, 0"
        super().__init__(own, Board("The cells", self._paint), [self._key, self._chart.view])

    async def prepare(self) -> None:
        if brought := await asyncio.to_thread(self._files.read):
            self.fill({"rule": self._rules.adopt(brought)})
        elif not (self.fields["rule_file"].value or self.fields["file"].value):
            self._rules.forget_file()
        await asyncio.to_thread(self._rules.read)  # `Rule.parse` remembers it.

    def setup(self) -> Callable[[], None]:
        size, seed, boundary = (self.fields[name].value for name in ("size", "seed", "boundary"))
        rule, code = self._rules.read()
        self._rules.show(rule)
        pattern, shape = self._files.pattern, (size,) * rule.dimensions
        self.fields["density"].view.visible = not pattern and rule.states == 2
        self.fields["shares"].view.visible = not pattern and rule.states > 2
        script = Script(
            "import numpy as np", f"rule = {code}", f"rng = np.random.default_rng({seed})"
        )
        rng = np.random.default_rng(seed)
        if pattern:
            with self.fields["file"].blamed():
                cells = checked_cells("the pattern", pattern.centred(shape), rule.states)
            script.add(f"cells = {self._files.pattern_code}.centred({shape})")
        else:
            cells = self._random_cells(shape, rule.states, rng, script)
        if rule.dimensions == 1:
            script.add("diagram = cells[None]")

        def start() -> None:
            self._follow(rule)
            self._boundary, self._rng, self.script = boundary, rng, script
            self._cells, self._past = cells, np.zeros((0, size), np.uint8)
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
        plots.lattice(self._grid(), left, rule=self._rule)
        if self._rule.states > 2:
            plots.shares(self._times, self._shares, right, rule=self._rule)
        else:
            plots.density(self._times, self.table()["density"], right)
        return figure

    def subject(self) -> str:
        return self._rule.name

    def ending(self) -> str:
        shown = "cells" if self._rule.dimensions == 2 else "diagram"
        return f'print("density", (cells > 0).mean())\nplots.lattice({shown}, rule=rule)'

    @property
    def _diagram_rows(self) -> int:
        return max(2, int(_DIAGRAM_SHARE * len(self._cells)))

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
        if len(shares) != states:
            raise cs.InputError(
                f"{text!r} is not a number for each of the {states} states; leave it empty for "
                "equal shares"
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

    def _grid(self) -> Cells:
        if self._rule.dimensions == 2:
            return self._cells
        diagram = np.vstack([self._past, self._cells])
        return np.pad(diagram, ((0, self._diagram_rows - len(diagram)), (0, 0)))

    async def _paint(self, touched: list[tuple[int, int]]) -> None:
        async with self.drawing():
            places = np.transpose(touched)[-self._rule.dimensions :] % len(self._cells)
            self._cells[tuple(places)] = pen = self._key.value % self._rule.states
            self._shares[-1] = self._measure()
            self.script.add(f"cells[{', '.join(map(str, places.tolist()))}] = {pen}")

    async def _change_rule(self, rewrite: Callable[[], str]) -> None:
        """Keep the cells under the changed rule, unless they do not fit it."""
        fits = True
        async with self.editing():
            self.fill({"rule": await asyncio.to_thread(rewrite)})
            rule, code = self._rules.read()
            self._rules.show(rule)
            if fits := (rule.states, rule.dimensions) == (self._rule.states, self._rule.dimensions):
                self._follow(rule)
                self.script.add(f"rule = {code}")
        if not fits:
            await self.restart()
