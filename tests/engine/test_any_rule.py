"""Rules of many states, wide neighbourhoods, chances and noise follow their own definitions."""

import pickle
import tracemalloc

import numpy as np
import pytest
import reference
from engine.paths import no_fast_paths
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.engines.cpu import paths, setups
from cellsteer.jit import threads
from cellsteer.rules import forms
from cellsteer.rules.transitions import Tree
from examples import boundaries, seeds, widths

orders = st.sampled_from([("parallel",), ("parallel",), ("serial",), ("shuffled",), ("mixed", 0.6)])
noises = st.sampled_from([0, 0, 0.125, 0.3])


def random_function(states, seed, chancy, key):
    """Return a function of a cell and its neighbours, which depends on them through `key`."""

    def function(cell, neighbours):
        rng = np.random.default_rng([seed, *key(cell, neighbours)])
        # Sixty-fourths are exact, and ties with a first byte come from the noise.
        return (
            rng.multinomial(64, rng.dirichlet([0.5] * states)) / 64
            if chancy
            else rng.integers(states)
        )

    return function


def assert_follows(function, offsets, rule, shape, boundary, seed):
    cells = np.random.default_rng(seed).integers(rule.states, size=shape, dtype=np.uint8)
    expected, key = [cells], reference.replica_key(seed, 0)
    for time in range(2):
        step = (function, np.array(offsets), rule.states, rule, expected[-1], boundary, key, time)
        expected.append(reference.step_by(*step))
    found = cs.simulate(rule, cells, 2, frames=True, boundary=boundary, rng=seed)
    assert_array_equal(found.frames, expected)
    assert_array_equal(
        found.shares, [np.bincount(f.ravel(), minlength=rule.states) / f.size for f in expected]
    )
    with no_fast_paths():
        assert_array_equal(cs.history(rule, cells, 2, boundary=boundary, rng=seed), expected)
    assert cs.Rule.parse(str(rule)) == rule == pickle.loads(pickle.dumps(rule))


@st.composite
def offset_lists(draw):
    reach = st.integers(-3, 3)
    offset = st.tuples(reach) if draw(st.booleans()) else st.tuples(reach, reach)
    return sorted(draw(st.sets(offset.filter(any), min_size=1, max_size=3)))


