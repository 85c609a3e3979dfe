"""Settings for the whole suite: repeatable examples, and a kernel cache apart from the user's."""

import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

# The first example of a test may wait for the compiler.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

os.environ["MPLBACKEND"] = "agg"
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore Ctrl-C.


def pytest_configure(config):
    os.environ["CELLSTEER_CACHE"] = str(config.rootpath / ".pytest_cache" / "kernels")


@pytest.fixture(autouse=True)
def close_figures():
    """Pyplot keeps every figure, and would warn in whichever test opens the twenty-first."""
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
