"""Rules of many states and any neighbourhood: their forms, their texts, and what is refused."""

import base64
import json
import operator
import re
import zlib
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsteer as cs
from cellsteer.rules import Rule

OFFSETS = st.one_of(
    st.lists(st.sampled_from(cells), min_size=1, max_size=4, unique=True).map(sorted)
    for cells in (
        [(x,) for x in (-6, -4, -2, -1, 1, 2, 3)],
        [each for each in product((-1, 0, 1), repeat=2) if any(each)],
        [(-2, 0), (0, -2), (0, 1), (0, 2), (2, 0)],
    )
)


def arbitrary(states, seed, chances, variety):
    """Return a function of any numbers, with so many different outputs."""
    rows = np.random.default_rng(seed).dirichlet(np.ones(states), variety)

    def output(*numbers):
        choice = zlib.crc32(np.array([seed, *numbers], np.int64)) // 7 % variety
        return rows[choice] if chances else choice % states

    return output


def assert_follows(rule, offsets, definition):
    """Check a rule on every arrangement of a cell and the neighbours that it was built with."""
    cases = np.array(list(product(range(rule.states), repeat=len(offsets) + 1)))[::3]
    by_offset = dict(zip(offsets, cases.T[1:], strict=True))
    around = [by_offset.get(tuple(at), 0 * cases[:, 0]) for at in rule.neighbourhood.offsets]
    outcomes = rule.transition.outcomes_for(cases[:, 0], np.array(around))
    found = rule.transition.chances[outcomes] if rule.probabilistic else outcomes
    assert np.allclose(found, [definition(cell, others) for cell, *others in cases])
    assert Rule.parse(str(rule)) == rule


FUNCTIONS = st.tuples(st.integers(2, 4), st.integers(0, 99), st.booleans(), st.integers(1, 4))


@pytest.fixture
def _asked_once(monkeypatch):
    monkeypatch.setattr("cellsteer.rules.functions._MOST_SECONDS", 0)


