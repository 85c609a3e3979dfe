"""Ctrl-C, and locks that outlive their sweep."""

import errno
import signal
import sys
import threading
import time

import pytest

import cellsteer as cs


@pytest.fixture
def _interruptible():
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    yield
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler


@pytest.mark.usefixtures("_interruptible")
def test_ctrl_c_keeps_the_run_that_it_waits_for(tmp_path):
    def slow(a):
        ended.append(a)
        if a == 20:
            signal.raise_signal(signal.SIGINT)
            time.sleep(0.5)
        return a

    ended = []
    with pytest.raises(KeyboardInterrupt):
        cs.sweep(slow, {"a": range(999)}, out=tmp_path, threads=1)
    assert cs.load_sweep(tmp_path).value.tolist() == ended == list(range(21))


@pytest.mark.usefixtures("_interruptible")
@pytest.mark.parametrize("line", range(0, 200, 13))
def test_ctrl_c_at_any_line_of_the_thread_pool_loses_no_run(line, tmp_path):
    def trace(frame, event, _):
        if ended and event == "line" and next(lines) == line:
            signal.raise_signal(signal.SIGINT)
        return trace if "concurrent" in frame.f_code.co_filename else None

    def model(a):
        ended.append(a)
        return a

    ended, lines, usual = [], iter(range(10**9)), sys.gettrace()
    sys.settrace(trace)
    try:
        with pytest.raises(KeyboardInterrupt):
            cs.sweep(model, {"a": range(3000)}, out=tmp_path, threads=2)
    finally:
        sys.settrace(usual)
    assert cs.load_sweep(tmp_path).value.tolist() == sorted(ended)
    assert not [t for t in threading.enumerate() if t.name.startswith("cellsteer-sweep")]


@pytest.mark.filterwarnings("ignore:flock not supported")
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_without_flock_a_killed_sweep_of_another_host_says_what_to_delete(
    code, tmp_path, monkeypatch
):
    def flock(*_):
        raise OSError(code, "no locks")

    def copy_locks(_):
        left.update(
            {path: path.read_bytes() for path in tmp_path.glob(".*") if path.stat().st_size}
        )

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    left = {}
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("socket.gethostname", lambda: "another-host")
        cs.sweep(abs_of, {"a": [1]}, out=tmp_path, progress=copy_locks)
    ((lock, content),) = left.items()
    lock.write_bytes(content)
    with pytest.raises(cs.InputError, match="in use") as refusal:
        cs.sweep(abs_of, {"a": [1, 2]}, out=tmp_path)
    assert str(refusal.value).endswith(f"delete {lock}")
    lock.unlink()
    assert cs.sweep(abs_of, {"a": [1, 2]}, out=tmp_path).computed == 1


def abs_of(a):
    return abs(a)
