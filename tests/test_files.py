"""Replacing a file: its permissions, what is no plain file, and what a kill leaves."""

import os
import subprocess
import sys
import uuid

import pytest

import cellsteer as cs
from cellsteer.base import drafts, files
from cellsteer.base.files import replacing

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs modes, pipes and signals")


@pytest.fixture(params=["unnamed", "named"])
def any_file_system(request, monkeypatch):
    if request.param == "named":
        monkeypatch.setattr(drafts, "_open_unnamed", lambda *_: None)


def write(path, content=b"new"):
    with replacing(path) as file:
        file.write(content)


def python(script, *arguments, **options):
    script = f"import os, sys\nfrom cellsteer.base.files import replacing\n{script}"
    return subprocess.run([sys.executable, "-c", script, *arguments], check=False, **options)


@pytest.mark.usefixtures("any_file_system")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o750])
def test_the_mode_is_kept_from_the_first_byte_on(tmp_path, mode):
    path, link = tmp_path / "a", tmp_path / "link"
    path.write_bytes(b"old")
    path.chmod(mode)
    link.symlink_to(path)
    with replacing(link) as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 == mode
        file.write(b"new")
        assert path.read_bytes() == b"old"
    assert (path.stat().st_mode & 0o777, path.read_bytes()) == (mode, b"new")
    assert sorted(tmp_path.iterdir()) == [path, link]


@pytest.mark.usefixtures("any_file_system")
def test_a_new_file_gets_the_usual_mode(tmp_path):
    write(tmp_path / "ours")
    (tmp_path / "usual").touch()
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.parametrize("may_keep", [True, False])
def test_the_group_is_kept_or_else_gains_nothing(tmp_path, monkeypatch, may_keep):
    path = tmp_path / "a"
    path.touch()
    path.chmod(0o664)
    try:
        os.chown(path, -1, 4321)
    except OSError:
        pytest.skip("only root may choose any group")
    if not may_keep:
        monkeypatch.setattr(os, "fchown", lambda *_: None)
    write(path)
    assert (path.stat().st_gid == 4321) == may_keep
    assert path.stat().st_mode & 0o777 == (0o664 if may_keep else 0o644)


def test_a_read_only_file_is_refused(tmp_path):
    path = tmp_path / "a.json"
    path.write_text("kept")
    path.chmod(0o444)
    with pytest.raises(cs.InputError, match="read-only"):
        cs.Strategy([0.5] * 10).save(path)
    assert path.read_text() == "kept"


@pytest.mark.usefixtures("any_file_system")
def test_a_failure_leaves_the_old_file_alone(tmp_path):
    write(tmp_path / "a", b"old")
    with pytest.raises(TypeError):
        write(tmp_path / "a", "not bytes")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_pipe_is_written_into(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(path)
        assert (reader.read(), path.is_fifo()) == (b"new", True)


def test_stdout_is_written_into_wherever_it_leads(tmp_path):
    script = "print(1)\nwith replacing('/dev/stdout') as file: file.write(b'2\\n')\nprint(3)"
    assert python(script, capture_output=True).stdout == b"1\n2\n3\n"
    (log := tmp_path / "log").write_text("0\n")
    with log.open("ab") as appended:
        python(script, stdout=appended)
    assert log.read_text() == "0\n1\n2\n3\n"


def test_a_kill_leaves_nothing(tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):
        pytest.skip("this file system has no unnamed files")
    script = "with replacing(sys.argv[1]) as f: f.write(bytes(99999)); os.kill(os.getpid(), 9)"
    assert python(script, tmp_path / "a.gif").returncode == -9
    assert not list(tmp_path.iterdir())


def test_a_later_write_deletes_only_drafts_that_were_abandoned(tmp_path):
    abandoned, live = (tmp_path / f".{uuid.uuid4().hex}.part" for _ in range(2))
    foreign = tmp_path / ".thesis.part"
    for path in (abandoned, live, foreign):
        path.touch()
    for path in (abandoned, foreign):
        os.utime(path, (0, 0))
    write(tmp_path / "a")
    assert set(tmp_path.iterdir()) == {live, foreign, tmp_path / "a"}


def test_a_pipe_is_read_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 4)
    reader, writer = os.pipe()
    os.write(writer, b"12345")  # It stays open, as an endless one would.
    with pytest.raises(cs.InputError, match="larger than the limit"):
        files.read_bytes(f"/dev/fd/{reader}")
    os.close(reader)
    os.close(writer)
