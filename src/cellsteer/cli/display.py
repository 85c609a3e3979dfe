"""What the terminal shows: results on stdout, and progress on stderr."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Column, Table

from cellsteer.base.checks import Floats
from cellsteer.rules import Rule, Schedule

_NAME_COLUMNS = 12
_STATES_ALWAYS_SHOWN = 16


class Lattice(NamedTuple):
    """What a result was computed on."""

    rule: Rule | Schedule
    shape: tuple[int, ...]
    boundary: str
    replicas: int | None

    def fields(self) -> dict[str, object]:
        """Describe it for JSON."""
        return self._asdict() | {"rule": str(self.rule)}

    def facts(self) -> dict[str, object]:
        """Describe it for a reader."""
        copies = "" if self.replicas in (None, 1) else f", {self.replicas:,} replicas"
        sides = "x".join(map(str, self.shape))
        return {"rule": self.rule.name, "lattice": f"{sides}, {self.boundary}{copies}"}


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None] | None]:
    """Yield the library's `progress=`: a bar's callback on a terminal, and otherwise None."""
    with captioned_bar(description) as (progress, _):
        yield progress


@contextmanager
def captioned_bar(
    description: str,
) -> Iterator[tuple[Callable[[float], None] | None, Callable[[str], None]]]:
    """Yield what `progress_bar` does, and a function that changes the bar's description."""
    if not sys.stderr.isatty():
        yield None, lambda _: None
        return
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=1)
        yield (
            lambda done: bar.update(task, completed=done),
            lambda text: bar.update(task, description=text),
        )


def show_facts(facts: Mapping[str, object], written: Sequence[Path] = ()) -> None:
    """Print one fact a line. No line is wrapped, so that rules and paths can be copied."""
    for name, value in [*facts.items(), *(("wrote", path) for path in written)]:
        _console().print(f"{name:<{_NAME_COLUMNS}}", style="bold", end="")
        _console().print(str(value), soft_wrap=True)


def show_table(columns: Sequence[Column | str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*row)
    _console().print(table, "")


def describe_spread(values: ArrayLike, style: str) -> str:
    """Return a single value, or the mean and the range of several, in a format such as `.4f`."""
    values = np.asarray(values)
    if values.min() == values.max():
        return f"{values.max():{style}}"
    return f"{values.mean():{style}} (mean; {values.min():{style}} to {values.max():{style}})"


def describe_shares(names: Sequence[str], shares: Floats) -> str:
    """Return a line for each state, given (..., states) shares. Of many, only for those present."""
    width, columns = max(map(len, names)), shares.reshape(-1, len(names)).T
    lines = [
        f"{name:<{width}}  {describe_spread(column, '.4f')}"
        for name, column in zip(names, columns, strict=True)
        if column.any() or len(names) <= _STATES_ALWAYS_SHOWN
    ]
    return f"\n{'':<{_NAME_COLUMNS}}".join(lines)


def steered(rule: Rule, move: str, sees: str) -> str:
    """Return the subject of a picture in which agents steer."""
    return f"{rule.name}, agents see the {sees} and {move}{' their cells' * (move == 'choose')}"


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)
