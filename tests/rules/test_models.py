"""Each named model beside a plain NumPy version of its definition, and their parameters."""

import pickle
import re
from fractions import Fraction

import numpy as np
import pytest

import cellsteer as cs
from cellsteer.rules import MODELS, Rule


def at(cells, *offset):
    return np.roll(cells, np.negative(offset), range(cells.ndim))


def nearest(cells):
    return sum(np.roll(cells, by, axis).astype(int) for by in (1, -1) for axis in range(cells.ndim))


def square(cells, radius=1):
    """Count the whole square, with the cell itself."""
    span = range(-radius, radius + 1)
    return sum(at(cells, y, x).astype(int) for y in span for x in span)


# A definition returns the state that each cell may take, and the chance that it does and not stay.
def forest_fire(c):
    return (c + 1) % 3, np.choose(c, [0.3, np.where(nearest(c == 2), 1, 0.01), 1])


def cyclic(c):
    following = (c + 1) % 5
    offsets = [(y, x) for y in range(-2, 3) for x in range(-2, 3)]
    return following, sum(at(c, *offset) == following for offset in offsets) >= 4


def wireworld(c):
    return np.choose(c, [0, 2, 3, np.where(np.isin(square(c == 1), (1, 2)), 1, 3)]), 1


def bosco(c):
    return (square(c, 5) >= 34) & (square(c, 5) <= np.where(c, 58, 45)), 1


def alive_by(chance):
    return lambda c: (1 - c, np.where(c, 1 - chance(c), chance(c)))


def traffic_majority(c):
    return 0.25 * (nearest(c) + c >= 2) + 0.75 * np.where(c, at(c, 1), at(c, -1))


def glauber(c):
    energy = 2 * (2 * c - 1) * (nearest(2 * c - 1) + 0.3)
    return 1 - c, 1 / (1 + np.exp(energy / 2.5))


DEFINITIONS = {
    "forest_fire(growth=0.3, lightning=0.01)": forest_fire,
    "sirs(0.4, 0.3, 0.1)": lambda c: (
        (c + 1) % 3,
        np.choose(c, [1 - 0.6 ** nearest(c == 1), 0.3, 0.1]),
    ),
    "contact_process(3)": lambda c: (1 - c, np.where(c, 1, 3 * nearest(c) / 4) / 4),
    "contact_process(3, dimensions=1)": lambda c: (1 - c, np.where(c, 1, 3 * nearest(c) / 2) / 4),
    "domany_kinzel(p1=0.7, p2=0.2)": alive_by(lambda c: np.choose(nearest(c), [0, 0.7, 0.2])),
    "domany_kinzel(0.6)": alive_by(lambda c: 0.6 * (nearest(c) > 0)),
    "toom": lambda c: (c + at(c, -1, 0) + at(c, 0, 1) >= 2, 1),
    "majority_vote": alive_by(lambda c: (1 + np.sign(nearest(2 * c - 1))) / 2),
    "ising(temperature=2.5, field=0.3)": glauber,
    "cyclic(5, 4, 2, moore)": cyclic,
    "greenberg_hastings(4, 2)": lambda c: ((c + 1) % 4, (c > 0) | (nearest(c == 1) >= 2)),
    "brians_brain": lambda c: ((c + 1) % 3, (c > 0) | (square(c == 1) == 2)),
    "wireworld": wireworld,
    "bosco": bosco,
    "traffic_majority(0.25)": alive_by(traffic_majority),
}


def test_every_model_has_a_definition_here():
    assert {text.partition("(")[0] for text in DEFINITIONS} == set(MODELS)


