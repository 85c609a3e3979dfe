"""`cellsteer score`: how often does a rule do a task?"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

import numpy as np
from rich.table import Column
from typer import Argument, Option

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.cli import display, options, outputs, tasks
from cellsteer.cli.options import OUTPUT
from cellsteer.cli.starts import read_rule, read_schedule
from cellsteer.cli.tasks import TASK
from cellsteer.evolution.tasks import spell_size
from cellsteer.rules import EvolvedRule


def score(
    rules: Annotated[
        list[str] | None,
        Argument(
            metavar="RULE",
            help="Such as gkl, toom, gkl@n0.001, hex:005f005f..., a .rule file or "
            "'W184 for 73 then W232'.",
        ),
    ] = None,
    task: Annotated[str, Option(help=tasks.TASK_HELP, rich_help_panel=TASK)] = "density",
    size: tasks.Size = None,
    steps: tasks.Steps = None,
    samples: Annotated[
        int, Option(help="How many random starts each rule gets.", rich_help_panel=TASK)
    ] = 10_000,
    rings: Annotated[str, Option(help=tasks.RINGS_HELP, rich_help_panel=TASK)] = "critical",
    catalogue: Annotated[
        bool,
        Option("--list", help="List the published rules, and ours.", rich_help_panel=OUTPUT),
    ] = False,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    **given: Any,
) -> None:
    """Measure how often rules do a task, on rings or on lattices.

    Every rule gets the same starts.
    --out takes png, svg, pdf, csv (accuracy against the density at the start) and json.
    """
    if catalogue:
        if rules or out:
            raise InputError("--list only prints the catalogue; give it no RULE and no --out")
        _show_catalogue(as_json=as_json)
        return
    if not rules:
        raise InputError("give a RULE to score, such as gkl; --list shows the published ones")
    paths = outputs.check_outputs(out, outputs.RESULT_FORMATS)
    chosen, described = tasks.choose_task(task, given)
    with tasks.naming_options(), display.progress_bar("Scoring") as progress:
        result = cs.score(
            [read_schedule(text) or read_rule(text) for text in rules],
            task=chosen,
            size=tasks.parse_size(size),
            steps=steps,
            samples=samples,
            rings=tasks.parse_rings(rings),
            rng=seed,
            threads=threads,
            device=device,
            progress=progress,
        )
    document = outputs.as_json("score", described | _fields(result))
    tasks.write_outputs(result, document, paths)
    if as_json:
        print(document)
        return
    _show_scores(rules, result)
    kind = result.rings if isinstance(result.rings, str) else f"a share of {result.rings} unbiased"
    if result.critical_density is not None:
        kind += f" (density {result.critical_density:g})"
    facts = {
        "baseline": tasks.describe_baseline(result),
        "task": tasks.describe_task(result),
        **tasks.success(result),
        "starts": f"{result.samples:,}, {kind}",
        "seed": result.seed,
    }
    display.show_facts(facts, paths)


def _fields(result: cs.Score) -> dict[str, object]:
    return {
        "rules": list(map(str, result.rules)),
        "rings": result.rings,
        "seed": result.seed,
        **tasks.score_fields(result),
        **tasks.success(result),
    }


def _show_scores(names: Sequence[str], result: cs.Score) -> None:
    numbers = np.column_stack([result.value, result.low, result.high])
    rows = [
        (name, f"{value:.4f}", f"{low:.4f} to {high:.4f}")
        for name, (value, low, high) in zip(names, numbers, strict=True)
    ]
    display.show_table((Column("rule", overflow="fold"), "score", "95% interval"), rows)


def _show_catalogue(*, as_json: bool) -> None:
    entries = cs.PUBLISHED.values()
    if as_json:
        rules = [asdict(entry) | {"rule": str(entry.rule)} for entry in entries]
        evolved = list(map(_evolved_fields, cs.EVOLVED.values()))
        print(outputs.as_json("catalogue", {"rules": rules, "evolved": evolved}))
        return
    for entry in entries:
        sizes = dict.fromkeys(score.size for score in entry.scores)
        firsts = filter(None, map(entry.score_at, sizes))
        facts = {
            "name": entry.name,
            "rule": entry.rule,
            "task": entry.task,
            "published": ", ".join(f"{first.value:.3f} at size {first.size}" for first in firsts),
            "citation": entry.citation,
            "caveat": entry.caveat,
        }
        display.show_facts({name: fact for name, fact in facts.items() if fact})
        print()
    for ours in cs.EVOLVED.values():
        measured = (f"{each.value:.3f} at size {spell_size(each.size)}" for each in ours.scores)
        facts = {"name": ours.name, "rule": ours.rule, "task": ours.task}
        display.show_facts(facts | {"measured": ", ".join(measured), "found by": ours.call})
        print()


def _evolved_fields(entry: EvolvedRule) -> dict[str, object]:
    scores = [asdict(each) | outputs.attributes(each, "value", "interval") for each in entry.scores]
    fields = outputs.attributes(entry, "name", "task", "call")
    return fields | {"rule": str(entry.rule), "scores": scores}
