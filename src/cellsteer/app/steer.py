"""The Steer page: agents learn, or steer a world that the mouse disturbs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer import plots
from cellsteer.app import fields
from cellsteer.app.board import Board, Mark
from cellsteer.app.charts import Bars, Curves
from cellsteer.app.choices import ParameterFields
from cellsteer.app.key import Key
from cellsteer.app.page import MAX_RECORDS, Page, rewinding
from cellsteer.app.scripts import Script, spelled
from cellsteer.app.steer_fields import WorldFields, mask_shapes
from cellsteer.app.steer_presets import PRESETS
from cellsteer.base.checks import Cells
from cellsteer.base.interrupting import interruptible
from cellsteer.base.limits import MAX_STEPS
from cellsteer.control.masks import parse_mask
from cellsteer.control.names import CONTROLLERS
from cellsteer.control.verdicts import density_verdict, trend
from cellsteer.control.words import choice_label, density_label

MAX_AGENTS, MAX_EPOCHS = 400, 50_000

_COUNTS = 10
_BRUSH_SHARE = 16  # The brush reaches this fraction of a side each way.
_PROBE = -2  # A lesson tells where its agents flipped, but not which way.
_COLOURS = {cs.PASS: "#999999", _PROBE: "#ee3377"}
_HIGH, _LOW = "#ee7733", "#0099dd"
_STRATEGIES = {"The paper's: learning": "learning", "Applying P(m)": "applying"}
_METHODS = {"flips, as in the paper": "flip", "feedback": "feedback"}
_PENS = {"scrambles": "noise", "fills": 1, "erases": 0}
_PLAN_SECONDS = 10


class Steer(Page):
    title = "Steer"
    lead = (
        "Let the agents learn, then change the controller; drag over the world to disturb it. "
        "Dots are agents: pink is learning, orange wrote 1, blue wrote 0, and grey passed. "
        "Among more states, any that wrote is black."
    )
    presets = PRESETS
    speeds = (0.1, 0.25, 1, 4, 16, 64, 256)

    def __init__(self) -> None:
        self._bars = Bars("m, counted cells in view", "P(m)", _COUNTS)
        self._curves = Curves("step", "density", ("world", "target"))
        self._parameters = ParameterFields(CONTROLLERS, shared=["target_density"], live=True)
        self._world_fields, self._key = WorldFields(), Key()
        named = {name.capitalize(): name for name in CONTROLLERS.names} | {"Exact plan": "plan"}
        own = {
            "controller": fields.choice("Controller", _STRATEGIES | named, live=True),
            **self._parameters.fields,
            "goal": fields.text("Live cells to end with", ""),
            "target": fields.real("Target density", 0.22),
            "agents": fields.whole("Agents", 20, 1, MAX_AGENTS, live=True),
            **self._world_fields.fields,
            "epochs": fields.whole("Epochs learned beforehand", 0, 0, MAX_EPOCHS),
            "method": fields.choice("Learned beforehand by", _METHODS),
            "pen": fields.choice("The mouse", _PENS, live=True),
        }
        own["goal"].widget.placeholder = "none, or such as ::2 or 10:20"
        board = Board("The world and its agents", self._paint, on_clear=self._clear)
        self.verdict = fields.plain_text("", "verdict", **{"min-height": "6em"})
        super().__init__(own, board, [self._key, self._curves.view, self.verdict, self._bars.view])

    def setup(self) -> Callable[[], None]:
        target, agents, epochs, method, seed = (
            self.fields[name].value for name in ("target", "agents", "epochs", "method", "seed")
        )
        world, code = self._world_fields.read()

        def start() -> None:
            rng, probabilities = np.random.default_rng(seed), np.full(_COUNTS, 0.5)
            script = Script(
                "import numpy as np",
                f"world = {code}",
                f"target, agents, rng = {target}, {agents}, np.random.default_rng({seed})",
                "p = np.full(10, 0.5)",
            )
            if epochs:
                probabilities = cs.learn(
                    world,
                    target_density=target,
                    method=method,
                    agents=agents,
                    epochs=epochs,
                    rng=rng,
                    progress=self.look_out,
                ).probabilities
                script.add(f"p = {_learning(epochs)}, method={method!r}, rng=rng).probabilities")
            self._cells = cs.random_cells(world.shape, shares=world.shares, rng=rng)
            script.add("cells = cs.random_cells(world.shape, shares=world.shares, rng=rng)")
            self._world, self._target, self._agents, self._rng = world, target, agents, rng
            self._palette = plots.state_colours(world.rule)
            self._shapes = list(mask_shapes(world, len(self._cells)))
            self._past: list[Cells] = []
            self._probabilities, self.script = probabilities, script
            self._step, self._written = 0, np.empty((0, len(world.shape) + 1), np.int64)
            self._rows: list[tuple[Any, ...]] = []
            self._steering: cs.Steering | None = None
            self._plan: cs.ControlAnswer | None = None
            self._engaged = self._refusal = ""
            self._values: list[Any] = []
            self._note()
            self._engage()
            self._note(again=True)

        return start

    def advance(self, amount: int) -> bool:
        self._engage()
        if self._refusal:
            return False
        try:
            if self._steering:
                self._steer(self._steering, min(amount, self._steps_left))
            else:
                self._learn(amount)
        finally:
            if self._step > self._rows[-1][0]:
                self._note()
        return self._steps_left > 0

    def draw(self) -> str:
        field = self.fields["controller"]
        self._parameters.show(field.value)
        field.say(self._refusal if field.value == self._engaged else "")
        self.fields["goal"].view.visible = planning = field.value == "plan"
        self.fields["target"].view.visible = not planning
        marks = [self._mark(place, value) for *place, value in self._written.tolist()]
        self.board.show(self._grid(), self._palette, marks, self._shapes)
        status = f"step {self._step:,}, {density_label(self._world)} {self._rows[-1][2]:.3f}"
        status += "" if planning else f", target {self._target:g}"
        # The reasons go elsewhere: a status that wraps would move the board under the mouse.
        self.verdict.object = words = self._verdict()
        remark = words.partition(":")[0].removeprefix("target ")
        if field.value == "learning":
            remark = "learners flip at random"
        return f"{status} ({remark})" if remark else status

    def chart(self) -> None:
        steps, _, densities, *_ = zip(*self._rows, strict=True)
        self._curves.show(steps, densities, self._aim)
        self._key.describe(self._world.rule.state_names, self._palette)
        self._key.visible = self._world.rule.states > 2
        self._bars.show(self._probabilities)
        self._bars.view.visible = self._has_strategy

    def table(self) -> pd.DataFrame:
        names = ["step", "controller", "density", "target", *(f"p{m}" for m in range(_COUNTS))]
        return pd.DataFrame(self._rows, columns=names)

    def picture(self) -> Figure:
        table = self.table()
        panels = 2 + self._has_strategy
        figure, (left, middle, *others) = plots.figure(ncols=panels, figsize=(4.4 * panels, 4.2))
        plots.lattice(self._grid(), left, rule=self._world.rule)
        plots.density(table["step"], table["density"], middle, label="world")
        middle.set_ylabel(density_label(self._world))
        middle.axhline(self._aim, color=plots.PALETTE[1], linestyle="dashed", label="target")
        middle.legend()
        for right in others:
            right.bar(range(_COUNTS), self._probabilities, color=plots.PALETTE[0])
            chance = f"P(m) of writing {choice_label(self._world)}"
            right.set(xlabel="m", ylabel=chance, xticks=range(_COUNTS), ylim=(0, 1))
        return figure

    def subject(self) -> str:
        return self._world.rule.name

    def ending(self) -> str:
        lattice = "cells" if self._cells.ndim == 2 else "cells[None]"
        lines = ['print("density", world.density_of(cells))']
        lines += ['print("P(m)", p.round(2))'] * self._has_strategy
        return "\n".join([*lines, f"plots.lattice({lattice}, rule=world.rule)"])

    @property
    def _has_strategy(self) -> bool:
        return self.fields["controller"].value in _STRATEGIES.values()

    @property
    def _aim(self) -> float:
        plan = self._plan
        return float(self._world.density_of(plan.target == 1) if plan else self._target)

    @property
    def _steps_left(self) -> int:
        """A plan ends where it meets its target."""
        return (
            self._plan.steps - self._steering.step if self._plan and self._steering else MAX_STEPS
        )

    def _mark(self, place: list[int], value: int) -> Mark:
        row, column = (len(self._past), *place)[-2:]
        wrote = "black" if self._world.rule.states > 2 else _HIGH if value else _LOW
        return Mark(row, column, _COLOURS.get(value, wrote))

    def _grid(self) -> Cells:
        """Return the lattice, or a ring's latest steps with time running down."""
        if self._cells.ndim == 2:
            return self._cells
        diagram = np.vstack([*self._past, self._cells])
        return np.pad(diagram, ((0, len(self._cells) - len(diagram)), (0, 0)))

    def _verdict(self) -> str:
        """Judge the steps since the controller took over, as `steer` would."""
        if self._plan:
            stage = "on the way" if self._steps_left else "goal met"
            return self._plan.verdict.replace("found", stage, 1)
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
        if (agents := self.fields["agents"].value) != self._agents:
            self._agents = agents
            self.script.add(f"agents = {agents}")
        values = [agents, *(field.widget.value for field in self._parameters.fields.values())]
        if (name, values) == (self._engaged, self._values):
            return
        steering, guide, refusal = None, None, ""
        try:
            if name != "learning":
                guide, text = self._guide(name)
                steering = self._hand_over(guide, text)
        except (cs.InputError, fields.RefusedError) as error:
            refusal = str(error)
        self._engaged, self._values, self._steering, self._refusal = name, values, steering, refusal
        self._plan = guide if steering and isinstance(guide, cs.ControlAnswer) else None

    def _hand_over(self, guide: Any, text: str) -> cs.Steering:
        seed = int(self._rng.integers(2**31))
        self.script.add("seed = rng.integers(2**31)")
        with interruptible(self.look_out):
            steering = cs.Steering(
                self._world, guide, agents=self._agents, start=self._cells, rng=seed
            )
        self.script.add(
            f"steering = cs.Steering(world, {text}, agents=agents, start=cells, rng=seed)"
        )
        return steering

    def _guide(self, name: str) -> tuple[Any, str]:
        """Return the strategy or the controller, and its code."""
        if name == "applying":
            return self._probabilities, "p"
        if name == "plan":
            return self._solve(), "plan"
        make = self._parameters.maker(name, target_density=self._target)
        return make(), self.script.spell(make)

    def _solve(self) -> cs.ControlAnswer:
        """Look for the quickest plan, as far ahead as a signal needs to cross the world twice."""
        world, text = self._world, self.fields["goal"].value.strip()
        goal = parse_mask(text, world.shape, "goal") if text else np.zeros(world.shape, np.bool_)
        options: dict[str, Any] = {"steps": 2 * max(world.shape), "writes": self._agents}
        options |= {"fewest": "steps", "seconds": _PLAN_SECONDS}
        plan = cs.solve_control(world, self._cells, goal, **options, progress=self.look_out)
        if plan.status != "found":
            raise cs.InputError(plan.verdict)
        self.script.add(
            f"goal = np.zeros(world.shape, int)\ngoal.flat[{np.flatnonzero(goal).tolist()}] = 1\n"
            f"plan = cs.solve_control(world, cells, goal, {spelled(options)})"
        )
        return plan

    def _steer(self, steering: cs.Steering, steps: int) -> None:
        for _ in range(steps):
            self.look_out()
            self._move_to(steering.advance())
            self._written = steering.written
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
        self._probabilities = lesson.probabilities
        self._move_to(lesson.cells)
        self._written = np.column_stack([lesson.sites, np.full(self._agents, _PROBE)])
        self._step += epochs
        self.script.add(
            f"lesson = {_learning(epochs)}, prior=p, start=cells, rng=rng)\n"
            "p, cells = lesson.probabilities, lesson.cells"
        )

    def _move_to(self, cells: Cells) -> None:
        if cells.ndim == 1:
            self._past = [*self._past, self._cells][1 - len(cells) :]
        self._cells = cells

    def _note(self, *, again: bool = False) -> None:
        """Record this step, or `again` in place of its last record."""
        density = self._world.density_of(self._cells)
        if again:
            self._rows.pop()
        elif len(self._rows) == MAX_RECORDS:
            del self._rows[1::2]
        self._rows.append((self._step, self._engaged, density, self._aim, *self._probabilities))

    async def _paint(self, touched: list[tuple[int, int]]) -> None:
        async with self.drawing():
            pen, reach = self.fields["pen"].value, max(1, len(self._cells) // _BRUSH_SHARE)
            pen = self._key.value % self._world.rule.states if pen == 1 else pen
            for place in touched[::-reach]:
                spans = [(max(0, at - reach), at + reach + 1) for at in place[-self._cells.ndim :]]
                patch, text = self._cells[tuple(slice(*span) for span in spans)], str(pen)
                if pen == "noise":
                    patch[...] = self._rng.integers(self._world.rule.states, size=patch.shape)
                    text = f"rng.integers({self._world.rule.states}, size={patch.shape})"
                else:
                    patch[...] = pen
                self.script.add(f"cells[{', '.join(f'{a}:{b}' for a, b in spans)}] = {text}")
            self._note_disturbance()

    async def _clear(self) -> None:
        async with self.drawing(alone=True):
            self._cells[...] = 0
            self.script.add("cells[...] = 0")
            self._note_disturbance()

    def _note_disturbance(self) -> None:
        if self._engaged == "plan":  # A plan is for one start, so the next step solves again.
            self._engaged, self._plan, self._steering = "", None, None
        elif self._steering:
            self._steering.disturb(self._cells)
            self.script.add("steering.disturb(cells)")
        self._note(again=True)


def _learning(epochs: int) -> str:
    return f"cs.learn(world, target_density=target, agents=agents, epochs={epochs}"
