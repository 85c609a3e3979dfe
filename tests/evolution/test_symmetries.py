"""Tied tables commute with their symmetries when they run, and tasks' symmetries are found."""

import numpy as np
import pytest
from evolution.truths import Question
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.engines.job import Job
from cellsteer.evolution.genes import Genes
from cellsteer.evolution.genomes import RuleGenomes
from cellsteer.evolution.posing import Posed
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.symmetries import describe, named, subgroups, symmetries_of, tie_of
from cellsteer.rules.neighbourhoods import HEXAGONAL, MOORE, VON_NEUMANN, checked, line
from cellsteer.rules.spaces import RuleSpace

MOVES = {
    "": lambda cells: cells,
    "mirror": lambda cells: cells[..., ::-1],
    "flip": lambda cells: cells[..., ::-1, :],
    "half_turn": lambda cells: cells[..., ::-1, ::-1],
    "transpose": lambda cells: cells.swapaxes(-1, -2),
    "antitranspose": lambda cells: cells[..., ::-1, ::-1].swapaxes(-1, -2),
    "quarter_turn": lambda cells: np.rot90(cells, 1, (-2, -1)),
    "quarter_turn_back": lambda cells: np.rot90(cells, -1, (-2, -1)),
}
SWAPS = {2: [1, 0], 3: [1, 0, 2], 4: [1, 0, 3, 2]}
RECTANGLE = {"", "mirror", "flip", "half_turn"}
SQUARE = set(MOVES)


def applied(name, cells, states):
    moved = MOVES[name.removesuffix("swap").removesuffix("+")](cells)
    return np.uint8(SWAPS[states])[moved] if name.endswith("swap") else moved


def names_in(group, dimensions):
    return {name for name, each in named(dimensions).items() if each in group}


def and_swapped(names):
    return names | {f"{name}+swap".lstrip("+") for name in names}


def every_subgroup(dimensions):
    everything = list(named(dimensions).values())
    groups, fresh = set(), {frozenset(everything[:1])}
    while fresh:
        groups |= fresh
        fresh = {closure(group | {each}) for group in fresh for each in everything} - groups
    return sorted(groups, key=sorted)


PRODUCTS = {(a, b): a.then(b) for d in (1, 2) for a in named(d).values() for b in named(d).values()}


def closure(group):
    larger = frozenset(PRODUCTS[a, b] for a in group for b in group)
    return group if larger == group else closure(larger)


@pytest.mark.parametrize(("dimensions", "groups", "kinds"), [(1, 5, 5), (2, 35, 27)])
def test_the_subgroups_are_those_of_the_dihedral_group_with_a_swap(dimensions, groups, kinds):
    found = subgroups(frozenset(named(dimensions).values()), dimensions)
    assert (len(every_subgroup(dimensions)), len(found)) == (groups, kinds)
    assert len({describe(group, dimensions) for group in every_subgroup(dimensions)}) == groups
    assert next(iter(found)) == "none"


@pytest.mark.parametrize(
    ("neighbourhood", "states"),
    [(line(4), 2), (line(2), 3), (line(2), 4), (MOORE, 2), (VON_NEUMANN, 3), (VON_NEUMANN, 4)],
    ids=str,
)
def test_a_tied_table_commutes_with_its_own_symmetries_and_no_others(neighbourhood, states):
    space, dimensions = RuleSpace(neighbourhood, states), neighbourhood.dimensions
    rng = np.random.default_rng(0)
    cells = rng.integers(0, states, (60, 60) if dimensions == 2 else (3600,), np.uint8)
    for group in every_subgroup(dimensions):
        genes, ties = Genes([tie_of(group, space)], states), np.zeros(1, int)
        genomes = genes.tied(rng.integers(0, states, (1, 1, space.entries), np.uint8), ties)
        genes.mutate(genomes, ties, rng.random((1, 1)), np.ones((1, 1), bool))
        table = genes.tied(genomes, ties)[0, 0]
        rule = space.rule_of(table)
        after = cs.run(rule, cells, 1)
        commuting = {
            name
            for name in named(dimensions)
            if (cs.run(rule, applied(name, cells, states), 1) == applied(name, after, states)).all()
        }
        assert commuting == names_in(group, dimensions)
        assert commuting == {n for n, each in named(dimensions).items() if each.keeps(table, space)}


