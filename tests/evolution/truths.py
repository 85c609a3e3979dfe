"""Rules whose every step the tests can work out, and tasks that demand those steps."""

import itertools
from functools import reduce

import numpy as np
import reference

import cellsteer as cs


def line(radius):
    return [(x,) for x in range(-radius, radius + 1) if x]


MOORE = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]
VON_NEUMANN = [(-1, 0), (0, -1), (0, 1), (1, 0)]


class Lookup:
    """A random table with an axis for the cell, and then one for each neighbour."""

    def __init__(self, offsets, states, seed, calm=0.0):
        """In the share `calm` of its cases a cell stays as it is, so that starts may settle."""
        rng, shape = np.random.default_rng(seed), (states,) * (len(offsets) + 1)
        self.offsets, self.states = np.array(offsets), states
        own = np.indices(shape, sparse=True)[0]
        self.table = np.where(rng.random(shape) < calm, own, rng.integers(0, states, shape))
        places = tuple(np.vstack([0 * self.offsets[0], offsets]).T + np.abs(offsets).max())
        self.rule = cs.Rule.from_function(
            lambda block: self.table[tuple(block[places])], states=states, neighbourhood=offsets
        )

    def step(self, starts):
        """Take a parallel step of (count, *shape) cells."""
        offsets = np.pad(self.offsets, ((0, 0), (1, 0)))
        return self.table[starts, *reference.neighbours(starts, offsets, "periodic")]


class Question:
    """A task made of functions, and of whatever else it states."""

    def __init__(self, endings, **stated):
        vars(self).update(endings=endings, **stated)


def prediction(steps, states, spoil=None):
    """Return the task of ending where these functions lead in turn, or else one cell away."""

    def endings(starts):
        frames = np.array(list(itertools.accumulate(steps, lambda c, f: f(c), initial=starts))[-2:])
        if spoil is not None:
            cells = frames[spoil % 2].reshape(len(starts), -1)
            cells[:, spoil % cells.shape[1]] = (cells[:, spoil % cells.shape[1]] + 1) % states
        return [tuple(frames)]

    def starts(shape, count, difficulty, rng):
        return rng.integers(0, states, (count, *shape))

    return Question(endings, starts=starts, states=states)


def all_cells(shape, states):
    return np.array(list(np.ndindex((states,) * np.prod(shape)))).reshape(-1, *shape)


def transitions(outputs, states, rule, noise):
    """Return the matrix of one step over `all_cells`, given the parallel step of each."""
    outputs = outputs.reshape(len(outputs), -1)
    size = outputs.shape[1]
    cells = all_cells((size,), states)
    hit, same = outputs[:, None] == cells, cells[:, None] == cells  # (from, to, site)
    updated = np.where(hit, 1 - noise, noise / (states - 1))
    if rule.update in ("parallel", "mixed"):
        turn = rule.update_probability
        return (turn * updated + (1 - turn) * same).prod(axis=2)
    sites = [updated[..., at] * np.delete(same, at, axis=2).all(axis=2) for at in range(size)]
    if rule.update == "serial":
        return np.linalg.matrix_power(np.mean(sites, axis=0), size)
    return np.mean([reduce(np.matmul, order) for order in itertools.permutations(sites)], axis=0)
