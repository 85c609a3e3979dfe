"""The Evolve page: a search for rules that compute, and what its best rule does to a ring."""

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
from cellsteer.app.choices import ParameterFields
from cellsteer.app.page import Page
from cellsteer.app.scripts import Script, spelled
from cellsteer.evolution.names import TASKS
from cellsteer.plots.particles import domain_colours

SIZES = (65, 299)
LAST_GENERATION = 3000
_PARTICLE_SAMPLES = 8
_TEST_RINGS = 2000
_DENSITIES = [0.5, 0.3, 0.4, 0.45, 0.55, 0.6, 0.7]


class Evolve(Page):
    title = "Evolve"
    lead = (
        "Rules compete to settle a ring's vote, or to make it blink as one. Time runs down the "
        "diagram of the best so far. The filter shows the particles that carry its signals."
    )
    unit = "generation"
    speeds = (0.1, 0.25, 1, 4, 16)
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "The vote, on islands": {"method": "islands"},
        "The vote, by particles": {"method": "islands", "filter": True},
        "The vote, by blocks": {"speed": 0.25, "density": 0.6},
        "Blinking together": {"task": "synchronisation", "speed": 0.25},
    }

    def __init__(self) -> None:
        self._curves = Curves("generation", "best fitness in training")
        self._parameters = ParameterFields(TASKS)
        own = {
            "task": fields.choice("Task", TASKS.names),
            **self._parameters.fields,
            "method": fields.choice("Method", ["classic", "islands"]),
            "size": fields.whole("Cells in the ring", 149, *SIZES),
            "density": fields.choice("Density of the ring shown", _DENSITIES, live=True),
            "filter": fields.choice("Particle filter", {"off": False, "on": True}, live=True),
        }
        board = Board("The best rule's space-time diagram")
        super().__init__(own, board, [self._curves.view])

    def setup(self) -> Callable[[], None]:
        name, method, size, seed = (
            self.fields[key].value for key in ("task", "method", "size", "seed")
        )
        self._parameters.show(name)
        with self.fields["task"].blamed():
            make = self._parameters.maker(name)
            task = make()
        with self.fields["size"].blamed():
            search = cs.Evolution(task, method=method, size=size, rng=seed, heartbeat=self.look_out)

        def start() -> None:
            self._search, self._task, self._size = search, make, size
            self._call = f"cs.Evolution(task, method={method!r}, size={size}, rng={seed})"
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
        if not self._particles:
            self.board.show(np.pad(self._diagram, ((0, self._size), (0, 0))))
            return "generation 0. The top row is the ring that each best rule will be given."
        status = f"generation {self._search.generation:,}, fitness {self._fitness[-1]:.3f}"
        status += f", score {self._score.value:.3f} (baseline: {self._score.baseline:.3f})"
        names = [domain.name for domain in self._particles.domains]
        if self._filtering and names:
            walls_first = self._particles.filter(self._diagram) + 1
            self.board.show(walls_first.astype(np.uint8), domain_colours(len(names)).tolist())
            return f"{status}\ndark walls between the domains {', '.join(names)}"
        self.board.show(self._diagram)
        remark = "no domains to filter yet" if self._filtering else self._particles.rule
        return f"{status}\n{remark}"

    def chart(self) -> None:
        self._curves.show(np.arange(1, len(self._fitness) + 1), self._fitness)

    def table(self) -> pd.DataFrame:
        generations = np.arange(1, len(self._fitness) + 1)
        return pd.DataFrame({"generation": generations, "fitness": self._fitness})

    def picture(self) -> Figure:
        figure, (left, right) = plots.figure(ncols=2, figsize=(10, 4.8))
        if self._particles and self._filtering:
            self._particles.plot(left, diagram=self._diagram)
        else:
            plots.space_time(np.arange(len(self._diagram)), self._diagram, left)
        tested = (
            {"score": self._score.value, "baseline": self._score.baseline}
            if self._particles
            else {}
        )
        plots.fitness(self._search.history, right, **tested)
        return figure

    @property
    def _fitness(self) -> Any:
        return self._search.history[0]

    @property
    def _filtering(self) -> bool:
        return bool(self.fields["filter"].value)

    @property
    def _sampling(self) -> dict[str, Any]:
        size, seed = self._size, self._search.seed
        return {"size": size, "steps": size, "samples": _PARTICLE_SAMPLES, "rng": seed}

    @property
    def _testing(self) -> dict[str, Any]:
        seed = self._search.seed
        return {"size": self._size, "samples": _TEST_RINGS, "rng": seed}

    def _study_leader(self) -> None:
        if self._search.generation:
            leader = self._search.leader
            if not self._particles or self._particles.rule != leader:
                self._score = cs.score(leader, self._task(), **self._testing)
                self._particles = cs.find_particles(leader, **self._sampling)

    def _compose(self) -> None:
        """Make the diagram for the live fields as they stand, and the script that repeats it."""
        size, seed, density = self._size, self._search.seed, self.fields["density"].value
        ring = cs.random_cells(size, density, rng=seed)
        self._diagram = ring[None]
        self.script = Script(f"ring = cs.random_cells({size}, {density}, rng={seed})")
        self.script.add(f"task = {self.script.spell(self._task)}\nsearch = {self._call}")
        if self._particles:
            self._diagram = cs.history(self._particles.rule, ring, size)
            self.script.add(f"search.advance({self._search.generation})")
            self.script.add(f"score = cs.score(search.leader, task, {spelled(self._testing)})")
            self.script.add(f"diagram = cs.history(search.leader, ring, steps={size})")
            if self._filtering:
                options = spelled(self._sampling)
                self.script.add(f"particles = cs.find_particles(search.leader, {options})")
                self.script.add("labels = particles.filter(diagram)")
