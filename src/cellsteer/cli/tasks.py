"""What `score` and `evolve` share: the task, its starts, and the way a score is shown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.cli import outputs
from cellsteer.cli.parameters import chosen, settings_of
from cellsteer.cli.parsing import parse_sides
from cellsteer.evolution.names import TASKS
from cellsteer.evolution.starts import RingsLike
from cellsteer.evolution.tasks import spell_size

TASK = "Task"
TASK_HELP = "What a rule should do."

Size = Annotated[
    str | None,
    Option(
        metavar="CELLS|ROWSxCOLUMNS",
        help="A ring, such as 149, or a lattice, such as 21x21.",
        show_default="the task's own, usually 149",
        rich_help_panel=TASK,
    ),
]
Steps = Annotated[
    int | None,
    Option(
        help="How many updates a start gets.",
        show_default="the task's own, or 2 * a ring, or 10 * a lattice's side",
        rich_help_panel=TASK,
    ),
]
RINGS_HELP = (
    "The kind of starts: critical (the task's hard ones), unbiased, uniform (in density), mixed, "
    "or a share of unbiased."
)
_NOISY_SUCCESS = "the exact ending, after a last tenth of the steps without noise"

_SPELLINGS = {
    r"(size=|sizes=|such as |lattice )\((\d+), (\d+)\)": r"\1\2x\3",
    r"\(height, width\)": "ROWSxCOLUMNS",
    r"\b(size|neighbourhood|method)='?(\w+)'?": r"--\1 \2",
    r"\btest_sizes\b": "--test-sizes",
    r"\bwith (noise|update)=$": r"with --\1",
}


def parse_size(text: str | None) -> tuple[int, ...] | None:
    return None if text is None else parse_sides("--size", text, "149 or 21x21")


@contextmanager
def naming_options() -> Iterator[None]:
    """Spell what a refusal advises as it is typed here: `size=(21, 21)` is `--size 21x21`."""
    try:
        yield
    except InputError as error:
        message = str(error)
        for pattern, spelling in _SPELLINGS.items():
            message = re.sub(pattern, spelling, message)
        raise InputError(message) from error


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
    return f"{name}, {spell_size(result.size)} cells, {result.steps:,} steps"


def describe_baseline(score: cs.Score) -> str:
    return f"{score.baseline:.4f}, by the best answer without computing, on the same starts"


def success(score: cs.Score) -> dict[str, str]:
    """Say what counts as solved, if a rule has noise."""
    turns = (each.rules if isinstance(each, cs.Schedule) else [each] for each in score.rules)
    return {"success": _NOISY_SUCCESS} if any(r.noise for rules in turns for r in rules) else {}


def score_fields(score: cs.Score) -> dict[str, object]:
    """Describe a score for JSON."""
    names = ("size", "steps", "samples", "value", "low", "high", "baseline", "critical_density")
    return outputs.attributes(score, *names)


def write_outputs(result: cs.Score | cs.Found, document: str, paths: Sequence[Path]) -> None:
    draw = partial(outputs.chart, result.plot)
    outputs.write_result(result, paths, document=document, draw=draw, title=describe_task(result))
