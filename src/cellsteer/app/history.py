"""Earlier states of a page, for Undo and Redo."""

from collections import deque
from collections.abc import Mapping
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

import cellsteer as cs
from cellsteer.app.scripts import Script

DEPTH = 20

_CHANGED_IN_PLACE = (np.ndarray, np.random.Generator, Script, cs.Steering)


class Snapshot(NamedTuple):
    values: dict[str, Any]
    """Of the fields."""
    state: dict[str, Any]
    """The page's attributes. A stroke or a setup must replace any that this does not copy."""

    @classmethod
    def of(cls, values: Mapping[str, Any], state: Mapping[str, Any]) -> "Snapshot":
        copied = deepcopy({k: v for k, v in state.items() if isinstance(v, _CHANGED_IN_PLACE)})
        lists = {name: list(value) for name, value in state.items() if isinstance(value, list)}
        return cls(dict(values), {**state, **copied, **lists})


class History:
    def __init__(self) -> None:
        self.past: deque[Snapshot] = deque(maxlen=DEPTH)
        self.future: deque[Snapshot] = deque(maxlen=DEPTH)

    def add(self, before: Snapshot) -> None:
        self.past.append(before)
        self.future.clear()

    def travel(self, now: Snapshot, *, back: bool) -> Snapshot | None:
        source, target = (self.past, self.future) if back else (self.future, self.past)
        if not source:
            return None
        target.append(now)
        return source.pop()
