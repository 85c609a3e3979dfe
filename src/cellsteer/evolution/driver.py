"""The loop that any search runs in: when to stop, what to record, and when to save."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np

from cellsteer.base.checks import Cells, Floats
from cellsteer.base.errors import InputError
from cellsteer.engines.job import Progress
from cellsteer.evolution.checkpoints import CheckpointFile

State = TypeVar("State")

_SECONDS_BETWEEN_SAVES = 2.0


class Search(Protocol[State]):
    """A state is a named tuple of arrays with a `generation`, and decides all that follows it."""

    def begin(self) -> State: ...

    def breed(self, state: State) -> State: ...

    def winners(self, state: State) -> tuple[Cells, Floats]:
        """Return each run's best genome, and its fitness."""


@dataclass(frozen=True)
class Budget:
    """How far a search goes, and who hears of it. None of this changes a generation."""

    generations: int | None = None
    seconds: float | None = None
    progress: Progress | None = None
    watch: Callable[[int, float, Cells], None] | None = None

    def done(self, generation: int, seconds: float) -> float:
        by_count = generation / (self.generations or math.inf)
        by_clock = 0.0 if self.seconds is None else seconds / self.seconds if self.seconds else 1.0
        return min(1.0, max(by_count, by_clock))


class Driver:
    """A search and how far it has come."""

    def __init__(self, search: Search[Any], file: CheckpointFile | None = None) -> None:
        self._search, self._file, fresh = search, file, search.begin()
        self.state, self._bests = file.restore(fresh) if file else (fresh, [])

    def winners(self) -> tuple[Cells, Floats]:
        return self._search.winners(self.state)

    def history(self) -> Floats:
        """Return the best fitness, (runs, generations)."""
        return np.reshape(self._bests, (-1, len(self.winners()[1]))).T

    def run(self, budget: Budget) -> None:
        """Breed until the budget is spent, and to the first generation at least."""
        if self._file and self.state.generation > (budget.generations or math.inf):
            raise InputError(
                f"the checkpoint {self._file.path} is at generation {self.state.generation}, "
                f"past generations={budget.generations}; ask for as many or more, or use another "
                "path"
            )
        if not self._bests:
            self._save()  # A path that cannot be written fails before the work.
        began = saved = time.monotonic()
        try:
            while (
                not self._bests or budget.done(self.state.generation, time.monotonic() - began) < 1
            ):
                following = self._search.breed(self.state)
                winners, fitness = self._search.winners(following)
                self._bests.append(fitness)
                self.state = following
                if budget.watch:
                    best = winners[fitness.argmax()]
                    budget.watch(following.generation, float(fitness.max()), best)
                if budget.progress:
                    budget.progress(budget.done(following.generation, time.monotonic() - began))
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    self._save()
                    saved = time.monotonic()
        finally:
            del self._bests[self.state.generation :]  # Ctrl-C may fall between the two.
            self._save()

    def _save(self) -> None:
        if self._file:
            self._file.save(self.state, self._bests)


def drive(search: Search[Any], budget: Budget) -> tuple[Cells, Floats]:
    """Breed at least one generation; return the winners, and the (runs, generations) fitness."""
    driver = Driver(search)
    driver.run(budget)
    return driver.winners()[0], driver.history()
