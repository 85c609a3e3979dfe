"""What becomes of an empty lattice, and so of the cells far from any pattern."""

import numpy as np

from cellsteer.rules.rule import Rule
from cellsteer.rules.transitions import Lookup


def background(rule: Rule, steps: int) -> int:
    """Return the state of an empty lattice after `steps`. Under chances it has none, so 0."""
    states = [0]
    while not rule.probabilistic and len(states) <= steps:
        if (state := _uniform_step(rule, states[-1])) in states:
            start = states.index(state)
            return states[start + (steps - start) % (len(states) - start)]
        states.append(state)
    return states[-1]


def _uniform_step(rule: Rule, state: int) -> int:
    transition, neighbours = rule.transition, len(rule.neighbourhood)
    if isinstance(transition, Lookup):  # Which may have a million neighbours.
        place = transition.weights(neighbours).sum() * transition.values[state, state]
        return int(transition.row(state)[place])
    cells = np.full((neighbours + 1, 1), state, np.uint8)
    return int(transition.outcomes_for(cells[0], cells[1:])[0])
