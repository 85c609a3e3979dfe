"""What each text means, how it is spelled, and why a text is refused."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellsteer.base.errors import InputError
from cellsteer.rules import NAMES, Rule

TEN = "0,0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9"
EIGHTEEN = "0,0,0,0.9,0,0,0,0,0,0,0,1,0.75,0,0,0,0,0"
LIFE_MAP = (
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"
)


@pytest.mark.parametrize(
    ("text", "live"),
    [
        *[(text, lambda c, h: c + h >= 5) for text in ("M56789", "MGE5", "MG4", "M987655")],
        *[(text, lambda c, h: c + h <= 4) for text in ("M01234", "MLE4", "ML5")],
        *[(text, lambda c, h: False) for text in ("M", "ML0", "MG9", "HH", "B/S", "/")],
        *[(text, lambda c, h: True) for text in ("MGE0", "MLE9", "HLE8HGE0")],
        *[(text, lambda c, h: c) for text in ("I", "HHGE0")],
        ("M10", lambda c, h: c + h <= 1),
        ("H3H23", lambda c, h: h == 3 or (c and h == 2)),
        ("H3H", lambda c, h: h == 3 and not c),
        ("H0HGE1p", lambda c, h: c ^ (h == 0)),
        ("H08H1234567p", lambda c, h: c ^ (h in (0, 8))),
        ("B013/S8", lambda c, h: h == 8 if c else h in (0, 1, 3)),
        (f"P:{TEN}", lambda c, h: (c + h) / 10),
        (f"P:{EIGHTEEN}", lambda c, h: {(0, 3): 0.9, (1, 2): 1, (1, 3): 0.75}.get((c, h), 0)),
    ],
)
def test_counting_rules_follow_their_definitions(text, live):
    expected = [live(code >> 4 & 1, (code & ~16).bit_count()) for code in range(512)]
    assert Rule.parse(text).table.tolist() == expected


def test_gkl_follows_its_definition():
    def vote(row):
        return (row[3] + row[4] + row[6] if row[3] else row[3] + row[2] + row[0]) >= 2

    assert Rule.parse("gkl") == Rule.from_function(vote, dimensions=1, radius=3)


SPELLINGS = {
    "B3/S23": [
        *["life", " Life\n", "b3s23", "S23/B3", "s23b3", "23/3", "B3 / S2 3", "B33/S32", "h3h23"],
        *["H3H23p", "B3_S23", "B3/S23@p", "life@m1", "B3cekainyqjr/S2a2-a3", LIFE_MAP],
        *[f"map{LIFE_MAP[3:]}==", "P:0,0,0,1,0,0,0,0,0,0,0,1,1.0,0,0,0,0,0"],
    ],
    "B23/S": ["B2-3/S"],
    "B2/S": ["seeds", "B2-/S", "/2/2", "B2/S/C2", "/2", "B2", "b2s"],
    "B/S23": ["S23", "23/", "bs23"],
    "B36/S23": ["HighLife"],
    "B3678/S34678": ["daynight", "Day & Night", "day_night"],
    "B/S012345678": ["I", "B/S01234V", "B/S0123456H"],
    "B/S@m0.5": ["Mm", "HHm"],
    "B3/S23@s": ["H3H23s", "h3h23S", "H3H23 @ S", "life@s"],
    "B3/S23@m0.5": ["H3H23m", "life@m", "life@M.5"],
    "B3/S23@m0": ["life@m0.0"],
    "W110@m1e-05": ["w110@m0.00001"],
    "B2/S34H": ["b2s34h", "34/2H"],
    "B1/S0V": ["b1s0v"],
    "B2-a/S12": ["B2cekin/S12"],
    "B2ace/S1c": ["B2-ikn/S1-e"],
    "B4iqrtwyz/S": ["B4-acejkn/S"],
    "B3aceij/S": ["B3-knqry/S"],
    "W110": ["w 110", "Rule 110", "rule110", "hex:76", "HEX:3F3C3F3C"],
    "hex:0000ffff": ["hex:0000FFFF", "00000000 FFFFFFFF " * 2, "hex:" + "00000000ffffffff" * 2],
    "B2/S/C3": ["/2/3", "g3b2s", "brians_brain", "Brian's Brain", "R1,C3,S,B2"],
    "W110@r@n0.01": ["W110@n.01@r", "W110 @shuffled @noise=1e-2", "W110,R1,K2@r@n0.01"],
    "W777,R1,K3,T": ["w777,t,k3"],
    "W255": ["hex:ff"],
    "W3": ["hex:c0"],
    "MAPAAD//w": ["MAPAAD//w=="],
    f"P:{TEN}": [f"p: {TEN.replace('0.', ' .')}", f"P:{TEN[:-4]},{TEN[2:]}"],
    f"P:{EIGHTEEN}@s": [f"P:{EIGHTEEN}@S"],
}


@pytest.mark.parametrize(
    ("text", "canonical"),
    [(text, canonical) for canonical, texts in SPELLINGS.items() for text in texts],
)
def test_spellings_of_one_rule_are_equal_and_print_alike(text, canonical):
    rule = Rule.parse(text)
    assert str(rule) == canonical
    assert rule == Rule.parse(canonical)
    assert hash(rule) == hash(Rule.parse(canonical))


def test_each_name_has_a_rule_of_its_own_in_canonical_text():
    assert {name: str(Rule.parse(name)) for name in NAMES} == NAMES
    assert len(set(NAMES.values())) == len(NAMES)


@pytest.mark.parametrize("text", ["B2/S34H", "B1/S02V", "B2-a/S1e4z"])
def test_text_without_b0_and_with_it_differ_only_where_no_neighbour_lives(text):
    changed = Rule.parse(text).table != Rule.parse("B0" + text[1:]).table
    ignored = {"H": 64 | 4, "V": 256 | 64 | 4 | 1}.get(text[-1], 0)
    assert np.array_equal(changed, np.arange(512) & ~ignored == 0)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" ", "it is empty"),
        ("@s", "it is empty"),
        ("lief", "did you mean 'life'?"),
        ("hilife", "did you mean 'highlife'?"),
        ("seed", "did you mean 'seeds'?"),
        ("banana", "write a rule such as B3/S23"),
        ("23", "a bare number is ambiguous"),
        ("1" * 32, "a bare number is ambiguous"),
        ("B9/S23", "8 Moore neighbours, so a count cannot be 9"),
        ("B5/S2V", "4 von Neumann neighbours, so a count cannot be 5"),
        ("B2/S7H", "6 hexagonal neighbours, so a count cannot be 7"),
        ("B2o/S2H", "hexagonal rules take counts only"),
        ("B1a/S", "1a is not a Hensel class; 1 takes only ce"),
        ("B3/S8c", "8 takes no letters"),
        ("B3/S2-5", "write 2345 or 25"),
        ("B-2/S", "no rule has this name"),
        ("B3/S2,3", "births and survivals are digits"),
        ("B\N{ARABIC-INDIC DIGIT THREE}/S23", "no rule has this name"),
        ("B3/B23", "one list of births and one of survivals"),
        ("B3/S23s", "write @s"),
        ("B3/S23m", "write @m"),
        ("W110p", "write @p"),
        ("life s", "write @s"),
        ("MLE3s@m0.3", "the update order twice"),
        ("MLE3m0.3", "a suffix such as @m0.3"),
        ("life@", "one of @p, @s, @r, @m"),
        ("life@s0.5", "one of @p, @s, @r, @m"),
        ("life@m0.5@s", "the update order twice"),
        ("life@n0.1@n0.2", "the noise twice"),
        ("life@n2", "'2' is not a probability"),
        ("life@m1.5", "'1.5' is not a probability"),
        ("life@mnan", "'nan' is not a probability"),
        ("H3", "needs H twice"),
        ("H3H23H", "needs H twice"),
        ("H9H", "H counts 8 cells, so it cannot be 9"),
        ("HHGE9", "H counts 8 cells, so it cannot be 9"),
        ("MGE", "and one digit"),
        ("MGE10", "and one digit"),
        ("W256", "from 0 to 255"),
        ("W-1", "from 0 to 255"),
        ("W", "from 0 to 255"),
        ("hex:123", "for each further cell, not 3"),
        ("hex:0x76", "not 'x'"),
        ("MAPAAAA", "86 characters (Moore) or 6 (von Neumann), not 4"),
        ("MAPAAAA-A", "has no '-'"),
        ("MAP" + "A" * 22, "hexagonal MAP"),
        ("P:0.5,0.5", "between them, not 2"),
        (f"P:-{TEN[2:]},0", "'-0.1' is not a probability"),
        ("W1,K257", "from 2 to 256 states"),
        ("W1,R501", "from 1 to 500"),
        ("W1,R1,R2", "as in W777,R1,K3,T"),
        ("W2187,K3,T", "numbers below 3^7"),
        ("W1,R11", "past the limit"),
        ("LifeHistory", "History"),
        ("B3/S23Super", "Super"),
        ("Langtons-Loops", "read_rule"),
        *[(text, "bounded-grid") for text in ("B3/S23:T20,20", "life:K30*,20", "MAPAAD//w:p9")],
    ],
)
def test_a_refusal_names_the_text_and_the_reason(text, reason):
    with pytest.raises(InputError, match=re.escape(reason)) as refusal:
        Rule.parse(text)
    assert repr(text) in str(refusal.value)


@pytest.mark.parametrize("start", ["W", "B", "M", "MAP", "P:", "hex:", "life@m", "x"])
def test_a_huge_text_gets_a_short_message(start):
    with pytest.raises(InputError) as refusal:
        Rule.parse(start + "9" * 20_000 + "!")
    assert len(str(refusal.value)) < 500


FRAGMENTS = [*"BSMHIWVP/_-@:,.0123489acekmps ", "GE", "L", "MAP", "hex:", "life", "AAD//w", "é"]
FRAGMENTS += ["@n", ",K3", ",R2", ",T", "/C3", "sirs", "(", ")", "noise=", "table1:"]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=7).map("".join))
def test_any_text_is_refused_or_round_trips(text):
    try:
        rule = Rule.parse(text)
    except InputError:
        return
    assert Rule.parse(str(rule)) == rule
