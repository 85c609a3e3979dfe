import numpy as np
import pytest

import cellsteer as cs

GLIDER = "x = 3, y = 3, rule = {}\nbo$2bo$3o!"


def cropped(cells):
    rows, columns = np.nonzero(cells)
    return cells[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1].tolist()


def test_the_r_pentomino_settles_at_116_cells_in_step_1103(read):
    result = cs.simulate(read("b2o$2o$bo!"), steps=1103)
    assert result.cells.sum() == 116
    assert max(result.cells.shape) < 900  # The speed of light would need 2,209.


@pytest.mark.parametrize("steps", [0, 1, 120, 121, 250])
@pytest.mark.parametrize("rule", ["life", "B1357/S1357", "B2/S", "B01/S"])
def test_the_plane_equals_a_far_larger_torus(read, rule, steps):
    pattern = read(GLIDER.format(rule))
    ours, wide = cs.run(pattern, steps), cs.run(rule, np.pad(pattern.cells, 300), steps)
    assert pattern.is_infinite(steps) == wide[0, 0]
    assert cropped(ours != wide[0, 0]) == cropped(wide != wide[0, 0])


def test_a_still_life_needs_no_more_room_for_a_long_run(read):
    assert cs.run(read("2o$2o!"), steps=10_000).shape == (242, 242)


def test_a_tube_is_padded_only_along_its_open_axis(read):
    frames = cs.history(read(GLIDER.format("life:T0,6")), steps=48, every=24)
    assert frames.shape == (3, 6, 99)
    assert np.array_equal(frames[2], np.roll(frames[0], 12, axis=1))


def test_a_line_continues_from_its_last_row_at_its_own_radius(read):
    assert cs.run(read("x=0,y=0,rule=W90\n5o$bo!"), steps=2).tolist() == [1, 0, 0, 0, 1]
    spreading = cs.Rule.from_function(np.any, dimensions=1, radius=3)
    assert cs.run(cs.Pattern.from_cells([1], spreading), steps=200).tolist() == [1] * 1201


def test_centring_keeps_a_place_on_the_patterns_own_grid(read):
    pattern = read("#CXRLE Pos=-2,-1\nx = 1, y = 1, rule = life:T5,3\no!")
    assert np.argwhere(pattern.centred((3, 5))).tolist() == [[0, 0]]
    assert np.argwhere(pattern.centred(7)).tolist() == [[3, 3]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: cs.run(p), "steps=None"),
        (lambda p: cs.run(p, steps=-1), "steps=-1"),
        (lambda p: cs.run(p, p.cells, 1), "its own cells"),
        (lambda p: cs.run(p, steps=1, boundary="dead"), "its own cells"),
        (lambda p: cs.run("life", p, 1), "with_rule"),
        (lambda p: cs.run("life", steps=1), "a rule, cells and steps"),
        (lambda p: cs.run(p.with_rule("life@s"), steps=1), "unbounded strip"),
        (lambda p: cs.run(p.with_rule("B0/S"), steps=1), "unbounded strip"),
        (lambda p: p.centred((2, 9)), "cannot hold"),
        (lambda p: cs.Pattern.from_cells([p.cells]), "without replicas"),
    ],
)
def test_mistakes(read, call, message):
    with pytest.raises(cs.InputError, match=message):
        call(read(GLIDER.format("life:P0,9")))


@pytest.mark.parametrize("call", [cs.run, cs.simulate, cs.history])
def test_scouting_reports_progress(call):
    glider, heard = cs.Pattern.parse("xq4_153"), []
    call(glider, steps=480, progress=heard.append)
    share = 0.99 if call is cs.run else 0.5  # Only a run has no need to start again.
    assert heard[:3] == pytest.approx([share / 4, share / 2, 3 * share / 4])  # Legs of 120 steps.
    assert heard == sorted(heard)
    assert heard[-1] == 1
