"""Checkpoints: a search's settings, state and history, in one NumPy archive without pickles."""

import io
import json
import os
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Floats
from cellsteer.base.documents import Format
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, as_path, read_bytes, replacing
from cellsteer.base.limits import require_memory

_FORMAT = Format("checkpoint", version=3, required=("settings",))
_DAMAGE = (zipfile.BadZipFile, zlib.error, ValueError, KeyError, TypeError, EOFError, RuntimeError)
_FIX = "use another path, or delete the file to start afresh"


class Checkpoint(NamedTuple):
    settings: dict[str, Any]
    """All that decides what the search does, but not when it stops."""
    arrays: dict[str, NDArray[Any]]


@dataclass(frozen=True)
class CheckpointFile:
    """Where a search with these settings is saved, and what was there when it began."""

    path: PathLike
    settings: dict[str, Any]
    stored: Checkpoint | None

    def save(self, state: Any, history: list[Floats]) -> None:
        header = json.dumps({**_FORMAT.header(), "settings": self.settings})
        with replacing(self.path) as file:
            np.savez_compressed(file, header=header, **state._asdict(), history=np.array(history))

    def restore(self, fresh: Any) -> tuple[Any, list[Floats]]:
        """Return the stored state, as a named tuple like `fresh`, and its history."""
        if self.stored is None:
            return fresh, []
        settings, arrays = self.stored
        settings, own = json.loads(json.dumps([settings, self.settings]))  # Tuples become lists.
        for name, wanted in own.items():
            if (stored := settings.get(name)) != wanted:
                raise InputError(
                    f"the checkpoint {self.path} was made with {name}={stored!r}, not {wanted!r}; "
                    f"repeat its settings, or {_FIX}"
                )
        if missing := {*fresh._fields, "history"} - arrays.keys():
            raise InputError(f"the checkpoint {self.path} lacks {min(missing)}; use another path")
        fields = (arrays[name] for name in fresh._fields)
        state = fresh._make(field if field.ndim else field.item() for field in fields)
        return state, list(arrays["history"])


def load_checkpoint(path: PathLike) -> Checkpoint | None:
    """Return the checkpoint at `path`, or None if nothing is there yet."""
    if not os.path.lexists(as_path(path)):
        return None
    content = io.BytesIO(read_bytes(path))
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
        require_memory(size, "this checkpoint", _FIX)
        content.seek(0)
        arrays = dict(np.load(content, allow_pickle=False))
        header = _FORMAT.check(json.loads(str(arrays.pop("header"))))
        return Checkpoint(dict(header["settings"]), arrays)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged or is not a checkpoint ({error}); {_FIX}") from error
