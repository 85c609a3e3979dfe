"""The Evolve page: a search for rules that compute, and what its best rule does to one start."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer import plots
from cellsteer.app import fields
from cellsteer.app.attempts import GAP_COLOUR, attempt, draw_start, laid_out
from cellsteer.app.board import Board
from cellsteer.app.charts import Curves
from cellsteer.app.evolve_fields import SearchFields
from cellsteer.app.page import Page
from cellsteer.app.scripts import Script, spelled
from cellsteer.base.checks import Cells
from cellsteer.plots.colours import plain_colours
from cellsteer.plots.particles import domain_colours

LAST_GENERATION = 3000
_PARTICLE_SAMPLES = 8
_LEAST_PARTICLE_RING = 65
_TEST_STARTS = 2000
_TEST_STARTS_IN_TURN = 200  # Cells that take turns are far slower, and Pause waits for the score.
_DENSITIES = [0.5, 0.3, 0.4, 0.45, 0.55, 0.6, 0.7]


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
        self._asked = SearchFields()
        own = {
            **self._asked.fields,
            "density": fields.choice("Density of the start shown", _DENSITIES, live=True),
            "filter": fields.choice("Particle filter", {"off": False, "on": True}, live=True),
        }
        super().__init__(own, Board("The best rule at work on one start"), [self._curves.view])

    def setup(self) -> Callable[[], None]:
        make, problem, options = self._asked.read()
        options["rng"], posed = self.fields["seed"].value, problem.posed
        self.fields["density"].view.visible = not posed.has_starts
        self.fields["filter"].view.visible = len(posed.shape) == 1
        with self.fields["start" if "start" in options else "states"].blamed():
            search = cs.Evolution(posed.task, **options, heartbeat=self.look_out)

        def start() -> None:
            self._search, self._task, self._problem = search, make, problem
            self._call = f"cs.Evolution(task, {spelled(options)})"
            self._leader: cs.Rule | None = None
            self._particles: cs.Particles | None = None

        return start

    def advance(self, amount: int) -> bool:
        try:
            if left := LAST_GENERATION - self._search.generation:
                self._search.advance(min(amount, left))
        finally:  # A pause may come after some of the generations.
            self._study_leader()
        return self._search.generation < LAST_GENERATION

    def draw(self) -> str:
        self._compose()
        if not self._leader:
            self._show_frames(self._frames, plain_colours(self._problem.posed.states))
            return (
                "generation 0. The board begins with the start that each best rule will be given."
            )
        status = f"generation {self._search.generation:,}, fitness {self._fitness[-1]:.3f}"
        status += f", score {self._score.value:.3f} (baseline: {self._score.baseline:.3f})"
        frames, colours, remark = self._frames, plots.state_colours(self._leader), self._leader.name
        if self._filtered and (names := [domain.name for domain in self._filtered.domains]):
            frames = (self._filtered.filter(frames) + 1).astype(np.uint8)
            colours = domain_colours(len(names)).tolist()
            remark = f"dark walls between the domains {', '.join(names)}"
        elif self._filtered:
            remark = "no domains to filter yet"
        elif self.fields["filter"].value and frames.ndim == 2:
            remark = "the filter needs two states, parallel update and no noise"
        verdict = (
            f"this start is {'' if self._solved else 'not '}solved at step {self._problem.steps:,}"
        )
        verdict += " (the last tenth has no noise)" if self._leader.noise else ""
        self._show_frames(frames, colours)
        return f"{status}\n{verdict}\n{self._caption}\n{remark}"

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
        plots.fitness(self._search.history, right, **tested)
        return figure

    def subject(self) -> str:
        return str(self._task())

    def ending(self) -> str:
        if not self._leader:
            return "plots.lattice(np.atleast_2d(start))"
        shown = "frames" if self._frames.ndim == 2 else "frames[-1]"
        return f'print(rule, "scores", score.value)\nplots.lattice({shown}, rule=rule)'

    @property
    def _fitness(self) -> Any:
        return self._search.history[0]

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

    def _study_leader(self) -> None:
        if self._search.generation and (leader := self._search.leader) != self._leader:
            self._score = cs.score(leader, self._task(), **self._testing(leader))
            self._leader, self._particles = leader, None
            with suppress(cs.InputError):  # It says itself which rules it covers.
                self._particles = cs.find_particles(leader, **self._sampling)
            self._compose()  # Any compiling happens here, and not on the server's loop.

    def _show_frames(self, frames: Cells, colours: Sequence[Any]) -> None:
        self._grid, self._caption = laid_out(frames, gap=len(colours))
        self._colours = [*colours, GAP_COLOUR]
        self.board.show(self._grid, self._colours)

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
        script.add(f"search.advance({self._search.generation})\nrule = search.leader")
        script.add(f"score = cs.score(rule, task, {spelled(self._testing(self._leader))})\n{code}")
        if self._filtered:
            script.add(f"particles = cs.find_particles(rule, {spelled(self._sampling)})")
            script.add("labels = particles.filter(frames)")
