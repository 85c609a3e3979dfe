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
from cellsteer.base.patches import WALL

Entrant: TypeAlias = tuple[str, "partial[cs.Rover]"]

MAX_SWEEPS = 500  # Each frame sweeps from the beginning, so this bounds its work.
MAX_MOVES = 1000
PLACES = ("upper", "lower")

_TOLERANCE = 0.001  # Finer than the two decimals on the board.
_STRANDED = "reaches no rock or pit"
_ENDINGS = {
    None: "",
    "collected": ", done at move {:,}",
    "unreachable": ", can reach no more rocks after move {:,}",
    "fallen": ", fell into a pit at move {:,}",
    "max_moves": ", out of time at move {:,}",
}


class Spread:
    """Value iteration, a sweep at a time."""

    def __init__(self, terrain: cs.Terrain, prices: Mapping[str, float]) -> None:
        self.terrain, self._options = terrain, {**prices, "tolerance": _TOLERANCE}
        self._at_start: dict[int, float] = {}
        stranded = self._plan(terrain, 0).stranded
        # Stranded ground may never settle. As walls, it leaves every other value as it is.
        self._reachable = cs.Terrain(np.where(stranded, np.uint8(WALL), terrain.kinds))
        self._sweep_to(0)

    @property
    def done(self) -> bool:
        return self._settled or self.plan.sweeps >= MAX_SWEEPS

    def advance(self, sweeps: int, look_out: Callable[[], None]) -> None:
        for _ in range(sweeps):
            look_out()
            if not self.done:
                self._sweep_to(self.plan.sweeps + 1)

    def draw(self, board: Board) -> str:
        rover_art.show_plan(board, self.plan)
        sweeps = self.plan.sweeps
        start = f"is worth {self._at_start[sweeps]:z.3f}"
        status = f"sweep {sweeps}, the start {_STRANDED if self._start_is_stranded else start}"
        if self._settled:
            return f"{status}; the values have settled"
        return f"{status}; stopped at the limit" if self.done else status

    def series(self) -> tuple[Sequence[float], ...]:
        return list(self._at_start), list(self._at_start.values())

    def write(self, script: Script) -> None:
        script.add(
            f"plan = {spell_call('plan', 'terrain', **self._options, sweeps=self.plan.sweeps)}"
        )

    def ending(self) -> str:
        start = "is worth {plan.values[terrain.starts[0]]:z.3f}"
        start = _STRANDED if self._start_is_stranded else start
        return (
            f'print(f"sweep {{plan.sweeps}}, the start {start}")\n'
            "values = plan.values.copy()\n"
            'values[plan.stranded] = float("nan")  # Drawn grey.\n'
            "moves = plan.policy & ~plan.policy.all(axis=-1, keepdims=True)\n"
            "plots.value_map(terrain.kinds, values, moves)"
        )

    def table(self) -> pd.DataFrame:
        return self.plan.to_frame()

    def picture(self) -> Figure:
        figure, ax = plots.figure(figsize=(7, 6))
        values = np.where(self.plan.stranded, np.nan, self.plan.values)
        plots.value_map(self.terrain.kinds, values, rover_art.clear_moves(self.plan), ax)
        return figure

    @property
    def _start_is_stranded(self) -> bool:
        return bool(self.plan.stranded[self.terrain.starts[0]])

    def _plan(self, terrain: cs.Terrain, sweeps: int) -> cs.Plan:
        options: dict[str, Any] = self._options
        return cs.plan(terrain, sweeps=sweeps, **options)

    def _sweep_to(self, sweeps: int) -> None:
        self.plan = plan = self._plan(self.terrain, sweeps)
        judged = self._plan(self._reachable, sweeps) if plan.stranded.any() else plan
        self._settled = judged.converged
        self._at_start[sweeps] = self.plan.values[self.terrain.starts[0]]


class Race:
    """Rovers on copies of one map, so that neither takes the other's rocks."""

    def __init__(
        self, terrain: cs.Terrain, rovers: Sequence[Entrant], slip: float, seed: int
    ) -> None:
        self.terrain = terrain
        self._kinds, self._makers = zip(*rovers, strict=True)
        self._names = list(self._kinds)
        if len(set(self._kinds)) == 1:
            self._names = [f"{place} {self._kinds[0]}" for place in PLACES]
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
        lines = [f"move {self._moves:,}" + (f", {self._outcome()}" if self.done else "")]
        for sign, name, rocks, mission in zip(
            rover_art.ROVER_SIGNS, self._names, self._rocks, self.missions, strict=True
        ):
            ending = _ENDINGS[mission.ending].format(mission.moves)
            lines.append(f"{sign} {name}: {rocks[-1]} of {total} rocks{ending}")
        return "\n".join(lines)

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
            "trails = [list(mission.positions) for mission in missions]\n"
            "hauls = [[0] for mission in missions]\n"
            "for mission, trail, rocks in zip(missions, trails, hauls):\n"
            f"    while not mission.done and mission.moves < {self._moves}:\n"
            "        rocks.append(rocks[-1] + mission.tick())\n"
            "        trail += mission.positions"
        )

    def ending(self) -> str:
        outcome = (
            "ranks = [(rocks[-1], -rocks.index(rocks[-1])) for rocks in hauls]\n"
            'print("a draw" if min(ranks) == max(ranks) else '
            'f"{names[ranks.index(max(ranks))]} wins")\n'
        )
        return (
            f"names = {self._names!r}\n"
            'print(f"move {max(mission.moves for mission in missions):,}")\n'
            "for name, rocks in zip(names, hauls):\n"
            '    print(f"{name}: {rocks[-1]} of {terrain.rocks.sum()} rocks")\n'
            f"{outcome if self.done else ''}"
            "plots.paths(terrain.kinds, trails, names=names)"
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
        figure, (ground, curves) = plots.figure(ncols=2, figsize=(12, 5), width_ratios=(3, 2))
        plots.paths(self.terrain.kinds, self.trails, ground, self._names)
        _, *rocks = self.series()
        plots.harvest(self._names, rocks, rocks, rocks, curves).set_xlabel("move")
        return figure

    @property
    def _moves(self) -> int:
        return max(mission.moves for mission in self.missions)

    def _outcome(self) -> str:
        """More rocks win, and of equally many, those that were gathered sooner."""
        ranks = [(rocks[-1], -rocks.index(rocks[-1])) for rocks in self._rocks]
        best, worst = max(ranks), min(ranks)
        if best == worst:
            return "a draw"
        reason = "more rocks" if best[0] > worst[0] else "as many rocks in fewer moves"
        return f"{self._names[ranks.index(best)]} wins, with {reason}"


def spell_call(name: str, *arguments: object, **options: object) -> str:
    """Spell a call to the library. `arguments` are code, and `options` are values."""
    return f"cs.{name}({', '.join([*map(str, arguments), spelled(options)])})"
