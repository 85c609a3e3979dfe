"""A folder knows a function by the code that runs and the values that it reaches."""

import importlib
import os
import subprocess
import sys

import pytest

import cellsteer as cs
from cellsteer.sweeps.functions import fingerprint_of

HEAD = """
import dataclasses, enum, functools, logging, threading
import numba, numpy as np, pandas as pd
import cellsteer as cs
"""
# Each defines `model`, with a `?` where it is changed.
PROGRAMS = {
    "default": "model = lambda x, k=?: x * k",
    "keyword default": "def model(x, *, k=?): return x * k",
    "keyword's name": "def model(x): return dict(k?=x)",
    "global": "K = ?\ndef model(x): return [x * K for _ in 'a']",
    "global by name": "K = ?\ndef model(x): return x * globals()['K']",
    "global in text": "K = ?\ndef model(x): return eval('x * K')",
    "helper": "def helper(x): return x and helper(x - 1) + ?\ndef model(x): return helper(x)",
    "helper's global": "K = ?\nhelper = lambda: K\nmodel = lambda x: helper()",
    "list in a closure": "model = (lambda ks: lambda x: ks[0])([?])",
    "functions in a table": "T = {0: [lambda: ?]}\nmodel = lambda x: T[0][0]()",
    "dict": "C = {'a': {'k': ?}}\nmodel = lambda x: C['a']['k']",
    "set": "S = {'a', 'b', 'c', '?'}\nmodel = lambda x: x in S or x in {'d', 'e', 'f'}",
    "array": "A = np.zeros((99, 99)).T; A[50, 50] = ?\nmodel = lambda x: A.sum()",
    "object array": "A = np.array([None, [?]], object)\nmodel = lambda x: A[1]",
    "frame": "F = pd.DataFrame({'k': [?], 't': ['a']})\nmodel = lambda x: F.k[0]",
    "partial": "model = functools.partial(lambda f, x: f(), lambda: ?)",
    "state": "class M:\n def __call__(s, x): return s.k\nmodel = M(); model.k = ?",
    "slots": "class M:\n __slots__ = 'k',\n def __call__(s, x): return s.k\n"
    "model = M(); model.k = ?",
    "bound method": "@dataclasses.dataclass\nclass M:\n k: int\n def f(s, x): return s.k\n"
    "model = M(?).f",
    "inherited property": "class B:\n @property\n def k(s): return ?\nclass M(B): pass\n"
    "model = lambda x: M().k",
    "enum": "class E(enum.Enum):\n A = ?\nmodel = lambda x: E.A.value",
    "set of objects": "E = enum.Enum('E', 'a b c d?', module='__main__'); S = set(E)\n"
    "model = lambda x: S",
    "attribute": "def model(x): return model.k\nmodel.k = ?",
    "decorator": "def twice(f):\n return functools.wraps(f)(lambda x: ? * f(x))\n"
    "@twice\ndef model(x): return x",
    "cached": "@functools.cache\ndef model(x): return ?",
    "compiled": "@numba.njit\ndef helper(): return ?\nmodel = lambda x: helper()",
    "vectorised": "helper = np.vectorize(lambda x: ?)\nmodel = lambda x: helper(x)",
    "library function": "f = [0, np.sin, np.cos][?]\nmodel = lambda x: f(x)",
    "rule": "R = cs.Rule.parse('W?')\nmodel = lambda x: R.table",
    "world": "W = cs.World('life', (9, 9), .?)\nmodel = lambda x: W.density",
    "beside what cannot be compared": "L, G = threading.Lock(), np.random.default_rng()\n"
    "log = logging.getLogger('a')\nmodel = lambda x: (L, G, log, ?)",
}


def define(text):
    namespace = {"__name__": "__main__"}
    exec(HEAD + text, namespace)
    return namespace["model"]


def digests(name, value):
    return fingerprint_of(define(PROGRAMS[name].replace("?", str(value)))).digests


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_change_to_anything_reached_shows(name):
    assert digests(name, 1) == digests(name, 1) != digests(name, 2)


def test_another_process_agrees():
    script = (
        f"import runpy; tests = runpy.run_path({__file__!r})\n"
        "print([tests['digests'](name, 1) for name in tests['PROGRAMS']])"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == str([digests(name, 1) for name in PROGRAMS])


def test_comments_layout_and_what_is_not_reached_do_not_count():
    terse = (
        "K = 1\ndef model(x):\n try: return np.sum([x, K]) if x else None\n except OSError: pass"
    )
    airy = '''
UNUSED, K = 5, 1

def model(x: int) -> int:
    """A docstring."""
    try:  # A comment.
        return (
            np.sum(
                [x, K]
            ) if x else None
        )
    except OSError:
        pass
'''
    assert fingerprint_of(define(terse)) == fingerprint_of(define(airy))


def test_a_changed_default_is_refused_by_name(tmp_path):
    cs.sweep(lambda x, k=1: x * k, {"x": [1, 2]}, out=tmp_path)
    with pytest.raises(cs.InputError, match=r"different sweep: <lambda>\(\)\.k has changed"):
        cs.sweep(lambda x, k=100: x * k, {"x": [1, 2, 3]}, out=tmp_path)
    assert cs.sweep(lambda x, k=1: x * k, {"x": [1, 2, 3]}, out=tmp_path).computed == 1


def test_what_the_runs_change_is_no_setting(tmp_path):
    calls, state = [], {"k": 1, "count": 0, "cache": {}}

    def model(x):
        calls.append(x)
        state["count"] += 1
        return state["cache"].setdefault(str(x), x * state["k"])

    for count in (1, 2, 99, 100):
        cs.sweep(model, {"x": range(count)}, out=tmp_path, threads=1)
    assert sorted(calls) == list(range(100))
    state["k"] = 2
    with pytest.raises(cs.InputError, match=r"model\(\)\.state\.k has changed"):
        cs.sweep(model, {"x": [1]}, out=tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "import swept_helper\ndef model(x): return swept_helper.scale(x)",
        "def model(x):\n    from swept_helper import scale\n    return scale(x)",
        "import functools, swept_helper\n"
        "model = functools.partial(lambda module, x: module.scale(x), swept_helper)",
    ],
    ids=["module", "import inside", "module as a value"],
)
def test_the_code_that_runs_counts_and_not_the_file(text, tmp_path, monkeypatch, request):
    def forget():
        for name in ("swept_model", "swept_helper"):
            sys.modules.pop(name, None)

    def sweep():
        model = importlib.import_module("swept_model").model
        return cs.sweep(model, {"x": [1]}, out=tmp_path / "out")

    request.addfinalizer(forget)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "swept_model.py").write_text(text)
    (tmp_path / "swept_helper.py").write_text("def scale(x): return x")
    sweep()
    (tmp_path / "swept_model.py").write_text(f"# Edited.\n\n{text}")
    (tmp_path / "swept_helper.py").write_text("def scale(x): return 100 * x")
    assert sweep().computed == 0
    forget()
    with pytest.raises(cs.InputError, match=r"scale\(\) has changed"):
        sweep()
