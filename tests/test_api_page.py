"""The manual's API page lists what the package exports."""

import re
from pathlib import Path

import cellsteer as cs


def test_every_public_name_is_listed():
    page = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
    # A function goes by its full path if a module of its name would hide it from mkdocstrings.
    listed = re.findall(r"^::: cellsteer\.(?:\w+\.)*(\w+)$", page, re.MULTILINE)
    assert set(cs.__all__) - set(listed) == {"__version__"}
