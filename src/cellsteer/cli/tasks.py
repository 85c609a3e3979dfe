"""What `score` and `evolve` share: the task, the rings, and the way a score is shown."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

import cellsteer as cs
from cellsteer.cli import outputs
from cellsteer.cli.parameters import chosen, settings_of
from cellsteer.evolution.names import TASKS
from cellsteer.evolution.starts import RingsLike

TASK = "Task"
TASK_HELP = "What a rule should do."

Size = Annotated[int, Option(help="How many cells a ring has.", rich_help_panel=TASK)]
Steps = Annotated[
    int | None,
    Option(help="How many updates a ring gets.", show_default="2 * size", rich_help_panel=TASK),
]
RINGS_HELP = (
    "critical (the task's hard ones), unbiased, uniform (in density), mixed, or a share of "
    "unbiased."
)


def parse_rings(text: str) -> RingsLike:
    """Read a share as a number. The library checks names, and the range."""
    try:
        return float(text)
    except ValueError:
        return cast(RingsLike, text)


def choose_task(name: str, given: Mapping[str, Any]) -> tuple[cs.Task, dict[str, object]]:
    """Return the task, and its description for JSON."""
    make = chosen(TASKS, name, given)
    return make(), {"task": TASKS.first_name(name)} | settings_of(TASKS, given, name)


def describe_task(result: cs.Score | cs.Found) -> str:
    task = result.task
    name = type(task).__name__ if str(task) == object.__repr__(task) else task  # Not its address.
    return f"{name}, {result.size:,} cells, {result.steps:,} steps"


def describe_baseline(score: cs.Score) -> str:
    return f"{score.baseline:.4f}, by the best answer without computing, on the same rings"


def score_fields(score: cs.Score) -> dict[str, object]:
    """Describe a score for JSON."""
    names = ("size", "steps", "samples", "value", "low", "high", "baseline", "critical_density")
    return outputs.attributes(score, *names)


def write_outputs(result: cs.Score | cs.Found, document: str, paths: Sequence[Path]) -> None:
    draw = partial(outputs.chart, result.plot)
    outputs.write_result(result, paths, document=document, draw=draw, title=describe_task(result))
