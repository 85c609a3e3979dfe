"""Tell one function from another, by the code that it runs and the values that it reaches.

The user's own code is followed through defaults, closures, globals, modules and objects. Installed
code is known by its name. No digest depends on comments, layout, addresses or the order of a set.
"""

import dis
import hashlib
import importlib.util
import inspect
import os
import random
import re
import site
import sys
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from cellsteer.rules import Rule, encoded

_MOST_KEYS_NAMED = 64
_PADDING = {"NOP", "EXTENDED_ARG", "PUSH_NULL", "NOT_TAKEN"}  # These come and go with the layout.
_BY_NAME = {"globals", "eval", "exec"}  # Through these, text names a global.
_ATOMS = {type(None), bool, int, float, complex, str, bytes, range, type(...)}
# What these hold differs from one process to the next, and is no setting.
_UNSETTLED = (np.random.Generator, np.random.RandomState, random.Random, type(os.environ))


class Fingerprint(NamedTuple):
    digests: dict[str, str]
    """By the path to each thing, such as `helper().SCALE`."""
    uses_cellsteer: bool


def fingerprint(function: object, name: str, module: str | None) -> Fingerprint:
    """The package of `module` counts as the user's own, even if it is installed."""
    walk = _Walk(_package(module))
    return Fingerprint(dict(walk.everything(name, function)), "cellsteer" in walk.libraries)


def is_local(name: str, file: str | None) -> bool:
    """Whether a module is a file of the user's, and not of Python or an installed package."""
    homes = [*site.getsitepackages(), site.getusersitepackages()]
    standard = _package(name) in sys.stdlib_module_names
    return bool(file and not standard and not any(map(Path(file).is_relative_to, homes)))


