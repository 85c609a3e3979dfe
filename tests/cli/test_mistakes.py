from pathlib import Path

import numpy as np
import pytest

FOREVER = "--size 500 --steps 1000000000000"
ZEROS = "0,0,0,0,0,0,0,0,0"


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("run [/bold]", "[/bold]"),
        ("run life --shape 10by10", "10by10"),
        ("run life --shape 0", "shape"),
        ("run life --shape -3 --start single", "shape"),
        ("run life --shape 2000000000", "memory"),
        ("run W30 --shape 10x10", "1-dimensional"),
        ("run life --steps -1", "steps=-1"),
        ("run life --steps -1 --out a.gif", "steps=-1"),
        ("run life --every 0", "every=0"),
        ("run life --every 0 --out a.gif", "every=0"),
        ("run life --density nan", "density"),
        ("run life --threads 0", "threads=0"),
        ("run life --start single --replicas -1", "replicas=-1"),
        ("run life --start single --replicas 1000000000 --size 1000", "memory"),
        ("run life --start single --density 0.1", "--density"),
        ("run life --start middle", "middle"),
        ("run life --start absent.npy", "absent.npy"),
        (f"run life {FOREVER} --out a.jpg", "a.jpg"),
        (f"run life {FOREVER} --out a.csv", "memory"),
        ("learn life", "--target-count"),
        ("learn life --target-count 1 --target-density 0.1", "one target"),
        ("learn life --target-count 10", "target_count"),
        ("learn life --target-count two", "two"),
        ("learn life --target-count 1 --out a.gif", "a.gif"),
        ("learn W30 --shape 9x9 --target-count 1", "dimension"),
        (f"steer life --strategy {ZEROS}", "9"),
        (f"steer life --strategy {ZEROS},2", "2"),
        (f"steer life --strategy {ZEROS},nan", "nan"),
        (f"steer life --strategy {ZEROS},,0", "--strategy"),
        (f"steer life --strategy {ZEROS},0 --replicas 0 --out a.gif", "replicas=0"),
        ("steer life --strategy absent.json", "absent.json"),
        ("score", "RULE"),
        ("score gkl --list", "--list"),
        ("score gkl [/bold]", "[/bold]"),
        ("score life", "such as --size 21x21"),
        ("score gkl --size 21x21", "--size 21x21 is a lattice; give a size such as --size 149"),
        ("score toom --size 20x20", "such as 21x21"),
        ("score toom --size 21xx", "--size '21xx'"),
        ("score gkl --task parity --size 20", "--size 20 has an even number"),
        ("score gkl --candidates 4", "--candidates belongs"),
        ("score hex:005f", "not 4"),
        ("score gkl --size 150", "tied vote"),
        ("score gkl --samples 0", "samples=0"),
        ("score gkl --task sorting", "sorting"),
        ("score gkl --threshold 2", "threshold"),
        ("score gkl --task synchronisation --threshold 0.3", "threshold belongs"),
        ("score gkl --rings hard", "hard"),
        ("score gkl --rings nan", "rings"),
        ("score gkl --out a.gif", "a.gif"),
        ("evolve sorting", "sorting"),
        ("evolve --size 150 --checkpoint saved", "tied vote"),
        ("evolve --elites 101 --checkpoint saved", "elites=101"),
        ("evolve --radius 5", "radius=5"),
        ("evolve --size 9x9 --states 3 --neighbourhood moore", "--neighbourhood von_neumann"),
        ("evolve --test-sizes 9x9", "--test-sizes has the lattice 9x9"),
        ("evolve --start toom", "such as --size 21x21"),
        ("evolve --start gkl --start gkl@n0.1", "with --noise"),
        ("evolve --method islands --elites 5", "classic"),
        ("evolve --test-sizes 149.5", "--test-sizes"),
        ("evolve --test-sizes inf", "--test-sizes"),
        ("evolve --generations 100000 --test-sizes 150", "tied vote"),
        ("evolve --checkpoint a.json --out ./a.json", "overwrite the checkpoint"),
        ("reproduce nothing", "nothing"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_file(cellsteer, line, named):
    assert named in cellsteer.refusal(line)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (f"run life {FOREVER} --out folder.png", "is a folder"),
        (f"run life {FOREVER} --out file/a.png", "not a writable folder"),
        (f"run life {FOREVER} --out {'a' * 300}.png", "too long"),
        ("reproduce --out file", "another folder"),
    ],
)
def test_a_path_that_cannot_be_written_is_refused_before_the_work(cellsteer, line, named):
    Path("folder.png").mkdir()
    Path("file").touch()
    assert named in cellsteer.refusal(line)


@pytest.mark.parametrize(
    ("array", "options", "named"),
    [
        (np.full((3, 3), 255, np.uint8), "", "start.npy[0, 0]=255"),
        (np.array([[{}]]), "", "no array of numbers"),
        (np.array([["1"]]), "", "numbers"),
        (np.zeros(5), "", "2-dimensional"),
        (np.zeros((0, 5)), "", "empty"),
        (np.zeros((4, 5)), "--shape 5x4", "--shape"),
        (np.zeros((2, 4, 5)), "--replicas 3", "--replicas"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(cellsteer, array, options, named):
    np.save("start.npy", array)
    assert named in cellsteer.refusal(f"run life --start start.npy {options}")


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: b"",
        lambda file: file[:-1],
        lambda file: file.replace(b"}", b" "),
        lambda file: file.replace(b"(4, 4), }      ", b"(99999, 99999)}"),
    ],
)
def test_a_damaged_start_is_refused(cellsteer, damage):
    np.save("start.npy", np.eye(4))
    Path("start.npy").write_bytes(damage(Path("start.npy").read_bytes()))
    assert "start.npy is damaged" in cellsteer.refusal("run life --start start.npy")


@pytest.mark.parametrize("option", ["--boundary=open", "--steps=many", "--seed=-1"])
def test_a_value_of_the_wrong_kind_names_its_option(cellsteer, option):
    status, out, err = cellsteer("run life", option)
    assert (status, out) == (2, "")
    assert option.split("=")[0].lstrip("-") in err
