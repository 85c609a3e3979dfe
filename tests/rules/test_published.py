import dataclasses

import numpy as np
import pytest

from cellsteer import EVOLVED, PUBLISHED, Rule
from cellsteer.rules import NAMES


def test_every_named_ring_rule_has_an_entry():
    rings = {name: entry for name, entry in PUBLISHED.items() if entry.rule.dimensions == 1}
    assert set(rings) == {
        name for name in NAMES.keys() - EVOLVED if Rule.parse(name).dimensions == 1
    }
    assert all(entry.rule.radius == 3 + (entry.task == "parity") for entry in rings.values())


@pytest.mark.parametrize("text", ["phi_par", "phi-par", "PhiPar", "phi par"])
def test_words_of_a_name_may_be_joined_in_any_way(text):
    assert Rule.parse(text) == PUBLISHED["phi_par"].rule


def test_majority_follows_its_definition():
    vote = Rule.from_function(lambda row: row.sum() >= 4, dimensions=1, radius=3)
    assert PUBLISHED["majority"].rule == vote


def test_the_lattice_rules_follow_their_definitions():
    _, north, _, west, cell, east, _, south, _ = np.arange(512) >> np.arange(9)[::-1, None] & 1
    toom = cell + north + east >= 2
    assert np.array_equal(PUBLISHED["toom"].rule.table, toom)
    assert np.array_equal(
        PUBLISHED["gkl_2d"].rule.table, np.where(cell, cell + south + west >= 2, toom)
    )


def parity_failures(name, size):
    """Return the rings that do not come to rest at their parity."""
    table = PUBLISHED[name].rule.table
    starts = np.arange(2**size)[:, None] >> np.arange(size)[::-1] & 1
    codes = sum(np.roll(starts, -offset, axis=1) << 4 - offset for offset in range(-4, 5))
    ends = table[codes] @ 2 ** np.arange(size)[::-1]
    for _ in range(size):  # Each pass doubles the steps, until they outnumber the rings.
        ends = ends[ends]
    wrong = ends != starts.sum(axis=1) % 2 * (2**size - 1)
    return {"".join(map(str, ring)) for ring in starts[wrong]}


@pytest.mark.parametrize("size", [5, 7, 9, 11, 13])
def test_the_parity_rules_solve_every_small_ring_but_for_one_flaw(size):
    flaw = {("0001110101001" * 2)[start : start + 13] for start in range(13)}
    assert parity_failures("parity_2025", size) == set()
    assert parity_failures("parity_2013", size) == (flaw if size == 13 else set())


def test_each_rule_treats_uniform_rings_as_its_task_needs():
    needed = {"density": [0, 1], "synchronisation": [1, 0], "parity": [0, 1]}
    for entry in PUBLISHED.values():
        assert entry.rule.table[[0, -1]].tolist() == needed[entry.task]


def test_a_score_is_found_by_size():
    assert PUBLISHED["gkl"].score_at(599).value == 0.766
    assert PUBLISHED["davis"].score_at(149).steps == 600
    assert PUBLISHED["davis"].score_at(599) is None


def test_the_catalogue_cannot_be_changed():
    with pytest.raises(TypeError):
        PUBLISHED["mine"] = PUBLISHED["gkl"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        PUBLISHED["gkl"].task = "synchronisation"
