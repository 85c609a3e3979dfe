"""`cellsteer sweep`: a grid of experiments, into a folder that resumes and grows."""

import sys
import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from rich.table import Column
from typer import Argument, Exit, Option

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.cli import display, options, outputs
from cellsteer.cli.controllers import import_controller
from cellsteer.cli.options import COMPUTING, OUTPUT
from cellsteer.cli.parameters import given_values
from cellsteer.rules.rule import shortened
from cellsteer.sweeps.controllers import name_of
from cellsteer.sweeps.results import change_since, remeasure, stored_row
from cellsteer.sweeps.rounding import alike

_MOST_POINTS_SHOWN = 40
_MOST_ROWS_SUMMARISED = 100_000  # A summary holds the whole table in memory.
_WIDEST_VALUE = 40


def sweep(
    file: Annotated[
        Path | None,
        Argument(metavar="EXPERIMENT.toml", readable=False, help="The experiment and its grid."),
    ] = None,
    out: Annotated[
        list[Path] | None,
        Option(
            "--out",
            "-o",
            metavar="FOLDER|FILE",
            readable=False,
            help="The sweep's folder. Repeat it for a csv, png, svg, pdf or json file.",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    repetitions: Annotated[
        int | None, Option(help="Runs at each point.", show_default="the file's")
    ] = None,
    controller: Annotated[
        list[str] | None,
        Option(
            metavar="CODE",
            help="Add your own to the file's controllers: module:Name or file.py:Name. Repeatable.",
        ),
    ] = None,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Try again the runs that failed.")
    ] = False,
    replay: Annotated[
        int | None,
        Option(metavar="ROW", help="Only make this row of the folder again, counting from 0."),
    ] = None,
    result: Annotated[
        str | None,
        Option(metavar="COLUMN", help="What to summarise and plot.", rich_help_panel=OUTPUT),
    ] = None,
    as_json: options.Json = False,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run on this Dask scheduler.", rich_help_panel=COMPUTING),
    ] = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
) -> None:
    """Run an experiment over a grid of parameters, and store a row for each run.

    The same command resumes a sweep. More values or repetitions compute only what is new.
    The exit status is 1 while any run in the folder has failed.
    """
    folder, paths = _folder_and_files(out or [])
    own = list(map(import_controller, controller or ()))
    if replay is not None:
        if paths:
            raise InputError(f"--replay writes no file; leave out --out {paths[0]}")
        _replay(folder, replay, own, as_json=as_json)
        return
    if file is None:
        raise InputError("give an experiment file, as in: cellsteer sweep experiment.toml")
    arguments = cs.read_experiment(file) | given_values({"repetitions": repetitions, "rng": seed})
    if own:
        _add_controllers(arguments, own)
    try:
        with display.progress_bar("Sweeping") as progress:
            swept = cs.sweep(
                **arguments,
                out=folder,
                retry_failed=retry_failed,
                scheduler=scheduler,
                threads=threads,
                progress=progress,
            )
    except KeyboardInterrupt:
        print(f"stopped: run the same command again to resume from {folder}", file=sys.stderr)
        raise
    document = outputs.as_json("sweep-result", asdict(swept) | {"folder": str(folder)})
    draw = partial(outputs.chart, lambda ax: swept.plot(ax, result), (9, 4.8))
    outputs.write_result(
        swept, paths, document=document, draw=draw, title=swept.experiment, to_csv=swept.to_csv
    )
    if as_json:
        print(document)
    else:
        _show(swept, result, paths)
    if swept.failed:
        print(f"error: {swept.failed:,} of {swept.rows:,} runs failed", file=sys.stderr)
        raise Exit(1)


def _add_controllers(arguments: dict[str, Any], own: list[Any]) -> None:
    """They are varied even if there is one, so that the folder can take others later."""
    if arguments["experiment"] != "steer":
        raise InputError("--controller is for the experiment steer; leave it out")
    fixed, vary = arguments["fixed"], arguments["vary"]
    listed = vary.get("controller", [])
    if "controller" in fixed and not listed:
        listed = [fixed.pop("controller")]
    vary["controller"] = [*listed, *own] if isinstance(listed, list) else listed


def _folder_and_files(out: Sequence[Path]) -> tuple[Path, Sequence[Path]]:
    files = [path for path in out if outputs.format_of(path) in outputs.RESULT_FORMATS]
    folders = [path for path in out if path not in files]
    if len(folders) != 1:
        raise InputError(
            f"--out names {len(folders)} folders; give one, as in --out results, and end any "
            f"other with one of .{', .'.join(sorted(outputs.RESULT_FORMATS))}"
        )
    return folders[0], outputs.check_outputs(files, outputs.RESULT_FORMATS)


def _show(swept: cs.Sweep, result: str | None, paths: Sequence[Path]) -> None:
    if swept.failed < swept.rows <= _MOST_ROWS_SUMMARISED:
        _show_summary(swept, result)
    facts = {
        "experiment": swept.experiment,
        "runs": f"{swept.rows:,}, of which {swept.computed:,} computed now",
        "seed": swept.seed,
    }
    if swept.revised:
        facts["revised"] = (
            f"{swept.revised:,}, whose results differ in this release; "
            "the earlier ones are in columns that end in _v and a number"
        )
    if swept.failed:
        facts["failed"] = f"{swept.failed:,}; see the column error, or use --retry-failed"
    display.show_facts(facts, [swept.folder, *paths])


def _show_summary(swept: cs.Sweep, result: str | None) -> None:
    name, summary = swept.summarise(result)
    if len(summary) > _MOST_POINTS_SHOWN:
        return
    rows = [
        (
            *(textwrap.shorten(str(shortened(v)), _WIDEST_VALUE, placeholder=" …") for v in point),
            f"{runs:,}",
            f"{mean:.4g}" if runs else "",
            f"{low:.4g} to {high:.4g}" if runs > 1 else "",
        )
        for *point, runs, mean, low, high in summary.itertuples(index=False)
    ]
    varied = [Column(parameter, overflow="fold") for parameter in swept.varied]
    display.show_table((*varied, "runs", name, "95% interval"), rows)


def _replay(folder: Path, number: int, own: list[Any], *, as_json: bool) -> None:
    row = stored_row(folder, number)
    results = remeasure(
        folder, row, {name_of(each): each for each in own}.get(row.get("controller", ""))
    )
    settings = row.loc[:"seed"].to_dict()
    stored = row.dropna()  # An earlier release may have had fewer columns.
    same = "error" not in stored and all(
        alike(stored.get(name, value), value) for name, value in results.items()
    )
    if as_json:
        fields = {"row": number, "settings": settings, "results": results, "as_stored": same}
        print(outputs.as_json("replay", fields))
        return
    facts = settings | results | {"as stored": "yes" if same else "no"}
    if not same and (reason := change_since(folder, row)):
        facts["since then"] = reason
    display.show_facts({f"{name} ": value for name, value in facts.items()})
