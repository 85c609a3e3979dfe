"""Generated circuits, run on Python integers with one neighbourhood in each bit."""

import numpy as np
import pytest
from hypothesis import given

from cellsteer import Rule
from cellsteer.circuits.families import Family, Terms, family_circuit, own_circuit, rule_data
from cellsteer.circuits.source import python_function
from examples import lattice_rules, ring_rules


def select(condition, if_set, if_clear):
    return condition & if_set | ~condition & if_clear


def function_of(words, table):
    """The function of some words whose truth table is the bits of `table`."""
    if not words:
        return -(table & 1)
    half = 2 ** len(words) // 2
    return select(words[0], function_of(words[1:], table >> half), function_of(words[1:], table))


GATES = {
    "select": select,
    "majority": lambda a, b, c: a & b | a & c | b & c,
    "functions_of_1": lambda *words: words,
    "functions_of_2": lambda *words: words,
    "pick": lambda words, data, slot: function_of(words, data[slot]),
    "product": lambda word, data, slot: word * data[2 * slot + 1] + data[2 * slot],
}


def tabulate(circuit, data=None):
    size = circuit.inputs
    cells = [sum((code >> bit & 1) << code for code in range(2**size)) for bit in range(size)][::-1]
    outputs = python_function("gates", circuit, GATES)(data, *cells)
    return [outputs >> code & 1 for code in range(2**size)]


@given(lattice_rules | ring_rules)
def test_every_circuit_computes_the_table(rule):
    family, table = Family.of(rule), rule.table_at(3 if rule.dimensions == 1 else 1).tolist()
    assert tabulate(own_circuit(rule)) == table
    for terms in Terms:
        data = rule_data(family, rule.table, terms).tolist()
        assert tabulate(family_circuit(family, terms), data) == table


@pytest.mark.parametrize("value", [0, 1])
def test_constant_rules_have_circuits(value):
    assert tabulate(own_circuit(Rule.from_table(np.full(10, value)))) == [value] * 512


def test_life_takes_fourteen_gates_beyond_the_sums_of_its_rows():
    """With the five of a row's sum, those are the nineteen of the best circuit written by hand."""
    circuit = own_circuit(Rule.parse("life"))._replace(inputs=9 + 3 * 4)
    majorities = sum(circuit.gates[wire].op == "majority" for wire in circuit.used_wires())
    assert (circuit.cost(), majorities) == (14, 2)
