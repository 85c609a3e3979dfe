"""The survey of elementary rules that are steered from both ends."""

import itertools
import sys

import numpy as np
import pytest

import cellsteer as cs
from cellsteer.studies.beyond import boundaries
from cellsteer.studies.lab import Lab


def share_by_closure(rule, cells):
    """Step every row on the engine, and square the matrix of steps until nothing is new."""
    whole = np.array(list(itertools.product((0, 1), repeat=cells + 2)))
    codes = 2 ** np.arange(cells)
    reached = np.eye(2**cells, dtype=bool)
    reached[whole[:, 1:-1] @ codes, cs.run(f"W{rule}", whole, 1)[:, 1:-1] @ codes] = True
    for _ in range(cells):
        reached = reached @ reached
    return reached[~np.eye(2**cells, dtype=bool)].mean()


def test_every_rule_has_the_share_of_its_class_and_of_the_closure():
    for rule in range(256):
        share = boundaries.reachable_share(min(boundaries.equivalents(rule)), 5)
        assert share == pytest.approx(share_by_closure(rule, 5)), rule


def test_the_classes_are_the_known_ones():
    assert len({min(boundaries.equivalents(rule)) for rule in range(256)}) == 88
    assert boundaries.equivalents(110) == {110, 124, 137, 193}
    assert sum(map(boundaries.is_peripherally_linear, range(256))) == 16 + 16 - 4


@pytest.mark.parametrize("rule", [42, 146])
def test_the_solver_reaches_the_same_share(rule):
    pytest.importorskip("pysat")
    world, rows = boundaries.from_the_ends(rule, 3), itertools.product((0, 1), repeat=3)
    found = [
        cs.solve_control(world, (0, *a, 0), (0, *b, 0), 7, fewest="steps").status == "found"
        for a, b in itertools.permutations(rows, 2)
    ]
    assert np.mean(found) == pytest.approx(boundaries.reachable_share(rule, 3))
    assert not all(found)


@pytest.mark.slow
def test_without_the_solver_the_section_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat.solvers", None)
    section = boundaries.section(Lab(np.random.default_rng(0), 1, 1.0))
    (exhibit,) = section.exhibits
    assert "need the extra sat" in exhibit.caption
    assert len(exhibit.data) == 256 * 10
    assert "W37, W91" in section.claims[0].note