def shifted(*by):
    return Question(lambda cells: [(np.roll(cells, by, range(1, cells.ndim)),) * 2])


@pytest.mark.parametrize(
    ("task", "shape", "names"),
    [
        (cs.Density(), (9,), and_swapped({"", "mirror"})),
        (cs.Density(), (5, 5), and_swapped(SQUARE)),
        (cs.Density(), (5, 7), and_swapped(RECTANGLE)),
        (cs.Density(), (1, 7), and_swapped(RECTANGLE)),
        (cs.Density(0.3), (7, 7), SQUARE),
        (cs.Density(0.497), (21, 21), SQUARE),
        (cs.Parity(), (9,), and_swapped({"", "mirror"})),
        (cs.Synchronisation(), (4, 6), and_swapped(RECTANGLE)),
        (cs.Checkerboard(), (4, 4), and_swapped(SQUARE)),
        (cs.Checkerboard(), (4, 6), and_swapped(RECTANGLE)),
        (cs.Plurality(3), (5, 5), and_swapped(SQUARE)),
        (cs.Plurality(4), (8,), and_swapped({"", "mirror"})),
        (shifted(1), (9,), {"", "swap"}),
        (shifted(0, 1), (5, 5), and_swapped({"", "flip"})),
        (shifted(1, 0), (5, 7), and_swapped({"", "mirror"})),
        (shifted(1, 1), (5, 5), and_swapped({"", "transpose"})),
        (shifted(1, -1), (5, 5), and_swapped({"", "antitranspose"})),
        (Question(lambda cells: [(cells & np.roll(cells, 1, 1), 0)]), (9,), {""}),
    ],
    ids=lambda value: str(value) if isinstance(value, tuple) else "",
)
def test_a_tasks_symmetries_are_found(task, shape, names):
    assert names_in(symmetries_of(Posed(task, shape)), len(shape)) == names


@pytest.mark.parametrize(
    ("stated", "names"),
    [
        ([], {""}),
        (["mirror+swap"], {"", "mirror+swap"}),
        (("quarter_turn",), {"", "quarter_turn", "half_turn", "quarter_turn_back"}),
        (["mirror", "transpose"], SQUARE),
    ],
)
def test_stated_symmetries_and_their_products_are_taken_instead(stated, names):
    task = Question(cs.Density().endings, symmetries=stated)
    assert names_in(symmetries_of(Posed(task, (5, 5))), 2) == names


@pytest.mark.parametrize(
    ("neighbourhood", "names"),
    [
        (HEXAGONAL, {"", "half_turn", "transpose", "antitranspose"}),
        (checked([(-1, 0), (0, 1)], None, 2), {"", "antitranspose"}),
    ],
)
def test_only_symmetries_that_keep_the_neighbourhood_are_used(neighbourhood, names):
    problem, job = Problem.checked("density", (5, 5), None), Job(True, 1, None)
    genomes = RuleGenomes(problem, RuleSpace(neighbourhood), job, 0.5)
    assert names_in(genomes.symmetries, 2) == and_swapped(names)


@pytest.mark.parametrize(
    ("rule", "size", "symmetry"),
    [("gkl", 9, "mirror+swap"), ("toom", (3, 3), "antitranspose, swap")],
)
def test_a_result_names_the_symmetry_of_its_best_rule(rule, size, symmetry):
    found = cs.evolve(size=size, start=rule, mutations=0, generations=1, test_sizes=[], rng=0)
    assert found.symmetry == symmetry


def test_widening_keeps_a_genomes_rule_and_its_tie():
    space, problem = RuleSpace(line(4)), Problem.checked("density", 9, None)
    genomes = RuleGenomes(problem, space, Job(True, 1, None), 0.5)
    genes, ties = genomes.genes(genomes.kinds()), np.arange(5)
    narrow = genes.narrow[0].tied(np.random.default_rng(0).integers(0, 2, (5, 1, 128), "u1"), ties)
    wide = genes.widened(narrow)
    assert_array_equal(genes.tied(wide.copy(), ties), wide)
    assert_array_equal(wide[:, 0], [cs.Rule.from_table(each).table_at(4) for each in narrow[:, 0]])
