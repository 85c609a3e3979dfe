"""What `cellsteer rover` prints and writes."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

import cellsteer as cs
from cellsteer.base.plurals import counted
from cellsteer.cli import display, outputs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENDINGS = {
    "collected": "no rock is left",
    "unreachable": "the other rocks are out of reach",
    "fallen": "the rovers that could reach a rock fell into pits",
    "max_moves": "--max-moves ran out",
}
_MAP_INCHES = 4.6
_FLATTEST_MAP = 0.25  # Height over width; a flatter figure has no room for its labels.


Settings: TypeAlias = dict[str, Any]


def report_mission(
    log: cs.MissionLog,
    plan: cs.Plan,
    names: Sequence[str],
    settings: Settings,
    paths: Sequence[Path],
    *,
    as_json: bool,
) -> None:
    wanted = as_json or "json" in map(outputs.format_of, paths)  # It is as large as the map.
    fields = settings | _mission_fields(log, plan, names) if wanted else {}
    document = outputs.as_json("mission", fields)
    films = [path for path in paths if outputs.format_of(path) == "gif"]
    outputs.write_result(
        log,
        [path for path in paths if path not in films],
        document=document,
        draw=partial(_draw_mission, log, plan, names),
        title=_title(_describe(log.terrain), settings),
    )
    for film in films:
        from cellsteer import plots

        plots.save_mission(log.terrain.kinds, log.paths, log.grabs, film, names)
    if as_json:
        print(document)
        return
    rows = [
        (name, f"{len(path) - 1:,}", f"{rocks:,}")
        for name, path, rocks in zip(names, log.paths, _rocks_of_each(log), strict=True)
    ]
    display.show_table(("rover", "moves", "rocks"), rows)
    facts = {
        "map": _describe(log.terrain),
        "value": f"{plan.values[log.terrain.starts[0]]:.3f} at the start",
        "mission": f"{_outcome(log)}: {_ENDINGS[log.ending]}",
        "seed": log.seed,
    }
    display.show_facts(facts, paths)


def report_comparison(
    comparison: cs.Comparison,
    source: Mapping[str, object],
    settings: Settings,
    paths: Sequence[Path],
    *,
    as_json: bool,
) -> None:
    summary, maps = comparison.summary().to_dict("records"), comparison.moves.shape[1]
    fields = {**source, "maps": maps, "seed": comparison.seed, "rovers": summary}
    document = outputs.as_json("comparison", settings | fields)
    title = _title(f"Means of {maps:,} missions, with 95% intervals", settings)
    draw = partial(outputs.chart, comparison.plot)
    outputs.write_result(comparison, paths, document=document, draw=draw, title=title)
    if as_json:
        print(document)
        return
    cells = (
        "{rover}",
        "{moves:,.1f}",
        "{moves_low:,.1f} to {moves_high:,.1f}",
        "{rocks:,.1f}",
        "{rocks_low:,.1f} to {rocks_high:,.1f}",
        "{finished:.0%}",
    )
    display.show_table(
        ("rover", "moves", "95% interval", "rocks", "95% interval", "finished"),
        [[cell.format_map(row) for cell in cells] for row in summary],
    )
    missions = f"{maps:,} for each rover"
    if any(row["finished"] < 1 for row in summary):
        missions += f"; an unfinished one counts as {comparison.max_moves:,} moves"
    display.show_facts({"missions": missions, "seed": comparison.seed}, paths)


def _mission_fields(log: cs.MissionLog, plan: cs.Plan, names: Sequence[str]) -> dict[str, object]:
    rovers = zip(names, _rocks_of_each(log), log.paths, strict=True)
    return {
        "map": str(log.terrain).splitlines(),
        "seed": log.seed,
        "values": np.where(np.isfinite(plan.values), plan.values, np.array(None)),
        "converged": bool(plan.converged),
        "moves": log.moves,
        "rocks": len(log.grabs),
        "ending": log.ending,
        "rovers": [{"rover": name, "rocks": rocks, "path": path} for name, rocks, path in rovers],
        "grabs": log.grabs,
    }


def _rocks_of_each(log: cs.MissionLog) -> list[int]:
    return list(map(int, np.bincount(log.grabs[:, 1], minlength=len(log.paths))))


def _describe(terrain: cs.Terrain) -> str:
    height, width = terrain.shape
    rocks, pits = int(terrain.rocks.sum()), int(terrain.pits.sum())
    return f"{height}x{width}, {counted(rocks, 'rock')}" + (
        f", {counted(pits, 'pit')}" if pits else ""
    )


def _outcome(log: cs.MissionLog) -> str:
    return f"{counted(len(log.grabs), 'rock')} in {counted(log.moves, 'move')}"


def _title(subject: str, settings: Settings) -> str:
    return f"{subject}, slip {settings['slip']:.3g}" if settings["slip"] else subject


def _draw_mission(log: cs.MissionLog, plan: cs.Plan, names: Sequence[str]) -> "Figure":
    from cellsteer import plots

    height, width = log.terrain.shape
    inches = _MAP_INCHES * float(np.clip(height / width, _FLATTEST_MAP, 1))
    figure, (left, right) = plots.figure(ncols=2, figsize=(2 * _MAP_INCHES + 2, inches + 1.4))
    plan.plot(left).set_title("Values at the start", fontsize=11)
    plots.paths(log.terrain.kinds, log.paths, right, names).set_title(_outcome(log), fontsize=11)
    return figure
