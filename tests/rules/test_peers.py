"""Tables, proved by stepping with them beside Golly and CellPyLib."""

import base64
import random
import re
from itertools import product

import numpy as np
import pytest
from oracles import bgolly, needs_bgolly

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.rules import Rule

LETTERS = ["", "ce", "cekain", "cekainyqjr", "cekainyqjrtwz", "cekainyqjr", "cekain", "ce", ""]
HENSEL_CLASSES = [f"{count}{letter}" for count in range(9) for letter in LETTERS[count]]
TORUS = np.random.default_rng(0).integers(0, 2, (75, 82), np.uint8)


def codes(cells):
    """Read each cell's 3x3 block as a binary number."""
    blocks = [np.roll(cells, (-dy, -dx), (0, 1)) for dy, dx in product((-1, 0, 1), repeat=2)]
    return np.tensordot(2 ** np.arange(8, -1, -1), blocks, 1)


def stepped(rule, cells, steps):
    for _ in range(steps):
        cells = rule.table[codes(cells)]
    return cells


def random_map(size, seed):
    bits = np.random.default_rng(seed).integers(0, 2, size)
    bits[0] = 0
    return "MAP" + base64.b64encode(np.packbits(bits)).decode()


def test_one_step_of_the_torus_reads_every_entry_of_a_table():
    assert np.unique(codes(TORUS)).size == 512


@needs_bgolly
@pytest.mark.parametrize(
    "text",
    [
        *["B3/S23", "b36s23", "S23/B3", "23/3", "/2", "B234", "B1357/S02468", "B3/23", "3/S23"],
        *["B2/S013V", "B134/S24v", "B2/S34H", "B1356/S025h", "34/2H"],
        *["B2-a/S12", "B2ce3-jr_S1e4z", "B2cin3aejkq4j5-eknr6k7c/S12cei3-aciy4aiknqrz5cq6a7e"],
        *[random_map(size, seed) for size in (32, 512) for seed in range(3)],
    ],
)
@pytest.mark.parametrize("steps", [1, 3])
def test_golly_steps_alike_given_the_text_or_our_spelling_of_it(text, steps):
    rule = Rule.parse(text)
    ours = stepped(rule, TORUS, steps)
    assert np.array_equal(ours, bgolly(text, TORUS, steps))
    assert np.array_equal(ours, bgolly(str(rule), TORUS, steps))


@needs_bgolly
@pytest.mark.parametrize("term", HENSEL_CLASSES)
def test_each_hensel_class_is_gollys(term):
    text = f"B{term}/S{term[0]}-{term[1]}"
    assert np.array_equal(stepped(Rule.parse(text), TORUS, 1), bgolly(text, TORUS, 1))


@needs_bgolly
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 2), (5, 7), (16, 16), (33, 130)])
@pytest.mark.parametrize("steps", [0, 2])
def test_the_oracle_keeps_cells_in_place_on_any_torus(shape, steps):
    cells = np.random.default_rng(1).integers(0, 2, shape, np.uint8)
    text = random_map(512, seed=7)
    assert np.array_equal(stepped(Rule.parse(text), cells, steps), bgolly(text, cells, steps))


def test_every_wolfram_number_is_cellpylibs():
    cellpylib = pytest.importorskip("cellpylib")
    rows = np.array(list(product((0, 1), repeat=3)))
    for number in range(256):
        expected = [cellpylib.nks_rule(row, number) for row in rows]
        assert Rule.parse(f"W{number}").table.tolist() == expected


@pytest.mark.parametrize(("number", "radius"), [(1436965290, 2), (256, 2), (3**80, 3)])
def test_the_advice_for_a_wide_wolfram_number_is_cellpylibs_rule(number, radius):
    cellpylib = pytest.importorskip("cellpylib")
    with pytest.raises(InputError, match=f"at radius {radius}") as refusal:
        Rule.parse(f"W{number}")
    advised = Rule.parse(re.search(r"hex:\w+", str(refusal.value))[0])
    rows = np.array(list(product((0, 1), repeat=2 * radius + 1)))
    assert advised.table_at(radius).tolist() == [cellpylib.nks_rule(row, number) for row in rows]


def cellpylib_history(ring, radius, next_state):
    cellpylib = pytest.importorskip("cellpylib")
    return cellpylib.evolve(ring[None], 4, lambda row, *_: next_state(cellpylib, row), r=radius)


@pytest.mark.parametrize(("number", "radius"), [(1436965290, 2), (3**80, 3), (7**180, 4)])
def test_a_wolfram_number_of_any_radius_runs_as_in_cellpylib(number, radius):
    ring = np.random.default_rng(0).integers(0, 2, 200)
    expected = cellpylib_history(ring, radius, lambda cpl, row: cpl.nks_rule(row, number))
    rule = Rule.from_wolfram(number, radius=radius)
    assert rule == Rule.parse(f"W{number},R{radius}")
    assert np.array_equal(cs.history(rule, ring, steps=3), expected)


@pytest.mark.parametrize(("states", "radius"), [(2, 2), (2, 9), (3, 1), (4, 2), (3, 6), (30, 1)])
def test_a_totalistic_number_runs_as_in_cellpylib(states, radius):
    number = random.Random(0).randrange(states ** ((2 * radius + 1) * (states - 1) + 1))
    ring = np.random.default_rng(0).integers(0, states, 200)
    expected = cellpylib_history(
        ring, radius, lambda cpl, row: cpl.totalistic_rule(row, states, number)
    )
    rule = Rule.from_wolfram(number, radius=radius, states=states, totalistic=True)
    assert rule == Rule.parse(f"W{number},R{radius},K{states},T") == Rule.parse(str(rule))
    assert np.array_equal(cs.history(rule, ring, steps=3), expected)


@pytest.mark.parametrize(("states", "radius"), [(3, 1), (3, 2), (5, 1)])
def test_a_number_of_many_colours_lists_the_highest_code_first(states, radius):
    codes = states ** (2 * radius + 1)
    number = random.Random(0).randrange(states**codes)
    digits = np.base_repr(number, states).zfill(codes)
    ring = np.random.default_rng(0).integers(0, states, 200)
    expected = cellpylib_history(
        ring, radius, lambda _, row: int(digits[~int("".join(map(str, row)), states)])
    )
    rule = Rule.from_wolfram(number, radius=radius, states=states)
    assert np.array_equal(cs.history(rule, ring, steps=3), expected)


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_cellpylib_steps_a_hex_table_alike(radius):
    cellpylib = pytest.importorskip("cellpylib")
    rng = np.random.default_rng(radius)
    digits = rng.bytes(4**radius // 4).hex()
    ring = rng.integers(0, 2, 1000)
    history = cellpylib.evolve(
        ring[None], 2, lambda row, *_: cellpylib.binary_rule(row, int(digits, 16)), r=radius
    )
    ring_codes = sum(
        np.roll(ring, shift) << (shift + radius) for shift in range(-radius, radius + 1)
    )
    assert np.array_equal(Rule.parse(f"hex:{digits}").table_at(radius)[ring_codes], history[1])
