"""Hold Ctrl-C back while LLVM works.

LLVM calls Python from C, where a `KeyboardInterrupt` is either lost or leaves half a module behind.
Each spell in LLVM is short, so the wait goes unnoticed.
"""

import signal
import threading
from typing import Any

from numba.core import event


class InterruptHolder(event.Listener):  # type: ignore[misc]
    """Listens to Numba's lock on LLVM, which may be taken again by the thread that holds it."""

    def __init__(self) -> None:
        self._compiling = threading.current_thread()
        self._depth = 0
        self._handler: Any = None
        self._interrupted = False

    def on_start(self, _: Any) -> None:
        if self._is_ours():
            if self._depth == 0:
                self._handler = signal.getsignal(signal.SIGINT)
                if callable(self._handler):
                    signal.signal(signal.SIGINT, self._take_note)
            self._depth += 1

    def on_end(self, _: Any) -> None:
        if self._is_ours() and self._depth:
            self._depth -= 1
            if self._depth == 0 and callable(self._handler):
                interrupted, self._interrupted = self._interrupted, False
                signal.signal(signal.SIGINT, self._handler)
                if interrupted:
                    signal.raise_signal(signal.SIGINT)

    def _is_ours(self) -> bool:
        """Only the main thread gets signals, and other threads may be compiling for others."""
        return threading.current_thread() is self._compiling is threading.main_thread()

    def _take_note(self, *_: Any) -> None:
        self._interrupted = True
