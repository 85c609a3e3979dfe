"""Each stage against a slow, obvious version."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import cellsteer as cs
from cellsteer.analysis.particles import WALL, Domain
from cellsteer.analysis.particles.domains import MAX_TEMPORAL_PERIOD, domain_of
from cellsteer.analysis.particles.filtering import filter_rings, match_windows
from cellsteer.analysis.particles.reactions import find_reactions
from cellsteer.analysis.particles.species import NONE, Particle
from cellsteer.analysis.particles.walls import Walls, find_walls

DOMAINS = (Domain(("0",), 1), Domain(("1",), 1), Domain(("01",), 2))
PIECES = st.lists(st.sampled_from(["0", "1", "0" * 9, "1" * 9, "01" * 5]), min_size=1, max_size=12)


def ring_of(text):
    return np.array(list(text), np.uint8)


@given(st.integers(0, 255), st.text("01", min_size=1, max_size=7))
def test_a_tile_is_a_domain_just_if_it_comes_back(number, tile):
    row, period = tile, None
    for step in range(1, MAX_TEMPORAL_PERIOD + 1):
        padded = row[-1] + row + row[0]
        row = "".join(str(number >> int(padded[i : i + 3], 2) & 1) for i in range(len(row)))
        if row == tile:
            period = step
            break
    domain = domain_of(cs.Rule.parse(f"W{number}"), tile)
    assert (domain and domain.temporal_period) == period


@given(PIECES)
def test_a_window_is_labelled_by_the_domain_that_spells_it(pieces):
    text = "".join(pieces)
    width, _, labels = match_windows(ring_of(text), DOMAINS)
    for cell, label in enumerate(labels):
        window = "".join(text[(cell + i - width // 2) % len(text)] for i in range(width))
        spelled = [index for index, d in enumerate(DOMAINS) if window in d.tile * 2 * width]
        assert [label] == (spelled or [WALL])


@given(PIECES, st.integers(0, 50))
def test_filtering_keeps_a_wall_between_domains_wherever_the_ring_is_cut(pieces, turn):
    ring = ring_of("".join(pieces))
    labels = filter_rings(ring, DOMAINS)
    beside = np.roll(labels, 1)
    assert ((labels == beside) | (labels == WALL) | (beside == WALL)).all()
    assert (ring[labels == 0] == 0).all()
    assert (ring[labels == 1] == 1).all()
    assert np.array_equal(filter_rings(np.roll(ring, turn), DOMAINS), np.roll(labels, turn))


@pytest.mark.parametrize("slip", ["0", "1"])
def test_a_slip_of_phase_leaves_a_thin_wall(slip):
    labels = filter_rings(ring_of("01" * 10 + slip + "01" * 10), DOMAINS)
    assert set(labels) == {2, WALL}
    assert set(np.flatnonzero(labels == WALL)) <= {19, 20, 21}


def test_domains_that_look_alike_get_a_window_that_tells_them_apart():
    alike = (Domain(("00101",), 1), Domain(("00100101",), 1))
    labels = filter_rings(ring_of("00101" * 10 + "00100101" * 10), alike)
    assert (labels[25], labels[90]) == (0, 1)
    assert not any({a, b} == {0, 1} for a, b in zip(labels, np.roll(labels, 1), strict=True))


@given(arrays(np.uint8, (2, 6), elements=st.integers(0, 1)), st.integers(0, 63))
def test_walls_and_their_links_follow_the_light_cone(blocks, turn):
    size = 66
    diagrams = cs.history("phi_par", np.roll(blocks.repeat(11, axis=1), turn, axis=1), 12)
    windows = match_windows(diagrams, DOMAINS)
    unmatched = windows.labels == WALL
    if not unmatched.any():
        return
    walls = find_walls(windows, radius=3)
    cells = [
        {(step, sample, (start + i) % size) for i in range(width)}
        for step, sample, start, width in zip(
            walls.step, walls.sample, walls.start, walls.width, strict=True
        )
    ]
    cores = [{cell for cell in wall if unmatched[cell]} for wall in cells]
    for wall, core in zip(cells, cores, strict=True):
        assert wall == {(t, s, (x + i) % size) for t, s, x in core for i in range(-3, 4)}
    assert sum(map(len, cores)) == unmatched.sum()
    earlier = [{(t - 1, s, x) for t, s, x in core} for core in cores]
    links = {(a, b) for a, b in product(range(len(cells)), repeat=2) if cells[a] & earlier[b]}
    assert set(zip(walls.parents, walls.children, strict=True)) == links


def test_a_drifting_event_lists_its_inputs_as_they_came():
    # The right particle splits into a tangle at cell 30, which the left one enters later, at 32.
    domain = cs.find_particles("W0", samples=1, steps=2, rng=0).domains[0]
    slow, fast = (
        Particle(n, domain, domain, Fraction(v), 1, 1, 1) for n, v in (("s", 1), ("f", 3))
    )
    step = np.array([0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7, 8, 2])
    start = np.array([*range(25, 33), 27, 30, 33, 34, 35, 35, 35, 35, 34, 31])
    species = np.array([0] * 8 + [1, 1] + [NONE] * 8)
    parents = np.array([*range(8), *range(8, 16), 9])
    children = np.array([*range(1, 8), 16, *range(9, 18)])
    zeros = np.zeros_like(step)
    walls = Walls(99, step, zeros, start, zeros + 1, zeros, zeros, zeros, parents, children)
    (reaction,) = find_reactions(walls, (slow, fast), species, steps=20)
    assert str(reaction) == "s + f -> nothing"


@given(st.integers(0, 2**32), st.sampled_from([8, 32, 128, 512]), st.floats(0, 1))
def test_any_rule_gives_a_consistent_catalogue(seed, entries, ones):
    rule = cs.Rule.from_table(np.random.default_rng(seed).random(entries) < ones, dimensions=1)
    found = cs.find_particles(rule, size=80, steps=40, samples=3, rng=seed, threads=1)
    for domain in found.domains:
        ring = ring_of(domain.tile * 5)
        assert np.array_equal(cs.run(rule, ring, domain.temporal_period), ring)
    for particle in found.particles:
        assert particle.seen > 0
        assert abs(particle.velocity or 0) <= rule.radius
    for particle in found.particles:
        made = sum(r.seen * r.outputs.count(particle) for r in found.reactions)
        used = sum(r.seen * r.inputs.count(particle) for r in found.reactions)
        assert max(made, used) <= particle.seen
    assert 0 <= found.explained <= 1
