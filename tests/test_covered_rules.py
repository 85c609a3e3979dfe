"""A feature refuses, by name, each kind of rule that it does not cover."""

import re

import pytest

import cellsteer as cs

LATTICES = {
    "sirs": "has 3 states",
    "B2/S/C4": "has 4 states",
    "bosco": "has a radius of 5",
    "W110": "is one-dimensional",
}
RANDOM_LATTICES = {
    "life@n0.01": "has noise",
    "life@r": "has shuffled update",
    "majority_vote@p": "has chances",
}
RINGS = {
    "W777,R1,K3,T": "has 3 states",
    str(cs.Rule.from_wolfram(5, radius=5, totalistic=True)): "has a radius of 5",
    "gkl@n0.01": "has noise",
    "gkl@r": "has shuffled update",
    "domany_kinzel": "has chances",
    "life": "is two-dimensional",
}


def steered_by_team(rule):
    cs.steer(cs.World(rule, (8,) * cs.Rule.parse(rule).dimensions), cs.Team(0.3), steps=1)


FEATURES = {
    "Team": (steered_by_team, LATTICES | {"majority_vote@p": "has chances"}),
    "optimum": (lambda rule: cs.optimum(cs.World(rule, (3, 3)), target_density=0), RANDOM_LATTICES),
    "filtering pictures": (cs.ImageFilter, LATTICES | RANDOM_LATTICES),
    "the search for particles": (cs.find_particles, RINGS),
}


@pytest.mark.parametrize("feature", FEATURES)
def test_the_feature_the_rule_and_the_cause_are_named(feature):
    call, rules = FEATURES[feature]
    for text, cause in rules.items():
        message = f"{feature} does not cover {cs.Rule.parse(text).name}, which {cause}"
        with pytest.raises(cs.InputError, match=re.escape(message)):
            call(text)


@pytest.mark.parametrize("rule", RINGS | LATTICES | RANDOM_LATTICES)
def test_scoring_covers_every_kind(rule):
    size = (11,) * cs.Rule.parse(rule).dimensions
    assert cs.score(rule, size=size, steps=2, samples=10, rng=0).tried.sum() == 10