@pytest.mark.parametrize("text", DEFINITIONS)
def test_a_model_has_the_chances_of_its_definition_and_steps_by_them(text):
    rule = Rule.parse(text).with_update("parallel")
    shape = (100, 100) if rule.dimensions == 2 else 10_000
    cells = np.random.default_rng(0).integers(0, rule.states, shape)
    taken, chance = DEFINITIONS[text](cells)
    certain, chance = np.eye(rule.states), np.asarray(chance, float)[..., None]
    expected = chance * certain[taken.astype(int)] + (1 - chance) * certain[cells]
    expected = expected.reshape(-1, rule.states)

    around = np.array([at(cells, *offset).ravel() for offset in rule.neighbourhood.offsets])
    outcomes = rule.transition.outcomes_for(cells.ravel(), around)
    rows = rule.transition.chances if rule.probabilistic else certain
    assert rows[outcomes] == pytest.approx(expected, abs=1e-12)

    stepped = cs.run(rule, cells, steps=1, rng=0).ravel()
    for row in np.unique(expected, axis=0):
        alike = stepped[(expected == row).all(axis=1)]
        counts, means = np.bincount(alike, minlength=rule.states), len(alike) * row
        assert (abs(counts - means) <= 5 * np.sqrt(means * (1 - row))).all()


def test_models_in_continuous_time_update_serially_unless_told_otherwise():
    serial = {name for name in MODELS if Rule.parse(name).update == "serial"}
    assert serial == {"contact_process", "majority_vote", "ising"}
    assert Rule.parse("ising@p").with_parameters(field=1).update == "parallel"


@pytest.mark.parametrize("suffix", ["", "@p", "@r@n0.125"])
@pytest.mark.parametrize("text", [*DEFINITIONS, "cyclic(neighbourhood='Von Neumann')"])
def test_a_model_reads_back_with_its_parameters(text, suffix):
    rule = Rule.parse(text + suffix)
    for again in (Rule.parse(str(rule)), pickle.loads(pickle.dumps(rule))):
        assert (again, again.parameters) == (rule, rule.parameters)


@pytest.mark.parametrize(
    "given",
    [
        {"states": np.float64(4)},
        {"neighbourhood": "von Neumann"},
        {"threshold": Fraction(4, 2), "noise": np.float64(0.1)},
    ],
)
def test_parameters_of_any_numeric_type_read_back(given):
    rule = Rule.parse("cyclic").with_parameters(**given)
    assert Rule.parse(str(rule)) == rule


def test_other_parameters_keep_a_legend_that_still_fits():
    rule = Rule.parse("cyclic(3)").with_legend(state_names=["rock", "paper", "scissors"])
    for given in ({"noise": 0.1}, {"threshold": 2}):
        assert rule.with_parameters(**given).state_names == rule.state_names
    assert rule.with_parameters(states=4).state_names == tuple("0123")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("sirs(infection=1.5)", "infection=1.5 is out of range"),
        ("sirs(infection=nan)", "infection=nan is out of range"),
        ("sirs(infection=high)", "infection='high' is not a number"),
        ("sirs(beta=0.1)", "no parameter beta; it takes infection, recovery, waning, noise"),
        ("sirs(0.1, infection=0.2)", "infection twice"),
        ("sirs(0.1,,0.2)", "name=value"),
        ("sirs(waning=0.1, 0.2)", "name=value"),
        ("sirs(0.1, 0.1, 0.1, 0.1)", "name=value"),
        ("sirs(0.1", "not closed"),
        ("sirs(noise=0.1)@n0.1", "noise twice"),
        ("ising(temperature=-1)", "temperature=-1.0 is out of range"),
        ("cyclic(states=2.5)", "states=2.5 is not an integer"),
        ("cyclic(states=257)", "states=257 is out of range"),
        ("cyclic(radius=500, neighbourhood=moore)", "past the limit"),
        ("cyclic(neighbourhood=star)", "neighbourhood='star' is unknown"),
        ("contact_process(dimensions=3)", "dimensions=3"),
        ("forest_fir(growth=0.1)", "did you mean 'forest_fire'?"),
    ],
)
def test_bad_parameters_are_named(text, reason):
    with pytest.raises(cs.InputError, match=re.escape(reason)):
        Rule.parse(text)


@pytest.mark.parametrize("value", [np.zeros(2), [(0, 1)], True])
def test_a_parameter_that_has_no_text_is_refused(value):
    with pytest.raises(cs.InputError, match="is not a number"):
        Rule.parse("cyclic").with_parameters(neighbourhood=value)
