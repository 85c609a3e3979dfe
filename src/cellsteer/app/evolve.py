"""The Evolve page: a search for rules that compute, and what its best rule does to one start."""

import html
import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import panel as pn
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer import plots
from cellsteer.app import fields
from cellsteer.app.attempts import GAP_COLOUR, attempt, draw_start, laid_out, snapshot_times
from cellsteer.app.board import Board
from cellsteer.app.charts import Curves
from cellsteer.app.evolve_fields import WORDS, SearchFields
from cellsteer.app.page import Page
from cellsteer.app.scripts import Script, spelled
from cellsteer.app.wording import reworded
from cellsteer.plots.colours import plain_colours
from cellsteer.plots.particles import domain_colours

LAST_GENERATION = 3000
_PARTICLE_SAMPLES = 8
_LEAST_PARTICLE_RING = 65
_TEST_STARTS = 2000
_TEST_STARTS_IN_TURN = 200  # Cells that take turns are far slower.
_DENSITIES = [0.5, 0.3, 0.4, 0.45, 0.55, 0.6, 0.7]
_TITLE_CHARACTERS = 90
_SWATCH = (
    "<span style='white-space: nowrap; margin-right: 12px'>"
    "<span style='padding: 0 8px; border: 1px solid {}; background: {}'></span>&nbsp;{}</span>"
)


