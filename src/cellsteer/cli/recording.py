"""What `run` and `steer` share: record a world as their files need, write them, and show it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.cli import display, outputs
from cellsteer.cli.outputs import FIGURES, format_of
from cellsteer.cli.strides import picture_stride, series_stride
from cellsteer.cli.worlds import world_facts, world_fields
from cellsteer.control.world import populations_of
from cellsteer.engines.job import Boundary
from cellsteer.patterns import Embedding
from cellsteer.patterns.pattern import FORMATS as PATTERN_FORMATS
from cellsteer.patterns.pattern import require_savable
from cellsteer.rules.schedules import last_rule
from cellsteer.simulation.trajectory import last_populations

FORMATS = FIGURES | {"gif", "csv", "npy", "json", *PATTERN_FORMATS}
_GIF_FRAMES = 301
_DIAGRAM_ROWS = 1024

Result = TypeVar("Result", bound=cs.Trajectory)


@dataclass(frozen=True)
class Recording(Generic[Result]):
    result: Result
    film: Result  # The first replica with its frames, if any file needs them.


def check_pattern_outputs(paths: Sequence[Path], rule: cs.Rule, *, infinite: bool = False) -> None:
    """Refuse now a pattern file that could not hold the result."""
    for path in paths:
        if format_of(path) in PATTERN_FORMATS:
            require_savable(rule, path)
            if infinite:
                raise InputError(
                    f"cannot write {path}: infinitely many cells are alive after the last step; "
                    "change --steps, or choose a --shape"
                )


def record(
    simulate: Callable[..., Result],
    simulate_first: Callable[..., Result],
    paths: Sequence[Path],
    *,
    shape: tuple[int, ...],
    replicas: int,
    steps: int,
    every: int,
    states: int = 2,
) -> Recording[Result]:
    """Call `simulate(every=, frames=, progress=)`, keeping no more than the files need.

    Frames have a stride of their own and show one replica. Unless that is all that is wanted,
    they come from `simulate_first`, which replays the first replica from the same seed.
    """
    formats = set(map(format_of, paths))
    is_ring = len(shape) == 1
    filmed = formats & (FIGURES | {"gif"} if is_ring else {"gif"})
    charted = (formats - filmed) & (FIGURES | {"csv"})

    def film(run: Callable[..., Result]) -> Result:
        records = _DIAGRAM_ROWS if is_ring else _GIF_FRAMES
        stride = picture_stride(steps, every, records=records, bytes_each=math.prod(shape))
        with display.progress_bar("Filming") as progress:
            return run(every=stride, frames=True, progress=progress)

    if filmed and not charted and replicas == 1:
        result = film(simulate)
        return Recording(result, result)
    stride = series_stride(charted, steps, every, numbers_each=replicas * (states - 1))
    with display.progress_bar("Running") as progress:
        result = simulate(every=stride, frames=False, progress=progress)
    return Recording(result, film(simulate_first) if filmed else result)


def present(
    command: str,
    recording: Recording[Result],
    paths: Sequence[Path],
    *,
    boundary: Boundary,
    settings: Mapping[str, object],
    as_json: bool,
    layout: Embedding | None = None,
    infinite: bool = False,
    remarks: Mapping[str, object] | None = None,
) -> None:
    """Write the files, then print the result with the command's own `settings`.

    A `layout` tells where the lattice lies on a pattern's surface. `remarks` are not for JSON.
    """
    result, film = recording.result, recording.film
    dimensions = result.rule.dimensions
    shape = result.cells.shape[-dimensions:]
    replicas = len(result.cells) if result.cells.ndim > dimensions else None
    setup = {"steps": result.steps, **settings, "seed": result.seed}
    if isinstance(result, cs.Outcome):
        world = result.world
        fields, facts = world_fields(world, replicas), world_facts(world, replicas)
        counts = populations_of(world, result.cells)
        population = counts[..., world.counted]
    else:
        lattice = display.Lattice(result.rule, shape, boundary, replicas)
        fields, facts = lattice.fields(), lattice.facts()
        live = last_populations(result)
        population = live.sum(axis=-1)
        counts = np.concatenate([math.prod(shape) - population[..., None], live], axis=-1)
    cells = counts.sum(axis=-1)
    density, shares = population / cells, counts / cells[..., None]
    measured: dict[str, object] = {
        "population": None if infinite else population,
        "density": density,
    }
    if result.rule.states > 2:
        measured |= {"state_names": last_rule(result.rule).state_names, "shares": shares}
    document = outputs.as_json(command, fields | setup | measured)
    for path in paths:
        _write(recording, document, path, boundary, layout)
    if as_json:
        print(document)
        return
    facts |= {
        **(remarks or {}),
        **setup,
        "population": "infinite" if infinite else display.describe_spread(population, ",.0f"),
        "density": display.describe_spread(density, ".4f"),
    }
    if result.rule.states > 2:
        facts["shares"] = display.describe_shares(last_rule(result.rule).state_names, shares)
    if film.frames is not None and film.every > 1:
        facts["frames"] = f"one in {film.every:,} steps"
    display.show_facts(facts, paths)


def _write(
    recording: Recording[Result],
    document: str,
    path: Path,
    boundary: Boundary,
    layout: Embedding | None,
) -> None:
    match format_of(path):
        case "json":
            outputs.write_json(document, path)
        case "csv":
            outputs.write_csv(recording.result.to_frame(), path)
        case "npy":
            outputs.write_npy(recording.result.cells, path)
        case name if name in PATTERN_FORMATS:
            rule, cells = last_rule(recording.result.rule), recording.result.cells
            first = cells[(0,) * (cells.ndim - rule.dimensions)]
            if layout is None:
                cs.Pattern.from_cells(first, rule, boundary=boundary).save(path)
            else:
                layout.pattern_of(first).save(path)
        case picture:
            from cellsteer.cli import pictures

            if picture == "gif":
                pictures.write_animation(recording.film, path)
            elif recording.result.rule.dimensions == 1:
                pictures.write_space_time(recording.film, path)
            else:
                pictures.write_world(recording.result, path)
