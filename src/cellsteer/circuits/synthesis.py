"""Turn a truth table into gates.

The first variable is the most significant bit of a table's index. None marks an entry that no
neighbourhood can reach, whose value is free.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from cellsteer.circuits.gates import Builder, Wire

Table: TypeAlias = Sequence[int | None]


def expand(builder: Builder, variables: Sequence[Wire], table: Table) -> Wire:
    """Return a wire that carries the entry of `table` that `variables` index (Shannon)."""
    if 1 not in table:
        return builder.zero
    if 0 not in table:
        return builder.one
    first, *rest = variables
    if_clear, if_set = table[: len(table) // 2], table[len(table) // 2 :]
    if shared := _merged(if_clear, if_set):
        return expand(builder, rest, shared)
    if shared := _merged(if_clear, [None if entry is None else 1 - entry for entry in if_set]):
        return builder.differ(first, expand(builder, rest, shared))
    return builder.select(first, expand(builder, rest, if_set), expand(builder, rest, if_clear))


def polynomial(
    builder: Builder, variables: Sequence[Wire], term: Callable[[int], Wire | None], index: int = 0
) -> Wire | None:
    """Return the exclusive or of `term(i)` for every i whose set bits are all set in `variables`.

    Any table is such a sum, which takes two gates for each term where a choice would take three.
    It is built depth first, so that few words are alive at once.
    """
    if not variables:
        return term(index)
    always = polynomial(builder, variables[1:], term, 2 * index)
    if_set = polynomial(builder, variables[1:], term, 2 * index + 1)
    if always is None or if_set is None:
        return always
    return builder.gate("xor", always, builder.gate("and", variables[0], if_set))


def _merged(left: Table, right: Table) -> Table | None:
    """Return one table that agrees with both, if there is one."""
    pairs = list(zip(left, right, strict=True))
    if (0, 1) in pairs or (1, 0) in pairs:
        return None
    return [b if a is None else a for a, b in pairs]
