"""Golly's .rule files."""

import re

import numpy as np
import pytest
from golly_oracle import cropped, run_torus
from oracles import needs_bgolly

import cellsteer as cs
from cellsteer.rules.golly import matching, parse_rule

NEIGHBOURS = {"vonNeumann": 4, "Moore": 8, "hexagonal": 6, "oneDimensional": 2}
SYMMETRIES = {
    "vonNeumann": "rotate4 rotate4reflect reflect_horizontal",
    "Moore": "rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal",
    "hexagonal": "rotate2 rotate3 rotate6 rotate6reflect",
    "oneDimensional": "reflect",
}
TREE = "@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes={}\n{}"
INVERTS = TREE.format(5, "1 1 0\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n")


def table(*lines, states=3, shape="oneDimensional", symmetry="none"):
    head = f"@RULE T\n@TABLE\nn_states:{states}\nneighborhood:{shape}\nsymmetries:{symmetry}"
    return "\n".join([head, *lines, ""])


def parsed(text):
    return parse_rule(text.encode(), "T.rule")


@needs_bgolly
@pytest.mark.parametrize(
    ("shape", "symmetry"),
    [(shape, each) for shape, own in SYMMETRIES.items() for each in f"none {own} permute".split()],
)
def test_a_random_table_steps_as_in_bgolly(shape, symmetry, tmp_path):
    rng, states = np.random.default_rng(1), 5
    names = list("zayb")  # Not in order, which decides between a bound variable's values.
    lines = [f"var {n}={{{','.join(map(str, rng.permutation(states)[:3]))}}}" for n in names]
    lines += [f"var any{n}={{0,1,2,3,4}}" for n in range(9)]
    for _ in range(4 if shape == "Moore" else 12):
        inputs = [f"any{n}" for n in range(NEIGHBOURS[shape] + 1)]
        for place in rng.permutation(len(inputs))[:4]:
            inputs[place] = rng.choice([*names, "1", "2", "3"])
        inputs[rng.integers(len(inputs))] = rng.choice(["1", "2", "4"])  # So that 0 stays 0.
        outputs = [each for each in inputs if "any" not in each]
        lines.append(",".join([*inputs, rng.choice([*outputs, "0"])]))
    (tmp_path / "T.rule").write_text(table(*lines, states=states, shape=shape, symmetry=symmetry))
    soup = rng.integers(states, size=(40, 50))
    theirs = run_torus("T", soup, 1, "RuleLoader", tmp_path, rules=tmp_path)
    assert not np.array_equal(theirs, soup)
    assert np.array_equal(cropped(cs.run(cs.read_pattern(tmp_path / "soup.rle"), steps=1)), theirs)


def test_a_table_of_counts_is_the_built_in_rule():
    free = ["var a={0,2,3}", "var h={0,1,2,3}", *(f"var {n}={{h}}" for n in "ijklmno")]
    rest = ",{0, 2, 3}" * 6
    lines = ["1,h,i,j,k,l,m,n,o,2", "2 h i j k l m n o 3", f"3,1,{{1,a}}{rest},1 # One or two."]
    text = table(*free, *lines, states=4, shape="Moore", symmetry="permute")
    assert parsed(text) == cs.Rule.parse("wireworld")


def test_a_variable_is_bound_within_its_line_and_an_inline_set_is_not():
    ring = [1, 0, 1, 0, 2, 0, 2, 0]
    assert cs.run(parsed(table("var a={1,2}", "0,a,a,a")), ring, 1).tolist() == [
        *(1, 1, 1, 0, 2, 2, 2, 0)
    ]
    assert cs.run(parsed(table("0,{1,2},{1,2},1")), ring, 1).tolist() == [1, 1, 1, 1, 2, 1, 2, 1]
    assert cs.run(parsed(table("0122", "0121", "1000")), [1, 0, 2, 0], 1).tolist() == [0, 2, 2, 0]


def test_256_states_under_permute_need_no_list_of_cases():
    anything = "{" + ",".join(map(str, range(256))) + "}"
    lines = [f"0,{n},{n + 1}{f',{anything}' * 6},{n}" for n in (200, 100)]
    rule = parsed(table(*lines, states=256, shape="Moore", symmetry="permute"))
    for corner, expected in (201, 200), (7, 100):
        block = [[corner, 100, 9], [255, 0, 200], [101, 3, 4]]
        assert cs.run(rule, block, 1)[1, 1] == expected


