"""Compiled kernels on disk.

A file's name covers all that its code depends on, its content carries a checksum, and any trouble
with the folder only costs a compilation.
"""

import hashlib
import os
import shutil
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import llvmlite
import numba

from cellsteer.base.errors import InputError
from cellsteer.base.files import replacing

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_DIGEST_DIGITS = 24
_SECONDS_KEPT = 30 * 24 * 3600  # Other machines and environments may share the folder.
_PACKAGE = Path(__file__).parents[1]
_SHARED_WITH_KERNELS = (
    "base/*.py",
    "circuits/*.py",
    "engines/*.py",
    "jit/*.py",
    "rules/forms.py",
    "control/lookahead/agents.py",
)


class KernelFiles(NamedTuple):
    """The compiled forms of one function, a file for each signature."""

    name: str
    processor: tuple[str, ...]

    def read(self, signature: object) -> bytes | None:
        """Return what was written for `signature`, if it is there and whole."""
        path = self._path(signature)
        try:
            content = path.read_bytes()
        except OSError:
            return None
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        return payload if checksum == _checksum(path, payload) else None

    def write(self, signature: object, payload: bytes) -> None:
        path = self._path(signature)
        with suppress(InputError), replacing(path) as file:
            file.write(_checksum(path, payload) + payload)

    def _path(self, signature: object) -> Path:
        folder = _build_folder(os.environ.get("CELLSTEER_CACHE"), self.processor)
        return folder / f"{self.name}-{digest(str(signature).encode())}.kernel"


def digest(*parts: bytes) -> str:
    """Return a short name for some content."""
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:_DIGEST_DIGITS]


def kernel_sources() -> list[Path]:
    """Return the modules that hold kernels, and those whose functions and constants they use."""
    holders = {path for path in _PACKAGE.rglob("*.py") if b"cellsteer.jit." in path.read_bytes()}
    return sorted(holders.union(*map(_PACKAGE.glob, _SHARED_WITH_KERNELS)))


def _checksum(path: Path, payload: bytes) -> bytes:
    """The name is included, so that one kernel's file cannot pass for another's."""
    return hashlib.sha256(f"{path.parent.name}/{path.name}".encode() + payload).digest()


@cache
def _build_folder(root: str | None, processor: tuple[str, ...]) -> Path:
    """Return the folder for these sources, tools and processor, and drop any long out of use."""
    import platformdirs

    tools = repr((sys.version, numba.__version__, llvmlite.__version__, processor))
    build = digest(tools.encode(), *map(Path.read_bytes, kernel_sources()))
    folder = Path(root or platformdirs.user_cache_dir("cellsteer"), build)
    with suppress(OSError):
        os.utime(folder)
    for other in folder.parent.glob("[0-9a-f]" * _DIGEST_DIGITS):
        with suppress(OSError):
            idle = time.time() - other.stat().st_mtime > _SECONDS_KEPT
            if idle and {file.suffix for file in other.iterdir()} == {".kernel"}:
                shutil.rmtree(other)
    return folder
