"""Bad sizes, rules and tasks get one clear error, before any rule is tried."""

import numpy as np
import pytest
from evolution.truths import Question, line

import cellsteer as cs

FIVE = cs.Rule.from_wolfram(5, radius=5, totalistic=True)


@pytest.fixture(autouse=True)
def no_work(monkeypatch):
    def tally(*_):
        pytest.fail("rules were tried before the mistake was seen")

    monkeypatch.setattr("cellsteer.engines.cpu.backend.tally", tally)


def task(**stated):
    return Question(lambda _: [(0, 0)], **stated)


def giving(make):
    return task(starts=lambda shape, count, difficulty, rng: make(count, *shape))


PROBLEMS = [
    ({"size": (20, 21)}, r"tied vote, with 210 ones.*\(21, 21\)"),
    ({"task": cs.Density(0.2), "size": (5, 5)}, "tied vote, with 5 ones"),
    ({"task": "parity", "size": 12}, "even number of cells.*13"),
    ({"task": "parity", "size": (3, 4)}, r"even number of cells.*\(3, 5\)"),
    ({"task": "checkerboard", "size": 9}, "odd side.*10"),
    ({"task": "checkerboard", "size": (4, 5)}, r"odd side.*\(4, 6\)"),
    ({"size": (3, 3, 3)}, "is no size"),
    ({"size": ()}, "is no size"),
    ({"size": (3, 0)}, "size=0"),
    ({"size": (3, 2.5)}, "size=2.5"),
    ({"size": "21x21"}, "size='21x21'"),
    ({"size": (1001, 1001)}, "past the limit"),
    ({"task": task(states=1)}, "the task's states"),
    ({"task": task(default_size=0)}, "size=0"),
    ({"task": task(default_steps=lambda shape: 0.5)}, "default_steps"),
    ({"task": Question(lambda _: [(2, 2)])}, "attribute `states`"),
    ({"task": Question(lambda cells: [(cells[:, 0], 0)]), "size": (16, 17)}, "one value a start"),
    ({"task": giving(lambda count, size: np.zeros((size, count)))}, r"return \(count, \*shape\)"),
    ({"task": giving(lambda count, size: np.zeros(size))}, r"return \(count, \*shape\)"),
    ({"task": giving(lambda *shape: np.full(shape, 2))}, "starts.*attribute `states`"),
    ({"task": giving(lambda *shape: np.full(shape, 0.5))}, "from .*, starts"),
    ({"task": giving(lambda *shape: None)}, "from .*, starts"),
    ({"task": task(starts=np.zeros((10, 149)))}, r"starts\(shape, count, difficulty, rng\)"),
    ({"task": task(starts=lambda shape, count: 0)}, r"starts\(shape, count, difficulty, rng\)"),
]


@pytest.mark.parametrize(("options", "message"), PROBLEMS)
def test_a_problem_that_cannot_be_posed(options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.score("toom" if isinstance(options.get("size"), tuple) else "gkl", **options)
    with pytest.raises(cs.InputError, match=message):
        cs.evolve(**options)


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        ("gkl", {"size": (5, 5)}, "a rule for a ring.*size=149"),
        (["gkl", "toom"], {}, r"a rule for a lattice.*size=\(21, 21\)"),
        ("life for 2 then toom", {}, "a rule for a lattice"),
        ("gkl", {"task": "checkerboard"}, "a rule for a ring"),
        ("gkl", {"task": "plurality"}, "has 2 states, and the task has 3"),
        ("W184 for 1 then W777,R1,K3,T", {"task": "plurality"}, "W184 has 2 states"),
    ],
)
def test_a_rule_that_does_not_fit(rule, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.score(rule, **options)


@pytest.mark.parametrize("method", ["classic", "islands"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"radius": 5}, r"2\^11 entries"),
        ({"radius": 500}, r"2\^1001 entries"),
        ({"neighbourhood": [*line(4), (5,)]}, r"2\^10 entries.*at most 512"),
        ({"size": (5, 5), "radius": 2}, r"2\^25 entries"),
        ({"size": (5, 5), "states": 3, "neighbourhood": "moore"}, r"3\^9 entries"),
        ({"states": 3, "radius": 3}, r"3\^7 entries"),
        ({"states": 5, "radius": 1}, "4 states"),
        ({"task": "plurality", "states": 2}, "states=2"),
        ({"neighbourhood": [(0, 1)]}, "2-dimensional"),
        ({"noise": 1.5}, "noise=1.5"),
        ({"update": "backwards"}, "update='backwards'"),
        ({"update": "serial", "update_probability": 0.5}, "takes no probability"),
        ({"start": "toom"}, "a rule for a lattice"),
        ({"start": "gkl", "size": (5, 5)}, "a rule for a ring"),
        ({"start": "gkl", "radius": 2}, "reads cells outside"),
        ({"start": "life", "size": (5, 5), "neighbourhood": "von_neumann"}, "reads cells outside"),
        ({"start": "gkl", "states": 3, "radius": 2}, "reads cells outside"),
        ({"start": ["W110", "W777,R1,K3,T"], "states": 2}, "has 3 states, not 2"),
        ({"start": "domany_kinzel"}, "has chances"),
        ({"start": FIVE}, r"2\^11 entries"),
        ({"start": "W184 for 3 then W232"}, "is a schedule"),
        ({"start": []}, "start has 0 rules"),
        ({"start": ["gkl", "gkl@n0.1"]}, "differ in their noise"),
        ({"start": ["gkl", "gkl@s"]}, "differ in their update"),
        ({"task": task(symmetries="mirror")}, "is not a list"),
        ({"task": task(symmetries=["transpose"])}, "'transpose'"),
        ({"task": task(symmetries=[["mirror"]])}, "a symmetry"),
        ({"test_sizes": [(5, 5)]}, "the search is on rings"),
        ({"size": (5, 5), "test_sizes": [6]}, "tied vote"),
    ],
)
def test_a_search_that_cannot_be_made(method, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.evolve(method=method, **{"size": 21, **options})


def test_more_starting_rules_than_elites():
    with pytest.raises(cs.InputError, match="only elites=2"):
        cs.evolve(start=["W0", "W1", "W2"], elites=2)


def test_a_false_symmetry_is_refused():
    class Lopsided(cs.Density):
        symmetries = ("mirror", "swap")

    with pytest.raises(cs.InputError, match="states the symmetry 'swap'"):
        cs.evolve(Lopsided(0.3), size=21)


def test_starts_that_no_seed_could_repeat_are_refused():
    class Careless(cs.Density):
        def starts(self, shape, count, difficulty, rng):
            return np.random.default_rng().integers(0, 2, (count, *shape))

    with pytest.raises(cs.InputError, match="draw only from the rng"):
        cs.score("gkl", Careless())