class Evolve(Page):
    title = "Evolve"
    lead = (
        "Rules compete to settle a vote, to blink as one, or to make a pattern. The board shows "
        "the best so far at work. On a ring, time runs down, and the filter shows the particles "
        "that carry its signals."
    )
    unit = "generation"
    status_lines = 5
    speeds = (0.1, 0.25, 1, 4, 16)
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "The vote, on islands": {"method": "islands"},
        "The vote, by particles": {"method": "islands", "filter": True},
        "The vote, by blocks": {"speed": 0.25, "density": 0.6},
        "The vote, on a lattice": {"method": "islands", "world": "lattice", "side": 15},
        "A noisy vote": {"method": "islands", "size": 99, "noise": 0.002},
        "Blinking together": {"task": "synchronisation", "speed": 0.25},
        "A checkerboard": {
            "task": "checkerboard",
            "method": "islands",
            "world": "lattice",
            "side": 12,
        },
        "Parity": {"task": "parity", "method": "islands", "size": 11, "radius": 4},
    }

    def __init__(self) -> None:
        self._curves = Curves("generation", "best fitness in training")
        self._key = pn.pane.HTML(css_classes=["key"], sizing_mode="stretch_width", margin=(0, 10))
        self._asked = SearchFields()
        own = {
            **self._asked.fields,
            "density": fields.choice("Density of the start shown", _DENSITIES, live=True),
            "filter": fields.choice("Particle filter", {"off": False, "on": True}, live=True),
        }
        self.above_board = [self._key]
        super().__init__(own, Board("The best rule at work on one start"), [self._curves.view])

    def setup(self) -> Callable[[], None]:
        make, problem, options = self._asked.read()
        options["rng"], posed = self.fields["seed"].value, problem.posed
        self.fields["density"].view.visible = not posed.has_starts
        self.fields["filter"].view.visible = len(posed.shape) == 1
        with reworded(self.fields["start" if "start" in options else "states"], WORDS):
            search = cs.Evolution(posed.task, **options, heartbeat=self.look_out)

        def start() -> None:
            self._search, self._task, self._problem = search, make, problem
            self._task_name = self.fields["task"].value
            self._call = f"cs.Evolution(task, {spelled(options)})"
            self._generation = 0  # On the screen. After a pause, the search may be further on.
            self._leaders: list[cs.Rule] = []
            self._leader: cs.Rule | None = None
            self._particles: cs.Particles | None = None

        return start

    def advance(self, amount: int) -> bool:
        goal = min(self._generation + amount, LAST_GENERATION)
        while len(self._leaders) < goal:
            self._search.advance()
            self._leaders.append(self._search.leader)
        self._study(self._leaders[goal - 1])
        self._generation = goal
        self._compose()  # Any compiling happens here, and not on the server's loop.
        return goal < LAST_GENERATION

    def draw(self) -> str:
        self._compose()
        self._show_run()
        if not (rule := self._leader):
            return "generation 0\nThe board has the start that each best rule will be given."
        ended = "; the search has ended" if self._generation == LAST_GENERATION else ""
        return (
            f"generation {self._generation:,}, fitness {self._fitness[-1]:.3f}{ended}\n"
            f"score {self._score.value:.3f} (baseline: {self._score.baseline:.3f})\n"
            f"this start is {'' if self._solved else 'not '}solved at step {self._problem.steps:,}"
            f"{' (the last tenth has no noise)' if rule.noise else ''}\n"
            f"best so far: {rule.name}"
        )

    def chart(self) -> None:
        self._curves.show(np.arange(1, len(self._fitness) + 1), self._fitness)

    def table(self) -> pd.DataFrame:
        generations = np.arange(1, len(self._fitness) + 1)
        return pd.DataFrame({"generation": generations, "fitness": self._fitness})

    def picture(self) -> Figure:
        figure, (left, right) = plots.figure(ncols=2, figsize=(10, 4.8))
        if self._filtered:
            self._filtered.plot(left, diagram=self._frames)
        elif self._frames.ndim == 2:
            plots.space_time(np.arange(len(self._frames)), self._frames, left, rule=self._leader)
        else:
            left.imshow(to_rgba_array(self._colours)[self._grid], interpolation="nearest")
            left.set(xticks=[], yticks=[], xlabel=self._caption)
        tested = (
            {"score": self._score.value, "baseline": self._score.baseline} if self._leader else {}
        )
        plots.fitness(self._fitness[None], right, **tested)
        return figure

    def subject(self) -> str:
        rule = f" by {self._leader.name}" if self._leader else ""
        return textwrap.fill(f"{self._task_name}{rule}", _TITLE_CHARACTERS)

    def ending(self) -> str:
        if not self._leader:
            return 'print("generation", search.generation)\nplots.lattice(np.atleast_2d(start))'
        if self._filtered:
            figure = "particles.plot(diagram=frames)"
        elif self._frames.ndim == 2:
            figure = "plots.space_time(np.arange(len(frames)), frames, rule=rule)"
        else:
            figure = (
                "figure, axes = plt.subplots(3, 3, figsize=(8, 8), layout='constrained')\n"
                f"for ax, step in zip(axes.flat, {snapshot_times(self._problem.steps)}):\n"
                "    plots.lattice(frames[step], ax, rule=rule).set_title(f'step {step}')"
            )
        return (
            'print(f"generation {search.generation:,}, fitness {search.history[0, -1]:.3f}")\n'
            'print(f"score {score.value:.3f} (baseline: {score.baseline:.3f})")\n'
            'verdict = "solved" if solved else "not solved"\n'
            'print(f"this start is {verdict} at step {len(frames) - 1:,}")\n'
            f'print("best so far:", rule.name)\n{figure}'
        )

    @property
    def _fitness(self) -> Any:
        return self._search.history[0, : self._generation]

    @property
    def _filtered(self) -> cs.Particles | None:
        """The leader's particles, if it has any and the filter is on."""
        return self._particles if self.fields["filter"].value else None

    @property
    def _sampling(self) -> dict[str, Any]:
        size, seed = max(self._problem.posed.cells, _LEAST_PARTICLE_RING), self._search.seed
        return {"size": size, "steps": size, "samples": _PARTICLE_SAMPLES, "rng": seed}

    def _testing(self, rule: cs.Rule) -> dict[str, Any]:
        samples = _TEST_STARTS_IN_TURN if rule.order.in_turn else _TEST_STARTS
        return {"size": self._problem.posed.size, "samples": samples, "rng": self._search.seed}

    def _study(self, leader: cs.Rule) -> None:
        if leader != self._leader:
            testing = self._testing(leader)
            self._score = cs.score(leader, self._task(), **testing, progress=self.look_out)
            self._leader, self._particles = leader, None
            with suppress(cs.InputError):  # It says itself which rules it covers.
                self._particles = cs.find_particles(leader, **self._sampling)

    def _show_run(self) -> None:
        frames, rule, remark = self._frames, self._leader, ""
        colours = plots.state_colours(rule) if rule else plain_colours(self._problem.posed.states)
        names = [f"state {state}" for state in range(len(colours))]
        if self._filtered and (domains := self._filtered.domains):
            frames = (self._filtered.filter(frames) + 1).astype(np.uint8)
            colours = domain_colours(len(domains)).tolist()
            names = ["wall", *(f"domain {domain.name}" for domain in domains)]
        elif self._filtered:
            remark = "; no domains to filter yet"
        elif rule and self.fields["filter"].value and frames.ndim == 2:
            remark = "; the filter needs two states, parallel update and no noise"
        self._grid, self._caption = laid_out(frames, gap=len(colours))
        self._colours = [*colours, GAP_COLOUR]
        self.board.show(self._grid, self._colours)
        self._key.object = f"{html.escape(self._caption + remark)}<br>{_key(names, colours)}"

    def _compose(self) -> None:
        """Make the run for the live fields as they stand, and the script that repeats it."""
        problem, seed = self._problem, self._search.seed
        start, drawn = draw_start(problem, self.fields["density"].value, seed)
        self.script = script = Script("import numpy as np")
        script.add(f"task = {script.spell(self._task)}\nstart = {drawn}\nsearch = {self._call}")
        if not self._leader:
            self._frames = np.zeros((problem.steps + 1, *start.shape), np.uint8)
            self._frames[0] = start
            return
        self._frames, self._solved, code = attempt(self._leader, problem, start, seed)
        script.add(f"search.advance({self._generation})\nrule = search.leader")
        script.add(f"score = cs.score(rule, task, {spelled(self._testing(self._leader))})\n{code}")
        if self._filtered:
            script.add(f"particles = cs.find_particles(rule, {spelled(self._sampling)})")
            script.add("labels = particles.filter(frames)")


def _key(names: Sequence[str], colours: Sequence[Any]) -> str:
    return " ".join(
        _SWATCH.format(GAP_COLOUR, to_hex(colour), html.escape(name))
        for name, colour in zip(names, colours, strict=True)
    )
