"""A sweep's folder: a manifest, and Parquet parts that are each complete or absent."""

import errno
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import filelock
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cellsteer.base.clashes import SWEEP_MANIFEST
from cellsteer.base.documents import Format
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, as_path, replacing
from cellsteer.base.streams import Keys
from cellsteer.sweeps.grid import Numbers, ParameterGrid, Parameters, among, canonical
from cellsteer.sweeps.tables import IDENTITY, is_outdated, rows_in

# Parquet readers pass over names that start with a dot or, as the manifest's does, an underscore.
_LOCK, _MARKER = ".lock", ".busy"
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_FORMAT = Format("sweep", version=2, required=("experiment", "seed", "fixed", "vary"))

Digests: TypeAlias = dict[str, str | None]
"""A fingerprint, with None for what the code's own runs change."""


@dataclass(frozen=True)
class Manifest:
    experiment: str
    seed: int
    fixed: Parameters
    vary: dict[str, list[Any]]
    """Every value that has been asked for."""
    revision: int = 1
    """The meaning of the results: see `changes`."""
    python: str | None = None
    """For the user's code, the Python whose bytecode is in the fingerprints."""
    reaches: Digests = field(default_factory=dict)
    """The function's fingerprint."""
    controllers: dict[str, Digests] = field(default_factory=dict)
    """The fingerprint of each of the user's controllers that has been asked for, by its name."""
    controller_parameters: list[str] = field(default_factory=list)
    """The parameters that go to those."""

    @property
    def grid(self) -> ParameterGrid:
        return ParameterGrid(self.fixed, self.vary, repetitions=0)

    def extended(self, other: "Manifest", folder: Path) -> "Manifest":
        """Return the manifest with the values of both, if they are of one experiment."""
        mine, theirs = self._identity(), other._identity()
        for name in mine | theirs:
            was, now = mine.get(name, "unset"), theirs.get(name, "unset")
            if was != now:
                raise InputError(
                    f"{folder} holds a different sweep: its {name} is {was}, not {now}; "
                    "repeat its settings, or choose another folder"
                )
        if self.revision > other.revision:
            raise InputError(f"{folder} holds results of a later release; upgrade cellsteer")
        if self.python == other.python and (changed := self._changed(other)):
            raise InputError(
                f"{folder} holds a different sweep: {changed[0]} has changed since its runs were "
                "made; restore it, or choose another folder"
            )
        both = {
            name: {canonical(v): v for v in values + other.vary[name]}
            for name, values in self.vary.items()
        }
        return replace(self, vary={name: list(values.values()) for name, values in both.items()})

    def after_runs(self, before: "Manifest", after: "Manifest") -> "Manifest":
        """Stop comparing what the runs have changed: that is a count or a cache, not a setting."""
        controllers = self.controllers | {
            name: _settled(self.controllers[name], digests, after.controllers[name])
            for name, digests in before.controllers.items()
        }
        reaches = _settled(self.reaches, before.reaches, after.reaches)
        return replace(self, reaches=reaches, controllers=controllers)

    def _changed(self, other: "Manifest") -> list[str]:
        return _differing(self.reaches, other.reaches) + [
            f"{path}, in the controller {name},"
            for name, digests in other.controllers.items()
            for path in _differing(self.controllers.get(name, digests), digests)
        ]

    def _identity(self) -> dict[str, str]:
        fixed = {name: canonical(value) for name, value in self.fixed.items()}
        own = {"experiment": self.experiment, "seed": str(self.seed)}
        return own | {
            f"parameter {name}": state
            for name, state in (fixed | dict.fromkeys(self.vary, "varied")).items()
        }


def _differing(stored: Digests, now: Digests) -> list[str]:
    notes = tuple(f"{path}." for path, digest in stored.items() if digest is None)
    return [
        path
        for path in stored | now
        if stored.get(path) != now.get(path) and not f"{path}.".startswith(notes)
    ]


def _settled(stored: Digests, before: Digests, after: Digests) -> Digests:
    return stored | {path: None for path in before | after if before.get(path) != after.get(path)}


