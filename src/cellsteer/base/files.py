"""Read and write users' files, so that a failure loses nothing and names its cause."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from cellsteer.base.clashes import require_kept, require_outside_sweeps
from cellsteer.base.drafts import Draft
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_FILE_BYTES

PathLike: TypeAlias = str | os.PathLike[str]

_MOST_LINKS = 40


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"{path!r} is not a path; give a file's name, as text")
    return Path(path)


def require_writable(path: Path, kind: str = "path") -> None:
    """Refuse now a path that `replacing` would refuse later, and advise another of this `kind`."""
    with _writing(path, kind):
        if _is_stream(path):
            return
        target = _replaceable(path)
        folder = next(parent for parent in target.parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            raise OSError(f"{folder} is not a writable folder")


@contextmanager
def replacing(path: PathLike, *, manifest: bool = False) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path`, and its permissions, only once it is complete.

    A pipe or a device is written into. Only a sweep's `manifest` may replace a file of a sweep.
    """
    path = as_path(path)
    with _writing(path):
        if _is_stream(path):
            yield (content := io.BytesIO())  # Some formats seek.
            _send(content.getvalue(), path)
            return
        if path.exists() and not manifest:
            require_outside_sweeps(path)
        with Draft(_replaceable(path)) as draft:
            with draft.open() as file:
                yield file
            draft.path.replace(draft.target)


def replace_together(contents: Mapping[Path, bytes], obsolete: Iterable[Path] = ()) -> None:
    """Write files, in their order, and delete others. After any failure all are as they were."""
    with ExitStack() as cleanup:
        drafts: dict[Path, Path | None] = dict.fromkeys(filter(Path.is_file, obsolete))
        for path, content in contents.items():
            with _writing(path):
                draft = cleanup.enter_context(Draft(_replaceable(path)))
                with draft.open() as file:
                    file.write(content)
            drafts[draft.target] = draft.path
        olds = {target: Draft(target).path.with_suffix(".old") for target in drafts}
        with ExitStack() as undo:
            for target, new in drafts.items():
                with _writing(target):
                    existed = target.exists()
                    undo.callback(_restore, target, olds[target] if existed else None)
                    if existed:
                        target.replace(olds[target])
                    if new:
                        new.replace(target)
            undo.pop_all()
        for old in olds.values():
            cleanup.callback(old.unlink, missing_ok=True)


def _restore(target: Path, old: Path | None) -> None:
    with suppress(FileNotFoundError):  # The failure came before this file's turn was over.
        if old:
            old.replace(target)
        else:
            target.unlink()


@contextmanager
def _writing(path: Path, kind: str = "path") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        fix = f"{'make room, or ' * full}choose another {kind}"
        raise InputError(f"cannot write {path}: {error.strerror or error}; {fix}") from error


def _replaceable(path: Path) -> Path:
    """Return the file behind any links. A rename would replace even one that is protected."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise OSError("it is a folder")
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise OSError("it is read-only")
    return target


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device() or _descriptor(path) is not None


def _descriptor(path: Path) -> int | None:
    """Return 1 for /dev/stdout, and so on. The file that it may lead to is the shell's."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _send(content: bytes, path: Path) -> None:
    descriptor = _descriptor(path)
    if sys.stdout:
        sys.stdout.flush()  # What was printed first comes first.
    with path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as stream:
        stream.write(content)


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Put a file's name before any complaint about what it holds."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_bytes(path: PathLike) -> bytes:
    """Return the whole of a file, refusing one that is past the size limit."""
    try:
        with as_path(path).open("rb") as file:
            status = os.fstat(file.fileno())
            require_kept(Path(path), status)
            if status.st_size <= MAX_FILE_BYTES:
                # A pipe does not tell its size.
                content = file.read(-1 if stat.S_ISREG(status.st_mode) else MAX_FILE_BYTES + 1)
                if len(content) <= MAX_FILE_BYTES:
                    return content
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    raise InputError(
        f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB; "
        "check that it is the right file"
    )
