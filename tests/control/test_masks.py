"""Masks and states, spelled as text."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cellsteer as cs
from cellsteer.control.masks import parse_mask
from cellsteer.control.states import parse_states
from cellsteer.control.world import populations_of

SHAPES = st.lists(st.integers(1, 9), min_size=1, max_size=2).map(tuple)


@given(SHAPES, st.integers(1, 5))
def test_edges_are_the_cells_nearer_than_their_depth_to_the_outside(shape, depth):
    near = [
        min(min(at, side - 1 - at) for at, side in zip(cell, shape, strict=True)) < depth
        for cell in np.ndindex(shape)
    ]
    assert parse_mask(f"edges:{depth}", shape).ravel().tolist() == near
    if all(near):
        with pytest.raises(cs.InputError, match="holds no cell"):
            parse_mask(f"inside:{depth}", shape)
    else:
        assert (~parse_mask(f"inside:{depth}", shape)).ravel().tolist() == near


@st.composite
def ranges(draw, side):
    """Return a range's text, and what Python makes of it."""
    if draw(st.booleans()):
        index = draw(st.integers(-side, side - 1))
        return str(index), [range(side)[index]]
    end = st.none() | st.integers(-side, side)
    parts = st.tuples(end, end, st.none() | st.integers(1, 3))
    parts = draw(parts.filter(lambda parts: range(side)[slice(*parts)]))
    text = ":".join("" if part is None else str(part) for part in parts)
    return text.removesuffix(":"), range(side)[slice(*parts)]


@given(SHAPES, st.data())
def test_ranges_mark_what_python_would_index(shape, data):
    parts = data.draw(st.lists(st.tuples(*map(ranges, shape)), min_size=1, max_size=3))
    text = ", ".join("x".join(text for text, _ in part) for part in parts)
    cells = {cell for part in parts for cell in itertools.product(*(lines for _, lines in part))}
    assert set(map(tuple, np.argwhere(parse_mask(text, shape)).tolist())) == cells


@pytest.mark.parametrize(
    ("text", "shape", "words"),
    [
        ("edge", (8,), "'edge' is unknown; write edges"),
        ("", (8,), "is unknown"),
        ("0,,1", (8,), "is unknown"),
        ("0,-1", (8, 8), "rows x columns, as in 0x: or :x0"),
        ("1x1", (8,), "one range for each axis"),
        ("8", (8,), "past the end"),
        ("-9", (8,), "past the end"),
        ("2:9", (8,), "passes the end"),
        ("5:2", (8,), "holds no cell"),
        ("::0", (8,), "holds no cell"),
        ("edges:0", (8,), "holds no cell"),
        ("9" * 5000, (8,), "is unknown"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_slip_is_refused_with_its_fix(text, shape, words):
    with pytest.raises(cs.InputError, match=f"^region=.*{words}"):
        cs.World("W90" if len(shape) == 1 else "life", shape, region=text)


def test_a_world_is_the_same_from_a_text_as_from_an_array():
    ends = np.array([1, 0, 0, 0, 1])
    spelled = cs.World("W90", 5, actuators="0,-1", region="inside")
    assert spelled == cs.World("W90", 5, actuators=ends, region=1 - ends)
    assert cs.World("W90", 5, actuators="all").actuators is None


def test_states_are_read_by_number_or_by_name():
    sirs = cs.Rule.parse("sirs")
    assert parse_states("Recovered, 0,infected", sirs, "written") == [2, 0, 1]
    for wrong in ("3", "-1", "ill", ""):
        with pytest.raises(cs.InputError, match="give 0 to 2, or one of 'susceptible'"):
            parse_states(wrong, sirs, "written")


def test_populations_are_those_of_the_region():
    world = cs.World("sirs", (2, 3), region=":x1:")
    cells = np.array([[[1, 0, 2], [1, 2, 2]], [[0, 1, 1], [2, 1, 0]]], np.uint8)
    assert populations_of(world, cells).tolist() == [[1, 0, 3], [1, 3, 0]]
    assert populations_of(cs.World("sirs", (2, 3)), cells[0]).tolist() == [1, 2, 3]