def test_the_first_of_a_table_and_a_tree_counts():
    assert cs.run(parsed(INVERTS + table()), [[0, 1]], 1).tolist() == [[1, 0]]
    assert parsed(table() + INVERTS).states == 3


def test_colours_and_names():
    rule = parsed(
        table(states=5)
        + "@NAMES\n0 bare rock\n1 moss\n3 moss\n9 none\n"
        + "@COLORS\n# A gradient.\n0 0 255  255 0 0 blue to red\n2  1 2 3 4th colour\n9 0 0 0\n"
    )
    assert rule.name == "T"
    assert rule.state_names == ("bare rock", "moss 1", "2", "moss 3", "4")
    assert rule.colours == ("#303030", "#0000ff", "#010203", "#aa0055", "#ff0000")
    assert parsed(table()).colours is None


def test_a_family_shares_its_colours(tmp_path):
    (tmp_path / "T-1.rule").write_text(table())
    (tmp_path / "T-shared.rule").write_text("@RULE T-shared\n@COLORS\n0 0 0 17\n")
    assert cs.read_rule(tmp_path / "T-1.rule").colours == ("#000011", "#ff0000", "#ffff00")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", " \r\t").encode(),
        lambda text: text.replace("@TABLE", "Fatès\n@TABLE # é").encode("latin-1"),
    ],
)
def test_line_ends_and_encodings(saved):
    text = table("0,1,2,1")
    assert parse_rule(saved(text), "T.rule") == parsed(text) != parsed(table())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: this is no .rule file"),
        ("@RULE T\n@COLORS", "line 1: the rule has no @TABLE"),
        ("@RULE T\n@TABLE\nn_states:3\n0,1,2,1", "line 4: the table has no neighborhood"),
        (table(states=257), "line 3: '257' is no n_states"),
        (table(shape="Margolus"), "line 4: 'Margolus' is no neighborhood"),
        (table(symmetry="rotate4"), "line 5: oneDimensional has no symmetry 'rotate4'"),
        (table("0,1,2"), "line 6: .* give 4 entries"),
        (table("0,1,2,1,1"), "line 6: .* give 4 entries"),
        (table("", "0,1,3,1"), "line 7: '3' is no state"),
        (table("0,a,2,1"), "line 6: 'a' is no variable"),
        (table("var a={}"), "line 6: .* no set of states"),
        (table("var a={1,2"), "line 6: .* no set of states"),
        (table("var a={1,2}", "0,1,2,a"), "line 7: the next state 'a' has several values"),
        (table("@COLORS", "1 255 0"), "line 7: this is no colour"),
        (table("@COLORS", "1 256 0 0"), "line 7: '256'"),
        (
            table(
                f"var a={{{','.join(map(str, range(256)))}}}",
                *("var b={a}", "var c={a}", "0,a,a,b,b,c,c,0,0,1"),
                states=256,
                shape="Moore",
            ),
            "line 9: .* limit of 1,048,576 transitions",
        ),
        (INVERTS.replace("=4", "=6"), "line 4: a tree has 4 or 8"),
        (INVERTS.replace("num_states=2\n", ""), "line 5: a tree starts with"),
        (INVERTS.replace("=5", "=6"), "line 2: the tree has 5 nodes"),
        (INVERTS.replace("1 1 0", "1 2 0"), "line 6: '2' is no state"),
        (INVERTS.replace("2 0 0", "2 0"), "line 7: a node has a depth and 2"),
        (INVERTS.replace("3 1 1", "3 1 0"), "line 8: a child is no earlier node"),
        (INVERTS.replace("3 1 1", "3 1 2"), "line 8: a child is no earlier node"),
        (TREE.format(1, "1 0 0"), "line 6: the last node is the root"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_names_its_line(text, message):
    with pytest.raises(cs.InputError, match=rf"T\.rule, {message}"):
        parsed(text)


def test_a_tree_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(matching, "MAX_TABLE", 5)
    with pytest.raises(cs.InputError, match="line 2: the table's tree is past the limit"):
        parsed(table("0,1,2,1"))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(cs.InputError, match=re.escape(str(tmp_path / "T.rule"))):
        cs.read_rule(tmp_path / "T.rule")
