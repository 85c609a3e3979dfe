"""Boards as people draw them and programs print them."""

import io
import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import cellsteer as cs

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
BOARDS = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 1))
SYMBOLS = [".O", ".#", ".*", ".0", ".1", ".@", ".!", ".x", "-#", "_X", "-+", "01", "0#", "0o", "bo"]
SYMBOLS += ["·█", "□■", "○●", "⬜🟩", ".□"]


def drawn(cells, symbols, gap=""):
    return "\n".join(gap.join(symbols[cell] for cell in row) for row in cells)


def saved(cells, **options):
    np.savetxt(text := io.StringIO(), cells, **options)
    return text.getvalue()


@pytest.mark.parametrize("gap", ["", " ", "  ", ",", ", ", ";", "\t", "|"])
@pytest.mark.parametrize("symbols", [*SYMBOLS, ".$", ".&"])
def test_any_two_symbols_with_any_gap(symbols, gap):
    assert cs.Pattern.parse(drawn(GLIDER, symbols, gap)).cells.tolist() == GLIDER


@given(BOARDS, st.sampled_from([*SYMBOLS, " #", " O"]), st.sampled_from(["", " ", ",", "\t"]))
def test_a_board_is_read_rightly_or_not_at_all(cells, symbols, gap):
    cells = np.pad(cells, ((0, 0), (0, 2)))
    cells[0, -1] = 1  # Both symbols occur, since one alone may mean something else.
    with suppress(cs.InputError):
        pattern = cs.Pattern.parse(drawn(cells, symbols, gap))
        assert np.array_equal(pattern.cells, cs.Pattern.from_cells(cells).cells)


@given(
    BOARDS.filter(np.any),
    st.sampled_from(
        [
            saved,
            lambda cells: saved(cells, fmt="%d"),
            lambda cells: saved(cells, fmt="%d", delimiter=",", header="Step 10"),
            lambda cells: saved(cells, fmt="%4.1f", delimiter="\t", newline="\r\r\n"),
            lambda cells: pd.DataFrame(cells == 1).to_csv(index=False, header=False, quoting=1),
            str,
            lambda cells: str(cells / 1),
            lambda cells: json.dumps(cells.tolist(), indent=1),
        ]
    ),
)
def test_numbers_keep_their_places_on_a_lattice_of_their_shape(cells, write):
    assert np.array_equal(cs.Pattern.parse(write(cells)).centred(cells.shape), cells)


@pytest.mark.parametrize("ring", [[0, 1, 1, 0, 0, 0], [1, 1, 1]])
@pytest.mark.parametrize("lay", [np.array, np.atleast_2d], ids=["column", "row"])
def test_a_ring_is_a_row_or_a_column(ring, lay):
    pattern = cs.Pattern.parse(saved(lay(ring))).with_rule("W110")
    assert pattern.centred(len(ring)).tolist() == ring


@pytest.mark.parametrize(
    "text",
    [
        " #\n  #\n###",
        "# A glider\n.#.\n..#\n###",
        "#C A glider\n#\n#####\n.O.\n..O\nOOO",
        "\n    .O.\n    ..O\n    OOO\n    ",
        "\t.O.\n\t..O\n\tOOO",
        ". O\n. . O\nO O O",
        ". O .\n\n. . O\n\nO O O",
        ",O,\n,,O\nOOO",
        ",x,\n,,x\nx,x,x",
        "\tx\t\n\t\tx\nx\tx\tx",
        "0,00;1,00;0,00\n0,00;0,00;1,00\n1,00;1,00;1,00",
        ",,,,\n,0,1,0,\n,0,0,1,\n,1,1,1,\n,,,,",
        "01\n001\n111",
    ],
)
def test_a_glider_however_it_is_drawn(text):
    assert cs.Pattern.parse(text).cells.tolist() == GLIDER


def test_a_comment_may_name_the_rule():
    for comment in "!Rule: B36/S23", "#R 23/36":
        assert str(cs.Pattern.parse(f"{comment}\n#random\n.O\nOO").rule) == "B36/S23"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("XOX\nOXO", "either 'O' or 'X' may be live"),
        ("x o\no x", "either 'o' or 'x'"),
        ("⬛⬜\n⬜⬜", "either"),
        ("#OO\nOOO", "either"),
        ("  O\n    O\nO O O", "dead cells or gaps"),
        (".O.\n    ..O\n    OOO", "line 2: a blank beside '.'"),
        (". O\n.   O\nO O O", "line 2: .* columns"),
        ("0,1,0\n0,,1", "line 2: a blank beside '0'"),
        ("0,1,0\n0,1", "line 2: the first row has 3 cells"),
        ("0 1\n1 1\n\n1 0", "line 3: an empty line"),
        ("0,1,2\n0,1,0", "line 1, '2' is no cell; .* no header"),
        (",0,1\n0,1,1\n1,1,0", "a blank beside"),
        ("#DIV/0!,1\n0,1", "line 1: #DIV/0! is no cell"),
        (".O.\nO O", "line 2: a blank beside '.'"),
        ("a,b\n0,1", "line 1, 'a' is no cell"),
        ("0 1\n0.5 1", "line 2, '0.5' is no cell"),
        ("0 -1\n1 0", "#Life 1.06"),
        ("0,0\n0,0", "no live cell"),
        ("#C Glider\n#\n.#.\n###", "remove the comments"),
        ("#####\n#.O.#\n#####", "is no pattern|remove the comments"),
        ("..o$$ooo", "is no cell"),
    ],
)
def test_a_board_with_two_meanings_or_none_is_refused(text, message):
    with pytest.raises(cs.InputError, match=message):
        cs.Pattern.parse(text)


@pytest.mark.parametrize("kind", [int, np.uint8, bool, float])
def test_an_array_is_read_as_a_notebook_shows_it(kind):
    glider = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], kind)
    assert np.array_equal(cs.Pattern.parse(repr(glider)).cells, glider)
