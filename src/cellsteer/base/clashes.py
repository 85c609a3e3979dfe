"""Refuse a write that would destroy an input, another output, or a part of a sweep."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from cellsteer.base.errors import InputError

SWEEP_MANIFEST = "_sweep.json"
_SWEEP_FILES = re.compile(r"part-.*\.parquet|\.lock")
_pending: ContextVar[Mapping[Path, os.stat_result]] = ContextVar("pending")


def require_apart(outputs: Iterable[tuple[str, Path]], inputs: Iterable[tuple[str, Path]]) -> None:
    """Refuse outputs that meet, however they are spelled. Each path comes with a name for it."""
    sources = [(name, path) for name, path in inputs if os.path.isfile(path)]  # noqa: PTH113
    earlier: list[tuple[str, Path]] = []
    for name, path in outputs:
        require_outside_sweeps(path)
        for other_name, other in sources + earlier:
            if _same(path, other):
                raise InputError(
                    f"{name} {path} would overwrite {other_name} {other}; choose another name"
                )
        earlier.append((name, path))


def require_outside_sweeps(path: Path) -> None:
    """Refuse a name that a sweep's folder keeps for itself."""
    real = Path(os.path.realpath(path))
    name = real.name.lower()
    if name == SWEEP_MANIFEST or (
        _SWEEP_FILES.fullmatch(name) and real.with_name(SWEEP_MANIFEST).exists()
    ):
        raise InputError(f"{path} would overwrite a sweep's own file; choose another name")


@contextmanager
def about_to_write(outputs: Iterable[Path]) -> Iterator[None]:
    """Have `require_kept` refuse these. It finds the inputs that only another input names."""
    token = _pending.set({path: path.stat() for path in outputs if os.path.isfile(path)})  # noqa: PTH113
    try:
        yield
    finally:
        _pending.reset(token)


def require_kept(path: Path, status: os.stat_result) -> None:
    """Refuse to read a file that is going to be replaced."""
    for output, before in _pending.get({}).items():
        if os.path.samestat(status, before) and status.st_mtime_ns == before.st_mtime_ns:
            raise InputError(f"{output} would overwrite the input {path}; choose another name")


def _same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:  # It is not there yet.
        return _spelling(one) == _spelling(other)


def _spelling(path: Path) -> str:
    real = os.path.realpath(path)
    return real.casefold() if sys.platform in ("darwin", "win32") else real
