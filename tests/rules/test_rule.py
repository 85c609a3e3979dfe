"""The rule as a value, and rules from tables and functions."""

import copy
import pickle
import random
import re
from collections import defaultdict
from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellsteer.base.errors import InputError
from cellsteer.rules import Rule, as_rule

LIFE = Rule.parse("life")
NOISY = Rule.from_table(np.linspace(0, 1, 10))


def entries(size, values):
    return st.lists(values, min_size=size, max_size=size).map(np.array)


def bits(size):
    return st.binary(min_size=size // 8, max_size=size // 8).map(
        lambda packed: np.unpackbits(np.frombuffer(packed, np.uint8))
    )


def least_image(code):
    block = np.array([int(bit) for bit in f"{code:09b}"]).reshape(3, 3)
    images = [np.rot90(side, turns) for side in (block, block.T) for turns in range(4)]
    return min(int("".join(map(str, image.ravel())), 2) for image in images)


CODES = np.arange(512)
VON_NEUMANN, HEXAGONAL = 0b010_101_010, 0b110_101_011
SYMMETRIES = [
    CODES,
    np.array([least_image(code) for code in range(512)]),
    CODES & (VON_NEUMANN | 16),
    *[(CODES & 16) + np.bitwise_count(CODES & cells) for cells in (VON_NEUMANN, HEXAGONAL)],
]
CHANCES = st.floats(-0.0, 1)
TABLES = st.one_of(
    *[bits(size) for size in (8, 32, 128)],
    st.builds(np.take, bits(512), st.sampled_from(SYMMETRIES)),
    entries(10, CHANCES),
    entries(18, CHANCES | st.sampled_from([0, 1])).map(lambda table: table.reshape(2, 9)),
)
ORDERS = st.sampled_from([("parallel",), ("serial",)]) | st.tuples(st.just("mixed"), CHANCES)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TABLES, ORDERS)
def test_every_rule_round_trips_through_its_text(table, order):
    rule = Rule.from_table(table).with_update(*order)
    assert Rule.parse(str(rule)) == rule


@settings(derandomize=True, deadline=None, max_examples=30)
@given(bits(512))
def test_an_isotropic_rule_is_never_spelled_as_a_map(outputs):
    assert str(Rule.from_table(outputs[SYMMETRIES[1]])).startswith("B")


@pytest.mark.parametrize(
    ("text", "dimensions", "radius", "dtype", "update", "chance", "random"),
    [
        ("life", 2, 1, np.uint8, "parallel", 1.0, False),
        ("MLE3s", 2, 1, np.uint8, "serial", 1.0, True),
        ("W31@m0.3", 1, 1, np.uint8, "mixed", 0.3, True),
        ("hex:0000ffff", 1, 2, np.uint8, "parallel", 1.0, False),
        ("gkl@m1", 1, 3, np.uint8, "parallel", 1.0, False),
        (str(NOISY), 2, 1, np.float64, "parallel", 1.0, True),
    ],
)
def test_attributes(text, dimensions, radius, dtype, update, chance, random):
    rule = Rule.parse(text)
    assert (rule.dimensions, rule.radius) == (dimensions, radius)
    assert rule.table.shape == (2 ** (2 * radius + 1) ** dimensions,)
    assert rule.table.dtype == dtype
    assert rule.probabilistic == (dtype == np.float64)
    assert (rule.update, rule.update_probability, rule.random) == (update, chance, random)


def test_rules_with_other_dynamics_differ():
    texts = ["B/S", "W0", "W0@s", "W0@m0.3", "W0@m0.4", "W1"]
    assert len({Rule.parse(text) for text in texts}) == len(texts)
    assert LIFE != "B3/S23"


def test_negative_zero_is_zero():
    assert Rule.from_table([-0.0] + [0.5] * 9) == Rule.from_table([0] + [0.5] * 9)
    assert str(LIFE.with_update("mixed", -0.0)) == "B3/S23@m0"


def test_count_table_is_by_cell_then_neighbours():
    assert np.argwhere(LIFE.count_table).tolist() == [[0, 3], [1, 2], [1, 3]]
    assert np.array_equal(NOISY.count_table[1], np.linspace(0, 1, 10)[1:])
    assert Rule.from_table(LIFE.count_table) == LIFE
    for text in ("B2-a/S12", "B2/S3V", "B2/S34H", "W0"):
        assert Rule.parse(text).count_table is None


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_a_widened_table_ignores_its_outer_cells(radius):
    rows = product((0, 1), repeat=2 * radius + 1)
    expected = [row[radius - 1] ^ (row[radius] | row[radius + 1]) for row in rows]
    assert Rule.parse("W30").table_at(radius).tolist() == expected
    assert Rule.from_table(expected) == Rule.parse("W30")


