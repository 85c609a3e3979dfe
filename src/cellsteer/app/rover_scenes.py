"""The two things to watch on the Rover page: values that spread, and a race."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cellsteer as cs
from cellsteer import plots
from cellsteer.app import rover_art
from cellsteer.app.board import Board
from cellsteer.app.scripts import Script, spelled

Entrant: TypeAlias = tuple[str, "partial[cs.Rover]"]

MAX_SWEEPS = 500  # Each frame sweeps from the beginning, so this bounds its work.
MAX_MOVES = 1000

_TOLERANCE = 0.001  # Finer than the two decimals on the board.
_ENDINGS = {
    None: "",
    "collected": ", done at move {:,}",
    "unreachable": ", cut off from the rest at move {:,}",
    "fallen": ", fell into a pit at move {:,}",
    "max_moves": ", out of time at move {:,}",
}


class Spread:
    """Value iteration, a sweep at a time."""

    def __init__(self, terrain: cs.Terrain, prices: Mapping[str, float]) -> None:
        self.terrain, self._options = terrain, {**prices, "tolerance": _TOLERANCE}
        self._at_start: dict[int, float] = {}
        self._sweep_to(0)

    @property
    def done(self) -> bool:
        return self.plan.converged or self.plan.sweeps >= MAX_SWEEPS

    def advance(self, sweeps: int, look_out: Callable[[], None]) -> None:
        for _ in range(sweeps):
            look_out()
            if not self.done:
                self._sweep_to(self.plan.sweeps + 1)

    def draw(self, board: Board) -> str:
        rover_art.show_plan(board, self.plan)
        sweeps = self.plan.sweeps
        status = f"sweep {sweeps}, the start is worth {self._at_start[sweeps]:z.3f}"
        if self.plan.converged:
            return f"{status}; the values have settled"
        if self.plan.stranded.any():
            status += "; some ground reaches no rock or pit"
        return f"{status}; stopped at the limit" if self.done else status

    def series(self) -> tuple[Sequence[float], ...]:
        return list(self._at_start), list(self._at_start.values())

    def write(self, script: Script) -> None:
        script.add(
            f"plan = {spell_call('plan', 'terrain', **self._options, sweeps=self.plan.sweeps)}"
        )

    def table(self) -> pd.DataFrame:
        return self.plan.to_frame()

    def picture(self) -> Figure:
        figure, ax = plots.figure(figsize=(7, 6))
        self.plan.plot(ax).set_title(f"sweep {self.plan.sweeps}")
        return figure

    def _sweep_to(self, sweeps: int) -> None:
        options: dict[str, Any] = self._options
        self.plan = cs.plan(self.terrain, sweeps=sweeps, **options)
        self._at_start[sweeps] = self.plan.values[self.terrain.starts[0]]


class Race:
    """Rovers on copies of one map, so that neither takes the other's rocks."""

    def __init__(
        self, terrain: cs.Terrain, rovers: Sequence[Entrant], slip: float, seed: int
    ) -> None:
        self.terrain = terrain
        self._kinds, self._makers = zip(*rovers, strict=True)
        self._options: dict[str, Any] = {"slip": slip, "max_moves": MAX_MOVES, "rng": seed}
        self.missions = [cs.Mission(terrain, make(), **self._options) for make in self._makers]
        self.trails = [list(mission.positions) for mission in self.missions]
        self._rocks = [[0] for _ in rovers]

    @property
    def done(self) -> bool:
        return all(mission.done for mission in self.missions)

    def advance(self, moves: int, look_out: Callable[[], None]) -> None:
        for _ in range(moves):
            look_out()
            for mission, trail, rocks in zip(self.missions, self.trails, self._rocks, strict=True):
                if not mission.done:
                    rocks.append(rocks[-1] + mission.tick())
                    trail += mission.positions

    def draw(self, board: Board) -> str:
        rover_art.show_race(board, [mission.terrain for mission in self.missions], self.trails)
        total = self.terrain.rocks.sum()
        return "\n".join(
            f"{name}: {rocks[-1]} of {total} rocks" + _ENDINGS[mission.ending].format(mission.moves)
            for name, rocks, mission in zip(self._names, self._rocks, self.missions, strict=True)
        )

    def series(self) -> tuple[Sequence[float], ...]:
        """Return the moves, and each rover's rocks. One that has stopped keeps what it has."""
        moves = range(self._moves + 1)
        return moves, *(np.take(rocks, moves, mode="clip").tolist() for rocks in self._rocks)

    def write(self, script: Script) -> None:
        rovers = ", ".join(map(script.spell, self._makers))
        mission = spell_call("Mission", "terrain", "rover", **self._options)
        script.add(
            f"rovers = {rovers}\n"
            f"missions = [{mission} for rover in rovers]\n"
            "for mission in missions:\n"
            f"    while not mission.done and mission.moves < {self._moves}:\n"
            "        mission.tick()"
        )

    def table(self) -> pd.DataFrame:
        rows = [
            (rover, str(kind), move, *place, rocks)
            for rover, kind in enumerate(self._kinds)
            for move, (place, rocks) in enumerate(
                zip(self.trails[rover], self._rocks[rover], strict=True)
            )
        ]
        return pd.DataFrame(rows, columns=["rover", "kind", "move", "row", "column", "rocks"])

    def picture(self) -> Figure:
        figure, (*maps, curves) = plots.figure(ncols=3, figsize=(14, 4))
        for ax, kind, trail in zip(maps, self._kinds, self.trails, strict=True):
            plots.paths(self.terrain.kinds, [trail], ax).set_title(kind)
        _, *rocks = self.series()
        plots.harvest(self._kinds, rocks, rocks, rocks, curves)
        return figure

    @property
    def _moves(self) -> int:
        return max(mission.moves for mission in self.missions)

    @property
    def _names(self) -> list[str]:
        return [" ".join(pair) for pair in zip(rover_art.ROVER_SIGNS, self._kinds, strict=True)]


def spell_call(name: str, *arguments: object, **options: object) -> str:
    """Spell a call to the library. `arguments` are code, and `options` are values."""
    return f"cs.{name}({', '.join([*map(str, arguments), spelled(options)])})"
