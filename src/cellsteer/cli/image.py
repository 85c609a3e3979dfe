"""`cellsteer image`: evolve a filter from example pictures, and apply it to others."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.cli import display, options, outputs
from cellsteer.cli.guard import guarded
from cellsteer.evolution.images.measures import Confusion, comparison
from cellsteer.evolution.images.pictures import Picture
from cellsteer.evolution.images.training import GENERATIONS

_MEASURES = {
    "error": "{error_before:.3%} before, {error_after:.3%} after",
    "baseline": "{baseline:.3%}, the error of the best constant picture",
    "agreement": "{agreement:.3f} (kappa: 1 is exact, and any constant picture gets 0)",
}

image = Typer(no_args_is_help=True, help="Evolve a rule that processes pictures, and apply it.")


@image.command()
@guarded
def evolve(
    pictures: Annotated[
        list[Path],
        Argument(
            metavar="INPUT WANTED ...",
            readable=False,
            help="Pairs of PNG or JPEG files: a picture, then what it should be.",
        ),
    ],
    steps: Annotated[
        int | None,
        Option(help="How many steps the filter takes.", show_default="1, 2, 4 or 8, as helps"),
    ] = None,
    generations: Annotated[int, Option(help="How long each search lasts.")] = GENERATIONS,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Evolve a 3x3 rule that turns each input into its wanted picture.

    --out takes json (the filter, for apply).
    """
    paths = outputs.check_outputs(out, {"json"})
    if len(pictures) % 2:
        raise InputError(
            f"{pictures[-1]} has no partner; follow each input with its wanted picture"
        )
    with display.progress_bar("Evolving") as progress:
        found = cs.evolve_filter(
            pictures[::2],
            pictures[1::2],
            steps=steps,
            generations=generations,
            rng=seed,
            threads=threads,
            device=device,
            progress=progress,
        )
    for path in paths:
        found.save(path)
    if as_json:
        print(outputs.as_json("image-evolve", _fields(found) | found.origin))
        return
    display.show_facts(_facts(found, found.origin) | {"seed": found.origin["seed"]}, paths)


@image.command()
@guarded
def apply(
    saved: Annotated[
        Path, Argument(metavar="FILTER", readable=False, help="A file that evolve wrote.")
    ],
    picture: Annotated[Path, Argument(metavar="INPUT", readable=False, help="A PNG or JPEG file.")],
    out: Annotated[
        Path,
        Option("--out", "-o", metavar="FILE.png", readable=False, help="Where the result goes."),
    ],
    wanted: Annotated[
        Path | None,
        Option(metavar="FILE", readable=False, help="Measure the error against this picture."),
    ] = None,
    as_json: options.Json = False,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Filter a picture."""
    outputs.check_outputs([out], {"png"})
    loaded = cs.load_filter(saved)
    goal = None if wanted is None else Picture.of("wanted", wanted)
    before = None if goal is None else Confusion.of(Picture.of("input", picture).paired(goal))
    with display.progress_bar("Filtering") as progress:
        loaded.apply(picture, out=out, threads=threads, device=device, progress=progress)
    errors = {}
    if goal is not None and before is not None:
        errors = comparison(before, Confusion.of(Picture.of("result", out).paired(goal)))
    if as_json:
        print(outputs.as_json("image-apply", _fields(loaded) | errors))
        return
    display.show_facts(_facts(loaded, errors), [out])


def _fields(found: cs.ImageFilter) -> dict[str, object]:
    return {"rule": str(found.rule), "steps": found.steps, "threshold": found.threshold}


def _facts(found: cs.ImageFilter, measures: dict[str, float]) -> dict[str, object]:
    facts = {name: value for name, value in _fields(found).items() if value is not None}
    return facts | {name: text.format_map(measures) for name, text in _MEASURES.items() if measures}