@settings(max_examples=60)
@given(st.integers(2, 4), offset_lists(), st.booleans(), orders, noises, widths, boundaries, seeds)
def test_functions_of_the_block(states, offsets, chancy, order, noise, width, boundary, seed):
    function = random_function(states, seed, chancy, lambda cell, neighbours: (cell, *neighbours))

    def of_block(block):
        middle = np.array(block.shape) // 2
        return function(block[tuple(middle)], [block[tuple(middle + each)] for each in offsets])

    of_block.__module__ = "cellsteer.tests"  # It makes generators, but draws nothing that varies.
    rule = cs.Rule.from_function(of_block, states=states, neighbourhood=offsets)
    shape = (1 + 70 // width, width)[-len(offsets[0]) :]
    assert_follows(
        function, offsets, rule.with_update(*order).with_noise(noise), shape, boundary, seed
    )


@pytest.mark.slow
@settings(max_examples=80)
@given(
    st.sampled_from([2, 3, 5, 20]),
    st.sampled_from(["moore", "von_neumann", "hexagonal", "circular"]),
    st.integers(1, 3),
    st.sampled_from(["one", "next", "two"]),
    st.booleans(),
    orders,
    noises,
    widths,
    boundaries,
    seeds,
)
def test_functions_of_counts(
    states, name, radius, kind, chancy, order, noise, width, boundary, seed
):
    def counted(cell):
        return {"one": [1], "next": [(cell + 1) % states], "two": [0, 1]}[kind]

    def key(cell, neighbours):
        return cell, *(neighbours.count(state) % 5 for state in counted(cell))

    function = random_function(states, seed, chancy, key)

    def of_counts(cell, counts):
        return function(cell, np.repeat(range(states), counts).tolist())

    of_counts.__module__ = "cellsteer.tests"
    radius = 1 if kind == "two" else radius
    rule = cs.Rule.from_counts(
        of_counts, states=states, radius=radius, neighbourhood=name, counted=counted
    )
    square = [
        (y, x) for y in range(-radius, radius + 1) for x in range(-radius, radius + 1) if y or x
    ]
    inside = {
        "moore": lambda y, x: True,
        "von_neumann": lambda y, x: abs(y) + abs(x) <= radius,
        "hexagonal": lambda y, x: abs(x - y) <= radius,
        "circular": lambda y, x: np.hypot(y, x) < radius + 0.5,
    }[name]
    offsets, shape = [each for each in square if inside(*each)], (1 + 70 // width, width)
    assert_follows(
        function, offsets, rule.with_update(*order).with_noise(noise), shape, boundary, seed
    )


def test_counts_of_many_states_become_a_tree(monkeypatch):
    monkeypatch.setattr(forms, "MAX_TABLE", 20_000)

    def commonest(cell, neighbours):
        return int(np.bincount([cell, *neighbours], minlength=7).argmax())

    rule = cs.Rule.from_counts(
        lambda cell, counts: commonest(cell, np.repeat(range(7), counts)),
        states=7,
        neighbourhood="von_neumann",
    )
    assert isinstance(rule.transition, Tree)
    monkeypatch.undo()
    monkeypatch.setattr("cellsteer.engines.cpu.row_tables._MOST_LISTED", 0)
    assert_follows(commonest, [(-1, 0), (0, -1), (0, 1), (1, 0)], rule, (9, 70), "dead", 0)


RULES = [
    *("B2/S/C3", "B2-a/S12/C5", "B2/S34/C16H", "B13/S1/C17V", "wireworld", "wireworld@m0.7"),
    *(
        "bosco",
        "bosco@n0.01",
        "R7,C256,M1,S9..60,B9..40,NN",
        "R2,C2,S2,4-6,8,B3,5,NX",
        "R3,C4,S1,3,5,7,9,11,13,B2,4",
    ),
    *(
        "R130,C0,M1,S30000..40000,B33000..34100,NM",
        "cyclic",
        "cyclic(4,neighbourhood=moore)",
        "sirs",
        "sirs@n0.1",
    ),
    *(
        "forest_fire",
        "toom@n0.1",
        "life@m0.5@n0.01",
        "ising@r",
        "domany_kinzel",
        "W777,K3,T",
        "gkl@n0.02",
        "W60,R5",
    ),
]


@pytest.mark.parametrize("boundary", ["periodic", "dead"])
@pytest.mark.parametrize("text", RULES)
def test_fast_paths_give_the_general_steppers_bits(text, boundary, monkeypatch):
    rule, rng = cs.Rule.parse(text), np.random.default_rng(0)
    assert paths.path_for(rule) in paths.FAST
    shapes = (
        [(11, 3, 5), (2, 70, 131), (1, 150, 64), (1, 2, 4200)] if rule.radius < 99 else [(1, 9, 70)]
    )
    for shape in shapes:
        cells = rng.integers(
            min(rule.states, 4), size=shape[:: 3 - rule.dimensions], dtype=np.uint8
        )
        cells[..., 7 : shape[-1] * 3 // 4] *= shape[-1] < 1000  # Empty stretches may be skipped.
        cells = np.roll(cells, -9, axis=-1)

        def simulate(cells=cells, **options):
            return cs.simulate(
                rule, cells, 7, every=2, frames=True, boundary=boundary, rng=1, **options
            )

        with no_fast_paths():
            general = simulate(threads=1)
        with monkeypatch.context() as thin_slabs:
            results = [simulate(threads=1)]
            thin_slabs.setattr(setups, "_FEWEST_SLAB_ROWS", 6)
            thin_slabs.setattr(threads, "_SECONDS_WORTH_A_THREAD", 1e-12)
            results.append(simulate(threads=3))
        for fast in results:
            for name in ("cells", "frames", "shares"):
                assert_array_equal(
                    getattr(fast, name), getattr(general, name), err_msg=f"{shape} {name}"
                )


@pytest.mark.parametrize("boundary", ["periodic", "dead"])
def test_a_pattern_in_an_empty_lattice(boundary):
    table = np.random.default_rng(0).integers(4, size=(4,) * 5)
    table.flat[0] = 0
    rule = cs.Rule.from_function(
        lambda block: table[tuple(block.flat[[1, 3, 4, 5, 7]])],
        states=4,
        neighbourhood="von_neumann",
    )
    for x in (0, 63, 64, 150, 299):
        cells = np.zeros((20, 300), np.uint8)
        cells[0, x] = 3
        with no_fast_paths():
            expected = cs.history(rule, cells, 9, boundary=boundary)
        assert_array_equal(cs.history(rule, cells, 9, boundary=boundary), expected)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("rule", ["B2/S/C8", "sirs", "bosco", "ising", "cyclic", "domany_kinzel"])
def test_a_run_takes_two_bytes_a_cell_at_most(rule, threads):
    cells = np.ones((2048, 2048) if rule != "domany_kinzel" else 2**22, np.uint8)
    cs.run(rule, cells, 1, rng=0)
    tracemalloc.start()
    try:
        cs.run(rule, cells, 2 if rule == "ising" else 40, rng=0, threads=threads)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak / cells.size - 1 < 2.15  # Less the result, and with the halos.


def test_random_cells_have_their_shares():
    cells = cs.random_cells((300, 300), shares=[(0.4, 0.6, 0.0), (0.0, 0.1, 0.9)], rng=0)
    found = [np.bincount(each.ravel(), minlength=3) / each.size for each in cells]
    assert np.allclose(found, [(0.4, 0.6, 0), (0, 0.1, 0.9)], atol=0.005)
    assert found[0][2] == found[1][0] == 0
    assert_array_equal(cs.random_cells((300, 300), shares=(0.4, 0.6, 0.0), rng=0), cells[0])
    assert_array_equal(
        cs.random_cells(99, shares=(0.75, 0.25), rng=0), cs.random_cells(99, 0.25, rng=0)
    )
