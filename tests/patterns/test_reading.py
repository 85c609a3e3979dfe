import gzip
import pickle
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cellsteer as cs

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
GLIDERS = {
    "rle": "#N Glider!\nx = 3, y = 3, rule = B3/S23\nbo$\n#C costs $5!\n2bo$3o!\nAny text\n",
    "bare rle": "b1o$bbx$0A2o\n",
    "plaintext": "!Name: $5 glider!\n.O\n..*\nooX\n",
    "life 1.05": "#Life 1.05\n#D text\n#N\n#P -1 -1\n.*\n\n..*\n#P -1 0\n..*\n***\n",
    "life 1.06": "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n1 1\n",
    "mcell": "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#D A $5 glider!\n#L .A$..\n#L B$3A\n",
    "blocks": "#P 0 0\n.*\n..*\n#P 0 2\n***\n",
    "dblife": "!Glider\n.O\n2.O\n3O\n",
    "numbers": "# A glider\n0,1,0\n0,0,1\n1,1,1\n",
    "macrocell": "[M2] (golly)\n$$$$$$.......*$\n$$$$$$$*$\n......**$\n*$\n4 1 2 3 4\n",
}
DISGUISES = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "unended": bytes.rstrip,
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "indented": lambda text: b"\n  " + text.replace(b"\n", b" \n  "),
    "latin-1": lambda text: text.replace(b"\n", b"\n#C caf\xe9\n", 1),
    "gzip": gzip.compress,
}


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("name", GLIDERS)
def test_every_format_in_every_disguise(read, name, disguise):
    pattern = read(DISGUISES[disguise](GLIDERS[name].encode()))
    assert pickle.loads(pickle.dumps(pattern)).cells.tolist() == pattern.cells.tolist() == GLIDER
    assert (pattern.population, str(pattern.rule), pattern.surface.kind) == (5, "B3/S23", "plane")


def live_cells(pattern):
    return {(y + pattern.box.top, x + pattern.box.left) for y, x in np.argwhere(pattern.cells)}


def decoded(body):
    """The live cells of an RLE body, a run at a time."""
    live, x, y = set(), 0, 0
    for digits, tag in re.findall(r"(\d*)(\D)", body):
        count = max(int(digits or 1), 1)
        if tag == "o":
            live |= {(y, x + offset) for offset in range(count)}
        x, y = (0, y + count) if tag == "$" else (x + count, y)
    return live


@given(
    st.lists(st.tuples(st.just("") | st.integers(0, 1200).map(str), st.sampled_from("bo$"))),
    st.integers(1, 9),
)
def test_runs_may_break_anywhere(read, runs, width):
    body = "".join(count + tag for count, tag in runs)
    lines = [body[start : start + width] for start in range(0, len(body), width)]
    assert live_cells(read("\n".join(["x=0,y=0", *lines]))) == decoded(body)


def test_a_file_of_many_batches(read):
    body = "".join(np.random.default_rng(0).choice(["b", "o", "3o", "12b", "o$", "2$"], 150_000))
    assert live_cells(read(body)) == decoded(body)
    with pytest.raises(cs.InputError, match="line 3: '\\?'"):
        read(f"{body}\n\n?")


@pytest.mark.parametrize(
    ("text", "corner"),
    [
        ("#CXRLE Pos=-7,4\nx = 2, y = 2\n$bo!", (5, -6)),
        ("#P -7 4\n$bo!", (5, -6)),
        ("#R -7 4\n$bo!", (5, -6)),
        ("x = 3, y = 3, rule = life:p10,7\no!", (-1, -1)),
        ("x = 0, y = 0, rule = life:T10,7\no!", (-3, -5)),
        ("x = 11, y = 1, rule = life:T10,7\no9bo!", (-3, -5)),
        ("[M2]\n*$\n4 1 0 0 0", (-7, -8)),
    ],
)
def test_placement(read, text, corner):
    assert live_cells(read(text)) == {corner}


@pytest.mark.parametrize(
    ("rule", "kind", "shape"),
    [
        ("B3 / S23 : t10", "torus", (10, 10)),
        ("23/3:P30,20", "bounded", (20, 30)),
        ("Life:T0,68", "tube", (68, None)),
        ("b3s23:P9,0", "strip", (None, 9)),
        ("B3/S23:P0,0", "plane", (None, None)),
        ("hex:c8", "plane", (None,)),
    ],
)
def test_surfaces(read, rule, kind, shape):
    pattern = read(f"x = 1, y = 1, rule = {rule}\no!")
    assert (pattern.surface.kind, pattern.shape) == (kind, shape)


