"""Every way of stepping a batch of starts ends where the reference does."""

import numpy as np
import pytest
from evolution.truths import MOORE, VON_NEUMANN, Lookup, line, prediction
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsteer as cs
from cellsteer.engines.job import Job
from cellsteer.engines.trials import Tables, space_for
from cellsteer.evolution.problems import Problem
from cellsteer.rules import neighbourhoods
from cellsteer.rules.spaces import RuleSpace
from examples import seeds

TABLES = {
    **{f"radius {radius}": (line(radius), 2) for radius in (1, 2, 3, 4)},
    "gaps within radius 3": ([(-3,), (1,)], 2),
    "gaps within radius 4": ([(-1,), (2,), (4,)], 2),
    "far along a ring": ([(-7,), (1,), (5,)], 2),
    "moore": (MOORE, 2),
    "von neumann": (VON_NEUMANN, 2),
    "corner": ([(-1, 1), (0, 1), (1, 0)], 2),
    "knight": ([(-2, 1), (1, 2), (0, -1)], 2),
    "nine cells far apart": ([*MOORE[1:], (2, 0)], 2),
    "3 states": (line(2), 3),
    "4 states": (line(2), 4),
    "4 states at radius 1": (line(1), 4),
    "3 states on a lattice": (VON_NEUMANN, 3),
    "3 states in six cells": ([*VON_NEUMANN, (1, 1)], 3),
    "4 states on a lattice": (VON_NEUMANN, 4),
}
OTHERS = {
    "ten cells": ([*line(4), (5,)], 2),
    "radius 5": (line(5), 2),
    "3 states at radius 3": (line(3), 3),
    "5 states": ([(-1, 0), (0, 1)], 5),
}
sides = st.tuples(st.integers(1, 13), st.integers(1, 7))
calms = st.sampled_from([0, 0.9])


def assert_ends_as(rule, steps, states, shape, seed):
    options = {"size": shape, "steps": len(steps) - 1, "samples": 70, "rng": seed}
    assert cs.score(rule, prediction(steps, states), **options).value == 1
    assert cs.score(rule, prediction(steps, states, spoil=seed), **options).value == 0


@pytest.mark.parametrize("name", TABLES | OTHERS)
@settings(max_examples=6)
@given(sides, st.integers(0, 19), calms, seeds)
def test_a_rule_ends_where_the_reference_does(name, sides, steps, calm, seed):
    truth = Lookup(*(TABLES | OTHERS)[name], seed, calm)
    shape = sides[: truth.rule.dimensions]
    assert_ends_as(truth.rule, [truth.step] * (steps + 1), truth.states, shape, seed)


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_so_it_does_at_every_small_size_in_odd_and_even_steps(name):
    truth = Lookup(*TABLES[name], 0)
    for sides in np.ndindex((13,) if truth.rule.dimensions == 1 else (6, 5)):
        for steps in (2, 3):
            shape = tuple(side + 1 for side in sides)
            assert_ends_as(truth.rule, [truth.step] * (steps + 1), truth.states, shape, steps)


@pytest.mark.parametrize("name", TABLES | OTHERS)
def test_small_rules_are_scored_as_tables(name):
    assert (space_for(Lookup(*(TABLES | OTHERS)[name], 0).rule) is None) == (name in OTHERS)


@pytest.mark.parametrize("name", TABLES)
def test_a_genome_is_stepped_as_the_rule_that_it_spells(name):
    truth, other = (Lookup(*TABLES[name], seed) for seed in (1, 2))
    space = RuleSpace(neighbourhoods.checked(truth.offsets, None, None), truth.states)
    assert space.holds(truth.rule)
    genomes = np.array([space.table_of(each.rule) for each in (truth, other)])
    assert space.rule_of(genomes[0]) == truth.rule
    shape = (11, 6)[: truth.rule.dimensions]
    problem = Problem.checked(prediction([truth.step] * 4, truth.states), shape, 3)
    tables, starts = Tables(np.array([genomes, genomes[::-1]]), space), problem.graded_starts(1, 0)
    solved = problem.successes(tables, np.uint64([1, 2]), 100, starts, Job(True, 1, None))
    assert (solved == 100).tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize("offsets", [line(1), VON_NEUMANN], ids=["ring", "lattice"])
@settings(max_examples=8)
@given(sides, st.integers(0, 3), st.integers(0, 3), st.integers(0, 8), seeds)
def test_a_schedule_gives_each_rule_its_steps(offsets, sides, first, second, steps, seed):
    a, b, c = (Lookup(offsets, 3, seed + number) for number in range(3))
    schedule = cs.Schedule([(a.rule, first), (b.rule, second), (c.rule, 1)])
    turns = [a.step] * first + [b.step] * second + [c.step] * 9
    assert_ends_as(schedule, turns[: steps + 1], 3, sides[: a.rule.dimensions], seed)


@pytest.mark.parametrize("states", [2, 3, 4, 5])
@pytest.mark.parametrize("shape", [(5,), (3, 4)])
def test_a_rule_may_read_no_neighbour(states, shape):
    def following(cells, counts=None):
        return (cells + 1) % states

    rule = cs.Rule.from_counts(following, states=states, dimensions=len(shape), counted=[])
    assert_ends_as(rule, [following] * 4, states, shape, 0)
