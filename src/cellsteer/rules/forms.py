"""Between a two-state rule's table by block, and the smallest form that has its dynamics."""

from functools import cache
from typing import TypeAlias

import numpy as np

from cellsteer.rules.neighbourhoods import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood, line
from cellsteer.rules.tables import LINE_SIZES, Partition, Table
from cellsteer.rules.transitions import Arrangements, Counts, Transition

Form: TypeAlias = tuple[Neighbourhood, type[Transition]]

# The forms that are tried, in order, by dimensions.
_FORMS: dict[int, list[Form]] = {
    1: [(line(radius), Arrangements) for radius in LINE_SIZES],
    2: [
        *((neighbours, Counts) for neighbours in (MOORE, VON_NEUMANN, HEXAGONAL)),
        *((neighbours, Arrangements) for neighbours in (VON_NEUMANN, HEXAGONAL, MOORE)),
    ],
}


def smallest(table: Table, dimensions: int, radius: int) -> tuple[Neighbourhood, Transition]:
    """Return the first form that expresses a table over the blocks of `radius`."""
    return next(
        (neighbourhood, kind(outputs.reshape(2, -1)))
        for neighbourhood, kind in _FORMS[dimensions]
        if (outputs := _entries((neighbourhood, kind), 2, radius).condense(table)) is not None
    )


def by_block(neighbourhood: Neighbourhood, transition: Transition, radius: int) -> Table:
    """Return the output for each code of the blocks of `radius`."""
    entries = _entries((neighbourhood, type(transition)), transition.states, radius)
    return entries.expand(transition.outputs)


@cache
def _entries(form: Form, states: int, radius: int) -> Partition:
    """Class the codes of blocks by their place in the outputs of a transition of this form."""
    neighbourhood, kind = form
    seen = neighbourhood.block(radius).ravel()
    blocks = np.indices((states,) * seen.size).reshape(seen.size, -1)
    weights, values = kind.terms(states, len(neighbourhood))
    entries = weights @ values[blocks[seen]]
    return Partition(blocks[seen.size // 2] * (entries.max() + 1) + entries)
