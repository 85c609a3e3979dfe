"""Hold Ctrl-C back until no lock is held and no result is in mid-air."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def deferring_interrupts() -> Iterator[Callable[[], None]]:
    """Yield a function to call where it is safe to stop. A second Ctrl-C does not wait for it."""
    usual = signal.getsignal(signal.SIGINT)
    if not callable(usual) or threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return
    pending: list[FrameType | None] = []

    def check() -> None:
        if pending:
            usual(signal.SIGINT, pending.pop())

    def note(_: int, frame: FrameType | None) -> None:
        check()
        pending.append(frame)

    signal.signal(signal.SIGINT, note)
    try:
        yield check
    finally:
        signal.signal(signal.SIGINT, usual)
    check()
