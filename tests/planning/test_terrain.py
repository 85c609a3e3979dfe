"""The ways to make a terrain."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import KDTree

import cellsteer as cs

TEXT = "...R\n.#.X\nS..."


def test_text_and_arrays_agree():
    numbers = np.arange(12).reshape(3, 4)
    masks = {"rocks": numbers == 3, "walls": numbers == 5, "pits": numbers == 7}
    terrain = cs.Terrain.from_arrays(**masks, starts=[(2, 0)])
    assert {terrain} == {cs.Terrain.parse(TEXT)}
    assert str(terrain) == TEXT
    assert terrain != cs.Terrain.from_arrays(**masks, starts=[(2, 0)], pit_value=0)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff...R\r\n.#.X\r\nS...\r\n",
        "...R\r.#.X\rS...",
        "\n\n    ...r  \n\n\t.#.x\n    s...\n  \n",
        '".";".";".";"R"\n".";"#";".";"X"\n"S";".";".";"."',
        "sep=;\n.;.;.;R\n.;#;.;X\nS;.;.;.",
        "```text\n…R\n.#.X\nS…\n```",
        ". . . R\n. # . X\nS . . .",
        ".,.,.,R\n.,#,.,X\nS,.,.,.\n,,,\n",
    ],
)
def test_a_file_as_people_type_it(text, tmp_path):
    (tmp_path / "map.txt").write_bytes(text.encode())
    assert cs.Terrain.read(tmp_path / "map.txt") == cs.Terrain.parse(text) == cs.Terrain.parse(TEXT)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_as_windows_saves_it(encoding, tmp_path):
    (tmp_path / "map.txt").write_text(TEXT, encoding)
    assert cs.Terrain.read(tmp_path / "map.txt") == cs.Terrain.parse(TEXT)


def test_frozen_lake_in_each_of_its_forms():
    rows = ["SFH", "FFG"]
    for form in (rows, "\n".join(rows), np.asarray(rows, dtype="c")):
        terrain = cs.Terrain.frozen_lake(form)
        assert (str(terrain), terrain.pit_value) == ("S.X\n..R", 0)


@given(st.integers(5, 30), st.integers(5, 30), st.integers(0, 3), st.booleans(), st.integers(0, 99))
def test_random_terrains_have_what_was_asked(height, width, clusters, maze, seed):
    options = {"rocks": 5, "clusters": clusters, "pits": 2, "starts": 3, "rng": seed}
    options |= {"maze": True} if maze else {"walls": 0.2}
    terrain = cs.Terrain.random((height, width), **options)
    assert terrain == cs.Terrain.random((height, width), **options)
    assert [str(terrain).count(symbol) for symbol in "RXS"] == [5, 2, 3]
    if maze:  # A tree is connected, and has one join fewer than it has patches.
        is_open = ~terrain.walls
        joins = (is_open[1:] & is_open[:-1]).sum() + (is_open[:, 1:] & is_open[:, :-1]).sum()
        assert (ndimage.label(is_open)[1], joins) == (1, is_open.sum() - 1)
    else:
        assert terrain.walls.sum() == round(0.2 * height * width)


def test_clustered_rocks_lie_closer_together():
    def spacing(clusters):
        rocks = np.argwhere(cs.Terrain.random(60, rocks=30, clusters=clusters, rng=0).rocks)
        return KDTree(rocks).query(rocks, k=2)[0][:, 1].mean()

    assert spacing(3) < spacing(0) / 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.Terrain.parse("...\n\n.."), "line 3 has 2 patches, and the first row has 3"),
        (lambda: cs.Terrain.parse("...\n . ?."), r"line 2, column 4 has the unknown symbol '\?'"),
        (lambda: cs.Terrain.parse(".,,R\n.,,S"), "line 1, column 3 is an empty field"),
        (lambda: cs.Terrain.parse("## ##\n#S R#\n#. ##"), "line 1, column 3 has a space"),
        (lambda: cs.Terrain.parse("S. \n .R"), "line 2 begins with a blank"),
        (lambda: cs.Terrain.parse("\t.\tR\nS\t.\t"), "line 1 begins with a blank"),
        (lambda: cs.Terrain.parse(" \n"), "empty"),
        (lambda: cs.Terrain.parse(["S.R"]), "text"),
        (lambda: cs.Terrain.read("no-such-map.txt"), "no-such-map.txt"),
        (lambda: cs.Terrain.frozen_lake(4), "FrozenLake"),
        (lambda: cs.Terrain("S.R"), "from_arrays or parse"),
        (lambda: cs.Terrain.from_arrays(), "give a mask"),
        (lambda: cs.Terrain.from_arrays(rocks=[[1, 0]], pits=[[1, 1]]), r"overlaps.*\(0, 0\)"),
        (lambda: cs.Terrain.from_arrays(rocks=[[1, 0]], pits=[[0]]), "pits has shape"),
        (lambda: cs.Terrain.from_arrays(walls=[[1, 0]], starts=[(0, 0)]), "not on open ground"),
        (lambda: cs.Terrain.from_arrays(walls=[[1, 0]], starts=(0, 1)), "pairs"),
        (lambda: cs.Terrain.random(3, rocks=9), "do not fit"),
        (lambda: cs.Terrain.random(10**6), "past the limit"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(cs.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"starts": [(0, 9)]}, "not on open ground"),
        ({"starts": [(0, 1)]}, "not on open ground"),
        ({"pit_value": np.nan}, "pit_value=nan"),
    ],
)
def test_a_changed_copy_is_checked_too(changes, message):
    with pytest.raises(cs.InputError, match=message):
        replace(cs.Terrain.parse(".#R"), **changes)