@pytest.mark.usefixtures("_asked_once")
class TestSpellings:
    @settings(derandomize=True, deadline=None, max_examples=60)
    @given(OFFSETS, FUNCTIONS, st.integers(1, 3))
    def test_a_function_of_counts_is_the_same_function_of_the_block(self, offsets, drawn, told):
        states, output = drawn[0], arbitrary(*drawn)
        places = tuple(np.transpose(offsets) + np.abs(offsets).max())

        def of_counts(cell, counts):
            return output(cell, *counts[1 : told + 1])

        def of_cells(cell, others):
            return of_counts(cell, np.bincount(others, minlength=states))

        shared = {"states": states, "neighbourhood": offsets}
        rule = Rule.from_counts(of_counts, **shared)
        assert rule == Rule.from_counts(of_counts, counted=range(1, states)[:told], **shared)
        assert rule == Rule.from_function(
            lambda block: of_cells(block.flat[block.size // 2], block[places]), **shared
        )
        assert_follows(rule, offsets, of_cells)

    @settings(derandomize=True, deadline=None, max_examples=60)
    @given(OFFSETS, FUNCTIONS)
    def test_a_neighbour_that_does_not_matter_leaves_the_rule_equal(self, offsets, drawn):
        states, output = drawn[0], arbitrary(*drawn)

        def of_block(block):
            middle = len(block) // 2
            cells = block[tuple(np.transpose(offsets[-3:]) + middle)]
            return output(block.flat[block.size // 2], *cells)

        rule = Rule.from_function(of_block, states=states, neighbourhood=offsets)
        assert rule == Rule.from_function(of_block, states=states, neighbourhood=offsets[-3:])
        assert_follows(rule, offsets, lambda cell, others: output(cell, *others[-3:]))


@pytest.mark.parametrize("number", [0, 1, 2**13, 2**26 - 2**13])
def test_a_wide_totalistic_number_is_its_function_of_counts(number):
    rule = Rule.from_wolfram(number, radius=2, totalistic=True, dimensions=2)
    assert rule == Rule.from_counts(lambda cell, counts: number >> cell + counts[1] & 1, radius=2)
    assert rule == Rule.parse(str(rule))


def test_counts_of_many_states_that_all_matter():
    rule = Rule.from_counts(lambda c, n: (c + n @ np.arange(24)) % 24, states=24, dimensions=1)
    assert_follows(rule, [(-1,), (1,)], lambda cell, others: (cell + sum(others)) % 24)


def test_a_rare_chance_beside_a_certainty_is_kept():
    assert Rule.from_counts(lambda *_: [1, 1e-17, 0], states=3, dimensions=1).probabilistic


def test_a_callable_needs_no_module():
    class Nameless:
        __module__ = None

        def __call__(self, row):
            return row.max()

    assert Rule.from_function(Nameless(), dimensions=1) == Rule.parse("W254")
    assert Rule.from_function(np.ndarray.max, dimensions=1) == Rule.parse("W254")
    assert Rule.from_function(operator.itemgetter(0), dimensions=1) == Rule.parse("W240")


def never(*_):
    pytest.fail("the function was called")


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: cs.run("sirs", [[0, 3]], steps=1), "cells[0, 1]=3 is not among the rule's 3"),
        (lambda: Rule.from_counts(lambda *_: 3, states=3), "a state from 0 to 2"),
        (lambda: Rule.from_counts(lambda *_: 0.5, states=3), "a state from 0 to 2"),
        (lambda: Rule.from_counts(lambda *_: {3: 1}, states=3), "each of the 3 states"),
        (lambda: Rule.from_counts(lambda *_: [0.5, 0.5], states=3), "each of the 3 states"),
        (lambda: Rule.from_counts(lambda *_: {0: 0.5, 2: 0.4}, states=3), "these sum to 0.9"),
        (lambda: Rule.from_counts(lambda *_: [1.5, -0.5]), "must be 0 or more"),
        (lambda: Rule.from_counts(lambda *_: [np.nan, 1]), "these sum to nan"),
        (lambda: Rule.from_function(never, radius=2), "33,554,432 entries"),
        (lambda: Rule.from_function(never, states=256, radius=500), "over 10^15 entries"),
        (lambda: Rule.from_counts(never, states=256, radius=500), "over 10^15 entries"),
        (lambda: Rule.from_counts(never, states=12), "counted="),
        (lambda: Rule.from_counts(never, states=4, radius=5), "counted="),
        (lambda: Rule.from_wolfram(1, states=256, radius=500), "past the limit"),
        (lambda: Rule.parse("bosco").table, "past the limit"),
        (lambda: Rule.from_counts(never, states=257), "states=257"),
        (lambda: Rule.from_counts(never, counted=2), "counted=2"),
        (lambda: Rule.from_counts(never, neighbourhood=[-1, 1], dimensions=2), "1-dimensional"),
        (lambda: Rule.from_counts(never, neighbourhood=[(0, 1)], dimensions=1), "2-dimensional"),
        (lambda: Rule.from_counts(never, neighbourhood="hexagonal", dimensions=1), "a ring has no"),
        (lambda: Rule.from_counts(never, neighbourhood=[1, 1]), "a cell twice"),
        (lambda: Rule.from_counts(never, neighbourhood=[0]), "offsets of other cells"),
        (lambda: Rule.from_counts(never, neighbourhood=[501]), "the furthest offset=501"),
        (lambda: Rule.from_wolfram(-1), "number=-1"),
        (lambda: Rule.from_wolfram(256), "numbers below 2^8"),
        (lambda: Rule.parse("life").with_noise(1.5), "noise=1.5"),
        (lambda: Rule.parse("life").with_parameters(p=1), "no named model"),
        (lambda: Rule.parse("sirs").with_legend(colours=["red"] * 3), "'#117733'"),
    ],
)
def test_mistakes_are_named(call, reason):
    with pytest.raises(cs.InputError, match=re.escape(reason)):
        call()


COUNTS = {
    "block": [1, 0, 0, 0, 1],
    "chances": [[0.5, 0.25, 0.25], [1.0, 0.0, 0.0]],
    "values": [[0, 1, 1], [0, 0, 0], [0, 0, 0]],
    "starts": [0, 3, 4],
    "outcomes": [0, 1, 0, 1, 1],
}
TREE = {"block": [1, 0, 0], "reads": [-1, 0], "nodes": [[1, 1, 1], [0, 1, 2]]}


def encoded(kind, content):
    text = json.dumps([kind, content], separators=(",", ":"))
    return "table1:" + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode().rstrip("=")


def test_the_tables_that_are_damaged_below_are_sound():
    assert Rule.parse(encoded("counts", COUNTS)).states == 3
    assert cs.run(encoded("tree", TREE), [0, 1, 2], steps=1).tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    "text",
    [
        *[
            encoded("counts", COUNTS | damage)
            for damage in [
                *[{"outcomes": [0, 1, 0, 1, last]} for last in (2, -1, 256, 0.5, "1", 2**70)],
                *[{"chances": [[1.0, 0.0, 0.0], row]} for row in ([0.5] * 3, [2.0, -1.0, 0.0])],
                *[{"chances": each} for each in ([[np.nan] * 3] * 2, [[0.5] * 2] * 2, [], 1)],
                *[{"block": each} for each in ([1, 0, 1, 1], [1, 1, 1], [[1, 0, 1]], [], 1)],
                *[{"values": [row, [0] * 3, [0] * 3]} for row in ([0, 1, 2], [0, -1, 1], [1] * 3)],
                {"block": [0, 0, 0], "starts": [0, 1, 2], "outcomes": [0, 1, 0]},
                {"block": [1] + [0] * 1001 + [1]},
                {"outcomes": [0, 1, 0, 1]},
                {"starts": [0, 4, 3]},
                {"more": 1},
            ]
        ],
        *[
            encoded("tree", TREE | damage)
            for damage in [
                *[{"reads": each} for each in ([-1, 1], [0, 0], [-1], [[-1, 0]])],
                *[{"nodes": [[1, 1, last], [0, 1, 2]]} for last in (2, -1)],
                {"nodes": [[1, 1, 1], [0, 1, 3]]},
                {"nodes": [[[1], [1], [1]], [[0], [1], [2]]]},
            ]
        ],
        encoded("arrangements", COUNTS),
        encoded("graph", COUNTS),
        encoded("counts", []),
        encoded("counts", COUNTS)[:-4],
        encoded("counts", COUNTS) + "AAAA",
        "table1:",
        "table1:é",
    ],
    ids=lambda _: "",
)
def test_a_damaged_table_is_refused(text):
    with pytest.raises(cs.InputError, match="damaged or cut short"):
        Rule.parse(text)


@pytest.mark.parametrize(
    ("function", "states", "counted"),
    [
        (lambda cell, counts: 2 if counts[2] else 1 if counts[1] else cell, 3, [1]),
        (lambda cell, counts: counts / 8, 12, lambda cell: cell),
        (lambda cell, counts: 1 if counts[37] >= 6 else cell, 50, [1]),
    ],
)
def test_a_function_that_reads_an_uncounted_state_is_refused(function, states, counted):
    with pytest.raises(cs.InputError, match="counted= must list"):
        Rule.from_counts(function, states=states, counted=counted)


def test_the_uncounted_states_may_be_summed():
    def rest(cell, counts):
        return {0: (counts[[0, 2, 3]] / 8).sum(), 1: counts[1] / 8}

    assert Rule.from_counts(rest, states=4, counted=1) == Rule.from_counts(rest, states=4)


@pytest.mark.parametrize(
    "function",
    [lambda cell, counts: counts[2] > 1, lambda cell, counts: (cell + 1) % 3, lambda block: 0],
)
def test_forgotten_states_and_wrong_arguments_are_named(function):
    with pytest.raises(cs.InputError, match="states="):
        Rule.from_counts(function)
