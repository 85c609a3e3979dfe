"""The grid of a sweep: its points, and the identity of each run.

A run is known by its values and its repetition, never by its place in the grid. So it keeps its
seed when the grid grows or is listed in another order.
"""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import PurePath
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_ROWS, MAX_VALUES
from cellsteer.base.streams import SEED_BITS, Keys, draw, replica_keys
from cellsteer.control import Lesson, Strategy
from cellsteer.planning import Terrain
from cellsteer.rules import Rule, Schedule

Parameters: TypeAlias = dict[str, Any]
Numbers: TypeAlias = NDArray[np.int64]

BOOKKEEPING = ("repetition", "seed", "error", "version")


@dataclass(frozen=True)
class ParameterGrid:
    fixed: Parameters
    vary: dict[str, list[Any]]
    repetitions: int

    @classmethod
    def checked(cls, fixed: object, vary: object, repetitions: int) -> "ParameterGrid":
        fixed_values = {name: plain(name, value) for name, value in _named("fixed", fixed).items()}
        axes = {name: _axis(name, values) for name, values in _named("vary", vary).items()}
        if both := fixed_values.keys() & axes.keys():
            raise InputError(f"{min(both)} is both fixed and varied; keep one of the two")
        grid = cls(fixed_values, axes, repetitions)
        if grid.rows > MAX_ROWS:
            raise InputError(
                f"the sweep has {grid.rows:,} runs, past the limit of {MAX_ROWS:,}; "
                "use fewer values or repetitions"
            )
        return grid

    @property
    def points(self) -> int:
        return math.prod(map(len, self.vary.values()))

    @property
    def rows(self) -> int:
        return self.points * self.repetitions

    def places(self, rows: Numbers) -> dict[str, Numbers]:
        """Return which value each row has on each axis. Every point comes before any repeats."""
        places, rest = {}, rows % self.points
        for name, values in reversed(self.vary.items()):
            rest, places[name] = np.divmod(rest, len(values))
        return places

    def parameters(self, row: int) -> Parameters:
        places = self.places(np.array([row]))
        return self.fixed | {name: self.vary[name][at] for name, (at,) in places.items()}

    def identities(self, rows: Numbers, seed: int) -> Keys:
        """Return 64 bits for each row, of which the first are its seed."""
        keys = np.repeat(replica_keys(seed, 1), len(rows))
        for name, place in sorted(self.places(rows).items()):
            keys = draw(keys, self._digests[name][place])
        identities: Keys = draw(keys, rows // self.points)
        return identities

    @cached_property
    def _digests(self) -> dict[str, Keys]:
        return {
            name: np.array([_digest(name, value) for value in values], np.uint64)
            for name, values in self.vary.items()
        }


def seeds_of(identities: Keys) -> Numbers:
    return (identities >> np.uint64(64 - SEED_BITS)).astype(np.int64)


def result_name(name: str, taken: Container[str]) -> str:
    """Name a result's column so that it hides no other."""
    return result_name(f"result_{name}", taken) if name in taken else name


def among(identities: Keys, known: Keys) -> NDArray[np.bool_]:
    """Mark those that are in the sorted array `known`, without the copies of `np.isin`."""
    return np.less(known.searchsorted(identities), known.searchsorted(identities, "right"))


def plain(name: str, value: Any) -> Any:
    """Return a parameter as the plain data that a folder stores and a worker is sent."""
    try:
        return json.loads(json.dumps(value, default=_simplified, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name}={value!r} cannot be stored; give finite numbers, text, and lists of them"
        ) from error


def canonical(value: Any) -> str:
    """Spell plain data so that 1 and 1.0 are alike."""
    return json.dumps(_with_integers(value), sort_keys=True)


def _with_integers(value: Any) -> Any:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, list):
        return [*map(_with_integers, value)]
    if isinstance(value, dict):
        return {name: _with_integers(item) for name, item in value.items()}
    return value


def _simplified(value: Any) -> Any:
    if isinstance(value, Rule | Schedule | Terrain):
        return str(value)
    if isinstance(value, PurePath):
        return value.as_posix()
    if isinstance(value, Strategy | Lesson) and value.shared:
        return value.probabilities
    if isinstance(value, np.ndarray | np.generic):
        return listed(value)
    raise TypeError(value)


def listed(array: NDArray[Any] | np.generic) -> Any:
    """Return Python's own values. No file holds a long double, so that becomes a double."""
    return (array.astype(float) if array.dtype == np.longdouble else array).tolist()


def _named(role: str, table: object) -> Mapping[str, Any]:
    if table is None:
        return {}
    if not isinstance(table, Mapping) or not all(isinstance(name, str) for name in table):
        raise InputError(f"{role}={table!r} is not a table; give a dict from names to values")
    for name in table:
        if name in BOOKKEEPING or name.startswith("_"):
            raise InputError(f"the name {name!r} is the sweep's own; leave it out of {role}")
    return table


def _axis(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | Mapping) or not np.iterable(values):
        raise InputError(f"{name} is varied over {values!r}; give a list of values, or fix it")
    axis = [plain(name, value) for value in islice(values, MAX_VALUES + 1)]
    if not 0 < len(axis) <= MAX_VALUES:
        raise InputError(f"{name} is varied over {len(axis):,} values; give 1 to {MAX_VALUES:,}")
    value, count = Counter(map(canonical, axis)).most_common(1)[0]
    if count > 1:
        raise InputError(f"{name} lists {value} twice; list it once, and use more repetitions")
    return axis


def _digest(name: str, value: Any) -> int:
    return int.from_bytes(hashlib.sha256(f"{name}={canonical(value)}".encode()).digest()[:8])