@pytest.mark.parametrize(
    "duplicate", [lambda rule: pickle.loads(pickle.dumps(rule)), copy.deepcopy]
)
@pytest.mark.parametrize("rule", [LIFE.with_update("mixed", 1 / 3), NOISY])
def test_a_rule_and_its_copies_cannot_change(rule, duplicate):
    assert duplicate(rule) == rule
    for each in (rule, duplicate(rule)):
        for table in (each.table, each.count_table, Rule.parse("W30").table_at(3)):
            with pytest.raises(ValueError, match="WRITEABLE"):
                table.flags.writeable = True
        with pytest.raises(AttributeError):
            each.table = np.zeros(512)


def test_a_rule_keeps_its_own_copy_of_a_table():
    table = LIFE.table.copy()
    rule = Rule.from_table(table, update="serial")
    table[:] = 0
    assert rule == Rule.parse("life@s")


def test_repr_is_the_call_that_builds_the_rule():
    assert repr(Rule.parse("H3H23s")) == "Rule.parse('B3/S23@s')"


def test_as_rule_takes_a_rule_or_its_text():
    assert as_rule(LIFE) is LIFE
    assert as_rule("life") is as_rule("life")
    assert as_rule("23/3") == LIFE


def test_a_function_sees_each_block_in_reading_order():
    seen = []

    def north_east(block):
        seen.append(block.tobytes())
        return block[0, 2]

    assert np.array_equal(Rule.from_function(north_east).table, CODES >> 6 & 1)
    assert len(set(seen)) == 512


RNG = np.random.default_rng(0)


class Noisy:
    def __init__(self):
        self.rng = random.Random(0)

    def output(self, cells):
        return cells.all() and self.rng.random() > 1e-12


@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize(
    "function",
    [
        lambda cells: int(random.random() < 0.8 * cells.flat[0]),
        lambda _: random.SystemRandom().random() < 0.5,
        lambda _: random.random() < 1e-12,
        lambda _: np.random.random() < 1e-12,  # noqa: NPY002
        lambda _: RNG.random() < 1e-12,
        partial(lambda rng, _: rng.random() < 1e-12, np.random.RandomState(0)),
        Noisy().output,
    ],
)
def test_a_function_that_tosses_a_coin_is_refused_however_rare_the_outcome(function, dimensions):
    with pytest.raises(InputError, match="return the probability"):
        Rule.from_function(function, dimensions=dimensions)


def test_a_random_table_that_keeps_its_draws_is_a_rule():
    drawn = defaultdict(lambda: RNG.integers(2))
    rule = Rule.from_function(lambda block: drawn[block.tobytes()])
    assert rule.table.tolist() == list(drawn.values())


def test_functions_may_return_booleans_arrays_of_one_number_and_probabilities():
    assert Rule.from_function(lambda block: block.sum() >= 5) == Rule.parse("MGE5")
    assert Rule.from_function(lambda block: np.where(block[1, 1], 1, 0)) == Rule.parse("I")
    assert Rule.from_function(np.mean) == Rule.from_table(np.arange(10) / 9)
    assert Rule.from_function(lambda row: row[1], dimensions=1, radius=2) == Rule.parse("W240")


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: as_rule(110), "rule=110 is not a rule's text"),
        (lambda: as_rule([0, 1]), "Rule.from_table"),
        (lambda: as_rule(None), "rule=None"),
        (lambda: Rule("life"), "use Rule.parse"),
        (lambda: Rule.from_table([0] * 9), "shape (9,)"),
        (lambda: Rule.from_table(np.zeros((2, 4))), "shape (2, 4)"),
        (lambda: Rule.from_table([0] * 7 + [2]), "table[7]=2"),
        (lambda: Rule.from_table([np.nan] * 10), "table[0]=nan"),
        (lambda: Rule.from_function("life"), "cannot be called"),
        (lambda: Rule.from_function(np.sum), "for [[0, 0, 0], [0, 0, 0], [0, 1, 1]]"),
        (lambda: Rule.from_function(lambda block: None), "returned None"),
        (lambda: Rule.from_function(lambda block: block[1]), "it must return 0, 1"),
        (lambda: Rule.from_function(np.max, dimensions=3), "dimensions=3"),
        (lambda: Rule.from_function(np.max, radius=501), "radius=501"),
        (lambda: Rule.parse("gkl").table_at(2), "radius=2"),
        (lambda: LIFE.with_update("async"), "update='async'"),
        (lambda: LIFE.with_update("mixed", np.nan), "update_probability=nan"),
        (lambda: LIFE.with_update("serial", 0.5), "takes no probability"),
    ],
)
def test_mistakes_are_named(call, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        call()