def full_square(level):
    branches = (f"{k}{f' {k - 3}' * 4}\n" for k in range(4, level + 1))
    return f"[M2]\n{'********$' * 8}\n{''.join(branches)}"


@pytest.mark.parametrize(
    ("text", "side", "population"),
    [
        (full_square(60), 2**60, 4**60),
        ("o9999999$9999999bo!", 10**7, 2),
        ("#Life 1.06\n0 0\n999999999999 999999999999", 10**12, 2),
    ],
    ids=["macrocell", "rle", "life"],
)
def test_a_huge_pattern_is_measured_but_not_drawn(read, text, side, population):
    pattern = read(text)
    assert (pattern.box[2:], pattern.population) == ((side, side), population)
    with pytest.raises(cs.InputError, match="memory"):
        pattern.cells  # noqa: B018
    with pytest.raises(cs.InputError, match="memory"):
        cs.run(pattern, steps=1)


def test_a_macrocell_repeats_its_nodes(read):
    assert np.array_equal(read(full_square(9)).cells, np.ones((512, 512)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#C\nx = 3, y = 1, B36/S23\no!", "line 2: .* no header"),
        ("x = 3, y = 1 3o!", "no header"),
        ("x = 3, y = 1, rule = B3/S23 3o!", "cannot read the rule"),
        ("x = 3, y = 1, rule = B3 S29\n3o!", "cannot be 9"),
        ("x = 3, y = 1, rule = B3/S23\n", "no runs follow"),
        ("Glider\nx = 3, y = 1\n3o!", "line 1: text comes before the header"),
        ("x = 99999999999, y = 1\no!", "line 1: the size '99999999999'"),
        (f"x = {'9' * 500}, y = 1\no!", "line 1: the size"),
        ("o$\n\n16777217o!", "line 3: the run '16777217'"),
        (f"o$\r\n1{'0' * 5000}b!", "line 2: the run"),
        ("o$\n12\n", "line 2: the last count"),
        ("o$\noB!", "line 2: 'B' is a state above 1"),
        ("o$\nyA!", "line 2: 'yA' is a state above 1"),
        ("o$\n\x1b[2J!", r"line 2: '\\x1b' is no tag"),
        ("#C\n#r 345/2/4\no$oD!", "line 3: 'D' is a state above 3, the last of B2/S345/C4"),
        ("x=1,y=1,rule=B3/S23:T30+5,20\no!", "line 1: .*shifted torus"),
        ("x=1,y=1,rule=B3/S23:K30*,20\no!", "Klein bottle"),
        ("x=1,y=1,rule=B3/S23:C30,20\no!", "cross-surface"),
        ("x=1,y=1,rule=B3/S23:S30\no!", "sphere"),
        ("x=1,y=1,rule=B3/S23:P9+1,9\no!", "malformed"),
        ("x=1,y=1,rule=B3/S23:T999999999\no!", "past the limit"),
        ("!c\n.O\n.?", "line 3, '\\?'"),
        ("#Life 1.05\n#P 1\n*", "line 2: .* no position"),
        ("#Life 1.05\n*\n*2", "line 3: .* no row"),
        (f"#Life 1.06\n1 1\n1 {'9' * 19}", "line 3: .* no position"),
        ("[M2]\n1 0 1 2 0", "line 2: 2 is a state above 1"),
        ("[M2]\n0 0 0 0 0", "line 2: no node has level 0"),
        ("[M2]\n*$\n4 1 2 0 0", "line 3: child 2"),
        ("[M2]\n*$\n5 1 0 0 0", "line 3: child 1"),
        ("[M2]\n*********$", "line 2: .* tile"),
        (full_square(65), "line 64: level 65"),
        ("#MCell 4.0\n#GOLLY WireWorld\n#L A\n#L aA", "line 4: .* is a state above 3"),
        ("x=1,y=1,rule=//256\nyO\nyP!", "line 3: 'yP' is a state above 255"),
        ("#C\nx=1,y=1,rule=JvN29\no!", "line 2: .*JvN29.*built into Golly"),
        ("x=1,y=1,rule=Codd:T9,9\no!", "line 1: there is no Codd.rule in .*rules="),
        ("#MCell 4.0\n#GAME 1D binary\n#RULE R1,W6E", "line 2: MCell's game '1D binary'"),
        ("#MCell 4.0\n#BOARD wide\n#L A", "line 2: 'wide' is no size"),
        ("#MCell 4.0\n#L Ab.A", "line 2: 'b' is no state"),
        ("xs5_33", "promises 5 cells and lists 4"),
        ("xq4_153y", "cut short"),
        ("xq4_", "cut short"),
        ("xp2_1_2", "two states"),
        ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "lists no cells"),
        ("Hello world!", "is no pattern"),
        ("STOP!", "is no pattern"),
        ("It costs $5.", "is no pattern"),
        ("#C only a comment\n", "is no pattern"),
        ("!", "is no pattern"),
        ("#P 0 0\n...", "is no pattern"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR$!", "is no pattern"),
        ("x = 1, y = 1\no!".encode("utf-16"), "is no pattern.*UTF-16"),
        ("x = 1, y = 1\no!".encode("utf-16-le"), "is no pattern"),
        (" \n", "empty"),
        (gzip.compress(b"3o!", mtime=0)[:-3], "damaged gzip"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(cs.InputError, match=message):
        read(text)


def peak_memory(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_gzip_bomb_is_refused_without_being_kept(read):
    bomb = gzip.compress(b"b" * (1 << 20)) * 255

    def refuse():
        with pytest.raises(cs.InputError, match=r"more than the limit.*unpack it first"):
            read(bomb)

    assert peak_memory(refuse) < 1 << 22


@pytest.mark.parametrize("runs", [b"b", b"bo", b"o$"])
def test_the_memory_for_runs_is_a_few_times_their_text(runs):
    text = b"x = 0, y = 0\n" + runs * (2**22 // len(runs))
    assert peak_memory(lambda: cs.Pattern.parse(text)) < 7 * len(text)


def test_one_row_may_span_many_batches(read):
    body = "o$" + "12b3oxb" * 30_000 + "$bo"
    assert live_cells(read(body)) == decoded(body.replace("x", "o"))


@pytest.mark.parametrize(
    ("code", "population", "period", "moves"),
    [
        ("xs4_33", 4, 1, False),
        ("xs31_0ca178b96z69d1d96", 31, 1, False),
        ("xp2_7", 3, 2, False),
        ("xp15_4r4z4r4", 12, 15, False),
        ("xp30_w33z8kqrqk8zzzx33", 24, 30, False),
        ("xp2_7y07yz7", 9, 2, False),
        ("XQ4_153", 5, 4, True),
        ("xq4_27deee6", 18, 4, True),
    ],
)
def test_a_catagolue_code_has_the_period_that_it_names(code, population, period, moves):
    pattern = cs.Pattern.parse(code)
    frames = cs.history("life", pattern.centred(80), period)
    first, last = (cs.Pattern.from_cells(frames[step]) for step in (0, period))
    assert pattern.population == population
    assert np.array_equal(first.cells, last.cells)
    assert (first.box != last.box) == moves


def test_a_catagolue_code_has_its_orientation_its_blanks_and_any_rule():
    assert cs.Pattern.parse("xq4_153").cells.tolist() == [[1, 1, 1], [0, 0, 1], [0, 1, 0]]
    pattern = cs.Pattern.parse("xp2_1w1x1yz1zzg/b36s23")
    assert live_cells(pattern) == {(0, 0), (0, 3), (0, 7), (0, 47), (14, 0)}
    assert str(pattern.rule) == "B36/S23"


def test_only_text_is_parsed():
    with pytest.raises(cs.InputError, match="from_cells"):
        cs.Pattern.parse([[0, 1]])


@given(st.sampled_from(list(GLIDERS.values())), st.integers(0, 90), st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused(read, text, place, noise):
    try:
        pattern = read(text[:place].encode() + noise + text[place + 1 :].encode())
    except cs.InputError:
        return
    assert pattern.cells.sum() == pattern.population


def test_the_last_rule_line_of_life_105_counts(tmp_path):
    path = tmp_path / "normal.lif"
    path.write_text("#Life 1.05\n#R 23/36\n#N\n*\n")
    assert cs.read_pattern(path).rule == cs.Rule.parse("B3/S23")
