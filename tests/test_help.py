"""`help()` teaches: all that is public names its parameters and result, and has a true example."""

import doctest
import enum
import importlib
import inspect
import re

import pytest

MODULES = ["cellsteer", "cellsteer.plots", "cellsteer.envs", "cellsteer.studies", "cellsteer.app"]


def public():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            if callable(value := getattr(module, name)):
                yield pytest.param(value, id=f"{module.__name__}.{name}")


def parameters(function):
    if isinstance(function, enum.EnumType):
        return []
    try:
        return [name for name in inspect.signature(function).parameters if name[0] != "_"]
    except ValueError:  # As for an exception.
        return []


def section(text, title):
    """Return the names of a section's entries, or None if there is no such section."""
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^\w[\w ]*\n---|\Z)", text, re.MULTILINE | re.DOTALL)
    entries = re.findall(r"^(\S.*?)(?: : .*)?$", found[1], re.MULTILINE) if found else None
    return found and {name.strip("* ") for entry in entries for name in entry.split(",")}


def methods(kind):
    members = (getattr(kind, name, None) for name in vars(kind) if name[0] != "_")
    return [member for member in members if inspect.isfunction(member) or inspect.ismethod(member)]


@pytest.mark.parametrize("value", list(public()))
def test_the_docstring_is_whole(value):
    text = inspect.getdoc(value)
    named = (section(text, "Parameters") or set()) | (section(text, "Attributes") or set())
    if not getattr(value, "_is_protocol", False):
        assert set(parameters(value)) <= named
    assert ">>>" in text
    if inspect.isclass(value):
        for method in methods(value):
            if wanted := set(parameters(method)) - {"self"}:
                assert wanted <= (section(inspect.getdoc(method) or "", "Parameters") or set()), (
                    method
                )
    elif inspect.signature(value).return_annotation not in (None, "None"):
        assert section(text, "Returns")


@pytest.mark.parametrize("value", list(public()))
def test_the_examples_run(value, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for example in doctest.DocTestFinder().find(value, globs={}):
        assert runner.run(example).failed == 0
