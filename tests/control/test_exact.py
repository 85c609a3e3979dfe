"""Exact control agrees with breadth-first search, which shares no code with it."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cellsteer as cs
from cellsteer.control.exact import search

pytest.importorskip("pysat")

BLOCKS = {
    "moore": list(itertools.product((-1, 0, 1), repeat=2)),
    "von_neumann": [(-1, 0), (0, -1), (0, 0), (0, 1), (1, 0)],
    "hexagonal": [(-1, -1), (-1, 0), (0, -1), (0, 0), (0, 1), (1, 0), (1, 1)],
    "lopsided": [(-2, 0), (-1, 1), (0, 0), (0, 2)],
    "diamond": [(y, x) for y in range(-2, 3) for x in range(-2, 3) if abs(y) + abs(x) <= 2],
    "square": list(itertools.product(range(-2, 3), repeat=2)),
} | {f"radius {r}": [(x,) for x in range(-r, r + 1)] for r in (1, 2, 3, 4, 5, 8)}
TABLES = [name for name, block in BLOCKS.items() if len(block) <= 11] + ["radius 1"] * 3
KINDS = [("table", name) for name in TABLES] + [("counts", name) for name in BLOCKS]


def random_rule(kind, name, rng):
    """Return a rule, its offsets, and its outputs for (offsets, ...) cells, without the library."""
    offsets = BLOCKS[name]
    middle = offsets.index((0,) * len(offsets[0]))
    others = offsets[:middle] + offsets[middle + 1 :]
    if kind == "counts":
        table = np.cumsum(rng.random((2, len(offsets))) < rng.uniform(0.2, 0.7), axis=1) % 2
        rule = cs.Rule.from_counts(lambda cell, n: table[cell, n[1]], neighbourhood=others)
        return rule, offsets, lambda seen: table[seen[middle], seen.sum(axis=0) - seen[middle]]
    cube = rng.integers(0, 2, (2,) * len(offsets))
    places = tuple(np.transpose(offsets) + np.abs(offsets).max())
    rule = cs.Rule.from_function(lambda block: cube[tuple(block[places])], neighbourhood=others)
    return rule, offsets, lambda seen: cube[tuple(seen)]


class Graph:
    """Every state of a small random world, and the state that follows each."""

    def __init__(self, kind, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.rule, offsets, outputs = random_rule(*kind, rng)
        shapes = [(1, 1), (1, 4), (2, 2), (2, 3), (3, 2), (2, 4), (3, 3)]
        self.shape = shapes[rng.integers(7)] if len(offsets[0]) == 2 else (int(rng.integers(1, 9)),)
        self.boundary = ("periodic", "dead")[rng.integers(2)]
        self.flat = np.array(list(itertools.product((0, 1), repeat=math.prod(self.shape))))
        self.states = self.flat.reshape(-1, *self.shape)
        following = np.empty_like(self.states)
        for cell in np.ndindex(self.shape):
            seen = np.array([self.at(np.add(cell, offset)) for offset in offsets])
            following[:, *cell] = outputs(seen)
        self.next = np.array([self.code(each) for each in following])

    def at(self, place):
        if self.boundary == "dead" and (place != place % self.shape).any():
            return np.zeros(len(self.states), int)
        return self.states[:, *place % self.shape]

    def code(self, cells):
        return int("".join(map(str, np.ravel(cells))), 2)

    def mask(self):
        mask = self.rng.random(self.shape) < self.rng.choice([0.2, 0.6, 1])
        mask.flat[self.rng.integers(mask.size)] = True
        return mask

    def target(self):
        return np.where(self.mask(), self.rng.integers(0, 2, self.shape), -1)

    def matches(self, target):
        return ((self.flat == target.ravel()) | (target.ravel() < 0)).all(axis=1)

    def least_writes(self, start, target, steps, actuators, written, budget):
        """Return, for each step from 0, the fewest writes that meet the target then."""
        changed = self.flat[:, None] != self.flat[None]
        barred = changed & ~(actuators.ravel() & np.isin(self.flat, written))
        price = changed.sum(axis=2).astype(float)
        price[barred.any(axis=2) | (price > (np.inf if budget is None else budget))] = np.inf
        costs = np.full((steps + 1, len(self.flat)), np.inf)
        costs[0, self.code(start)] = 0
        for step in range(steps):
            np.minimum.at(costs[step + 1], self.next, (costs[step, :, None] + price).min(axis=0))
        return costs[:, self.matches(target)].min(axis=1)


def agrees_with_search(kind, seed):
    graph = Graph(kind, seed)
    rng = graph.rng
    actuators, region, target = graph.mask(), graph.mask(), graph.target()
    written = [(0,), (1,), (0, 1), (0, 1)][rng.integers(4)]
    budget, steps = [None, None, 0, 1, 1, 2, 3][rng.integers(7)], int(rng.integers(0, 6))
    start = rng.integers(0, 2, graph.shape)
    if rng.random() < 0.6:  # Most targets that are drawn blindly have free cells, or no past.
        region[...], target = True, graph.states[rng.choice(graph.next)]
    limits = {"actuators": actuators, "region": region, "written": written}
    world = cs.World(graph.rule, graph.shape, boundary=graph.boundary, **limits)
    wanted = np.where(region, target, -1)
    least = graph.least_writes(start, wanted, steps, actuators, written, budget)

    for fewest in (None, "steps", "writes"):
        answer = cs.solve_control(world, start, target, steps, budget, fewest)
        possible = np.isfinite(least if fewest == "steps" else least[-1]).any()
        assert answer.status == ("found" if possible else "impossible")
        if not possible:
            assert answer.writes is answer.history is answer.least is None
            continue
        assert answer.steps == (np.isfinite(least).argmax() if fewest == "steps" else steps)
        assert fewest != "writes" or len(answer.writes) == least[-1]
        assert answer.least is (True if fewest else None)
        cells = start.copy()
        for step in range(answer.steps):
            assert (answer.history[step] == cells).all()
            now = answer.writes[answer.writes[:, 0] == step]
            assert budget is None or len(now) <= budget
            for _, *cell, state in now:
                assert actuators[*cell]
                assert cells[*cell] != state in written
                cells[*cell] = state
            cells = graph.states[graph.next[graph.code(cells)]].copy()
        assert (answer.history[-1] == cells).all()
        assert graph.matches(wanted)[graph.code(cells)]
    return least


@settings(max_examples=60)
@given(st.sampled_from(KINDS), st.integers(0, 2**32))
def test_found_impossible_and_fewest_agree_with_breadth_first_search(kind, seed):
    agrees_with_search(kind, seed)


@pytest.mark.slow
def test_many_more_problems_agree_and_are_of_every_sort():
    leasts = [agrees_with_search(kind, seed) for seed, kind in enumerate(KINDS * 30)]
    assert {0, 1, 2, 3, 4, np.inf} <= {least[-1] for least in leasts}
    assert any(np.isfinite(least[1:]).any() and np.isinf(least[-1]) for least in leasts)


@settings(max_examples=60)
@given(st.sampled_from(KINDS), st.integers(0, 2**32), st.integers(0, 3))
def test_predecessors_agree_with_enumeration(kind, seed, steps):
    graph = Graph(kind, seed)
    target, ends = graph.target(), np.arange(len(graph.next))
    for _ in range(steps):
        ends = graph.next[ends]
    leads_there = graph.matches(target)[ends]
    answer = cs.predecessor(graph.rule, target, steps, graph.boundary)
    assert answer.status == ("found" if leads_there.any() else "impossible")
    assert leads_there[graph.code(answer.cells)] if leads_there.any() else answer.cells is None


def test_the_fewest_are_the_same_when_most_questions_are_cut_short(monkeypatch):
    soup = cs.random_cells((7, 7), rng=1)
    ask = {"world": cs.World("life", (7, 7)), "start": soup, "target": 0 * soup}
    questions = [{"steps": 2, "fewest": "writes"}, {"steps": 6, "writes": 1, "fewest": "steps"}]
    usual = [cs.solve_control(**ask, **question).lower_bound for question in questions]
    monkeypatch.setattr(search, "_FIRST_CONFLICTS", 1)
    answers = [cs.solve_control(**ask, **question) for question in questions]
    assert [(answer.lower_bound, answer.least) for answer in answers] == [(n, True) for n in usual]
    assert min(usual) > 1


def test_a_world_that_keeps_its_cells_needs_a_write_for_each_wrong_one():
    start, target = cs.random_cells((20, 20), replicas=2, rng=0)
    wrong, world = int((start != target).sum()), cs.World("I", (20, 20))
    assert cs.solve_control(world, start, target, 3, fewest="writes").lower_bound == wrong
    wrong = int((start[0, :10] != target[0, :10]).sum())
    world = world.with_changes(region=np.arange(400).reshape(20, 20) < 10)
    assert cs.solve_control(world, start, target, 9, 2, "steps").steps == math.ceil(wrong / 2)


def test_rule_150_is_steered_from_both_ends_as_soon_as_they_reach_the_middle():
    ends = np.isin(np.arange(62), (0, 61))
    start, target = np.zeros(62), cs.random_cells(62, rng=0) | (np.arange(62) == 30)
    world = cs.World("W150", 62, actuators=ends, region=~ends)
    assert cs.solve_control(world, start, target, 100, fewest="steps").steps == 30


def test_only_the_cells_between_actuators_and_target_count_toward_the_size():
    start, target = cs.random_cells((500, 500), rng=0), np.full((500, 500), -1)
    target[0, :3] = 1 - cs.run("life", start, 4)[0, :3]
    assert cs.solve_control(cs.World("life", (500, 500)), start, target, 4).status == "found"


def test_a_wide_counting_rule_is_solved():
    target = np.full((16, 16), -1)
    target[8, 8] = 1
    world = cs.World("bosco", (16, 16))
    answer = cs.solve_control(world, np.zeros((16, 16)), target, 1)
    assert len(answer.writes) >= 34


def test_the_same_question_has_the_same_plan_and_its_arguments_are_left_alone():
    start, target = cs.random_cells((8, 8), rng=2), np.zeros((8, 8), np.int8)
    world = cs.World("life", (8, 8), region=np.tri(8))
    first, second = (cs.solve_control(world, start, target, 3, 2, seconds=s) for s in (30, 3000))
    assert first.writes.tolist() == second.writes.tolist() != []
    assert start.flags.writeable
    assert not target.any()
