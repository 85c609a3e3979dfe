"""Check the paths given to --out, and write to them."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.errors import InputError
from cellsteer.base.files import replacing, require_writable

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FIGURES = frozenset({"pdf", "png", "svg"})
RESULT_FORMATS = FIGURES | {"csv", "json"}


class Result(Protocol):
    @property
    def seed(self) -> int: ...

    def to_frame(self) -> "pd.DataFrame": ...


def format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def check_outputs(paths: Sequence[Path] | None, formats: Collection[str]) -> Sequence[Path]:
    """Refuse now, before any work, a path that would fail after it."""
    for path in paths or ():
        if format_of(path) not in formats:
            raise InputError(
                f"--out {path} names no format that this command writes; "
                f"end it with one of .{', .'.join(sorted(formats))}"
            )
        require_writable(path)
    return paths or ()


def as_json(command: str, result: Mapping[str, object]) -> str:
    """Return a command's result as one line of versioned JSON."""
    document = {"format": f"cellsteer-{command}", "version": 1, **result}
    return json.dumps(document, allow_nan=False, default=lambda array: array.tolist())


def attributes(source: object, *names: str) -> dict[str, object]:
    return {name: getattr(source, name) for name in names}


def write_result(
    result: Result,
    paths: Sequence[Path],
    *,
    document: str,
    draw: Callable[[], "Figure"],
    title: str,
    to_csv: Callable[[Path], None] | None = None,
) -> None:
    """Write to each path in its one of `RESULT_FORMATS`: the document, the table or the figure."""
    for path in paths:
        match format_of(path):
            case "json":
                write_json(document, path)
            case "csv" if to_csv:
                to_csv(path)
            case "csv":
                write_csv(result.to_frame(), path)
            case _:
                from cellsteer.cli import pictures

                pictures.save(draw(), title, result.seed, path)


def chart(plot: Callable[["Axes"], object], figsize: tuple[float, float] = (8, 4.4)) -> "Figure":
    """Return a figure of one plot."""
    from cellsteer import plots

    figure, ax = plots.figure(figsize=figsize)
    plot(ax)
    return figure


def write_json(document: str, path: Path) -> None:
    with replacing(path) as file:
        file.write(f"{document}\n".encode())


def write_csv(table: "pd.DataFrame", path: Path) -> None:
    with replacing(path) as file:
        table.to_csv(file, index=False)


def write_npy(array: ArrayLike, path: Path) -> None:
    with replacing(path) as file:
        np.save(file, array, allow_pickle=False)
