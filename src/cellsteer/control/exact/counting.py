"""Bounds on how many of some literals hold, as assumptions for the solver."""

import numpy as np

from cellsteer.base.limits import MAX_CLAUSES
from cellsteer.circuits.cnf import TRUE, Formula, Literals, bound_size

_FIRST_CAP = 4
_ROOM = MAX_CLAUSES * 3 // 2  # For a formula together with all its counters.


class Counter:
    """Its clauses grow with the count, so it counts only as far as it has been asked."""

    def __init__(self, formula: Formula, literals: Literals) -> None:
        self._formula, self._literals = formula, literals
        self._above = literals[:0]

    def at_most(self, count: int) -> int | None:
        """Return the literal that says so, or None if the formula has no room for it."""
        if count >= len(self._literals):
            return TRUE
        if count >= len(self._above):
            cap = max(_FIRST_CAP, 1 << count.bit_length())
            if self._formula.clauses + bound_size(len(self._literals), cap) > _ROOM:
                return None
            self._above = self._formula.total(self._literals[None], cap, exact=False)
        return -int(self._above[count])


class Cores:
    """A lower bound on how many of some literals must hold, by the OLL algorithm of MaxSAT.

    At first each is assumed not to hold. A **core** is a set of assumptions that the solver shows
    cannot all be kept. Each costs one more literal, and is relaxed just enough to allow for that
    one. So the first solution has the fewest, unless there was no room for some counter.
    """

    def __init__(self, formula: Formula, literals: Literals) -> None:
        self._formula, self.found = formula, 0
        self._bounds: dict[int, tuple[Counter, int] | None] = dict.fromkeys((-literals).tolist())

    @property
    def assumptions(self) -> list[int]:
        return list(self._bounds)

    def relax(self, core: list[int]) -> None:
        self.found += 1
        passed = [bound for assumption in core if (bound := self._bounds.pop(assumption))]
        new = Counter(self._formula, -np.array(core, np.int32))
        for counter, count in [*passed, (new, 0)]:
            if (literal := counter.at_most(count + 1)) and literal != TRUE:
                self._bounds[literal] = counter, count + 1
