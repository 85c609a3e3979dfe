"""The Steer page: agents learn, or steer a world that the mouse disturbs."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer import plots
from cellsteer.app import fields
from cellsteer.app.board import Board, Mark
from cellsteer.app.charts import Bars, Curves
from cellsteer.app.choices import ParameterFields
from cellsteer.app.page import MAX_RECORDS, Page, rewinding
from cellsteer.app.scripts import Script
from cellsteer.control.names import CONTROLLERS
from cellsteer.control.verdicts import density_verdict, trend

MAX_SIDE, MAX_AGENTS, MAX_EPOCHS = 128, 200, 50_000

_COUNTS = 10
_BRUSH_SHARE = 16  # The brush reaches this fraction of a side each way.
_PROBE = 2  # A lesson tells where its agents flipped, but not which way.
_COLOURS = {1: "#ee7733", 0: "#0099dd", cs.PASS: "#999999", _PROBE: "#ee3377"}
_STRATEGIES = {"The paper's: learning": "learning", "The paper's: applying P(m)": "applying"}
_PENS = {"scrambles": "noise", "fills": 1, "erases": 0}
_LIFE = {"rule": "life", "target": 0.3, "speed": 1}


class Steer(Page):
    title = "Steer"
    lead = (
        "Let the agents learn, then change the controller; drag over the world to disturb it. "
        "Dots are agents: pink is learning, orange wrote 1, "
        "blue wrote 0, and grey passed."
    )
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "Learn, then apply": {"speed": 4},
        "Apply a finished lesson": {"controller": "applying", "epochs": 20_000, "speed": 4},
        "Learners fall short in Life": {**_LIFE, "controller": "applying", "epochs": 20_000},
        "Lookahead holds Life": {**_LIFE, "controller": "lookahead", "target": 0.12},
        "A team tames Life": {**_LIFE, "controller": "team", "speed": 0.25},
        "A team finds no way": {**_LIFE, "controller": "team", "target": 0.7},
    }
    speeds = (0.1, 0.25, 1, 4, 16, 64, 256)

    def __init__(self) -> None:
        self._bars = Bars("m, live cells in view", "P(m) of writing 1", _COUNTS)
        self._curves = Curves("step", "density", ("world", "target"))
        self._parameters = ParameterFields(CONTROLLERS, shared=["target_density"], live=True)
        named = {name.capitalize(): name for name in CONTROLLERS.names}
        own = {
            "controller": fields.choice("Controller", _STRATEGIES | named, live=True),
            **self._parameters.fields,
            "rule": fields.text("Rule (I keeps every cell)", "I"),
            "target": fields.real("Target density", 0.22),
            "agents": fields.whole("Agents", 20, 1, MAX_AGENTS),
            "size": fields.whole("Cells a side", 64, 8, MAX_SIDE),
            "epochs": fields.whole("Epochs learned beforehand", 0, 0, MAX_EPOCHS),
            "pen": fields.choice("The mouse", _PENS, live=True),
        }
        board = Board("The world and its agents", self._paint)
        self.verdict = fields.plain_text("", "verdict", **{"min-height": "6em"})
        super().__init__(own, board, [self._curves.view, self.verdict, self._bars.view])

    def setup(self) -> Callable[[], None]:
        target, agents, size, epochs, seed = (
            self.fields[name].value for name in ("target", "agents", "size", "epochs", "seed")
        )
        with self.fields["rule"].blamed():
            world = cs.World(self.fields["rule"].value, (size, size))

        def start() -> None:
            rng, probabilities = np.random.default_rng(seed), np.full(_COUNTS, 0.5)
            script = Script(
                "import numpy as np",
                f"world = cs.World({str(world.rule)!r}, {world.shape})",
                f"target, agents, rng = {target}, {agents}, np.random.default_rng({seed})",
                "p = np.full(10, 0.5)",
            )
            if epochs:
                probabilities = cs.learn(
                    world,
                    target_density=target,
                    agents=agents,
                    epochs=epochs,
                    rng=rng,
                    progress=self.look_out,
                ).probabilities
                script.add(f"p = {_learning(epochs)}, rng=rng).probabilities")
            self._cells = cs.random_cells(world.shape, rng=rng)
            script.add("cells = cs.random_cells(world.shape, rng=rng)")
            self._world, self._target, self._agents, self._rng = world, target, agents, rng
            self._probabilities, self.script = probabilities, script
            self._step, self._written = 0, np.empty((0, 3), np.int64)
            self._rows: list[tuple[Any, ...]] = []
            self._steering: cs.Steering | None = None
            self._engaged = self._refusal = ""
            self._values: list[Any] = []
            self._engage()
            self._note()

        return start

    def advance(self, amount: int) -> bool:
        self._engage()
        if self._refusal:
            return False
        try:
            if self._steering:
                self._steer(self._steering, amount)
            else:
                self._learn(amount)
        finally:
            if self._step > self._rows[-1][0]:
                self._note()
        return True

    def draw(self) -> str:
        field = self.fields["controller"]
        self._parameters.show(field.value)
        field.say(self._refusal if field.value == self._engaged else "")
        marks = [Mark(row, column, _COLOURS[value]) for row, column, value in self._written]
        self.board.show(self._cells, marks=marks)
        status = f"step {self._step:,}, density {self._cells.mean():.3f}, target {self._target:g}"
        # The reasons go elsewhere: a status that wraps would move the board under the mouse.
        self.verdict.object = words = self._verdict()
        remark = words.partition(":")[0].removeprefix("target ")
        if field.value == "learning":
            remark = "learners flip at random"
        return f"{status} ({remark})" if remark else status

    def chart(self) -> None:
        steps, _, densities, *_ = zip(*self._rows, strict=True)
        self._curves.show(steps, densities, self._target)
        self._bars.show(self._probabilities)
        self._bars.view.visible = self._has_strategy

    def table(self) -> pd.DataFrame:
        names = ["step", "controller", "density", "target", *(f"p{m}" for m in range(_COUNTS))]
        return pd.DataFrame(self._rows, columns=names)

    def picture(self) -> Figure:
        table = self.table()
        panels = 2 + self._has_strategy
        figure, (left, middle, *others) = plots.figure(ncols=panels, figsize=(4.4 * panels, 4.2))
        plots.lattice(self._cells, left)
        plots.density(table["step"], table["density"], middle, label="world")
        middle.axhline(self._target, color=plots.PALETTE[1], linestyle="dashed", label="target")
        middle.legend()
        for right in others:
            right.bar(range(_COUNTS), self._probabilities, color=plots.PALETTE[0])
            right.set(xlabel="m", ylabel="P(m)", xticks=range(_COUNTS), ylim=(0, 1))
        return figure

    @property
    def _has_strategy(self) -> bool:
        return self.fields["controller"].value in _STRATEGIES.values()

    def _verdict(self) -> str:
        """Judge the steps since the controller took over, as `steer` would."""
        if not (self._steering and self._steering.step):
            return ""
        since = self._step - self._steering.step
        times, densities = np.array([(row[0] - since, row[2]) for row in self._rows]).T
        times, densities = times[times >= 0], densities[times >= 0]
        held = densities[times > 0.9 * times[-1]].mean()
        notes = trend(times, densities[None]), self._steering.explain()
        return density_verdict(self._target, self._world, held, densities[-1], notes)

    def _engage(self) -> None:
        """Hand the cells to the controller that is chosen, unless it has them already."""
        name = self.fields["controller"].value
        values = [field.widget.value for field in self._parameters.fields.values()]
        if (name, values) == (self._engaged, self._values):
            return
        self._engaged, self._values, self._steering, self._refusal = name, values, None, ""
        if name == "learning":
            return
        seed = int(self._rng.integers(2**31))
        self.script.add("seed = rng.integers(2**31)")
        try:
            guide, text = self._guide(name)
            self._steering = cs.Steering(
                self._world, guide, agents=self._agents, start=self._cells, rng=seed
            )
        except (cs.InputError, fields.RefusedError) as error:
            self._refusal = str(error)
        else:
            self.script.add(
                f"steering = cs.Steering(world, {text}, agents=agents, start=cells, rng=seed)"
            )

    def _guide(self, name: str) -> tuple[Any, str]:
        """Return the strategy or the controller, and its code."""
        if name == "applying":
            return self._probabilities, "p"
        make = self._parameters.maker(name, target_density=self._target)
        return make(), self.script.spell(make)

    def _steer(self, steering: cs.Steering, steps: int) -> None:
        for _ in range(steps):
            self.look_out()
            self._cells, self._written = steering.advance(), steering.written
            self._step += 1
            self.script.accumulate("cells = steering.advance({amount})", 1)

    def _learn(self, epochs: int) -> None:
        with rewinding(self._rng):
            lesson = cs.learn(
                self._world,
                target_density=self._target,
                agents=self._agents,
                epochs=epochs,
                prior=self._probabilities,
                start=self._cells,
                rng=self._rng,
                progress=self.look_out,
            )
        self._probabilities, self._cells = lesson.probabilities, lesson.cells
        self._written = np.column_stack([lesson.sites, np.full(self._agents, _PROBE)])
        self._step += epochs
        self.script.add(
            f"lesson = {_learning(epochs)}, prior=p, start=cells, rng=rng)\n"
            "p, cells = lesson.probabilities, lesson.cells"
        )

    def _note(self) -> None:
        row = (self._step, self._engaged, self._cells.mean(), self._target, *self._probabilities)
        if len(self._rows) == MAX_RECORDS:
            del self._rows[1::2]
        self._rows.append(row)

    async def _paint(self, touched: list[tuple[int, int]]) -> None:
        async with self.editing():
            pen, reach = self.fields["pen"].value, max(1, len(self._cells) // _BRUSH_SHARE)
            for place in touched[::-reach]:
                rows, columns = (slice(max(0, at - reach), at + reach + 1) for at in place)
                patch, text = self._cells[rows, columns], str(pen)
                if pen == "noise":
                    patch[...] = self._rng.integers(2, size=patch.shape)
                    text = f"rng.integers(2, size={patch.shape})"
                else:
                    patch[...] = pen
                self.script.add(
                    f"cells[{rows.start}:{rows.stop}, {columns.start}:{columns.stop}] = {text}"
                )
            if self._steering:
                self._steering.disturb(self._cells)
                self.script.add("steering.disturb(cells)")
            self._rows.pop()
            self._note()


def _learning(epochs: int) -> str:
    return f"cs.learn(world, target_density=target, agents=agents, epochs={epochs}"
