"""Choose a rule's stepper: that of its family, which takes the rule as data, or one of its own.

A rule runs as data until it has cost as much as a compilation, or is about to. Both steppers give
the same bits, so the choice changes only the time.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.circuits.families import (
    Family,
    Terms,
    family_circuit,
    mapping_circuit,
    own_circuit,
    rule_data,
)
from cellsteer.circuits.steppers import MAPPED_PLANES, compile_mapper, compile_stepper, is_stored
from cellsteer.jit.cache import digest
from cellsteer.jit.words import WORD_BYTES
from cellsteer.rules import Rule

_SECONDS_TO_COMPILE = 0.5
_SECONDS_TO_LOAD = 1e-3
_SECONDS_A_GATE = 1e-10 / WORD_BYTES  # On one byte; a rough figure for a recent processor.

# Kernels hold bare addresses, so no stepper is ever freed.
_own_steppers: dict[str, Any] = {}


class Stepper(NamedTuple):
    address: int
    data: NDArray[np.int64]


def stepper_for(rule: Rule, seconds: float = _SECONDS_TO_COMPILE) -> Stepper:
    """Return the best stepper for a deterministic rule, and a job that takes `seconds` as data."""
    return _usage(rule).stepper(seconds)


def own_stepper(rule: Rule, east: int = 1) -> Stepper:
    """Compile a deterministic rule's own circuit, for cells whose neighbour is `east` bytes on."""
    if (name := _name(rule, east)) not in _own_steppers:
        _own_steppers.setdefault(name, compile_stepper(name, own_circuit(rule), east))
    return Stepper(_own_steppers[name].address, np.zeros(0, np.int64))


def mapper_for(table: NDArray[np.uint8], outputs: int) -> int:
    """Return the address of what writes some bits of `table[state, answer]` for every cell."""
    if (name := f"mapper_{outputs}_{digest(table.tobytes())}") not in _own_steppers:
        circuit = mapping_circuit(table, outputs, inputs=MAPPED_PLANES + 1)
        _own_steppers.setdefault(name, compile_mapper(name, circuit))
    return int(_own_steppers[name].address)


def _name(rule: Rule, east: int) -> str:
    return f"rule_{digest(f'{rule.dimensions} {east}'.encode(), rule.table.tobytes())}"


def as_data(family: Family, tables: NDArray[np.integer]) -> Stepper:
    """Return a family's stepper, with data for each of `tables`."""
    return Stepper(_family_stepper(family).address, rule_data(family, tables, _terms(family)))


@cache
def seconds_a_byte(family: Family) -> float:
    """Estimate what a family's stepper spends on eight cells."""
    return family_circuit(family, _terms(family)).cost() * _SECONDS_A_GATE


def _terms(family: Family) -> Terms:
    """Tabulating the functions of two cells halves a circuit, which repays it in a large one."""
    return Terms.SINGLES if family.counting or len(family.neighbourhood) <= 4 else Terms.PAIRS


@cache
def _family_stepper(family: Family) -> Any:
    circuit = family_circuit(family, _terms(family))
    return compile_stepper(f"family_{digest(repr(circuit).encode())}", circuit)


@dataclass
class _Usage:
    """One deterministic rule, and the time that this process has spent on it."""

    rule: Rule
    seconds: float = 0.0

    @cached_property
    def _as_data(self) -> Stepper:
        return as_data(Family.of(self.rule), self.rule.table)

    @cached_property
    def _stored(self) -> bool:
        return is_stored(_name(self.rule, 1))

    @cached_property
    def _own(self) -> Stepper:
        return own_stepper(self.rule)

    def stepper(self, seconds: float) -> Stepper:
        self.seconds += seconds
        stored = self.seconds > _SECONDS_TO_LOAD and self._stored
        return self._own if stored or self.seconds >= _SECONDS_TO_COMPILE else self._as_data


_usage = lru_cache(maxsize=4096)(_Usage)
