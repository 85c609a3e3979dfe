"""Patterns of more than two states, of wide rules and of .rule files."""

import subprocess

import numpy as np
import pytest
from golly_oracle import cropped, run_file, run_torus
from oracles import needs_bgolly

import cellsteer as cs

LTL = "Larger than Life"


def rule_file(folder, name, *lines, states=3):
    folder.mkdir(exist_ok=True)
    head = f"@RULE {name}\n@TABLE\nn_states:{states}\nneighborhood:vonNeumann\nsymmetries:rotate4"
    (folder / f"{name}.rule").write_text("\n".join([head, *lines]))
    return cs.read_rule(folder / f"{name}.rule")


def soup(rule, shape=(14, 17)):
    return np.random.default_rng(0).integers(cs.Rule.parse(rule).states, size=shape) * (
        np.random.default_rng(1).random(shape) < 0.8
    )


def test_every_kind_of_tag():
    pattern = cs.Pattern.parse("x=0,y=0,rule=//256\noA.2X$pA2yOb\nx$q\nBp2B!")
    assert pattern.cells.tolist() == [[1, 1, 0, 24, 24], [25, 255, 255, 0, 1], [50, 1, 2, 2, 0]]
    assert pattern.population == 12


@pytest.mark.parametrize("name", ["a.rle", "a.cells"])
def test_a_large_soup_of_256_states_comes_back(name, tmp_path):
    cells = soup("//256", (300, 300))
    cs.Pattern.from_cells(cells, "23/3/256", boundary="dead").save(tmp_path / name)
    again = cs.read_pattern(tmp_path / name)
    assert (str(again.rule), again.surface.kind) == ("B3/S23/C256", "bounded")
    assert np.array_equal(again.centred(300), cells)


@needs_bgolly
@pytest.mark.parametrize(
    ("rule", "spelling", "algorithm"),
    [
        ("brians_brain", "/2/3", "Generations"),
        ("B2/S13/C4V", "13/2/4V", "Generations"),
        ("B2/S34/C5H", "34/2/5H", "Generations"),
        ("B2-a/S1e2/C3", "1e2/2-a/3", "Generations"),
        ("MAPNAD/8w/3", "MAPNAD/8w/3", "Generations"),
        ("R2,C4,M0,S2..9,B4..6,NC", "R2,C4,M0,S2..9,B4..6,NC", LTL),
        ("R3,C0,M1,S9..14,B0..8,NN", "R3,C0,M1,S9..14,B0..8,NN", LTL),
    ],
)
def test_bgolly_continues_a_saved_torus(rule, spelling, algorithm, tmp_path):
    cells = soup(rule)
    cs.Pattern.from_cells(cells, rule, boundary="periodic").save(tmp_path / "a.rle")
    ours = cropped(cs.run(rule, cells, 4))
    assert ours.any()
    assert np.array_equal(run_file(tmp_path / "a.rle", 4, algorithm, tmp_path), ours)
    assert np.array_equal(run_torus(spelling, cells, 4, algorithm, tmp_path), ours)


@needs_bgolly
def test_larger_than_life_with_b0_is_not_inverted(tmp_path):
    theirs = run_torus("R1,C0,M0,S3..8,B0..2,NM", soup("life"), 3, LTL, tmp_path)
    assert np.array_equal(cropped(cs.run(cs.read_pattern(tmp_path / "soup.rle"), steps=3)), theirs)


