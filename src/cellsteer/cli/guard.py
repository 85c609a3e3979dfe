"""The check that every subcommand passes before it starts: its files must not meet."""

from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from pathlib import Path

from cellsteer.base.clashes import about_to_write, require_apart

# Any other parameter that names a file is an input.
_RESUMED = {"checkpoint": "the checkpoint"}
_WRITTEN = {"evolve": "--evolve", "out": "--out"}


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Return the command, which now refuses to write over its inputs or its other outputs."""

    @wraps(command)
    def checked(**arguments: object) -> None:
        resumed, written = list(_paths(arguments, _RESUMED)), list(_paths(arguments, _WRITTEN))
        read = {name: "the input" for name in arguments if name not in _RESUMED | _WRITTEN}
        require_apart(resumed + written, ())
        # Not the checkpoint, whose reader refuses any other file, and which may be named as a task.
        require_apart(written, _paths(arguments, read))
        with about_to_write(path for _, path in written):
            command(**arguments)

    return checked


def _paths(arguments: Mapping[str, object], names: Mapping[str, str]) -> Iterator[tuple[str, Path]]:
    for parameter, name in names.items():
        given = arguments.get(parameter)
        for value in given if isinstance(given, list | tuple) else [given]:
            if isinstance(value, str | Path):
                yield name, Path(value)
