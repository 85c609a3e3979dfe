"""The catalogues that the literature gives, and what follows from a rule's definition."""

from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

import cellsteer as cs

SEEDS = range(3)
CHECKS = "(01)*"
ZIGZAG = "(0001)*/(0111)*"
BLINK = "0*/1*"


@cache
def survey(rule, seed=0):
    return cs.find_particles(rule, samples=20, rng=seed, threads=1)


def domains(found):
    return {(d.name, d.spatial_period, d.temporal_period) for d in found.domains}


def kind(particle):
    return particle.left.name, particle.right.name, particle.velocity


def reactions(found, names):
    return [
        tuple("".join(names[kind(p)] for p in side) for side in (r.inputs, r.outputs))
        for r in found.reactions
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_phi_par_has_the_published_particles_and_reactions(seed):
    # Mitchell, Crutchfield and Das 1996, with the initials of their Greek letters.
    names = {
        ("0*", "1*", None): "a",
        ("1*", "0*", 0): "b",
        ("0*", CHECKS, -1): "g",
        (CHECKS, "0*", -3): "d",
        ("1*", CHECKS, 3): "e",
        (CHECKS, "1*", 1): "m",
    }
    found = survey("phi_par", seed)
    assert domains(found) == {("0*", 1, 1), ("1*", 1, 1), (CHECKS, 2, 2)}
    assert set(map(kind, found.particles)) == set(names)
    simple = {reaction for reaction in reactions(found, names) if len(reaction[0]) <= 2}
    assert simple == {("a", "gm"), ("bg", "e"), ("mb", "d"), ("ed", "b"), ("em", ""), ("gd", "")}


@pytest.mark.parametrize("seed", SEEDS)
def test_phi_sync_has_the_published_velocities(seed):
    found = survey("phi_sync", seed)
    assert domains(found) == {(BLINK, 1, 2), (ZIGZAG, 4, 4)}
    assert sorted(p.velocity for p in found.particles) == [-3, -1, -1, 1, 3]


@pytest.mark.parametrize("seed", SEEDS)
def test_rule_54_has_a_particle_each_way_and_one_at_rest(seed):
    found = survey("W54", seed)
    assert domains(found) == {(ZIGZAG, 4, 4)}
    assert {(p.velocity, p.period) for p in found.particles} == {(-1, 2), (0, 4), (1, 2)}


@pytest.mark.parametrize("seed", SEEDS)
def test_rule_110_has_its_ether_and_only_known_gliders(seed):
    # The (shift, period) of Cook's gliders A to E-bar, then of the rarer ones.
    common = {(2, 3), (-2, 4), (0, 7), (2, 10), (-4, 15), (-8, 30)}
    rare = {(-6, 12), (-4, 36), (-14, 42), (-18, 92)}
    found = survey("W110", seed)
    assert domains(found) == {("(00010011011111)*", 14, 7)}
    assert common <= {(p.velocity * p.period, p.period) for p in found.particles} <= common | rare
    assert {type(p.velocity) for p in found.particles} == {Fraction}


def test_gkl_is_its_own_mirror_image_with_the_colours_swapped():
    swap = {"0*": "1*", "1*": "0*", CHECKS: CHECKS}
    kinds = set(map(kind, survey("gkl").particles))
    assert len(kinds) == 6
    assert {(swap[right], swap[left], v and -v) for left, right, v in kinds} == kinds


@pytest.mark.parametrize("drift", [-2, 0, 1])
def test_a_drift_adds_to_the_velocities_of_traffic(drift):
    def traffic(cells):
        behind, here, ahead = cells[2 - drift : 5 - drift]
        return ahead if here else behind

    found = survey(cs.Rule.from_function(traffic, dimensions=1, radius=3))
    assert [domain.name for domain in found.domains] == [CHECKS]
    assert [p.velocity for p in found.particles] == [drift - 1, drift + 1]
    backward, forward = found.particles
    assert any(r.inputs == (forward, backward) and not r.outputs for r in found.reactions)


def test_every_wall_of_a_block_expander_ends_in_one_annihilation():
    found = survey("phi_exp")
    (reaction,) = found.reactions
    assert (set(reaction.inputs), reaction.outputs) == (set(found.particles), ())
    assert 0 < reaction.seen <= min(p.seen for p in found.particles)


@pytest.mark.parametrize(("rule", "size"), [("coevolution_2", 399), ("gkl", 64)])
def test_both_sides_of_a_reaction_lead_between_the_same_domains(rule, size):
    found = cs.find_particles(rule, size=size, rng=0, threads=1)
    assert found.reactions
    for reaction in found.reactions:
        left, right = reaction.inputs[0].left, reaction.inputs[-1].right
        for side in filter(None, (reaction.inputs, reaction.outputs)):
            assert (side[0].left, side[-1].right) == (left, right)
            assert all(one.right == other.left for one, other in pairwise(side))
        assert reaction.outputs or left == right


def test_chaos_has_no_domain():
    found = survey("W30")
    assert (found.domains, found.particles, found.reactions, found.explained) == ((), (), (), 0)
    assert (found.filter() == -1).all()
    assert found.to_frame().empty


def test_a_rule_that_erases_everything_leaves_only_a_domain():
    found = survey("W0")
    assert (domains(found), found.particles, found.reactions) == ({("0*", 1, 1)}, (), ())
    assert found.explained == pytest.approx(1 - 1 / (found.steps + 1), abs=1e-4)


def test_diagrams_without_a_wall_are_wholly_explained():
    found = cs.find_particles("W204", density=1, samples=1, steps=1)
    assert (domains(found), found.particles, found.explained) == ({("1*", 1, 1)}, (), 1)
    assert np.array_equal(found.filter(), np.zeros_like(found.diagram))


def test_evenly_spaced_particles_are_no_domain():
    # Rule 4 keeps every lone cell, so any spacing of them lasts.
    assert domains(survey("W4")) == {("0*", 1, 1)}


@pytest.mark.parametrize("name", ["phi_par", "gkl", "phi_sync"])
@pytest.mark.parametrize(("drift", "cells"), [(1, slice(None, 7)), (-1, slice(2, None))])
def test_a_rule_shifted_to_radius_4_has_the_same_physics_in_a_moving_frame(name, drift, cells):
    table, places = cs.Rule.parse(name).table, 2 ** np.arange(7)[::-1]
    shifted = cs.Rule.from_function(lambda row: table[row[cells] @ places], dimensions=1, radius=4)
    still, moving = survey(name), survey(shifted)

    def seen_from(velocity, particle):
        left, right, own = kind(particle)
        return left, right, None if own is None else own - velocity, particle.period

    def collisions(velocity, found):
        return {
            tuple(tuple(seen_from(velocity, p) for p in side) for side in (r.inputs, r.outputs))
            for r in found.reactions
            if len(r.inputs) <= 2 and r.seen >= 10
        }

    assert shifted.radius == 4
    assert [d.tiles for d in moving.domains] == [d.tiles for d in still.domains]
    assert {seen_from(drift, p) for p in moving.particles} == {
        seen_from(0, p) for p in still.particles
    }
    assert collisions(drift, moving) == collisions(0, still) != set()
