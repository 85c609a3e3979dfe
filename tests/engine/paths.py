"""Switch the fast paths off."""

from contextlib import contextmanager
from unittest import mock

from cellsteer.engines.cpu import paths, setups


@contextmanager
def no_fast_paths():
    def forget():
        paths.path_for.cache_clear()
        setups.Setup.of.cache_clear()

    forget()
    try:
        with mock.patch.object(paths, "FAST", ()):
            yield
    finally:
        forget()
