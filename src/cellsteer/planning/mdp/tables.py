"""Gymnasium's tables: P[state][action] lists (probability, next state, reward, terminated)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from cellsteer.base.checks import flag, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_VALUE, require_memory
from cellsteer.planning.mdp import arrays
from cellsteer.planning.mdp.process import Process

_BYTES_A_PAIR = 64


def table_of(source: Any) -> Mapping[Any, Any] | None:
    """Return the table that `source` is or, as an environment, holds."""
    if hasattr(source, "unwrapped"):
        if not hasattr(source.unwrapped, "P"):
            raise InputError(f"{source.unwrapped} has no table P; give transitions and rewards")
        source = source.unwrapped.P
    if isinstance(source, Mapping) and not source:
        raise InputError("the table of transitions is empty; give it a state")
    return source if isinstance(source, Mapping) else None


def checked_process(table: Mapping[Any, Any], rewards: object, terminals: ArrayLike) -> Process:
    """Return the process, with one last state to which every terminated step leads.

    An action that a state does not list is forbidden.
    """
    if rewards is not None:
        raise InputError("a Gymnasium table holds its own rewards; leave out rewards")
    end = len(table)
    outcomes = [*_outcomes(table), (end, 0, end, 1.0, 0.0)]
    states, ways, targets, chances, gains = map(np.array, zip(*outcomes, strict=True))
    actions = int(ways.max()) + 1
    require_memory(_BYTES_A_PAIR * end * actions, "the table", "number the actions from 0")
    rows, count = states * actions + ways, (end + 1) * actions
    transitions = sparse.csr_array((chances, (rows, targets)), shape=(count, end + 1))
    means = np.where(
        np.bincount(rows, None, count), np.bincount(rows, chances * gains, count), -np.inf
    )
    ending = np.append(arrays.checked_terminals(terminals, end), True)
    return arrays.checked_process(transitions, means.reshape(-1, actions), ending, None)


def _outcomes(table: Mapping[Any, Any]) -> Iterator[tuple[int, int, int, float, float]]:
    end = len(table)
    for key, moves in table.items():
        state = whole_number("the table's state", key, 0, end - 1)
        try:
            for way, listed in moves.items() if isinstance(moves, Mapping) else enumerate(moves):
                action = whole_number("action", way)
                for chance, target, reward, terminated in listed:
                    there = whole_number("next state", target, 0, end - 1)
                    yield (
                        state,
                        action,
                        end if flag("terminated", terminated) else there,
                        real_number("probability", chance, 0),
                        real_number("reward", reward, -MAX_VALUE, MAX_VALUE),
                    )
        except InputError as error:
            raise InputError(f"in transitions[{state}], {error}") from None
        except (TypeError, ValueError) as error:
            raise InputError(
                f"transitions[{state}] is not as in Gymnasium's tables; give each action a list "
                "of (probability, next state, reward, terminated)"
            ) from error
