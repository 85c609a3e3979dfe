"""The Simulate page: any rule, on a lattice or as a space-time diagram."""

import asyncio
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer import plots
from cellsteer.app import fields
from cellsteer.app.board import Board
from cellsteer.app.charts import Curves
from cellsteer.app.page import MAX_RECORDS, Page, rewinding
from cellsteer.app.scripts import Script
from cellsteer.app.upload import Upload
from cellsteer.base.checks import Cells

MAX_SIDE = 1024
_DIAGRAM_SHARE = 0.75  # Its steps for each cell of the ring.


class Simulate(Page):
    title = "Simulate"
    lead = "Type any rule, such as B36/S23, MLE3s or W110. Draw on the cells, also while they run."
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "Life, from a soup": {"rule": "life", "density": 0.35},
        "Day and night": {"rule": "B3678/S34678", "size": 256},
        "Domains that coarsen": {"rule": "M46789", "size": 512},
        "Stripes, one cell at a time": {"rule": "MLE4s"},
        "Rule 110": {"rule": "W110", "size": 300},
        "Rule 30, from one cell": {"rule": "W30", "size": 301, "density": 0.0},
    }

    def __init__(self) -> None:
        self._curves = Curves("step", "density")
        self._upload = Upload(label="Start from a pattern file")
        self._upload.param.watch(self._take_file, "value")
        self._file: tuple[str, cs.Pattern] | None = None
        own = {
            "rule": fields.text("Rule", "life"),
            "size": fields.whole("Cells a side", 128, 3, MAX_SIDE),
            "density": fields.real("Density at the start", 0.5),
            "boundary": fields.choice("Boundary", ["periodic", "dead"]),
            "file": fields.Field(self._upload, live=True),
            "pen": fields.choice("The mouse", {"draws": 1, "erases": 0}, live=True),
        }
        super().__init__(own, Board("The cells", self._paint), [self._curves.view])

    def setup(self) -> Callable[[], None]:
        size, density, seed, boundary = (
            self.fields[name].value for name in ("size", "density", "seed", "boundary")
        )
        with self.fields["rule"].blamed():
            rule = cs.Rule.parse(self.fields["rule"].value)
        shape = (size,) * rule.dimensions
        script = Script(
            "import numpy as np", f"rule, rng = {str(rule)!r}, np.random.default_rng({seed})"
        )
        rng = np.random.default_rng(seed)
        if self._file and self._upload.value:
            name, pattern = self._file
            with self.fields["file"].blamed():
                cells = pattern.centred(shape)
            script.add(f"cells = cs.read_pattern({name!r}).centred({shape})")
        else:
            cells = cs.random_cells(shape, density, rng=rng)
            script.add(f"cells = cs.random_cells({shape}, {density}, rng=rng)")
            if rule.dimensions == 1 and not density:
                cells[size // 2] = 1
                script.add(f"cells[{size // 2}] = 1")
        if rule.dimensions == 1:
            script.add("diagram = cells[None]")

        def start() -> None:
            self._rule, self._boundary, self._rng, self.script = rule, boundary, rng, script
            self._cells, self._past = cells, np.zeros((0, size), np.uint8)
            self._times, self._densities = [0], [_density(cells)]

        return start

    def advance(self, amount: int) -> bool:
        options: dict[str, Any] = {
            "boundary": self._boundary,
            "rng": self._rng,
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
            del self._times[1:-1:2], self._densities[1:-1:2]
        self._times.append(self._times[-1] + amount)
        self._densities.append(_density(self._cells))
        self._add_to_script(amount)
        return True

    def draw(self) -> str:
        self.board.show(self._grid())
        return f"step {self._times[-1]:,}, density {self._densities[-1]:.3f}"

    def chart(self) -> None:
        self._curves.show(self._times, self._densities)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"step": self._times, "density": self._densities})

    def picture(self) -> Figure:
        figure, (left, right) = plots.figure(ncols=2, figsize=(10, 4.4))
        plots.lattice(self._grid(), left)
        plots.density(self._times, self._densities, right)
        return figure

    @property
    def _diagram_rows(self) -> int:
        return max(2, int(_DIAGRAM_SHARE * len(self._cells)))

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
        async with self.editing():
            places = np.transpose(touched)[-self._rule.dimensions :] % len(self._cells)
            self._cells[tuple(places)] = pen = self.fields["pen"].value
            self._densities[-1] = _density(self._cells)
            self.script.add(f"cells[{', '.join(map(str, places.tolist()))}] = {pen}")

    async def _take_file(self, _: object) -> None:
        had_one, self._file = self._file, None
        if self._upload.value:
            name = self._upload.value["name"]
            try:
                pattern = await asyncio.to_thread(
                    cs.Pattern.parse, self._upload.content(), name=name
                )
            except cs.InputError as error:
                self.fill({"file": {}})
                self.fields["file"].say(str(error))
                return
            self._file = name, pattern
            self.fill({"rule": str(pattern.rule)})
        if self._file or had_one:
            await self.restart()


def _density(cells: Cells) -> float:
    return int(np.count_nonzero(cells)) / cells.size
