"""A file's next content, kept beside it under a hidden name until it is complete."""

import os
import re
import stat
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

_NAME = re.compile(r"\.[0-9a-f]{32}\.part")
_ABANDONED_SECONDS = 3600  # Age decides, since locks do not reach other hosts on every file system.
_OPEN_FILES = Path("/proc/self/fd")
_ACL = "system.posix_acl_access"


class Draft:
    """Use it in a `with`, which deletes whatever has not taken the target's place by its end."""

    def __init__(self, target: Path) -> None:
        self.target = target
        self.path = target.with_name(f".{uuid.uuid4().hex}.part")

    def __enter__(self) -> "Draft":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self.path.unlink()

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Yield the file to write. Where it can, it has no name yet, so a kill leaves nothing."""
        self.target.parent.mkdir(parents=True, exist_ok=True)
        _delete_abandoned(self.target.parent)
        replaces = self.target.exists()
        mode = 0o600 if replaces else 0o666
        unnamed = _open_unnamed(self.target.parent, mode)

        def opener(path: str, flags: int) -> int:
            return os.open(path, flags, mode) if unnamed is None else unnamed

        with open(self.path, "xb", opener=opener) as file:
            if replaces:
                _copy_permissions(self.target, file.fileno())
            yield file
            file.flush()
            os.fsync(file.fileno())
            if unnamed is not None:
                # Python follows the link only if it is given a descriptor, which Linux ignores.
                os.link(_OPEN_FILES / str(unnamed), self.path, src_dir_fd=unnamed)


def _open_unnamed(folder: Path, mode: int) -> int | None:
    if sys.platform == "linux" and _OPEN_FILES.exists():
        with suppress(OSError):  # NFS, for one, has no such files.
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None


def _copy_permissions(source: Path, descriptor: int) -> None:
    """Let no one into the new file who could not get into the old one."""
    if sys.platform == "win32":
        return
    old = source.stat()
    for owner in (old.st_uid, -1):  # Only root may give a file away.
        with suppress(OSError):
            os.fchown(descriptor, owner, old.st_gid)
    mode = old.st_mode & 0o777
    if os.fstat(descriptor).st_gid != old.st_gid:
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3  # Its new group were others before.
    elif sys.platform == "linux":
        with suppress(OSError):  # One that the folder handed down.
            os.removexattr(descriptor, _ACL)
        with suppress(OSError):
            os.setxattr(descriptor, _ACL, os.getxattr(source, _ACL))
    with suppress(OSError):  # FAT has no modes.
        os.fchmod(descriptor, mode)


@lru_cache(maxsize=64)  # Once for a folder, which may be large.
def _delete_abandoned(folder: Path) -> None:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in filter(lambda entry: _NAME.fullmatch(entry.name), entries):
            with suppress(OSError):
                if time.time() - entry.stat().st_mtime > _ABANDONED_SECONDS:
                    Path(entry).unlink()