class _Walk:
    def __init__(self, home: str) -> None:
        self.libraries: set[str] = set()
        self._home = home
        self._inside: list[int] = []
        self._own: dict[str, bool] = {}
        self._labels: dict[object, str] = {}
        self._namesakes: Counter[str] = Counter()
        self._definitions: deque[FunctionType | type] = deque()
        self._modules: list[ModuleType] = []
        self._words: set[str] = set()

    def everything(self, name: str, function: object) -> Iterator[tuple[str, str]]:
        """Follow each function and class once, and of a module what any code might ask of it."""
        yield from self._entries(name, function)
        asked: set[str] = set()
        while True:
            while self._definitions:
                found = self._definitions.popleft()
                split = self._class(found) if isinstance(found, type) else self._function(found)
                yield from self._listed(self._labels[found], *split)
            attributes = {
                path: vars(module)[word]
                for module in self._modules
                for word in sorted(self._words & vars(module).keys())
                if (path := f"{self._labels[module]}.{word}") not in asked
            }
            if not attributes:
                return
            asked.update(attributes)
            for path, value in attributes.items():
                yield from self._entries(path, value)

    def _entries(self, path: str, value: Any) -> Iterator[tuple[str, str]]:
        """Yield the digest of a value, and of each of its parts."""
        if id(value) in self._inside:
            yield path, _digest("cycle", self._inside[::-1].index(id(value)))
            return
        self._inside.append(id(value))
        yield from self._listed(path, *self._split(value))
        self._inside.pop()

    def _listed(
        self, path: str, content: object, parts: Mapping[str, Any]
    ) -> Iterator[tuple[str, str]]:
        yield path, _digest(content)
        for name, part in parts.items():
            yield from self._entries(f"{path}.{name}", part)

    def _whole(self, values: Iterable[Any]) -> list[str]:
        return [
            _spelled(value) if type(value) in _ATOMS else _digest(*self._entries("", value))
            for value in values
        ]

    def _label(self, value: FunctionType | type | ModuleType) -> str:
        """Name a function, class or module of the user's, and note it for `everything`."""
        if value not in self._labels:
            if isinstance(value, ModuleType):
                name = f"module {value.__name__}"
                self._modules.append(value)
            else:
                name = f"{value.__name__}()"
                self._definitions.append(value)
            self._namesakes[name] += 1
            count = self._namesakes[name]
            self._labels[value] = f"{name} #{count}" if count > 1 else name
        return self._labels[value]

    def _split(self, value: Any) -> tuple[object, Mapping[str, Any]]:
        """Return what a value is by itself, and its parts by name."""
        if type(value) in _ATOMS:
            return _spelled(value), {}
        if isinstance(value, FunctionType):
            if self._is_own(module := value.__globals__.get("__name__")):
                return self._label(value), {}
            # It may be a decorator's wrapper around the user's function.
            return (_package(module), value.__code__.co_qualname), _enclosed(value)
        if isinstance(value, type):
            name = _package(value.__module__), value.__qualname__
            return self._label(value) if self._is_own(value.__module__) else name, {}
        if isinstance(value, ModuleType):
            return self._label(value) if self._is_own(value.__name__) else value.__name__, {}
        if isinstance(value, partial):
            return "partial", {"func": value.func, "args": value.args, **value.keywords}
        if isinstance(value, MethodType):
            return "method", {"func": value.__func__, "self": value.__self__}
        if isinstance(value, staticmethod | classmethod):
            return type(value).__name__, {"func": value.__func__}
        if isinstance(value, property | cached_property):
            return "property", {"get": value.fget if isinstance(value, property) else value.func}
        if type(value) in (dict, MappingProxyType):
            keys = self._whole(value)
            if len(keys) <= _MOST_KEYS_NAMED and all(type(key) is str for key in value):
                return sorted(keys), dict(sorted(value.items()))
            return sorted(zip(keys, self._whole(value.values()), strict=True)), {}
        if type(value) in (list, tuple, set, frozenset):
            items = self._whole(value)
            return (items if isinstance(value, list | tuple) else {"set": sorted(items)}), {}
        if type(value) in (np.ndarray, np.memmap) or isinstance(value, np.generic):
            if value.dtype.kind not in "biufcSUmM":
                return self._whole([value.tolist()]), {}
            cells = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
            return (value.dtype.str, value.shape, hashlib.sha256(cells.data).digest()), {}
        return self._object(value)

    def _function(self, function: FunctionType) -> tuple[object, Mapping[str, Any]]:
        code, space, parts = function.__code__, function.__globals__, _enclosed(function)
        positional = reversed(code.co_varnames[: code.co_argcount])
        parts |= dict(zip(positional, reversed(function.__defaults__ or ()), strict=False))
        parts |= (function.__kwdefaults__ or {}) | vars(function)
        for inner in _nested(code):
            texts = [constant for constant in inner.co_consts if isinstance(constant, str)]
            self._words.update(inner.co_names, texts)  # A constant may be a name for `getattr`.
            if _BY_NAME.intersection(code.co_names + inner.co_names):
                quoted = re.findall(r"\w+", " ".join(set(texts) - {function.__doc__}))
                parts |= {word: space[word] for word in quoted if word in space}
            steps = _steps(inner)
            for at, step in enumerate(steps):
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in space:
                    parts[step.argval] = space[step.argval]
                elif step.opname == "IMPORT_NAME":
                    level, wanted = steps[at - 2].argval, steps[at - 1].argval
                    parts[f"import {step.argval}"] = self._import(step.argval, space, wanted, level)
        return _instructions(code), dict(sorted(parts.items()))

    def _import(self, name: str, space: dict[str, Any], wanted: Any, level: int) -> object:
        """Import as the function will, if the module is the user's own."""
        with suppress(Exception):  # If it matters, the runs will report it.
            if level or self._is_own(name):
                return __import__(name, space, None, wanted, level)
        return name

    def _class(self, kind: type) -> tuple[object, Mapping[str, Any]]:
        members = {
            name: member
            for name, member in sorted(vars(kind).items())
            if not name.startswith("__") or isinstance(member, FunctionType | staticmethod)
        }
        return "class", members | {"__bases__": kind.__bases__}

    def _object(self, value: Any) -> tuple[object, Mapping[str, Any]]:
        kind = type(value)
        parts: dict[str, Any] = {"__class__": kind}
        if isinstance(value, Rule):
            if not str(value).startswith(encoded.PREFIX):
                return str(value), parts
            # How a table is compressed depends on the build of zlib.
            return _digest(encoded.as_json(value.form), tuple(value.order), value.noise), parts
        if isinstance(value, _UNSETTLED):
            return None, parts
        wrapped = inspect.getattr_static(value, "__wrapped__", None)
        if callable(wrapped) and not self._is_own(kind.__module__):  # As by `cache` or `njit`.
            return None, parts | {"__wrapped__": wrapped}
        try:
            recipe = value.__reduce_ex__(4)  # Pickle's account of an object. Nothing is loaded.
        except Exception:  # Such as a lock or an open file.
            recipe = (None, (), getattr(value, "__dict__", None))
        if isinstance(recipe, str):
            return recipe, parts
        _, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
        if isinstance(state, dict):
            cached = {n for n in state if isinstance(getattr(kind, str(n), 0), cached_property)}
            parts |= {str(name): state[name] for name in sorted(state.keys() - cached, key=str)}
            state = None
        return self._whole([arguments, state, [*(items or ())], dict(pairs or ())]), parts

    def _is_own(self, module: str | None) -> bool:
        package = _package(module)
        if package not in self._own:
            self._own[package] = package != "cellsteer" and (
                package in ("__main__", "") or _lies_outside_libraries(package, self._home)
            )
        if not self._own[package]:
            self.libraries.add(package)
        return self._own[package]


def _lies_outside_libraries(package: str, home: str) -> bool:
    if package in sys.stdlib_module_names:
        return False
    spec = None
    with suppress(ImportError, ValueError):
        spec = importlib.util.find_spec(package)
    if spec is None or package == home:  # Code from `exec` has no module to be found.
        return True
    return is_local(package, spec.origin or next(iter(spec.submodule_search_locations or ()), None))


def _package(module: str | None) -> str:
    return str(module or "").partition(".")[0]


def _spelled(atom: object) -> str:
    """Python refuses to write a long integer in decimal."""
    return hex(atom) if type(atom) is int else ascii(atom)


def _digest(*content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _enclosed(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            values[name] = cell.cell_contents
    return values


def _steps(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname not in _PADDING]


def _instructions(code: CodeType) -> object:
    """Return bytecode with values in place of indices, so that a docstring shifts nothing."""
    steps = _steps(code)
    place = partial(bisect_left, [step.offset for step in steps])

    def operand(step: dis.Instruction) -> object:
        if step.opcode in dis.hasconst:
            return _constant(code.co_consts[step.arg or 0])
        return place(step.argval) if step.opcode in dis.hasjrel else step.argval

    # A method's call is compiled differently if its module is imported in the same notebook cell.
    listing = [(step.opname.replace("METHOD", "ATTR"), operand(step)) for step in steps]
    guarded = getattr(dis.Bytecode(code), "exception_entries", ())
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return parameters, listing, [[*map(place, entry[:3])] for entry in guarded]


def _constant(value: object) -> object:
    if isinstance(value, CodeType):
        return _instructions(value)
    return sorted(map(ascii, value)) if isinstance(value, frozenset) else value