@needs_bgolly
def test_a_macrocell_of_many_states_keeps_its_place(tmp_path):
    pattern = cs.Pattern.from_cells(soup("/2/40"), "/2/40", boundary="periodic")
    pattern.save(tmp_path / "a.rle")
    command = ["bgolly", "-a", "Generations", "-m", "0", "-o", "a.mc", "a.rle"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    again = cs.read_pattern(tmp_path / "a.mc")
    assert (again.box, again.population) == (pattern.box, pattern.population)
    assert np.array_equal(again.cells, pattern.cells)


def test_a_rule_file_is_found_beside_the_pattern_and_then_in_a_folder(tmp_path):
    text, rules = "x = 1, y = 1, rule = WireWorld:T9,9\nB!", tmp_path / "rules"
    (tmp_path / "a.rle").write_text(text)
    assert cs.read_pattern(tmp_path / "a.rle").rule == cs.Rule.parse("wireworld")
    far = rule_file(rules, "WireWorld", "200001")
    assert cs.read_pattern(tmp_path / "a.rle", rules=rules).rule == far
    assert cs.Pattern.parse(text, rules=rules).rule == far
    near = rule_file(tmp_path, "WireWorld", "200000")
    assert cs.read_pattern(tmp_path / "a.rle", rules=rules).rule == near != far
    with pytest.raises(cs.InputError, match="is no folder"):
        cs.Pattern.parse(text, rules=rules / "WireWorld.rule")
    with pytest.raises(cs.InputError, match="cannot read the rule"):
        cs.Pattern.parse(text.replace("Wire", "../Wire"), rules=rules)


def test_a_rule_file_is_saved_by_its_name_and_never_inverted(tmp_path):
    rule = rule_file(tmp_path, "Fill", "000001", states=2)
    cs.Pattern.from_cells([[1, 0, 1]], rule).save(tmp_path / "a.rle")
    assert "rule = Fill\nobo!" in (tmp_path / "a.rle").read_text()
    again = cs.read_pattern(tmp_path / "a.rle")
    assert (again.rule, again.cells.tolist()) == (rule, [[1, 0, 1]])


def test_mcells_table_for_lifehistory_names_its_file(tmp_path):
    rule = rule_file(tmp_path, "LifeHistory", states=7)
    table = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
    for more, cells in ("\n#L ABCE", [1, 2, 3, 5]), (",0,0\n#L AHCE", [1, 4, 5, 3]):
        pattern = cs.Pattern.parse(
            f"#MCell 4\n#GAME Rules table\n#RULE {table}{more}", rules=tmp_path
        )
        assert (pattern.rule, pattern.cells.tolist()) == (rule, [cells])


@pytest.mark.parametrize("steps", [0, 7, 24, 25, 48, 53])
@pytest.mark.parametrize("rule", ["/2/3", "R3,C3,M1,S2..4,B1..2,NM", "B01/S/C3", "B01/S/C5"])
def test_the_plane_equals_a_far_larger_torus(rule, steps):
    pattern = cs.Pattern.from_cells([[1, 1, 0], [0, 2, 1]], rule)
    wide = cs.run(rule, np.pad(pattern.cells, 170), steps)
    far = wide[0, 0]
    assert pattern.is_infinite(steps) == (far != 0)
    ours = cs.run(pattern, steps=steps)
    assert np.array_equal(cropped(ours ^ far), cropped(wide ^ far))
    assert np.array_equal(cs.simulate(pattern, steps=steps).cells, ours)


def test_an_oscillator_keeps_its_phase_through_a_long_run():
    blinker = cs.Pattern.parse("3o!")
    assert cropped(cs.run(blinker, steps=10**12 - 1)).shape == (3, 1)
    assert cropped(cs.run(blinker, steps=10**12)).shape == (1, 3)


@pytest.mark.parametrize(
    ("rule", "boundary"),
    [
        ("forest_fire", "periodic"),
        ("cyclic", None),
        ("B02/S/C3", "periodic"),
        ("R9,C3,M1,S2..4,B1..2,NM", "periodic"),
        ("R2,C3,M1,S2..4,B0..2,NM", None),
    ],
)
def test_what_golly_cannot_run_is_saved_only_as_plaintext(rule, boundary, tmp_path):
    pattern = cs.Pattern.from_cells(soup(rule), rule, boundary=boundary)
    with pytest.raises(cs.InputError, match=r"Golly .* write a \.cells file"):
        pattern.save(tmp_path / "a.rle")
    pattern.save(tmp_path / "a.cells")
    again = cs.read_pattern(tmp_path / "a.cells")
    assert (again.rule, again.surface, again.box) == (pattern.rule, pattern.surface, pattern.box)
    assert np.array_equal(again.cells, pattern.cells)


@pytest.mark.parametrize("text", ["x=1,y=1,rule=/2/4\nC!", "[M2]\n#R /2/4\n1 0 3 0 0\n2 1 0 0 0"])
def test_a_rule_with_too_few_states_is_refused(text):
    with pytest.raises(cs.InputError, match="state 3, but B2/S/C3 has only 3"):
        cs.Pattern.parse(text).with_rule("/2/3")
    with pytest.raises(cs.InputError, match="among the rule's 3 states"):
        cs.Pattern.from_cells([[3]], "/2/3")