class Folder:
    def __init__(self, path: PathLike) -> None:
        self.path = as_path(path)

    def manifest(self) -> Manifest | None:
        """Return None if the folder is new, and refuse one that holds something else."""
        try:
            names = [entry.name for entry in self.path.iterdir() if not entry.name.startswith(".")]
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(
                f"cannot use {self.path} as a folder: {error.strerror}; choose another"
            ) from error
        if names and SWEEP_MANIFEST not in names:
            raise InputError(
                f"{self.path} holds other files, and no sweep; choose a new or empty folder"
            )
        return _FORMAT.load(self.path / SWEEP_MANIFEST, _from_document) if names else None

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder for this process alone."""
        try:
            lock = self._lock()
        except filelock.Timeout as error:
            raise InputError(
                f"{self.path} is in use by another sweep; wait for it, or choose another folder. "
                f"If that sweep was killed, delete {error.lock_file}"
            ) from error
        except OSError as error:
            raise InputError(
                f"cannot write to {self.path}: {error.strerror}; choose another folder"
            ) from error
        try:
            for draft in self.path.glob(f".{'[0-9a-f]' * 32}.part"):  # Left by a kill.
                draft.unlink()
            yield
        finally:
            lock.release()

    def _lock(self) -> filelock.BaseFileLock:
        """The system frees its own locks after a kill. Where it has none, a file stands in."""
        lock: filelock.BaseFileLock = filelock.FileLock(self.path / _LOCK, blocking=False)
        try:
            lock.acquire()
        except (OSError, NotImplementedError) as error:
            if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
                raise
            lock = filelock.SoftFileLock(self.path / _MARKER, blocking=False)
            lock.acquire()
        return lock

    def save(self, manifest: Manifest, *, always: bool = False) -> None:
        if always or manifest != self.manifest():
            _FORMAT.save(self.path / SWEEP_MANIFEST, **vars(manifest))

    def add(self, table: pa.Table) -> None:
        _write(table, self.path / f"part-{uuid.uuid4().hex}.parquet")

    def parts(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        return (_read(path, columns) for path in self._paths())

    def rewrite(self, change: Callable[[pa.Table], pa.Table | None]) -> None:
        """Replace each part by what `change` makes of it, unless that is None."""
        for path in self._paths():
            if (table := change(_read(path))) is not None:
                _write(table, path)

    def _paths(self) -> list[Path]:
        return sorted(self.path.glob("part-*.parquet"))

    def rows(self, manifest: Manifest, wanted: Keys) -> Numbers:
        """Return the numbers, in the manifest's grid, of the runs with these sorted identities."""
        grid, rows = manifest.grid, [np.empty(0, np.int64)]
        for part in self.parts([*grid.vary, "repetition", IDENTITY]) if len(wanted) else ():
            chosen = part.filter(among(part[IDENTITY].to_numpy(), wanted))
            rows.append(rows_in(chosen, grid, manifest.seed))
        return np.unique(np.concatenate(rows))

    def identities(self) -> tuple[Keys, Keys, Keys]:
        """Return, sorted, the runs that have succeeded, else failed, and else are outdated."""
        good, bad, old = ([np.empty(0, np.uint64)] for _ in range(3))
        for part in self.parts([IDENTITY, "error"]):
            identities, fine = part[IDENTITY].to_numpy(), part["error"].is_null().to_numpy()
            marked = is_outdated(part).to_numpy()
            good.append(identities[fine])
            bad.append(identities[~fine & ~marked])
            old.append(identities[marked])
        succeeded, failed, outdated = map(_distinct, (good, bad, old))
        outdated = outdated[~among(outdated, succeeded) & ~among(outdated, failed)]
        return succeeded, failed[~among(failed, succeeded)], outdated


def _distinct(pieces: list[Keys]) -> Keys:
    """As `np.unique`, which hashes, and is many times slower than this on random keys."""
    keys = np.sort(np.concatenate(pieces))
    return np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])


def _read(path: Path, columns: list[str] | None = None) -> pa.Table:
    try:
        with pq.ParquetFile(path) as part:
            return part.read(columns, use_threads=False)
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{path} cannot be read ({error}); delete it, and the sweep repeats its runs"
        ) from error


def _write(table: pa.Table, path: Path) -> None:
    with replacing(path, manifest=True) as file:
        pq.write_table(table, file)


def _from_document(document: dict[str, Any]) -> Manifest:
    since_version_1: dict[str, Any] = {"revision": 1, "python": None, "reaches": {}}
    since_version_1 |= {"controllers": {}, "controller_parameters": []}
    match since_version_1 | document:
        case {
            "experiment": str(name),
            "seed": int(seed),
            "fixed": dict(fixed),
            "vary": dict(vary),
            "revision": int(revision),
            "python": str() | None as python,
            "reaches": dict(reaches),
            "controllers": dict(own),
            "controller_parameters": list(taken),
        } if (
            all(isinstance(values, list) and values for values in vary.values())
            and all(isinstance(digests, dict) for digests in own.values())
            and all(isinstance(key, str) and key.isidentifier() for key in taken)
        ):
            return Manifest(name, seed, fixed, vary, revision, python, reaches, own, taken)
    raise InputError("the manifest is damaged; restore it, or choose another folder")
