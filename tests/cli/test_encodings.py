"""The command on terminals and pipes that are not UTF-8."""

import io
import sys

import pytest

from cellsteer.cli import main


@pytest.fixture
def printed(monkeypatch, tmp_path):
    def run(encoding, *arguments):
        stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
        monkeypatch.setattr(sys, "stdout", stream)
        monkeypatch.setattr(sys, "stderr", stream)
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        return stop.value.code, stream.buffer.getvalue()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "40")  # So narrow that cells are cut short, with an ellipsis.
    return run


@pytest.mark.parametrize("encoding", ["ascii", "cp1251", "cp437"])
@pytest.mark.parametrize(
    ("line", "status", "shown"),
    [
        ("score --list", 0, b"gkl"),
        ("evolve --help", 0, b"Usage"),
        ("run life --steps 0 --out 生.npy", 0, rb"\u751f.npy"),
        ("run life --生", 2, rb"\u751f"),
        ("run 生.rle", 2, rb"cannot read \u751f.rle"),
    ],
)
def test_what_cannot_be_encoded_is_spelled(printed, encoding, line, status, shown):
    code, text = printed(encoding, *line.split())
    assert (code, shown in text) == (status, True)


def test_a_name_loses_only_its_accent(printed):
    assert b"Juille" in printed("ascii", "score", "--list")[1]
    assert "Juillé".encode("latin-1") in printed("latin-1", "score", "--list")[1]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not text")
def test_a_name_that_is_no_text_is_printed_as_its_bytes(printed):
    assert b"\xe9.npy" in printed("utf-8", "run", "life", "--steps=0", "--out=\udce9.npy")[1]
